"""`export judgments` as the one backup, and merging it into a collection that has changed since."""

import json

import pytest

from crosscut import Collection, CrosscutError, Recipe, Span
from crosscut.base import serial
from crosscut.domain.additions import ImportedVectors
from crosscut.domain.adhoc_settings import SearcherSettings
from crosscut.domain.captions import IMPORTED, Caption
from crosscut.domain.corrections import Correction, Place
from crosscut.domain.selects import Select
from crosscut.domain.settings import ModelSettings
from crosscut.formats.backup import Edit
from crosscut.store.caption_store import shelve_captions, shelved_captions
from crosscut.store.catalog import Choices
from crosscut.store.decisions import Decisions
from crosscut.store.user_data.archiving import SHELVES
from crosscut.store.user_data.corrections import correction_row
from crosscut.store.user_data.exports import ExportedTranscripts
from crosscut.store.user_data.rows import TABLES
from crosscut.store.user_data.shelves import Shelf
from material import ROOT
from people_files import TARGETS, Notes, anchors_file, backup, benchmark, empty, grades, state, write

CAPTION = Caption(Span("fruit_citrus", 0, 5), IMPORTED, "A lemon on a table.")


@pytest.fixture
def full(stored, tmp_path):
    """The stored collection, with one of every other kind of thing that people make."""
    user_data, history = stored.storage.user_data, stored.history
    stored.assessor("first").judge(stored.save_topic("a lemon", "t1"), Span("fruit_citrus", 0, 9), 2)
    stored.assessor("first").place = '{"anchor": "t1"}'
    stored.assessor("third").give_verdict(stored.queries.topic_for("a lemon"), Span("fruit_citrus", 0, 9), 1)
    stored.exchange.import_run(write(tmp_path / "a.run", ["t1 Q0 music_radio 0.00 0.30 1 1.0 theirs"]))
    stored.exchange.import_qrels(write(tmp_path / "gold.txt", ["t1 Q0 music_radio 0.00 0.30 1"]))
    with user_data.changes.recording("import shots and captions"):
        user_data.shots.put("fruit_citrus", serial.dump([(0.0, 20.0), (20.0, 55.0)]).decode())
        shelve_captions(user_data, [CAPTION])
    user_data.selects.put(Select("1", "lemons", Span("fruit_citrus", 1, 4), "peel", "for the opening"))
    correction = Correction("fruit_citrus", "1", 1, "lime", "lemon", True, (Place(1.0, 1.5, "a ", " tree"),))
    user_data.rows.write([Edit("corrections", None, correction_row(correction))])
    ExportedTranscripts(user_data).add("fruit_citrus", b"a lemon")
    user_data.rows.write([Edit("fields", None, ("fruit_citrus", "title", '["Lemons"]'))])
    user_data.names.put("ANDI", "names.txt")
    Decisions(user_data).set_choices("fruit_citrus", Choices(tmp_path, 2, "fr"))
    Decisions(user_data).set_settings("wide", ModelSettings().changed(hidden=2000))
    user_data.searchers.put("w2vv", serial.dump(SearcherSettings(features=("wide",))).decode())
    user_data.channels.put("mine", serial.dump(ImportedVectors("a" * 64, "mine.npz", 3, 8)).decode())
    stored.labels.import_file(write(tmp_path / "kinds.csv", ["video,label", "fruit_citrus,fruit"]))
    user_data.studies.put("first", "crosscut_study = 1\n")
    stored.recipes.save(Recipe("widely", model="wide"))
    user_data.identities.register("gone", "0" * 32, 9.0)
    user_data.identities.set_removed("gone", True)
    history.apply(history.plan_rename("topic", "t1", "lemon"))
    history.apply(history.plan_delete("anchor", "violins"))
    return stored


def test_every_shelf_is_in_the_history_and_the_backup(full):
    shelves = {shelf._kind for shelf in vars(full.storage.user_data).values() if isinstance(shelf, Shelf)}
    assert shelves == set(SHELVES) == {name for name, table in TABLES.items() if not table.columns}
    assert [key for key, value in json.loads(full.exchange.export_judgments()).items() if not value] == []


@pytest.mark.parametrize("kept", [None, 0, 1, 100, 20_000])
def test_all_that_people_made_is_restored_in_place_from_the_export_alone(full, tmp_path, cli, kept):
    file, user_data, root = backup(full, tmp_path / "backup.json"), full.folder.user_data, full.folder.root
    full.close()
    damaged = user_data.read_bytes()[:kept]
    user_data.unlink() if kept is None else user_data.write_bytes(damaged)
    assert "`crosscut import judgments BACKUP`" in cli("export", "qrels", "-c", root, status=2).err
    assert "restored people.sqlite" in cli("import", "judgments", file, "-c", root).err
    assert cli("export", "judgments", "-c", root).out == file.read_text()
    assert [path.read_bytes() for path in root.glob("people.sqlite.damaged-*")] == ([] if kept is None else [damaged])
    cli("undo", "-c", root)
    assert (
        "violins" in [anchor.name for anchor in full.queries.anchors()] and full.link(Span("fruit_citrus", 0, 30)).hits
    )


def test_a_bad_backup_leaves_a_damaged_file_where_it_is(stored, tmp_path):
    stored.folder.user_data.write_bytes(b"not a database" * 100)
    with pytest.raises(CrosscutError, match="not an export"):
        stored.exchange.import_judgments(write(tmp_path / "bad.json", ['{"crosscut_judgments": "x"}']))
    assert [path.name for path in stored.folder.root.glob("people*")] == ["people.sqlite"]


def test_a_backup_fills_a_new_collection_and_can_be_withdrawn_and_imported_again(full, tmp_path):
    file, other = backup(full, tmp_path / "backup.json"), empty(tmp_path / "other")
    other.exchange.import_judgments(file)
    assert other.exchange.export_judgments() == file.read_text()
    other.history.undo()
    assert not (
        other.judgments()
        or other.queries.anchors()
        or other.storage.user_data.captions.all()
        or other.storage.user_data.models.all()
    )
    other.exchange.import_judgments(file)
    assert state(other) == state(full)


def test_version_1_still_imports(stored, tmp_path):
    other = empty(tmp_path / "other")
    assert other.exchange.import_judgments(ROOT / "tests/fixtures/format1.json") == 7
    assert (other.judgments(), other.study.pool("pool")) == (stored.judgments(), stored.study.pool("pool"))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"crosscut_judgments": 2', '"sonnets": [], "crosscut_judgments": 3', "newer Crosscut: upgrade"),
        ('"crosscut_judgments": 2', '"sonnets": [], "crosscut_judgments": 2', "sonnets: an unknown key"),
        ('"liked"', '"weight": 2, "liked"', "marks.0.weight: an unknown key"),
        ('"hidden"', '"layers": 3, "hidden"', "training.layers: an unknown key"),
        ('"table": "shots"', '"table": "sonnets"', "does not know"),
        ('"table": "shots"', '"table": "anchors"', "not valid"),
    ],
)
def test_what_cannot_be_read_whole_is_refused(full, tmp_path, old, new, cause):
    other = empty(tmp_path / "other")
    before = other.exchange.export_judgments()
    with pytest.raises(CrosscutError, match=cause):
        other.exchange.import_judgments(
            write(tmp_path / "x.json", [full.exchange.export_judgments().replace(old, new)])
        )
    assert other.exchange.export_judgments() == before


def test_videos_are_matched_by_content_and_nothing_here_is_overwritten(full, tmp_path):
    theirs = full.exchange.export_judgments().replace("fruit_citrus", "lemons").replace("on a table", "in a bowl")
    theirs = theirs.replace('"hidden": 2000', '"hidden": 3000').replace('"fr"', '"de"')
    file, decisions = write(tmp_path / "theirs.json", [theirs]), Decisions(full.storage.user_data)
    for _ in range(2):
        full.exchange.import_judgments(file)
        assert [(one.span, one.text[8:]) for one in shelved_captions(full.storage.user_data)] == [
            (CAPTION.span, "on a table."),
            (CAPTION.span, "in a bowl."),
        ]
        assert {video: one.language for video, one in decisions.choices().items()} == {"fruit_citrus": "fr"}
        hidden = {name: one.training.hidden for name, one in decisions.settings().items() if name != "default"}
        assert hidden == {"wide": 2000, "wide-2": 3000}
        models = {name: full.recipes.get(name).model for name in full.storage.user_data.recipes.names()}
        assert models == {"wordy": "default", "widely": "wide", "widely-2": "wide-2"}


def test_the_history_of_a_backup_follows_the_videos_names(full, tmp_path):
    other = empty(tmp_path / "other")
    content = {video: content for content, video in full.storage.user_data.identities.by_content().items()}[
        "music_strings"
    ]
    other.storage.user_data.identities.register("strings", content, 54.0)
    other.exchange.import_judgments(backup(full, tmp_path / "backup.json"))
    other.history.undo(next(one.id for one in other.history.changes() if one.kind == "delete"))
    assert other.queries.anchors()[-1].id == "strings@5-25" and "strings@5-25" in other.study.pool("pool").targets


def test_a_removed_videos_captions_do_not_return_with_a_backup(full, tmp_path):
    file, other = backup(full, tmp_path / "backup.json"), empty(tmp_path / "other")
    content = {video: content for content, video in full.storage.user_data.identities.by_content().items()}[
        "fruit_citrus"
    ]
    other.storage.user_data.identities.register("fruit_citrus", content, 55.8)
    other.storage.user_data.identities.set_removed("fruit_citrus", True)
    other.exchange.import_judgments(file)
    assert CAPTION.text in file.read_text() and CAPTION.text not in other.exchange.export_judgments()


def test_a_colleagues_copy_brings_its_new_grades_and_undoes_no_deletion_or_rename(tmp_path):
    ours = benchmark(tmp_path)
    theirs = Collection(tmp_path / "theirs", progress=Notes())
    theirs.exchange.import_judgments(backup(ours, tmp_path / "ours.json"))
    for anchor in theirs.queries.anchors():
        theirs.assessor("eve").judge(anchor, TARGETS[5], 1)
    history = ours.history
    for plan in (history.plan_rename("anchor", "a1", "x"), history.plan_delete("anchor", "a2")):
        history.apply(plan)
    history.apply(history.plan_delete("topic", "t1"))
    before = grades(ours)
    assert ours.exchange.import_judgments(backup(theirs, tmp_path / "theirs.json")) == 2
    assert grades(ours) == before | {("eve", "x", 5): 1, ("eve", "a2", 5): 1}
    assert [topic.id for topic in ours.queries.topics()] == ["t2"] and ours.storage.user_data.pools.names() == ["first"]
    assert "the deleted anchor a2 is back" in ours.progress.text and "1 topic, 2 grades by ann" in ours.progress.text
    # The other way round, a merge deletes and doubles no anchor.
    theirs.exchange.import_judgments(backup(ours, tmp_path / "ours.json"))
    assert [one.id for one in [*theirs.queries.anchors(), *theirs.queries.topics()]] == ["a1", "a2", "t1", "t2"]
    assert "not made here: delete the topic t1" in theirs.progress.text


def test_another_anchor_of_the_same_id_comes_in_under_a_free_one(tmp_path):
    ours, theirs = benchmark(tmp_path), empty(tmp_path / "theirs")
    (anchor,) = theirs.exchange.import_anchors(anchors_file(tmp_path / "other.xml", a1=9))
    theirs.assessor("eve").judge(anchor, TARGETS[0], 0)
    before = state(ours)
    ours.exchange.import_judgments(backup(theirs, tmp_path / "theirs.json"))
    assert grades(ours)["eve", "a1-2", 0] == 0 and ours.queries.anchors()[-1].span == anchor.span
    ours.history.undo()
    assert state(ours) == before
