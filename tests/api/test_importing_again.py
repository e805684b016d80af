"""Whose grades an imported file holds, and what importing a corrected file replaces."""

import json

import pytest

from crosscut import CrosscutError
from people_files import (
    TARGETS,
    anchors_file,
    apply_plan,
    empty,
    grades,
    names,
    qrels_file,
    run_file,
    state,
    write,
)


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


def test_many_grades_are_stored_in_several_statements_and_undone_and_redone_whole(tmp_path):
    collection = empty(tmp_path / "c")
    lines = [f"v@0-5 Q0 other {minute}.00 {minute}.30 {minute % 3}" for minute in range(250)]
    collection.exchange.import_qrels(write(tmp_path / "many.qrels", lines))
    imported = collection.judgments()
    assert sorted((one.target.start, one.grade) for one in imported) == [(60 * n, n % 3) for n in range(250)]
    assert collection.history.changes()[-1].effect == "adds 1 anchor and 250 grades by many.qrels"
    collection.history.undo()
    assert not collection.judgments() and not collection.queries.anchors()
    collection.history.undo()
    assert collection.judgments() == imported
