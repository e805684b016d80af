"""Remembers in which order the user gave grades and made changes, so that undo and redo follow that order."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Literal

from crosscut import Span

Verb = Literal["undo", "redo"]


@dataclass(frozen=True, slots=True)
class Action:
    """What one press of the undo key reverses: a step of the history, or else some steps of judging.

    The collection itself knows which steps of judging are next, so their number is enough.
    """

    change: int | None = None  # the id of the step of the history
    steps: int = 1
    graded: tuple[str, Span] | None = None  # the anchor's id and the target, if this is a single grade


class ActionOrder:
    """Two stacks of this visit's actions, one to undo and one to redo. Below them lie the grades of earlier visits."""

    def __init__(self) -> None:
        self._stacks: dict[Verb, list[Action]] = {"undo": [], "redo": []}

    def graded(self, anchor: str, target: Span) -> None:
        self._add(Action(graded=(anchor, target)))

    def noted(self) -> None:
        self._add(Action())

    def finished_page(self, anchor: str, page: Collection[Span], steps: int) -> None:
        """Joins the `steps` that graded the rest of a page to the grades that were just given on that page."""
        done, on_page = self._stacks["undo"], {(anchor, target) for target in page}
        while done and done[-1].graded in on_page:
            steps += done.pop().steps
        if steps:
            self._add(Action(steps=steps))

    def changed(self, id: int) -> None:
        self._add(Action(change=id))

    def forget(self, change: int) -> None:
        """Drops a step of the history that has been undone in another way."""
        self._stacks["undo"] = [action for action in self._stacks["undo"] if action.change != change]

    def next(self, verb: Verb) -> Action:
        return self._stacks[verb][-1] if self._stacks[verb] else Action()

    def done(self, verb: Verb, change: int | None = None) -> None:
        """Moves the next action to the other stack. `change` is the step of the history that has just reversed it."""
        action = replace(self.next(verb), change=change)
        self.skip(verb)
        self._stacks["redo" if verb == "undo" else "undo"].append(action)

    def skip(self, verb: Verb) -> None:
        """Forgets the next action, which cannot be reversed."""
        if self._stacks[verb]:
            self._stacks[verb].pop()

    def _add(self, action: Action) -> None:
        self._stacks["undo"].append(action)
        self._stacks["redo"].clear()
