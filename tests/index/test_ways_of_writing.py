"""Acronyms, numbers and units as people write them, silences between words, and which spellings are offered."""

import pytest

from crosscut import Recipe

TEXTS = {
    "singular": "Our KPI is one GPU for the PM with a PhD, as NASA has for its GPS.",
    "plural": "Their KPIs need GPUs, which the PMs with PhDs at Nasa told the GPs.",
    "uncased": "we track the kpis of each gpu",
    "acronyms": "We moved the research on AIDS to AWS, and it was AMAZING, so do not STOP there now.",
    "ordinary": "That hearing aid is awful, and the research on aid amazed nobody who had to stop.",
    "signs": "We ran 5km and 20% of the A/B testing in C++ at an inter-\nnational meeting on 5G.",
    "words": "We ran five km and twenty percent of the ab testing in C at an international meeting.",
    "spaced": "We ran 5 km and 20 per cent of it, for twenty days of carbon making.",
    "french": "Aujourd’hui, nous avons compté 1 500 cas et 2\u202f300\u00a0000 tasses de thé, soit trente pour cent.",
    "german": "Am Montag kamen 20\u2009000 Hunde in die Stadt, und das sind 30 % von allen, die es hier gibt.",
}
SILENCES = [
    ("quiet", 20, 25, "We waited for thirty"),
    ("quiet", 30, 35, "Seven people came to the sea"),
    ("quiet", 300, 305, "Level crossings are a danger."),
    ("quiet", 400, 405, "Trains pass forty"),
    ("quiet", 405.5, 410, "two times a day"),
]


@pytest.fixture(scope="module")
def said(collection_of_rows):
    with collection_of_rows([*((video, 0, 10, text) for video, text in TEXTS.items()), *SILENCES]) as collection:
        yield collection


def mentioned(collection, query):
    return sorted((one.video, one.text) for one in collection.mentions(query))


@pytest.mark.parametrize(
    "queries, expected",
    [
        ("KPI|KPIs|kpi|kpis", {"singular": "KPI", "plural": "KPIs", "uncased": "kpis"}),
        ("GPU|GPUs|gpu|gpus", {"singular": "GPU", "plural": "GPUs", "uncased": "gpu"}),
        ("PM|PMs|pm|pms", {"singular": "PM", "plural": "PMs"}),
        ("PhD|PhDs|phd|PHD", {"singular": "PhD", "plural": "PhDs"}),
        ("NASA|nasa", {"singular": "NASA", "plural": "Nasa"}),
        ("GPS", {"singular": "GPS"}),
        ('AWS|aws|"AWS"', {"acronyms": "AWS"}),
        ("awful|AWFUL", {"ordinary": "awful"}),
        ("AIDS", {"acronyms": "AIDS"}),
        ("amazing|amaze", {"acronyms": "AMAZING", "ordinary": "amazed"}),
        ("stop|stops|STOP", {"acronyms": "STOP", "ordinary": "stop"}),
        ("1500", {"french": "1 500"}),
        ("2300000", {"french": "2 300 000"}),
        ("20000|20,000", {"german": "20 000"}),
        ('"20%"|"20 percent"|"twenty per cent"', {"signs": "20%", "words": "twenty percent", "spaced": "20 per cent"}),
        ('"30%"', {"french": "trente pour cent", "german": "30 %"}),
        ('"5km"|"5 km"|"five km"', {"signs": "5km", "words": "five km", "spaced": "5 km"}),
        ("5g", {"signs": "5G"}),
        ('"ab testing"|"A/B testing"', {"signs": "A/B testing", "words": "ab testing"}),
        ("international", {"signs": "inter- national", "words": "international"}),
        ("C+*", {"signs": "C++"}),
        ('thé|"thé"', {"french": "thé"}),
        ("7", {"quiet": "Seven"}),
        ("42", {"quiet": "forty two"}),
        ('37|"sea level"', {}),
        ('"thirty seven people"', {"quiet": "thirty Seven people"}),
        ('"sea. Level"', {"quiet": "sea Level"}),
        ('"a danger. Trains pass"', {"quiet": "a danger. Trains pass"}),
    ],
)
def test_each_way_to_type_it_finds_each_way_to_write_it(said, queries, expected):
    for query in queries.split("|"):
        assert mentioned(said, query) == sorted(expected.items()), query
        hits = said.search(query, 99, Recipe(weights={"keywords": 1})).hits
        assert {hit.span.video for hit in hits} == expected.keys(), query


def test_an_acronym_in_a_phrase_is_not_an_ordinary_word(said):
    assert mentioned(said, "research on AIDS") == [("acronyms", "research on AIDS")]
    assert mentioned(said, "aid") == [("ordinary", "aid")] * 2


def test_a_number_that_is_broken_at_a_sentences_end_is_two(collection_of_rows):
    with collection_of_rows([("talk", 0, 5, "She was twenty. Five came, or 1. 500 did not.")]) as collection:
        assert [len(collection.mentions(query)) for query in ("25", "1500", "20", "5")] == [0, 0, 1, 1]


@pytest.mark.parametrize("word", ["cartoon", "taking", "baking"])
def test_a_word_that_only_resembles_a_said_one_gets_no_suggestion(said, word):
    assert said.mentions(word).notes == (f'"{word}" is never said',)


def test_a_search_offers_a_spelling_only_without_a_strong_hit(said):
    strong = said.search('"waited for" dangre', 5, "keywords")
    assert strong.hits[0].strength == "strong" and not any("did you mean" in note for note in strong.notes)
    assert 'did you mean "danger"?' in said.search("dangre", 5, "keywords").notes[0]


def test_a_note_does_not_deny_a_word_that_is_said_outside_the_number(said):
    assert said.mentions("twenty-one").notes == ('"twenty-one" is never said',)


def test_pictures_are_not_offered_where_there_are_none(said):
    assert "words in quotes must be said" in said.search('"sea level"', 5, "keywords").notes
