"""Scores every segment for the anchor before the user changes a weight.

The index serves only the default weights, so the first change in the what-if pane would otherwise wait for a scan.
"""

from functools import partial

from crosscut_tui.background import Background
from crosscut_tui.state.session import Session


class ScorePrefetcher:
    def __init__(self, session: Session, background: Background) -> None:
        self._session, self._background = session, background
        self._fetched_for: object = None

    def update(self) -> None:
        session = self._session
        if not session.segment or (session.segment, session.model) == self._fetched_for:
            return
        self._fetched_for = session.segment, session.model
        ranker = session.collection.models.ranker(session.recipe.model)
        scan = partial(ranker.rank, session.segment.span, session.recipe, 1, session.marks, exact=True)
        self._background.start("scan", lambda _: scan(), lambda _: None)
