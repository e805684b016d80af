"""What `doctor` reports."""

from collections.abc import Callable
from dataclasses import dataclass

from crosscut.base.errors import CrosscutError, DamagedError


@dataclass(frozen=True, slots=True)
class Finding:
    """The result of one check. It is a problem if it has a `fix`."""

    area: str
    message: str
    fix: str | None = None

    @classmethod
    def of(cls, area: str, error: CrosscutError) -> "Finding":
        """Makes a finding from an error, whose message has the form `fault: remedy`."""
        if isinstance(error, DamagedError):
            return cls(area, error.fault, error.remedy)
        fault, _, remedy = str(error).rpartition(": ")
        return cls(area, fault, remedy)


def checked(area: str, check: Callable[[], object], if_sound: str) -> Finding:
    """Runs a check, and returns its error as a problem, or else the message `if_sound`."""
    try:
        check()
    except CrosscutError as error:
        return Finding.of(area, error)
    return Finding(area, if_sound)
