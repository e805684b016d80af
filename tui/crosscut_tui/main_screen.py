"""The main screen. It connects the panes, the objects that update them, and the actions that keys run."""

import inspect
from collections.abc import Mapping
from dataclasses import replace
from typing import ClassVar

from textual import actions, events
from textual.app import ComposeResult
from textual.binding import BindingType

from crosscut_tui.actions import history, judging, navigation, searching, tuning, viewing
from crosscut_tui.frames import Pictures
from crosscut_tui.keys import key
from crosscut_tui.panes.layout import PaneLayout
from crosscut_tui.screens.base import BaseScreen
from crosscut_tui.screens.help import help_screen
from crosscut_tui.screens.history import KEYS as HISTORY_SCREEN_KEYS
from crosscut_tui.state.session import Session
from crosscut_tui.updaters.browser import BrowserFollower
from crosscut_tui.updaters.expansion import ExpansionLoader
from crosscut_tui.updaters.history import HistoryWatcher
from crosscut_tui.updaters.measures import MeasuresTracker
from crosscut_tui.updaters.place import PlaceSaver
from crosscut_tui.updaters.prefetch import ScorePrefetcher
from crosscut_tui.updaters.search import SearchLoader
from crosscut_tui.updaters.training import TrainingWatcher

_KEY_GROUPS = {
    "Judge": judging.KEYS,
    "Move": navigation.KEYS,
    "Search": searching.KEYS,
    "Rank": tuning.KEYS,
    "Watch": viewing.KEYS,
    "Take back": history.KEYS,
}
_GENERAL_KEYS = [
    key("?", "help", "This list of keys"),
    key(": ctrl+p", "palette", "Run any command by name", "app.command_palette"),
    key("q ctrl+c", "quit", "Quit", "app.quit"),
]
_COMMON_HINTS = {
    "search": "search",
    "next_pane": "panes",
    "quit": "quit",
    "back": "back",
    "find": "filter",
    "view": "view",
    "browser": "browser",
    "recipes": "recipes",
    "history": "history",
    "palette": "commands",
}


class MainScreen(BaseScreen):
    AUTO_FOCUS = "#targets"
    BINDINGS: ClassVar[list[BindingType]] = [
        *(
            replace(binding, action=f"delegate({group!r}, {binding.action!r})")
            for group, bindings in _KEY_GROUPS.items()
            for binding in bindings
        ),
        *_GENERAL_KEYS,
    ]

    def __init__(
        self, session: Session, pictures: Pictures, port: int, training_seen: str, keymap: Mapping[str, str]
    ) -> None:
        super().__init__()
        self._session, self._keymap = session, keymap
        self._panes = panes = PaneLayout(self, session, pictures)

        self._expansion = ExpansionLoader(session, self.background, panes.expansion)
        self._search = SearchLoader(session, self, panes.targets)
        self._prefetcher = ScorePrefetcher(session, self.background)
        self._measures = MeasuresTracker(session, self, panes.top_bar, panes.anchors)
        self._training = TrainingWatcher(session, self, panes.bottom_bar, training_seen)
        self._history = HistoryWatcher(session, self, panes.bottom_bar, self._measures)
        self._browser = BrowserFollower(session, port)
        self._place = PlaceSaver(session, self, self._training)

        tuning_actions = tuning.TuningActions(session, self, panes, self._training, self._history)
        self._actions = {
            "Judge": judging.JudgingActions(session, self, panes, self._measures, self._search, self._history),
            "Move": navigation.NavigationActions(session, self, panes, tuning_actions.type_control),
            "Search": searching.SearchActions(session, self, panes, self._measures),
            "Rank": tuning_actions,
            "Watch": viewing.ViewingActions(session, self, panes, self._browser),
            "Take back": history.HistoryActions(session, self, panes, self._history),
        }

    def compose(self) -> ComposeResult:
        yield from self._panes.compose()

    def on_mount(self) -> None:
        if self._session.mode == "disputes":
            self._measures.update_agreement()
        self.set_interval(1, self._training.check)
        self.set_interval(1, self._history.poll)
        self._training.check()
        self._panes.focus(self._panes.targets)
        self.update()

    def on_resize(self, event: events.Resize) -> None:
        self._panes.fit(event.size)
        self.update()

    def on_descendant_focus(self) -> None:
        self.update()

    def on_unmount(self) -> None:
        self._place.save_now()
        self._browser.stop()

    async def action_delegate(self, group: str, action: str) -> None:
        """Runs an action, such as `grade(1)`, on the object that serves its group of keys."""
        if self._history.catch_up():
            return  # The key was meant for something that is no longer under the cursor.
        _, method, arguments = actions.parse(action)
        result = getattr(self._actions[group], method)(*arguments)
        if inspect.isawaitable(result):
            await result

    async def action_help(self) -> None:
        groups = _KEY_GROUPS | {"In the lists of people's work": HISTORY_SCREEN_KEYS, "General": _GENERAL_KEYS}
        await self.app.push_screen(help_screen(groups, self._keymap))

    def before_action(self) -> None:
        self._search.note_keypress()
        self._panes.bottom_bar.message = ""

    def show_error(self, error: Exception) -> None:
        super().show_error(error)
        self._panes.bottom_bar.message = ""  # It may say that the work which failed is under way.
        self._panes.bottom_bar.redraw()

    def update(self) -> None:
        if not self._panes.target_detail.is_attached:  # The app is closing, perhaps before it was ever drawn.
            return
        if self.is_active:  # A dialogue that is open over this screen counts on the cursor staying where it is.
            self._history.catch_up()
        self._expansion.update()
        self._search.update()
        if self._panes.what_if_is_open:
            self._prefetcher.update()
        self._measures.update()
        self._panes.top_bar.recipe_name = self._session.recipe_label()
        self._panes.bottom_bar.hints = self._key_hints()
        self._panes.update()
        self._browser.update()
        self._place.update()

    def _key_hints(self) -> list[tuple[str, str]]:
        """The keys for the bottom bar, with the most useful first because a narrow screen drops the last."""
        if self._panes.focused is self._panes.what_if:
            hints = {"left right": "change", "open": "type", "pin": "pin", "save_recipe": "save", "close": "close"}
        elif self._session.mode != "ranked":
            hints = {"grade_0 grade_1 grade_2": "judge", "undo": "undo", "next_unjudged": "next", "close": "leave"}
        else:
            hints = {"grade_0 grade_1 grade_2": "judge", "undo": "undo", "open": "follow", "what_if": "what if"}
        return self.hints({"help": "help"} | hints | _COMMON_HINTS)
