"""Defines the settings for training W2VV++ and the attention captioner, and what W2VV++'s training reports."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal, get_args

from crosscut.base.errors import CrosscutError
from crosscut.domain.settings import DEFAULT_MODEL, require_between

Optimiser = Literal["rmsprop", "adam", "adamw", "adagrad", "adamax"]


@dataclass(frozen=True, slots=True)
class SearchTraining:
    """The settings for training W2VV++."""

    optimiser: Optimiser = "rmsprop"
    rate: float = 1e-4
    decay: float = 0.99  # multiplies the learning rate after each epoch
    step_down: int = 3  # epochs without a gain, after each of which the rate is halved; 0 for never
    patience: int = 10  # epochs without a gain that end the training; 0 for never
    epochs: int = 50
    batch: int = 128
    margin: float = 0.2  # of the ranking loss
    dropout: float = 0.2
    feature_dropout: float = 0.0  # on the visual features; it and `averaging` help where videos are few
    averaging: float = 0.0  # the decay of an exponential moving average of the weights; 0 for none
    common: int = 2048  # the size of the space that sentences and videos share
    gru: int = 1024  # the size of the GRU's state
    word_size: int = 500  # the size of the word vectors
    min_count: int = 5  # rarer words are left out of the vocabulary
    seed: int = 0

    def __post_init__(self) -> None:
        if self.optimiser not in get_args(Optimiser):
            raise CrosscutError(f"the optimiser is one of {', '.join(get_args(Optimiser))}")
        _require_ranges(self, rate=(1e-9, 10), decay=(0.01, 1), margin=(0, 2), step_down=(0, 1000), patience=(0, 1000))
        _require_ranges(self, feature_dropout=(0, 0.95), averaging=(0, 0.9999))
        _require_ranges(self, common=(1, 16_384), gru=(1, 16_384), word_size=(1, 4096), **_SHARED_RANGES)


@dataclass(frozen=True, slots=True)
class SearcherSettings:
    """All that people choose about a W2VV++ model. `features` names the models whose picture vectors it joins."""

    training: SearchTraining = field(default_factory=SearchTraining)
    features: tuple[str, ...] = (DEFAULT_MODEL,)

    def values(self) -> dict[str, Any]:
        return {"features": list(self.features)} | asdict(self.training)


@dataclass(frozen=True, slots=True)
class SearchFit:
    """Reports on a training of W2VV++.

    `captions` and `words` count the training captions and the vocabulary. `held_out_mrr` and `rates` have one value for
    each epoch. `spread` is the standard deviation of the cosines between a held-out sentence and the videos.
    """

    captions: int
    words: int
    held_out_mrr: tuple[float, ...]
    rates: tuple[float, ...]
    spread: float


@dataclass(frozen=True, slots=True)
class CaptionTraining:
    """The settings for training the attention captioner."""

    backbone: str = "resnet101"
    rate: float = 4e-4
    patience: int = 3
    epochs: int = 30
    batch: int = 16  # pictures, each with all its captions
    dropout: float = 0.5
    hidden: int = 512
    min_count: int = 5
    seed: int = 0

    def __post_init__(self) -> None:
        _require_ranges(self, rate=(1e-9, 10), patience=(1, 1000), hidden=(1, 4096), **_SHARED_RANGES)


_SHARED_RANGES = {
    "epochs": (1, 1e6),
    "batch": (2, 1e6),
    "dropout": (0, 0.95),
    "min_count": (1, 1e6),
    "seed": (0, 2**32 - 1),
}


def _require_ranges(settings: object, **ranges: tuple[float, float]) -> None:
    for name, (lowest, highest) in ranges.items():
        require_between(name, getattr(settings, name), lowest, highest)
