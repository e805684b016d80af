"""Follows lines of text through a run of frames, and reads as little as it can.

Text is looked for only in the rows of the picture that have changed since the last look, and a line is read only if its
own pixels have. The frames between two looks are kept, so that a line's start and end can be found among them.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from crosscut.domain.screen_text import ScreenLine, ScreenText
from crosscut.media.thumbnails import thumbnail_size, webp_bytes
from crosscut.screen.boxes import is_same_place, reading_order, share_inside
from crosscut.screen.changes import changed_rows, detail, has_new_steady_edges, likeness
from crosscut.screen.joining import LEAST_CONFIDENCE, is_legible, letters
from crosscut.screen.ocr import Corners, Ocr, Pixels
from crosscut.screen.sampling import Sample

_SOONEST_LOOK = 1.0  # seconds after the last, when something like a caption has appeared
_LATEST_LOOK = 2.0  # the same, when the picture has changed in any other way
_MARGIN = 0.1  # of the picture's height, above and below the rows that changed
_SHOWN = 0.55  # the likeness from which a frame is taken to show a line
_SURELY_SHOWN = 0.8  # the same, for a frame in which the network did not find it
_COVERED = 0.8  # the share of a box that must lie inside another to be a part of it
_CLEARER = 1.2  # a line's picture is taken again if its contrast grows so much, as when it fades in


@dataclass(frozen=True)
class _Sighting:
    """A line's place in pixels, and how it looked there."""

    box: tuple[int, int, int, int]
    patch: Pixels

    @classmethod
    def of(cls, corners: Corners, sample: Sample) -> "_Sighting":
        (left, top), (right, bottom) = corners.min(axis=0).astype(int), corners.max(axis=0).astype(int) + 1
        return cls((int(left), int(top), int(right), int(bottom)), sample.grey[top:bottom, left:right].copy())

    @cached_property
    def detail(self) -> NDArray[np.float32]:
        return detail(self.patch)

    def is_unchanged_in(self, sample: Sample) -> bool:
        return not changed_rows(self.patch, self._patch_of(sample))

    def likeness_to(self, sample: Sample) -> float:
        return likeness(self.detail, detail(self._patch_of(sample)))

    def _patch_of(self, sample: Sample) -> Pixels:
        left, top, right, bottom = self.box
        return sample.grey[top:bottom, left:right]


@dataclass(eq=False)
class _Followed:
    """A line that is on screen, with its best reading so far. Junk is followed too, so as to be read only once."""

    line: ScreenLine
    sighting: _Sighting
    contrast: float  # in its picture


class Tracker:
    """Give it every sample in order, and then call `finish`."""

    def __init__(self, ocr: Ocr) -> None:
        self._ocr = ocr
        self._all: list[_Followed] = []
        self._on_screen: list[_Followed] = []
        self._looked_at: Sample | None = None
        self._waiting: list[Sample] = []  # the samples since the picture began to differ from that one
        self._pictures: dict[int, bytes] = {}
        self._frames_read = self._lines_read = 0

    def add(self, sample: Sample) -> None:
        if self._looked_at and self._looked_at.grey.shape != sample.grey.shape:
            self._look_at_what_waits()
            self._looked_at, self._on_screen = None, []
        if self._looked_at and not changed_rows(self._looked_at.grey, sample.grey):
            self._waiting.clear()
            for followed in self._on_screen:
                followed.line = replace(followed.line, end=sample.end)
            return
        self._waiting.append(sample)
        if self._is_time_to_look():
            self._look_at_what_waits()

    def finish(self) -> tuple[ScreenText, dict[int, bytes]]:
        """Returns the legible lines, and their pictures as WebP files by number."""
        self._look_at_what_waits()
        lines = [
            replace(line, start=round(line.start, 3), end=round(line.end, 3))
            for line in (followed.line for followed in self._all)
            if is_legible(line)
        ]
        pictures = {line.picture: self._pictures[line.picture] for line in lines}
        return ScreenText(tuple(lines), self._frames_read, self._lines_read), pictures

    def _is_time_to_look(self) -> bool:
        last, present = self._looked_at, self._waiting[-1]
        if last is None or present.end - self._waiting[0].start >= _LATEST_LOOK:
            return True
        if present.end - last.start < _SOONEST_LOOK:
            return False
        if present.end - present.start >= _SOONEST_LOOK / 2:  # a frame that is held, as in a film of slides
            return True
        return len(self._waiting) > 1 and has_new_steady_edges(last.grey, self._waiting[-2].grey, present.grey)

    def _look_at_what_waits(self) -> None:
        if not self._waiting:
            return
        sample = self._waiting[-1]
        self._frames_read += 1
        unchanged = [one for one in self._on_screen if one.sighting.is_unchanged_in(sample)]
        found = [(corners, _Sighting.of(corners, sample)) for corners in self._find_lines(sample, unchanged)]
        found = [one for one in found if not _lies_in_any(one[1], (known.sighting for known in unchanged))]
        sightings = [sighting for _, sighting in found]
        # A line that has grown, as when it is typed, is found again as a larger one.
        staying = [one for one in unchanged if not _lies_in_any(one.sighting, sightings)]
        doubtful, new = [one for one in self._on_screen if one not in staying], []
        for number in reading_order([sighting.box for sighting in sightings]):
            read = self._read(sample, *found[number])
            if same := _same_line(read, doubtful):
                doubtful.remove(same)
                _take_better_reading(same, read)
                staying.append(same)
            else:
                new.append(read)
        for followed in doubtful:
            rivals = _in_place_of(followed, new)
            if not rivals and followed.sighting.likeness_to(sample) >= _SURELY_SHOWN:
                staying.append(followed)
            elif shown := _showing(followed, rivals, self._waiting[:-1]):
                followed.line = replace(followed.line, end=shown[-1].end)
        for followed in new:
            if shown := _showing(followed, _in_place_of(followed, doubtful), self._waiting[-2::-1]):
                followed.line = replace(followed.line, start=shown[-1].start)
        for followed in staying:
            followed.line = replace(followed.line, end=sample.end)
        self._all += new
        self._on_screen, self._looked_at, self._waiting = staying + new, sample, []
        if any(one.line.picture == self._frames_read for one in self._on_screen):
            self._pictures[self._frames_read] = _thumbnail(sample)

    def _find_lines(self, sample: Sample, unchanged: Sequence[_Followed]) -> list[Corners]:
        """Looks in one band of rows, which holds all that changed. A line that the band's edge cuts is left out."""
        height = len(sample.grey)
        rows = changed_rows(self._looked_at.grey, sample.grey) if self._looked_at else range(height)
        changed = [one.sighting.box for one in self._on_screen if one not in unchanged]
        margin = round(_MARGIN * height)
        top = max(min([rows.start, *(box[1] for box in changed)]) - margin, 0)
        bottom = min(max([rows.stop, *(box[3] for box in changed)]) + margin, height)
        offset = np.array([0, top], np.float32)
        found = [corners + offset for corners in self._ocr.find_lines(sample.colour[top:bottom])]
        return [
            corners
            for corners in found
            if (top == 0 or corners[:, 1].min() > top) and (bottom == height or corners[:, 1].max() < bottom - 1)
        ]

    def _read(self, sample: Sample, corners: Corners, sighting: _Sighting) -> _Followed:
        self._lines_read += 1
        text, confidence = self._ocr.read_line(sample.colour, corners)
        height, width = sample.grey.shape
        left, top, right, bottom = np.round(np.divide(sighting.box, (width, height, width, height)), 4).tolist()
        box, seen_at = (left, top, right, bottom), round(sample.start, 3)
        line = ScreenLine(text, sample.start, sample.end, round(confidence, 3), box, self._frames_read, seen_at)
        return _Followed(line, sighting, float(sighting.detail.std()))


def _lies_in_any(sighting: _Sighting, others: Iterable[_Sighting]) -> bool:
    return any(share_inside(sighting.box, other.box) >= _COVERED for other in others)


def _in_place_of(followed: _Followed, others: Iterable[_Followed]) -> list[_Followed]:
    return [one for one in others if is_same_place(one.sighting.box, followed.sighting.box)]


def _same_line(read: _Followed, earlier: Iterable[_Followed]) -> _Followed | None:
    """The earlier line with the same letters. It may have moved, as on a page that scrolls."""
    same = [one for one in earlier if letters(one.line.text) == letters(read.line.text)]
    return next(iter(_in_place_of(read, same) or same), None)


def _take_better_reading(followed: _Followed, read: _Followed) -> None:
    followed.sighting = read.sighting
    if _merit(read.line) > _merit(followed.line):
        followed.line = replace(followed.line, text=read.line.text, confidence=read.line.confidence)
    if read.contrast > _CLEARER * followed.contrast:
        followed.line = replace(followed.line, box=read.line.box, picture=read.line.picture, seen_at=read.line.seen_at)
        followed.contrast = read.contrast


def _merit(line: ScreenLine) -> tuple[bool, int, float]:
    """Compares readings with the same letters. The network loses a space far more often than it adds one."""
    return line.confidence >= LEAST_CONFIDENCE, line.text.count(" "), line.confidence


def _showing(followed: _Followed, rivals: Sequence[_Followed], samples: Iterable[Sample]) -> list[Sample]:
    """The first of these samples, for as long as they look like this line and not more like one of its rivals."""

    def shows(sample: Sample) -> bool:
        least = max([_SHOWN, *(rival.sighting.likeness_to(sample) for rival in rivals)])
        return followed.sighting.likeness_to(sample) >= least

    return list(takewhile(shows, samples))


def _thumbnail(sample: Sample) -> bytes:
    picture = Image.fromarray(sample.colour[:, :, ::-1])
    return webp_bytes(picture.resize(thumbnail_size(*picture.size)))
