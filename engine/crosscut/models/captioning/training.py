"""Trains the attention captioner on pictures with captions. Its ResNet stays as it is."""

import copy
import math
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from crosscut.base.errors import CrosscutError
from crosscut.base.progress import Progress
from crosscut.base.torch_guards import seeded, within_memory
from crosscut.base.vectors import Rows, chunks
from crosscut.domain.adhoc_settings import CaptionTraining
from crosscut.media.thumbnails import as_keyframe
from crosscut.models.captioning.attention import Decoder
from crosscut.models.captioning.captioners import Grid
from crosscut.models.checkpoints import packed
from crosscut.models.encoders.loading import open_picture
from crosscut.models.encoders.names import resolve_visual_encoder
from crosscut.models.vocabulary import Vocabulary
from crosscut.models.w2vv.training import held_out

_CLIP = 5.0


@within_memory()
def train_captioner(
    captions: Mapping[Path, Sequence[str]], settings: CaptionTraining, device: str, progress: Progress
) -> tuple[bytes, list[float]]:
    """The model's file, from the epoch with the lowest held-out loss, and that loss after each epoch."""
    settings = replace(settings, backbone=resolve_visual_encoder(settings.backbone, progress))
    texts, unseen = list(captions.values()), held_out(np.arange(len(captions)), settings.seed)
    seen, curve = np.flatnonzero(~unseen), list[float]()
    vocabulary = Vocabulary.of((text for row in seen for text in texts[row]), settings.min_count)
    grids = _grids(list(captions), Grid(settings.backbone, device, progress), progress)

    def losses(rows: Rows) -> tuple[Tensor, Tensor]:
        owners = torch.tensor([place for place, row in enumerate(rows) for _ in texts[row]], device=device)
        words = vocabulary.numbered([text for row in rows for text in texts[row]], edges=True).to(device)
        return decoder.loss(torch.from_numpy(grids[rows]).to(device).float(), owners, words)

    def batches(rows: Rows) -> list[Rows]:
        return np.array_split(rows, math.ceil(len(rows) / settings.batch))

    progress.begin("training the captioner", settings.epochs)
    with seeded(settings.seed, torch.device(device)):
        decoder = Decoder(settings, vocabulary, grids.shape[2]).to(device)
        optimiser = torch.optim.Adam(decoder.parameters(), settings.rate, fused=True)
        for epoch in range(settings.epochs):
            decoder.train()
            for rows in batches(seen[torch.randperm(len(seen)).numpy()]):
                optimiser.zero_grad()
                torch.add(*losses(rows)).backward()
                torch.nn.utils.clip_grad_norm_(decoder.parameters(), _CLIP)
                optimiser.step()
            decoder.eval()
            with torch.no_grad():
                curve.append(float(np.mean([losses(rows)[0].item() for rows in batches(np.flatnonzero(unseen))])))
            if not math.isfinite(curve[-1]):
                raise CrosscutError("training diverged: try a lower learning rate")
            progress.advance_to(epoch + 1, f"held-out loss {curve[-1]:.3f}")
            if not (stale := epoch - int(np.argmin(curve))):
                best = copy.deepcopy(decoder)
            elif stale >= settings.patience:
                break
    return packed(best, settings, vocabulary), curve


def _grids(paths: Sequence[Path], grid: Grid, progress: Progress) -> np.ndarray:
    """In a nameless file, since a large set of pictures would not fit in memory."""
    progress.begin("encoding pictures", len(paths))
    with tempfile.TemporaryFile() as file:
        for rows in chunks(len(paths), 16):
            # It will describe keyframes, which are compressed. A model that has seen only clean pictures is
            # thrown by the traces of that compression.
            part = grid([as_keyframe(open_picture(path)) for path in paths[rows]]).half().cpu().numpy()
            file.write(part.tobytes())
            progress.advance_to(rows.stop)
        file.flush()
        return np.memmap(file, np.float16, "r", shape=(len(paths), *part.shape[1:]))
