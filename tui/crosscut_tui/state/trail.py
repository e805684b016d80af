"""The places that the back key returns to."""

from collections.abc import Iterable

from crosscut_tui.state.place import Location

_LONGEST = 100


class Trail:
    """A stack of the locations that the user has left, with the latest on top."""

    def __init__(self, locations: Iterable[Location]) -> None:
        self.locations = list(locations)
        self._stepped_to: Location | None = None

    @property
    def latest(self) -> Location | None:
        return self.locations[-1] if self.locations else None

    def jumped(self, origin: Location, destination: Location) -> None:
        self._stepped_to = None
        if (origin.anchor, origin.mode, origin.reading) != (destination.anchor, destination.mode, destination.reading):
            self.locations = [*self.locations[1 - _LONGEST :], origin]

    def stepped(self, origin: Location, destination: Location) -> None:
        """Records a step through the anchors. One that was only passed through, as when a key is held, is left out."""
        if origin.anchor == destination.anchor:
            return
        if origin != self._stepped_to:
            self.jumped(origin, destination)
        self._stepped_to = destination

    def pop(self) -> Location:
        self._stepped_to = None
        return self.locations.pop()
