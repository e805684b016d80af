"""Makes the page in the user's browser follow the cursor."""

from typing import TYPE_CHECKING

from rich.text import Text

from crosscut import CrosscutError, Span
from crosscut.domain.segments import Segment
from crosscut_tui.lines import plain
from crosscut_tui.screens.text import TextScreen
from crosscut_tui.state.session import Session

if TYPE_CHECKING:
    from crosscut_tui.player import Player, Scene


class BrowserFollower:
    """The player's server is imported and started only when the user first asks for it."""

    def __init__(self, session: Session, port: int) -> None:
        self._session, self._port = session, port
        self._player: Player | None = None
        self._instead: Span | None = None

    def start(self) -> "Player":
        if not self._player:
            from crosscut_tui.player import Player

            player = Player(self._session.collection.videos.source_of, self._port)
            player.start()
            self._player = player
            self.update()
        return self._player

    def instructions(self) -> TextScreen:
        """Starts the player, and returns a screen that says how to reach it."""
        player = self.start()
        lines = [Text("On your own machine, run"), Text(), plain(player.ssh_command, "bold"), Text()]
        lines += [Text("and open"), Text(), plain(player.url, "bold"), Text()]
        lines += [Text("The page follows the cursor until you quit. Anybody who has the address can watch it.")]
        return TextScreen("Watch in a browser", lines)

    def show_instead(self, span: Span | None) -> None:
        """Makes the page play a span in place of the target, or with None the target again."""
        if span != self._instead:
            self._instead = span
            self.update()

    def update(self) -> None:
        if not self._player:
            return
        if self._instead:
            scene = self._scene(self._session.collection.describe(self._instead))
            self._player.show(scene, scene)
            return
        session, target = self._session, None
        if session.row:
            match = session.match(session.row)
            target = self._scene(session.row.segment, match.jump_in if match else None)
        if anchor := self._scene(session.segment) if session.segment else target:
            self._player.show(anchor, target)

    def stop(self) -> None:
        if self._player:
            self._player.stop()

    def _scene(self, segment: Segment, jump_in: float | None = None) -> "Scene":
        from crosscut_tui.player import Scene

        try:
            video = self._session.model.video(segment.span.video)
            return Scene(segment, video.words_in(segment.span), jump_in, video.timecode, video.first_frame)
        except CrosscutError:  # The video was removed. The page says so when it asks for the clip.
            return Scene(segment)
