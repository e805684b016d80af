"""The two classes from which a plug-in derives. docs/extending.md has examples."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from crosscut.base.vectors import Vectors
    from crosscut.ranking.plugins.inputs import Query, Targets


class Plugin(ABC):
    """The first line of a plug-in's docstring is its help.

    `name` is what `--set` takes. `version` is recorded with runs and studies, so change it whenever the results change.
    `settings` maps keyword arguments of the plug-in's method to the values that the what-if pane offers for each.
    """

    name: str
    version: str
    settings: Mapping[str, Sequence[bool | float | str]] = MappingProxyType({})


class Channel(Plugin):
    """Scores every target for a query. A recipe gives it a weight, as in `--set NAME=1`."""

    @abstractmethod
    def score(self, query: "Query", targets: "Targets") -> "ArrayLike | None":
        """Returns a number for each target, on any scale on which higher is better, or None to pass over this query."""


class Reranker(Plugin):
    """Reorders the best `depth` targets. `--set NAME=1` switches it on."""

    depth: int = 50

    @abstractmethod
    def rerank(self, query: "Query", targets: "Targets", scores: "Vectors") -> "ArrayLike | None":
        """Returns a new score for each target, on any scale, or None to keep their order. They come best first."""
