"""Makes the page in the user's browser follow the cursor."""

from typing import TYPE_CHECKING

from crosscut_tui.state.session import Session

if TYPE_CHECKING:
    from crosscut_tui.player import Player


class BrowserFollower:
    """The player's server is imported and started only when the user first asks for it."""

    def __init__(self, session: Session, port: int) -> None:
        self._session, self._port = session, port
        self._player: Player | None = None

    def start(self) -> "Player":
        if not self._player:
            from crosscut_tui.player import Player

            player = Player(self._session.collection.videos.source_of, self._port)
            player.start()
            self._player = player
            self.update()
        return self._player

    def update(self) -> None:
        target = self._session.row.segment if self._session.row else None
        if self._player and (anchor := self._session.segment or target):
            self._player.show(anchor, target)

    def stop(self) -> None:
        if self._player:
            self._player.stop()
