"""Reads a data set's captions that are split into those to train on and those to test with."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from crosscut.base import limits, serial
from crosscut.base.errors import CrosscutError
from crosscut.base.strings import printable
from crosscut.base.text_files import read_text
from crosscut.domain.spans import Span
from crosscut.formats.backup import first_problem
from crosscut.formats.caption_files import CaptionLine
from crosscut.formats.locations import LineError, in_file


@dataclass(frozen=True, slots=True)
class SplitCaptions:
    """`train` has every caption of the training clips, and `test` has the first caption of each test clip."""

    train: list[CaptionLine]
    test: list[CaptionLine]


@dataclass(frozen=True, slots=True)
class _Clip:
    split: Literal["train", "test"]
    captions: list[str]
    row: int | None = None
    video: str = ""
    start: float | None = None
    end: float | None = None


def read_split_captions(path: Path, rows: Sequence[Span]) -> SplitCaptions:
    """Reads JSON Lines. Each line names its clip by `video`, `start` and `end`, or by its `row` among `rows`."""
    found = SplitCaptions([], [])
    with in_file(path):
        for number, line in enumerate(read_text(path, limits.MAX_BULK_TEXT_BYTES).split("\n"), 1):
            if not line.strip():
                continue
            try:
                clip = serial.load(_Clip, line)
                captions = _captions(number, clip, rows)
            except ValidationError as error:
                raise LineError(number, first_problem(error)) from error
            except CrosscutError as error:
                raise LineError(number, error) from error
            if clip.split == "test":
                found.test.append(captions[0])
            else:
                found.train.extend(captions)
        if not found.test:
            raise CrosscutError('no line has "split": "test"')
    return found


def _captions(number: int, clip: _Clip, rows: Sequence[Span]) -> list[CaptionLine]:
    video, times = clip.video, None
    if not video:
        if clip.row is None or not 0 <= clip.row < len(rows):
            raise CrosscutError("it needs a video, or the number of a row of the features file, from 0")
        span = rows[clip.row]
        video, times = span.video, (span.start, span.end)
    elif clip.start is not None and clip.end is not None:
        times = clip.start, clip.end
    elif (clip.start, clip.end) != (None, None):
        raise CrosscutError("it needs both a start and an end, in seconds, or neither")
    if not (texts := [text for caption in clip.captions if (text := " ".join(printable(caption).split()))]):
        raise CrosscutError("it has no caption")
    return [CaptionLine(number, video, text, times) for text in texts]
