"""Checks that several groups of actions share."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from crosscut import CrosscutError
from crosscut_tui.screens.base import BaseScreen
from crosscut_tui.screens.prompt import RefusingPrompt
from crosscut_tui.state.session import Session


def require_ranking(session: Session, screen: BaseScreen) -> None:
    """Refuses an action while a pool or the disagreements are on screen."""
    if session.mode != "ranked":
        raise CrosscutError(f"this list is not a ranking: {screen.hint_text({'close': 'leaves it'})}")


def refuse_in_blind_pool(session: Session, screen: BaseScreen) -> None:
    """The lists of people's work, and the effect of any change, name a pool's sources and count others' grades."""
    if session.mode == "blind":
        leave = screen.hint_text({"close": "leaves the pool"})
        raise CrosscutError(f"a blind pool hides other people's work: {leave}")


async def refuse_typing(session: Session, screen: BaseScreen, refusal: str) -> None:
    """Refuses a key that asks for text. The text may be on its way already, and its digits must not become grades."""
    where = "in a blind pool" if session.mode == "blind" else "among the disagreements"
    await screen.app.push_screen(RefusingPrompt(f"{refusal} {where}"))


@asynccontextmanager
async def ignoring_text_if_refused(screen: BaseScreen) -> AsyncIterator[None]:
    """Goes around the checks of a key that asks for text. If one refuses, what is typed next cannot become grades."""
    try:
        yield
    except CrosscutError:
        await screen.app.push_screen(RefusingPrompt("That key was refused"))
        raise
