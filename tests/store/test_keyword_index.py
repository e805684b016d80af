"""A new tokeniser cannot break a stored collection."""

import pytest

from crosscut import Collection
from crosscut.base import serial
from crosscut.store import keyword_index
from crosscut.text.tokens import STOP_WORDS, tokens
from material import stored_files

SAMPLE = "It's the dog's e-mail: 1,500 CAFÉS, C++, l'été, won't, Straße, ｆｕｌｌ, 東京に行く, नमस्ते, running"


def test_the_version_is_raised_when_the_tokeniser_changes():
    """If this fails, raise TOKENISER_VERSION, and add the new digest here."""
    assert {1: "4d7da812c6012bdb"}[keyword_index.TOKENISER_VERSION] == serial.key(tokens(SAMPLE), sorted(STOP_WORDS))


@pytest.fixture
def stemming(monkeypatch):
    """A second tokeniser, which keeps the first four letters of a word."""
    monkeypatch.setattr(keyword_index, "TOKENISER_VERSION", 2)
    monkeypatch.setattr(keyword_index, "tokens", lambda text: [token[:4] for token in tokens(text)])


def test_an_old_shard_ranks_by_the_new_tokeniser_at_once_and_the_next_writer_stores_that(stored, stemming):
    def hits():
        return [(hit.span, hit.score) for hit in Collection(stored.folder.root).search("lemo", 5, "keywords").hits]

    stored.judgments()  # which migrates it
    before = stored_files(stored, "models/**/*.*")
    found = hits()
    assert found[0][0].video == "fruit_citrus" and stored_files(stored, "models/**/*.*") == before
    vectors, record = next(stored.folder.models.glob("*/*/fused.npy")).stat().st_ino, stored.models.get().record
    stored.repair()
    assert all(shard.has_current_keywords for shard in stored.models.get().shards) and hits() == found
    assert next(stored.folder.models.glob("*/*/fused.npy")).stat().st_ino == vectors
    assert stored.models.get().record.index == record.index
