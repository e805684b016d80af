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


def key(keys: str, id: str, description: str, action: str | None = None) -> Binding:
    """A binding for keys that are separated by spaces. Its action is `id` unless another is given.

    It has priority, so that its action ends before the next key is read. Keys that arrive together then stay in order.
    """
    return Binding(",".join(map(_textual_name, keys.split())), action or id, description, priority=True, id=id)


def key_label(name: str) -> str:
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
        for bindings in groups:
            keys = {one.id: set(keymap.get(one.id or "", one.key).split(",")) for one in bindings}
            for first, second in combinations(keys, 2):
                if both := keys[first] & keys[second]:
                    raise CrosscutError(f"{first} and {second} would both be on {key_label(min(both))}")
    return keymap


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
PAGES = [key("pagedown", "page_down", "Ten down", "move(10)"), key("pageup", "page_up", "Ten up", "move(-10)")]
LEFT = key("h left", "left", "The frame before, or a lower setting", "step(-1)")
RIGHT = key("l right", "right", "The next frame, or a higher setting", "step(1)")
