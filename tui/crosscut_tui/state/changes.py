"""Works out what became of things that the explorer remembers, after they were renamed, corrected or deleted."""

from collections.abc import Iterable
from dataclasses import replace

from crosscut import Anchor, Collection, Recipe, Topic
from crosscut.domain.judging import Question
from crosscut_tui.state.place import Location, Place


class ChangesSince:
    """The steps of the collection's history after the one numbered `version`."""

    def __init__(self, collection: Collection, version: int) -> None:
        self._collection = collection
        history = collection.history
        self.version = history.version
        self._changes = [] if version == self.version else [one for one in history.changes() if one.id > version]

    def new_name(self, kind: str, name: str) -> str:
        for change in self._changes:
            for rename in change.renames:
                if (rename.kind, rename.old) == (kind, name):
                    name = rename.new
        return name

    def question(self, old: Question) -> Question | None:
        """An anchor or a topic as it is now, or None if it was deleted."""
        stored = self._collection.storage.user_data.questions.stored(self.new_name("query", old.id))
        if type(stored) is type(old):
            return stored
        # A plain segment or a search has an automatic id, and need never have been stored.
        is_automatic = old == (Anchor.of(old.span) if isinstance(old, Anchor) else Topic.of(old.text))
        return question_like(self._collection, old) if is_automatic else None

    def locations(self, old: Iterable[Location]) -> list[Location]:
        """Those whose anchor was deleted are left out."""
        if not self._changes:
            return list(old)
        return [
            replace(one, anchor=anchor, pool=self.new_name("pool", one.pool))
            for one in old
            if (anchor := self.question(one.anchor))
        ]

    def recipe(self, old: Recipe) -> Recipe:
        return replace(old, name=self.new_name("recipe", old.name))

    def place(self, old: Place) -> Place:
        last = self.locations([old.stop] if old.stop else [])
        return replace(
            old,
            stop=last[0] if last else None,
            trail=tuple(self.locations(old.trail)),
            recipe=self.recipe(old.recipe),
            baseline=self.recipe(old.baseline),
            pool=self.new_name("pool", old.pool),
        )

    def assessor(self, name: str) -> str:
        """The assessor to whom the last of this one's grades have been moved, or else the same name."""
        moves = [change for change in self._changes if change.kind in ("move", "undo") and not change.undone_by]
        if not moves or has_grades(self._collection, name):
            return name
        for change in moves:
            name = self._collection.history.receiver(change, name) or name
        return name


def has_grades(collection: Collection, assessor: str) -> bool:
    return any(name == assessor for _, name, _ in collection.storage.user_data.judgments.grade_counts())


def question_like(collection: Collection, question: Question) -> Question:
    """The anchor or topic under which a grade for the same span or text would be filed now."""
    if isinstance(question, Anchor):
        return collection.queries.anchor_at(question.span)
    return collection.queries.topic_for(question.text)


def subject(question: Question) -> object:
    """An anchor's span or a topic's text. A rename keeps it, and a correction changes it."""
    return question.span if isinstance(question, Anchor) else question.text


def kind_of(question: Question) -> str:
    return "anchor" if isinstance(question, Anchor) else "topic"


def title(question: Question) -> str:
    """The name that the user gave to an anchor, or else the id."""
    return question.name if isinstance(question, Anchor) and question.name else question.id
