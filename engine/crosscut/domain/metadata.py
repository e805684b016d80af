"""The fields that an archive's catalogue gives to a video, such as its title, its series and its date."""

import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache

TITLE = "title"
Values = tuple[str, ...]
"""A field's values, of which there is at least one. Dates are written 2016-06-25, and numbers 1200.5."""
Fields = Mapping[str, Values]

# In a catalogue that has no field called `title`, the first of these stands in for it.
_OTHER_TITLES = ("main_title", "programme_title", "program_title", "episode_title", "titel", "titre", "título")
TITLE_FIELDS = (TITLE, *_OTHER_TITLES, "titolo", "video_title", "clip_title", "headline")


def folded(text: str) -> str:
    """Returns the form in which texts are compared, so that case, spacing and the shape of apostrophes do not count."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().replace("’", "'").split())


@lru_cache(2**12)
def field_name(heading: str) -> str:
    """Turns a heading such as `Broadcast Date` into `broadcast_date`, which can be typed without quotes."""
    # Scripts such as Devanagari write their vowels as marks, which `\w` does not match.
    letters = (one if unicodedata.category(one)[0] in "LMN" else " " for one in folded(heading.replace("#", " number")))
    return re.sub(" +", "_", "".join(letters).strip())


def is_field(name: str, values: Values) -> bool:
    """Tells whether a field has a name that conditions can refer to, and values that are not blank."""
    return bool(name and name == field_name(name) and values and all(value.strip() for value in values))


def title_field(fields: Fields) -> str | None:
    """Returns the name of the field that holds a video's title, if it has one."""
    return next((name for name in TITLE_FIELDS if name in fields), None)


def title_of(fields: Fields) -> str:
    """Returns a video's title on one line, or an empty text if it has none."""
    name = title_field(fields)
    return " ".join(fields[name][0].split()) if name else ""


def in_reading_order(fields: Fields) -> dict[str, Values]:
    """Puts the title first, and the other fields in order of their names."""
    title = title_field(fields)
    return {name: fields[name] for name in sorted(fields, key=lambda name: (name != title, name))}


def joined_values(values: Values) -> str:
    """Returns a field's values on one line."""
    return " ".join("; ".join(values).split())


def fields_record(fields: Fields) -> dict[str, str | list[str]]:
    """Returns fields as `status --json` gives them: a text for a field with one value, and otherwise a list."""
    return {name: values[0] if len(values) == 1 else list(values) for name, values in fields.items()}
