"""Pools that need fewer judgments: twins are judged once, and the targets that decide come first."""

import random
import runpy
import statistics
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crosscut import CrosscutError, Span
from crosscut.domain.judging import UNSURE
from crosscut.evaluation.deciding import Contest
from crosscut.evaluation.grades import grade_of
from crosscut.evaluation.measures import measure
from crosscut.evaluation.twins import rivals_for_credit, without_twins
from material import ROOT
from people_files import apply_plan, backup, empty, write

# Short spans that are close together, so that many of them are twins.
SPANS = st.builds(lambda start, length: Span("v", start, start + length), st.integers(0, 8), st.integers(7, 10))
RANKINGS = st.lists(SPANS, max_size=4, unique=True)


def import_run(collection, name, anchor, *times):
    lines = [f"{anchor.id} Q0 {one} {rank} {1 / rank} {name}" for rank, one in enumerate(times, 1)]
    collection.exchange.import_run(write(collection.folder.root.parent / f"{name}.run", lines), seconds=True)


def judge_all(collection, grade_for, until=()):
    """Grades the pool's targets in its order, until its state is one of `until`. Returns the queue."""
    queue, ann = collection.study.pool_queue("pool", "ann"), collection.assessor("ann")
    with collection.storage.user_data.database.transaction():
        while (found := queue.next_target()) and not (until and queue.standing().state in until):
            ann.judge(*found, grade_for(*found))
            queue.refresh(found[0].id)
    return queue


@given(RANKINGS, RANKINGS)
def test_judging_one_of_two_twins_gives_every_target_its_credit(first, second):
    offered = without_twins({*first, *second}, (), rivals_for_credit(first) | rivals_for_credit(second))
    grades = dict.fromkeys(offered, 1)
    for ranking in (first, second):
        assert all(target.iou(grade_of(target, grades).source) >= 0.75 for target in ranking)
        assert measure(ranking, grades).p10 == len(ranking) / 10


@given(st.sets(SPANS), st.data())
def test_grading_an_offered_target_does_not_change_which_are_offered(pooled, data):
    offered = without_twins(pooled, ())
    assert all(a.iou(b) < 0.75 for a in offered for b in offered if a != b)
    assert without_twins(pooled, {one for one in offered if data.draw(st.booleans())}) == offered


def test_twins_are_judged_once_unless_one_run_has_both(topics, cli):
    anchor = topics.queries.segment_anchors()[0]
    import_run(topics, "one", anchor, "t1_00001 0 20", "t2_00002 0 20", "t3_00003 0 20", "t3_00003 1 21")
    import_run(topics, "two", anchor, "t1_00001 5 20", "t2_00002 6 20")
    topics.assessor("bob").judge(anchor, Span("t1_00001", 5, 20), 1)
    assert "1 target will inherit" in cli("pool", "one", "two", "-c", topics.folder.root).err
    queue = judge_all(topics, lambda *_: 1)
    assert set(topics.study.pool("pool").targets[anchor.id]) - set(queue.targets[anchor.id]) == {
        Span("t1_00001", 0, 20)
    }
    means = [one.mean for one in topics.study.compare(["one", "two"]).contenders]
    assert [(mean.p10, mean.judged) for mean in means] == [(0.4, 1), (0.2, 1)]


@given(RANKINGS, RANKINGS, st.data())
def test_the_bounds_are_the_least_and_the_most_that_the_other_grades_can_give(first, second, data):
    offered = without_twins({*first, *second}, (), rivals_for_credit(first) | rivals_for_credit(second))
    given_grades = {one: data.draw(st.sampled_from([None, UNSURE, 0, 1, 2])) for one in offered}
    given_grades = {one: grade for one, grade in given_grades.items() if grade is not None}
    standing = Contest(("a", "b"), 10, {"q": (first, second)}, {"q": offered}, {"q": given_grades}).standing()
    rest = [one for one in offered if given_grades.get(one, UNSURE) == UNSURE]
    endings = [given_grades | dict(zip(rest, grades, strict=True)) for grades in product((0, 1), repeat=len(rest))]
    leads = [round(measure(first, grades).p10 - measure(second, grades).p10, 9) for grades in endings]
    assert (standing.lowest, standing.highest) == pytest.approx((min(leads), max(leads)))
    leaders = {None if lead == 0 else "a" if lead > 0 else "b" for lead in leads}
    assert (standing.state == "settled") == (len(leaders) == 1)
    assert standing.state != "settled" or {standing.leader} == leaders


def test_a_lead_is_called_likely_from_the_offered_order_and_not_from_targets_that_somebody_picked():
    tops = {f"q{n}": ([Span(f"a{n}", 0, 9)], [Span(f"b{n}", 0, 9)]) for n in range(40)}
    contest = Contest(("a", "b"), 10, tops, {id: [*a, *b] for id, (a, b) in tops.items()}, {})
    blocks = contest.blocks()
    for id, targets in blocks[1:12]:
        contest.record(id, {target: int(target.video[0] == "b") for target in targets})
    assert contest.standing().state == "open"
    contest.record(blocks[0][0], dict.fromkeys(blocks[0][1], UNSURE))
    standing = contest.standing()
    assert (standing.state, standing.leader, standing.unsure) == ("likely", "b", 2) and standing.highest > 0


def test_a_deciding_pool_is_blind_stops_early_and_agrees_with_compare(topics, cli):
    anchors = [anchor for anchor in topics.queries.segment_anchors() if topics.describe(anchor.span).text][::20]
    at = ("-c", topics.folder.root)
    pool = topics.study.make_pool("pool", ["default", "keywords"], 10, anchors, decide=True)
    topics.study.make_pool("swapped", ["keywords", "default"], 10, anchors, decide=True)
    order = topics.study.pool_queue("pool", "ann").targets
    assert order == topics.study.pool_queue("swapped", "ann").targets != topics.study.pool_queue("pool", "bob").targets
    assert cli("standing", *at).out.startswith("open:")

    def says_the_same(anchor, target):
        return int(topics.describe(target).text == topics.describe(anchor.span).text)

    counts = []
    for state, words in (("likely", "keywords is probably ahead"), ("settled", "keywords is ahead")):
        assert judge_all(topics, says_the_same, until=[state]).standing() == topics.study.standing("pool")
        assert cli("standing", *at).out.startswith(f"{state}: {words}")
        counts.append(len(topics.judgments()))
    size = sum(map(len, pool.targets.values()))
    assert counts[0] < size / 2 and counts[0] < counts[1] < size
    assert topics.study.pool_queue("pool", "ann").targets == order

    standing = judge_all(topics, says_the_same).standing()
    first, second = (one.mean for one in topics.study.compare(["default", "keywords"]).contenders)
    assert len(topics.judgments()) == size and first.judged == second.judged == 1
    assert standing.lowest == standing.highest == pytest.approx(first.p10 - second.p10)


def test_what_a_pool_decides_follows_verdicts_renames_backups_and_deletions(topics, cli, tmp_path):
    anchor, at = topics.queries.segment_anchors()[0], ("-c", topics.folder.root)
    for number, name in enumerate(("one", "two", "three"), 1):
        import_run(topics, name, anchor, f"t{number}_0000{number} 0 20", "t4_00004 0 20")
    assert "exactly two" in cli("pool", "one", "two", "three", "--decide", *at, status=2).err
    assert "the 2 targets on which one and two differ" in cli("pool", "one", "two", "--decide", *at).err
    cli("pool", "three", *at)
    judge_all(topics, lambda *_: 1, until=["settled"])
    assert len(topics.judgments()) == 2 and cli("standing", *at).out.startswith("settled: they tie")
    topics.assessor("dan").give_verdict(anchor, Span("t1_00001", 0, 20), 0)
    apply_plan(topics, "rename", "run", "two", "better")
    apply_plan(topics, "delete", "run", "three")
    assert cli("standing", "--json", *at)["leader"] == "better"

    other = empty(tmp_path / "other")
    other.exchange.import_judgments(backup(topics, tmp_path / "backup.json"))
    assert other.storage.user_data.pools.all() == topics.storage.user_data.pools.all()
    apply_plan(topics, "delete", "run", "one")
    assert "does not decide between two sources" in cli("standing", *at, status=2).err
    topics.history.undo()
    assert topics.study.standing("pool").leader == "better"
    with pytest.raises(CrosscutError, match="by anchors or by topics"):
        topics.study.make_pool("mixed", ["default", "keywords"], 5, [anchor, topics.save_topic("ice")], decide=True)


def test_a_pool_of_format_1_is_not_doubled_by_its_own_backup(stored, tmp_path):
    before = '{"targets":{"a1":[{"video":"music_radio","start":0.0,"end":9.0}]},"sources":["default"],"depth":3}'
    stored.storage.user_data.pools.put("old", before)
    pools = stored.storage.user_data.pools.all()
    stored.exchange.import_judgments(backup(stored, tmp_path / "backup.json"))
    assert stored.storage.user_data.pools.all() == pools


def test_on_youcook2_half_the_judgments_pick_the_full_pools_leader(shared):
    benchmark = runpy.run_path(str(ROOT / "benchmarks/deciding.py"))
    files = shared / "paired/youcook2.npz", shared / "paired/speech_shared.npz"
    with benchmark["labelled_collection"](*files) as (collection, labels):
        anchors = random.Random(0).sample(list(labels), 250)
        rankings = benchmark["rank"](collection, ["bidnn", "crossmodal", "concat", "speech", "visual"], anchors)
    outcomes = [one for of_pair in benchmark["simulate"](rankings, labels, 50, 20).values() for one in of_pair]
    assert statistics.fmean(one.named for one in outcomes) <= 0.5
    assert statistics.fmean(one.is_right for one in outcomes) >= 0.95
