"""No output replaces media, a transcript or a file of a collection. An earlier export may be replaced."""

import gzip
import json
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest

from crosscut import BiDNN, Collection, CrosscutError, Span
from crosscut.outputs.protection import why_protected
from crosscut.store.folder import Folder
from material import LIGHT, SAMPLES, coloured, save_features, topical
from synthetic_media import write_clip

WHISPER = {"text": "hello", "segments": [{"start": 0, "end": 1, "text": "hello"}]}
LIMSI = '<AudioDoc><SpeechSegment stime="0" etime="1"><Word stime="0" dur="1">hello</Word></SpeechSegment></AudioDoc>'


@pytest.fixture
def precious(stored, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CROSSCUT_COLLECTION", str(stored.folder.root))
    for name in ("talk.mp4", "TALK.MOV", "recording", "recording.dat"):
        shutil.copy(SAMPLES / "fruit_citrus.mp4", name)
    (tmp_path / "cut_short.mp4").write_bytes((tmp_path / "talk.mp4").read_bytes()[:200])
    (tmp_path / "talk.srt").write_text("1\n00:00:01,000 --> 00:00:02,000\nhello\n")
    (tmp_path / "talk.json").write_text(json.dumps(WHISPER))
    (tmp_path / "talk.xml").write_text(LIMSI)
    coloured("red", 1, 1).save("still.png")
    (tmp_path / "link.txt").symlink_to("talk.mp4")
    (tmp_path / "elsewhere").symlink_to(stored.folder.root)
    return tmp_path


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_no_kind_of_precious_file_is_replaced(precious, cli):
    cli("export", "qrels")
    before = contents(precious)
    names = "talk.mp4 TALK.MOV recording recording.dat cut_short.mp4 talk.srt talk.json talk.xml still.png link.txt"
    not_yet_there = ["stored/captions.sqlite", "stored/people.sqlite-journal", "stored/models/x"]
    own = [path for path in before if "stored" in path.parts]
    for path in [*names.split(), "elsewhere/people.sqlite", *not_yet_there, *own]:
        assert "never writes over" in cli("export", "qrels", "-o", path, status=2).err, path
    assert contents(precious) == before


@pytest.mark.parametrize(
    "command",
    [
        *(f"export {kind} -o" for kind in ("judgments", "anchors", "topics", "captions", "features", "recipe wordy")),
        "link --stored --run",
        "search lemon --recipe keywords --run",
    ],
)
def test_every_command_refuses_but_replaces_its_own_earlier_output(precious, cli, command):
    for name in ("talk.mp4", "stored/people.sqlite"):
        assert "never writes over" in cli(*command.split(), name, status=2).err
    for name in ("out", "out.json", "out.xml", "out.csv", "out.tsv", "stored/mine.json"):
        cli(*command.split(), name)
        cli(*command.split(), name)


def test_a_model_is_not_saved_over_a_recording(precious, cli):
    features = save_features(precious / "features.npz", topical(videos=6))
    assert "never writes over" in cli("fuse", features, "talk.mp4", "--epochs", 1, "--hidden", 4, status=2).err
    with pytest.raises(CrosscutError, match="never writes over"):
        BiDNN(epochs=1, hidden=4, central=2).fit(np.eye(8), np.eye(8)).save("talk.mp4")


def test_a_clip_replaces_an_earlier_clip_but_no_recording_and_no_clip_that_was_ingested(tmp_path):
    source, stranger, clip = (tmp_path / f"{name}.mp4" for name in ("source", "stranger", "clip"))
    (collection := Collection(tmp_path / "made")).ingest(write_clip(source), **LIGHT)
    write_clip(stranger, (3, 4))
    first, second = (collection.exchange.export_clip(Span("source", 0, end), clip).read_bytes() for end in (1, 2))
    assert first != second
    (tmp_path / "linked.mp4").symlink_to(clip)
    collection.ingest(tmp_path / "linked.mp4")
    for path in (source, stranger, clip):
        before = path.read_bytes()
        with pytest.raises(CrosscutError, match="never"):
            collection.exchange.export_clip(Span("source", 0, 1), path)
        assert path.read_bytes() == before


def test_a_run_is_not_written_if_the_record_beside_it_would_replace_a_transcript(precious, cli):
    assert "talk.json is a transcript" in cli("link", "--stored", "--run", "talk", status=2).err
    assert not (precious / "talk").exists()


def test_the_record_beside_a_run_replaces_only_an_earlier_record(precious, cli):
    cli("export", "judgments", "-o", "study.json")
    backup = (precious / "study.json").read_bytes()
    assert "would replace study.json" in cli("link", "--stored", "--run", "study", status=2).err
    assert (precious / "study.json").read_bytes() == backup
    for k in (1, 2):
        cli("link", "--stored", "-k", k, "--run", "again")
    assert "recipe" in json.loads((precious / "again.json").read_text())


def test_every_path_that_a_collection_uses_is_protected(stored):
    paths = [getattr(stored.folder, name) for name, member in vars(Folder).items() if isinstance(member, property)]
    paths = [path for path in paths if isinstance(path, Path)]
    assert len(paths) > 5 and {why_protected(path) for path in paths} == {"part of a collection"}


OWN_FILES = {
    "mine.csv": "Our archive\n\nMaster File,Title\ntalk.mp4,Côte\n".encode("cp1252"),
    "semicolons.csv": b"file;title\rtalk;One, two\r",
    "labels.csv": b'"video","start","end","label"\n"talk",0,5,"ice"\n',
    "annotated_log.csv": b"bin,number,name,video,cleared\nb,1,,talk,yes\n",
    "no_headings.csv": b"talk,0,5\n",
    "pairs.tsv": b"video\tlabel\ntalk\tice\n",
    "unicode.txt": "File\tTitle\tDate\r\ntalk\tOne\t2018\r\n".encode("utf-16"),
    "catalogue": b"file|title\ntalk|One\n",
    "mine.csv.gz": gzip.compress(b"file,title\ntalk,One\n"),
    "old.xls": b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600),
    "records.xml": b"<?xml version='1.0'?><p:pbcoreDescriptionDocument/>",
    "talk.info.json": b'{"id": "abc", "title": "One"}',
    "dump.jsonl": b'{"id": "a", "title": "One"}\n{"id": "b", "title": "Two"}\n',
}


def test_no_catalogue_table_or_file_of_vectors_is_replaced(precious, cli):
    (own := precious / "own").mkdir()
    for name, content in OWN_FILES.items():
        (own / name).write_bytes(content)
    with zipfile.ZipFile(own / "programmes.xlsx", "w") as workbook:
        workbook.writestr("xl/workbook.xml", "<workbook/>")
    np.savez(own / "vectors.npz", video=["talk"], start=[0], end=[1], vectors=np.eye(1))
    np.savez(own / "labels.npz", video=["talk"], label=["ice"])
    before = contents(own)
    for path in before:
        assert "never writes over" in cli("mentions", "lemon", "-o", path, status=2).err, path
    assert contents(own) == before


def test_any_export_replaces_an_earlier_table_of_any_command(precious, stored, cli):
    video = next(stored.segments()).span.video
    cli("select", "add", video, 0, 2)
    (precious / "topics.txt").write_text("ice\tice, snow, and rain\nq2\tlemons, limes\n")
    cli("import", "topics", "topics.txt")
    for command in ("mentions lemon", "mentions lemon --count", "export selects", "export topics", "mentions lemon"):
        cli(*command.split(), "-o", "out.csv")
    for command in (f"link {video} 0 5", "search lemon --recipe keywords"):
        (precious / "out.csv").write_text(cli(*command.split(), "--csv").out)
        cli("export", "qrels", "-o", "out.csv")
