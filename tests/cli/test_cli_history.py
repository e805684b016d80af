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
    assert cli("list", "anchor").out.splitlines()[1].split()[:7] == ["intro", "3", "2", "1", "1", "a", "1:05-1:30"]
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


def test_an_import_of_qrels_says_whose_they_are_and_what_is_unusual(cli, tmp_path):
    file = qrels_file(tmp_path / "eve.txt", a1=[1, -1])
    said = cli("import", "qrels", file).err
    assert "imported 2 judgments as the assessor eve.txt" in said and "took 1 grade below 0 as unsure" in said
    said = cli("import", "qrels", file).err
    assert "nothing changed: eve.txt has" in said and "imported" not in said
    copy = qrels_file(tmp_path / "copy/eve.txt", a1=[1, -1])
    assert "eve.txt has exactly the same grades" in cli("import", "qrels", copy).err


def test_saving_over_a_recipe_says_what_it_replaced(cli):
    said = cli("recipe", "save", "wordy").err
    assert "replaced the recipe wordy, which had speech=2" in said and "`crosscut undo`" in said


def test_an_anchor_is_saved_pooled_with_a_topic_and_marked_once_its_video_is_removed(cli, topics, tmp_path):
    def run(*words):
        return cli(*words, "-c", topics.folder.root)

    assert "saved the anchor ice" in run("link", "t0_00000", 0, 20, "--save", "ice").err
    topics.save_topic("glacier", "601")
    assert "for 1 anchor and 1 topic:" in run("pool", "default").err
    (tmp_path / "qrels").write_text("601 Q0 t0_0006 0.00 0.20 1\n")
    assert "t0_0006 (did you mean t0_000" in run("import", "qrels", tmp_path / "qrels").err
    topics.storage.user_data.identities.set_removed("t0_00000", True)
    assert run("list", "anchors", "--json")[0]["detail"] == "t0_00000 0:00-0:20 ice (its video was removed)"
