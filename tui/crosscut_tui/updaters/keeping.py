"""Keeps selects without holding up the keys. Finding a shot's cuts reads its video, which can take a second."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass

from crosscut import CrosscutError, Span
from crosscut.domain.selects import ROUGH_CUTS
from crosscut_tui.screens.base import BaseScreen
from crosscut_tui.state.session import Session

Say = Callable[[str], None]
_BRIEF_WAIT = 0.05  # seconds; most sentences are found within this, and are then kept before the next key


@dataclass(frozen=True, slots=True)
class _Wish:
    span: Future[Span]
    bin: str
    say: Say


class Keeper:
    """Selects are stored in the order in which they were asked for."""

    def __init__(self, session: Session, screen: BaseScreen) -> None:
        self._session, self._screen = session, screen
        self._finder = ThreadPoolExecutor(1)
        self._wishes: deque[_Wish] = deque()

    def keep(self, find: Callable[[], Span], say: Say) -> None:
        """`find` runs in another thread. `say` is told what became of its span."""
        span = self._finder.submit(find)
        self._wishes.append(_Wish(span, self._session.kept.bin, say))
        if wait([span], _BRIEF_WAIT).done:
            self.finish()
        else:
            say("keeping…")
            self._screen.background.start("keep", lambda _: wait([span]), lambda _: self._finish_and_show())

    def finish(self) -> None:
        """Waits for the spans that are still being found, and stores them. One that fails does not stop the others."""
        while self._wishes:
            wish = self._wishes.popleft()
            try:
                self._store(wish)
            except (CrosscutError, OSError) as error:
                wish.say("")
                self._screen.show_error(error)

    def close(self) -> None:
        self.finish()
        self._finder.shutdown()

    def _finish_and_show(self) -> None:
        self.finish()
        if isinstance(on_top := self._screen.app.screen, BaseScreen):
            on_top.update()

    def _store(self, wish: _Wish) -> None:
        session, span = self._session, wish.span.result()
        selects, history = session.collection.selects, session.collection.history
        with session.undoable():
            before = history.version
            select = selects.add(span, wish.bin)
            is_new = history.version != before
            if session.history_version == before:  # A select changes no ranking, so there is nothing to catch up with.
                session.history_version = history.version
        session.kept.reload()
        session.revision += 1
        (entry,) = selects.log(wish.bin, [select], wait=False)
        where = f"number {entry.number} in {wish.bin}"
        outcome = f"kept as {where}" if is_new else f"already {where}"
        hint = self._screen.hint_text({"bins": "opens it"}) if self._screen.is_active else ""
        facts = [f"{outcome}: {span}, {span.length:.1f} s", hint, entry.words]
        if select.has_rough_cuts:
            self._screen.app.notify(f"{outcome}, but {ROUGH_CUTS}", severity="warning", timeout=8, markup=False)
        wish.say(" · ".join(filter(None, facts)))
