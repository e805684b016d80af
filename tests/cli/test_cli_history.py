"""Taking things back from the command line."""

import pytest

from people_files import benchmark, qrels_file


@pytest.fixture(autouse=True)
def collection(tmp_path, monkeypatch, no_user_settings):
    with benchmark(tmp_path) as collection:
        monkeypatch.setenv("CROSSCUT_COLLECTION", str(collection.folder.root))


def test_a_dry_run_says_what_the_real_one_does_and_undo_takes_it_back(cli):
    qrels, planned = cli("export", "qrels").out, cli("delete", "anchor", "a1", "a2", "--dry-run", "--json")
    assert planned["id"] is None and cli("export", "qrels").out == qrels
    done = cli("delete", "anchors", "a1", "a2", "--json")
    assert done == planned | {"id": 6} and "4 grades (3 by ann and 1 by bob)" in done["effect"]
    assert cli("list", "anchors", "--json") == [] and cli("export", "qrels").out.split()[0] == "t1"
    assert "`crosscut undo 7`" in cli("undo").err and cli("export", "qrels").out == qrels
    assert [(one["undoes"], one["undone_by"]) for one in cli("history", "--json")[-2:]] == [(None, 7), (6, None)]
    assert "already undone" in cli("undo", 6, status=2).err and "delete the anchors a1 and a2" in cli("history").out


def test_renaming_moving_and_correcting(cli, tmp_path):
    cli("rename", "anchor", "a1", "intro")
    cli("rename", "assessor", "ann", "gold", "--query", "intro")
    cli("replace", "anchor", "intro", "a", "1:05", "90")
    cli("replace", "topic", "t1", "a", "lime")
    cli("import", "qrels", qrels_file(tmp_path / "new.txt", a2=[0]), "--assessor", "ann", "--replace")
    assert cli("list", "anchor").out.splitlines()[1].split() == ["intro", "3", "2", "1", "1", "a", "1:05-1:30"]
    assert cli("list", "topics", "--json")[0]["detail"] == "a lime"
    assert {one["name"]: one["grades"] for one in cli("list", "assessors", "--json")} == {"ann": 1, "bob": 1, "gold": 2}
    cli("delete", "import", cli("list", "imports", "--json")[-1]["name"])
    assert cli("list", "assessors", "--json")[0]["grades"] == 2


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("list clips", "use anchor, topic"),
        ("delete pool frist", "did you mean first?"),
        ("delete anchor a1 nothing", "`crosscut list anchors`"),
        ("delete import 5", "there is no import"),
        ("rename run theirs ours --query a1", "only for `rename assessor`"),
        ("rename assessor bob ann --query a2", "bob has no grades for a2"),
        ("replace run theirs x", "--replace"),
        ("replace anchor a1 a 5", "VIDEO START END"),
        ("undo 99", "there is no change 99"),
    ],
)
def test_a_mistake_changes_nothing_and_names_its_cause(cli, command, cause):
    before = cli("export", "judgments").out
    assert cause in cli(*command.split(), status=2).err
    assert cli("export", "judgments").out == before
