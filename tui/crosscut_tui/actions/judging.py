"""Grades, notes, and the lists that are judged without a ranking."""

import shlex
from collections.abc import Sequence

from crosscut import CrosscutError, Span
from crosscut.api.pool_queue import PoolQueue
from crosscut.domain.judging import GRADES, UNSURE, Judgment, Question
from crosscut.evaluation.measures import DEPTH
from crosscut.formats.backup import Edit
from crosscut_tui.actions.guards import ignoring_text_if_refused, refuse_in_blind_pool
from crosscut_tui.keys import key
from crosscut_tui.panes.layout import PaneLayout
from crosscut_tui.screens.base import BaseScreen
from crosscut_tui.state.action_order import ActionOrder, Verb
from crosscut_tui.state.changes import kind_of, subject, title
from crosscut_tui.state.session import Session
from crosscut_tui.state.targets import Row
from crosscut_tui.updaters.history import HistoryWatcher
from crosscut_tui.updaters.measures import MeasuresTracker
from crosscut_tui.updaters.ranking import RankingLoader

KEYS = [
    key("0", "grade_0", "Not relevant: save and move on", "grade(0)"),
    key("1", "grade_1", "Relevant: save and move on", "grade(1)"),
    key("2", "grade_2", "Highly relevant: save and move on", "grade(2)"),
    key("m", "unsure", "Maybe: save as unsure and move on", f"grade({UNSURE})"),
    key("u", "undo", "Undo your last grade, note or change"),
    key("U ctrl+r", "redo", "Redo it"),
    key("c", "note", "Write a note on the target"),
    key("n", "next_unjudged", "The next target that you have not graded"),
    key("P", "pool", "Judge a pool, blind"),
    key("D", "disputes", "The next target on which assessors differ"),
    key("@", "assessor", "Judge under another name"),
]


class JudgingActions:
    def __init__(
        self,
        session: Session,
        screen: BaseScreen,
        panes: PaneLayout,
        measures: MeasuresTracker,
        loader: RankingLoader,
        history: HistoryWatcher,
    ) -> None:
        self._session, self._screen, self._panes, self._bar = session, screen, panes, panes.bottom_bar
        self._measures, self._loader, self._history = measures, loader, history

    async def grade(self, grade: int) -> None:
        if not await self.may_grade():
            return
        session, row = self._session, self.current_row()
        with self._history.writing():
            step = session.assessor.judge(session.anchor, row.span, grade)
        if self._is_new(step):
            session.actions.graded(step.query, step.target)
        self.reload_grades()
        said = f"{row.span}: {GRADES[grade]}"
        if session.mode != "blind" and row.span in session.grades.verdict_on:
            said += "; the verdict still counts in its place"
        self._bar.say(said)
        if session.mode == "disputes":
            if not self._next_dispute():
                self._bar.say(f"{said}; that was the last disagreement")
        elif self._panes.focused is self._panes.grid:
            self._panes.grid.advance()
        elif session.pool_queue and session.pool_queue.is_deciding:
            self.next_unjudged()
        elif session.cursor < len(session.rows) - 1:
            session.move_to(session.cursor + 1)
        elif session.mode == "blind":
            self.next_unjudged()
        else:
            self._bar.say(f"{said}; that was the last target")

    def grade_rest(self, page: Sequence[Span]) -> int:
        """Grades as not relevant those targets that the assessor has not graded, all or none, and counts them."""
        session = self._session
        with self._history.writing():
            session.reload_grades()  # The same assessor may have graded some in another terminal.
            rest = [target for target in dict.fromkeys(page) if not session.grades.is_graded(target)]
            steps = [session.assessor.judge(session.anchor, target, 0) for target in rest]
        session.actions.finished_page(steps[0].query if steps else session.anchor.id, page, len(steps))
        self.reload_grades()
        return len(steps)

    async def may_grade(self) -> bool:
        """Whether a grade given now would go where the user means it to. If not, the user is told why."""
        if self._history.assessor_moved_to and not self._why_not_here():
            await self.assessor()
        elif reason := self.why_not_now():
            self._bar.say(f"nothing was graded: {reason}")
        else:
            return True
        return False

    def why_not_now(self) -> str:
        """Says why a key pressed now is probably not meant for the target under the cursor, or nothing if it is."""
        has_just_changed = self._loader.has_just_reordered or self._history.has_just_moved_cursor
        return self._why_not_here() or ("the list has just changed" if has_just_changed else "")

    def _why_not_here(self) -> str:
        if self._panes.focused is self._panes.what_if:  # A digit here was probably meant as a weight.
            return self._screen.hint_text({"open": "types a value", "next_pane": "goes to the targets"})
        return "" if self._panes.shows_target else self._screen.hint_text({"close": "goes back to the targets"})

    def undo(self) -> None:
        self._take_back("undo")

    def redo(self) -> None:
        self._take_back("redo")

    async def note(self) -> None:
        if self._history.assessor_moved_to:
            await self.assessor()
            return
        async with ignoring_text_if_refused(self._screen):
            session, row = self._session, self.current_row()
        anchor, own = session.anchor, session.grades.own.get(row.span)
        was_stored = self._is_stored(anchor)

        def keep(text: str) -> None:
            self._history.catch_up()  # The anchor may have been renamed or deleted while the note was typed.
            if subject(session.anchor) != subject(anchor) or (was_stored and not self._is_stored(session.anchor)):
                raise CrosscutError("the note was not saved, because its anchor has been deleted or corrected")
            with self._history.writing():
                step = session.assessor.note(session.anchor, row.span, text)
            if self._is_new(step):
                session.actions.noted()
            session.reload_grades()

        await self._screen.ask(f"Your note on {row.span}", keep, own.note if own else "")

    def next_unjudged(self) -> None:
        """In a ranked list only the top ten count, since only they are measured."""
        session, start = self._session, self._session.location
        if session.pool_queue and session.pool_queue.is_deciding:
            self._next_deciding_target(session.pool_queue)
            return
        first, after = session.anchor_index, session.cursor
        is_measured = session.mode == "ranked" and self._panes.focused is not self._panes.grid
        for step in range(len(session.anchors) + 1):
            if step:
                self._measures.update()
                session.go_to((first + step) % len(session.anchors))
            rows = session.rows[:DEPTH] if is_measured else session.rows
            waiting = [number for number, row in enumerate(rows) if not session.grades.is_graded(row.span)]
            if waiting:
                session.move_to(next((number for number in waiting if number > after and not step), waiting[0]))
                session.trail.jumped(start, session.location)
                return
        session.show(start.anchor, start.target, depth=start.depth)
        self._bar.say("no target is left for you to grade")

    async def pool(self) -> None:
        async with ignoring_text_if_refused(self._screen):
            if not (names := self._session.collection.storage.user_data.pools.names()):
                raise CrosscutError("there is no pool yet: `crosscut pool RECIPE...` makes one")

        def enter(name: str) -> None:
            with self._session.jumping():
                self._session.enter("blind", name)
            self._panes.close_what_if()

        await self._screen.ask(f"Judge which pool? ({', '.join(names)})", enter, self._session.pool or names[0])

    def disputes(self) -> None:
        """Goes to the first disagreement, and from there to each of the others."""
        session = self._session
        refuse_in_blind_pool(session, self._screen)
        if session.mode == "disputes":
            if not session.queue:
                self._bar.say(f"no disagreement is left: {self._screen.hint_text({'close': 'leaves this list'})}")
            elif not self._next_dispute():
                session.step(-session.anchor_index)
                self._bar.say("that was the last disagreement; this is the first")
            return
        report = session.collection.grading.agreement()
        if not report.pairs:
            raise CrosscutError("no two assessors have graded the same target")
        agreement = self._measures.update_agreement()
        if not report.disagreements:
            always_agree = all(pair.agreed == pair.shared for pair in report.pairs)
            self._bar.say(f"{'no disagreements' if always_agree else 'every disagreement has a verdict'}. {agreement}")
            return
        with session.jumping():
            session.enter("disputes")
            session.go_to(0)
        self._panes.close_what_if()

    async def assessor(self) -> None:
        session = self._session

        def switch_to(name: str) -> None:
            assessor = session.collection.assessor(name)
            known = session.collection.storage.user_data.judgments.assessors()
            alike = [one for one in known if one.casefold() == assessor.name.casefold()]
            if alike and assessor.name not in alike:
                raise CrosscutError(f"there is an assessor {alike[0]}: type that, or a name that differs more")
            if assessor.name not in (session.assessor.name, self._history.assessor_moved_to):
                self._refuse_if_it_shows_grades(assessor.name)
            session.assessor = assessor
            if not self._history.assessor_moved_to:  # Somebody else may be at the keys, with nothing of theirs to undo.
                session.actions = ActionOrder()
            location = session.location
            session.enter(session.mode, session.pool)
            if (
                self._history.assessor_moved_to
            ):  # The user was about to judge this target, and will press the key again.
                self._history.assessor_moved_to = None
                session.show(location.anchor, location.target)

        if moved_to := self._history.assessor_moved_to:
            question = f"The grades of {session.assessor.name} were moved to {moved_to}. Go on judging as"
            await self._screen.ask(question, switch_to, moved_to)
        else:
            await self._screen.ask("Judge as", switch_to, session.assessor.name)

    def _refuse_if_it_shows_grades(self, name: str) -> None:
        """An assessor sees their own grades, so typing a colleague's name in a blind pool would show that person's."""
        session = self._session
        if session.mode != "blind":
            return
        if any(one.assessor == name and one.query in session.queue for one in session.collection.judgments()):
            raise CrosscutError(
                f"a blind pool hides the grades that {name} has given: to go on under that name, quit and run "
                f"`crosscut explore --pool {session.pool} --assessor {shlex.quote(name)}`"
            )

    def _next_deciding_target(self, pool_queue: PoolQueue) -> None:
        """Goes on in the pool's own order, which moves from anchor to anchor."""
        session = self._session
        here = (session.anchor.id, session.row.span) if session.row else None
        if not (found := pool_queue.next_target(skipping=here)):
            self._bar.say("no target is left for you to grade")
            return
        anchor, target = found
        if anchor.id == session.anchor.id:
            session.move_to(session.queue[anchor.id].index(target))
            return
        self._measures.update()  # The count of graded targets follows only the anchor on screen.
        with session.jumping():
            session.show(anchor, target)
        self._bar.say(f"the next {kind_of(anchor)}: {title(anchor)}")

    def _next_dispute(self) -> bool:
        """Returns False at the last one."""
        session = self._session
        if session.cursor < len(session.rows) - 1:
            session.move_to(session.cursor + 1)
            return True
        session.filter_anchors("")  # A filter would hide the other anchors' disagreements.
        has_next = session.anchor_index < len(session.anchors) - 1
        if has_next:
            session.step(1)
        return has_next

    def _is_new(self, step: Judgment) -> bool:
        """Repeating a grade or a note stores no new step, and so leaves nothing to undo."""
        return bool(step.id) and step != self._session.grades.own.get(step.target)

    def _take_back(self, verb: Verb) -> None:
        session, action = self._session, self._session.actions.next(verb)
        if action.change is not None:
            self._take_back_change(verb, action.change)
            return
        reverse = session.assessor.undo if verb == "undo" else session.assessor.redo
        with session.collection.storage.user_data.database.transaction():
            steps = [step for _ in range(action.steps) if (step := reverse())]
        with session.jumping():
            self._show_steps(steps, verb)

    def _take_back_change(self, verb: Verb, id: int) -> None:
        """Undoes or redoes a step of the history."""
        actions = self._session.actions
        refuse_in_blind_pool(self._session, self._screen)
        try:
            change = self._session.collection.history.undo(id)
        except CrosscutError:
            actions.skip(verb)  # Otherwise it would bar the way to every earlier grade.
            raise
        actions.done(verb, change.id)
        self._history.catch_up(expected=True)
        if name := self._history.assessor_moved_to:  # The user's grades went back with it, so the user follows them.
            self._session.assessor, self._history.assessor_moved_to = self._session.collection.assessor(name), None
            self._session.reload_grades()
        if edits := self._session.collection.storage.user_data.changes.edits(change.id, ["verdicts"]):
            self._show_verdict(edits)
        self._bar.say(f"done: {change.summary}")

    def _show_verdict(self, edits: Sequence[Edit]) -> None:
        """Moves the cursor to the target of a verdict that was undone or redone, if the list still has it."""
        session = self._session
        _, query, video, start, end, *_ = edits[0].after or edits[0].before or ()
        anchor = session.collection.storage.user_data.questions.stored(query)
        if len(edits) == 1 and anchor and (session.mode == "ranked" or query in session.queue):
            with session.jumping():
                session.show(anchor, Span(video, start, end), depth=session.depth)

    def _is_stored(self, question: Question) -> bool:
        return self._session.collection.storage.user_data.questions.stored(question.id) is not None

    def current_row(self) -> Row:
        if not self._session.row:
            raise CrosscutError("there is no target to judge")
        return self._session.row

    def reload_grades(self) -> None:
        self._session.reload_grades()
        if self._session.is_search and self._session.anchors.position_of(self._session.anchor) is None:
            self._session.filter_anchors("")  # The first grade has stored this search as a topic, so list it.
        self._measures.grades_changed()

    def _show_steps(self, steps: Sequence[Judgment], verb: Verb) -> None:
        """Moves the cursor to the target whose grade was undone or redone, so that the user sees the change."""
        if not steps:
            self._session.actions.skip(verb)
            self._bar.say(f"there is nothing to {verb}")
            return
        session, collection, step = self._session, self._session.collection, steps[-1]
        session.actions.done(verb)
        if session.pool_queue:
            session.pool_queue.refresh(step.query)
        self.reload_grades()
        elsewhere = step.query != session.anchor.id
        if elsewhere:
            self._measures.invalidate()
            anchors = [question for question in collection.queries.all() if question.id == step.query]
            if anchors and (session.mode == "ranked" or step.query in session.queue):
                session.show(anchors[0])
        if step.query == session.anchor.id:
            session.move_to(next((n for n, row in enumerate(session.rows) if row.span == step.target), session.cursor))
        now = "unjudged" if step.grade is None else GRADES.get(step.grade, str(step.grade))
        where = f" for {step.query}" if elsewhere else ""
        what = f"{step.target} is {now}" if len(steps) == 1 else f"the {len(steps)} grades of a page"
        self._bar.say(f"{verb}: {what}{where}")
