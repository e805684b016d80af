"""Real frames that show what the anchor says, and real sentences that fit what it shows; or the same for a search."""

from collections.abc import Iterator, Sequence

from rich.text import Text

from crosscut.domain.analysis import Modality
from crosscut.domain.spans import clock
from crosscut_tui.lines import Line, fit, name_cell, plain
from crosscut_tui.panes.excerpts import highlighted
from crosscut_tui.panes.pane import Pane, PlacedFrame, cursor_line, indented
from crosscut_tui.panes.tiles import Tile, Tiling
from crosscut_tui.pictures import Picture
from crosscut_tui.state.previews import Preview, Previews
from crosscut_tui.state.session import Session

_MOST_FRAMES = 4
_NARROWEST_TILE = 20
_NAME_WIDTH = 14
_UNFILTERED = "not filtered"


class ExpansionPane(Pane):
    """The cursor goes through the frames, and then through the sentences."""

    def __init__(self, session: Session) -> None:
        super().__init__(session, "expansion", [Picture() for _ in range(_MOST_FRAMES)])
        self.previews: Previews | None = None  # None while they are being found
        self._cursor = 0

    @property
    def chosen(self) -> Preview | None:
        listed = [*self._frames_in_view(), *self._sentences()]
        return listed[min(self._cursor, len(listed) - 1)] if listed else None

    def show(self, previews: Previews | None) -> None:
        self.previews, self._cursor = previews, 0

    def summary(self) -> Text:
        """The pane in one line."""
        previews = self.previews
        if not previews or previews.problem:
            return plain(previews.problem if previews else "…", "muted")
        parts = []
        if self._sentences() and previews.words:
            parts.append(Text.assemble((self._label("speech"), "muted"), plain(", ".join(previews.words[:6]))))
        if frames := self._frames():
            places = ", ".join(f"{one.span.video} {clock(one.time)}" for one in frames)
            parts.append(Text.assemble((self._label("visual"), "muted"), plain(places, "name")))
        if parts and self.session.filters:
            parts.insert(0, Text(f"({_UNFILTERED})", "muted"))
        return Text("  ").join(parts) or Text(self._why_empty("speech"), "muted")

    def move(self, rows: int) -> None:
        self._cursor = max(0, min(self._cursor + rows, len(self._frames_in_view()) + len(self._sentences()) - 1))

    def step(self, direction: int) -> None:
        self.move(direction)

    def state(self) -> object:
        return self.previews, self._cursor, self.session.recipe.hide, self.session.is_search, self.session.filters

    def update(self) -> None:
        title = f"Expansion, {_UNFILTERED}" if self.session.filters else "Expansion"
        self.set_titles(title, "" if self.session.is_search else "not in the anchor")

    def frames(self) -> list[PlacedFrame]:
        return self._tiling().frames(self._tiles(), top=2)

    def body(self, width: int, height: int) -> Iterator[Line]:
        previews = self.previews
        if not previews or previews.problem:
            yield from indented(self.wrapped([self.summary()], width - 2))
            return
        words = ", ".join(previews.words) if self._sentences() else self._why_empty("speech")
        lack = "" if self._frames() else self._why_empty("visual")
        lines = [fit(Text.assemble(" ", (self._label("visual"), "accent"), (lack, "muted")), width)]
        lines += self._tiling().lines(self._tiles(), self.wrapped)
        said = Text.assemble((self._label("speech"), "accent"), plain(words))
        lines += indented(self.wrapped([said], width - 2)[:2] if height > 14 else [fit(said, width - 2)])
        notes = [plain(note, "muted") for note in previews.notes]
        notes = self.wrapped(notes, width - 2) if height > 14 else [fit(note, width - 2) for note in notes]
        notes = notes[: max(height - len(lines) - 2, 1)]
        yield from lines
        yield from self._sentence_lines(previews, width, height - len(lines) - len(notes))
        yield from indented(notes)

    def _sentence_lines(self, previews: Previews, width: int, height: int) -> Iterator[Text]:
        """A narrow pane gives each sentence two lines."""
        sentences, chosen = self._sentences(), self.chosen if self.active else None
        lines_each = 2 if width < 70 and height >= 4 else 1
        cursor = sentences.index(chosen) if chosen in sentences else 0
        for position in self.window(cursor, len(sentences), max(height // lines_each, 0)):
            one = sentences[position]
            source = Text.assemble(name_cell(one.span.video, _NAME_WIDTH, "name"), (f" {clock(one.time)} ", "time"))
            line = source + highlighted(one.text[: 2 * width], previews.words)
            parts = self.wrapped([line], width - 2) if lines_each > 1 else [line]
            parts = [*parts[: lines_each - 1], fit(Text().join(parts[lines_each - 1 :]), width - 2)]
            yield from (cursor_line(part, one is chosen, True, width) for part in parts)

    def _frames(self) -> Sequence[Preview]:
        return self.previews.frames[:_MOST_FRAMES] if self.previews and not self._is_hidden("visual") else ()

    def _frames_in_view(self) -> Sequence[Preview]:
        return self._frames()[: len(self._tiling())]

    def _sentences(self) -> Sequence[Preview]:
        return self.previews.sentences if self.previews and not self._is_hidden("speech") else ()

    def _tiling(self) -> Tiling:
        has_pictures = self.shows_pictures and any(one.frame for one in self._frames())
        if not has_pictures:
            columns = max(self.room.width // _NARROWEST_TILE, 1)
            return Tiling(columns, -(-_MOST_FRAMES // columns), self.room.width // columns, 1, 1)
        return Tiling.fitting(self.room.width, self.room.height // 2, len(self._frames()), _NARROWEST_TILE)

    def _tiles(self) -> list[Tile]:
        width, tiles = self._tiling().width - 2, []
        for one in self._frames_in_view():
            has_cursor, time = self.active and one is self.chosen, f" {clock(one.time)}"
            caption = Text.assemble(name_cell(one.span.video, width - 1 - len(time), "name"), (time, "time"))
            caption = cursor_line(caption, has_cursor, True, width)
            tiles.append(Tile(one.frame, [caption], edge="accent" if has_cursor else ""))
        return tiles

    def _label(self, predicted: Modality) -> str:
        if self.session.is_search:
            return "should sound like: " if predicted == "speech" else "should look like: "
        return "pictures → words: " if predicted == "speech" else "words → frames: "

    def _is_hidden(self, predicted: Modality) -> bool:
        """An anchor's modality is predicted from the other one, which the recipe may hide."""
        return not self.session.is_search and self.session.recipe.hide not in ("nothing", predicted)

    def _why_empty(self, predicted: Modality) -> str:
        if not (segment := self.session.segment):
            return "(no model here can compare text with that)"
        if self._is_hidden(predicted):
            return "(hidden)"
        source, state = ("pictures", segment.visual) if predicted == "speech" else ("speech", segment.speech)
        return "(no other video to compare with)" if state == "present" else f"(no {source} to go on)"
