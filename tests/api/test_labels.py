"""Labels become grades: a target with the anchor's label is relevant."""

import shutil

import ir_measures
import numpy as np
import pytest

from crosscut import Anchor, Collection, Span
from crosscut.base import limits
from material import save_features, topic_of, topical

ANCHOR = Span("t0_00000", 0, 20)


@pytest.fixture
def bring(topics, tmp_path, cli, monkeypatch):
    monkeypatch.setenv("CROSSCUT_COLLECTION", str(topics.folder.root))

    def call(text, *options, status=0):
        (tmp_path / "truth.csv").write_text(text)
        return cli("import", "labels", tmp_path / "truth.csv", *options, status=status).err

    return call


@pytest.fixture
def by_video(topics):
    return "video,label\n" + "".join(f"{video},{video[:2]}\n" for video in topics.models.get().names)


def test_compare_gives_the_share_of_targets_with_the_anchors_label(topics, tmp_path, cli):
    arrays = topical(gaps=True)
    arrays["label"] = np.array([int(video[1]) // 2 + 10 * (row % 2) for row, video in enumerate(arrays["video"])])
    root = topics.folder.root
    cli("import", "labels", save_features(tmp_path / "truth.npz", arrays), "--sample", 40, "-c", root)
    label = dict(zip(map(Span, arrays["video"], arrays["start"], arrays["end"]), arrays["label"], strict=True))
    anchors = [anchor.span for anchor in topics.labels.judged("truth")]
    right = [label[hit.span] == label[span] for span in anchors for hit in topics.link(span, 10).hits]
    result = cli("compare", "default", "--labels", "truth", "-c", root, "--json")
    assert len(anchors) == 40 and result["contenders"][0]["mean"]["p10"] == pytest.approx(np.mean(right))
    assert any("from the labels truth, not from assessors" in note for note in result["notes"])
    assert not (topics.judgments() or topics.queries.anchors())
    assert "give --labels truth" in cli("compare", "default", "-c", root, status=2).err


def test_other_labels_are_not_relevant_and_what_has_none_is_not_judged(topics, bring):
    rows = [
        "t0_00000,0,20,ice",
        "t0_00000,40,60,ice",
        "t1_00001,0,30,ice",
        "t1_00001,0,30,fire",
        "t2_00002.mp4,5,55,fire",
    ]
    assert "passed over 1 row with no label" in bring(
        "\n".join(["video,start,end,topic", *rows, "t3_00003,0,20,"]), "--column", "topic"
    )
    judged = {anchor.span: grades for anchor, grades in topics.labels.judged("truth").items()}
    others = {Span("t2_00002", 0, 20): 0, Span("t2_00002", 20, 50): 0, Span("t2_00002", 40, 60): 0}
    assert dict(judged[ANCHOR]) == {Span("t1_00001", 0, 30): 1} | others and len(judged[ANCHOR]) == 4
    assert set(judged[Span("t1_00001", 0, 30)].values()) == {1} and Span("t2_00002", 5, 55) in judged
    bring("\n".join(["video,start,end,label", *rows]), "--same-video", "--replace")
    grades = topics.labels.judged("truth")[Anchor.of(ANCHOR)]
    assert grades[Span("t0_00000", 40, 60)] == 1 and ANCHOR not in grades


def test_a_sample_depends_only_on_its_seed(topics, bring, by_video):
    heading, *rows = by_video.splitlines()
    for name, text, seed in (("a", by_video, 1), ("b", "\n".join([heading, *rows[::-1]]), 1), ("c", by_video, 2)):
        assert "which give 5 anchors" in bring(text, "--name", name, "--sample", 5, "--seed", seed)
    a, b, c = (list(topics.labels.judged(name)) for name in "abc")
    assert a == b != c and topics.labels.hash("a") == topics.labels.hash("b") != topics.labels.hash("c")


def test_a_trec_scorer_gives_compares_figures_for_the_qrels_and_the_run(topics, bring, by_video, cli, tmp_path):
    bring(by_video.replace(",t1", ",t0", 8), "--sample", 12)
    qrels, run = tmp_path / "qrels", tmp_path / "run"
    cli("export", "qrels", "--labels", "truth", "--trec", "-o", qrels)
    cli("link", "--labels", "truth", "--run", run, "--trec")
    ours = cli("compare", "default", "--labels", "truth", "--json")["contenders"][0]["mean"]
    measures = {"p10": ir_measures.P @ 10, "ndcg": ir_measures.nDCG @ 10}
    files = ir_measures.read_trec_qrels(str(qrels)), ir_measures.read_trec_run(str(run))
    theirs = ir_measures.calc_aggregate(measures.values(), *files)
    assert {name: theirs[one] for name, one in measures.items()} == pytest.approx(
        {name: ours[name] for name in measures}
    )
    assert 0 < ours["p10"] < 1 and len(cli("export", "qrels", "--labels", "truth").out.splitlines()) == 12 * 297


def test_bad_input_is_refused_and_loses_nothing(topics, bring, by_video, cli, monkeypatch):
    bring(by_video)
    before = topics.labels.hash("truth")
    for text, cause in (
        ("video,topic\nt0_00000,ice", "no header names the columns video and label"),
        ("video,label\nnowhere,ice", "no label is of a video in this collection"),
        ("video,label\nt0_00000,", "no row has a label"),
        ("video,label\nt0_00000,ice\nt1_00001,Ice", "differ only in case"),
        ("video,start,end,label\nt0_00000,5,,ice", "line 2: a label needs both"),
        ("video,start,end,label\nt0_00000,9,5,ice", "line 2: a span must"),
        ("video,start,end,label\nt0_00000,0,20000,ice", "milliseconds"),
        ("video,start,end,label\nt0_00000,1,2,ice", "holds the middle of a segment"),
        ("video,label\nt0_00000,ice\nt1_00001,#N/A", "may mean that there is no label"),
        ("video,start_ms,end_ms,label\nt0_00000,0,20000,ice", "cannot tell what"),
    ):
        assert cause in bring(text, "--replace", status=2)
    assert "give --replace" in bring("video,label\nt0_00000,ice", status=2) and topics.labels.hash("truth") == before
    assert "use truth" in cli("compare", "default", "--labels", "thruth", status=2).err
    monkeypatch.setattr(limits, "MAX_LABEL_QRELS", 1000)
    assert "--sample N" in cli("export", "qrels", "--labels", "truth", status=2).err


def test_they_are_in_the_history_and_the_backup(topics, imported_topics, bring, by_video, cli, tmp_path):
    bring(by_video, "--sample", 3)
    cli("rename", "labels", "truth", "subjects")
    assert cli("list", "labels", "--json") == [{"name": "subjects", "detail": "", "rows": 100, "labels": 6}]
    cli("delete", "labels", "subjects")
    assert not topics.labels.names()
    cli("undo")
    cli("export", "judgments", "-o", tmp_path / "backup.json")
    with Collection(shutil.copytree(imported_topics, tmp_path / "other")) as other:
        other.exchange.import_judgments(tmp_path / "backup.json")
        assert other.labels.hash("subjects") == topics.labels.hash("subjects")
        for anchor, grades in other.labels.judged("subjects").items():
            assert {topic_of(span) for span in grades.relevant()} == {topic_of(anchor.span)}


def test_compare_names_the_queries_that_imported_vectors_do_not_serve(topics, bring, cli, tmp_path):
    bring("video,label\nt0_00000,a\nt0_00006,a\nt1_00001,b")
    arrays = {"video": np.array(["t0_00000", "t0_00006"]), "start": [0, 0], "end": [60, 60], "vectors": np.eye(2) + 1}
    cli("import", "vectors", save_features(tmp_path / "mine.npz", arrays), "--name", "mine")
    cli("recipe", "save", "ours", "--set", "mine=1")
    assert "ours: mine has no vector for 3 of the queries" in cli("compare", "ours", "--labels", "truth").err
    assert len(cli("sweep", "mine", 0, 1, "--labels", "truth", "--json")["contenders"]) == 2
    assert '"kind": "vectors"' in topics.study.provenance(topics.recipes.get("ours"))
