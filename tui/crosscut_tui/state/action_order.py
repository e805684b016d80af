"""Remembers in which order the user gave grades and made changes, so that undo and redo follow that order."""

from typing import Literal

Verb = Literal["undo", "redo"]


class ActionOrder:
    """Two stacks of this visit's actions, one to undo and one to redo.

    An entry is the id of the step of the history that must be undone, or None for a grade or a note, since the
    collection itself knows which of those is next. Below the bottom of a stack lie the grades of earlier visits.
    """

    def __init__(self) -> None:
        self._stacks: dict[Verb, list[int | None]] = {"undo": [], "redo": []}

    def judged(self) -> None:
        self._add(None)

    def changed(self, id: int) -> None:
        self._add(id)

    def next_change(self, verb: Verb) -> int | None:
        """Returns the step of the history that this key should undo, or None if a grade is next."""
        return self._stacks[verb][-1] if self._stacks[verb] else None

    def done(self, verb: Verb, id: int | None = None) -> None:
        """Moves the next action to the other stack. `id` is the step of the history that has just reversed it."""
        self.skip(verb)
        self._stacks["redo" if verb == "undo" else "undo"].append(id)

    def skip(self, verb: Verb) -> None:
        """Forgets the next action, which cannot be reversed."""
        if self._stacks[verb]:
            self._stacks[verb].pop()

    def _add(self, action: int | None) -> None:
        self._stacks["undo"].append(action)
        self._stacks["redo"].clear()
