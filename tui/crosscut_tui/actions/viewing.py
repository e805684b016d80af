"""Seeing, hearing and exporting what is on screen."""

import json
from bisect import bisect_right
from collections.abc import Sequence
from functools import partial

from crosscut import CrosscutError, Span, Topic
from crosscut.formats.results import csv_text, hit_records, ranking_record
from crosscut.outputs.saving import saving
from crosscut_tui.frames import Shot, shots_in
from crosscut_tui.keys import key
from crosscut_tui.panes.detail import DetailPane
from crosscut_tui.panes.layout import PaneLayout
from crosscut_tui.paths import new_file
from crosscut_tui.screens.attention import AttentionScreen
from crosscut_tui.screens.base import BaseScreen
from crosscut_tui.screens.viewer import ViewerScreen
from crosscut_tui.state.session import Session
from crosscut_tui.updaters.browser import BrowserFollower

KEYS = [
    key("v", "view", "Enlarge the frame to the whole screen", "view(False)"),
    key("space", "play", "Play the span here, with its words", "view(True)"),
    key("C", "attention", "Where the captioner looked for each word"),
    key("b", "browser", "Watch with sound in a browser"),
    key("x", "export", "Export the list, or the target's clip"),
    key("i", "pictures", "Pictures on or off"),
    key("t", "theme", "Light or dark"),
]


class ViewingActions:
    def __init__(self, session: Session, screen: BaseScreen, panes: PaneLayout, browser: BrowserFollower) -> None:
        self._session, self._screen, self._panes, self._bar = session, screen, panes, panes.bottom_bar
        self._browser = browser

    async def view(self, playing: bool) -> None:
        session, panes = self._session, self._panes
        if panes.focused is panes.expansion and (preview := panes.expansion.chosen):
            span, jump_in = preview.span, preview.time
            shots: Sequence[Shot] = shots_in(session.model.video(span.video), span)
            starts = [shot.start for shot in shots]
            shot = max(bisect_right(starts, jump_in) - 1, 0)
        else:
            pane = self._panes.detail_in_hand
            span, shot = self._span_of(pane), pane.selected
            match = session.match(pane.row) if pane.row else None
            jump_in = match.jump_in if match else span.start
            shots = pane.evidence.shots if pane.evidence else ()
        video = session.model.video(span.video)
        viewer = ViewerScreen(
            session.collection, video, span, panes.pictures, None if playing else shot, jump_in, shots
        )
        await self._screen.app.push_screen(viewer)

    async def attention(self) -> None:
        videos = self._session.collection.videos
        own = videos.captions(self._span_of(self._panes.detail_in_hand))
        if not (attended := [(one, found) for one in own if one.text and (found := videos.attention(one))]):
            raise CrosscutError("only the attention captioner says where it looked: see `crosscut train-captioner`")
        await self._screen.app.push_screen(AttentionScreen(attended, self._panes.pictures))

    async def browser(self) -> None:
        await self._screen.app.push_screen(self._browser.instructions())

    async def export(self) -> None:
        session, pane = self._session, self._panes.detail_in_hand

        def export(typed: str) -> None:
            path = new_file(typed)
            if path.suffix.lower() == ".mp4" and (row := pane.row):
                self._bar.say(f"writing {path}…")
                exchange = session.collection.exchange
                self._screen.background.start(
                    f"clip {path}", lambda _: exchange.export_clip(row.span, path), self._report_written
                )
                return
            if not session.ranking or path.suffix.lower() not in (".csv", ".json"):
                raise CrosscutError("the name must end in .mp4 for a clip, or in .csv or .json for a ranking")
            if session.ranking.provisional:
                raise CrosscutError(f"this list is only a preview: {session.waiting_for}")
            ranking, match = session.ranking, None
            if isinstance(session.anchor, Topic):
                match = partial(session.collection.match, session.anchor, ranking, assessor=session.assessor.name)
            if path.suffix.lower() == ".csv":
                text = csv_text(hit_records(session.anchor, ranking, match))
            else:
                text = json.dumps([ranking_record(session.anchor, ranking, match)], indent=1) + "\n"
            with saving(path) as file:
                file.write(text.encode())
            self._report_written(path)

        await self._screen.ask("Export to (.csv or .json: the targets; .mp4: a clip)", export, "targets.csv")

    def pictures(self) -> None:
        self._panes.shows_pictures = not self._panes.shows_pictures

    def theme(self) -> None:
        self._screen.app.theme = "textual-light" if self._screen.app.current_theme.dark else "textual-dark"

    def _report_written(self, path: object) -> None:
        self._bar.say(f"wrote {path}")
        self._bar.redraw()

    def _span_of(self, pane: DetailPane) -> Span:
        if not pane.row:
            raise CrosscutError("there is no video on screen")
        return pane.row.span
