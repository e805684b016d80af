import asyncio
from contextlib import asynccontextmanager

import pytest
from rich.cells import set_cell_size
from textual.events import Key
from textual.geometry import Region
from textual.keys import _character_to_key

from crosscut_tui.colours import console_for
from crosscut_tui.launch import Start, prepare
from crosscut_tui.panes.pane import Pane
from crosscut_tui.pictures import Picture

PATIENCE = 120  # seconds after which any wait fails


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

    @property
    def panes(self):
        return self.app.screen_stack[0]._panes

    @property
    def pictures(self):
        """The pictures that are on screen, by region."""
        widgets = self.app.screen.query(Picture)
        return {picture.region: picture for picture in widgets if picture.region and picture.frame}

    def region(self, id):
        return self.app.screen.query_one(f"#{id}").region

    def text(self, id):
        """What one pane or bar shows, line by line."""
        region = self.region(id)
        return [line[region.x : region.right].rstrip() for line in self.screen.splitlines()[region.y : region.bottom]]

    def highlighted(self, id):
        """For each line of a pane, the words that are drawn as matches."""
        colour = console_for(True).get_style("match").color
        pane = self.app.screen.query_one(f"#{id}", Pane)
        lines = map(pane.render_line, range(pane.size.height))
        return [[part.text for part in line if part.style and part.style.color == colour] for line in lines]

    async def resize(self, size):
        await self.pilot.resize_terminal(*size)
        await self.settle()

    async def choose(self, name):
        """Opens the what-if pane if need be, and moves to a control."""
        if not self.panes.what_if_is_open:
            await self.press("w")
        groups = self.session.settings.groups(self.session.recipe)
        names = [control.name for controls in groups.values() for control in controls]
        rows = names.index(name) - names.index(self.panes.what_if.control.name)
        await self.type("j" * rows if rows > 0 else "k" * -rows)
        await self.until(lambda: self.panes.what_if.control.name == name)

    async def set(self, **values):
        """Types settings into the what-if pane."""
        for name, value in values.items():
            await self.choose(name)
            await self.press("enter")
            await self.answer(str(value))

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

        try:
            async with asyncio.timeout(PATIENCE):
                await self.pilot.pause()
                while not quiet():  # Laying out a result may start more work, such as drawing a picture.
                    await self.until(quiet)
                    await self.pilot.pause()
        except TimeoutError:
            jobs = [
                list(screen.background._latest) for screen in self.app.screen_stack if hasattr(screen, "background")
            ]
            pytest.fail(f"the explorer did not come to rest; each screen's jobs are {jobs}")

    async def until(self, holds, patience=PATIENCE):
        async with asyncio.timeout(patience):
            while not holds():
                await asyncio.sleep(0.02)


@pytest.fixture
def explore():
    @asynccontextmanager
    async def start(collection, size=(160, 48), **options):
        app = prepare(collection, Start(**{"assessor": "first", **options}))
        # The limit is for starting and for closing, which Textual waits for without one.
        async with asyncio.timeout(PATIENCE) as limit, app.run_test(size=size) as pilot:
            limit.reschedule(None)
            try:
                user = User(pilot)
                await user.settle()
                yield user
                assert "unexpected" not in user.messages
            finally:
                limit.reschedule(asyncio.get_running_loop().time() + PATIENCE)

    return start
