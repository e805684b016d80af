"""Synthetic features at any size, with the clusters and the spectrum of a real features file.

Each label of the real file is a cluster. Its mean, the spread of its videos around that and the spread of a video's
rows are kept. New videos and rows are random mixtures of real deviations, so speech and pictures stay related.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from crosscut.base.vectors import chunks, unit

PAPER_SEGMENTS, PAPER_VIDEOS = 307_403, 14_838
_VECTORS = ("speech", "visual", "speech_shared")  # the last is optional
_LONGEST_TEXT = 450  # characters, which is about what is said in 30 seconds
_MIXED = 4  # real deviations in each new one


def features(real_file: Path, rows: int, seed: int = 0, prefix: str = "v") -> dict[str, Any]:
    """Each row's text is that of any one real row."""
    return features_like(np.load(real_file), rows, seed, prefix)


def features_like(
    real: Mapping[str, Any], rows: int, seed: int = 0, prefix: str = "v", long_texts: bool = False
) -> dict[str, Any]:
    """With `long_texts`, a row has the words of all the real rows that were mixed into it."""
    random = np.random.default_rng(seed)
    arrays = {name: unit(real[name].astype(np.float32)) for name in _VECTORS if name in real}
    joined = np.hstack(list(arrays.values()))
    (_, label), (_, video) = (np.unique(real[name], return_inverse=True) for name in ("label", "video"))
    label_means, video_means = (
        np.stack([joined[of == one].mean(0) for one in range(of.max() + 1)]) for of in (label, video)
    )
    sizes = np.bincount(video)[video, None]
    within = (joined - video_means[video]) * np.sqrt(sizes / np.maximum(sizes - 1, 1), dtype=np.float32)
    between = video_means[video] - label_means[label]
    # A real video's mean is of a few rows, so part of their own spread is in it. That part is taken out.
    between *= np.sqrt(max(1 - (within**2 / sizes).mean() / (between**2).mean(), 0.1), dtype=np.float32)

    videos = max(round(rows * PAPER_VIDEOS / PAPER_SEGMENTS), 1)
    owner, like = np.arange(rows) * videos // rows, random.integers(len(label), size=videos)
    centres = label_means[label[like]] + mixtures(between, videos, random)[0]
    vectors = np.empty((rows, joined.shape[1]), np.float16)
    sources = np.empty((rows, _MIXED), np.intp)
    for part in chunks(rows):
        deviations, sources[part] = mixtures(within, part.stop - part.start, random)
        vectors[part] = centres[owner[part]] + deviations
    start = 37.5 * (np.arange(rows) - np.searchsorted(owner, owner))
    edges = np.cumsum([array.shape[1] for array in arrays.values()])[:-1]
    names, texts = np.array([f"{prefix}{number:05}" for number in range(videos)]), real["text"]
    return {
        "video": names[owner],
        "start": start,
        "end": start + 37.5,
        **dict(zip(arrays, np.hsplit(vectors, edges), strict=True)),
        "label": real["label"][like][owner],
        "text": _joined(texts.tolist(), sources) if long_texts else texts[random.integers(len(texts), size=rows)],
    }


def mixtures(deviations: np.ndarray, count: int, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Returns new deviations with the spectrum of the given ones, and which of those went into each."""
    shares = unit(random.standard_normal((count, _MIXED), np.float32))
    sources = random.integers(len(deviations), size=(count, _MIXED))
    return np.einsum("ik,ikd->id", shares, deviations[sources]), sources


def _joined(texts: list[str], sources: np.ndarray) -> np.ndarray:
    return np.array([" ".join(texts[one] for one in own)[:_LONGEST_TEXT] for own in sources.tolist()])
