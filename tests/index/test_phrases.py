"""A cut hides nothing: phrases, mentions, shots and pools find words wherever the segments end."""

import json
import random
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crosscut import Collection, Recipe, Span
from crosscut.domain.transcripts import Word
from crosscut.index.bm25 import Bm25
from crosscut.index.phrases import find_phrase
from crosscut.index.shots import Shots
from crosscut.ranking.pools import pool_model

PLAIN = "the a of and it's its ice melts melted. WHO who US May won't C++ café, ha l'été U.S. 東 京"
NUMBERS = "twenty one hundred thousand five nineteen point 20 2 million"
# A recogniser gives some words in pieces. Each of these tuples is the pieces of one word.
WORDS = [
    *((word,) for word in f"{PLAIN} {NUMBERS}".split()),
    ("1", ",500"),
    ("e", "-mail"),
    ("twenty", "-one"),
    ("state", "-of", "-the", "-art"),
]
KEYWORDS = Recipe(weights={"keywords": 1})


def spoken(seed, count=400):
    """Timed pieces, and the numbers of those at which a run of words may start or end."""
    chance, pieces, edges, time = random.Random(seed), [], [], 1.0
    for word in chance.choices(WORDS, k=count):
        for number, text in enumerate(word):
            if not text.startswith(","):
                edges.append(len(pieces))
            pieces.append(Word(round(time, 2), round(time + 0.3, 2), text if number else f" {text}"))
            time += 0.3
        time += chance.choices([0, 0.1, 0.8, 12], [60, 20, 10, 1])[0]
    return pieces, [*edges, len(pieces)]


TALKS = {f"talk{seed}": spoken(seed) for seed in range(3)}


@pytest.fixture(scope="module")
def talks(tmp_path_factory):
    folder = tmp_path_factory.mktemp("talks")
    for name, (pieces, _) in TALKS.items():
        words = [{"start": one.start, "end": one.end, "word": one.text} for one in pieces]
        text = "".join(one.text for one in pieces)
        segment = {"start": pieces[0].start, "end": pieces[-1].end, "text": text, "words": words}
        (folder / f"{name}.json").write_text(json.dumps({"language": "en", "segments": [segment]}))
    with Collection(tmp_path_factory.mktemp("collection")) as collection:
        collection.import_transcripts(folder, text_encoder="word2vec", seconds=10)
        yield collection


@st.composite
def runs(draw):
    """A video, some consecutive words of it as a quoted query, and their times."""
    video = draw(st.sampled_from(sorted(TALKS)))
    pieces, edges = TALKS[video]
    first = draw(st.integers(0, len(edges) - 2))
    last = min(first + draw(st.integers(1, 8) | st.integers(1, 90)), len(edges) - 1)
    own = pieces[edges[first] : edges[last]]
    return video, '"' + "".join(one.text for one in own).strip() + '"', own[0].start, own[-1].end


@settings(max_examples=150)
@given(runs())
def test_any_run_of_consecutive_said_words_is_found_wherever_the_cuts_fall(talks, run):
    video, query, start, end = run
    mentions = [(one.video, one.start, one.end) for one in talks.mentions(query)]
    assert (video, start, end) in mentions and mentions == sorted(set(mentions))
    for unit in ("segments", "shots"):
        hits = talks.search(query, 999, Recipe(weights={"keywords": 1}, unit=unit)).hits
        assert hits and all(any(hit.span.overlap(Span(*one)) for one in mentions) for hit in hits)
        if len(mentions) == 1:
            assert hits[0].span.overlap(Span(video, start, end))
    assert any(hit.span.video == video and hit.span.start <= start + 0.15 < hit.span.end for hit in hits)


@given(runs(), st.lists(st.integers(1, 250_000), max_size=40))
@settings(max_examples=25)
def test_a_run_is_found_in_spans_that_are_cut_anywhere(talks, run, cuts):
    video, query, start, _ = run
    edges = sorted({0, 9999, *(cut / 1000 for cut in cuts)})
    pool = pool_model(talks.models.get(), [Span(video, *pair) for pair in pairwise(edges)])
    touching = find_phrase(pool.text, query).touching(pool.text.windows(pool))
    assert touching[np.searchsorted(edges, start + 0.15, "right") - 1]


def test_a_phrase_that_no_segment_holds_gives_one_hit_whose_match_has_its_words_and_time(talks):
    pieces, edges = TALKS["talk0"]
    own = pieces[edges[100] : edges[220]]
    text = "".join(one.text for one in own).strip()
    assert not any(text in segment.text for segment in talks.segments())
    ranking = talks.search(f'"{text}"', 10, KEYWORDS)
    (hit,) = ranking.hits
    match = talks.match(f'"{text}"', ranking, hit)
    assert match.jump_in == own[0].start and text.rstrip(".,") in match.words and hit.score > 0.3
    banned = talks.search(f'ice -"{text}"', 999, KEYWORDS).hits
    assert banned and not any(one.span.overlap(Span("talk0", own[0].end, own[-1].start)) for one in banned)


def test_segments_texts_and_pools_get_the_same_scores(talks):
    model, query = talks.models.get(), "melting ice café WHO"
    segments, bm25 = list(talks.segments()), Bm25(model.text, model.text.keywords(query))
    rows = {model.span(row): score for row, score in enumerate(bm25.of_rows().tolist()) if score}
    texts = {one.span: bm25.of_texts([one.text], one.span.video)[0] for one in segments if one.span in rows}
    assert len(rows) > 20 and texts == pytest.approx(rows, abs=1e-5)
    some = list(rows)[::7]
    pooled = talks.models.ranker().rank(query, KEYWORDS, 99, pool=some).hits
    assert {hit.span: hit.score for hit in pooled} == pytest.approx({span: rows[span] for span in some}, abs=1e-5)


def test_every_shot_with_a_keyword_is_found_even_inside_an_imported_row(collection_of_rows, tmp_path):
    rows = [("film", 10 * row, 10 * row + 10, "a walrus dives" if row < 320 else "a seal") for row in range(330)]
    (tmp_path / "film.csv").write_text("starttime,endtime\n" + "".join(f"{n},{n + 1}\n" for n in range(3300)))
    with collection_of_rows(rows) as collection:
        collection.exchange.import_shots(tmp_path / "film.csv")
        for query in ("walruses", '"walrus dives"'):
            hits = collection.search(query, 9999, Recipe(weights={"keywords": 1}, unit="shots")).hits
            assert {hit.id for hit in hits} == {f"shotfilm_{number}" for number in range(1, 3201)}
        ranking = collection.search("walruses", 5, Recipe(weights={"keywords": 1}, unit="shots"))
        match = collection.match("walruses", ranking, ranking.hits[4])
        assert (match.quote.text, match.quote.start, match.quote.end) == ("a walrus dives", 0, 10)
        assert match.keywords == ("walrus",)


def test_shots_are_described_as_their_videos_describe_them_without_opening_those(stored, topics, monkeypatch):
    for collection in (stored, topics):
        model = collection.models.get()
        cuts = {name: list(pairwise(np.arange(0, model.entry(name).duration, 3.7))) for name in model.names[::2]}
        shots = Shots(model, cuts)
        expected = [model.video(span.video).describe(span) for span in map(shots.span, range(len(shots)))]
        assert model.text.lengths.any()  # which builds the index of an old collection
        monkeypatch.setattr(model, "video", None)
        assert shots.segments(range(len(shots))) == expected and any(one.text for one in expected)


def test_words_that_overlapping_rows_repeat_count_once_and_other_rows_keep_their_own(collection_of_rows):
    rows = [
        ("slid", 0, 20, "red kites circle over green hills"),
        ("slid", 10, 30, "over green hills while red deer graze"),
        ("slid", 20, 40, "while red deer graze till dusk"),
        ("other", 0, 20, "owls hoot"),
        ("other", 5, 25, "foxes bark"),
    ]
    with collection_of_rows(rows) as collection:
        assert [(one.start, one.end) for one in collection.mentions("red")] == [(0, 20), (20, 30)]
        assert len(collection.mentions('"circle over green hills while red deer graze till"')) == 1
        model = collection.models.get()
        for word in ("kites", "hills", "deer", "dusk", "owls", "foxes"):
            found = model.text.postings(model.text.keywords(word)[0]).rows
            assert {model.span(row) for row in found} == {Span(*row[:3]) for row in rows if word in row[3]}
