"""A clip keeps the sides of its sound."""

import av
import numpy as np
import pytest

from crosscut.domain.media import Feed
from synthetic_media import Audio, silence, tone, write_media

PCM = "pcm_s16le"


@pytest.mark.parametrize(
    ("tracks", "feeds", "heard"),
    [
        pytest.param([([400, 900], PCM)], None, [{400}, {900}], id="stereo"),
        pytest.param([([400, 0], PCM)], None, [{400}, set()], id="one side"),
        pytest.param([([400], PCM)], None, [{400}], id="mono"),
        pytest.param([([400, 900], PCM)], [Feed(1, (2,))], [{900}], id="one of two languages"),
        pytest.param([([400], PCM), ([900], PCM)], [Feed(1), Feed(2)], [{400, 900}], id="a speaker on each track"),
        pytest.param([([400, 900], PCM), ([600], PCM)], [Feed(1), Feed(2)], [{400, 600}, {600, 900}], id="both"),
        pytest.param([([400, 900, 0, 0], PCM)], None, [{400}, {900}], id="a master with spare channels"),
        pytest.param([([0, 0, 0, 500], PCM)], None, [{500}, {500}], id="a lone microphone"),
        pytest.param([([400, 900, 600, 0, 0, 0], "flac")], None, [{400, 600}, {600, 900}], id="5.1"),
    ],
)
def test_what_is_heard_on_each_side(decoder, tmp_path, tracks, feeds, heard):
    sounds = [
        Audio(
            np.stack([tone(1, pitch) if pitch else silence(1) for pitch in pitches], axis=1),
            codec,
            layout="5.1" if len(pitches) == 6 else None,
        )
        for pitches, codec in tracks
    ]
    decoder.clip(write_media(tmp_path / "a.mkv", *sounds), 0.2, 0.8, feeds, tmp_path / "clip.mp4")
    with av.open(tmp_path / "clip.mp4") as clip:
        channels = np.concatenate([frame.to_ndarray() for frame in clip.decode(audio=0)], axis=1)
    levels = abs(np.fft.rfft(channels[:, 4800:9600])) / 2400  # each step is 10 Hz, and a full tone has the level 0.3
    assert [set(np.flatnonzero(side > 0.05) * 10) for side in levels] == heard
