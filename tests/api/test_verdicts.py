"""Final verdicts, and the assessors' agreement."""

import json
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import rankdata

from crosscut import CrosscutError, Recipe, Span
from crosscut.evaluation.agreement import krippendorffs_alpha
from people_files import TARGETS, anchors_file, apply_plan, backup, benchmark, empty, qrels_file, state, write


@pytest.fixture
def disputed(tmp_path):
    """ann, bob and cat gave the first target of a1 the grades 1, 2 and 2."""
    collection = benchmark(tmp_path)
    collection.assessor("cat").judge(collection.queries.anchors()[0], TARGETS[0], 2)
    return collection


def final(collection, query="a1"):
    return {qrel.target: qrel.grade for qrel in collection.exchange.qrels() if qrel.query == query}.get(TARGETS[0])


def test_a_verdict_beats_the_majority_and_changes_no_figure_of_agreement(disputed):
    before = disputed.grading.agreement()
    assert final(disputed) == 2 and len(before.disagreements) == 1
    disputed.assessor("bob").give_verdict("a1", TARGETS[0], 0)
    after = disputed.grading.agreement()
    assert (
        final(disputed) == 0 and not after.disagreements and (after.pairs, after.alpha) == (before.pairs, before.alpha)
    )
    assert disputed.grading.merged("bob") == {"a1": {TARGETS[0]: 2}}
    disputed.assessor("dan").judge(disputed.queries.anchors()[0], TARGETS[0], 2)
    assert final(disputed) == 0


def test_a_verdict_is_changed_withdrawn_and_undone(disputed):
    start, dan, eve = state(disputed), disputed.assessor("dan"), disputed.assessor("eve")
    dan.give_verdict("a1", TARGETS[0], 0)
    eve.give_verdict("a1", TARGETS[0], 1)
    eve.give_verdict("a1", TARGETS[0], 1)
    assert final(disputed) == 1
    dan.withdraw_verdict("a1", TARGETS[0])
    assert final(disputed) == 2 and disputed.grading.agreement().disagreements
    with pytest.raises(CrosscutError, match="no verdict on"):
        dan.withdraw_verdict("a1", TARGETS[0])
    with pytest.raises(CrosscutError, match="0, 1 or 2"):
        dan.give_verdict("a1", TARGETS[0], -1)
    steps = [change for change in disputed.history.changes() if change.kind == "verdict"]
    for change, grade in zip(reversed(steps), (1, 0, 2), strict=True):
        disputed.history.undo(change.id)
        assert final(disputed) == grade
    assert state(disputed) == start


def test_verdicts_follow_renames_and_deletions_and_come_back_with_an_undo(disputed):
    disputed.assessor("dan").give_verdict("a1", TARGETS[0], 0)
    apply_plan(disputed, "rename", "anchor", "a1", "x")
    apply_plan(disputed, "move", "dan", "daniel", query="x")
    assert [(one.query, one.assessor) for one in disputed.grading.verdicts()] == [("x", "daniel")]
    with pytest.raises(CrosscutError, match="only given verdicts"):
        disputed.grading.merged("daniel")
    for arguments in (
        ("delete", "anchor", "x"),
        ("delete", "assessor", "daniel"),
        ("replace", "x", Span("a", 0, 9), 1),
    ):
        assert "1 verdict by daniel" in apply_plan(disputed, *arguments).effect and not disputed.grading.verdicts()
        disputed.history.undo()
        assert final(disputed, "x") == 0


def test_withdrawing_an_import_of_anchors_keeps_one_that_has_a_verdict(tmp_path):
    collection = empty(tmp_path / "c")
    collection.exchange.import_anchors(anchors_file(tmp_path / "anchors.xml", a1=1, a2=2))
    collection.assessor("dan").give_verdict("a1", TARGETS[0], 1)
    collection.history.undo(1)
    assert [anchor.id for anchor in collection.queries.anchors()] == ["a1"] and final(collection) == 1


def test_merged_files_agree_on_the_latest_verdict_and_bring_no_withdrawn_one_back(disputed, tmp_path):
    ours, theirs = disputed, empty(tmp_path / "theirs")

    def exchange():
        files = backup(ours, tmp_path / "ours.json"), backup(theirs, tmp_path / "theirs.json")
        theirs.exchange.import_judgments(files[0])
        ours.exchange.import_judgments(files[1])
        assert ours.grading.verdicts() == theirs.grading.verdicts()
        return final(ours), final(theirs)

    ours.assessor("dan").give_verdict("a1", TARGETS[0], 0)
    assert exchange() == (0, 0)
    theirs.assessor("eve").give_verdict("a1", TARGETS[0], 1)
    assert exchange() == (1, 1)
    ours.assessor("dan").withdraw_verdict("a1", TARGETS[0])
    assert exchange() == (2, 2) and not theirs.grading.verdicts()

    ours.assessor("dan").give_verdict("a1", TARGETS[0], 0)
    older = backup(ours, tmp_path / "older.json")
    ours.history.undo()
    ours.exchange.import_judgments(older)
    assert not ours.grading.verdicts()

    archive = json.loads(older.read_text())
    archive["verdicts"][0]["grade"] = 7
    with pytest.raises(CrosscutError, match="impossible time or grade"):
        theirs.exchange.import_judgments(write(tmp_path / "bad.json", [json.dumps(archive)]))


def test_a_verdict_counts_in_comparing_fitting_and_every_export(topics, cli):
    anchors, at = topics.queries.segment_anchors()[:9:3], ("-c", topics.folder.root)
    tops = {anchor: [hit.span for hit in topics.link(anchor, 10).hits] for anchor in anchors}
    for anchor, top in tops.items():
        for target in top[:4]:
            topics.assessor("ann").judge(anchor, target, 0)
            topics.assessor("bob").judge(anchor, target, 0)
        topics.assessor("dan").give_verdict(anchor, top[0], 2)
    assert topics.study.compare(["default"]).contenders[0].mean.p10 == pytest.approx(0.1)
    assert topics.study.compare(["default"], assessor="ann").contenders[0].mean.p10 == 0
    assert topics.study.fit(Recipe()).anchors == 3  # Without the verdicts, no anchor has a relevant target.
    for options, relevant in (([], 3), (["--trec"], 3), (["--assessor", "ann"], 0)):
        assert cli("export", "qrels", *options, *at).out.count(" 2\n") == relevant


def test_the_command_settles_the_target_that_agreement_printed(tmp_path, cli):
    collection, target = empty(tmp_path / "c"), Span("b", 83.4, 105.2)
    topic, at = collection.save_topic("a lemon", "t1"), ("-c", tmp_path / "c")
    for name, grade in (("ann", 2), ("bob", 2), ("cat", 0)):
        collection.assessor(name).judge(topic, target, grade)
    printed = cli("agreement", *at).out
    assert "t1      b 1:23-1:45  ann 2, bob 2, cat 0" in printed and "alpha (ordinal) is 0.000" in printed

    cli("verdict", "a lemon", "b", "1:23-1:45", "--grade", 1, "--assessor", "dan", *at)
    assert collection.grading.merged() == {"t1": {target: 1}}
    report = cli("agreement", "--json", *at)
    assert not report["disagreements"] and report["verdicts"][0]["assessor"] == "dan"
    assert "1 verdict" in cli("list", "assessors", *at).out
    cli("verdict", "t1", "b", 83.4, 105.2, "--withdraw", *at)
    assert collection.grading.merged() == {"t1": {target: 2}}

    for arguments, cause in (
        (("t1", "b", "1:20-1:45", "--grade", 1), "in that video there are 1:23-1:45"),
        (("t2", "b", "1:23-1:45", "--grade", 1), "no anchor or topic 't2'"),
        (("t1", "b", "1:23", "--grade", 1), "VIDEO START END"),
        (("t1", "b", "1:23-1:45"), "either --grade"),
    ):
        assert cause in cli("verdict", *arguments, *at, status=2).err
    collection.assessor("ann").judge(topic, Span("b", 83.3, 105.2), 0)
    assert "exact seconds" in cli("verdict", "t1", "b", "1:23-1:45", "--grade", 1, *at, status=2).err
    assert not collection.grading.verdicts()


def test_alpha_is_that_of_krippendorffs_worked_example(tmp_path):
    """It is the example with missing values in "Computing Krippendorff's Alpha-Reliability" (2011)."""
    collection = empty(tmp_path / "c")
    for name, row in zip("ABCD", ("123321412...", "1233224125.3", ".3332342251.", "12332441251."), strict=True):
        grades = [-1 if value == "." else value for value in row]  # Unsure grades are missing values.
        collection.exchange.import_qrels(qrels_file(tmp_path / name, a1=grades))
    alpha = collection.grading.agreement().alpha
    assert (round(alpha.value, 3), alpha.assessors, alpha.targets) == (0.815, 4, 11)


@given(st.lists(st.lists(st.sampled_from([0, 1, 2, 7]), max_size=4), max_size=8))
def test_ordinal_alpha_is_interval_alpha_of_the_ranks(targets):
    pairable = [grades for grades in targets if len(grades) > 1]
    values = [grade for grades in pairable for grade in grades]
    if len(set(values)) < 2:
        assert krippendorffs_alpha(targets) is None
        return
    rank = dict(zip(values, rankdata(values), strict=True))

    def spread(grades):
        return sum((rank[a] - rank[b]) ** 2 for a, b in permutations(grades, 2)) / (len(grades) - 1)

    assert krippendorffs_alpha(targets) == pytest.approx(1 - sum(map(spread, pairable)) / spread(values))
