"""The tables of the history screen: one for each kind of thing that people made, and one of the changes."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from crosscut import Collection
from crosscut.api.history import Change

CHANGES = "change"
TABS = {
    "anchor": "Anchors",
    "topic": "Topics",
    "run": "Runs",
    "pool": "Pools",
    "import": "Imports",
    "assessor": "Assessors",
    "recipe": "Recipes",
    CHANGES: "History",
}


@dataclass(frozen=True, slots=True)
class VideoEntry:
    """`name` identifies it to `History`. `detail` fits in a row, and `description` is shown below the table."""

    name: str
    detail: str
    description: str
    counts: Mapping[str, int]


def entries(collection: Collection, kind: str, text_filter: str = "") -> list[VideoEntry]:
    """Those that have every word of the filter. Changes are listed from the latest."""
    if kind == CHANGES:
        found = [_change_entry(change) for change in reversed(collection.history.changes())]
    else:
        items = collection.history.items(kind)
        found = [VideoEntry(item.name, item.detail, f"{item.name}  {item.detail}", item.counts) for item in items]
    words = text_filter.casefold().split()
    return [entry for entry in found if all(word in entry.description.casefold() for word in words)]


def _change_entry(change: Change) -> VideoEntry:
    when = f"{datetime.fromtimestamp(change.time / 1e6):%Y-%m-%d %H:%M}"
    undone = f"(undone by {change.undone_by}) " if change.undone_by else ""
    description = f"{change.id}  {undone}{change.author}: {change.sentence}"
    return VideoEntry(str(change.id), f"{when} {undone}{change.summary}", description, {})
