"""Makes the page in the user's browser follow the cursor."""

from typing import TYPE_CHECKING

from crosscut import CrosscutError
from crosscut.domain.segments import Segment
from crosscut_tui.state.session import Session

if TYPE_CHECKING:
    from crosscut_tui.player import Player, Scene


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
        if not self._player:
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
