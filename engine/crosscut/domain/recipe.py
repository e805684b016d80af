"""A way to rank: channel weights, filters and rerankers."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal

from crosscut.base.errors import CrosscutError
from crosscut.domain.controls import Control
from crosscut.domain.settings import DEFAULT_MODEL, require_between

USUAL_SPREAD = 0.1  # for a channel whose spread training does not measure
_HEAVIEST = 1000
Missing = Literal["translate", "expand", "double", "zero"]


def require_name(kind: str, name: str) -> None:
    """Names end up in run files and on command lines."""
    if not re.fullmatch(r"\w[\w.+-]{0,63}", name):
        raise CrosscutError(f"{name!r} cannot name a {kind}: use up to 64 letters, digits and . _ + -")


@dataclass(frozen=True, slots=True)
class Fold:
    """Some of the queries that a recipe was fitted to, by id, and the weights that were fitted without them."""

    queries: tuple[str, ...]
    weights: dict[str, float]


@dataclass(frozen=True, slots=True)
class Fit:
    """Records that a recipe's weights were fitted: from `start` to `weights`, on the queries of all the `folds`."""

    start: dict[str, float]
    weights: dict[str, float]
    folds: tuple[Fold, ...]

    def fold_of(self, query: str) -> Fold | None:
        return next((fold for fold in self.folds if query in fold.queries), None)


@dataclass(frozen=True, slots=True)
class Recipe:
    """docs/recipes.md defines each field. `weights` of None means the usual ones for the kind of query.

    `extra` holds the values of controls that a channel or a reranker declares, and that have no field here.
    """

    name: str = "default"
    model: str = DEFAULT_MODEL
    weights: dict[str, float] | None = None
    missing: Missing = "translate"
    smooth: bool = True
    hide: Literal["nothing", "speech", "visual"] = "nothing"
    frames: Literal["auto", "mean", "best"] = "auto"
    context: float = 0.0
    feedback: float = 0.0
    diversity: float = 0.0
    per_video: int = 0
    collapse: bool = False
    same_video: bool = False
    videos: str = ""
    folder: str = ""
    shortest: float = 0.0
    longest: float = 0.0
    needs: Literal["any", "speech", "visual", "both"] = "any"
    unit: Literal["segments", "shots"] = "segments"
    searcher: str = "w2vv"
    cross_encoder: Literal["auto", "on", "off"] = "auto"
    cross_encoder_depth: int = 10
    boost: float = 0.0
    boost_depth: int = 0
    caption_depth: int = 0
    extra: dict[str, bool | float | str] = field(default_factory=dict)
    fit: Fit | None = None
    where: str = ""
    fold_reuse: bool = False

    def __post_init__(self) -> None:
        require_name("recipe", self.name)
        for channel, weight in (self.weights or {}).items():
            require_between(f"the weight of {channel}", weight, 0, _HEAVIEST)
        for name, highest in _RANGES.items():
            require_between(name, getattr(self, name), 0, highest)

    def held_out(self, query: str) -> "Recipe":
        """Returns the recipe as it would be if it had not been fitted to this query, which is the fair one to score."""
        fold = self.fit.fold_of(query) if self.fit else None
        return self.with_fit_replaced(fold.weights) if fold else self

    def with_fit_replaced(self, weights: Mapping[str, float]) -> "Recipe":
        """Puts these weights in place of the fitted ones.

        A weight that was changed after the fit is changed by as much here, and one that was switched off stays off.
        """
        if not (self.fit and self.weights):
            return self
        replaced = dict(self.weights)
        for name, fitted in self.fit.weights.items():
            present = self.weights.get(name, 0)
            is_off = fitted and not present
            replaced[name] = 0 if is_off else min(max(round(weights.get(name, 0) + present - fitted, 6), 0), _HEAVIEST)
        return replace(self, weights=replaced)

    def value(self, control: Control) -> Any:
        if control.name in FIELDS:
            return getattr(self, control.name)
        return self.extra.get(control.name, control.default)

    def with_value(self, control: Control, value: Any) -> "Recipe":
        if control.name in FIELDS:
            return replace(self, **{control.name: value})
        others = {name: kept for name, kept in self.extra.items() if name != control.name}
        return replace(self, extra=others if value == control.default else others | {control.name: value})


def coefficients(weights: Mapping[str, float], spreads: Mapping[str, float]) -> dict[str, float]:
    """What each channel's similarity is multiplied by.

    Dividing by the spread makes equal weights count equally. The results sum to 1, so a score is a mean similarity.
    """
    scaled = {channel: weight / spreads.get(channel, USUAL_SPREAD) for channel, weight in weights.items()}
    return {channel: value / sum(scaled.values()) for channel, value in scaled.items()}


FIELDS = frozenset(one.name for one in fields(Recipe))
_RANGES = {"context": 1, "feedback": 2, "diversity": 1, "boost": 10, "cross_encoder_depth": 1000} | dict.fromkeys(
    ("per_video", "shortest", "longest", "boost_depth", "caption_depth"), math.inf
)

DEFAULT_RECIPE = Recipe()
BUILT_IN = {
    recipe.name: recipe
    for recipe in (
        DEFAULT_RECIPE,
        Recipe("speech", weights={"speech": 1}),
        Recipe("visual", weights={"visual": 1}),
        Recipe("concat", weights={"concat": 1}),
        Recipe("linear", weights={"speech": 1, "visual": 1}),
        Recipe("expansion", weights={"concat": 1}, missing="expand"),
        Recipe("bidnn", weights={"bidnn": 1}, smooth=False),
        Recipe("bidnn-speech", weights={"bidnn_speech": 1}),
        Recipe("bidnn-visual", weights={"bidnn_visual": 1}),
        Recipe("crossmodal", weights={"crossmodal": 1}),
        Recipe("keywords", weights={"keywords": 1}),
        Recipe("screen", weights={"screen": 1}),
        Recipe("paper", model="paper", weights={"bidnn": 1}, missing="double", smooth=False),
        Recipe("w2vv", weights={"w2vv": 1}),
        Recipe("joined", weights={"visual": 1, "w2vv": 0.25}),
        Recipe("boosted", boost=0.1),
    )
}
