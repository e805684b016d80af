"""Deleting, renaming, correcting and moving what people made, and undoing it."""

import json

import pytest

from crosscut import Collection, CrosscutError


def state(collection):
    """All that people made, without the history of changes."""
    archive = json.loads(collection.exchange.export_judgments())
    archive.pop("changes", None)
    return json.dumps(archive)


def test_each_kind_is_deleted_and_renamed_as_planned_and_comes_back_exactly(stored, tmp_path):
    stored.save_topic("a lemon", "t1")
    (tmp_path / "a.run").write_text("fruit_citrus@0-32.858 Q0 music_radio 0.00 0.30 1 1.0 theirs\n")
    stored.exchange.import_run(tmp_path / "a.run")
    history, before = stored.history, state(stored)
    for kind in ("anchor", "topic", "run", "pool", "assessor", "recipe"):
        name = history.items(kind)[0].name
        for plan in (history.plan_delete(kind, name), history.plan_rename(kind, name, "other")):
            assert state(stored) == before
            assert history.apply(plan).sentence == plan.sentence
            assert name not in [item.name for item in history.items(kind)]
            after = state(stored)
            history.undo()
            assert state(stored) == before
            history.undo()
            assert state(stored) == after
            history.undo()


def test_an_unknown_name_gets_the_nearest(stored):
    with pytest.raises(CrosscutError, match="did you mean first"):
        Collection(stored.folder.root).history.plan_delete("assessor", "frist")
