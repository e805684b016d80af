"""Trains W2VV++ on captions, and keeps the epoch that finds held-out videos best."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, optim

from crosscut.base.errors import CrosscutError
from crosscut.base.progress import Progress
from crosscut.base.torch_guards import guarded_training, seeded
from crosscut.base.vectors import Mask, Rows, Vectors, centre_of, unit
from crosscut.domain.adhoc_settings import SearchFit, SearchTraining
from crosscut.models.vocabulary import Vocabulary, trimmed
from crosscut.models.w2vv.network import W2VV
from crosscut.text.tokens import terms

OPTIMISERS = {
    "rmsprop": optim.RMSprop,
    "adam": optim.Adam,
    "adamw": optim.AdamW,
    "adagrad": optim.Adagrad,
    "adamax": optim.Adamax,
}
_MAX_GRADIENT_NORM = 2.0
_MOST_HELD_OUT = 1000


@dataclass(frozen=True)
class CaptionedClips:
    """The training data: captions, and the visual features of the clips that they describe.

    `clips` has each text's row of `features`, and `videos` has each such row's video.
    """

    texts: Sequence[str]
    clips: Rows
    features: Vectors
    videos: Rows


@guarded_training()
def train_w2vv(
    data: CaptionedClips, settings: SearchTraining, device: str, progress: Progress
) -> tuple[W2VV, SearchFit]:
    is_held_out = held_out(data.videos, settings.seed)[data.clips]
    texts = [text for text, out in zip(data.texts, is_held_out, strict=True) if not out]
    vocabulary = Vocabulary.of(texts, settings.min_count)
    progress.begin("learning word vectors")
    word2vec = _word_vectors(texts, vocabulary, settings)
    words, clips = vocabulary.numbered(data.texts), torch.from_numpy(data.clips)
    features, videos = torch.from_numpy(data.features).to(device), torch.from_numpy(data.videos).to(device)
    training_rows, held_out_rows = (torch.from_numpy(np.flatnonzero(mask)) for mask in (~is_held_out, is_held_out))
    curve, rates = list[float](), []
    progress.begin("training W2VV++", settings.epochs)
    with seeded(settings.seed, features.device):
        network = W2VV(settings, vocabulary, word2vec, torch.from_numpy(centre_of(data.features))).to(device)
        rate = settings.rate
        optimiser = OPTIMISERS[settings.optimiser](network.parameters(), rate)
        averaged = copy.deepcopy(network) if settings.averaging else network
        averaged.gru.flatten_parameters()  # a copy loses the single block of weights that cuDNN needs
        for epoch in range(settings.epochs):
            network.train()
            optimiser.param_groups[0]["lr"] = rate
            for batch in training_rows[torch.randperm(len(training_rows))].split(settings.batch):
                rows = clips[batch].to(device)
                optimiser.zero_grad()
                network.loss(trimmed(words[batch]).to(device), features[rows], videos[rows]).backward()
                torch.nn.utils.clip_grad_norm_(network.parameters(), _MAX_GRADIENT_NORM)
                optimiser.step()
                if settings.averaging:
                    for mean, weights in zip(averaged.parameters(), network.parameters(), strict=True):
                        mean.data.lerp_(weights.data, 1 - settings.averaging)
            mrr, spread = _validate(averaged.eval(), words[held_out_rows], features, clips[held_out_rows])
            curve.append(mrr)
            rates.append(rate)
            progress.advance_to(epoch + 1, f"held-out MRR {mrr:.3f}")
            epochs_since_best = epoch - int(np.argmax(curve))
            if epochs_since_best == 0:
                best_weights, best_spread = copy.deepcopy(averaged.state_dict()), spread
            if 0 < settings.patience <= epochs_since_best:
                break
            rate *= settings.decay
            if epochs_since_best and settings.step_down and epochs_since_best % settings.step_down == 0:
                rate *= 0.5
    network.load_state_dict(best_weights)
    return network.eval(), SearchFit(len(texts), len(vocabulary), tuple(curve), tuple(rates), best_spread)


def held_out(videos: Rows, seed: int) -> Mask:
    """Chooses a tenth of the videos for validation, and returns a mask of their rows."""
    if len(distinct := np.unique(videos)) < 4:
        raise CrosscutError(f"training needs captions for 4 videos or pictures, and there are {len(distinct)}")
    count = min(max(len(distinct) // 10, 2), _MOST_HELD_OUT)
    return np.isin(videos, np.random.default_rng(seed).permutation(distinct)[:count])


def _word_vectors(texts: Sequence[str], vocabulary: Vocabulary, settings: SearchTraining) -> Tensor:
    """Trains skip-gram vectors, and returns them centred, of unit length and in the vocabulary's order."""
    from gensim.models import Word2Vec

    options = {"sg": 1, "min_count": settings.min_count, "workers": 1, "seed": settings.seed, "epochs": 10}
    learnt = Word2Vec(list(map(terms, texts)), vector_size=settings.word_size, **options).wv
    zeros = np.zeros(settings.word_size, np.float32)
    vectors = np.stack(
        [learnt[word] - learnt.vectors.mean(0) if word in learnt else zeros for word in vocabulary.words]
    )
    return torch.from_numpy(unit(vectors))


@torch.no_grad()
def _validate(network: W2VV, words: Tensor, features: Tensor, clips: Tensor) -> tuple[float, float]:
    """Returns the mean reciprocal rank of each sentence's own clip, and the mean standard deviation of its cosines."""
    distinct, own = clips.to(features.device).unique(return_inverse=True)
    videos, reciprocals, spreads = network.videos(features[distinct]), [], []
    for part, right in zip(words.split(512), own.split(512), strict=True):
        cosines = network.sentences(trimmed(part).to(features.device)) @ videos.T
        reciprocals.append(1 / (cosines >= cosines.gather(1, right[:, None])).sum(1))
        spreads.append(cosines.std(dim=1))
    if not torch.cat(spreads).isfinite().all():
        raise CrosscutError("training diverged: try a lower learning rate")
    return round(torch.cat(reciprocals).mean().item(), 4), round(max(torch.cat(spreads).mean().item(), 0.01), 4)
