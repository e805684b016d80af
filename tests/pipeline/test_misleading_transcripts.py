"""The shared files whose subtitles are not what they seem, in one ingest."""

import shutil

import pytest

FERRY = [
    "The ferry leaves the harbour at seven every morning.",
    "Passengers can buy coffee on the upper deck.",
    "A lighthouse marks the rocks near the island.",
    "The return journey takes about forty minutes.",
]
STEMS = ("commentary-subs", "forced-by-title", "forced-real-speech", "subs-other-cut", "subs-ten-hours")
STEMS += ("subs-other-episode", "drone-embedded", "drone-sidecar")
CORRECTED = (
    "On the occasion of the IMRF, IOM pledges to address migration and displacement in the context of disasters, "
    "the adverse effects of climate change and environmental degradation."
)


@pytest.fixture(scope="module")
def misleading(shared, module_archive):
    archive = module_archive
    for path in (path for stem in STEMS for path in (shared / "misleading").glob(f"{stem}.*")):
        shutil.copy(path, archive.videos)
    shutil.copy(shared / "videos/climate_IMRF.mp4", archive.videos)
    (archive.videos / "climate_IMRF.srt").write_text(f"1\n00:00:05,300 --> 00:00:15,000\n{CORRECTED}\n")
    archive.ingest()
    return archive


def choices(archive, video):
    return archive.collection.videos.get(video).entry.transcripts


def test_all_are_ready(misleading):
    assert misleading.states() == dict.fromkeys([*STEMS, "climate_IMRF"], "ready")


@pytest.mark.parametrize(
    ("video", "first", "uses", "reason"),
    [
        ("commentary-subs", 1, ["set aside", "used"], "commentary"),
        ("forced-by-title", 1, ["set aside", "used"], "forced"),
        ("subs-other-cut", 13, ["moved"], "it is moved 12."),
        ("subs-ten-hours", 1, ["moved"], "its times count from 10:00:00;"),
    ],
)
def test_the_subtitles_words_are_where_they_are_said(misleading, video, first, uses, reason):
    assert misleading.text(video) == " ".join(FERRY)
    starts = [word.start for word in misleading.collection.videos.get(video).words if word.text[1].isupper()]
    assert starts == pytest.approx([first + 6 * number for number in range(4)], abs=0.7)  # Each has a silent lead-in.
    assert [one.use for one in choices(misleading, video)] == uses and reason in choices(misleading, video)[0].reason


@pytest.mark.parametrize(
    ("video", "said", "written", "reason"),
    [
        ("forced-real-speech", ["descriptive title"], "vehicles", "forced"),
        ("subs-other-episode", ["every morning", "coffee", "lighthouse", "journey"], "oven", "another programme"),
    ],
)
def test_speech_is_recognised_in_place_of_subtitles_that_are_not_of_it(misleading, video, said, written, reason):
    text, (choice,) = misleading.text(video).lower(), choices(misleading, video)
    assert all(words in text for words in said) and written not in text
    assert choice.use == "set aside" and reason in choice.reason


@pytest.mark.parametrize("video", ["drone-embedded", "drone-sidecar"])
def test_telemetry_is_not_speech(misleading, video):
    assert misleading.text(video) == "" and "telemetry" in choices(misleading, video)[0].reason


def test_one_corrected_cue_leaves_the_words_around_it(misleading):
    before, cue, after = misleading.text("climate_IMRF").partition(CORRECTED)
    assert cue and before.lower().startswith("climate change will be")
    assert before.strip(". ").endswith(("decades", "decade"))
    assert after.lower().startswith(" to achieve this")
