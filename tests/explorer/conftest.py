import asyncio
from contextlib import asynccontextmanager

import pytest
from rich.cells import set_cell_size
from textual.events import Key
from textual.geometry import Region
from textual.keys import _character_to_key

from crosscut_tui.launch import Start, prepare
from crosscut_tui.pictures import Picture


class User:
    """Presses keys and reads the screen."""

    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def session(self):
        return self.app.session

    @property
    def targets(self):
        return [row.span for row in self.session.rows]

    @property
    def messages(self):
        return " ".join(notification.message for notification in self.app._notifications)

    @property
    def screen(self):
        """Each cell of a picture reads as ▒, since the shape that fits it best depends on the processor's rounding."""
        rows = [strip.text for strip in self.app.screen._compositor.render_strips()]
        for picture in self.app.screen.query(Picture):
            _, region = picture.placement() or (None, Region())
            for y in region.line_range:
                before = set_cell_size(rows[y], region.x)
                rows[y] = before + "▒" * region.width + rows[y][len(before) + region.width :]
        return "\n".join(row.rstrip() for row in rows)

    async def press(self, keys):
        await self.pilot.press(*keys.split())
        await self.settle()

    async def type(self, text):
        """All at once, as over a slow line."""
        for character in text:
            self.app.post_message(Key(_character_to_key(character), character))

    async def answer(self, text):
        await self.pilot.press("backspace")
        await self.type(text)
        await self.press("enter")

    async def settle(self):
        def quiet():
            return all(screen.background.idle for screen in self.app.screen_stack if hasattr(screen, "background"))

        await self.until(quiet)
        await self.pilot.pause()

    async def until(self, holds, patience=120):
        async with asyncio.timeout(patience):
            while not holds():
                await asyncio.sleep(0.02)


@pytest.fixture
def explore():
    @asynccontextmanager
    async def start(collection, size=(160, 48), **options):
        async with prepare(collection, Start(**{"assessor": "first", **options})).run_test(size=size) as pilot:
            user = User(pilot)
            await user.settle()
            yield user
            assert "unexpected" not in user.messages

    return start
