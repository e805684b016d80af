"""Link and judge moments in video. `Collection` is the way in."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from crosscut.api.collection import Collection
    from crosscut.api.studies.running import run_study
    from crosscut.base.errors import CrosscutError
    from crosscut.base.progress import Progress
    from crosscut.domain.judging import Anchor, Topic
    from crosscut.domain.recipe import Recipe
    from crosscut.domain.spans import Span
    from crosscut.models.fusion.estimator import BiDNN
    from crosscut.ranking.plugins.inputs import Query, Targets
    from crosscut.ranking.plugins.interface import Channel, Reranker

# ONNX Runtime, which runs Silero, reports to its maker unless this is set before it loads.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

_HOMES = {
    "Anchor": "domain.judging",
    "BiDNN": "models.fusion.estimator",
    "Channel": "ranking.plugins.interface",
    "Collection": "api.collection",
    "CrosscutError": "base.errors",
    "Progress": "base.progress",
    "Query": "ranking.plugins.inputs",
    "Recipe": "domain.recipe",
    "Reranker": "ranking.plugins.interface",
    "Span": "domain.spans",
    "Targets": "ranking.plugins.inputs",
    "Topic": "domain.judging",
    "run_study": "api.studies.running",
}
__all__ = [
    "Anchor",
    "BiDNN",
    "Channel",
    "Collection",
    "CrosscutError",
    "Progress",
    "Query",
    "Recipe",
    "Reranker",
    "Span",
    "Targets",
    "Topic",
    "run_study",
]


def __getattr__(name: str) -> object:
    """Imported on first use, because the decoder's process and `--help` need none of them."""
    if name not in _HOMES:
        raise AttributeError(f"module 'crosscut' has no attribute {name!r}")
    return getattr(import_module(f"crosscut.{_HOMES[name]}"), name)
