import numpy as np
import pytest

from crosscut import Collection
from material import save_features


@pytest.fixture(scope="session")
def collection_of_rows(tmp_path_factory):
    """Makes a collection from rows of a video, a start, an end and a text. It has no vectors to train on."""

    def make(rows):
        folder = tmp_path_factory.mktemp("rows")
        arrays = dict(zip(("video", "start", "end", "text"), map(np.array, zip(*rows, strict=True)), strict=True))
        vectors = {"speech": np.ones((len(rows), 2), np.float32), "visual": np.zeros((len(rows), 2), np.float32)}
        with Collection(folder / "collection") as collection:
            collection.import_features(save_features(folder / "rows.npz", arrays | vectors))
        return Collection(folder / "collection")

    return make
