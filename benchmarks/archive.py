"""A synthetic collection that has all that a default ingest gives a model: words, both kinds of speech, and frames.

Its rows are imported features. Those have no frames, so ten are made up for each row while the model is built. They
come in shots, and differ from their segment's mean picture about as much as the frames of real footage do.
"""

import argparse
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Any
from unittest.mock import patch
from zlib import crc32

import numpy as np

from crosscut import Collection, Span
from crosscut.base.vectors import unit
from crosscut.domain.media import Keyframe
from crosscut.store.videos.imported import ImportedVideo
from synthetic import PAPER_SEGMENTS, features_like, mixtures

SMALL = 3000  # segments, in the collection that the large one is compared with
FRAMES_IN_ROW = 10
_CUT = 0.4  # the chance that a frame starts a new shot
_IN_SHOT = 0.45  # how much a shot's frames differ, against how much shots do


def real_rows(file: Path) -> dict[str, Any]:
    """Reads a features file. It may keep its `speech_shared` in speech_shared.npz beside it, under its own name."""
    real = dict(np.load(file))
    if "speech_shared" not in real:
        real["speech_shared"] = np.load(file.with_name("speech_shared.npz"))[file.stem]
    return {"label": real["video"]} | real


class Frames:
    """Makes up a video's frames. They are the same each time."""

    def __init__(self, real: dict[str, Any]) -> None:
        pictures = unit(real["visual"].astype(np.float32))
        self._deviations = pictures - pictures.mean(axis=0)

    def of(self, video: ImportedVideo) -> np.ndarray:
        means = video.pool(video.cut(None), None)[1]
        random, count = np.random.default_rng(crc32(video.entry.name.encode())), len(means) * FRAMES_IN_ROW
        shots = np.cumsum(random.random(count) < _CUT)
        deviations = mixtures(self._deviations, shots[-1] + 1, random)[0][shots]
        deviations += np.float32(_IN_SHOT) * mixtures(self._deviations, count, random)[0]
        deviations = deviations.reshape(len(means), FRAMES_IN_ROW, -1)
        return unit(means[:, None] + deviations - deviations.mean(axis=1, keepdims=True)).reshape(count, -1)

    @contextmanager
    def in_imported_videos(self) -> Iterator[None]:
        def keyframes(video: ImportedVideo) -> list[Keyframe]:
            edges = (np.linspace(*times, FRAMES_IN_ROW + 1).tolist() for times in video.rows.times)
            return [Keyframe(start, end, 0) for own in edges for start, end in pairwise(own)]

        def keyframes_in(video: ImportedVideo, span: Span) -> range:
            first = FRAMES_IN_ROW * video.rows.times.index((span.start, span.end))
            return range(first, first + FRAMES_IN_ROW)

        with patch.multiple(
            ImportedVideo,
            keyframes=property(keyframes),
            keyframes_in=keyframes_in,
            keyframe_vectors=lambda video, _keys: self.of(video),
        ):
            yield


def build(real_file: Path, segments: int, folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    real, file = real_rows(real_file), folder.with_suffix(".npz")
    np.savez(file, **features_like(real, segments, long_texts=True))
    with Frames(real).in_imported_videos(), Collection(folder) as collection:
        collection.import_features(file, text_encoder="minilm", visual_encoder="siglip2")
    file.unlink()


class Archives:
    """Builds each size once. `--work` names a folder that keeps them for the next run."""

    def __init__(self, real_file: Path, work: Path) -> None:
        self.real_file, self.work = real_file, work

    def of_size(self, segments: int) -> Path:
        if not (folder := self.work / f"{self.real_file.stem}-{segments}").exists():
            build(self.real_file, segments, unfinished := folder.with_name("unfinished"))
            unfinished.rename(folder)
        return folder

    @contextmanager
    def copy(self, segments: int) -> Iterator[Path]:
        """A copy that can be changed. Files that are never written twice are only linked."""

        def link_or_copy(source: str, target: str) -> None:
            is_immutable = Path(source).relative_to(original).parts[0] in ("analysis", "models")
            (os.link if is_immutable else shutil.copy2)(source, target)

        original = self.of_size(segments)
        with tempfile.TemporaryDirectory(dir=self.work) as folder:
            yield Path(shutil.copytree(original, Path(folder, "collection"), copy_function=link_or_copy))

    def texts(self, count: int, seed: int = 0) -> list[str]:
        """Some of the real rows' texts as searches, without any sign that has a meaning in a query."""
        texts = sorted({" ".join(re.findall(r"[a-z]+", text.lower())[:12]) for text in np.load(self.real_file)["text"]})
        return np.random.default_rng(seed).permutation([text for text in texts if text])[:count].tolist()


@contextmanager
def parsed(parser: argparse.ArgumentParser) -> Iterator[tuple[argparse.Namespace, Archives]]:
    """Adds the arguments that every benchmark of these collections takes, and reads them."""
    parser.add_argument("real", type=Path, help="a features file, which the synthetic segments resemble")
    parser.add_argument("--segments", type=int, default=PAPER_SEGMENTS)
    parser.add_argument("--work", type=Path, help="a folder that keeps the collections for the next run")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        (work := options.work or Path(scratch)).mkdir(parents=True, exist_ok=True)
        yield options, Archives(options.real, work)
