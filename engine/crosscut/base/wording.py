"""Helps to word messages: shortens lists of names, and finds the name that a user probably meant."""

import difflib
from collections.abc import Iterable, Sequence

_MOST_LISTED = 5


def listed(items: Sequence[object], most: int = _MOST_LISTED) -> str:
    """Joins the first `most` items with commas and counts the rest: `a, b, c`, or `a, b and 4 more`."""
    first = ", ".join(map(str, items[:most]))
    return f"{first} and {len(items) - most:,} more" if len(items) > most else first


def listed_with_and(items: Sequence[str], most: int = _MOST_LISTED) -> str:
    """Joins items as a sentence does: `a, b and c`. In a list of more than `most`, the last place counts the rest."""
    if len(items) > most:
        return listed(items, most - 1)
    if len(items) < 2:
        return "".join(items)
    return f"{', '.join(items[:-1])} and {items[-1]}"


def nearest_name(typed: str, names: Iterable[str], cutoff: float = 0.6) -> str | None:
    """Returns the name most like `typed`, ignoring case, or None if no similarity (0 to 1) reaches `cutoff`."""
    spellings = {name.casefold(): name for name in names if name}
    matches = difflib.get_close_matches(typed.casefold(), spellings, n=1, cutoff=cutoff)
    return spellings[matches[0]] if matches else None
