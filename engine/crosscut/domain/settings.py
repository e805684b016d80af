"""What the user can choose about a model: its encoders, its segments and its training."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any, Literal

from crosscut.base.errors import CrosscutError
from crosscut.domain.analysis import Modality

SHORTEST_SEGMENT = 10
LONGEST_SEGMENT = 120
CUTTING_RULES = ("sentence", "pause")
DEFAULT_MODEL = "default"
SIGLIP = "google/siglip2-base-patch16-224"


def require_between(name: str, value: float, lowest: float, highest: float = math.inf) -> None:
    if not lowest <= value <= highest or value == math.inf:
        allowed = f"{lowest:g} or more" if highest == math.inf else f"from {lowest:g} to {highest:.10g}"
        raise CrosscutError(f"{name} must be {allowed}, not {value:g}")


@dataclass(frozen=True, slots=True)
class Cutting:
    """`cut_at` is the rule for speech: "sentence" prefers the end of a sentence, and "pause" is the paper's.

    "format1" cuts as "pause" does. It marks a model from before there was a choice, which an update moves on.
    """

    seconds: float = 30.0  # of speech, before a pause may end the segment
    pause: float = 0.3
    cut_at: Literal["sentence", "pause", "format1"] = "sentence"

    def __post_init__(self) -> None:
        if self.cut_at not in (*CUTTING_RULES, "format1"):
            raise CrosscutError(f"segments are cut at a sentence or a pause, not {self.cut_at!r}")
        require_between("the segment length", self.seconds, SHORTEST_SEGMENT, LONGEST_SEGMENT)
        require_between("the pause", self.pause, 0.1, SHORTEST_SEGMENT)

    @property
    def is_outdated(self) -> bool:
        return self.cut_at == "format1"


@dataclass(frozen=True, slots=True)
class Training:
    """The fusion "bidnn" builds on the pretrained alignment of words and pictures, if there is one and no setting here
    but the seed is changed. Otherwise it is the paper's network, which "tied" always is.
    """

    fusion: Literal["bidnn", "tied", "untied", "autoencoder"] = "bidnn"
    optimiser: Literal["adamw", "sgd"] = "adamw"
    stop_early: bool = True
    centre: bool = True
    epochs: int = 0  # at most, since held-out videos may stop it sooner; with 0, the number of pairs decides
    hidden: int = 1000
    central: int = 500
    batch: int = 100
    rate: float = 3e-4
    dropout: float = 0.2
    seed: int = 0

    def __post_init__(self) -> None:
        if self.fusion not in ("bidnn", "tied", "untied", "autoencoder") or self.optimiser not in ("adamw", "sgd"):
            raise CrosscutError("the fusion is bidnn, tied, untied or autoencoder, and the optimiser adamw or sgd")
        require_between("epochs", self.epochs, 0)
        require_between("the hidden size", self.hidden, 1, 16_384)
        require_between("the central size", self.central, 1, 16_384)
        require_between("the batch size", self.batch, 1)
        require_between("the learning rate", self.rate, 1e-9, 10)
        require_between("dropout", self.dropout, 0, 0.95)
        require_between("the seed", self.seed, 0, 2**32 - 1)


@dataclass(frozen=True, slots=True)
class ModelSettings:
    """`text_encoder` is None until the collection has words, whose language then decides it.

    For imported vectors, an encoder is None or empty unless the user has named it.
    """

    text_encoder: str | None = None
    visual_encoder: str = SIGLIP
    cutting: Cutting = field(default_factory=Cutting)
    training: Training = field(default_factory=Training)

    def encoder(self, modality: Modality) -> str:
        return (self.text_encoder or "") if modality == "speech" else self.visual_encoder

    def values(self) -> dict[str, Any]:
        """Returns every setting by the name that `changed` takes."""
        encoders = {"text_encoder": self.text_encoder, "visual_encoder": self.visual_encoder}
        return encoders | asdict(self.cutting) | asdict(self.training)

    def changed(self, **changes: Any) -> "ModelSettings":
        """A copy with new values for any of these fields, or of `Cutting` and `Training`. None keeps a value."""
        left = {name: value for name, value in changes.items() if value is not None}

        def take(part: Any) -> Any:
            return replace(part, **{f.name: left.pop(f.name) for f in fields(part) if f.name in left})

        settings: ModelSettings = take(replace(self, cutting=take(self.cutting), training=take(self.training)))
        if left:
            raise CrosscutError(f"there is no setting named {next(iter(left))!r}")
        return settings


def differing_settings(in_file: Mapping[str, Any], here: Mapping[str, Any]) -> str:
    """Words the differences, as in `hidden is 48 in the file and 1000 here`. It is empty if there are none."""
    names = [name for name in in_file if in_file[name] != here[name]]
    return "; ".join(f"{name} is {in_file[name]!r} in the file and {here[name]!r} here" for name in names)


PAPER_TRAINING: dict[str, Any] = asdict(
    Training(optimiser="sgd", stop_early=False, centre=False, epochs=1000, rate=0.1)
)

# What a model of this name starts with.
PRESETS: dict[str, dict[str, Any]] = {
    "paper": {
        "text_encoder": "word2vec",
        "visual_encoder": "vgg19",
        **asdict(Cutting(cut_at="pause")),
        **PAPER_TRAINING,
    },
}
