"""Deleting, renaming, correcting and moving what people made, and undoing it."""

import json
import sqlite3

import pytest

from crosscut import Anchor, Collection, CrosscutError, Span
from crosscut.domain.captions import IMPORTED, Caption
from crosscut.store.caption_store import CaptionStore, shelve_captions
from people_files import (
    TARGETS,
    anchors_file,
    apply_plan,
    empty,
    grades,
    names,
    run_file,
    state,
    write,
)


@pytest.mark.parametrize("kind", ["anchor", "topic", "run", "pool", "assessor", "recipe"])
def test_each_kind_is_deleted_and_renamed_as_planned_and_comes_back_exactly(collection, kind):
    history, before, name = collection.history, state(collection), names(collection, kind)[0]
    for plan in (history.plan_delete(kind, name), history.plan_rename(kind, name, "other")):
        assert state(collection) == before
        assert history.apply(plan).sentence == plan.sentence
        assert name not in names(collection, kind)
        for expected in (before, state(collection), before):
            history.undo()
            assert state(collection) == expected


def test_a_deleted_anchor_leaves_the_qrels_the_agreement_the_pools_and_the_runs(collection):
    assert collection.history.items("anchors")[0].counts == {"grades": 3, "assessors": 2, "marks": 1, "pools": 1}
    assert collection.grading.agreement().pairs
    assert apply_plan(collection, "delete", "anchor", "a1").sentence == (
        "delete the anchor a1: removes 1 anchor, 3 grades (2 by ann and 1 by bob), 1 mark by bob, "
        "targets in the run theirs and targets in the pool first"
    )
    assert {qrel.query for qrel in collection.exchange.qrels()} == {"a2", "t1"}
    assert not collection.grading.agreement().pairs
    assert list(collection.study.pool("first").targets) == ["a2", "t1"]
    assert list(collection.study.source("theirs").results) == ["a2"]


def test_deletions_from_one_pool_are_undone_in_any_order(collection):
    before = collection.study.pool("first")
    first, second = (apply_plan(collection, "delete", "anchor", id) for id in ("a1", "a2"))
    collection.history.undo(first.id)
    assert set(collection.study.pool("first").targets) == {"a1", "t1"}
    collection.history.undo(second.id)
    assert collection.study.pool("first") == before


def test_a_withdrawn_run_takes_from_a_pool_what_no_other_source_gives(stored, tmp_path):
    anchor = stored.queries.anchors()[1]
    best, own = stored.link(anchor, 1).hits[0].span, Span("fruit_orchard", 1, 2)
    lines = [
        f"{anchor.id} Q0 {one.video} 0.{round(one.start):02} 0.{round(one.end):02} 1 1 theirs" for one in (best, own)
    ]
    stored.exchange.import_run(write(tmp_path / "theirs.run", lines))
    expected = stored.study.make_pool("without", ["default"], 2)
    pools = {
        name: stored.study.make_pool(name, [*more, "theirs"], 2) for name, more in [("both", ["default"]), ("one", [])]
    }
    assert own in pools["both"].targets[anchor.id] and best in pools["one"].targets[anchor.id]
    assert "takes 1 target that no other source gives" in apply_plan(stored, "delete", "import", "theirs.run").effect
    assert stored.study.pool("both") == expected and "one" not in names(stored, "pool")
    stored.history.undo()
    assert {name: stored.study.pool(name) for name in pools} == pools


def test_an_unknown_name_gets_the_nearest(collection):
    with pytest.raises(CrosscutError, match="did you mean theirs"):
        collection.history.plan_delete("run", "Thiers")


@pytest.mark.parametrize(
    "rename",
    [("anchor", "a1", "t1"), ("anchor", "a1", "a@0-9"), ("run", "theirs", "wordy"), ("recipe", "wordy", "bidnn")],
)
def test_a_name_that_means_something_else_is_refused(collection, rename):
    with pytest.raises(CrosscutError, match=r"already|id of the span"):
        collection.history.plan_rename(*rename)


def test_a_plan_is_refused_once_it_would_affect_more_than_it_said(collection):
    plan = collection.history.plan_delete("anchor", "a2")
    with Collection(collection.folder.root) as other:
        other.assessor("bob").judge(other.queries.anchors()[1], TARGETS[3], 1)
    with pytest.raises(CrosscutError, match=r"worked meanwhile.*1 by bob"):
        collection.history.apply(plan)
    assert "a2" in names(collection, "anchor")


def test_withdrawing_an_import_keeps_the_grades_given_since(collection):
    collection.assessor("ann").judge(collection.queries.anchors()[0], TARGETS[1], 2)
    collection.assessor("ann").judge(collection.queries.anchors()[1], TARGETS[0], 0)
    collection.assessor("ann").undo()  # back to the imported grade, which must go with the import
    apply_plan(collection, "delete", "import", "ann.txt")
    assert grades(collection) == {("ann", "a1", 1): 2, ("bob", "a1", 0): 2}
    assert "a1 got 2 grades" in apply_plan(collection, "delete", "import", "anchors.xml").effect
    assert names(collection, "anchor") == ["a1"] and "a2" not in collection.study.pool("first").targets


def test_an_import_is_withdrawn_after_its_anchor_and_its_assessor_were_renamed(collection):
    apply_plan(collection, "rename", "anchor", "a1", "intro")
    apply_plan(collection, "rename", "assessor", "ann", "anna")
    apply_plan(collection, "delete", "import", "ann.txt")
    assert grades(collection) == {("bob", "intro", 0): 2}


@pytest.mark.parametrize(("kind", "name"), [("anchor", "a1"), ("run", "theirs")])
def test_an_undo_is_refused_when_the_name_has_been_used_again(collection, tmp_path, kind, name):
    before, deletion = (names(collection, kind), grades(collection)), apply_plan(collection, "delete", kind, name)
    if kind == "anchor":
        collection.exchange.import_anchors(anchors_file(tmp_path / "new.xml", a1=7))
    else:
        collection.exchange.import_run(run_file(tmp_path / "new.run", t1=[4]))
    with pytest.raises(CrosscutError, match=f"there is another {kind} named"):
        collection.history.undo(deletion.id)
    apply_plan(collection, "rename", kind, name, "later")
    collection.history.undo(deletion.id)
    assert set(names(collection, kind)) == {*before[0], "later"} and grades(collection) == before[1]


def test_grades_do_not_come_back_for_an_anchor_that_was_deleted_since(collection):
    first, second = (
        apply_plan(collection, "delete", "assessor", "bob"),
        apply_plan(collection, "delete", "anchor", "a1"),
    )
    with pytest.raises(CrosscutError, match=f"undo change {second.id} "):
        collection.history.undo(first.id)


def test_an_open_explorer_loses_no_grade_to_a_rename_or_a_deletion(collection):
    a1, a2 = collection.queries.anchors()
    changes = [
        apply_plan(collection, "rename", "anchor", "a1", "intro"),
        apply_plan(collection, "delete", "anchor", "a2"),
    ]
    with Collection(collection.folder.root) as other:
        other.assessor("eve").judge(a1, TARGETS[4], 1)
        other.assessor("eve").judge(a2, TARGETS[5], 2)
    assert names(collection, "anchor") == ["intro", "a2"] and grades(collection)["eve", "intro", 4] == 1
    undone = [collection.history.undo(change.id) for change in changes]
    assert {("eve", "a1", 4), ("eve", "a2", 5), ("ann", "a2", 0)} <= grades(collection).keys()
    collection.history.undo(undone[0].id)
    assert grades(collection)["eve", "intro", 4] == 1


def test_an_assessors_undo_and_redo_stay_right_across_a_rename_and_a_move(tmp_path):
    collection, anchor = empty(tmp_path / "c"), Anchor("a1", Span("a", 0, 30))
    ann, root = collection.assessor("ann"), collection.assessor("root")
    ann.judge(anchor, TARGETS[0], 1)
    ann.judge(anchor, TARGETS[2], 1)
    root.judge(anchor, TARGETS[1], 2)
    root.judge(anchor, TARGETS[0], 0)
    root.undo()
    ann.undo()
    apply_plan(collection, "rename", "anchor", "a1", "x")
    apply_plan(collection, "move", "root", "ann")
    both = {("ann", "x", 0): 1, ("ann", "x", 1): 2}
    assert grades(collection) == both
    for step, expected in [(ann.undo, 1), (ann.undo, 0), (ann.redo, 1), (ann.redo, 2), (ann.redo, 3)]:
        assert step().query == "x" and len(grades(collection)) == expected
    assert grades(collection) == both | {("ann", "x", 2): 1}


def test_grades_move_for_one_query_or_one_import(collection):
    assert "bob has also judged 1 target" in apply_plan(collection, "move", "ann", "bob", query="a1").effect
    assert grades(collection) == {("bob", "a1", 0): 2, ("bob", "a1", 1): 0, ("ann", "a2", 0): 1, ("ann", "t1", 0): 2}
    collection.history.undo()
    collection.assessor("ann").judge(collection.queries.anchors()[1], TARGETS[3], 1)
    apply_plan(collection, "move", "ann", "gold", imported="ann.txt")
    assert [(item.name, item.counts["grades"]) for item in collection.history.items("assessor")] == [
        ("ann", 1),
        ("bob", 1),
        ("gold", 4),
    ]


def test_a_correction_keeps_or_drops_the_grades_and_an_automatic_id_follows(collection):
    collection.assessor("bob").judge(Span("a", 0, 10), TARGETS[0], 1)
    before = state(collection)
    assert "keeps 1 grade by bob" in apply_plan(collection, "replace", "a@0-10", Span("a", 2, 10)).effect
    assert (
        collection.queries.anchors()[-1] == Anchor.of(Span("a", 2, 10)) and grades(collection)["bob", "a@2-10", 0] == 1
    )
    collection.history.undo()
    assert "removes 1 grade by ann" in apply_plan(collection, "replace", "t1", "a lime", drop_grades=True).effect
    assert collection.queries.topics()[0].text == "a lime" and not collection.judgments("t1")
    collection.history.undo()
    assert state(collection) == before


@pytest.mark.parametrize(
    ("span", "cause"), [(Span("fruit_citrus", 0, 500), "ends at 0:56"), (Span("x", 0, 5), "no video")]
)
def test_a_corrected_span_must_lie_in_a_video(stored, span, cause):
    with pytest.raises(CrosscutError, match=cause):
        stored.history.plan_replace("violins", span)


def test_a_removed_videos_captions_leave_the_history_even_after_they_were_withdrawn(topics):
    video, user_data = topics.status()[0].name, topics.storage.user_data
    CaptionStore(topics.folder).database.close()
    with user_data.changes.recording("import captions"):
        shelve_captions(user_data, [Caption(Span(video, 0, 5), IMPORTED, "a secret")])
    topics.history.undo()
    assert "a secret" in topics.exchange.export_judgments()
    topics.remove(video)
    assert b"a secret" not in topics.folder.user_data.read_bytes()


def test_a_recording_is_one_step_and_what_is_forgotten_leaves_the_file(tmp_path):
    collection = empty(tmp_path / "c")
    user_data = collection.storage.user_data
    with pytest.raises(ZeroDivisionError), user_data.changes.recording("fails"):
        user_data.captions.put("a", str(1 / 1))
        user_data.captions.put("b", str(1 / 0))
    with user_data.changes.recording("changes nothing"):
        user_data.captions.delete("a")
    with user_data.changes.recording("import captions") as step:
        for video, text in [("a", "draft"), ("a", "a secret"), ("b", "kept")]:
            user_data.captions.put(video, text)
    assert (
        [change.effect for change in collection.history.changes()] == [step.effect] == ["adds the captions of 2 videos"]
    )
    collection.history.undo()
    assert user_data.captions.all() == {} and b"a secret" in collection.folder.user_data.read_bytes()
    user_data.changes.forget("captions", {"a"})
    collection.history.undo()
    assert user_data.captions.all() == {"b": "kept"} and b"a secret" not in collection.folder.user_data.read_bytes()


def test_a_format_1_file_that_cannot_be_written_is_read_and_left_alone(stored, monkeypatch):
    connect, before = sqlite3.connect, stored.folder.user_data.read_bytes()

    def read_only(address, **options):
        """As SQLite opens a file without write permission. The tests may run as root, whom no mode stops."""
        return connect(address.replace("=rw", "=ro") if stored.folder.root.as_uri() in address else address, **options)

    monkeypatch.setattr(sqlite3, "connect", read_only)
    assert stored.judgments() and stored.history.changes() == [] and names(stored, "pool") == ["pool"]
    with pytest.raises(CrosscutError, match="readonly"):
        stored.assessor("first").judge(Span("a", 0, 5), TARGETS[0], 1)
    assert list(json.loads(stored.exchange.export_judgments())["models"]) == ["default"]
    assert stored.folder.user_data.read_bytes() == before
