"""Decides which video each record of a catalogue describes, and which records cannot be used."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from crosscut.base.wording import listed, listed_with_and
from crosscut.domain.metadata import Values
from crosscut.formats.fields import shown
from crosscut.formats.metadata.records import Record
from crosscut.pipeline.known_videos import KnownVideos, path_and_stem

_LONGEST_NAME = 1000  # characters; a longer cell is a description, and need not be looked up
# yt-dlp names a download `Title [id]`, and youtube-dl named one from YouTube `Title-id`.
_DOWNLOAD = re.compile(r"(.*?)_?\[([^][]+)\]|(.+)-([\w-]{11})")
_ID_IN_ADDRESS = re.compile(r"https?://(?:.*[?&]v=([^&#]+).*|[^?#]*/([^/?#]+)/?(?:[?#].*)?)")


class VideoFinder:
    """Finds the videos that a cell or an identifier can stand for."""

    def __init__(self, names: Set[str], paths: Mapping[str, Sequence[Path]]) -> None:
        self._known, self.names = KnownVideos(dict.fromkeys(names, 0.0), lambda: paths), names
        self._by_id, self._by_title = defaultdict[str, set[str]](set), defaultdict[str, set[str]](set)
        for video in names:
            for download in filter(None, map(_DOWNLOAD.fullmatch, self._known.stems(video))):
                self._by_id[download[2] or download[4]].add(video)
                if download[1]:
                    self._by_title[download[1].casefold()].add(video)
        self.find = cache(self._find)

    def names_video(self, cell: str) -> bool:
        return bool(self.find(cell))

    def is_path_of(self, given: str, video: str) -> bool | None:
        """Tells whether a path leads to the video's own file, or returns None for a name with no folder."""
        path, _ = path_and_stem(given)
        return self._known.has_file_at(video, path) if path.parent.parts else None

    def _find(self, given: str) -> set[str]:
        if not given or len(given) > _LONGEST_NAME:
            return set()
        if given in self.names:
            return {given}
        if found := self._known.candidates(given):
            return found
        _, stem = path_and_stem(given)
        address, download = _ID_IN_ADDRESS.fullmatch(given), _DOWNLOAD.fullmatch(stem)
        if address:
            id = address[1] or address[2]
        elif download and download[2]:
            id = download[2]
        else:
            return self._by_id.get(stem) or self._by_title.get(stem.casefold(), set())
        # A number in brackets, as in `talk [2]`, is no id.
        is_id = len(id) > 4
        return (self._by_id.get(id) or {id}.intersection(self.names)) if is_id else set()


@dataclass
class Matches:
    """`fields` has what the records say of each video. The lists describe records, for the user."""

    fields: dict[str, dict[str, Values]] = field(default_factory=dict)
    unmatched: list[str] = field(default_factory=list)
    ambiguous: list[str] = field(default_factory=list)
    conflicting: list[str] = field(default_factory=list)
    repeated: list[str] = field(default_factory=list)
    overridden: list[str] = field(default_factory=list)


def match_records(records: Sequence[Record], finder: VideoFinder) -> Matches:
    matches, claims = Matches(), defaultdict[tuple[str, str], list[tuple[Record, bool | None]]](list)
    for record in records:
        for video, name in _videos_of(record, finder, matches).items():
            claims[record.group, video].append((record, finder.is_path_of(name, video)))
    for (_, video), rivals in claims.items():
        # Once one record has the video's own path, a record with another folder is about another file of that name.
        has_own_path = any(is_own for _, is_own in rivals)
        kept = [record for record, is_own in rivals if not (has_own_path and is_own is False)]
        matches.unmatched += [_described(record) for record, is_own in rivals if has_own_path and is_own is False]
        if (fields := _agreed_fields(video, kept, matches)) is not None:
            known = matches.fields.setdefault(video, {})
            matches.overridden += [
                f"{name} of {video}" for name in fields if known.get(name) not in (None, fields[name])
            ]
            known |= fields
    return matches


def _videos_of(record: Record, finder: VideoFinder, matches: Matches) -> dict[str, str]:
    """Returns each video that a record describes, with the name by which it does. Reports a record that has none."""
    found = {name: finder.find(name) for name in record.names}
    videos: dict[str, str] = {}
    for name, candidates in found.items():
        if len(candidates) == 1 and (record.describes_copies or not videos):
            videos.setdefault(next(iter(candidates)), name)
    if not videos:
        if candidates := next(filter(None, found.values()), set()):
            matches.ambiguous.append(f"{_described(record)} could be any of {listed(sorted(candidates))}")
        else:
            matches.unmatched.append(_described(record))
    return videos


def _agreed_fields(video: str, records: Sequence[Record], matches: Matches) -> dict[str, Values] | None:
    """Joins the records of one video. If they disagree about a field, nothing tells which is right, so none is used."""
    fields, differing = dict[str, Values](), set[str]()
    for record in records:
        for name, values in record.fields.items():
            if values and fields.setdefault(name, tuple(values)) != tuple(values):
                differing.add(name)
    if len(records) > 1:
        places = listed_with_and([record.place for record in records])
        if differing:
            matches.conflicting.append(f"{places} name {video}, but differ in {listed(sorted(differing))}")
            return None
        matches.repeated.append(f"{places} name {video}")
    return fields


def _described(record: Record) -> str:
    if not record.names:
        return f"{record.place} (it names no file)"
    return f"{record.place} ({shown(record.names[0][-60:])})"
