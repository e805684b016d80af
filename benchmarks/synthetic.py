"""Synthetic features at any size, with the clusters and the spectrum of a real features file.

Each label of the real file is a cluster. Its mean, the spread of its videos around that and the spread of a video's
rows are kept. New videos and rows are random mixtures of real deviations, so speech and pictures stay related.
"""

from pathlib import Path
from typing import Any

import numpy as np

from crosscut.base.vectors import chunks, unit

PAPER_SEGMENTS, PAPER_VIDEOS = 307_403, 14_838
_VECTORS = ("speech", "visual", "speech_shared")  # the last is optional
_MIXED = 4  # real deviations in each new one


def features(real_file: Path, rows: int, seed: int = 0, prefix: str = "v") -> dict[str, Any]:
    real, random = np.load(real_file), np.random.default_rng(seed)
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

    def mixtures(deviations: np.ndarray, count: int) -> np.ndarray:
        shares = unit(random.standard_normal((count, _MIXED), np.float32))
        return np.einsum("ik,ikd->id", shares, deviations[random.integers(len(deviations), size=(count, _MIXED))])

    videos = max(round(rows * PAPER_VIDEOS / PAPER_SEGMENTS), 1)
    owner, like = np.arange(rows) * videos // rows, random.integers(len(label), size=videos)
    centres = label_means[label[like]] + mixtures(between, videos)
    vectors = np.empty((rows, joined.shape[1]), np.float16)
    for part in chunks(rows):
        vectors[part] = centres[owner[part]] + mixtures(within, part.stop - part.start)
    start = 37.5 * (np.arange(rows) - np.searchsorted(owner, owner))
    edges = np.cumsum([array.shape[1] for array in arrays.values()])[:-1]
    names, texts = np.array([f"{prefix}{number:05}" for number in range(videos)]), real["text"]
    return {
        "video": names[owner],
        "start": start,
        "end": start + 37.5,
        **dict(zip(arrays, np.hsplit(vectors, edges), strict=True)),
        "label": real["label"][like][owner],
        "text": texts[random.integers(len(texts), size=rows)],
    }
