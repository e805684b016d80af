"""Asks a question that one key answers."""

from collections.abc import Callable, Mapping

from textual import events

from crosscut import CrosscutError
from crosscut_tui.screens.prompt import Prompt


class KeyPrompt(Prompt):
    """`choices` has the meaning of each key. `then` gets the key as soon as it is pressed. Others are refused."""

    def __init__(self, question: str, choices: Mapping[str, str], then: Callable[[str], None]) -> None:
        offered = " · ".join(f"{key} {meaning}" for key, meaning in choices.items())

        def answer(key: str) -> None:
            if key not in choices:
                raise CrosscutError(f"press one of these: {offered}")
            then(key)

        super().__init__(question, answer, "")
        self._input.placeholder, self._input.border_subtitle = offered, "one key answers · escape cancels"

    async def handle_input(self, event: events.Event) -> bool:
        if isinstance(event, events.Paste):
            return True
        if not (isinstance(event, events.Key) and event.is_printable and event.character):
            return False
        self._input.value = event.character
        await self.app.run_action("submit", self)
        self._input.value = ""
        return True
