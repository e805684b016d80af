"""Keeps, changes and lists selects. Each change is one step of the history, which can be undone."""

import os
import time
import unicodedata
import uuid
from collections import Counter
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from crosscut.api.footage import Footage, FootageReader
from crosscut.api.screen_text import ScreenTexts
from crosscut.api.selects import finding
from crosscut.api.selects.exporting import Handles, write_clips, write_list
from crosscut.api.selects.log import LogEntry
from crosscut.api.selects.trimming import Edge, Step, moved_edge
from crosscut.base.errors import CrosscutError
from crosscut.base.strings import counted, printable
from crosscut.base.wording import listed_with_and, nearest_name
from crosscut.domain.hits import Hit, Match
from crosscut.domain.selects import DEFAULT_BIN, ROUGH_CUTS, Select
from crosscut.domain.settings import DEFAULT_MODEL
from crosscut.domain.spans import Span, clock
from crosscut.ranking.explaining import Explanation
from crosscut.store.lock import login_name
from crosscut.store.user_data.changes import Change

if TYPE_CHECKING:
    from crosscut.api.collection import Collection

_CHANGE_KIND = "select"  # of the steps that this adds to the history
_SLACK = 1.0  # seconds by which a typed end may pass the video's, since lengths are shown to the second


class Selects:
    """The selects of a collection. A method that changes a select returns it as it has become."""

    def __init__(self, collection: "Collection") -> None:
        self._collection, self._videos = collection, collection.videos
        self._footage = FootageReader(collection.storage, collection.videos)

    def bins(self) -> dict[str, int]:
        """Returns the number of selects in each bin."""
        return dict(Counter(select.bin for select in self.all()))

    def all(self, bin: str | None = None) -> list[Select]:
        """Returns one bin's selects in their order, or else those of every bin."""
        selects = self._collection.storage.user_data.selects.all()
        if bin is None:
            return selects
        name = bin_name(bin)
        if found := [select for select in selects if select.bin == name]:
            return found
        names = sorted({select.bin for select in selects})
        nearest = nearest_name(name, names)
        hint = f"did you mean {nearest}?" if nearest else f"the bins are: {listed_with_and(names) or 'none'}"
        raise CrosscutError(f"there is no bin {name!r}: {hint}")

    def log(self, bin: str | None = None, only: Sequence[Select] | None = None, wait: bool = True) -> list[LogEntry]:
        """Returns selects with their words and timecodes: those of one bin or of all, or `only` some of them.

        With `wait=False`, a file whose modification time has changed is not read to see if its content has.
        """
        models = self._collection.models
        if models.lacks_corrections(DEFAULT_MODEL):  # The explorer does not wait for them, but a log must.
            models.reopen(DEFAULT_MODEL)
        wanted = None if only is None else {select.id for select in only}
        numbers, entries = Counter[str](), []
        footages: dict[str, Footage | None] = {}
        for select in self.all(bin):
            numbers[select.bin] += 1
            if wanted is not None and select.id not in wanted:
                continue
            name = select.span.video
            if name not in footages:
                footages[name] = self._footage.read(name, wait) if self._has_video(name) else None
            if footage := footages[name]:
                lines = ScreenTexts(models).lines(select.span)
                entries.append(LogEntry.of(select, numbers[select.bin], self._videos.get(name), footage, lines))
            else:
                entries.append(LogEntry(select, numbers[select.bin]))
        return entries

    def has_files_to_check(self, bin: str) -> bool:
        """Tells whether `log` and `export` must first read a file, which can take long."""
        catalog = self._collection.storage.catalog
        paths = (path for video in {one.span.video for one in self.all(bin)} for path in catalog.paths_of(video))
        return any(catalog.needs_reading(catalog.file(path)) for path in paths)

    @property
    def files_version(self) -> object:
        """A value that differs after the record of where the videos' files are has changed."""
        return self._collection.storage.catalog.database.version

    def find(self, given: str | int | Span, bin: str | None = None) -> Select:
        """Returns the select that has this number in its bin, or else this name, or this span."""
        selects = self.all(bin)
        if isinstance(given, Span):
            found = [select for select in selects if select.span == given]
        else:
            given, numbers, found = _one_line(str(given)), Counter[str](), []
            for select in selects:
                numbers[select.bin] += 1
                if str(numbers[select.bin]) == given:
                    found.append(select)
            found = found or [select for select in selects if given and select.name == given]
        if not found:
            raise CrosscutError(f"there is no select {str(given)!r}: `crosscut select list` has their numbers")
        if len(bins := sorted({select.bin for select in found})) > 1:
            raise CrosscutError(f"the bins {listed_with_and(bins)} each have a select {given}: choose one with --bin")
        if len(found) > 1:
            raise CrosscutError(f"{len(found)} selects are {given}: give a number from `crosscut select list`")
        return found[0]

    def sentence(self, span: Span) -> Span:
        """Returns the whole sentences that are said during a span, from their first word to their last."""
        if found := finding.sentences_around(self._videos.get(span.video), span):
            return found
        raise CrosscutError(f"nothing is said in {span.video} at {clock(span.start)}")

    def shot(self, video: str, time: float) -> Span:
        """Returns the shot that is shown at a time, from cut to cut. It reads the frames near both cuts."""
        opened = self._videos.get(video)
        self._within_video(Span(video, time, time + _SLACK / 2))
        if not (opened.keyframes or opened.entry.imported):
            raise CrosscutError(f"{video} has no pictures, and so no shots")
        return finding.shot_around(opened, self._footage.read(video), time)

    def matched(self, hit: Hit, why: Match | Explanation) -> Span:
        """Returns the sentence or the shot by which a hit was found. `why` is from `match`, or for a link `explain`."""
        video = self._videos.get(hit.span.video)
        if isinstance(why, Match):
            said, shown_at = finding.words_matched(video, why), why.jump_in
        else:
            said, shown_at = finding.words_shared(video, hit.span, why), finding.frame_shared(video, hit.span, why)
        if said and (sentence := finding.sentences_around(video, said)):
            return sentence
        if not video.keyframes:
            return hit.span
        return self.shot(hit.span.video, shown_at + 0.01)  # The margin is for a time that was rounded at a cut.

    def add(self, span: Span, bin: str = DEFAULT_BIN, name: str = "", note: str = "") -> Select:
        """Keeps a span at the end of a bin. If the bin has it already, with no other name or note, nothing changes.

        A shot whose file cannot be read gets a note that its cuts are rough. Keeping it again later puts them right.
        """
        video, footage = self._videos.get(span.video), self._footage.read(span.video)
        if finding.is_rough_shot(video, footage, span):
            note = _joined(note, ROUGH_CUTS)
        select = Select(uuid.uuid4().hex, bin_name(bin), self._within_video(span), _one_line(name), _one_line(note))
        with self._step(f"keep {select} in the bin {select.bin}"):
            for other in self.all():
                if footage.is_readable and _is_rough_copy(other, select):
                    notes = _joined(other.note.replace(ROUGH_CUTS, "").strip("; "), select.note)
                    return self._put(replace(other, span=select.span, name=select.name or other.name, note=notes))
                is_same = (other.bin, other.span) == (select.bin, select.span)
                if is_same and select.name in ("", other.name) and select.note in ("", other.note):
                    return other
            return self._put(replace(select, place=self._last_place()))

    def trim(self, select: Select, start: str | float | None = None, end: str | float | None = None) -> Select:
        """Moves a select's ends. Each is a time, a source timecode, or a move such as `+2w`, `-3f` or `+0.5s`."""
        old = self._current(select).span
        times = [self._edge_time(old, "start", start), self._edge_time(old, "end", end)]
        if round(times[0], 3) >= round(times[1], 3):
            raise CrosscutError(f"that would leave nothing of {select}")
        span = self._within_video(Span(old.video, *times))
        with self._step(f"trim the select {select} to {span.start:.3f}-{span.end:.3f} s"):
            return self._put(replace(self._current(select), span=span))

    def rename(self, select: Select, name: str) -> Select:
        with self._step(f"name the select {select} {_one_line(name)!r}"):
            return self._put(replace(self._current(select), name=_one_line(name)))

    def note(self, select: Select, text: str) -> Select:
        with self._step(f"write a note on the select {select}"):
            return self._put(replace(self._current(select), note=_one_line(text)))

    def move(self, select: Select, to: int | None = None, bin: str | None = None) -> Select:
        """Gives a select the number `to` in its bin, or puts it in another bin: at that number, or else at the end."""
        name = self._current(select).bin if bin is None else bin_name(bin)
        where = f"the end of the bin {name}" if to is None else f"number {to} in the bin {name}"
        with self._step(f"move the select {select} to {where}"):
            select = self._current(select)
            if select.bin != name:
                select = self._put(replace(select, bin=name, place=self._last_place()))
            before = self.all(name)
            if to is not None and not 1 <= to <= len(before):
                raise CrosscutError(f"the numbers in the bin {name} run from 1 to {len(before)}")
            after = [other for other in before if other.id != select.id]
            after.insert(len(after) if to is None else to - 1, select)
            # The selects share out the places that they had, so that those which do not move are not written.
            place = -1
            for earlier, one in zip(before, after, strict=True):
                place = max(earlier.place, place + 1)
                if place != one.place:
                    self._put(replace(one, place=place))
            return self._current(select)

    def remove(self, *selects: Select) -> None:
        what = f"the select {selects[0]}" if len(selects) == 1 else counted(len(selects), "select")
        with self._step(f"remove {what}"):
            for select in selects:
                self._collection.storage.user_data.selects.delete(select)

    def rename_bin(self, old: str, new: str) -> None:
        name = bin_name(new)
        with self._step(f"rename the bin {old} to {name}"):
            selects = self.all(old)
            if name in self.bins():
                raise CrosscutError(f"there is a bin {name} already")
            for select in selects:
                self._put(replace(select, bin=name))

    def latest_change(self) -> Change | None:
        """Returns this user's latest change to a select that has not been undone, for `history.undo`."""
        changes = reversed(self._collection.storage.user_data.changes.all())
        own = (change for change in changes if (change.kind, change.author) == (_CHANGE_KIND, login_name()))
        return next((change for change in own if not change.undone_by), None)

    def export(self, path: str | os.PathLike[str], bin: str | None = None, handles: str = "") -> list[str]:
        """Writes one bin or all as a log (.csv) or an edit list (.edl, .otio, .xml), and returns notes on it.

        `handles` are spare frames or seconds on both sides, such as `12f` or `2s`. If the name of an edit list has
        `{rate}` in it, one is written for each frame rate.
        """
        return write_list(self._exported(bin), Path(path), Handles.parse(handles))

    def export_clips(
        self, folder: str | os.PathLike[str], bin: str | None = None, handles: str = "", numbered: bool = False
    ) -> list[tuple[LogEntry, Path | CrosscutError]]:
        """Writes a clip of each select, under its name. Returns each with its path, or with why it has none.

        The clip of an unnamed select begins with its place in the running order. With `numbered`, every clip does.
        """
        return list(write_clips(self._collection, self._exported(bin), Path(folder), Handles.parse(handles), numbered))

    def _exported(self, bin: str | None) -> list[LogEntry]:
        if entries := self.log(bin):
            return entries
        raise CrosscutError("there are no selects: keep one with `crosscut select add`, or with e in the explorer")

    def _step(self, summary: str) -> AbstractContextManager[object]:
        return self._collection.storage.user_data.changes.recording(summary, _CHANGE_KIND)

    def _put(self, select: Select) -> Select:
        self._collection.storage.user_data.selects.put(select)
        return select

    def _current(self, select: Select) -> Select:
        """Returns a select as it is stored now, since another call or another terminal may have changed it."""
        if current := next((one for one in self.all() if one.id == select.id), None):
            return current
        raise CrosscutError(f"the select {select} has been removed")

    def _last_place(self) -> int:
        """A place is the time of keeping, so that two people's bins merge in the order in which they were filled."""
        return max([time.time_ns() // 1000, *(select.place + 1 for select in self.all())])

    def _has_video(self, name: str) -> bool:
        return bool(self._collection.models.manifest().models) and name in self._collection.models.get()

    def _within_video(self, span: Span) -> Span:
        duration = self._videos.get(span.video).entry.duration
        if span.start >= round(duration, 3) or span.end > duration + _SLACK:
            raise CrosscutError(f"{span.video} ends at {clock(duration)}")
        return replace(span, end=min(span.end, duration))

    def _edge_time(self, span: Span, edge: Edge, given: str | float | None) -> float:
        if given is None:
            return span.start if edge == "start" else span.end
        if isinstance(given, str) and (step := Step.parse(given)):
            return moved_edge(self._videos.get(span.video), self._footage.read(span.video), span, edge, step)
        return self._collection.queries.seconds(span.video, given)


def bin_name(typed: str) -> str:
    if name := _one_line(typed):
        return name
    raise CrosscutError("a bin needs a name")


def _is_rough_copy(kept: Select, new: Select) -> bool:
    """Tells whether a select is the same shot as a new one, and was kept while its cuts could not be found."""
    distance = max(abs(kept.span.start - new.span.start), abs(kept.span.end - new.span.end))
    is_same = (kept.bin, kept.span.video) == (new.bin, new.span.video) and distance <= finding.NEAR_CUT
    return is_same and kept.has_rough_cuts and kept.span.overlap(new.span) > kept.span.length / 2


def _joined(*notes: str) -> str:
    return "; ".join(filter(None, notes))


def _one_line(text: str) -> str:
    return unicodedata.normalize("NFC", printable(" ".join(text.splitlines()))).strip()
