"""The text of the bins screen: the list of a bin's selects, the headings of two frames, and a select's words."""

from collections.abc import Iterator

from rich.cells import cell_len
from rich.text import Text

from crosscut import Span
from crosscut.api.selects import LogEntry
from crosscut.api.videos import Video
from crosscut.base.strings import counted
from crosscut.domain.selects import Select
from crosscut.domain.spans import clock
from crosscut_tui.frames import styled_words
from crosscut_tui.lines import Line, Lines, cell, cut_to, fit, plain, video_cell
from crosscut_tui.panes.pane import cursor_line, heading, indented
from crosscut_tui.state.bins import Bins
from crosscut_tui.state.session import Session

_CONTEXT_SECONDS, _CONTEXT_WORDS = 30, 8  # what is shown on each side of a select's own words
_WIDE = 100  # from this width on, the list has timecodes


class SelectList(Lines):
    def __init__(self, session: Session, bins: Bins) -> None:
        super().__init__(id="selects")
        self._session, self._bins = session, bins

    def in_view(self) -> list[Select]:
        bins, rows = self._bins, max(self.size.height - 1, 1)
        return [bins.selects[row] for row in self.window(bins.cursor, len(bins.selects), rows)]

    def draw(self, width: int, height: int) -> Iterator[Line]:
        bins = self._bins
        length = clock(sum(select.span.length for select in bins.selects))
        notes = [f"handles {bins.handles}"] if bins.handles else []
        if others := [f"{name} {count}" for name, count in bins.counts.items() if name != bins.bin]:
            notes += [f"keeping in {self._session.kept.bin}", f"other bins: {', '.join(others)}"]
        title = f"Bin {bins.bin}: {counted(len(bins.selects), 'select')}, {length}"
        yield heading(title, "; ".join(notes), True, width)
        if not bins.selects:
            yield Text(" Nothing is kept here yet.", "muted")
        titles = self._session.collection.fields.titles()
        labels = (titles.get(one.span.video, one.span.video) for one in bins.selects)
        video_width = min(max(map(cell_len, labels), default=0), width // 5)
        for row in self.window(bins.cursor, len(bins.selects), height - 1):
            line = self._line(row, titles.get(bins.selects[row].span.video), video_width, width >= _WIDE)
            yield cursor_line(fit(line, width - 1), row == bins.cursor, True, width)

    def _line(self, row: int, title: str | None, video_width: int, is_wide: bool) -> Text:
        select = self._bins.selects[row]
        entry, span = self._bins.entries.get(select), select.span
        line = Text.assemble((f"{row + 1:>3} ", "muted"), video_cell(span.video, title, video_width, "name"), " ")
        if is_wide and entry and entry.source_in:
            line.append(f"{entry.source_in} {entry.source_out} ", "time")
        else:
            line.append(cell(span.times, 24 if is_wide else 12, "time"))
        line.append(f"{f'{entry.rate} fps' if entry and entry.rate else '':>10} ", "muted")
        line.append(f"{span.length:5.1f} s {'*' if select.note else ' '} ", "muted")
        if select.name:
            line.append(plain(f"{select.name}  ", "bold"))
        if entry and entry.text and not entry.is_shot:
            line.append(plain(entry.text))
        elif entry:
            line.append(plain(entry.words or f"({_why_no_words(entry)})", "muted"))
        return line


class EdgeHeadings(Lines):
    """The timecodes of the first and the last frame. The end that the keys move has the heavy rule."""

    def __init__(self, bins: Bins) -> None:
        super().__init__(id="edges")
        self._bins = bins

    def draw(self, width: int, height: int) -> Iterator[Line]:
        if not (entry := self._bins.entry):
            return
        titles, frames = ("Start", "End"), ""
        if entry.footage and entry.footage.has_frames and entry.source_in:
            grid = entry.footage.grid()
            shown = entry.footage.frames(entry.span, grid)
            titles = f"First frame {entry.source_in}", f"Last frame {grid.start.plus(shown[-1])}"
            frames = f"{counted(len(shown), 'frame')}, to " if width >= _WIDE else ""
        yield Text.assemble(
            heading(titles[0], f"{entry.span.start:.3f} s", self._bins.edge == "start", width // 2 - 1),
            " ",
            heading(titles[1], f"{frames}{entry.span.end:.3f} s", self._bins.edge == "end", width - width // 2),
        )


class SelectWords(Lines):
    """The select's words in bold, among those around it. A long select shows the end that is being trimmed."""

    def __init__(self, session: Session, bins: Bins) -> None:
        super().__init__(id="words")
        self._session, self._bins = session, bins

    def draw(self, width: int, height: int) -> Iterator[Line]:
        if not (entry := self._bins.entry):
            return
        yield heading(str(entry.select), entry.origin, False, width)
        remarks = []
        if entry.problem:
            remarks.append(plain(f"no edit list can hold it: {entry.problem}", "warning"))
        elif entry.footage and not entry.footage.is_online:
            remarks.append(plain("its file is offline, so the pictures are only keyframes", "warning"))
        if entry.select.note:
            remarks.append(Text.assemble(("* note: ", "muted"), plain(entry.select.note)))
        if entry.on_screen:
            remarks.append(Text.assemble(("on screen: ", "muted"), plain(" / ".join(entry.on_screen))))
        lines = cut_to(self.wrapped(remarks, width - 2), height // 2, width - 2)
        if entry.footage:
            words = self.wrapped([self._words(self._session.collection.videos.get(entry.span.video))], width - 2)
            room = max(height - 1 - len(lines), 1)
            lines = [*(cut_to(words, room, width - 2) if self._bins.edge == "start" else words[-room:]), *lines]
        yield from indented(lines)

    def _words(self, video: Video) -> Text:
        span = self._bins.select.span
        own = video.words_in(span)
        before = (
            video.words_in(Span(span.video, max(span.start - _CONTEXT_SECONDS, 0), span.start)) if span.start else []
        )
        before = before[-_CONTEXT_WORDS:]
        after = video.words_in(Span(span.video, span.end, span.end + _CONTEXT_SECONDS))[:_CONTEXT_WORDS]
        if not own:
            return Text("(no speech)", "muted")
        styles = ["bold"] * len(own)
        styles[0 if self._bins.edge == "start" else -1] = "bold reverse"
        return styled_words([*before, *own, *after], ["dim"] * len(before) + styles + ["dim"] * len(after))


def _why_no_words(entry: LogEntry) -> str:
    return "no speech" if entry.footage else entry.problem
