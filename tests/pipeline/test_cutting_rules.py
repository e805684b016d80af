"""The rule for cutting is a model's setting, and a collection of format 1 keeps its own until it is updated."""

import json

import pytest

from crosscut import CrosscutError
from crosscut.domain.settings import PRESETS, ModelSettings
from crosscut.store.manifest import load_manifest
from material import copy_samples, stored_format


def spans(collection):
    return {segment.span for segment in collection.segments()}


def outdated_segments(collection):
    return [one for one in collection.videos.outdated() if "segments" in one.what]


def test_format_1_keeps_its_segments_until_an_update_and_its_judgments_after_it(stored, cli, tmp_path):
    before, root = spans(stored), stored.folder.root
    people = stored.storage.user_data.judgments.history(), stored.storage.user_data.anchors.all()
    stored.train(epochs=1)
    assert spans(stored) == before
    stored.ingest(copy_samples(tmp_path / "more", "music_brass"))
    assert {span for span in spans(stored) if span.video != "music_brass"} == before
    printed = cli("status", "-c", root)
    assert "out of date: the segments of model default" in printed.out + printed.err

    stored.ingest(update=True)
    updated = spans(stored)
    assert not before <= updated and not outdated_segments(stored)
    assert (stored.storage.user_data.judgments.history(), stored.storage.user_data.anchors.all()) == people
    assert all(people) and all(stored.link(anchor.span).hits for anchor in people[1])
    stored.train(epochs=1)
    assert spans(stored) == updated


def test_a_rule_that_the_user_chose_outlasts_an_update(stored, cli):
    before = spans(stored)
    cli("train", "--cut-at", "pause", "--epochs", "1", "-c", stored.folder.root)
    assert not outdated_segments(stored)
    stored.ingest(update=True)
    assert spans(stored) == before
    with pytest.raises(CrosscutError, match="a sentence or a pause"):
        stored.train(cut_at="comma")


def test_the_model_paper_has_the_papers_rule_for_good(tmp_path):
    assert ModelSettings().changed(**PRESETS["paper"]).cutting.cut_at == "pause"
    path = stored_format(1, tmp_path) / "manifest.json"
    manifest = json.loads(path.read_text())
    for part in ("wanted", "models"):
        manifest[part]["paper"] = manifest[part]["default"]
    path.write_text(json.dumps(manifest))
    migrated = load_manifest(path)
    assert migrated.wanted["paper"] == migrated.models["paper"].learnt.settings
    assert migrated.wanted["default"].cutting.is_outdated and not migrated.wanted["paper"].cutting.is_outdated
