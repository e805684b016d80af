"""Gives, changes and withdraws final verdicts."""

from crosscut import CrosscutError, Span
from crosscut.domain.judging import FINAL_GRADES, GRADES
from crosscut_tui.actions.guards import ignoring_text_if_refused, refuse_typing
from crosscut_tui.actions.judging import JudgingActions
from crosscut_tui.keys import spare_key
from crosscut_tui.panes.bars import BottomBar
from crosscut_tui.screens.base import BaseScreen
from crosscut_tui.screens.key_prompt import KeyPrompt
from crosscut_tui.state.session import Session
from crosscut_tui.updaters.history import HistoryWatcher

KEYS = [spare_key("!", "verdict", "Give or withdraw a final verdict")]
_WITHDRAW = "x"


class VerdictActions:
    def __init__(
        self, session: Session, screen: BaseScreen, bar: BottomBar, judging: JudgingActions, history: HistoryWatcher
    ) -> None:
        self._session, self._screen, self._bar = session, screen, bar
        self._judging, self._history = judging, history

    async def verdict(self) -> None:
        session = self._session
        if session.mode == "blind":
            await refuse_typing(session, self._screen, "No verdict can be given")
            return
        async with ignoring_text_if_refused(self._screen):
            if reason := self._judging.why_not_now():
                raise CrosscutError(f"no verdict was given: {reason}")
            target = self._judging.current_row().span
        anchor, grades = session.anchor, {str(grade): grade for grade in FINAL_GRADES}
        choices = {key: GRADES[grade] for key, grade in grades.items()}
        if target in session.grades.verdict_on:
            choices[_WITHDRAW] = "withdraw"

        def chosen(key: str) -> None:
            self._history.catch_up()  # Somebody may have deleted or corrected the anchor while this was asked.
            if session.anchor != anchor:
                raise CrosscutError("no verdict was given, because its anchor has been changed")
            self._save(target, grades.get(key))

        await self._screen.app.push_screen(KeyPrompt(f"Final verdict on {target}", choices, chosen))

    def _save(self, target: Span, grade: int | None) -> None:
        session = self._session
        with self._history.writing(), session.undoable():
            if grade is None:
                session.assessor.withdraw_verdict(session.anchor, target)
            else:
                session.assessor.give_verdict(session.anchor, target, grade)
            version = session.collection.history.version
        # Catching up with the history would read every judgment again, and only this target has changed.
        session.history_version = version
        self._judging.reload_grades()
        said = f"{target}: " + ("the verdict is withdrawn" if grade is None else f"the verdict is {GRADES[grade]}")
        if session.mode == "disputes" and grade is not None:
            session.drop_from_queue(target)
            if not session.queue:
                said += "; every disagreement is settled"
        self._bar.say(said)
