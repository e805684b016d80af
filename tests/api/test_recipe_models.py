"""A recipe that goes to a colleague takes the settings of its models along."""

import shutil

import pytest

from crosscut import Collection, CrosscutError, Recipe, Span
from material import save_features, topical

ANCHOR = Span("t0_00000", 0, 20)
TINY = {"hidden": 8, "central": 4, "epochs": 2}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recipes")
    with Collection(folder / "collection") as collection:
        collection.import_features(save_features(folder / "features.npz", topical(videos=12)), **TINY)
    return folder / "collection"


@pytest.fixture
def mine(original, tmp_path):
    with Collection(shutil.copytree(original, tmp_path / "mine")) as collection:
        yield collection


@pytest.fixture
def theirs(original, tmp_path):
    with Collection(shutil.copytree(original, tmp_path / "theirs")) as collection:
        yield collection


@pytest.fixture
def exported(mine, tmp_path, cli):
    mine.train("ae", fusion="autoencoder", central=6)
    mine.recipes.save(Recipe("fused", model="ae", weights={"bidnn": 1}))
    cli("recipe", "export", "fused", "-o", tmp_path / "fused.toml", "-c", mine.folder.root)
    return tmp_path / "fused.toml"


def scores(collection):
    return [(hit.span, hit.score) for hit in collection.link(ANCHOR, 5, "fused").hits]


def test_training_the_model_of_an_imported_recipe_uses_the_files_settings(mine, theirs, exported, cli):
    assert "`crosscut train --model ae`" in cli("recipe", "import", exported, "-c", theirs.folder.root).err
    theirs.train("ae")
    assert theirs.models.get("ae").learnt.settings == mine.models.get("ae").learnt.settings
    assert scores(theirs) == scores(mine)


@pytest.mark.parametrize("way", ["recipe", "judgments"])
def test_a_model_of_the_same_name_with_other_settings_is_named_and_left_alone(mine, theirs, exported, cli, way):
    theirs.train("ae", fusion="autoencoder")
    if way == "judgments":
        exported.write_text(mine.exchange.export_judgments())
    assert "central is 6 in the file and 4 here" in cli("import", way, exported, "-c", theirs.folder.root).err
    with pytest.raises(CrosscutError, match="train --model ae-2"):
        scores(theirs)
    theirs.train("ae-2")
    assert scores(theirs) == scores(mine)
    assert theirs.models.get("ae").learnt.settings.training.central == 4


def test_the_own_model_can_be_kept_and_an_import_can_be_undone(theirs, exported, cli):
    before = theirs.storage.user_data.models.all()
    theirs.recipes.import_file(exported)
    theirs.history.undo()
    assert theirs.storage.user_data.models.all() == before
    theirs.train("ae")
    said = cli("recipe", "import", exported, "--own-model", "-c", theirs.folder.root).err
    assert "fusion is 'autoencoder' in the file and 'bidnn' here" in said
    assert theirs.recipes.get("fused").model == "ae"


def test_a_mistyped_setting_is_named_and_nothing_is_stored(theirs, exported, cli):
    exported.write_text(exported.read_text().replace("central =", "centrall ="))
    said = cli("recipe", "import", exported, "-c", theirs.folder.root, status=2).err
    assert "model_settings.centrall is not a known key: did you mean central?" in said
    assert theirs.history.changes() == []


def test_a_recipe_takes_the_settings_of_its_w2vv_along(mine, theirs, topic_captions, tmp_path, cli):
    mine.train_search(topic_captions, common=8, gru=4, word_size=4, epochs=1, min_count=1, optimiser="adamax")
    (file := tmp_path / "joined.toml").write_text(mine.recipes.export("joined"))
    theirs.recipes.import_file(file, "theirs")
    cli("train-search", topic_captions, "-c", theirs.folder.root)
    trained = [one.models.manifest().searchers["w2vv"].settings for one in (mine, theirs)]
    assert trained[0] == trained[1]
