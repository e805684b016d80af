"""Finds the transcript files that belong to a video."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from crosscut.base.errors import TranscriptError
from crosscut.speech.transcripts.listing import list_folder
from crosscut.speech.transcripts.names import Reading, folded, readings
from crosscut.speech.transcripts.reading import BY_SUFFIX, SUFFIXES, recordings

_PREFERENCE = {suffix: rank for rank, suffix in enumerate(BY_SUFFIX)}
# Zoom adds the view and the picture size to the video's name, but not to the transcript's.
_ZOOM_VIEW = re.compile(r"(?<=_recording)(?:_[a-z]+)?_\d+x\d+$")

_Match = tuple[Path, Reading]


@dataclass(frozen=True, slots=True)
class Sidecar:
    path: Path
    language: str | None = None
    recording: str | None = None  # for `read_transcript`


class TranscriptFinder:
    """Looks beside each video and anywhere under `folder`. Listings are kept: make one for each ingest."""

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = _absolute(folder) if folder else None
        self._list = cache(list_folder)
        self._recordings = cache(_recordings)

    def candidates(self, video: Path) -> list[Sidecar]:
        """Best first. Raises TranscriptError when it cannot tell this video's file from a namesake's."""
        video = _absolute(video)
        stem = folded(video.stem)
        owners = dict.fromkeys([folded(video.name), stem, _ZOOM_VIEW.sub("", stem)])
        beside = self._list(video.parent).by_owner
        found = [match for owner in owners for match in beside.get(owner, ()) if self._is_for(video, match)]
        filed = [match for owner in owners for match in self._index.get(owner, ()) if self._is_for(video, match)]
        # A CTM that lists this recording is no rival to a file that bears the video's name.
        for listed in (False, True):
            found += _closest([match for match in filed if self._lists(match[0], video) == listed], video)
        found.sort(key=lambda match: _rank(match, video))
        sidecars: dict[Path, Sidecar] = {}
        for path, reading in found:
            sidecars.setdefault(path, Sidecar(path, reading.language, self._recording(path, video)))
        return list(sidecars.values())

    @cached_property
    def _index(self) -> dict[str, list[_Match]]:
        index: dict[str, list[_Match]] = defaultdict(list)
        for folder in self._folders():
            listing = self._list(folder)
            for owner, matches in listing.by_owner.items():
                index[owner] += matches
            for path in listing.transcripts:
                if len(held := self._recordings(path)) > 1:
                    *_, name = readings(path.stem)
                    for recording in held:
                        index[recording].append((path, Reading(recording, name.language)))
        return index

    def _folders(self) -> Iterator[Path]:
        if self._folder is None:
            return
        if not os.path.isdir(self._folder):  # noqa: PTH112 (Path.is_dir raises without permission)
            raise TranscriptError(f"the transcript folder {self._folder} is missing, or is not a folder")
        pending, seen = [self._folder], set()
        while pending:
            folder = pending.pop()
            if (real := os.path.realpath(folder)) not in seen:
                seen.add(real)
                yield folder
                pending += reversed(self._list(folder).subfolders)

    def _is_for(self, video: Path, match: _Match) -> bool:
        path, reading = match
        if "forced" in reading.qualifiers:
            return False
        if self._lists(path, video):
            return True
        media = self._list(video.parent).media, self._list(path.parent).media
        for longer in readings(path.stem):
            if longer.owner == reading.owner:
                break
            if any(longer.owner in names for names in media) and longer.owner != folded(video.name):
                return False  # talk.it.srt, where there is a talk.it.mp4
        return path.parent == video.parent or not self._is_namesakes(video, path, reading.owner)

    def _lists(self, path: Path, video: Path) -> bool:
        held = self._recordings(path)
        return len(held) > 1 and folded(video.stem) in held

    def _is_namesakes(self, video: Path, path: Path, owner: str) -> bool:
        """Whether a filed transcript lies beside, or mirrors the folder of, another video of that name."""
        assert self._folder is not None
        within = path.parent.relative_to(self._folder)
        mirrors = [parent / within for parent in video.parents] if within.parts else []
        if video.parent in mirrors:
            return False
        return any(
            owner in self._list(folder).media and not _same(folder, video.parent) for folder in [path.parent, *mirrors]
        )

    def _recording(self, path: Path, video: Path) -> str | None:
        held = self._recordings(path)
        # Asking for a recording that the file lacks makes reading it say so.
        return held.get(folded(video.stem), video.stem) if len(held) > 1 else None


def _absolute(path: Path) -> Path:
    """Without following links: a linked video's transcript lies beside the link."""
    return Path(os.path.normpath(path.absolute()))


def _same(one: Path, other: Path) -> bool:
    return os.path.realpath(one) == os.path.realpath(other)


def _recordings(path: Path) -> dict[str, str]:
    try:
        return {folded(name): name for name in recordings(path)}
    except TranscriptError:
        return {}  # still found by its name, and reading it then gives the reason


def _rank(match: _Match, video: Path) -> tuple[int, bool, bool, bool, int, str]:
    path, reading = match
    return (
        _PREFERENCE[path.suffix.lower()],
        bool(reading.qualifiers & {"auto", "orig", "whisper"}),
        path.parent != video.parent,
        reading.owner != folded(video.name),
        (reading.language is not None) + ("cc" in reading.qualifiers),
        str(path),
    )


def _closest(matches: Sequence[_Match], video: Path) -> list[_Match]:
    """The matches in the one folder whose path is most like the video's."""
    scores = {place: _explanation(place, _place(video)) for place in {_place(path) for path, _ in matches}}
    best = max(scores.values(), default=(0, 0))
    closest = [match for match in matches if scores[_place(match[0])] == best]
    if list(scores.values()).count(best) > 1:
        names = sorted({str(path) for path, _ in closest})
        more = f" and {len(names) - 5} more" if len(names) > 5 else ""
        raise TranscriptError(
            f"several transcripts could be this video's: {', '.join(names[:5])}{more}; "
            "put the right one in a folder named like the video's"
        )
    return closest


def _place(path: Path) -> tuple[str, ...]:
    """The folders above a file, nearest first. Sorting into srt/ and json/ does not make two places."""
    names = (folded(part) for part in reversed(path.parent.parts))
    return tuple(name for name in names if f".{name}" not in SUFFIXES)


def _explanation(place: Sequence[str], home: Sequence[str]) -> tuple[int, int]:
    in_step = next((depth for depth, (a, b) in enumerate(zip(place, home, strict=False)) if a != b), len(place))
    return in_step, len(set(place) & set(home))
