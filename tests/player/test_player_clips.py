"""Which clips are made, and which are kept."""

import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from crosscut.api.videos import Source
from crosscut.base.errors import CrosscutError
from crosscut.domain.spans import Span
from crosscut_tui.player import clips as module
from crosscut_tui.player.clips import Clips, NotOfferedError

SPANS = [Span("film", start, start + 0.5) for start in range(10)]


def make(clips, span):
    id = clips.offer([span])[span]
    clips.open(id).close()
    return id


def test_spans_that_the_cursor_has_left_are_not_made(film, asked):
    begun, go_on = threading.Event(), threading.Event()

    def source_of(span):
        asked.append(span)
        begun.set()
        go_on.wait(60)
        return Source(film, 1)

    with closing(Clips(source_of)) as clips, ThreadPoolExecutor() as pool:
        waiting = []
        for span in SPANS:
            waiting.append(pool.submit(clips.open, clips.offer([span])[span]))
            assert begun.wait(60)
        assert all(isinstance(left.exception(60), NotOfferedError) for left in waiting[:-1])
        go_on.set()
        waiting[-1].result(60).close()
    assert asked == [SPANS[0], SPANS[-1]]


def test_a_few_private_clips_are_kept(film, monkeypatch):
    monkeypatch.setattr(module, "MOST_CLIPS", 2)
    with closing(Clips(lambda span: Source(film, 1))) as clips:
        first, second, again, _ = (make(clips, SPANS[number]) for number in (0, 1, 0, 2))
        assert again == first
        with pytest.raises(NotOfferedError):
            clips.open(second)
        with clips.open(first) as file:
            status = os.fstat(file.fileno())
        assert (status.st_mode & 0o777, status.st_nlink) == (0o600, 0)
        monkeypatch.setattr(module, "MOST_BYTES", 100)
        with pytest.raises(CrosscutError, match="too long"):
            make(clips, SPANS[3])


def test_a_failure_is_told_and_then_tried_again(film):
    sources = iter([Source(film.with_name("gone.mp4"), 1), None, Source(film, 1)])
    with closing(Clips(lambda span: next(sources))) as clips:
        for reason in ("film: cannot be read", "could not be made"):
            with pytest.raises(CrosscutError, match=reason):
                make(clips, SPANS[0])
        make(clips, SPANS[0])


KILLED_MIDWAY = """
import os, pathlib, sys
from crosscut.api.videos import Source
from crosscut.domain.spans import Span
from crosscut_tui.player import clips as module

film = pathlib.Path(sys.argv[1])
sys.stdout = sys.stderr = object()  # as under Textual, they have no descriptors
clips = module.Clips(lambda span: Source(film, 1))
first, second = clips.offer([Span("film", 0, 1), Span("film", 1, 12)]).values()
clips.open(first)
module.size_of = lambda file: os.fstat(file.fileno()).st_size and os.kill(os.getpid(), 9)
clips.open(second)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a clip has a name while it is written")
def test_a_killed_process_leaves_no_clip(film, tmp_path):
    command = [sys.executable, "-c", KILLED_MIDWAY, film]
    done = subprocess.run(command, env={**os.environ, "TMPDIR": str(tmp_path)}, capture_output=True)
    assert (done.returncode, done.stderr, list(tmp_path.iterdir())) == (-9, b"", [])
