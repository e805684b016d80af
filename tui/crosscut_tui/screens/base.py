"""What every screen of the explorer has."""

from collections.abc import Callable, Mapping

from textual.binding import Binding
from textual.screen import Screen

from crosscut import CrosscutError
from crosscut.base.strings import printable
from crosscut_tui.background import Background
from crosscut_tui.keys import NO_KEY, key_label


class BaseScreen(Screen[None], inherit_bindings=False):
    def __init__(self) -> None:
        super().__init__()
        self.background = Background(self, self.show_error)
        self._key_labels: dict[str | None, str] = {}

    def on_unmount(self) -> None:
        self.background.cancel_all()

    def before_action(self) -> None:
        """Called before every action."""
        self.background.note_keypress()

    def update(self) -> None:
        """Called after every action."""

    def show_error(self, error: Exception) -> None:
        known = isinstance(error, CrosscutError | OSError)
        message = str(error) if known else f"unexpected {type(error).__name__}: {error}"
        self.app.notify(printable(message), severity="error", timeout=8, markup=False)

    def own_bindings(self) -> list[Binding]:
        """A binding for each key that works on this screen, with the user's changes applied."""
        return [active.binding for active in self.active_bindings.values() if active.node is self and active.binding.id]

    def hints(self, labels: Mapping[str, str]) -> list[tuple[str, str]]:
        """Pairs of keys and labels. `labels` maps one or more ids of actions, separated by spaces, to a label."""
        if not self._key_labels:  # Listing the bindings is slow, and they never change.
            bound = [binding for binding in self.own_bindings() if not binding.key.startswith(NO_KEY)]
            self._key_labels = {binding.id: key_label(binding.key) for binding in reversed(bound)}
        keys = self._key_labels
        return [
            (" ".join(keys[id] for id in ids.split()), what)
            for ids, what in labels.items()
            if set(ids.split()) <= keys.keys()
        ]

    def hint_text(self, labels: Mapping[str, str]) -> str:
        return " · ".join(f"{keys} {what}" for keys, what in self.hints(labels))

    async def ask(self, question: str, then: Callable[[str], None], value: str = "") -> None:
        from crosscut_tui.screens.prompt import Prompt

        await self.app.push_screen(Prompt(question, then, value))

    async def action_close(self) -> None:
        await self.app.pop_screen()
