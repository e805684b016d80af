"""What a transcript leaves out is recognised, and no word is lost or repeated where the two meet."""

from hypothesis import given
from hypothesis import strategies as st

from crosscut.domain.transcripts import Cue, Word
from crosscut.pipeline.analysis.word_sources import passages
from crosscut.speech.gaps import fill_gaps, find_gaps, speech_around

TEXT = """The glaciers of the Alps have lost half of their ice since records began, and villages below them now
plan for summers without meltwater. Farmers dig ponds, while engineers raise old dams by several metres."""
WORDS = [Word(0.4 * n, 0.4 * n + 0.35, f" {text}") for n, text in enumerate(TEXT.split())]
SPEECH, END = [(0, WORDS[-1].end)], WORDS[-1].end + 1


def joined(cues):
    gaps = find_gaps(SPEECH, cues, END, is_loose=False)
    heard = tuple(word for word in WORDS if any(a <= word.start < b for a, b in speech_around(SPEECH, gaps)))
    written, recognised = fill_gaps(cues, gaps, [Cue(0, END, "", heard)])
    found = passages({"transcript": written, "recogniser": recognised}, SPEECH, END)
    return "".join(word.text for passage in found for word in passage.words).split()


@given(st.integers(0, 22), st.integers(6, 12), st.floats(-0.9, 0.9), st.floats(-0.9, 0.9), st.integers(0, 11))
def test_one_mistimed_and_corrected_cue_leaves_each_word_once(first, count, early, late, corrected):
    said = [word.text.strip() for word in WORDS]
    said[first + corrected % count] += "s"
    start, end = WORDS[first].start + early, WORDS[first + count - 1].end + late
    # A word or two at the very start or end of the speech cannot be told from the cue's own by their times.
    if (first and start < 0.3) or (first + count < len(WORDS) and end > WORDS[-1].end - 0.3):
        return
    assert joined([Cue(max(start, 0), end, " ".join(said[first : first + count]))]) == said


def test_speech_between_cues_is_a_gap_unless_it_is_a_cues_own_last_word():
    speech = [(0, 10.4), (12, 14), (16, 19.6), (22, 45), (50, 200), (210, 230)]
    cues = [Cue(0, 10, "said"), Cue(16, 19, "said"), Cue(22, 30, "said"), Cue(50, 200, "said"), Cue(208, 232, "")]
    assert find_gaps(speech, cues, 240, is_loose=False) == [(10, 16), (30, 50)]
    assert find_gaps(speech, cues, 240, is_loose=True) == [(30, 50)]


def test_cues_past_the_end_cover_nothing():
    assert joined([Cue(3600, 3610, "timed for a tape")]) == TEXT.split()
