"""Where an assessor left off."""

from dataclasses import dataclass, field
from typing import Literal

from crosscut import Anchor, CrosscutError, Recipe, Span, Topic
from crosscut.base import serial
from crosscut.domain.mentions import CATALOGUE, SCREEN

Mode = Literal["ranked", "blind", "disputes"]
TARGETS = 100  # how many a ranking lists, until the grid asks for more


@dataclass(frozen=True, slots=True)
class Location:
    """An anchor, the target under the cursor, and the list that they are in."""

    anchor: Anchor | Topic
    target: Span | None
    mode: Mode = "ranked"
    pool: str = ""
    depth: int = TARGETS
    reading: Span | None = None  # the place in the view of the videos, if that was open


@dataclass(frozen=True, slots=True)
class Place:
    """It is stored as JSON under these fields' names. `stop` is the last location, and `wanted` the anchor filter."""

    stop: Location | None = None
    trail: tuple[Location, ...] = ()
    recipe: Recipe = field(default_factory=Recipe)
    baseline: Recipe = field(default_factory=Recipe)
    mode: Mode = "ranked"
    pool: str = ""
    wanted: str = ""
    all_segments: bool = False
    theme: str = "textual-dark"
    training_seen: str = ""
    history_version: int = 0  # the latest step of the history that the other fields take into account
    grid: bool = False
    without_data: tuple[str, ...] = (SCREEN, CATALOGUE)  # the channels that the recipes could give no weight

    @classmethod
    def from_json(cls, text: str | None) -> "Place":
        """A place is only a convenience, so one that cannot be read gives the default place."""
        try:
            return serial.load(cls, text or "{}")
        except (ValueError, CrosscutError):
            return cls()

    def to_json(self) -> str:
        return serial.dump(self).decode()
