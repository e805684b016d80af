"""The errors that Crosscut raises on purpose."""

from crosscut.base.strings import printable

REPAIR = "run `crosscut doctor --fix`"


class CrosscutError(Exception):
    """An error that the user can act on. The message is one line and names the cause."""


class MediaError(CrosscutError):
    """A media file cannot be read. The message is the reason, without the file's name."""


class TranscriptError(CrosscutError):
    """A transcript cannot be read. The message is the reason, without the file's name."""


class DamagedError(CrosscutError):
    """A file of the collection is missing, or is not what was written."""

    def __init__(self, fault: str, remedy: str = REPAIR) -> None:
        super().__init__(f"{fault}: {remedy}")
        self.fault, self.remedy = fault, remedy


def no_such_video(name: str) -> CrosscutError:
    return CrosscutError(f"there is no video named {printable(name)}: `crosscut status` lists them")
