import fcntl
import json
import os
import shutil
from itertools import product
from pathlib import Path

import pytest
from hypothesis import settings

from crosscut import Collection, Progress
from crosscut.base.allocator import reuse_freed_memory
from crosscut.models.encoders.queries import QueryEncoders
from crosscut_cli.main import run
from material import LIGHT, ROOT, SAMPLES, SMALL, TINY_WHISPER, TOPICS, coloured, save_features, stored_format, topical
from screen_material import write_programmes

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")
os.environ.setdefault("CROSSCUT_CPU_PRECISION", "float32")  # by default, the processor would decide
reuse_freed_memory()  # as the command `ingest` does, since many tests ingest in this process


@pytest.fixture(scope="session")
def shared():
    """The folder of other people's data, which is not part of the repository."""
    folder = Path(os.environ.get("CROSSCUT_TEST_DATA", ROOT.parent / "shared"))
    if not folder.is_dir():
        missing = pytest.fail if os.environ.get("CI") else pytest.skip
        missing("no outside test data: set CROSSCUT_TEST_DATA to its folder")
    return folder


@pytest.fixture(autouse=True)
def no_user_settings(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("CROSSCUT_KEEP_MODELS", "0")  # or a process would outlive the test
    for name in ("CROSSCUT_COLLECTION", "CROSSCUT_ASSESSOR", "CROSSCUT_PICTURES"):
        monkeypatch.delenv(name, raising=False)


def pytest_collection_modifyitems(items):
    """The longest files start first, so that the workers end together."""
    longest = ("test_real_videos", "test_interruptions", "test_awkward", "test_ray")
    items.sort(key=lambda item: item.path.stem not in longest)


@pytest.fixture(scope="session")
def ingested_samples(tmp_path_factory, worker_id):
    """The sample videos, ingested with the default models, once for all workers. Tests change only copies of it."""
    base = tmp_path_factory.getbasetemp()
    folder = (base if worker_id == "master" else base.parent) / "samples"
    with folder.with_suffix(".lock").open("w") as lock, Collection(folder) as collection:
        fcntl.flock(lock, fcntl.LOCK_EX)
        # A second ingest would clear the scratch folder while another worker copies the collection.
        if not (done := folder.with_suffix(".done")).exists():
            assert not collection.ingest(SAMPLES).failed
            done.touch()
    return folder


@pytest.fixture
def samples(ingested_samples, tmp_path):
    with Collection(shutil.copytree(ingested_samples, tmp_path / "samples")) as collection:
        yield collection


@pytest.fixture(scope="session")
def imported_topics(tmp_path_factory):
    folder = tmp_path_factory.mktemp("topics")
    with Collection(folder / "collection") as collection:
        collection.import_features(save_features(folder / "features.npz", topical(gaps=True)), **SMALL)
    return folder / "collection"


@pytest.fixture
def topics(imported_topics, tmp_path):
    """300 imported segments of 100 videos on 6 topics, some of which lack a modality."""
    with Collection(shutil.copytree(imported_topics, tmp_path / "topics")) as collection:
        yield collection


@pytest.fixture
def stored(tmp_path):
    """Five sample videos as format 1 stored them, with judgments. Their files are not there."""
    with Collection(stored_format(1, tmp_path / "stored")) as collection:
        yield collection


@pytest.fixture(scope="session")
def screen_folders(tmp_path_factory):
    """Three videos with text on screen. The collection `read` has that text, and `unread` does not."""
    folder = tmp_path_factory.mktemp("screen")
    with Collection(folder / "unread") as collection:
        collection.ingest(write_programmes(folder / "videos"), recogniser=TINY_WHISPER, **LIGHT)
    with Collection(shutil.copytree(folder / "unread", folder / "read")) as collection:
        collection.ingest(screen_text=True)
    return folder


@pytest.fixture
def on_screen(screen_folders, tmp_path):
    with Collection(shutil.copytree(screen_folders / "read", tmp_path / "read")) as collection:
        yield collection


@pytest.fixture(scope="session")
def captioner(tmp_path_factory):
    """An attention captioner that has learnt the colour of a disc."""
    folder, lines = tmp_path_factory.mktemp("discs"), ["image,caption"]
    for number, shot in enumerate(product(("red", "green", "blue"), range(1, 6), range(1, 6))):
        coloured(*shot).save(folder / f"{number}.png")
        lines.append(f"{number}.png,A {shot[0]} disc.")
    (folder / "captions.csv").write_text("\n".join(lines))
    # Larger steps or more dropout make training erratic, so that another processor's rounding gives another model.
    gently = ["--rate", "0.003", "--dropout", "0.1"]
    settings = ["--backbone", LIGHT["visual_encoder"], "--hidden", "32", "--patience", "30", *gently]
    assert run(["train-captioner", str(folder / "captions.csv"), "-o", str(folder / "discs"), *settings]) == 0
    return folder / "discs"


@pytest.fixture
def cli(capfd):
    """Runs the command line in this process."""

    def call(*arguments, status=0):
        capfd.readouterr()
        found = run([str(argument) for argument in arguments])
        printed = capfd.readouterr()
        assert found == status, printed.err
        if status == 2:
            assert printed.err.count("\n") == 1 and not printed.out
        return json.loads(printed.out) if "--json" in arguments and status != 2 else printed

    return call


@pytest.fixture(scope="session")
def loaded_encoders():
    return QueryEncoders(Progress())


@pytest.fixture
def load_each_encoder_once(loaded_encoders, monkeypatch):
    monkeypatch.setattr(loaded_encoders, "close", lambda: None)
    monkeypatch.setattr("crosscut.api.models.QueryEncoders", lambda progress: loaded_encoders)


@pytest.fixture
def topic_captions(tmp_path):
    """For the first 84 videos of the `topics` collection."""
    lines = [
        {
            "video": f"t{n % 6}_{n:05}",
            "captions": [f"a view of {TOPICS[n % 6]}", f"the {TOPICS[n % 6].split()[0]} again"],
        }
        for n in range(84)
    ]
    (tmp_path / "captions.jsonl").write_text("\n".join(map(json.dumps, lines)))
    return tmp_path / "captions.jsonl"
