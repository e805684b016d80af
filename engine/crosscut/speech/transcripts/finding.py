"""Finds the transcript files that belong to a video."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from crosscut.base.errors import TranscriptError
from crosscut.speech.transcripts.file_names import ParsedName, fold_name, parse_name
from crosscut.speech.transcripts.listing import list_folder
from crosscut.speech.transcripts.reading import BY_SUFFIX, GENERAL_SUFFIXES, SUFFIXES, is_something_else, recordings

_PREFERENCE = {suffix: rank for rank, suffix in enumerate(BY_SUFFIX)}
# Zoom adds the view and the picture size to the video's name, but not to the transcript's.
_ZOOM_VIEW = re.compile(r"(?<=_recording)(?:_[a-z]+)?_\d+x\d+$")

_Match = tuple[Path, ParsedName]
Ignored = Callable[[Path], bool]


def none_ignored(path: Path) -> bool:
    return False


@dataclass(frozen=True, slots=True)
class Sidecar:
    """A transcript file that belongs to a video, with the language that its name gives."""

    path: Path
    language: str | None = None
    recording: str | None = None  # which of a CTM file's recordings to pass to `read_transcript`


class TranscriptFinder:
    """Looks for transcripts beside each video, and anywhere under `folder`.

    It caches the folders' listings, so make a new one for each ingest.
    """

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = _absolute(folder) if folder else None
        self._list = cache(list_folder)
        self._recordings = cache(_recordings)

    def candidates(self, video: Path, ignored: Ignored = none_ignored) -> list[Sidecar]:
        """Return the video's transcripts, best first, as if the `ignored` files were not there.

        Raises TranscriptError if it cannot tell this video's transcript from that of another video of the same name.
        """
        video = _absolute(video)
        found = self._matches(video, self._list(video.parent).by_video_name, _has_transcript_suffix, ignored)
        # Notes that have the video's name must not outrank its transcript in another folder, or tie with it.
        in_folder = self._matches(video, self._folder_index, _may_be_transcript, ignored)
        # A CTM with this recording is chosen separately, so that it cannot tie with a file named after the video.
        by_name = [match for match in in_folder if not self._has_recording_of(match[0], video)]
        by_recording = [match for match in in_folder if self._has_recording_of(match[0], video)]
        found += _closest(by_name, video) + _closest(by_recording, video)
        found.sort(key=lambda match: _preference_key(match, video))
        sidecars: dict[Path, Sidecar] = {}
        for path, name in found:
            sidecars.setdefault(path, Sidecar(path, name.language, self._recording(path, video)))
        return list(sidecars.values())

    def others(self, video: Path, ignored: Ignored = none_ignored) -> list[Path]:
        """Return the files that are named like the video's transcripts, but are too unlike one to be candidates."""
        video = _absolute(video)
        beside = self._list(video.parent).by_video_name
        found = self._matches(video, beside, lambda path: not _has_transcript_suffix(path), ignored)
        found += self._matches(video, self._folder_index, lambda path: not _may_be_transcript(path), ignored)
        return list(dict.fromkeys(path for path, _ in found))

    def _matches(
        self, video: Path, index: Mapping[str, list[_Match]], wanted: Callable[[Path], bool], ignored: Ignored
    ) -> list[_Match]:
        stem = fold_name(video.stem)
        names = dict.fromkeys([fold_name(video.name), stem, _ZOOM_VIEW.sub("", stem)])
        matches = (match for name in names for match in index.get(name, ()))
        return [
            match for match in matches if self._belongs_to(video, match) and wanted(match[0]) and not ignored(match[0])
        ]

    @cached_property
    def _folder_index(self) -> dict[str, list[_Match]]:
        """The transcripts anywhere under the transcript folder, by the name of the video that each could belong to."""
        index: dict[str, list[_Match]] = defaultdict(list)
        for folder in self._folders():
            listing = self._list(folder)
            for video_name, matches in listing.by_video_name.items():
                index[video_name] += matches
            for path in listing.transcripts:
                if len(names := self._recordings(path)) > 1:
                    *_, name = parse_name(path.stem)
                    for recording in names:
                        index[recording].append((path, ParsedName(recording, name.language)))
        return index

    def _folders(self) -> Iterator[Path]:
        """Yield the transcript folder and all those below it. A folder that links lead to twice is yielded once."""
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

    def _belongs_to(self, video: Path, match: _Match) -> bool:
        path, name = match
        if "forced" in name.qualifiers:
            return False
        if self._has_recording_of(path, video):
            return True
        media = self._list(video.parent).media, self._list(path.parent).media
        for longer in parse_name(path.stem):
            if longer.video_name == name.video_name:
                break
            if any(longer.video_name in names for names in media) and longer.video_name != fold_name(video.name):
                return False  # talk.it.srt is not for talk.mp4 if there is a talk.it.mp4
        return path.parent == video.parent or not self._belongs_to_namesake(video, path, name.video_name)

    def _has_recording_of(self, path: Path, video: Path) -> bool:
        """Return whether `path` is a CTM file of several recordings, one of which has the video's name."""
        names = self._recordings(path)
        return len(names) > 1 and fold_name(video.stem) in names

    def _belongs_to_namesake(self, video: Path, path: Path, video_name: str) -> bool:
        """Return whether a file in the transcript folder belongs to another video of the same name.

        It does if it lies beside that video, or in a subfolder that mirrors that video's folder.
        """
        assert self._folder is not None
        within = path.parent.relative_to(self._folder)
        mirrors = [parent / within for parent in video.parents] if within.parts else []
        if video.parent in mirrors:
            return False
        return any(
            video_name in self._list(folder).media and not _same_folder(folder, video.parent)
            for folder in [path.parent, *mirrors]
        )

    def _recording(self, path: Path, video: Path) -> str | None:
        names = self._recordings(path)
        # If the file lacks this video's recording, it is asked for anyway, so that reading gives that error.
        return names.get(fold_name(video.stem), video.stem) if len(names) > 1 else None


def _has_transcript_suffix(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES


def _may_be_transcript(path: Path) -> bool:
    if path.suffix.lower() in GENERAL_SUFFIXES:
        return not is_something_else(path)
    return _has_transcript_suffix(path)


def _absolute(path: Path) -> Path:
    """Make a path absolute without following links, because a linked video's transcript lies beside the link."""
    return Path(os.path.normpath(path.absolute()))


def _same_folder(one: Path, other: Path) -> bool:
    return os.path.realpath(one) == os.path.realpath(other)


def _recordings(path: Path) -> dict[str, str]:
    """Return the names of the recordings in a CTM file, keyed by their folded form."""
    try:
        return {fold_name(name): name for name in recordings(path)}
    except TranscriptError:
        return {}  # the file can still be found by its name, and reading it will then give the error


def _preference_key(match: _Match, video: Path) -> tuple[int, bool, bool, bool, int, str]:
    """Return a key that sorts the best transcript first."""
    path, name = match
    is_automatic = bool(name.qualifiers & {"auto", "orig", "whisper"})
    is_elsewhere = path.parent != video.parent
    lacks_video_suffix = name.video_name != fold_name(video.name)
    extra_tags = sum([name.language is not None, "cc" in name.qualifiers])
    return _PREFERENCE[path.suffix.lower()], is_automatic, is_elsewhere, lacks_video_suffix, extra_tags, str(path)


def _closest(matches: Sequence[_Match], video: Path) -> list[_Match]:
    """Return the matches in the one folder whose path is most like the video's. A tie is an error."""
    locations = {_parent_names(path) for path, _ in matches}
    scores = {location: _similarity(location, _parent_names(video)) for location in locations}
    best = max(scores.values(), default=(0, 0))
    closest = [match for match in matches if scores[_parent_names(match[0])] == best]
    if list(scores.values()).count(best) > 1:
        names = sorted({str(path) for path, _ in closest})
        more = f" and {len(names) - 5} more" if len(names) > 5 else ""
        raise TranscriptError(
            f"several transcripts could be this video's: {', '.join(names[:5])}{more}; "
            "put the right one in a folder named like the video's"
        )
    return closest


def _parent_names(path: Path) -> tuple[str, ...]:
    """Return the names of the folders above a file, nearest first.

    Folders named after a format, such as srt/ and json/, are left out, so that files sorted into them do not tie.
    """
    names = (fold_name(part) for part in reversed(path.parent.parts))
    return tuple(name for name in names if f".{name}" not in SUFFIXES)


def _similarity(folders: Sequence[str], video_folders: Sequence[str]) -> tuple[int, int]:
    """Return how many of the nearest folders match in order, and then how many match in any order."""
    pairs = enumerate(zip(folders, video_folders, strict=False))
    in_order = next((depth for depth, (one, other) in pairs if one != other), len(folders))
    return in_order, len(set(folders) & set(video_folders))
