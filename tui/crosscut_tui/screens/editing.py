"""The dialogues that delete, rename, correct, move and undo. Each ends by showing its effect and asking."""

from collections.abc import Callable
from functools import partial

from crosscut import Anchor, CrosscutError, Span
from crosscut.api.history import Plan
from crosscut.api.replacing import FileReplacement, assessors_of_import
from crosscut.domain.judging import Question
from crosscut_tui.frames import Pictures
from crosscut_tui.paths import typed_path
from crosscut_tui.screens.base import BaseScreen
from crosscut_tui.screens.confirm import ConfirmScreen
from crosscut_tui.screens.marker import MarkerScreen
from crosscut_tui.screens.prompt import Prompt
from crosscut_tui.state.changes import title
from crosscut_tui.state.session import Session

IMPORT_JOB = "import"


class Editor:
    """Its methods return the first screen of a dialogue. `name` is an item's name as `History.items` gives it."""

    def __init__(
        self, session: Session, screen: BaseScreen, say: Callable[[str], None], changed: Callable[[str], None]
    ) -> None:
        """`say` shows a line about work under way. `changed` is called with the summary of a change that was made."""
        self._session, self._screen, self._say, self._changed = session, screen, say, changed
        self._history = session.collection.history

    def delete(self, kind: str, name: str) -> BaseScreen:
        plan = self._history.plan_delete(kind, name)
        if kind == "anchor" and (given := title(self._question(name))) != name:
            return self._confirm(plan, heading=f"{plan.summary} ({given})")
        return self._confirm(plan)

    def undo(self, change: int | None) -> BaseScreen:
        return self._confirm(self._history.plan_undo(change))

    def rename(self, kind: str, name: str) -> BaseScreen:
        if kind == "import":
            raise CrosscutError("an import has no name to change")
        what = "name"
        if kind in ("anchor", "topic"):
            what, name = self._shown_name(self._question(name))
        return Prompt(
            f"A new {what} for the {kind} {name}",
            lambda new: self._confirm(self._history.plan_rename(kind, name, new)),
            name,
        )

    def correct(self, kind: str, name: str, pictures: Pictures) -> BaseScreen:
        if kind in ("run", "import"):
            return Prompt(f"The corrected file for the {kind} {name}", partial(self._replace_file, kind, name), "")
        if kind not in ("anchor", "topic"):
            raise CrosscutError("only an anchor, a topic, a run or an import can be corrected")
        question = self._question(name)
        if not isinstance(question, Anchor):
            return Prompt(f"The corrected text of the topic {name}", partial(self._correction, name), question.text)
        video = self._session.model.video(question.span.video)
        accept, collection = partial(self._correction, name), self._session.collection
        return MarkerScreen(video, question.span, pictures, "corrected anchor", accept, collection=collection)

    def move_grades(self, kind: str, name: str) -> BaseScreen:
        """Moves all of an assessor's grades, or those that one assessor has for an anchor, a topic or an import."""
        if kind not in ("assessor", "anchor", "topic", "import"):
            raise CrosscutError("grades are moved from an assessor, an anchor, a topic or an import")
        query = name if kind in ("anchor", "topic") else None
        imported = name if kind == "import" else None

        def ask_for_new(old: str) -> BaseScreen:
            return Prompt(
                f"Move the grades of {old} to which assessor?",
                lambda new: self._confirm(self._history.plan_move(old, new, query=query, imported=imported)),
                "",
            )

        if kind == "assessor":
            return ask_for_new(name)
        assessors = self._assessors_of(query, imported)
        if not assessors:
            raise CrosscutError(f"the {kind} {name} has no grades")
        if len(assessors) == 1:
            return ask_for_new(assessors[0])
        return Prompt(f"Move whose grades? ({', '.join(assessors)})", ask_for_new, assessors[0])

    def _assessors_of(self, query: str | None, imported: str | None) -> list[str]:
        if imported:
            return assessors_of_import(self._session.collection, int(imported))
        return sorted({judgment.assessor for judgment in self._session.collection.judgments(query)})

    def _question(self, id: str) -> Question:
        if question := self._session.collection.storage.user_data.questions.stored(id):
            return question
        raise CrosscutError(f"{id} has been deleted or renamed")

    def _shown_name(self, question: Question) -> tuple[str, str]:
        """What a rename changes: the name that an anchor was given, if no other anchor shares it, or else the id."""
        if isinstance(question, Anchor) and question.name:
            anchors = self._session.collection.queries.anchors()
            if [one for one in anchors if question.name in (one.name, one.id)] == [question]:
                return "name", question.name
        return "id", question.id

    def _correction(
        self, name: str, corrected: Span | str, done: Callable[[], None] | None = None, drop_grades: bool = False
    ) -> ConfirmScreen:
        plan = self._history.plan_replace(name, corrected, drop_grades)
        return self._confirm(plan, done, partial(self._correction, name, corrected, done, not drop_grades))

    def _confirm(
        self,
        plan: Plan,
        done: Callable[[], None] | None = None,
        other: Callable[[], ConfirmScreen] | None = None,
        heading: str = "",
    ) -> ConfirmScreen:
        def apply() -> None:
            self._session.actions.changed(self._history.apply(plan).id)
            if done:
                done()
            self._changed(plan.summary)

        return ConfirmScreen(heading or plan.summary, plan.effect, apply, other)

    def _replace_file(self, kind: str, name: str, typed: str) -> None:
        """A file may be large, so it is read in the background, both for the preview and for the change."""
        if not (path := typed_path(typed)).is_file():
            raise CrosscutError(f"there is no file {typed}")
        background = self._screen.background
        if background.is_running(IMPORT_JOB):
            raise CrosscutError("another file is still being imported")
        replacement = FileReplacement(self._session.collection.folder.root, kind, name, path)

        def ask(effect: str) -> None:
            self._say("")
            if self._screen.is_active:  # Otherwise the user has gone on to another dialogue, and may be typing.
                self._screen.app.push_screen(ConfirmScreen(replacement.summary, effect, partial(apply, effect)))

        def apply(effect: str) -> None:
            self._say(f"importing {path}…")
            background.start(IMPORT_JOB, lambda _: replacement.apply(effect), report)

        def report(change: int) -> None:
            self._session.actions.changed(change)
            self._changed(replacement.summary)

        self._say(f"reading {path}…")
        background.start("preview", lambda _: replacement.preview(), ask)
