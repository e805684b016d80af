"""The interface through which long work reports its progress to a front end. The library itself never prints."""


class Progress:
    """Receives reports of progress and ignores them. A front end overrides the methods for what it shows."""

    def begin(self, stage: str, total: float | None = None) -> None:
        """Report that a stage has started. `total` is in the unit that `advance_to` will count."""

    def advance_to(self, done: float, detail: str = "") -> None:
        """Report how much of the current stage is done."""

    def loss(self, value: float) -> None:
        """Report the loss of a training epoch that has just ended."""

    def end(self) -> None:
        """Report that no stage is running, so that another library may use the terminal."""

    def begin_download(self, name: str) -> None:
        """Report that a model's download starts. The library that downloads it draws its own bars on stderr."""
        self.end()

    def note(self, message: str) -> None:
        """Report something that the user should read, such as which model was chosen."""
