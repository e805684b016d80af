"""Wires the screens to a collection, and keeps the app alive when an action fails."""

import gc
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

from textual import events
from textual.app import App, SystemCommand
from textual.screen import Screen

from crosscut import Collection, CrosscutError
from crosscut_tui.frames import Pictures
from crosscut_tui.keys import key_label
from crosscut_tui.lines import one_line
from crosscut_tui.main_screen import MainScreen
from crosscut_tui.screens.base import BaseScreen
from crosscut_tui.screens.empty import EmptyScreen
from crosscut_tui.screens.prompt import Prompt
from crosscut_tui.state.startup import Startup


class Explorer(App[None], inherit_bindings=False):
    CSS_PATH = "explorer.tcss"
    TITLE = "Crosscut"

    def __init__(self, startup: Startup, pictures: Pictures, port: int, keymap: Mapping[str, str]) -> None:
        super().__init__()
        self._startup, self._pictures, self._port, self._keys = startup, pictures, port, keymap
        self.session = startup.session()
        self.animation_level = "none"

    @property
    def collection(self) -> Collection:
        return self._startup.collection

    def get_default_screen(self) -> Screen[None]:
        self.set_keymap(self._keys)
        return self._main_screen() if self.session else EmptyScreen(self.collection, self._open_if_ready)

    def on_mount(self) -> None:
        if not self.is_headless:
            gc.freeze()  # Otherwise the collector now and then walks every imported module, in the midst of a key.
        if self._startup.place.theme in self.available_themes:
            self.theme = self._startup.place.theme

    def on_unmount(self) -> None:
        self.collection.models.encoders.close()

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Paste) and not event.is_forwarded:
            # An input keeps only the first line of a paste, so the lines are joined before it gets them.
            event.text = one_line(event.text)
        is_typing = isinstance(event, events.Key | events.Paste)
        if is_typing and isinstance(self.screen, Prompt) and await self.screen.handle_input(event):
            return
        await super().on_event(event)

    async def run_action(self, *arguments: Any, **options: Any) -> bool:
        """Every key comes through here. An error is shown as a message, and the screen is updated afterwards."""
        screen = self.screen
        if not isinstance(screen, BaseScreen):
            return await super().run_action(*arguments, **options)
        try:
            screen.before_action()
            handled = await super().run_action(*arguments, **options)
        except Exception as error:
            screen.show_error(error)
            handled = True
        try:
            # An update may close its own screen, and the one below must then be updated too.
            updated = None
            while isinstance(self.screen, BaseScreen) and self.screen is not updated:
                (updated := self.screen).update()
        except Exception as error:
            screen.show_error(error)
        return handled

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        """Offers each action of the screen in the command palette."""
        if isinstance(screen, BaseScreen):
            for binding in {binding.id: binding for binding in reversed(screen.own_bindings())}.values():
                run = partial(self.run_action, binding.action, screen)
                yield SystemCommand(binding.description, f"key: {key_label(binding.key)}".replace("[", r"\["), run)

    def _main_screen(self) -> MainScreen:
        assert self.session
        return MainScreen(self.session, self._pictures, self._port, self._startup.place, self._keys)

    async def _open_if_ready(self) -> None:
        if self.session:
            return
        try:
            self.session = self._startup.session()
        except CrosscutError as error:
            self.exit(return_code=2, message=f"crosscut: {error}")
        if self.session:
            await self.push_screen(self._main_screen())
