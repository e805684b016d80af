import shutil

import pytest

from crosscut import Collection
from material import LIGHT, TINY_WHISPER, Recorder, copy_samples


class Archive:
    """A folder of videos and a collection that is made of it with small models."""

    def __init__(self, root):
        self.videos, self.recorder = root / "videos", Recorder()
        self.videos.mkdir(exist_ok=True)
        self.collection = Collection(root / "collection", progress=self.recorder)

    def ingest(self, *paths, **options):
        self.recorder.stages.clear()
        return self.collection.ingest(paths or self.videos, **{"recogniser": TINY_WHISPER, **LIGHT, **options})

    def text(self, video):
        return "".join(word.text for word in self.collection.videos.get(video).words).strip()

    def states(self):
        return {video.name: video.state for video in self.collection.status()}


@pytest.fixture
def empty(tmp_path):
    return Archive(tmp_path)


@pytest.fixture(scope="module")
def module_archive(tmp_path_factory):
    """An empty archive, for the tests of one file to share an ingest."""
    archive = Archive(tmp_path_factory.mktemp("module"))
    with archive.collection:
        yield archive


@pytest.fixture(scope="session")
def ingested_archive(tmp_path_factory):
    archive = Archive(tmp_path_factory.mktemp("archive"))
    copy_samples(archive.videos, "fruit_citrus", "fruit_orchard", "music_strings")
    archive.ingest()
    archive.collection.close()
    return archive.videos.parent


@pytest.fixture
def archive(ingested_archive, tmp_path):
    """Three videos with subtitles. The collection knows only this copy of them."""
    archive = Archive(shutil.copytree(ingested_archive, tmp_path / "archive"))
    archive.collection.relink(archive.videos)
    for path in archive.collection.storage.catalog.files():
        if not path.is_relative_to(tmp_path):
            archive.collection.storage.catalog.forget_file(path)
    archive.ingest()
    return archive
