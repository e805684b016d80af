"""Files of a collection are deleted or cut short while its videos are offline."""

import os
import random
import shutil
from contextlib import suppress
from itertools import combinations, product

import pytest
from file_changes import contents, holding

from crosscut import Collection, CrosscutError, Span
from material import SAMPLES, stored_files
from synthetic_media import Video, scene, write_media

CAPTIONS = "video,start,end,caption\n" + "".join(
    f"{video},{start},{start + 4},A picture of {video.replace('_', ' ')}.\n"
    for video, start in product(("blocks", "fruit_citrus", "fruit_orchard", "music_strings"), range(0, 40, 4))
)
RECORDS = ["*.sqlite", "manifest.json", "spare/*", "models/*/manifest.json", "models/*/*/segments.sqlite"]
CANNOT_BE_MADE_OFFLINE = (
    "samples",
    "checked",
    "people.sqlite",
    "probe-",
    "keyframes-",
    "fingerprints-",
    "voice-",
    "written-",
    "language-",
    "words-",
)


@pytest.fixture
def rich(archive, tmp_path):
    """The folder of a collection with two models, captions, a W2VV++ and a judgment."""
    archive.ingest(write_media(archive.videos / "blocks.mp4", Video([(40, scene(1))], rate=1)))
    with archive.collection as collection:
        collection.train("other", seconds=10, epochs=1)
        (tmp_path / "captions.csv").write_text(CAPTIONS)
        collection.import_captions(tmp_path / "captions.csv")
        collection.train_search(epochs=1, common=8, gru=8, word_size=8)
        collection.assessor("first").judge(Span("fruit_orchard", 0, 20), Span("fruit_citrus", 0, 20), 2)
    shutil.rmtree(archive.videos)
    (collection.folder.root / "writer.lock").unlink()
    return collection.folder.root


def readable(root):
    """Whatever can still be read."""
    found = {}
    with Collection(root) as collection:
        questions = {
            "videos": lambda: [(video.name, video.duration) for video in collection.status()],
            "default": lambda: (collection.models.get().learnt.settings, list(collection.segments())),
            "other": lambda: (collection.models.get("other").learnt.settings, list(collection.segments(model="other"))),
            "searchers": lambda: collection.models.manifest().searchers,
            "recogniser": lambda: collection.models.manifest().recogniser,
            "captions": collection.captions,
            "judgments": collection.judgments,
        }
        for name, ask in questions.items():
            with suppress(CrosscutError):
                found[name] = ask()
    return {name: answer for name, answer in found.items() if answer}


def problems(root):
    return " ".join(one.message for one in Collection(root).doctor() if one.fix and "is offline" not in one.message)


def delete(path):
    path.unlink()


def empty_out(path):
    os.truncate(path, 0)


def halve(path):
    os.truncate(path, path.stat().st_size // 2)


def clip_the_end(path):
    os.truncate(path, path.stat().st_size - 1)


def trials(root):
    """Each file alone, every pair of the files that records are kept in, and seeded pairs of any."""
    draw, files, cuts = random.Random(0), sorted(contents(root)), [empty_out, halve, clip_the_end]
    records = sorted(path.relative_to(root) for pattern in RECORDS for path in root.glob(pattern))
    for file in files:
        yield from ({file: loss} for loss in [delete, *(cuts if file in records else [draw.choice(cuts)])])
    tables = [file for file in files if file.name == "table.npy"]
    pairs = [*combinations(records, 2), *product(records[:3], tables)]
    for pair in pairs + [draw.sample(files, 2) for _ in range(15)]:
        yield {file: draw.choice([delete, delete, *cuts]) for file in pair}


def test_doctor_names_every_loss_and_a_fix_never_leaves_less_than_it_found(rich, tmp_path):
    whole, root = readable(rich), tmp_path / "trial"
    assert len(whole) == 7 and not problems(rich)
    for losses in trials(rich):
        shutil.rmtree(root, ignore_errors=True)
        shutil.copytree(rich, root)
        for file, lose in losses.items():
            lose(root / file)
        files = contents(root)
        with suppress(CrosscutError):
            Collection(root).status()
        named = problems(root)
        assert all(str(root / file) in named for file in losses), (losses, named)
        assert contents(root) == files, losses

        found = readable(root)
        with suppress(CrosscutError), Collection(root) as collection:
            collection.repair()
        left, kept = readable(root), contents(root)
        assert {name: left.get(name) for name in found} == found, losses
        sound = [file for file in files if file.parts[0] in ("analysis", "searchers") and file not in losses]
        assert all(kept.get(file) == files[file] for file in sound), losses
        if not any(file.name.startswith(CANNOT_BE_MADE_OFFLINE) or file.match("searchers/*s") for file in losses):
            assert (left, problems(root)) == (whole, ""), losses


@pytest.mark.parametrize("lost", [["manifest.json"], ["catalog.sqlite", "spare/*", "models/*/*/table.npy"]])
def test_any_writer_first_recovers_the_records(rich, lost):
    whole = readable(rich)
    for path in [path for pattern in lost for path in rich.glob(pattern)]:
        path.unlink()
    Collection(rich).train()
    assert readable(rich) == whole


def test_what_no_record_explains_is_kept_until_a_removal_needs_it_gone(stored):
    """Format 1 had no copies of the manifest."""
    folder, before = stored.folder, stored_files(stored, "[am]*/*/**/*.*")
    stored.status()
    folder.manifest.unlink()
    stored.repair()
    stored.train(seed=1)
    assert stored_files(stored, "[am]*/*/**/*.*").items() >= before.items() and len(stored.status()) == 5
    assert stored.models.get().learnt.settings.training.hidden == 12
    assert any("its record was lost" in finding.message for finding in stored.doctor())
    stored.remove(["fruit_citrus"])
    assert holding(folder.root, b"evergreen") == []


def test_format_1_loses_no_analysis_with_its_catalog_and_all_of_its_model(stored):
    before = stored_files(stored)
    stored.folder.catalog.unlink()
    shutil.rmtree(stored.folder.models)
    stored.repair()
    stored.repair()
    assert stored_files(stored) == before and problems(stored.folder.root).count("its record was lost") == 5


def test_doctor_and_a_dry_run_do_not_even_migrate(stored, cli):
    before = contents(stored.folder.root)
    cli("doctor", "-c", stored.folder.root, status=1)
    steps = cli("ingest", SAMPLES / "fruit_citrus.mp4", "--dry-run", "--json", "-c", stored.folder.root)
    assert steps[0]["action"] == "relink" and contents(stored.folder.root) == before
