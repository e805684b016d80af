"""Real videos with no subtitles, after nothing but an ingest. The queries' right answers are model-labelled."""

import pytest

from crosscut import Collection
from material import first_links, topic_of

SHOWN = {
    "a woman with a red necklace in front of bookshelves": {"climate_CTCM"},
    "a hand in a purple glove in a laboratory": {"climate_CTCM"},
    "a man in a dark suit in a crowded hall": {"climate_HCCIG"},
    "a bearded man in front of a blue backdrop": {"climate_IMRF"},
    "a cartoon farmer beside a fruit tree": {"climate_RASCC"},
    "a grey-haired man outdoors in a park": {"climate_RCCCS"},
    "a drawing of a factory with a smoking chimney": {"climate_WICC"},
    "jigsaw puzzle pieces": {"climate_CCBNN"},
    "colourful figures holding hands with their arms raised": {"climate_IMRF"},
    "a document open in a word processor": {"gsa_art-introduction-03"},
}
SAID = {
    "how what we eat is tied to ecosystems and malnutrition": {"climate_CCBNN"},
    "materials that take carbon out of a power station's exhaust": {"climate_CTCM"},
    "tensions in the South China Sea": {"climate_HCCIG"},
    "support for states on migration and environmental degradation": {"climate_IMRF"},
    "farming that restores the soil needs more workers": {"climate_RASCC"},
    "checking which controls can receive keyboard focus": {"gsa_andi-02"},
    "whether the headings are programmatically defined": {"gsa_andi-05"},
    "the page's language attribute must match its main language": {"gsa_andi-08", "gsa_andi-09"},
    "testing live regions": {"gsa_andi-18"},
    "saving requirements for a statement of work": {"gsa_art-introduction-03"},
}


@pytest.fixture(scope="module")
def real(shared, tmp_path_factory):
    with Collection(tmp_path_factory.mktemp("real") / "collection") as collection:
        collection.ingest(shared / "videos")
        yield collection


def test_nine_in_ten_first_links_stay_in_their_group(real):
    links = first_links(real)
    assert [video.state for video in real.status()] == ["ready"] * 16
    assert sum(topic_of(anchor) == topic_of(target) for anchor, target in links) >= 0.9 * len(links)


def test_a_right_video_comes_first_for_seventeen_of_twenty_queries(real):
    found = {query: real.search(query, 1).hits[0].span.video for query in SHOWN | SAID}
    wrong = {query: video for query, video in found.items() if video not in (SHOWN | SAID)[query]}
    assert len(wrong) <= 3, wrong


def test_a_phrase_is_found_across_a_cut(real):
    phrase = "that is unique between the human"
    (mention,) = real.mentions(f'"{phrase}"')
    ranking = real.search(f'"{phrase}"')
    match = real.match(f'"{phrase}"', ranking, ranking.hits[0])
    assert ranking.hits[0].span.video == mention.video == "climate_RASCC"
    assert phrase in match.words and match.jump_in == mention.start == pytest.approx(68.3, abs=1)


@pytest.mark.parametrize(
    ("video", "phrase", "edge", "time"),
    [
        ("climate_HCCIG", "climate change can exacerbate", "start", 5.0),  # after music that passes for speech
        ("climate_WICC", "it's not too late", "start", 132.4),  # after a long pause
        ("climate_WICC", "ice caps", "end", 41.75),  # its last "s" follows a short silence
    ],
)
def test_words_are_timed_well_enough_to_cut_on(real, video, phrase, edge, time):
    (mention,) = real.mentions(f'"{phrase}"')
    assert (mention.video, getattr(mention, edge)) == (video, pytest.approx(time, abs=0.15))
