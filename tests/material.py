"""Things for tests to work on."""

import shutil
from functools import cache
from pathlib import Path

import av
import numpy as np
from PIL import Image, ImageDraw

from crosscut import Progress
from crosscut.ranking.ranker import Ranker

ROOT = Path(__file__).resolve().parent.parent
SAMPLES = ROOT / "sample_data" / "videos"
SMALL = {"hidden": 48, "central": 16, "rate": 0.003}
# Small real models, for tests of what does not depend on how good they are.
LIGHT = {"text_encoder": "word2vec", "visual_encoder": "resnet18:timm/resnet18.a1_in1k", **SMALL}
TINY_WHISPER = "openai/whisper-tiny"
TOPICS = ("glacier ice", "harbour ships", "orchard apples", "violin strings", "desert sand", "railway engines")


def topical(videos=100, each=3, gaps=False, seed=0, first=0):
    """Arrays for a features file. Both modalities are noisy views of one hidden vector near its video's topic."""
    world, random = np.random.default_rng(99), np.random.default_rng(seed)
    centres, views = world.normal(size=(len(TOPICS), 12)), [world.normal(size=(12, size)) for size in (24, 40)]
    numbers = np.repeat(np.arange(first, first + videos), each)
    topic = numbers % len(TOPICS)
    hidden = centres[topic] + 0.6 * random.normal(size=(len(topic), 12))
    speech, visual = (hidden @ view + 1.5 * random.normal(size=(len(topic), view.shape[1])) + 3 for view in views)
    if gaps:
        speech[7::10], visual[13::20] = 0, 0
    start = np.tile(np.arange(each) * 20.0, videos)
    return {
        "video": np.array([f"t{t}_{number:05}" for t, number in zip(topic, numbers, strict=True)]),
        "start": start,
        "end": start + np.where(np.arange(len(start)) % 2, 30.0, 20.0),
        "speech": speech.astype(np.float32),
        "visual": visual.astype(np.float32),
        "text": np.array([f"{TOPICS[t]} number{row % 7}" if speech[row].any() else "" for row, t in enumerate(topic)]),
    }


def save_features(path, arrays):
    np.savez(path, **arrays)
    return path


def topic_of(span):
    return span.video.split("_")[0]


def first_links(collection):
    return [
        (ranking.anchor.span, ranking.hits[0].span)
        for ranking in collection.links(collection.queries.segment_anchors(), 1)
    ]


def copy_samples(folder, *stems):
    """The sample videos of these names, with their subtitles."""
    folder.mkdir(parents=True, exist_ok=True)
    for stem in stems:
        for path in SAMPLES.glob(f"{stem}.*"):
            shutil.copy(path, folder)
    return folder


def coloured(colour, row, column):
    """A disc on grey, in one cell of the captioner's grid."""
    picture = Image.new("RGB", (224, 224), "grey")
    ImageDraw.Draw(picture).circle((32 * column + 16, 32 * row + 16), 26, colour)
    return picture


def stored_format(version, folder):
    shutil.unpack_archive(ROOT / f"tests/fixtures/format{version}.zip", folder)
    return folder


@cache
def narration(name="fruit_citrus.mp4"):
    """A sample video's sound, at 16 kHz."""
    with av.open(SAMPLES / name) as container:
        resampler = av.AudioResampler("flt", "mono", 16_000)
        return np.concatenate([f.to_ndarray()[0] for one in container.decode(audio=0) for f in resampler.resample(one)])


def stored_files(collection, pattern="analysis/*/*"):
    """Each file with when it was written, to show that none was made again."""
    return {path: path.stat().st_mtime_ns for path in collection.folder.root.glob(pattern)}


class Recorder(Progress):
    def __init__(self):
        self.stages, self.notes = [], []

    def begin(self, stage, total=None):
        self.stages.append(stage)

    def note(self, message):
        self.notes.append(message)


def ranker_with(collection, candidates):
    """With few candidates, the index serves even a small collection."""
    return Ranker(collection.models.get(), collection.models.sources, collection.registry, candidates)
