"""Measures the control in hand over its whole range, while the what-if pane is open."""

from crosscut_tui.background import Background
from crosscut_tui.panes.layout import PaneLayout
from crosscut_tui.state.session import Session
from crosscut_tui.state.sweep import Sweep, sweep


class SweepLoader:
    """Turning the control moves along the same curve, and so starts no new work."""

    def __init__(self, session: Session, background: Background, panes: PaneLayout) -> None:
        self._session, self._background, self._panes = session, background, panes
        self._loaded_for: object = None

    def update(self) -> None:
        session, pane = self._session, self._panes.sweep
        if not (self._panes.what_if_is_open and (control := self._panes.what_if.control).steps):
            self._background.cancel("sweep")
            self._loaded_for = pane.sweep = None
            return
        settings, anchor, assessor = session.settings, session.anchor, session.assessor.name
        values = list(control.steps)
        if (current := settings.value(session.recipe, control)) not in values:  # It was typed.
            values = [*values, current] if isinstance(current, str) else sorted([*values, current])
        recipes = {value: settings.with_value(session.recipe, control, value) for value in values}
        wanted = (control.name, recipes, anchor, assessor, session.model, session.grades_version, session.marks)
        if wanted == self._loaded_for:
            return
        self._loaded_for, pane.sweep = wanted, None
        self._background.start(
            "sweep", lambda needed: sweep(session.collection, recipes, anchor, assessor, needed), self._show, after=0.15
        )

    def _show(self, result: Sweep) -> None:
        self._panes.sweep.sweep = result
        self._panes.sweep.sync()
