"""Deleting, renaming, correcting and moving what people made, and undoing it."""

import json
import random
import sqlite3
from contextlib import suppress

import pytest

from crosscut import Anchor, Collection, CrosscutError, Span
from crosscut.domain.captions import IMPORTED, Caption
from crosscut.evaluation.agreement import agreements
from crosscut.store.caption_store import CaptionStore, shelve_captions
from people_files import TARGETS, anchors_file, backup, benchmark, empty, grades, qrels_file, run_file, state, write


@pytest.fixture
def collection(tmp_path):
    with benchmark(tmp_path) as collection:
        yield collection


def apply_plan(collection, verb, *arguments, **options):
    return collection.history.apply(getattr(collection.history, f"plan_{verb}")(*arguments, **options))


def names(collection, kind):
    return [item.name for item in collection.history.items(kind)]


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
    assert agreements(collection.judgments())
    assert apply_plan(collection, "delete", "anchor", "a1").sentence == (
        "delete the anchor a1: removes 1 anchor, 3 grades (2 by ann and 1 by bob), 1 mark by bob, "
        "targets in the run theirs and targets in the pool first"
    )
    assert {qrel.query for qrel in collection.exchange.qrels()} == {"a2", "t1"}
    assert not agreements(collection.judgments())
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


def test_a_corrected_file_is_refused_unless_it_is_to_replace(collection, tmp_path):
    exchange, before = collection.exchange, state(collection)
    for call, file in [
        (exchange.import_anchors, anchors_file(tmp_path / "anchors.xml", a1=5, a3=6)),
        (exchange.import_topics, write(tmp_path / "topics.tsv", ["t1\ta lime"])),
        (exchange.import_run, run_file(tmp_path / "theirs.run", a2=[3])),
    ]:
        with pytest.raises(CrosscutError, match="--replace"):
            call(file)
        assert state(collection) == before
        call(file, replace=True)
        assert state(collection) != before and len(grades(collection)) == 5
        collection.history.undo()
        assert state(collection) == before
    assert "replaced a1; keeps 3 grades" in collection.progress.text


def test_two_qrels_files_of_one_name_are_two_assessors_even_if_they_agree(tmp_path):
    collection = empty(tmp_path / "c")
    given = {"ann": [1], "bob": [0], "eve": [1]}
    files = [qrels_file(tmp_path / name / "qrels.txt", a1=own) for name, own in given.items()]
    for file in files * 2:
        assert collection.exchange.import_qrels(file) == 1
    assert grades(collection) == {
        ("qrels.txt", "a1", 0): 1,
        ("bob/qrels.txt", "a1", 0): 0,
        ("eve/qrels.txt", "a1", 0): 1,
    }
    files[0].parent.rename(tmp_path / "moved")
    collection.exchange.import_qrels(tmp_path / "moved/qrels.txt")
    assert len(collection.history.changes()) == 3


def test_a_corrected_qrels_file_replaces_its_own_grades_and_none_given_by_hand(collection, tmp_path):
    collection.assessor("ann").judge(collection.queries.anchors()[0], TARGETS[1], 2)
    apply_plan(collection, "rename", "anchor", "a1", "x")
    apply_plan(collection, "rename", "assessor", "ann", "anna")
    before = state(collection)
    collection.exchange.import_qrels(tmp_path / "ann.txt")
    assert state(collection) == before
    collection.exchange.import_qrels(qrels_file(tmp_path / "ann.txt", a1=[0, 1, 1], a2=[1]))
    assert "anna: 2 changed, 1 added and 1 removed" in collection.progress.text
    assert {key[1:]: grade for key, grade in grades(collection).items() if key[0] == "anna"} == {
        ("x", 0): 0,
        ("x", 1): 2,
        ("x", 2): 1,
        ("a2", 0): 1,
    }
    collection.history.undo()
    assert state(collection) == before


def test_a_named_assessor_gathers_files_unless_one_is_to_replace(collection, tmp_path):
    file = qrels_file(tmp_path / "more.txt", a1=[2], t2=[1])
    collection.exchange.import_qrels(file, "ann")
    assert "changed 1 grade of ann" in collection.progress.text and len(grades(collection)) == 6
    collection.exchange.import_qrels(file, "ann", replace=True)
    assert grades(collection) == {("ann", "a1", 0): 2, ("ann", "t2", 0): 1, ("bob", "a1", 0): 2}


def test_grades_that_format_1_imported_are_recognised_and_can_be_withdrawn(tmp_path):
    collection = empty(tmp_path / "c")
    collection.storage.user_data.judgments.record("a1", TARGETS[0], "qrels.txt", 1, action="import")
    collection.exchange.import_qrels(qrels_file(tmp_path / "ann/qrels.txt", a1=[1]))
    collection.exchange.import_qrels(qrels_file(tmp_path / "bob/qrels.txt", a1=[0]))
    assert names(collection, "assessor") == ["bob/qrels.txt", "qrels.txt"]
    apply_plan(collection, "delete", "assessor", "qrels.txt")
    assert grades(collection) == {("bob/qrels.txt", "a1", 0): 0}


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


@pytest.mark.parametrize("assessor", [None, "ann"])
def test_a_qrels_file_whose_times_were_all_corrected_replaces_its_grades(tmp_path, assessor):
    collection, file = empty(tmp_path / "c"), tmp_path / "qrels.txt"
    collection.exchange.import_qrels(write(file, ["a1 Q0 b 0.00 0.03 1"]), assessor)
    collection.exchange.import_qrels(write(file, ["other Q0 b 0.00 0.30 2"]), assessor)  # a path that is used again
    collection.exchange.import_qrels(write(file, ["a1 Q0 b 0.00 0.30 1"]), assessor)
    held = grades(collection)
    assert held.pop((assessor or "qrels.txt", "a1", 0)) == 1 and [key[1] for key in held] == ["other"]
    assert "1 added and 1 removed" in collection.progress.text
    collection.history.undo()
    assert [one.target.end for one in collection.judgments("a1")] == [3]


def test_a_grade_that_was_given_again_outlasts_the_withdrawal_of_its_first_import(collection, tmp_path):
    collection.exchange.import_qrels(qrels_file(tmp_path / "more.txt", a2=[1, 2]), "ann")
    collection.assessor("ann").judge(collection.queries.anchors()[0], TARGETS[1], 0)
    apply_plan(collection, "delete", "import", "ann.txt")
    assert grades(collection) == {("ann", "a2", 0): 1, ("ann", "a2", 1): 2, ("ann", "a1", 1): 0, ("bob", "a1", 0): 2}


@pytest.mark.parametrize("separator", [",", "\t", " ", ";"])
def test_a_qrels_table_of_several_assessors_is_refused_and_one_of_a_single_assessor_is_read(tmp_path, separator):
    collection = empty(tmp_path / "c")
    rows = ["query video start end grade Assessor", "a1 b 0.00 0.30 0 ann", "a1 b 0.00 0.30 2 bob"]
    rows = [row.replace(" ", separator) for row in rows]
    with pytest.raises(CrosscutError, match=r"names 2 assessors .*ann.*bob"):
        collection.exchange.import_qrels(write(tmp_path / "both.csv", rows))
    collection.exchange.import_qrels(write(tmp_path / "ann.csv", rows[:2]), "ann")
    assert grades(collection) == {("ann", "a1", 0): 0}


def test_a_corrected_captions_file_replaces_its_own_captions_in_one_step(topics, tmp_path):
    def imported(file, video, *texts):
        topics.import_captions(write(tmp_path / file, (json.dumps({"video": video, "caption": one}) for one in texts)))
        return {caption.text for caption in topics.captions()}

    imported("other.jsonl", "t0_00000", "a boat")
    imported("captions.jsonl", "t0_00000", "ice", "snwo")
    before = imported("captions.jsonl", "t0_00006", "rock")  # the same path, used for another video
    assert before == {"a boat", "ice", "snwo", "rock"}
    assert imported("captions.jsonl", "t0_00000", "ice", "snow") == {"a boat", "ice", "snow", "rock"}
    topics.history.undo()
    assert {caption.text for caption in topics.captions()} == before
