"""Keeps the top bar's measures and each anchor's count of judged targets up to date."""

from crosscut_tui.background import StillNeeded
from crosscut_tui.panes.anchors import AnchorsPane
from crosscut_tui.panes.bars import TopBar
from crosscut_tui.screens.base import BaseScreen
from crosscut_tui.state.scores import RecipeScores, graded_counts, score_recipe
from crosscut_tui.state.session import Session


class MeasuresTracker:
    """A grade changes only the current anchor's numbers, so the others are computed once and kept."""

    def __init__(self, session: Session, screen: BaseScreen, bar: TopBar, anchors: AnchorsPane) -> None:
        self._session, self._screen, self._bar, self._anchors = session, screen, bar, anchors
        self._computed_for: object = None
        self._list_measured_for: object = None

    def invalidate(self) -> None:
        """Makes the next `update` compute every anchor's numbers again."""
        self._computed_for = None

    def grades_changed(self) -> None:
        if self._session.mode == "disputes":
            self.update_agreement()
        elif self._session.mode == "ranked" and (not self._bar.scores or self._session.provisional):
            # The computation under way began before this change, or the list on screen is only a preview.
            self.invalidate()

    def update(self) -> None:
        session = self._session
        setting = (session.mode, session.pool, session.recipe, session.baseline, session.model, session.is_search)
        # A mark changes the fair list of a recipe that uses feedback.
        uses_marks = session.marks and (session.recipe.feedback or session.baseline.feedback)
        marks = (session.anchor.id, session.marks) if uses_marks else None
        stale = (setting, session.assessor.name, marks) != self._computed_for
        self._computed_for = setting, session.assessor.name, marks
        on_screen = (session.revision, session.grades_version, self._bar.scores is None)
        if not stale and on_screen == self._list_measured_for:
            return
        self._list_measured_for = on_screen
        if session.mode != "ranked":
            self._update_progress(stale)
        elif stale:
            self._score_all_anchors()
        elif self._bar.scores and not session.provisional:
            current, baseline = self._bar.scores
            current.put(session.anchor, [row.span for row in session.rows], session.grades.merged)
            baseline.put(session.anchor, session.baseline_targets, session.grades.merged)
            self._anchors.counts = current.counts

    def update_agreement(self) -> str:
        """Shows how far each pair of assessors agrees, after the alpha of three or more, and returns that text."""
        report = self._session.collection.grading.agreement()
        parts = [
            f"{' and '.join(pair.assessors)} agree on {pair.agreed} of {pair.shared}, "
            f"kappa {'undefined' if pair.kappa is None else format(pair.kappa, '.2f')}"
            for pair in report.pairs
        ]
        if report.alpha and report.alpha.assessors > 2 and report.alpha.value is not None:
            parts.insert(0, f"alpha {report.alpha.value:.2f}")
        self._bar.agreement = "; ".join(parts)
        return self._bar.agreement

    def _update_progress(self, stale: bool) -> None:
        """A pool or a list of disagreements has no ranking to measure, so the bar shows how much is graded."""
        session = self._session
        self._screen.background.cancel("scores")
        if stale:
            counts = graded_counts(session.collection, session.queue, session.assessor.name)
        else:
            counts = dict(self._bar.progress)
        counts[session.anchor.id] = sum(session.grades.is_graded(row.span) for row in session.rows), len(session.rows)
        self._anchors.counts = self._bar.progress = counts

    def _score_all_anchors(self) -> None:
        session = self._session
        collection, assessor, anchor = session.collection, session.assessor.name, session.anchor
        recipe, baseline = session.recipe, session.baseline

        def score(still_needed: StillNeeded) -> tuple[RecipeScores, RecipeScores]:
            current = score_recipe(collection, recipe, assessor, anchor, still_needed)
            if baseline == recipe:
                return current, current
            return current, score_recipe(collection, baseline, assessor, anchor, still_needed)

        def show(scores: tuple[RecipeScores, RecipeScores]) -> None:
            self._bar.scores, self._anchors.counts = scores, scores[0].counts
            self._screen.update()

        self._bar.scores = self._anchors.counts = self._list_measured_for = None
        self._screen.background.start("scores", score, show, after=0.2)
