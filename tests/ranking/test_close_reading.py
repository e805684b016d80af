"""The cross-encoder, a hit's strength and its quotation."""

from dataclasses import replace

import pytest

from crosscut import CrosscutError, Recipe, Span
from crosscut.ranking.strength import NOTHING_CLOSE

pytestmark = pytest.mark.usefixtures("load_each_encoder_once")
OFF = Recipe(cross_encoder="off")
QUESTION = "which fruit was first grown in Asia"


@pytest.fixture
def read(loaded_encoders, monkeypatch):
    """The passages that the cross-encoder is given, one list for each call."""
    calls, vectors = [], loaded_encoders.vectors

    def recording(encoder, texts):
        if encoder.kind == "cross":
            calls.append(texts[1:])
        return vectors(encoder, texts)

    monkeypatch.setattr(loaded_encoders, "vectors", recording)
    return calls


def test_the_cross_encoder_reorders_the_top_and_leaves_speech_its_part_against_pictures(samples, read):
    ranker = samples.models.ranker()
    pool = [segment.span for segment in samples.segments()]
    before, after = (ranker.rank(QUESTION, recipe, 999, pool=pool).hits for recipe in (OFF, Recipe()))
    moved = {hit.span for hit in after if hit.shares["cross_encoder"]}
    assert moved and moved <= {hit.span for hit in before[:10] if hit.segment.text} and len(read) == 1

    def from_speech(hits):
        return sorted(hit.score - hit.shares["visual"] for hit in hits)

    assert from_speech(after) == pytest.approx(from_speech(before), abs=1e-5)
    assert samples.search(QUESTION, 3).hits == samples.search(QUESTION, 30).hits[:3]


def test_typing_never_waits_for_the_cross_encoder(samples, read):
    topic = samples.queries.topic_for(QUESTION)
    without = samples.link(topic, 5, OFF)
    at_once = samples.link(topic, 5, wait=False)
    assert at_once.provisional and at_once.hits == without.hits and not read
    whole = samples.link(topic, 5)
    assert samples.link(topic, 5, wait=False) == whole and not whole.provisional and len(read) == 1


def test_one_channel_alone_is_not_rescored_unless_that_is_asked_for(samples, read):
    for recipe in ("keywords", "speech", "visual"):
        samples.search("apples and lemons", 5, recipe)
    samples.search("apples -lemons", 5)
    assert not read
    recipe = Recipe(weights={"keywords": 1}, cross_encoder="on")
    assert "cross_encoder" in samples.search("apples and lemons", 5, recipe).hits[0].shares


def test_a_search_goes_on_without_a_cross_encoder_that_cannot_be_had(samples, monkeypatch, tmp_path):
    monkeypatch.setattr("crosscut.models.encoders.names.ENGLISH_CROSS_ENCODER", str(tmp_path / "gone"))
    ranking = samples.search(QUESTION, 5)
    assert ranking.hits == samples.search(QUESTION, 5, OFF).hits
    assert any(note.startswith("ranked without the cross-encoder") for note in ranking.notes)
    with pytest.raises(CrosscutError, match="gone"):
        samples.search(QUESTION, 5, Recipe(cross_encoder="on"))


@pytest.mark.parametrize("query", ["zzqq vvxk blorp", "quarterly tax returns for contractors"])
def test_a_list_with_no_strong_hit_says_that_nothing_is_close(samples, query):
    ranking = samples.search(query, 5, OFF)
    assert [hit.strength for hit in ranking.hits] == ["weak"] * 5 and NOTHING_CLOSE in ranking.notes


@pytest.mark.parametrize("query", ["Kazakhstan", '"citric acid"', "why lemons are acidic"])
def test_what_is_there_is_strong_and_what_is_far_down_is_weak(samples, query):
    ranking = samples.search(query, 999, OFF)
    assert ranking.hits[0].strength == "strong" and NOTHING_CLOSE not in ranking.notes
    assert ranking.hits[-1].strength == ("strong" if '"' in query else "weak")


def test_a_link_is_strong_within_its_topic_and_weak_outside(topics):
    hits = topics.link(Span("t0_00000", 0, 20), 999).hits
    assert (hits[0].strength, hits[-1].strength) == ("strong", "weak")


@pytest.mark.parametrize("query", ["why lemons are acidic", "a violin", '"citric acid"'])
@pytest.mark.parametrize("recipe", [OFF, replace(OFF, unit="shots"), Recipe(weights={"visual": 1}, needs="both")])
def test_a_quotation_has_its_own_times_and_is_being_said_at_the_jump_in(samples, query, recipe):
    ranking = samples.search(query, 30, recipe)
    matches = [(hit, samples.match(query, ranking, hit)) for hit in ranking.hits]
    quoted = [(hit.span.video, match) for hit, match in matches if match.quote]
    assert quoted
    for video, match in quoted:
        quote = match.quote
        assert samples.describe(Span(video, quote.start, quote.end + 0.001)).text == quote.text
        assert quote.start - 1 < match.jump_in <= quote.end  # a shot can begin inside its first word


def test_the_command_gives_the_strength_and_the_quotation(samples, cli):
    arguments = ("search", '"citric acid"', "--recipe", "keywords", "-c", samples.folder.root)
    hit = cli(*arguments, "--json")[0]["targets"][0]
    assert hit["strength"] == "strong" and hit["quote"]["text"] == hit["words"]
    assert hit["quote"]["start"] <= hit["jump_in"] < hit["quote"]["end"]
    assert cli(*arguments, "--csv").out.splitlines()[0].endswith('"strength","quote_start","quote_end"')


def test_one_sentence_that_fits_makes_a_segment_strong(samples):
    segment = samples.search("Kazakhstan", 1, "keywords").hits[0].segment
    sentence = samples.videos.get(segment.span.video).sentences_in(segment.span, samples.models.get().keys)[-2]
    hits = samples.search("".join(word.text for word in sentence.words), 3, "speech").hits
    assert {hit.strength for hit in hits if hit.span.overlap(segment.span)} == {"strong"}


def test_a_shot_is_strong_by_its_own_words_and_not_by_its_segments(samples):
    hits = samples.search("Kazakhstan", 50, Recipe(unit="shots", weights={"speech": 1, "keywords": 1})).hits
    strong = [hit for hit in hits if hit.strength == "strong"]
    assert strong == hits[:1] and "Kazakhstan" in strong[0].segment.text
