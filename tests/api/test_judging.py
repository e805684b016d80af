import json
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crosscut import Anchor, Collection, CrosscutError, Span
from crosscut.domain.spans import clock, parse_time
from crosscut.evaluation.agreement import cohens_kappa
from crosscut.evaluation.grades import grade_of
from crosscut.evaluation.measures import measure
from material import ROOT

ANCHOR = Span("a", 0, 30)
TARGETS = [Span("b", 30 * i, 30 * i + 30) for i in range(12)]


def empty(folder):
    collection = Collection(folder)
    collection.storage.create()
    return collection


def grades(collection, assessor):
    return {one.target: one.grade for one in collection.judgments() if one.assessor == assessor}


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return empty(tmp_path_factory.mktemp("judging") / "collection")


@given(
    st.lists(
        st.one_of(st.sampled_from(["undo", "redo"]), st.tuples(st.integers(0, 2), st.integers(-1, 2))), max_size=15
    )
)
def test_undo_and_redo_behave_like_two_stacks(scratch, steps):
    past, now, future = [], {}, []
    with scratch.storage.user_data.database.transaction():
        scratch.storage.user_data.database.rows("DELETE FROM judgments")
        assessor = scratch.assessor("first")
        for step in steps:
            if step in ("undo", "redo"):
                source, other = (past, future) if step == "undo" else (future, past)
                assert (getattr(assessor, step)() is not None) == bool(source)
                if source:
                    other.append(now)
                    now = source.pop()
            else:
                assessor.judge(ANCHOR, TARGETS[step[0]], step[1])
                if now.get(TARGETS[step[0]]) != step[1]:
                    past, now, future = [*past, now], now | {TARGETS[step[0]]: step[1]}, []
            assert grades(scratch, "first") == now


def test_undo_survives_a_reconnect_touches_only_ones_own_and_keeps_the_history(tmp_path):
    with empty(tmp_path / "c") as collection:
        for name, grade in (("first", 1), ("first", 2), ("second", 0)):
            collection.assessor(name).judge(ANCHOR, TARGETS[0], grade)
    collection = Collection(tmp_path / "c")
    assert collection.assessor("first").undo().grade == 1
    assert (grades(collection, "first"), grades(collection, "second")) == ({TARGETS[0]: 1}, {TARGETS[0]: 0})
    assert [one.grade for one in collection.storage.user_data.judgments.history()] == [1, 2, 0, 1]


def test_a_note_and_a_grade_leave_each_other_alone(tmp_path):
    assessor = empty(tmp_path / "c").assessor("first")
    assessor.note(ANCHOR, TARGETS[0], "'; DROP TABLE judgments; --")
    assert assessor.judge(ANCHOR, TARGETS[0], 2).note == "'; DROP TABLE judgments; --"
    assert assessor.note(ANCHOR, TARGETS[0], "").grade == 2


def test_a_clock_that_is_set_back_does_not_bring_an_old_grade_back(tmp_path, monkeypatch):
    collection = empty(tmp_path / "c")
    collection.assessor("first").judge(ANCHOR, TARGETS[0], 0)
    monkeypatch.setattr("time.time_ns", lambda: 1000)
    collection.assessor("first").judge(ANCHOR, TARGETS[0], 2)
    assert grades(collection, "first") == {TARGETS[0]: 2}


def test_several_grades_become_their_lower_median(tmp_path):
    collection = empty(tmp_path / "c")
    for target, votes in zip(TARGETS, ([2, 0], [0, 2, 1], [-1, 2], [-1]), strict=False):
        for number, grade in enumerate(votes):
            collection.assessor(f"assessor{number}").judge(ANCHOR, target, grade)
    assert [(qrel.query, qrel.grade) for qrel in collection.exchange.qrels()] == [("a@0-30", g) for g in (0, 1, 2)]


def test_a_target_inherits_from_half_the_same_span_and_no_less():
    judged = {Span("b", 0, 30): 2, Span("b", 20, 50): 0}
    assert grade_of(Span("b", 0, 15), judged).inherited and grade_of(Span("b", 0, 15), judged).value == 2
    assert grade_of(Span("b", 12, 45), judged).value == 0
    assert grade_of(Span("b", 0, 14.9), judged) is None and grade_of(Span("c", 0, 30), judged) is None


def test_measures_credit_a_judged_span_once_and_keep_the_unjudged_apart():
    judged = {TARGETS[0]: 2, TARGETS[1]: 0, TARGETS[2]: 1, TARGETS[11]: 2}
    found = measure([Span("b", 0, 15), Span("b", 15, 30), TARGETS[1], TARGETS[5], TARGETS[2], TARGETS[6]], judged)
    assert (found.p5, found.open5, found.p10, found.open10) == (0.4, 0.2, 0.2, 0.2)
    assert found.judged == pytest.approx(4 / 6)
    assert found.ndcg == pytest.approx((2 + 1 / math.log2(6)) / (2 + 2 / math.log2(3) + 1 / 2))


def test_cohens_kappa():
    assert cohens_kappa([(1, 1)] * 20 + [(1, 0)] * 5 + [(0, 1)] * 10 + [(0, 0)] * 15) == pytest.approx(0.4)
    assert cohens_kappa([(1, 1)] * 3) is None


def test_all_that_people_made_imports_again_whole_and_only_once(stored, tmp_path):
    (export := tmp_path / "export.json").write_text(stored.exchange.export_judgments())
    other = Collection(tmp_path / "other")
    assert (other.exchange.import_judgments(export), other.exchange.import_judgments(export)) == (7, 0)
    assert other.exchange.export_judgments() == export.read_text()


def test_imported_judgments_follow_the_content_and_not_the_name(stored, tmp_path):
    swapped = (ROOT / "tests/fixtures/format1.json").read_text().replace("fruit_citrus", "was_called_this")
    archive = json.loads(swapped.replace("fruit_orchard", "fruit_citrus"))
    archive["judgments"] = [step | {"id": step["id"] + "x", "assessor": "third"} for step in archive["judgments"][:2]]
    (tmp_path / "export.json").write_text(json.dumps(archive))
    stored.exchange.import_judgments(tmp_path / "export.json")
    by = {
        who: {(j.query, j.target, j.grade) for j in stored.judgments() if j.assessor == who}
        for who in ("first", "third")
    }
    assert len(by["third"]) == 2 and by["third"] < by["first"]


def test_a_bad_export_changes_nothing(stored, tmp_path):
    before = stored.exchange.export_judgments()
    archive = json.loads(before)
    archive["judgments"] = [archive["judgments"][0] | {"id": "new"}, archive["judgments"][0] | {"time": -5}]
    (tmp_path / "export.json").write_text(json.dumps(archive))
    with pytest.raises(CrosscutError, match="impossible time"):
        stored.exchange.import_judgments(tmp_path / "export.json")
    assert stored.exchange.export_judgments() == before


@given(st.text(min_size=1), st.integers(0, 10**8), st.integers(1, 10**6))
def test_an_anchors_id_tells_its_span(video, start, length):
    anchor = Anchor.of(Span(video.replace("\n", "_"), start / 1000, (start + length) / 1000))
    assert Anchor.from_id(anchor.id) == anchor


@pytest.mark.parametrize(("typed", "seconds"), [("83.5", 83.5), ("1:23.5", 83.5), ("1:00:01", 3601), ("90:00", 5400)])
def test_times_as_typed(typed, seconds):
    assert parse_time(typed) == seconds and parse_time(clock(seconds)) == math.ceil(seconds)


@pytest.mark.parametrize("typed", ["", "-1", "1:75", "1:60:00", "nan", "1e3", "1,5"])
def test_what_is_not_a_time_is_refused(typed):
    with pytest.raises(CrosscutError, match="is not a time"):
        parse_time(typed)
