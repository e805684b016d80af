"""Per-video choices and models' settings, which are kept with the judgments."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

from crosscut import Collection
from crosscut.store.catalog import Choices
from crosscut.store.decisions import Decisions
from material import TINY_WHISPER, stored_format
from synthetic_media import Video, scene, write_media


def test_opening_format_1_copies_choices_and_settings_but_not_those_of_a_cancelled_training(tmp_path):
    root = stored_format(1, tmp_path / "old")
    with closing(sqlite3.connect(root / "catalog.sqlite", isolation_level=None)) as catalog:
        catalog.execute(
            "UPDATE videos SET language = 'fr', transcripts = ? WHERE name = 'fruit_citrus'", [b"/%41 \xe9"]
        )
    manifest = json.loads((root / "manifest.json").read_text())
    manifest["wanted"]["default"]["training"]["fusion"] = "autoencoder"
    (root / "manifest.json").write_text(json.dumps(manifest))
    collection = Collection(root)
    decisions = Decisions(collection.storage.user_data)
    assert decisions.choices() == {"fruit_citrus": Choices(Path("/%41 \udce9"), None, "fr")}
    assert decisions.settings() == {"default": collection.models.get().learnt.settings}
    assert decisions.settings()["default"].training.fusion == "bidnn"


def test_train_uses_settings_that_only_people_sqlite_has(topics):
    settings = topics.models.get().learnt.settings.changed(fusion="untied", epochs=2)
    Decisions(topics.storage.user_data).set_settings("brought", settings)
    topics.repair()
    assert list(topics.models.manifest().models) == ["default"]
    topics.train("brought")
    assert topics.models.get("brought").learnt.settings == settings
    topics.train("brought", epochs=1)
    assert Decisions(topics.storage.user_data).settings()["brought"] == settings.changed(epochs=1)
    topics.writer.drop_model("brought")
    assert topics.storage.user_data.models.names() == ["default"]


def test_a_backup_brings_choices_and_settings_to_a_video_that_is_ingested_later(empty, tmp_path):
    (typed := tmp_path / "typed \udce9").mkdir()
    (typed / "renamed.srt").write_text("1\n00:00:00,000 --> 00:00:02,000\nBonjour tout le monde.\n")
    video = write_media(empty.videos / "talk.mp4", Video([(2, scene(1))]))
    empty.ingest(transcripts=typed, language="fr", seed=5)
    (backup := tmp_path / "backup.json").write_text(empty.collection.exchange.export_judgments())
    restored = Collection(tmp_path / "restored")
    restored.exchange.import_judgments(backup)
    assert restored.ingest(video.rename(video.with_stem("renamed")), recogniser=TINY_WHISPER).added == ["talk"]
    assert restored.status()[0].language == "fr" and next(restored.segments()).text.startswith("Bonjour")
    assert restored.models.get().learnt.settings == empty.collection.models.get().learnt.settings
