import shutil

import numpy as np
import pytest
from study_parts import Earlier

from crosscut import Collection, Recipe
from material import save_features, topic_of, topical


@pytest.fixture(scope="session")
def original(tmp_path_factory):
    """A folder with features, vectors, and a judged collection of them. Its BiDNN is solved without torch."""
    folder = tmp_path_factory.mktemp("author")
    arrays, random = topical(videos=18, each=2), np.random.default_rng(1)
    arrays["speech"] += 4 * random.normal(size=arrays["speech"].shape).astype(np.float32)
    arrays["visual"] += 6 * random.normal(size=arrays["visual"].shape).astype(np.float32)
    arrays["speech_shared"] = arrays["visual"] + 6 * random.normal(size=arrays["visual"].shape).astype(np.float32)
    arrays["label"] = np.array([video.split("_")[0] for video in arrays["video"]])
    arrays["other"] = arrays["visual"][:, :7]
    save_features(folder / "features.npz", arrays)
    spans = {name: arrays[name] for name in ("video", "start", "end")}
    save_features(folder / "sound.npz", spans | {"vectors": random.normal(size=(36, 5)) + arrays["speech"][:, :5]})
    with Collection(folder / "crosscut-data") as collection:
        collection.import_features(folder / "features.npz")
        anchors = collection.queries.segment_anchors()
        with collection.storage.user_data.database.transaction():
            for anchor in anchors[:18:3]:
                for target in (one.span for one in anchors if one.span.video != anchor.span.video):
                    collection.assessor("first").judge(anchor, target, int(topic_of(target) == topic_of(anchor.span)))
    return folder


@pytest.fixture
def author(original, tmp_path, monkeypatch):
    """The collection of a copy of that folder, which is the working directory."""
    monkeypatch.chdir(shutil.copytree(original, tmp_path / "author"))
    with Collection("crosscut-data", plugins=[Earlier()]) as collection:
        collection.vectors.import_file("sound.npz", "sound")
        collection.recipes.save(Recipe("mine", weights={"speech": 1, "bidnn": 1, "sound": 1}, extra={"earlier": 0.5}))
        yield collection


@pytest.fixture
def no_figures(monkeypatch):
    """Drawing takes most of a small study's time, and one test looks at the figures."""
    monkeypatch.setattr("crosscut.evaluation.reports.figures.save_figures", lambda comparison, folder: [])
    monkeypatch.setattr("crosscut.evaluation.reports.figures.save", lambda figure, path: None)
