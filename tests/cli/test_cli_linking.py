import csv
import io
import json
import subprocess
import sys

import pytest

from crosscut import Span
from crosscut.formats.runs import read_run
from material import save_features, topical


@pytest.fixture(autouse=True)
def in_topics(topics, monkeypatch, tmp_path):
    monkeypatch.setenv("CROSSCUT_COLLECTION", str(topics.folder.root))
    monkeypatch.chdir(tmp_path)


def test_json_has_the_documented_shapes(cli):
    assert (
        cli("status", "--json")["videos"][0].items() >= {"name": "t0_00000", "state": "ready", "duration": 60}.items()
    )
    first = cli("segments", "--json")[0]
    assert list(first.values())[:6] == ["t0_00000", 0, 20, "glacier ice number0", "present", "present"]
    assert list(first)[:6] == ["video", "start", "end", "text", "speech", "visual"]
    (linked,) = cli("link", "t0_00000", "0:05.5", 25, "-k", 3, "--json")
    assert linked["anchor"].items() >= {"video": "t0_00000", "start": 5.5, "end": 25}.items()
    assert [hit["rank"] for hit in linked["targets"]] == [1, 2, 3]
    assert all(hit.keys() >= {"video", "start", "end", "score"} for hit in linked["targets"])
    assert len(cli("link", "--all", "-k", 1, "--json")) == 300


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("link", "give VIDEO START END"),
        ("link t0_00000 0", "give VIDEO START END"),
        ("link nothing 0 10", "no video named nothing"),
        ("link t0_00000 20 10", "end after it starts"),
        ("link t0_00000 0 1:75", "is not a time"),
        ("link t0_00000 0 10 --recipe best", "there is no recipe 'best'"),
        ("link t0_00000 0 10 --set speach=2", "did you mean speech"),
        ("link t0_00000 0 10 --set speech=-1", "from 0 to 1000"),
        ("link --anchors none.xml", "none.xml"),
        ("link --all --run no/such/folder", "cannot write"),
        ("status -c nowhere", "there is no collection"),
        ("train --device cuda:99", "cannot use cuda:99"),
        ("train --dropout 2", "dropout must be"),
        ("train --text-encoder word2vec", "already cut"),
        ("ingest nowhere", "nowhere"),
        ("compare default speech", "has grades yet"),
        ("explore", "needs a terminal"),
        ("frobnicate", "No such command"),
    ],
)
def test_a_mistake_gets_one_line_and_status_2(cli, arguments, cause):
    assert cause in cli(*arguments.split(), status=2).err


def test_judgments_and_a_run_score_the_same_inside_and_outside(cli, topics, tmp_path):
    for video in ("t0_00000", "t1_00001"):
        anchor = topics.queries.anchor_at(Span(video, 0, 20))
        for hit in topics.link(anchor, 10).hits:
            topics.assessor("first").judge(
                anchor, hit.span, int((hit.rank <= 3 and video == "t0_00000") or hit.rank == 1)
            )
    assert "median" in cli("export", "qrels", "-o", "qrels.gz").err
    cli("link", "--stored", "--run", "run.txt")
    assert cli("eval", "qrels.gz", "run.txt", "--json")["all"]["Judged_10"] == 1
    recipe, run = cli("compare", "default", "run.txt", "--json")["contenders"]
    assert recipe["mean"] == run["mean"] and recipe["mean"]["p10"] == pytest.approx(0.2)
    record = json.loads((tmp_path / "run.txt.json").read_text())
    assert (record["seed"], record["recipe"]["weights"]) == (0, topics.models.get().learnt.weights | {"keywords": 1})

    for style, cell in (("csv", '"default"'), ("markdown", "| default |"), ("latex", "default & ")):
        assert cell in cli("compare", "default", "speech", "--format", style).out
    assert cli("ranks", "default", "--width", 5).out.splitlines()[1].split()[:2] == ["1-5", "10"]


def test_whole_seconds_in_a_run_or_qrels_do_not_make_a_segment_into_a_second_target(cli, stored, monkeypatch):
    def compared(*options):
        return [one["mean"] for one in cli("compare", "default", "run", *options, "--json")["contenders"]]

    monkeypatch.setenv("CROSSCUT_COLLECTION", str(stored.folder.root))
    cli("link", "--stored", "--run", "run")
    assert (
        cli("pool", "default", "run", "--name", "a", "--json")["targets"]
        == (cli("pool", "default", "--name", "b", "--json")["targets"])
    )
    before, exported = compared(), cli("export", "qrels").out
    cli("export", "qrels", "-o", "qrels")
    cli("import", "qrels", "qrels")
    assert compared() == before and cli("export", "qrels").out == exported
    assert compared("--rerank")[1]["judged"] == 1 > before[1]["judged"]
    assert "first, qrels, second" in cli("export", "qrels", "--assessor", "First", "-o", "qrels", status=2).err
    assert "no target for 2 anchors" in cli("link", "--stored", "--run", "run", "--set", "videos=none").err


def test_a_benchmarks_files_come_in_and_are_pooled_and_reranked(cli, topics, tmp_path):
    anchor = (
        "<anchor><anchorId>{}</anchorId><startTime>0.05</startTime><endTime>0.25</endTime><video>{}</video></anchor>"
    )
    (tmp_path / "a.xml").write_text(
        f"<anchors>{anchor.format('a1', 't0_00000')}{anchor.format('a2', 'gone')}</anchors>"
    )
    (tmp_path / "q").write_text("a1 Q0 t1_00001 0.03 0.33 0\na1 Q0 t0_00006 0.10 0.55 1\n")
    (tmp_path / "r").write_text("a1 Q0 t2_00002 0.00 0.15 1 0.9 theirs\n")
    (tmp_path / "t").write_text("661 a glacier\n")
    for kind, file in (("anchors", "a.xml"), ("qrels", "q"), ("run", "r"), ("topics", "t")):
        assert "imported" in cli("import", kind, file).err

    assert "a2" in cli("link", "--anchors", "a.xml", "--rerank", "--run", "out", status=1).err
    assert [one.target for one in read_run(tmp_path / "out").results["a1"]] == [
        Span("t0_00006", 10, 55),
        Span("t1_00001", 3, 33),
    ]
    pooled = cli("pool", "theirs", "default", "--depth", 2, "--json")["targets"]
    assert list(pooled) == ["a1", "661"] and len(pooled["a1"]) == 3
    assert "<anchorId>a1</anchorId>" in cli("export", "anchors").out


def test_exported_features_make_the_same_collection(cli):
    cli("export", "features", "-o", "out.npz")
    cli("import", "features", "out.npz", "-c", "copy")
    ours, theirs = (cli("link", "t0_00000", 0, 20, "--recipe", "concat", "--json", *c)[0] for c in ([], ["-c", "copy"]))
    assert [hit["score"] for hit in theirs["targets"]] == pytest.approx([h["score"] for h in ours["targets"]], abs=1e-5)
    assert cli("segments", "--json") == cli("segments", "--json", "-c", "copy")


def test_a_recipe_goes_out_as_toml_and_comes_back(cli):
    cli("recipe", "save", "mine", "--set", "keywords=2", "--set", "per-video=1")
    cli("recipe", "export", "mine", "-o", "mine.toml")
    before = cli("link", "t0_00000", 0, 20, "--recipe", "mine", "--json")
    cli("recipe", "delete", "mine")
    assert "mine" not in cli("recipe", "list").out
    cli("recipe", "import", "mine.toml")
    assert cli("link", "t0_00000", 0, 20, "--recipe", "mine", "--json") == before
    assert before[0]["weights"]["keywords"] == 2


def test_a_spreadsheet_keeps_words_as_text(cli, tmp_path):
    arrays = topical(videos=2, each=1) | {"text": ["=cmd|' /C calc'!A0", "1-2"], "video": ["@a", "007"]}
    cli("import", "features", save_features(tmp_path / "f.npz", arrays), "-c", "odd")
    rows = list(csv.DictReader(io.StringIO(cli("segments", "--csv", "-c", "odd").out)))
    assert [(row["video"], row["text"]) for row in rows] == [("'007", "'1-2"), ("'@a", "'=cmd|' /C calc'!A0")]


def test_linking_and_browsing_import_no_model_library():
    code = """
import sys
from crosscut_cli.main import run
assert run(["link", "t0_00000", "3", "25"]) == 0
assert not {"textual", "av"} & sys.modules.keys()
import crosscut_tui.launch
assert not {"torch", "gensim", "transformers", "faster_whisper", "textual_image"} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", code], check=True, stdout=subprocess.DEVNULL)
