"""Trains the attention captioner on pictures with captions. Its ResNet is frozen."""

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
from crosscut.base.torch_guards import guarded_training, seeded
from crosscut.base.vectors import Rows, chunks
from crosscut.domain.adhoc_settings import CaptionTraining
from crosscut.media.thumbnails import as_keyframe
from crosscut.models.captioning.attention import Decoder
from crosscut.models.captioning.captioners import Grid
from crosscut.models.checkpoints import checkpoint_bytes
from crosscut.models.encoders.loading import open_picture
from crosscut.models.encoders.names import resolve_visual_encoder
from crosscut.models.vocabulary import Vocabulary
from crosscut.models.w2vv.training import held_out

_MAX_GRADIENT_NORM = 5.0


@guarded_training()
def train_captioner(
    captions: Mapping[Path, Sequence[str]], settings: CaptionTraining, device: str, progress: Progress
) -> tuple[bytes, list[float]]:
    """Returns the model's file from the epoch with the lowest held-out loss, and that loss after each epoch."""
    settings = replace(settings, backbone=resolve_visual_encoder(settings.backbone, progress))
    texts, is_held_out = list(captions.values()), held_out(np.arange(len(captions)), settings.seed)
    training_rows, curve = np.flatnonzero(~is_held_out), list[float]()
    vocabulary = Vocabulary.of((text for row in training_rows for text in texts[row]), settings.min_count)
    grids = _feature_grids(list(captions), Grid(settings.backbone, device, progress), progress)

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
            for rows in batches(training_rows[torch.randperm(len(training_rows)).numpy()]):
                optimiser.zero_grad()
                torch.add(*losses(rows)).backward()
                torch.nn.utils.clip_grad_norm_(decoder.parameters(), _MAX_GRADIENT_NORM)
                optimiser.step()
            decoder.eval()
            with torch.no_grad():
                curve.append(float(np.mean([losses(rows)[0].item() for rows in batches(np.flatnonzero(is_held_out))])))
            if not math.isfinite(curve[-1]):
                raise CrosscutError("training diverged: try a lower learning rate")
            progress.advance_to(epoch + 1, f"held-out loss {curve[-1]:.3f}")
            epochs_since_best = epoch - int(np.argmin(curve))
            if epochs_since_best == 0:
                best = copy.deepcopy(decoder)
            elif epochs_since_best >= settings.patience:
                break
    return checkpoint_bytes(best, settings, vocabulary), curve


def _feature_grids(paths: Sequence[Path], grid: Grid, progress: Progress) -> np.ndarray:
    """Encodes each picture as a grid of features, in a temporary file since many would not fit in memory."""
    progress.begin("encoding pictures", len(paths))
    with tempfile.TemporaryFile() as file:
        for rows in chunks(len(paths), 16):
            # The model will describe keyframes, which are compressed. If it had seen only clean pictures, the
            # compression artefacts would mislead it.
            part = grid([as_keyframe(open_picture(path)) for path in paths[rows]]).half().cpu().numpy()
            file.write(part.tobytes())
            progress.advance_to(rows.stop)
        file.flush()
        return np.memmap(file, np.float16, "r", shape=(len(paths), *part.shape[1:]))
