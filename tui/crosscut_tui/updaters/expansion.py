"""Predicts the anchor's speech from its pictures and the reverse, for the expansion pane."""

from crosscut_tui.background import Background
from crosscut_tui.panes.expansion import ExpansionPane, Prediction, predict
from crosscut_tui.state.session import Session


class ExpansionLoader:
    def __init__(self, session: Session, background: Background, pane: ExpansionPane) -> None:
        self._session, self._background, self._pane = session, background, pane
        self._loaded_for: object = None

    def update(self) -> None:
        model, segment = self._session.model, self._session.segment
        if (model, segment) == self._loaded_for:
            return
        self._loaded_for = model, segment
        self._pane.prediction = None
        if segment:
            self._background.start("expansion", lambda _: predict(model, segment.span), self._show, after=0.12)
        else:
            self._background.cancel("expansion")

    def _show(self, prediction: Prediction) -> None:
        self._pane.prediction = prediction
        self._pane.update()
