"""Defines a ranking and its hits, for anchors and searches alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from crosscut.domain.quotes import Quote, WrittenText
from crosscut.domain.recipe import Recipe
from crosscut.domain.segments import Segment
from crosscut.domain.spans import Span


@dataclass(frozen=True, slots=True)
class Hit:
    """One ranked target. `shares` is what each channel added to the score. Only a shot has an `id`.

    A `weak` hit is not close to the query, even if nothing in the collection is closer.
    """

    segment: Segment
    rank: int
    score: float
    shares: dict[str, float]
    id: str | None = None
    strength: Literal["strong", "weak"] = "weak"

    @property
    def span(self) -> Span:
        return self.segment.span


@dataclass(frozen=True, slots=True)
class Ranking:
    """The hits for one anchor or search, best first.

    `weights` has the channels that were used. `notes` says what a reader might not expect. A search has no `anchor`. A
    ranking is `indexed` if its candidates came from the approximate index, and `provisional` if it is a preview
    that was made without waiting for a model or a scan.
    """

    anchor: Segment | None
    recipe: Recipe
    hits: Sequence[Hit]
    weights: dict[str, float]
    notes: tuple[str, ...]
    indexed: bool = False
    provisional: bool = False

    @property
    def basis(self) -> str:
        """The channels and their weights as text, such as `bidnn 2 + keywords 1`."""
        return " + ".join(f"{channel} {weight:g}" for channel, weight in self.weights.items()) or "nothing"


@dataclass(frozen=True, slots=True)
class Match:
    """Where in a hit a search was found. `by` is "phrase" if one is said, or else the channel that found it.

    `quote` is what is being said at `jump_in`, if anything. `keyframe` is a position among the video's keyframes, and
    `frame` is its time. `written` is the text by which the hit was found, if that is not speech. `corrected`
    says that the quote has words which somebody has corrected.
    """

    jump_in: float
    by: str
    is_spoken: bool
    quote: Quote | None = None
    keywords: tuple[str, ...] = ()
    keyframe: int | None = None
    frame: float | None = None
    written: WrittenText | None = None
    corrected: bool = False

    @property
    def words(self) -> str:
        return self.quote.text if self.quote else ""
