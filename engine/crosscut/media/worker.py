"""The child process of `Decoder`. `crosscut.base.child_process` carries its messages.

For each request it sends any number of {"progress": seconds} messages, and then one reply. The reply's key is "result",
"media_error" (a message about the source file) or "errno" (the output could not be written).
"""

import time
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from pathlib import Path

import av

from crosscut.base.child_process import Message, Send, serve
from crosscut.base.errors import MediaError
from crosscut.domain.media import Clip, Feed, Keyframe
from crosscut.media.audio import write_audio
from crosscut.media.clips import write_clip
from crosscut.media.closed_captions import read_closed_captions
from crosscut.media.cuts import exact_cut
from crosscut.media.fingerprints import FingerprintWriter
from crosscut.media.keyframes import write_fingerprints, write_keyframes
from crosscut.media.matching import shows_keyframes
from crosscut.media.probing import probe
from crosscut.media.source import Source, open_source
from crosscut.media.subtitles import read_subtitles
from crosscut.media.timecodes import has_variable_rate

Report = Callable[[float], None]

_REPORT_SECONDS = 0.1


class _Progress:
    """Reports the seconds decoded to the parent, which also shows that the job has not hung."""

    def __init__(self, send: Send) -> None:
        self._send = send
        self._seconds = 0.0
        self._next_report = 0.0

    def __call__(self, seconds: float) -> None:
        self._seconds = max(self._seconds, seconds)
        if (now := time.monotonic()) >= self._next_report:
            self._next_report = now + _REPORT_SECONDS
            self._send({"progress": self._seconds})


def _run(request: Message, source: Source) -> object:
    match request["job"]:
        case "audio":
            channel_files = [Path(name) for name in request["channel_files"]]
            return write_audio(source, Feed(**request["feed"]), Path(request["out"]), channel_files)
        case "keyframes":
            path = request["fingerprints"]
            with FingerprintWriter(Path(path)) if path else nullcontext() as fingerprints:
                return write_keyframes(source, Path(request["out"]), fingerprints)
        case "fingerprints":
            with FingerprintWriter(Path(request["out"])) as fingerprints:
                write_fingerprints(source, fingerprints)
            return None
        case "shows":
            return shows_keyframes(source, [Keyframe(**one) for one in request["keyframes"]], Path(request["folder"]))
        case "subtitles":
            return read_subtitles(source, request["track"])
        case "closed_captions":
            return read_closed_captions(source)
        case "variable_rate":
            return has_variable_rate(source)
        case _:
            return probe(source)


def _decode(request: Message, report: Report) -> object:
    path = Path(request["path"])
    if request["job"] == "clip":
        feeds = tuple(Feed(**feed) for feed in request["clip"].pop("feeds"))
        write_clip(path, Clip(**request["clip"], feeds=feeds), Path(request["out"]), report)
        return None
    if request["job"] == "cut":
        return exact_cut(path, request["time"], report)
    with open_source(path, report) as source:
        return _run(request, source)


def answer(job: Callable[[Message, Report], object], request: Message, send: Send) -> Message:
    """Run a job, and turn its result or its error into the reply."""
    try:
        return {"result": job(request, _Progress(send))}
    except MediaError as error:
        return {"media_error": str(error)}
    except av.FFmpegError as error:  # before OSError, which some of these also are
        return {"media_error": f"cannot be decoded: {error.strerror}"}
    except Exception as error:
        # Failures to read the source are MediaErrors by now, so an errno comes from writing.
        if isinstance(error, OSError) and error.errno:
            return {"errno": error.errno}
        return {"media_error": f"the decoder failed: {error!r}"}


if __name__ == "__main__":
    serve(partial(answer, _decode))
