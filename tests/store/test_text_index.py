"""The stored index of timed text: a new tokeniser cannot break a collection, and an old one needs no step."""

import errno
import shutil

import numpy as np
import pytest

from crosscut import Collection
from crosscut.base import serial
from crosscut.domain.transcripts import Word
from crosscut.index import text_upgrade
from crosscut.index.phrases import find_phrase
from crosscut.store.folder import Folder
from crosscut.store.text_index import files
from crosscut.store.text_index.building import VideoText, build_text_index
from crosscut.store.text_index.tracks import Track, tracks_of
from crosscut.text.tokens import STOP_WORDS, terms
from material import save_features, stored_files, topical

SAMPLE = "It's the dog's e-mail: 1,500 CAFÉS, C++, l'été, won't, Straße, ｆｕｌｌ, 東京に行く, नमस्ते, running"
INDEXES = "models/*/*/text-*"


def test_the_version_is_raised_when_the_tokeniser_changes():
    """If this fails, raise TOKENISER_VERSION, and add the new digest here."""
    track = Track.of_words(
        "said", "en", [Word(0, 1, f"{SAMPLE} WHO KPIs twenty-one 20 000 5km 3% A/B inter- national")]
    )
    arrays = build_text_index([VideoText([track], [(0, 5)])]).arrays
    digest = serial.key({name: values.tolist() for name, values in sorted(arrays.items())})
    assert {3: "55b9048d1f606f86"}[files.TOKENISER_VERSION] == digest


def test_word_vectors_keep_the_terms_that_stored_models_were_trained_on():
    expected = "it's the dog's e mail 1 500 cafés c l'été won't straße full 東京 京に に行 行く नमस्ते running"
    assert terms(SAMPLE) == expected.split()
    assert serial.key(sorted(STOP_WORDS)) == "661c6e45a5e95402"


def hits(collection, query="lemons"):
    with Collection(collection.folder.root) as opened:
        return [(hit.span, hit.score) for hit in opened.search(query, 5, "keywords").hits]


@pytest.fixture
def builds(monkeypatch):
    """Gains an item each time that the index of an old shard is built."""
    built = []
    monkeypatch.setattr(text_upgrade, "build_text_index", lambda videos: built.append(1) or build_text_index(videos))
    return built


def test_format_1_gets_word_forms_at_once_and_builds_them_once(stored, builds):
    stored.judgments()  # which migrates it
    before = stored_files(stored, "models/**/*.*")
    found = hits(stored, "lemoned")
    assert found[0][0].video == "fruit_citrus" and hits(stored, "lemoned") == found
    assert before.items() < stored_files(stored, "models/**/*.*").items()
    record = stored.models.get().record
    stored.repair()
    published = stored.models.get().record
    assert {name.partition("/")[2] for name in published.checksums.keys() - record.checksums} == {
        files.text_index_name()
    }
    assert (published.shards, published.index) == (record.shards, record.index)
    assert hits(stored, "lemoned") == found and len(builds) == len(record.shards)


def test_a_collection_that_cannot_be_written_ranks_the_same(stored, monkeypatch):
    def refuse(folder, target):
        raise OSError(errno.EROFS, "Read-only file system")

    with monkeypatch.context() as patched:
        patched.setattr(Folder, "publishing", refuse)
        found = hits(stored)
    assert found and not stored_files(stored, INDEXES)
    assert hits(stored) == found


def test_an_index_that_a_reader_added_is_built_again_if_it_is_damaged(stored):
    found = hits(stored)
    for path in stored.folder.root.glob(f"{INDEXES}.safetensors"):
        path.write_bytes(path.read_bytes()[:-2000] + bytes(2000))
    assert hits(stored) == found


def test_without_its_analysis_an_old_shard_is_searched_by_its_segments_and_nothing_is_stored(stored):
    stored.judgments()
    shutil.move(stored.folder.analysis, aside := stored.folder.root.with_name("aside"))
    found = hits(stored)
    assert not stored_files(stored, INDEXES)
    shutil.move(aside, stored.folder.analysis)
    assert found == hits(stored)


def test_a_new_tokeniser_replaces_the_stored_index(topics, builds, monkeypatch):
    found = hits(topics, "glaciers")
    assert found and not builds
    monkeypatch.setattr(files, "TOKENISER_VERSION", files.TOKENISER_VERSION + 1)
    assert hits(topics, "glaciers") == found and builds


def test_changing_one_video_indexes_only_that_video(topics, tmp_path):
    before = stored_files(topics, INDEXES)
    changed = topical(videos=1) | {"text": np.array(["walruses dive", "", ""])}
    topics.import_features(save_features(tmp_path / "one.npz", changed))
    after = stored_files(topics, INDEXES)
    assert before.items() < after.items() and len(after) == len(before) + 1
    assert topics.models.get().text_indexes[-1].text(0, 99).split() == ["walruses", "dive"]
    assert [span.video for span, _ in hits(topics, "walrus")] == ["t0_00000"]
    assert "t0_00000" not in {hit.span.video for hit in topics.search('"glacier ice"', 300, "keywords").hits}


def test_another_source_joins_the_index_and_is_kept_apart_from_speech(topics, tmp_path, monkeypatch):
    def with_a_sign(video):
        return [*tracks_of(video), Track.of_rows("screen", "de", [(3, 6)], ["Gletscher und glacier"])]

    def in_the_index(channel, scope, phrase, word_forms):
        return find_phrase(scope.model.timed_text("screen"), phrase, word_forms)

    monkeypatch.setattr("crosscut.store.shard.tracks_of", with_a_sign)
    monkeypatch.setattr("crosscut.ranking.channels.screen.Screen.mentions", in_the_index)
    changed = topical(videos=1) | {"text": np.array(["a glacier", "", "the glacier"])}
    topics.import_features(save_features(tmp_path / "one.npz", changed))
    found = [(one.start, one.source) for one in topics.mentions("glacier", videos="t0_00000")]
    assert found == [(0, "said"), (3, "screen"), (40, "said")] and not hits(topics, "Gletscher")
    screen = topics.models.get().timed_text("screen")
    assert screen.frequency(screen.keywords("Gletschern")[0]) == 1
