"""Checks the video names and the times in a file against the videos of a collection."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path, PurePosixPath

from crosscut.base.errors import CrosscutError
from crosscut.base.progress import Progress
from crosscut.base.strings import counted, printable
from crosscut.base.wording import listed, nearest_name
from crosscut.domain.analysis import VideoEntry
from crosscut.domain.captions import IMPORTED, Caption
from crosscut.domain.spans import Span, clock
from crosscut.formats.caption_files import CaptionLine
from crosscut.formats.fields import shown
from crosscut.formats.locations import LineError
from crosscut.formats.times import SECONDS_ADVICE
from crosscut.media.extensions import MEDIA, NOT_MEDIA
from crosscut.store.user_data.identities import plain_name

_HIGHEST_FRAME_RATE = 60
_MOST_SUGGESTIONS = 5  # each one compares a name with every video's
_EXTENSIONS = MEDIA | NOT_MEDIA  # imported features may be named after pictures


class KnownVideos:
    """Matches the video names in a file to the collection's.

    Use one object for each file, since it remembers the names that it was asked for.
    """

    def __init__(
        self, durations: Mapping[str, float], paths: Callable[[], Mapping[str, Sequence[Path]]] = dict
    ) -> None:
        self.durations, self._find_paths = durations, paths
        self._names: dict[str, str] = {}
        self._folders: dict[str, PurePosixPath] = {}

    def name(self, given: str) -> str:
        """Returns the collection's name for a video, or else the name that it will get when its file is ingested."""
        if given not in self._names:
            exact = plain_name(given)
            self._names[given] = exact if exact in self.durations else self._match(given)
        return self._names[given]

    def span(self, span: Span) -> Span:
        name = self.name(span.video)
        return span if name == span.video else Span(name, span.start, span.end)

    def unknown(self) -> list[str]:
        """Returns the videos that were asked for and are not in the collection."""
        return sorted(set(self._names.values()) - self.durations.keys())

    def unknown_listed(self) -> str:
        """Lists the first unknown videos for a message, each with the name that was probably meant."""
        names = self.unknown()
        for position, name in enumerate(names[:_MOST_SUGGESTIONS]):
            if nearest := nearest_name(name, self.durations):
                names[position] = f"{name} (did you mean {nearest}?)"
        return listed(names, _MOST_SUGGESTIONS)

    def renaming_notes(self) -> list[str]:
        changed = [f"{given} as {name}" for given, name in self._names.items() if given != name]
        if not changed:
            return []
        return [printable(f"took {counted(len(changed), 'video name')} in another form: {listed(changed)}")]

    def require_within_videos(self, spans: Iterable[Span], *, seconds: bool) -> None:
        """Refuses spans that end well past their video. `seconds` says how their times were read."""
        late = [span for span in spans if span.video in self.durations and not self._fits(span.video, span.end)]
        if not late:
            return
        first = late[0]
        others = ""
        if len(late) > 1:
            verb = "does" if len(late) == 2 else "do"
            others = f", as {verb} {counted(len(late) - 1, 'other span')}"
        raise CrosscutError(
            f"{first} runs past the end of that video at {clock(self.durations[first.video])}{others}: "
            f"{self._likely_cause(late, seconds)}"
        )

    def _fits(self, video: str, end: float) -> bool:
        """Tells whether an end time is plausible.

        Rounding, another copy of the video and fixed windows all overshoot a little.
        """
        return end <= 1.1 * self.durations[video] + 5

    def _likely_cause(self, late: Sequence[Span], seconds: bool) -> str:
        def fit_once_divided(by: float) -> bool:
            return all(self._fits(span.video, span.end / by) for span in late)

        # Read as minutes.seconds, a number stands for about 60 times as many seconds.
        scale = 1 if seconds else 60
        if not seconds and fit_once_divided(60):
            return f"its times were read as minutes.seconds; {SECONDS_ADVICE}"
        if fit_once_divided(2):
            return "the file may be for a longer cut, or for another video of that name"
        if all(span.start >= 3600 and self._fits(span.video, span.end % 3600) for span in late):
            return "the times may be timecodes; give them in seconds from the video's start"
        if fit_once_divided(scale * _HIGHEST_FRAME_RATE):
            return "the times may be frames, or else milliseconds; convert them to seconds"
        return "the times may be milliseconds; convert them to seconds"

    def candidates(self, given: str) -> set[str]:
        """Returns the videos that a file's name can stand for, whatever its folder, extension and case."""
        path, stem = path_and_stem(given)
        found = self._by_stem.get(stem.casefold(), set())
        # Of several videos, prefer those whose files lie at that path, and then those with the same case.
        if len(found) > 1:
            found = {name for name in found if self.has_file_at(name, path)} or found
            found = {name for name in found if stem in self.stems(name)} or found
        return found

    def _match(self, given: str) -> str:
        """Finds the one video that a name stands for."""
        (path, stem), found = path_and_stem(given), self.candidates(given)
        if len(found) > 1:
            raise CrosscutError(f"{printable(given)} could be any of the videos {listed(sorted(found))}: name one")
        if not found and path.suffix.lower() not in MEDIA:
            return plain_name(given)
        name = next(iter(found), stem)
        if path.parent.parts and not self.has_file_at(name, path):
            earlier = self._folders.setdefault(name, path)
            if earlier.parent != path.parent:
                raise CrosscutError(printable(f"{earlier} and {path} would both be the video {name}: rename one"))
        return name

    def has_file_at(self, name: str, path: PurePosixPath) -> bool:
        """Tells whether one of the video's files has a path that ends in `path`, with or without its extension."""
        wanted = f"/{path}".replace("//", "/")
        places = (str(place) for file in self._paths.get(name, ()) for place in (file, file.with_suffix("")))
        return any(plain_name(place).endswith(plain_name(wanted)) for place in places)

    def stems(self, name: str) -> set[str]:
        """Returns the names that a file may use for the video. The second file named talk.mp4 is the video `talk~2`."""
        base, mark, number = name.rpartition("~")
        own = {_without_extension(name), base if mark and number.isdigit() else name}
        return own | {plain_name(path.stem) for path in self._paths.get(name, ())}

    @cached_property
    def _paths(self) -> Mapping[str, Sequence[Path]]:
        return self._find_paths()

    @cached_property
    def _by_stem(self) -> dict[str, set[str]]:
        names = defaultdict(set)
        for name in self.durations:
            for stem in self.stems(name):
                names[stem.casefold()].add(name)
        return names


def path_and_stem(given: str) -> tuple[PurePosixPath, str]:
    """Reads a path from any system, and returns it with the name that a video from that file would get."""
    path = PurePosixPath(given.replace("\\", "/"))
    return path, _without_extension(plain_name(path.name))


def _without_extension(name: str) -> str:
    stem, _, extension = name.rpartition(".")
    return stem if stem and f".{extension.lower()}" in _EXTENSIONS else name


_GENERATED = re.compile(r"(?i)(?:auto|machine)?[ -]?generated(?: by (.+))?")


def captions_for(lines: Sequence[CaptionLine], entries: Sequence[VideoEntry], progress: Progress) -> list[Caption]:
    """Turns the lines of a captions file into captions of the collection's videos.

    A line names its video as Crosscut does, or by its file. Lines about other videos are left out.
    """
    videos, captions = KnownVideos({entry.name: entry.duration for entry in entries}), {}
    for line in lines:
        if (name := videos.name(line.name)) in videos.durations:
            span = Span(name, *(line.times or (0, videos.durations[name])))
            captions[line] = Caption(span, _origin(line.origin), line.text)
    if not captions:
        raise CrosscutError(f"no caption is of a video in this collection: the file names {videos.unknown_listed()}")
    videos.require_within_videos((caption.span for caption in captions.values()), seconds=True)
    for line, caption in captions.items():
        if caption.span.start >= videos.durations[caption.span.video]:
            raise LineError(line.line, f"the caption starts after the end of {caption.span.video}; times are seconds")
    for note in videos.renaming_notes():
        progress.note(note)
    if others := videos.unknown():
        left_out = counted(sum(line not in captions for line in lines), "caption")
        progress.note(f"left out {left_out} of {counted(len(others), 'other video')}: {videos.unknown_listed()}")
    if origins := {line.origin for line, one in captions.items() if one.origin == IMPORTED} - {"", IMPORTED}:
        progress.note(f"labelled as imported the captions whose origin is {listed(sorted(map(shown, origins)))}")
    return list(captions.values())


def _origin(claimed: str) -> str:
    """Returns a caption's origin.

    A file can say that it was generated; any other claim, such as "speech", means imported.
    """
    if generated := _GENERATED.fullmatch(claimed):
        return f"generated by {generated[1] or 'an unnamed model'}"
    return IMPORTED
