"""What `doctor` reports."""

from collections.abc import Callable
from dataclasses import dataclass

from crosscut.errors import CrosscutError, DamagedError


@dataclass(frozen=True, slots=True)
class Finding:
    """It is a problem if it has a `fix`."""

    area: str
    message: str
    fix: str | None = None


def checked(area: str, check: Callable[[], object], if_sound: str) -> Finding:
    try:
        check()
    except DamagedError as error:
        return Finding(area, error.fault, error.remedy)
    except CrosscutError as error:
        fault, _, remedy = str(error).rpartition(": ")
        return Finding(area, fault, remedy)
    return Finding(area, if_sound)
