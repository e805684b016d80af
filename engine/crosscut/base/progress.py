"""How long work tells a front end where it is. The library itself never prints."""


class Progress:
    """Ignores everything; a front end overrides what it shows."""

    def begin(self, stage: str, total: float | None = None) -> None:
        """A stage starts. `total` is in whatever unit `advance_to` will count."""

    def advance_to(self, done: float, detail: str = "") -> None:
        pass

    def loss(self, value: float) -> None:
        """One more epoch of this stage ended with this loss."""

    def end(self) -> None:
        """No stage is running, so another library may use the terminal."""

    def note(self, message: str) -> None:
        """Something that the user should read, such as which model was chosen."""
