"""A newer backup brings its changes to the selects, fields and corrections that a collection has already."""

from dataclasses import replace

import pytest

from crosscut import Span
from crosscut.domain.corrections import Correction, Place
from crosscut.domain.selects import Select
from crosscut.formats.backup import Edit
from crosscut.store.user_data.changes import Draft
from crosscut.store.user_data.corrections import correction_row
from people_files import backup, empty, state


def send(source, target):
    target.progress.text = ""
    target.exchange.import_judgments(backup(source, source.folder.root.parent / "backup.json"))
    return target.progress.text


def trim(collection, name, end):
    with collection.storage.user_data.changes.recording("trim", "select"):
        collection.storage.user_data.selects.put(replace(collection.selects.find(name), span=Span("v", 1, end)))


def note(collection, name, text):
    collection.selects.note(collection.selects.find(name), text)


def set_field(collection, name, text):
    user_data = collection.storage.user_data
    edit = Edit("fields", user_data.rows.by_key("fields").get(("v", name)), ("v", name, f'["{text}"]'))
    user_data.changes.commit(Draft("import catalogue", "import", [edit]))


@pytest.fixture
def pair(tmp_path):
    """Two collections that agree on three selects, two fields and a correction, which is the latest step."""
    with empty(tmp_path / "a") as a, empty(tmp_path / "b") as b:
        user_data = a.storage.user_data
        user_data.identities.register("v", "0" * 32, 60.0)
        with user_data.changes.recording("keep", "select"):
            for place, name in enumerate("xyz"):
                user_data.selects.put(Select(name, "bin", Span("v", 1, 2), name, place=place))
        set_field(a, "title", "Lemons")
        set_field(a, "series", "Fruit")
        correction = Correction("v", "1", 1, "lime", "lemon", True, (Place(1.0, 1.5, "a ", " tree"),))
        user_data.changes.commit(Draft("correct", "correct", [Edit("corrections", None, correction_row(correction))]))
        assert "adds 3 selects, 1 correction of words in 1 video and 2 catalogue fields" in send(a, b)
        yield a, b


def test_what_only_the_backup_changed_arrives_and_can_be_undone(pair, tmp_path):
    a, b = pair
    before, older = state(b), backup(a, tmp_path / "older.json")
    a.history.undo()
    trim(a, "x", 3)
    note(a, "x", "later")
    a.selects.move(a.selects.find("y"), 1)
    a.selects.remove(a.selects.find("z"))
    set_field(a, "title", "Limes")
    assert "removes 1 select and 1 correction of words in 1 video; changes 2 selects and 1 catalogue" in send(a, b)
    assert state(b) == state(a) != before
    b.history.undo()
    assert state(b) == before
    send(b, a)
    send(a, b)
    b.exchange.import_judgments(older)
    assert state(b) == state(a) != before
    assert send(a, b) == send(b, a) == "the import changes nothing\n"


def test_changes_to_different_parts_are_combined_both_ways(pair):
    a, b = pair
    trim(a, "x", 3)
    note(b, "x", "mine")
    assert "not taken" not in send(a, b) + send(b, a)
    assert state(a) == state(b) and (a.selects.find("x").span.end, a.selects.find("x").note) == (3, "mine")


def test_a_select_that_was_combined_and_then_removed_stays_removed(pair):
    a, b = pair
    trim(a, "x", 3)
    note(b, "x", "mine")
    send(a, b)
    b.selects.remove(b.selects.find("x"))
    send(a, b)
    assert [one.name for one in b.selects.all()] == ["y", "z"]


def test_what_both_changed_stays_and_the_other_value_is_shown(pair):
    a, b = pair
    for collection, end, text, moved in ((a, 3, "theirs", "z"), (b, 4, "ours", "y")):
        trim(collection, "x", end)
        note(collection, "y", text)
        set_field(collection, "title", text)
        collection.selects.move(collection.selects.find(moved), 1)
    note(a, "x", "arrives")
    set_field(a, "series", "Citrus")
    a.selects.remove(a.selects.find("z"))
    note(b, "z", "wanted")
    said = send(a, b)
    for part in ("ends 1.000-3.000 s", "the note 'theirs'", "has 'theirs'", "removes it", "reordered both"):
        assert part in said
    kept = [(one.name, one.span.end, one.note) for one in b.selects.all()]
    assert kept == [("y", 2, "ours"), ("x", 4, "arrives"), ("z", 2, "wanted")]
    assert b.storage.user_data.fields.of("v") == {"title": ("ours",), "series": ("Citrus",)}
    assert "changes nothing" in send(a, b)


def test_a_colleague_who_withdraws_an_import_removes_nothing_here(pair):
    a, b = pair
    before = state(a)
    b.history.undo()
    send(b, a)
    assert state(a) == before
