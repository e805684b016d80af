"""Seeded random changes are undone exactly, and lose no grade."""

import random
from contextlib import suppress

import pytest

from crosscut import CrosscutError, Span
from people_files import (
    apply_plan,
    backup,
    names,
    state,
)


def random_change(collection, choose):
    kind = choose(["anchor", "anchor", "topic", "run", "pool", "assessor", "recipe", "import"])
    name, new = choose(names(collection, kind) or ["none"]), choose(["a1", "x", "y", "bob", "theirs"])
    verb, *arguments = choose(
        [
            ("delete", kind, name),
            ("rename", kind, name, new),
            ("replace", name, Span("a", choose(range(9)), 10)),
            ("undo", choose(collection.history.changes()).id),
            ("undo", choose(collection.history.changes()[-3:]).id),
        ]
    )
    return apply_plan(collection, verb, *arguments)


@pytest.mark.parametrize("seed", range(8))
def test_any_change_is_undone_exactly_and_no_older_backup_alters_the_result(collection, tmp_path, seed):
    choose, backups = random.Random(seed).choice, []
    with collection.storage.user_data.database.transaction():
        while len(backups) < 12:
            before, file = state(collection), backup(collection, tmp_path / f"{len(backups)}.json")
            try:
                change = random_change(collection, choose)
            except CrosscutError:
                assert state(collection) == before
                continue
            for expected in (before, state(collection)):
                collection.history.undo()
                assert state(collection) == expected, change.sentence
            backups.append(file)
    last = collection.exchange.export_judgments()
    for file in backups:
        assert collection.exchange.import_judgments(file) == 0
        assert collection.exchange.export_judgments() == last


@pytest.mark.parametrize("seed", range(8))
def test_no_undo_loses_a_grade_that_was_given_after_the_change(collection, seed):
    choose = random.Random(seed).choice
    with collection.storage.user_data.database.transaction():
        for number in range(25):
            with suppress(CrosscutError):
                random_change(collection, choose)
            question, target = (
                choose([*collection.queries.anchors(), *collection.queries.topics(), Span("a", 0, 5)]),
                Span("c", number, 99),
            )
            collection.assessor("eve").judge(question, target, 1)
            with suppress(CrosscutError):
                collection.history.undo(choose(collection.history.changes()).id)
            (kept,) = (one for one in collection.judgments() if one.target == target)
            assert (kept.grade, kept.assessor) == (1, "eve") and collection.storage.user_data.questions.stored(
                kept.query
            )
