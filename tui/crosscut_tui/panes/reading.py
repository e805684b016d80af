"""The panes of the view of the videos: their list, a contact sheet and a transcript."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence

from rich.text import Text

from crosscut.base.strings import counted
from crosscut.domain.spans import clock
from crosscut_tui.frames import Shot, styled_words
from crosscut_tui.lines import Line, fit, plain, video_cell
from crosscut_tui.panes.pane import Pane, PlacedFrame, cursor_line
from crosscut_tui.panes.tiles import Tile, Tiling
from crosscut_tui.pictures import Frame, Picture
from crosscut_tui.state.reading import Reading, Sentence
from crosscut_tui.state.session import Session

_MOST_TILES = 12
_NARROWEST_TILE = 24  # in a narrower one, little can be recognised


class VideoList(Pane):
    def __init__(self, session: Session, reading: Reading) -> None:
        super().__init__(session, "videos")
        self._reading = reading

    def update(self) -> None:
        name_filter = self._reading.name_filter
        self.set_titles(f"Videos with {name_filter}" if name_filter else "Videos", f"{len(self._reading.names):,}")

    def move(self, rows: int) -> None:
        self._reading.move_video(rows)

    def body(self, width: int, height: int) -> Iterator[Line]:
        reading = self._reading
        for position in self.window(reading.position, len(reading.names), height):
            entry = reading.model.entry(reading.names[position])
            length = f" {clock(entry.duration)} "
            line = Text.assemble(
                video_cell(entry.name, reading.titles.get(entry.name), width - 1 - len(length)), (length, "time")
            )
            yield cursor_line(line, position == reading.position, self.active, width)


class ContactSheet(Pane):
    """As many of the video's shots as fit, spread evenly from its first to its last."""

    def __init__(self, session: Session, reading: Reading) -> None:
        super().__init__(session, "sheet", [Picture() for _ in range(_MOST_TILES)])
        self._reading = reading

    @property
    def tiling(self) -> Tiling:
        count = len(self._reading.contents.shots) if self._reading.contents else _MOST_TILES
        return Tiling.fitting(self.room.width, self.room.height - 1, min(count, _MOST_TILES), _NARROWEST_TILE)

    @property
    def shots(self) -> Sequence[Shot]:
        shots = self._reading.contents.shots if self._reading.contents else ()
        count = min(len(self.tiling), _MOST_TILES) if self.room else _MOST_TILES
        return shots if len(shots) <= count else [shots[(2 * n + 1) * len(shots) // (2 * count)] for n in range(count)]

    def state(self) -> object:
        return self._reading.name, self._reading.contents is None, self._selected(), self.session.revision

    def update(self) -> None:
        contents = self._reading.contents
        self.set_titles(
            self._reading.name, f"{len(self.shots)} of {counted(len(contents.shots), 'frame')}" if contents else ""
        )

    def move(self, rows: int) -> None:
        self.step(rows * self.tiling.columns)

    def step(self, direction: int) -> None:
        if shots := self.shots:
            self._reading.time = shots[max(0, min(self._selected() + direction, len(shots) - 1))].start
            self._reading.is_at_shot = True

    def frames(self) -> list[PlacedFrame]:
        return self.tiling.frames(self._tiles(), top=1)

    def body(self, width: int, height: int) -> Iterator[Line]:
        yield from self.tiling.lines(self._tiles(), self.wrapped)

    def _selected(self) -> int:
        """The latest tile that is not after the moment."""
        return bisect_right(self.shots, self._reading.time, key=lambda shot: shot.start) - 1

    def _caption(self, shot: Shot) -> Text:
        is_kept = self.session.kept.has(self._reading.name, (shot.start + shot.end) / 2)
        return Text.assemble((clock(shot.start), "time"), (" kept" if is_kept else "", "accent"))

    def _tiles(self) -> list[Tile]:
        if not (contents := self._reading.contents):
            return []
        selected = self._selected()
        return [
            Tile(
                Frame.of_keyframe(contents.video, shot.position),
                [cursor_line(self._caption(shot), number == selected, self.active, self.tiling.width - 2)],
                edge="accent" if number == selected else "",
            )
            for number, shot in enumerate(self.shots)
        ]


class Transcript(Pane):
    def __init__(self, session: Session, reading: Reading) -> None:
        super().__init__(session, "transcript")
        self._reading = reading
        self._first = 0  # the sentence at the top

    def update(self) -> None:
        contents, segment = self._reading.contents, self._reading.segment
        if not contents:
            self.set_titles("Transcript")
            return
        entry = contents.video.entry
        corrected = len(contents.video.overlay.corrected_words) if entry.corrections else 0
        facts = [entry.language, counted(entry.words, "word") if entry.words else "", *entry.problems]
        if corrected:
            facts.append(f"{corrected:,} corrected (underlined)")
        self.set_titles(f"Transcript, in the segment {segment.times}", "; ".join(filter(None, facts)))

    def move(self, rows: int) -> None:
        self._reading.move_sentence(rows)

    def body(self, width: int, height: int) -> Iterator[Line]:
        if not (contents := self._reading.contents):
            return
        sentences, cursor = contents.sentences, self._reading.sentence
        margin = len(clock(contents.video.entry.duration)) + 1
        # Only the sentences near the cursor are wrapped, since a video may have thousands.
        self._first = max(min(self._first, cursor), cursor - height)
        blocks = [self._lines_of(one, margin, width - 1) for one in sentences[self._first : cursor + height]]
        while self._first < cursor and sum(map(len, blocks[: cursor - self._first + 1])) > height:
            self._first += 1
            del blocks[0]
        for position, block in enumerate(blocks, self._first):
            yield from (cursor_line(line, position == cursor, self.active, width) for line in block)

    def _lines_of(self, sentence: Sentence, margin: int, width: int) -> list[Text]:
        text = styled_words(sentence.words, [""] * len(sentence.words)) or Text("(no speech)", "muted")
        room = min(width - margin - 1, 110)
        if sentence.on_screen:  # It gets one line, so that a page of text does not push the speech out of view.
            text = fit(Text.assemble(("(on screen) ", "name"), plain(sentence.on_screen, "muted")), room)
        if self.session.kept.has(self._reading.name, sentence.start):
            text = Text.assemble(("kept ", "accent"), text)
        labels = [f"{clock(sentence.start):>{margin - 1}} ", " " * margin]
        return [
            fit(Text.assemble((labels[min(number, 1)], "time"), line), width)
            for number, line in enumerate(self.wrapped([text], room))
        ]
