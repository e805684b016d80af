"""Key bindings, and the user's changes to them."""

import os
import tomllib
from collections.abc import Iterable
from itertools import combinations
from pathlib import Path

from textual.binding import Binding
from textual.keys import Keys, _character_to_key, format_key

from crosscut import CrosscutError
from crosscut.base.text_files import read_text
from crosscut.formats.locations import in_file

# A terminal, and so tmux, sends these as Enter, Tab, Backspace and Escape.
_AMBIGUOUS = {"ctrl+m", "ctrl+i", "ctrl+h", "ctrl+j", "ctrl+left_square_bracket"}
NO_KEY = "no_key_for_"  # begins a name that no keyboard sends. An action that has it is run from the command palette.


class _SpareBinding(Binding):
    """A binding whose default keys go to any action that the user has put on them."""


def key(keys: str, id: str, description: str, action: str | None = None) -> Binding:
    """A binding for keys that are separated by spaces. Its action is `id` unless another is given.

    It has priority, so that its action ends before the next key is read. Keys that arrive together then stay in order.
    """
    return Binding(",".join(map(_textual_name, keys.split())), action or id, description, priority=True, id=id)


def spare_key(keys: str, id: str, description: str, action: str | None = None) -> Binding:
    """Like `key`, for default keys that somebody's keys.toml may already use. There, the user's choice wins."""
    usual = key(keys, id, description, action)
    return _SpareBinding(usual.key, usual.action, description, priority=True, id=id)


def key_label(name: str) -> str:
    if name.startswith(NO_KEY):
        return "(none)"
    return name if name in ("enter", "backspace", "escape", "space", "tab") else format_key(name)


def keys_file() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "crosscut", "keys.toml")


def read_keymap(path: Path, screens: Iterable[Iterable[Binding]]) -> dict[str, str]:
    """Reads lines such as `undo = "z ctrl+z"`. Two actions of one screen may not end up on one key."""
    if not path.exists():
        return {}
    groups = [list(bindings) for bindings in screens]
    known = {binding.id for bindings in groups for binding in bindings}
    with in_file(path):
        try:
            table = {id.lower(): keys for id, keys in tomllib.loads(read_text(path)).items()}
        except tomllib.TOMLDecodeError as error:
            raise CrosscutError(f"not TOML: {error}") from error
        keymap = {id: _checked_keys(id, keys, id in known) for id, keys in table.items()}
        keymap |= _spare_keys_left(groups, keymap)
        for bindings in groups:
            keys = {one.id: set(keymap.get(one.id or "", one.key).split(",")) for one in bindings}
            for first, second in combinations(keys, 2):
                if both := keys[first] & keys[second]:
                    raise CrosscutError(f"{first} and {second} would both be on {key_label(min(both))}")
    return keymap


def _spare_keys_left(groups: list[list[Binding]], chosen: dict[str, str]) -> dict[str, str]:
    """The keys that remain to each spare binding which has lost one to the user's choices."""
    left: dict[str, str] = {}
    for bindings in groups:
        taken = {name for one in bindings if one.id in chosen for name in chosen[one.id].split(",")}
        for one in bindings:
            if isinstance(one, _SpareBinding) and one.id and one.id not in chosen:
                names = left.get(one.id, one.key).split(",")
                if taken.intersection(names):
                    left[one.id] = ",".join(name for name in names if name not in taken) or NO_KEY + one.id
    return left


def _checked_keys(id: str, keys: object, known: bool) -> str:
    if not known:
        raise CrosscutError(f"there is no action {id!r}: the help screen shows each one's name")
    words = keys if isinstance(keys, list) else str(keys).replace(", ", " ").split()
    if not (names := [_textual_name(str(word)) for word in words]):
        raise CrosscutError(f"{id} has no key")
    for name, word in zip(names, words, strict=True):
        if name in _AMBIGUOUS:
            raise CrosscutError(f"{name} cannot be told from another key in a terminal")
        bare = name.removeprefix("alt+")
        if len(str(word)) > 1 and len(bare) > 1 and bare not in [*Keys, "space"]:
            raise CrosscutError(f"{word!r} is not a key: write one character, or a name such as ctrl+z or f2")
    return ",".join(names)


def _textual_name(word: str) -> str:
    return _character_to_key(word) if len(word) == 1 else word.lower()


# Keys that several screens share.
CLOSE = key("escape q", "close_screen", "Close", "close")
DOWN, UP = key("j down", "down", "Move down", "move(1)"), key("k up", "up", "Move up", "move(-1)")
PAGE = 10  # the rows by which the page keys move
PAGES = [
    key("pagedown", "page_down", "Ten down, or the grid's next page", f"move({PAGE})"),
    key("pageup", "page_up", "Ten up, or the grid's page before", f"move(-{PAGE})"),
]
LEFT = key("h left", "left", "The frame before, or a lower setting", "step(-1)")
RIGHT = key("l right", "right", "The next frame, or a higher setting", "step(1)")
ENDS = [
    key("g home", "top", "To the top", "move(-1000000000)"),
    key("G end", "bottom", "To the bottom", "move(1000000000)"),
]
TABS = [
    key("tab", "next_pane", "The next pane", "switch_pane(1)"),
    key("shift+tab", "previous_pane", "The pane before", "switch_pane(-1)"),
]
KEEP = spare_key("e", "keep", "Keep the sentence or the shot as a select")
ZOOM = spare_key("z ctrl+f", "zoom", "This pane on the whole screen, or back")
