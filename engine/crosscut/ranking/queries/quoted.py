"""Applies the quoted phrases of a search: which rows have them, and where they are said."""

from collections.abc import Sequence
from functools import lru_cache, partial

import numpy as np

from crosscut.base.vectors import Mask
from crosscut.domain.mentions import SAID
from crosscut.index.model import IndexedModel
from crosscut.index.occurrences import Occurrences
from crosscut.index.phrases import find_phrase
from crosscut.ranking.queries.sequences import LONGEST_GAP
from crosscut.ranking.scope import Scope
from crosscut.text.query_syntax import Step

_PHRASES_KEPT = 16


def occurrences(model: IndexedModel, phrase: str, source: str = SAID) -> Occurrences:
    """Returns where a quoted phrase occurs. The latest few are kept, since each hit of a search asks again."""
    text = model.timed_text(source)
    find = model.cache.get(("phrases", source), (), lambda: lru_cache(_PHRASES_KEPT)(partial(find_phrase, text)))
    return find(phrase)


def rows_saying(scope: Scope, step: Step, extra_seconds: float = 0.0, or_writing: bool = False) -> Mask:
    """Tells which rows say all of a step's phrases, and no part of one that it bans.

    With `or_writing`, a phrase also counts in any other text that the recipe searches, such as that on screen.
    A phrase that is cut belongs to the row in which it starts, so that it gives one hit. Any part of it is enough if
    the row must also have another phrase, or is one of a pool, whose spans must not depend on each other.
    """
    model = scope.model
    allowed = np.ones(len(scope.table), bool)
    if not (step.phrases or step.banned):
        return allowed
    windows = model.text.windows(scope.table, extra_seconds)
    any_part = len(step.phrases) > 1 or model is not model.whole or extra_seconds > 0
    for phrase in step.phrases:
        found = occurrences(model, phrase)
        said = found.touching(windows) if any_part else np.logical_or(*found.starting_in(windows))
        allowed &= said | _rows_writing(scope, phrase) if or_writing else said
    for phrase in step.banned:
        said = occurrences(model, phrase).touching(windows)
        allowed &= ~(said | _rows_writing(scope, phrase) if or_writing else said)
    return allowed


def _rows_writing(scope: Scope, phrase: str) -> Mask:
    written = np.zeros(len(scope.table), bool)
    for find in scope.phrase_finders:
        if (rows := find(scope, phrase)) is not None:
            written |= rows
    return written


def rows_cutting(scope: Scope, step: Step) -> Mask:
    """Tells which of the rows that have a step's phrases lack some of their words, which lie past a cut."""
    windows = scope.model.text.windows(scope.table)
    has_whole = np.ones(len(windows), bool)
    for phrase in step.phrases:
        has_whole &= occurrences(scope.model, phrase).starting_in(windows)[0]
    return rows_saying(scope, step) & ~has_whole


def rows_allowed(scope: Scope, steps: Sequence[Step]) -> Mask:
    """Tells which rows meet the phrases of every step. Those of a later step may be said a little later."""
    allowed = rows_saying(scope, steps[0], or_writing=True)
    for number, step in enumerate(steps[1:], 1):
        allowed &= rows_saying(scope, step, number * LONGEST_GAP, or_writing=True)
    return allowed
