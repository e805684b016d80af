"""Which words count as the same, in keyword search, in phrases and in `mentions`."""

import csv
import json

import pytest

from crosscut import CrosscutError, Recipe

TEXTS = {
    "digits": "We sold 20 boats for 1,500 pounds in 1984, and 2.5 million nets on the 21st.",
    "spelt": "We sold twenty boats for fifteen hundred pounds in nineteen eighty-four, and about a hundred nets.",
    "plain": "They paid 1500 for 2500000 of those on the twenty-first, after 3-5 days.",
    "hyphen": "Send an e-mail when it's ready, or the dog's to-do list won't load in C++.",
    "closed": "Send an email when its ready, for the dogs won a shell in C.",
    "names": "The WHO told the US about it in May, and she'll be willing.",
    "initials": "The U.S. is where the ice melted, in flurries of snow.",
    "pronouns": "Those who love us may find that the ice melts in a flurry, as it will.",
    "capitals": "THE WHO WARNED OF A STORM OVER THE HARBOUR",
    "german": "Die Kinder spielten mit einundzwanzig Hunden im Garten, und die Häuser kosten 1.500 Euro.",
    "french": "Le CAFÉ d'Øresund ferme l'été, quand les chevaux sont fatigués et que la lune se lève.",
    "japanese": "今日は東京に行きます。コーヒーを飲みました。",
    "arabic": "ذَهَبَ الطلاب إلى المدرسة في الصباح الباكر مع المعلمين",
}


@pytest.fixture(scope="module")
def said(collection_of_rows):
    with collection_of_rows([(video, 0, 10, text) for video, text in TEXTS.items()]) as collection:
        yield collection


def found_by_search(collection, query, unit="segments"):
    return {hit.span.video for hit in collection.search(query, 99, Recipe(weights={"keywords": 1}, unit=unit)).hits}


@pytest.mark.parametrize(
    "query, expected",
    [
        ("20", {"digits": "20", "spelt": "twenty"}),
        ("twenty", {"digits": "20", "spelt": "twenty", "plain": "twenty"}),
        ("1500", {"digits": "1,500", "spelt": "fifteen hundred", "plain": "1500", "german": "1.500"}),
        ("1,500", {"digits": "1,500", "spelt": "fifteen hundred", "plain": "1500", "german": "1.500"}),
        ("500", {}),
        ("35", {}),
        ("21", {"german": "einundzwanzig"}),
        ("1984", {"digits": "1984", "spelt": "nineteen eighty-four"}),
        ("2500000", {"digits": "2.5 million", "plain": "2500000"}),
        ("21st", {"digits": "21st", "plain": "twenty-first"}),
        ("email", {"hyphen": "e-mail", "closed": "email"}),
        ("e-mails", {"hyphen": "e-mail", "closed": "email"}),
        ("to-do", {"hyphen": "to-do"}),
        ("its", {"hyphen": "it's", "closed": "its"}),
        ("it’s", {"hyphen": "it's", "closed": "its"}),
        ("dog", {"hyphen": "dog's", "closed": "dogs"}),
        ("won", {"closed": "won"}),
        ("won't", {"hyphen": "won't"}),
        ("shell", {"closed": "shell"}),
        ("willing", {"names": "willing"}),
        ('"C++"', {"hyphen": "C++"}),
        ("C", {"closed": "C"}),
        ("WHO", {"names": "WHO", "capitals": "WHO"}),
        ("who", {"names": "WHO", "capitals": "WHO", "pronouns": "who"}),
        ('"US"', {"names": "US", "initials": "U.S"}),
        ("U.S.", {"names": "US", "initials": "U.S"}),
        ("May", {"names": "May"}),
        ("melting", {"initials": "melted", "pronouns": "melts"}),
        ("flurr*", {"initials": "flurries", "pronouns": "flurry"}),
        ('"in flurr*"', {"initials": "in flurries"}),
        ('"ice melts"', {"pronouns": "ice melts"}),
        (
            '"sold 20 boats for 1500"',
            {"digits": "sold 20 boats for 1,500", "spelt": "sold twenty boats for fifteen hundred"},
        ),
        ('"paid one thousand five hundred for"', {"plain": "paid 1500 for"}),
        ('"about 100 nets"', {"spelt": "about a hundred nets"}),
        ('"an email when its"', {"hyphen": "an e-mail when it's", "closed": "an email when its"}),
        ('"the who told"', {"names": "The WHO told"}),
        ('"boats sold"', {}),
        ('"he ice"', {}),
        ('"load in C++ they"', {}),  # the next video's first word
        ("Haus", {"german": "Häuser"}),
        ("cheval", {"french": "chevaux"}),
        ("fatigues", {"french": "fatigués"}),
        ("été", {"french": "été"}),
        ('"cafe d’oresund"', {"french": "CAFÉ d'Øresund"}),
        ("東京", {"japanese": "東京"}),
        ("京", {"japanese": "京"}),
        ('"京に"', {"japanese": "京に"}),
        ("ｺｰﾋｰ", {"japanese": "コーヒー"}),
        ("مدرسة", {"arabic": "المدرسة"}),
        ('"ذهب الطلاب"', {"arabic": "ذَهَبَ الطلاب"}),
    ],
)
def test_search_shots_and_mentions_agree_on_what_is_said(said, query, expected):
    assert sorted((one.video, one.text) for one in said.mentions(query)) == sorted(expected.items())
    assert found_by_search(said, query) == found_by_search(said, query, "shots") == expected.keys()


@pytest.mark.parametrize(
    "query, first, others",
    [
        ("WHO unicorns", "names", {"capitals"}),
        ("unicorns of the US", "initials", {"names"}),
        ("unicorns in May", "names", set()),
        ("WHERE IS THE STORM THAT THEY WARNED US OF", "capitals", set()),
        ("Will the storm come?", "capitals", set()),
        ("those who", "pronouns", {"plain", "names", "capitals"}),
    ],
)
def test_a_stop_word_is_a_keyword_only_as_a_name_or_among_stop_words(said, query, first, others):
    assert found_by_search(said, query) == {first, *others}
    assert first == "initials" or said.search(query, 1, "keywords").hits[0].span.video == first


def test_a_match_has_the_forms_that_were_said(said):
    ranking = said.search("boat 1500 20", 2, "keywords")
    matched = {hit.span.video: set(said.match("boat 1500 20", ranking, hit).keywords) for hit in ranking.hits}
    assert matched == {"digits": {"boats", "1,500", "20"}, "spelt": {"boats", "fifteen hundred", "twenty"}}


@pytest.mark.parametrize(
    "query, note",
    [
        ("harbuor", '"harbuor" is never said: did you mean "harbour"?'),
        ('"the harbuor"', 'did you mean "harbour"?'),
        ('"ice melting"', 'with other word forms it is said 2 times, as in "ice melted"'),
        ('"boats sold"', "all its keywords are in 2 segments"),
        ('"boats melted"', "no segment has all its keywords"),
        ('"sold unicorns"', '"unicorns" is never said'),
        ("zq*", 'no word that is said starts with "zq"'),
    ],
)
def test_a_note_says_what_is_said_instead(said, query, note):
    ranking, mentions = said.search(query, 5, "keywords"), said.mentions(query)
    assert not ranking.hits and not mentions and note in ranking.notes[0] and note in mentions.notes[0]


def test_a_removed_videos_words_are_neither_listed_nor_offered(collection_of_rows):
    with collection_of_rows([("kept", 0, 5, "the boat"), ("gone", 0, 5, "the harbour")]) as collection:
        collection.storage.user_data.identities.set_removed("gone", True)
        assert [one.video for one in collection.mentions("the")] == ["kept"]
        assert collection.mentions("harbuor").notes == ('"harbuor" is never said',)


@pytest.mark.parametrize("query", ["ice -snow", '"ice" melts', '"ice" "snow"', "ice -> snow", "image:a.png", "?!"])
def test_mentions_refuses_what_is_not_one_run_of_words(said, query):
    with pytest.raises(CrosscutError, match=r"one word or one phrase|type a word"):
        said.mentions(query)


def test_the_command_lists_counts_filters_and_writes(said, cli, tmp_path):
    folder = ("-c", said.folder.root)
    melted = {"video": "initials", "start": 0, "end": 10, "text": "ice melted", "source": "said"}
    both = [melted, melted | {"video": "pronouns", "text": "ice melts"}]
    assert cli("mentions", "ice", "melt", "--json", *folder) == both
    printed = cli("mentions", "ice melt", "--videos", "!pro*", *folder)
    assert "where the ice melted, in flurries" in printed.out and printed.err == "1 mention in 1 video\n"
    assert cli("mentions", "the", "--count", "--videos", "cap*", "--json", *folder) == [
        {"video": "capitals", "mentions": 2}
    ]
    assert "filter leaves out: initials, pronouns" in cli("mentions", "ice", "--videos", "german", *folder).err
    assert cli("mentions", "unicorn", "--json", *folder) == []
    for name in ("found.json", "found.csv"):
        assert not cli("mentions", "ice melt", "-o", tmp_path / name, *folder).out
    assert json.loads((tmp_path / "found.json").read_text()) == both
    rows = csv.DictReader((tmp_path / "found.csv").read_text().splitlines())
    assert [row["text"] for row in rows] == ["ice melted", "ice melts"]
