"""The list of keys, built from the screens' own bindings."""

from collections.abc import Mapping, Sequence

from rich.text import Text
from textual.binding import Binding

from crosscut_tui.keys import key_label, keys_file
from crosscut_tui.lines import plain
from crosscut_tui.screens.text import TextScreen

_LEGEND = [
    "1  your grade, (1) other people's, ~1 inherited from nearly the same span,",
    "   · unjudged, ? unsure, * has a note, + and - feedback marks",
    "▲3 ▼1 new  places gained or lost against the baseline",
    "weak  not close to the query, even if nothing in the collection is closer",
    "kept  some of it is in a bin, as a select",
    "◆  in the top ten of only one of the two lists",
    "▸0:42  when the words after it are said; ▣0:42 when the frame is shown",
    "○  a target with no pictures; × one whose pictures could not be read",
    "S· ·V  an anchor with only speech, or only pictures",
    "P@5 0.60–0.80  from none of the unjudged targets relevant to all of them",
    "-0.20?  a change that unjudged targets could account for",
]


def help_screen(groups: Mapping[str, Sequence[Binding]], keymap: Mapping[str, str]) -> TextScreen:
    """`groups` gives the headings and the order. `keymap` has the keys that the user has changed, by action."""
    lines = []
    for heading, bindings in groups.items():
        lines += [Text(heading, "bold"), *(_key_line(binding, keymap) for binding in bindings), Text()]
    lines += [Text("Signs", "bold"), *map(Text, _LEGEND), Text()]
    lines += [plain(f'To change a key, put a line such as undo = "z" in {keys_file()}.')]
    return TextScreen("Keys", lines)


def _key_line(binding: Binding, keymap: Mapping[str, str]) -> Text:
    """An action's keys, what it does, and its name in keys.toml."""
    id = binding.id or ""
    keys = " ".join(map(key_label, keymap.get(id, binding.key).split(",")))
    return Text.assemble((f"{keys:<13} ", "key"), f"{binding.description:<44} ", (id, "dim"))
