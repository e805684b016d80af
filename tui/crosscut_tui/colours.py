"""The explorer's named styles. Any `Text` that a `Lines` widget draws can use these names."""

from functools import cache

from rich.console import Console
from rich.theme import Theme

# Each has a style for the dark theme and one for the light. The colours are among a terminal's usual 256.
_STYLES = {
    "accent": ("#5fd7ff", "#005faf"),
    "key": ("bold #5fd7ff", "bold #005faf"),
    "muted": ("#8a8a8a", "#6c6c6c"),
    "rule": ("#444444", "#b2b2b2"),
    "name": ("#afafd7", "#5f5f87"),
    "time": ("#5fafaf", "#005f5f"),
    "match": ("bold #ffd75f", "bold #af5f00"),
    "passage": ("#ffffaf", "#5f5f00"),
    "corrected": ("underline", "underline"),
    "good": ("bold #5fd787", "bold #008700"),
    "bad": ("#ff8787", "#af0000"),
    "warning": ("#ffaf5f", "#875f00"),
    "cursor": ("bold on #005f87", "bold on #afd7ff"),
    "resting_cursor": ("on #303030", "on #c6c6c6"),
    "relevant": ("bold #ffffff on #00875f", "bold #ffffff on #008700"),
    "logo": ("bold #121212 on #5fd7ff", "bold #ffffff on #005faf"),
}


@cache
def console_for(dark: bool) -> Console:
    """A console that knows the names. It only turns styled text into segments, and never prints."""
    return Console(theme=Theme({name: pair[0] if dark else pair[1] for name, pair in _STYLES.items()}))
