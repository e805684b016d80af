"""Windows that Whisper decodes together."""

import pytest

from crosscut import Progress
from crosscut.speech.audio import Audio
from crosscut.speech.recogniser import Recogniser
from material import TINY_WHISPER, narration


def test_windows_in_a_batch_get_the_words_and_times_that_they_get_alone(tmp_path, monkeypatch):
    audio, recogniser = Audio(tmp_path / "audio"), Recogniser(TINY_WHISPER, lambda: "cpu", Progress())
    (narration() * 32767).astype("<i2").tofile(audio.path)

    def words():
        cues = recogniser.recognise(audio, [(0.0, 37.2)], "en", (reported := []).append)
        assert reported == sorted(reported) and reported[-1] > 37
        return [word for cue in cues for word in cue.words]

    together = words()
    monkeypatch.setattr("crosscut.speech.whisper._CPU_BATCH", 1)
    alone = words()
    assert [word.text for word in together] == [word.text for word in alone] and "yellow" in alone[-1].text
    assert [word.start for word in together] == pytest.approx([word.start for word in alone], abs=0.1)
