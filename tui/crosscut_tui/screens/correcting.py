"""Corrects a transcript: one screen chooses the words, and the next shows what will change and asks."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType

from crosscut import CrosscutError
from crosscut.domain.spans import clock
from crosscut_tui.frames import styled_words
from crosscut_tui.keys import CLOSE, DOWN, LEFT, PAGES, RIGHT, UP, key, spare_key
from crosscut_tui.lines import Line, cell, fit, name_cell, plain
from crosscut_tui.panes.pane import Canvas
from crosscut_tui.screens.base import BaseScreen
from crosscut_tui.screens.prompt import Prompt, RefusingPrompt
from crosscut_tui.state.session import Session
from crosscut_tui.state.word_choice import WordChoice

if TYPE_CHECKING:
    from crosscut.api.corrections import CorrectionPlan, Replacement

CORRECT = spare_key("=", "correct_words", "Correct words of the transcript")
_REACHES = ("only here", "in this video", "everywhere")


@dataclass(frozen=True, slots=True)
class Start:
    """The cursor starts on the first of the `terms` between `time` and `until`, or else on the word at `time`."""

    video: str
    time: float
    until: float = 0.0
    terms: Sequence[str] = ()


class WordsScreen(BaseScreen):
    """It stays open after a correction, so that a transcript can be worked through."""

    BINDINGS: ClassVar[list[BindingType]] = [
        *(CLOSE, DOWN, UP, *PAGES, LEFT, RIGHT, CORRECT),
        key("enter", "open", "Type what was said", "correct_words"),
        spare_key("L shift+right", "more_words", "Choose the next word too", "extend(1)"),
        spare_key("H shift+left", "fewer_words", "Choose one word fewer", "extend(-1)"),
        spare_key("u", "undo_correction", "Take back the last correction"),
    ]

    def __init__(self, session: Session, start: Start) -> None:
        super().__init__()
        self._session, self._start, self._lines = session, start, Canvas(self._draw)
        self.choice: WordChoice | None = None
        self._message, self._made = "", list[int]()  # `_made` has the steps of the history that were made here.

    def compose(self) -> ComposeResult:
        yield self._lines

    def on_mount(self) -> None:
        self._load(self._start)

    def before_action(self) -> None:
        super().before_action()
        self._message = ""

    def update(self) -> None:
        self._lines.redraw()

    def action_move(self, rows: int) -> None:
        if self.choice:
            self.choice.move_line(rows)

    def action_step(self, direction: int) -> None:
        if self.choice:
            self.choice.move_word(direction)

    def action_extend(self, direction: int) -> None:
        if self.choice:
            self.choice.extend(direction)

    async def action_correct_words(self) -> None:
        if not self.choice or self.background.is_running("words"):
            # What is typed next must not be taken for keys.
            await self.app.push_screen(RefusingPrompt("There are no words to correct yet"))
            return
        old, time = self.choice.text, self.choice.time

        def preview(new: str) -> BaseScreen:
            if new == old:
                raise CrosscutError("that is what the transcript says: type other words, or none to delete these")
            return PreviewScreen(self._session, old, new, self._start.video, time, self._apply)

        await self.app.push_screen(Prompt(f"What was said for “{old}”? (nothing deletes it)", preview, old))

    def action_undo_correction(self) -> None:
        actions = self._session.actions
        if not self._made or actions.next("undo").change != self._made[-1]:
            raise CrosscutError("there is no correction to take back on this screen: the history lists earlier ones")
        change = self._session.collection.history.undo(self._made[-1])
        self._made.pop()
        actions.done("undo", change.id)
        self._reload(f"done: {change.summary}")

    def _apply(self, plan: "CorrectionPlan") -> None:
        change = self._session.collection.corrections.apply(plan)
        self._session.actions.changed(change.id)
        self._made.append(change.id)
        self._reload(f"done: {change.sentence}")

    def _reload(self, message: str) -> None:
        self._message = message
        self._load(Start(self._start.video, self.choice.time if self.choice else self._start.time))

    def _load(self, start: Start) -> None:
        def read() -> WordChoice | None:
            choice = WordChoice(self._session.collection.corrections.video(start.video))
            if not choice.words:
                return None
            choice.go_to(start.time, start.until, start.terms)
            return choice

        def show(choice: WordChoice | None) -> None:
            self.choice = choice
            self.update()

        self.background.start("words", lambda _: read(), show, after=0)

    def _draw(self, width: int, height: int) -> Iterator[Line]:
        choice = self.choice
        chosen = f" · “{choice.text}” at {choice.video.clock(choice.time)}" if choice else ""
        yield cell(f" Correct {self._start.video}{chosen}", width, "reverse")
        room = max(height - 2, 1)
        waiting = "reading the transcript…" if self.background.is_running("words") else "(no speech)"
        shown = self._transcript(choice, width, room) if choice else [Text(f" {waiting}", "muted")]
        yield from shown
        yield from [Text()] * (room - len(shown))
        labels = {"open": "correct", "left right": "words", "down up": "lines", "more_words fewer_words": "more, fewer"}
        hints = self.hint_text(labels | {"undo_correction": "undo", "close_screen": "close"})
        yield cell(f" {self._message or hints}", width, "" if self._message else "muted")

    def _transcript(self, choice: WordChoice, width: int, height: int) -> list[Text]:
        """The lines around the cursor. Only those are wrapped, since a video may have thousands."""
        margin, cursor = len(clock(choice.video.entry.duration)) + 2, choice.line
        rows: list[Text] = []
        cursor_row = 0
        for number in range(max(cursor - height, 0), min(cursor + height, len(choice.lines))):
            line = choice.lines[number]
            styles = ["cursor" if choice.first <= one < choice.last else "none" for one in range(line.first, line.last)]
            text = styled_words(choice.words[line.first : line.last], styles)
            wrapped = self._lines.wrapped([text], min(width - margin - 1, 110))
            if number == cursor:
                on_word = (n for n, row in enumerate(wrapped) if any(one.style == "cursor" for one in row.spans))
                cursor_row = len(rows) + next(on_word, 0)
            stamps = [f"{clock(line.start):>{margin - 1}} ", *[" " * margin] * len(wrapped)]
            rows += [Text.assemble((stamp, "time"), row) for stamp, row in zip(stamps, wrapped, strict=False)]
        top = max(0, min(cursor_row - height // 2, len(rows) - height))
        return rows[top : top + height]


class PreviewScreen(BaseScreen):
    """Enter does not confirm, so that pressing it twice at the prompt before this screen changes nothing."""

    BINDINGS: ClassVar[list[BindingType]] = [
        key("y", "confirm", "Make the change"),
        key("n escape q", "refuse", "Change nothing", "close"),
        spare_key("tab", "wider", "Only here, in this video, or everywhere", "reach(1)"),
        spare_key("shift+tab", "narrower", "The same, backwards", "reach(-1)"),
        *(DOWN, UP, *PAGES),
    ]

    def __init__(
        self, session: Session, old: str, new: str, video: str, time: float, apply: Callable[["CorrectionPlan"], None]
    ) -> None:
        super().__init__()
        self._session, self._words, self._video, self._time, self._apply = session, (old, new), video, time, apply
        self._plans: dict[int, CorrectionPlan | CrosscutError] = {}  # by position in `_REACHES`
        self._reach, self._top, self._lines = 0, 0, Canvas(self._draw)

    def compose(self) -> ComposeResult:
        yield self._lines

    def on_mount(self) -> None:
        self._plan(0)

    def update(self) -> None:
        self._lines.redraw()

    def action_reach(self, direction: int) -> None:
        self._reach, self._top = (self._reach + direction) % len(_REACHES), 0

    def action_move(self, rows: int) -> None:
        self._top = max(self._top + rows, 0)

    async def action_confirm(self) -> None:
        plan = self._plans.get(self._reach, CrosscutError("the places are still being found"))
        if isinstance(plan, CrosscutError):
            raise plan
        self._apply(plan)
        await self.app.pop_screen()

    def _plan(self, reach: int) -> None:
        """Makes this plan and then the wider ones, in the background."""
        video, at = [(self._video, self._time), (self._video, None), (None, None)][reach]

        def make() -> "CorrectionPlan | CrosscutError":
            try:
                return self._session.collection.corrections.plan(*self._words, video=video, at=at)
            except CrosscutError as error:
                return error

        def show(plan: "CorrectionPlan | CrosscutError") -> None:
            self._plans[reach] = plan
            if reach + 1 < len(_REACHES):
                self._plan(reach + 1)
            self.update()

        self.background.start("plan", lambda _: make(), show, after=0)

    def _draw(self, width: int, height: int) -> Iterator[Line]:
        old, new = self._words
        yield cell(f" Correct “{old}” to “{new}”?" if new else f" Delete “{old}”?", width, "reverse")
        yield fit(Text.assemble(*map(self._tab, range(len(_REACHES)))), width)
        plan, room = self._plans.get(self._reach), max(height - 4, 1)
        if plan is None or isinstance(plan, CrosscutError):
            rows = self._lines.wrapped([plain(f" {plan or 'finding the places…'}", "warning")], width)
        else:
            rows = self._lines.wrapped([plain(f" {note}", "warning") for note in plan.notes], width)[: room // 2]
            count = room - len(rows)
            self._top = max(0, min(self._top, len(plan.replacements) - count))
            rows += [_place(one, width) for one in plan.replacements[self._top : self._top + count]]
        yield Text()
        yield from rows[:room]
        yield from [Text()] * (room - len(rows))
        hints = self.hint_text({"confirm": "yes", "refuse": "no", "wider": "where", "down up": "scroll"})
        yield cell(f" {hints} · it can be undone", width, "muted")

    def _tab(self, reach: int) -> Text:
        plan = self._plans.get(reach)
        count = "…" if plan is None else "0" if isinstance(plan, CrosscutError) else f"{len(plan.replacements):,}"
        return Text.assemble(" ", (f" {_REACHES[reach]} ({count}) ", "cursor" if reach == self._reach else "muted"))


def _place(one: "Replacement", width: int) -> Text:
    name_width = min(24, width // 5)
    room = max((width - name_width - len(one.old) - len(one.new) - 14) // 2, 0)
    before = one.before if len(one.before) <= room else "…" + one.before[len(one.before) - room + 1 :]
    line = Text.assemble(" ", name_cell(one.video, name_width, "name"), (f" {clock(one.start):>7} ", "time"))
    change = Text.assemble(plain(one.old, "bad"), (" → ", "muted"), plain(one.new or "(nothing)", "good"))
    return fit(Text.assemble(line, plain(before), change, plain(one.after)), width)
