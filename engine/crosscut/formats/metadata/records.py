"""What every reader of a catalogue gives."""

from dataclasses import dataclass, field

from crosscut.base.errors import CrosscutError
from crosscut.domain.metadata import field_name


class NotCatalogueError(CrosscutError):
    """The file describes none of the videos. Inside a folder, such a file is passed over."""


class Verbatim(str):
    """A value whose file says exactly what it is, so that it is neither split nor read as a date or a number."""

    __slots__ = ()


@dataclass
class Record:
    """One row of a spreadsheet, or one document.

    `place` says where it is, for messages. `names` are the ways in which it names its video, best first. If it
    `describes_copies`, each of them can be another copy of the same programme. Records of one `group` must not
    disagree about a video, whereas a later group overrides an earlier one.
    """

    place: str
    group: str
    names: list[str]
    describes_copies: bool = False
    fields: dict[str, list[str]] = field(default_factory=dict)

    def add(self, heading: str, value: str) -> None:
        """Adds a value to a field, unless it is empty or is there already."""
        name = field_name(heading)
        if name and value.strip() and value not in self.fields.get(name, ()):
            self.fields.setdefault(name, []).append(value)
