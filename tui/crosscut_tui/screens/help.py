"""The list of keys, built from the bindings that are in force."""

from collections.abc import Iterable, Mapping, Sequence

from rich.text import Text
from textual.binding import Binding

from crosscut_tui.keys import key_label, keys_file
from crosscut_tui.lines import plain
from crosscut_tui.screens.text import TextScreen

_LEGEND = [
    "✓  your grade, (1) other people's, ~1 inherited from nearly the same span,",
    "   · unjudged, ? unsure, * has a note, + and - feedback marks",
    "Δ  places gained or lost against the baseline",
    "S V  speech and pictures: ● present, ○ absent, × failed",
    "P@5 0.60–0.80  from none of the unjudged targets relevant to all of them",
    "-0.20?  a change that unjudged targets could account for",
]


def help_screen(groups: Mapping[str, Sequence[Binding]], active: Sequence[Binding]) -> TextScreen:
    """`groups` gives the headings and the order. `active` gives the keys, which the user may have changed."""
    lines = []
    for heading, bindings in groups.items():
        in_force = (binding for declared in bindings for binding in active if binding.id == declared.id)
        lines += [Text(heading, "bold"), *_key_lines(in_force), Text()]
    lines += [Text("Signs", "bold"), *map(Text, _LEGEND), Text()]
    lines += [plain(f'To change a key, put a line such as undo = "z" in {keys_file()}.')]
    return TextScreen("Keys", lines)


def _key_lines(bindings: Iterable[Binding]) -> list[Text]:
    """A line for each action: its keys, what it does, and its name in keys.toml."""
    actions: dict[tuple[str | None, str], list[str]] = {}
    for binding in bindings:
        actions.setdefault((binding.id, binding.description), []).append(key_label(binding.key))
    return [
        Text.assemble((f"{' '.join(keys):<12} ", "bold cyan"), f"{description:<45} ", (id or "", "dim"))
        for (id, description), keys in actions.items()
    ]
