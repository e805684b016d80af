import errno
import io
import os
import re
import socket

import av
import numpy as np
import pytest
from PIL import Image
from pytest import approx

from crosscut.base.errors import MediaError
from crosscut.domain.media import Feed
from crosscut.media import pictures, source
from crosscut.media.audio import write_audio
from crosscut.media.damage import Damage
from crosscut.media.probing import probe
from synthetic_media import Audio, Subtitles, Video, scene, tone, write_clip, write_media


def busy(seconds, codec="libx264"):
    """A video whose bytes are spread evenly over its length."""
    return Video([(0.2, scene(seed)) for seed in range(seconds * 5)], codec, 25, options={"g": "10"})


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.mp4", b"", "empty"),
        *(
            (name, b"Minutes of the meeting, as agreed.\n" * 500, "not a media file|decodes")
            for name in ("a.mp4", "a.txt", "a.nfo", "a.mp3", "a.h264", "a.ac3", "a.al", "a.bin", "a")
        ),
        ("a.mp4", b"1\n00:00:01,000 --> 00:00:02,000\nHello\n\n", "no sound and no moving pictures"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_media_is_refused(decoder, tmp_path, name, content, reason):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(MediaError, match=reason):
        decoder.probe(tmp_path / name)


@pytest.mark.parametrize("kind", ["png", "jpeg", "gif", "webp", "tiff", "avif"])
def test_a_still_image_is_refused(decoder, tmp_path, kind):
    Image.fromarray(scene(1)).save(tmp_path / "a.mp4", kind)
    with pytest.raises(MediaError, match="still image"):
        decoder.probe(tmp_path / "a.mp4")


def test_a_missing_file_and_a_fifo_are_refused(decoder, tmp_path):
    with pytest.raises(MediaError, match="No such file"):
        decoder.probe(tmp_path / "a.mp4")
    os.mkfifo(tmp_path / "a.mp4")
    with pytest.raises(MediaError, match="not a regular file"):
        decoder.probe(tmp_path / "a.mp4")


@pytest.mark.parametrize(
    "text",
    [
        "ffconcat version 1.0\nfile real.ts\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:4\n#EXTINF:4,\n{real}\n#EXT-X-ENDLIST\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:4\n#EXTINF:4,\nhttp://127.0.0.1:{port}/a.ts\n#EXT-X-ENDLIST\n",
        "v=0\no=- 0 0 IN IP4 127.0.0.1\ns=a\nc=IN IP4 127.0.0.1\nt=0 0\nm=audio {port} RTP/AVP 0\n",
    ],
    ids=["concat", "hls-file", "hls-http", "sdp"],
)
@pytest.mark.parametrize("name", ["a.mp4", "a.m3u8"])
def test_a_playlist_opens_nothing(decoder, tmp_path, text, name):
    real = write_clip(tmp_path / "real.ts", seconds_each=0.2)
    with socket.create_server(("127.0.0.1", 0)) as server:
        (tmp_path / name).write_text(text.format(real=real, port=server.getsockname()[1]))
        with pytest.raises(MediaError, match=r"playlist|not a media file"):
            decoder.probe(tmp_path / name)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize(
    ("name", "video", "sound", "options"),
    [
        ("a.mp4", "libx264", "aac", {"movflags": "faststart"}),
        ("a.mkv", "libx264", "aac", {}),
        ("a.avi", "mpeg4", "libmp3lame", {}),
        ("a.mxf", "mpeg2video", "pcm_s16le", {}),
        ("a.wav", None, "pcm_s16le", {}),
        ("a.wav", None, "pcm_s24le", {"rf64": "always"}),
        ("a.wav", None, "adpcm_ms", {}),
        ("a.mp3", None, "libmp3lame", {}),
        ("a.flac", None, "flac", {}),
    ],
)
def test_a_file_cut_short_keeps_its_start_and_its_stated_length(
    decoder, hear, see, tmp_path, name, video, sound, options
):
    tracks = [*([busy(8, video)] if video else []), Audio(tone(8), sound)]
    path = write_media(tmp_path / name, *tracks, options=options)
    os.truncate(path, path.stat().st_size * 6 // 10)
    assert decoder.probe(path).duration == approx(8, abs=0.2)
    assert 3 < hear(path)[1].end < 6
    if video:
        assert 3 < see(path)[1].frames[-1].end < 6


def test_a_guess_from_the_bit_rate_is_not_a_duration(decoder, tmp_path):
    path = write_media(tmp_path / "a.mp3", Audio(tone(2), "libmp3lame"), options={"write_xing": "0"})
    found = decoder.probe(path)
    assert (found.duration, found.rough_duration) == (None, approx(2, abs=0.2))


def test_a_wav_written_to_a_pipe_is_not_taken_as_cut_short(decoder, hear, tmp_path):
    path = write_media(tmp_path / "a.wav", Audio(tone(2), "pcm_s16le"))
    path.write_bytes(re.sub(b"data....", b"data\xff\xff\xff\xff", path.read_bytes(), count=1, flags=re.DOTALL))
    assert decoder.probe(path).duration in (None, approx(2, abs=0.01))
    assert hear(path)[1].end == approx(2)


def test_tags_after_the_sound_are_not_damage(hear, tmp_path):
    path = write_media(tmp_path / "a.mp3", Audio(tone(2), "libmp3lame"))
    path.write_bytes(path.read_bytes() + b"LYRICSBEGIN" + b"la " * 200 + b"LYRICSEND")
    assert hear(path)[1].problems == ()


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts"])
def test_damage_midway_is_skipped_and_reported(hear, see, tmp_path, name):
    options = {"cluster_time_limit": "500"} if name == "a.mkv" else {}
    path = write_media(tmp_path / name, busy(12), Audio(tone(12)), options=options)
    with av.open(path) as container:
        places = [p.pos for p in container.demux() if p.pos and 8 <= p.pts * p.time_base < 9]
    with path.open("r+b") as file:
        file.seek(min(places))
        file.write(np.random.default_rng(0).bytes(max(places) - min(places)))
    samples, sound = hear(path)
    _, found = see(path)
    assert samples[-16_000:].std() > 0.15
    for decoded in (sound, found.decoded):
        assert decoded.end == approx(12, abs=0.3)
        assert re.search(r"damaged (at|from) 0:0[789]", "".join(decoded.problems))


def test_the_account_of_damage_stays_short():
    damage = Damage("sound")
    damage.note(3, 4)
    for minute in range(1, 100):
        damage.note(minute * 1800, minute * 1800)
    assert damage.problems() == (
        "the sound is damaged from 0:03 to 0:04, at 30:00, at 1:00:00, at 1:30:00, at 2:00:00 and in 95 more places",
    )


@pytest.mark.parametrize(("hours", "options"), [(40, {}), (1000, {}), (1000, {"live": "1"})])
def test_an_absurd_timestamp_is_refused_before_silence_is_written(decoder, tmp_path, hours, options):
    path = write_media(tmp_path / "a.mka", Audio(tone(2), "pcm_s16le", gap=(1, hours * 3600)), options=options)
    (tmp_path / "out").touch()
    with pytest.raises(MediaError, match="hours; the limit is"):
        decoder.audio(path, 1, tmp_path / "out")
    assert (tmp_path / "out").stat().st_size < 100_000


def test_oversized_pictures_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(pictures, "MAX_PIXELS", 1000)
    path = write_clip(tmp_path / "a.mp4")
    with (
        pytest.raises(MediaError, match="96x64; the limit"),
        source.open_source(path, lambda _: None) as opened,
    ):
        probe(opened)


@pytest.mark.skipif(not os.access("/dev/full", os.W_OK), reason="needs /dev/full")
def test_a_full_disk_is_not_blamed_on_the_file(decoder, tmp_path):
    path = write_clip(tmp_path / "a.mp4")
    full = tmp_path / "0.webp"
    full.symlink_to("/dev/full")
    for write in (lambda: decoder.audio(path, 1, full), lambda: decoder.keyframes(path, tmp_path)):
        with pytest.raises(OSError) as raised:
            write()
        assert raised.value.errno == errno.ENOSPC


@pytest.mark.parametrize("name", ["a.wav", "a.mka"])
def test_a_read_error_is_not_taken_for_the_end(tmp_path, monkeypatch, name):
    class DroppedShare(io.FileIO):
        def read(self, size):
            if self.tell() > 800_000:
                raise OSError(errno.EIO, os.strerror(errno.EIO))
            return super().read(size)

    path = write_media(tmp_path / name, Audio(tone(10), "pcm_s16le"))
    monkeypatch.setattr(source, "_open_file", DroppedShare)
    with (
        pytest.raises(MediaError, match="cannot be read"),
        source.open_source(path, lambda _: None) as opened,
    ):
        write_audio(opened, Feed(1), tmp_path / "out")


def test_tags_that_are_not_utf8(decoder, tmp_path):
    path = write_media(tmp_path / "a.mkv", Audio(tone(1)), Subtitles([(0, 1, "Hi")], language="zzz"))
    path.write_bytes(path.read_bytes().replace(b"Lavf", b"L\xe9v\xff").replace(b"zzz", b"\xe9\xe9\xe9"))
    assert len(decoder.probe(path).audio) == 1
