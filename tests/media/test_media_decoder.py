import os
import signal
import subprocess
import sys
import time
from concurrent.futures import CancelledError
from pathlib import Path
from subprocess import PIPE

import pytest

from crosscut.base.errors import MediaError
from crosscut.media.decoder import Decoder
from synthetic_media import Audio, tone, write_clip, write_media


@pytest.fixture
def stuck(tmp_path):
    """A file, and an output that nobody reads: decoding one to the other never ends."""
    os.mkfifo(tmp_path / "fifo")
    return write_media(tmp_path / "a.wav", Audio(tone(1), "pcm_s16le")), tmp_path / "fifo"


def test_a_hang_fails_alone(stuck):
    path, out = stuck
    with Decoder(timeout=1) as decoder:
        with pytest.raises(MediaError, match="hung"):
            decoder.audio(path, 1, out)
        decoder._timeout = 60
        assert decoder.probe(path).duration == 1


def test_a_crash_fails_alone(decoder, stuck):
    path, out = stuck
    with pytest.raises(MediaError, match="crashed"):
        decoder.audio(path, 1, out, lambda _: decoder._child.kill())
    assert decoder.probe(path).duration == 1


def test_an_interrupted_call_does_not_answer_the_next(decoder, stuck):
    def interrupt(_):
        raise KeyboardInterrupt

    path, out = stuck
    with pytest.raises(KeyboardInterrupt):
        decoder.audio(path, 1, out, interrupt)
    assert decoder.probe(path).duration == 1


def test_one_child_serves_every_file_and_progress_runs_forwards(decoder, tmp_path):
    path = write_clip(tmp_path / "a.mp4")
    seen = []
    decoder.keyframes(path, tmp_path, seen.append)
    child = decoder._child
    with pytest.raises(MediaError):
        decoder.probe(tmp_path / "missing.mp4")
    assert decoder._child is child
    assert seen and seen == sorted(seen) and seen[-1] < 4.1


@pytest.mark.parametrize("name", ["-i.mp4", "concat:a|b.mp4", "a%d.png", "caf\udce9\n[1].MP4", "講義"])
def test_any_name_is_just_a_name(decoder, tmp_path, monkeypatch, name):
    write_clip(tmp_path / "a.mp4", seconds_each=0.5).rename(tmp_path / name)
    monkeypatch.chdir(tmp_path)
    assert decoder.audio(Path(name), 1, Path(f"{name}.pcm")).end == pytest.approx(1, abs=0.05)
    assert (tmp_path / f"{name}.pcm").exists()


PARENT = """
import signal, sys
from pathlib import Path
import crosscut.media.walk
from crosscut.media.decoder import Decoder
assert "av" not in sys.modules
signal.signal(signal.SIGINT, signal.default_int_handler)
decoder = Decoder()
try:
    path, out = map(Path, sys.argv[1:])
    decoder.audio(path, 1, out, lambda _: print(decoder._child.pid, flush=True))
except KeyboardInterrupt:
    pass
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("death", [signal.SIGKILL, signal.SIGINT])
def test_a_stuck_child_ends_silently_with_its_parent(stuck, death):
    command = [sys.executable, "-c", PARENT, *stuck]
    with subprocess.Popen(command, stdout=PIPE, stderr=PIPE, start_new_session=True) as parent:
        child = Path("/proc", str(int(parent.stdout.readline())))
        os.killpg(parent.pid, death)
        assert parent.stderr.read() == b""
    # An orphan may stay listed, but once it has ended it has no program.
    for _ in range(600):
        if not (child / "exe").exists():
            return
        time.sleep(0.05)
    pytest.fail("the child outlived its parent")


def test_an_interruption_is_never_blamed_on_the_file(tmp_path):
    with Decoder() as decoder, pytest.raises(CancelledError):
        decoder.keyframes(write_clip(tmp_path / "a.mp4"), tmp_path, lambda _: decoder.interrupt())
        decoder.probe(tmp_path / "a.mp4")
