"""The main screen. It connects the panes, the objects that update them, and the actions that keys run."""

import inspect
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import ClassVar

from textual import actions, events
from textual.app import ComposeResult
from textual.binding import BindingType

from crosscut_tui.actions import (
    correcting,
    grid,
    history,
    judging,
    navigation,
    searching,
    selects,
    tuning,
    verdicts,
    viewing,
)
from crosscut_tui.frames import Pictures
from crosscut_tui.keys import key
from crosscut_tui.panes.hints import key_hints
from crosscut_tui.panes.layout import PaneLayout
from crosscut_tui.screens.base import BaseScreen
from crosscut_tui.screens.bins import KEYS as BINS_SCREEN_KEYS
from crosscut_tui.screens.help import help_screen
from crosscut_tui.screens.history import KEYS as HISTORY_SCREEN_KEYS
from crosscut_tui.screens.videos import KEYS as VIDEOS_SCREEN_KEYS
from crosscut_tui.state.place import Place
from crosscut_tui.state.session import Session
from crosscut_tui.state.settings import COMMON
from crosscut_tui.updaters.browser import BrowserFollower
from crosscut_tui.updaters.corrections import CorrectionFollower
from crosscut_tui.updaters.evidence import EvidenceLoader
from crosscut_tui.updaters.expansion import ExpansionLoader
from crosscut_tui.updaters.history import HistoryWatcher
from crosscut_tui.updaters.keeping import Keeper
from crosscut_tui.updaters.measures import MeasuresTracker
from crosscut_tui.updaters.place import PlaceSaver
from crosscut_tui.updaters.prefetch import ScorePrefetcher
from crosscut_tui.updaters.ranking import RankingLoader
from crosscut_tui.updaters.repeats import RepeatsLoader
from crosscut_tui.updaters.sweep import SweepLoader
from crosscut_tui.updaters.training import TrainingWatcher

_KEY_GROUPS = {
    "Judge": judging.KEYS,
    "Settle": verdicts.KEYS,
    "Grid": grid.KEYS,
    "Move": navigation.KEYS,
    "Search": searching.KEYS,
    "Rank": tuning.KEYS,
    "Watch": viewing.KEYS,
    "Correct": correcting.KEYS,
    "Selects": selects.KEYS,
    "Take back": history.KEYS,
}
_GENERAL_KEYS = [
    key("?", "help", "This list of keys"),
    key(": ctrl+p", "palette", "Run any command by name", "app.command_palette"),
    key("q ctrl+c", "quit", "Quit", "app.quit"),
]
_INSIGHT_DELAY = 0.05  # seconds; longer than the gap between the repeats of a key that is held down


class MainScreen(BaseScreen):
    AUTO_FOCUS = ""
    BINDINGS: ClassVar[list[BindingType]] = [
        *(
            replace(binding, action=f"delegate({group!r}, {binding.action!r})")
            for group, bindings in _KEY_GROUPS.items()
            for binding in bindings
        ),
        *_GENERAL_KEYS,
    ]

    def __init__(
        self, session: Session, pictures: Pictures, port: int, place: Place, keymap: Mapping[str, str]
    ) -> None:
        super().__init__()
        self._session, self._keymap = session, keymap
        self._panes = panes = PaneLayout(session, pictures, place.grid)

        self._expansion = ExpansionLoader(session, self, panes)
        self._evidence = EvidenceLoader(session, self, panes)
        self._repeats = RepeatsLoader(session, self)
        self._sweep = SweepLoader(session, self.background, panes)
        self._loader = RankingLoader(session, self)
        self._prefetcher = ScorePrefetcher(session, self.background)
        self._measures = MeasuresTracker(session, self, panes.top_bar, panes.anchors)
        self._training = TrainingWatcher(session, self, panes.bottom_bar, place.training_seen)
        self._history = HistoryWatcher(session, self, panes.bottom_bar, self._measures)
        self._corrections = CorrectionFollower(session, self, self._history)
        self._browser = BrowserFollower(session, port)
        self._keeper = Keeper(session, self)
        self._place = PlaceSaver(session, self, panes, self._training)
        self._labelled_for: object = None

        tuning_actions = tuning.TuningActions(session, self, panes, self._training, self._history)
        judging_actions = judging.JudgingActions(session, self, panes, self._measures, self._loader, self._history)
        self._actions = {
            "Judge": judging_actions,
            "Settle": verdicts.VerdictActions(session, self, panes.bottom_bar, judging_actions, self._history),
            "Grid": grid.GridActions(session, self, panes, judging_actions, self._loader),
            "Move": navigation.NavigationActions(session, self, panes, tuning_actions.type_control, self._keeper),
            "Search": searching.SearchActions(session, self, panes, self._measures),
            "Rank": tuning_actions,
            "Watch": viewing.ViewingActions(session, self, panes, self._browser),
            "Correct": correcting.CorrectingActions(session, self, panes),
            "Selects": selects.SelectActions(session, self, panes, self._keeper, self._browser, keymap),
            "Take back": history.HistoryActions(session, self, panes, self._history),
        }

    def compose(self) -> ComposeResult:
        yield from self._panes.compose()

    def on_mount(self) -> None:
        if self._session.mode == "disputes":
            self._measures.update_agreement()
        self.set_interval(1, self._training.check)
        self.set_interval(1, self._history.poll)
        self.set_interval(1, self._corrections.poll)
        self._training.check()
        labels = {action: control for control, action in COMMON.items()} | {"where": "where"}
        self._panes.what_if.keys = {control: keys for keys, control in self.hints(labels)}
        self._panes.anchors.segments_hint = self.hint_text({"all_segments": "lists all segments"})
        self._panes.size = self.app.size
        self.update()

    def on_resize(self, event: events.Resize) -> None:
        self._panes.size = event.size
        self.update()

    def on_unmount(self) -> None:
        self._keeper.close()
        self._place.save_now()
        self._browser.stop()
        self._corrections.finish()

    async def action_delegate(self, group: str, action: str) -> None:
        """Runs an action, such as `grade(1)`, on the object that serves its group of keys."""
        if self._history.catch_up():
            return  # The key was meant for something that is no longer under the cursor.
        _, method, arguments = actions.parse(action)
        if method == "undo":
            self._keeper.finish()  # The select that is still being kept is what the user means to undo.
        result = getattr(self._actions[group], method)(*arguments)
        if inspect.isawaitable(result):
            await result

    async def action_help(self) -> None:
        others = {"In the view of the videos": VIDEOS_SCREEN_KEYS, "In the lists of people's work": HISTORY_SCREEN_KEYS}
        groups = _KEY_GROUPS | others | {"In the bins": BINS_SCREEN_KEYS, "General": _GENERAL_KEYS}
        await self.app.push_screen(help_screen(groups, self._keymap))

    def before_action(self) -> None:
        super().before_action()
        if self._panes.focused is not self._panes.what_if:  # Nothing is graded there, so the list is free to change.
            self._loader.note_keypress()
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
        session, panes = self._session, self._panes
        self._corrections.update()
        self._expansion.update()
        self._loader.update()
        if panes.what_if_is_open:
            self._prefetcher.update()
        self._sweep.update()
        self._measures.update()
        if self._labelled_for != (session.recipe, session.baseline, session.history_version):
            self._labelled_for = session.recipe, session.baseline, session.history_version
            panes.top_bar.recipe_name = session.recipe_label()
        panes.bottom_bar.hints = self.hints(key_hints(session, panes))
        panes.update()
        self._evidence.update()
        self._repeats.update()
        draw_insight = partial(self.background.after_paint, "insight", panes.update_insight)
        self.background.later("insight", draw_insight, after=_INSIGHT_DELAY)
        self._browser.update()
        self._place.update()
