"""Chooses the keys that the bottom bar offers."""

from crosscut_tui.panes.layout import PaneLayout
from crosscut_tui.state.session import Session

_JUDGE = {"grade_0 grade_1 grade_2": "judge"}
_ANYWHERE = {
    "search": "search",
    "videos": "videos",
    "next_pane": "panes",
    "zoom": "zoom",
    "back": "back",
    "quit": "quit",
    "undo": "undo",
    "view": "view",
    "find": "filter",
    "browser": "browser",
    "recipes": "recipes",
    "history": "history",
    "palette": "commands",
}
_REFUSED = {"ranked": (), "blind": ("search", "recipes", "history"), "disputes": ("search", "recipes")}


def key_hints(session: Session, panes: PaneLayout) -> dict[str, str]:
    """Labels by the ids of their actions. The most useful come first, because a narrow screen drops the last."""
    if panes.focused is panes.what_if:
        hints = {"left right": "change", "previous_group next_group": "groups", "open": "type", "compare": "compare"}
        hints |= {"close": "close", "pin": "pin", "reset": "reset", "save_recipe": "save"}
    elif panes.focused is panes.grid:
        hints = {"grade_1 grade_2": "relevant", "finish_page": "rest not relevant", "undo": "undo", "grid": "list"}
        hints |= {"view": "view", "play": "play", "page_down": "skip page"}
    elif panes.focused is panes.expansion and session.mode == "ranked":
        hints = {"down up": "choose", "open": "follow", "view": "view", "play": "play", "close": "targets"}
    elif session.mode == "blind":
        hints = _JUDGE | {"undo": "undo", "next_unjudged": "next", "grid": "grid", "close": "leave"}
    elif session.mode == "disputes":
        hints = _JUDGE | {"verdict": "verdict", "disputes": "next", "undo": "undo", "close": "leave"}
    elif session.is_search:
        hints = _JUDGE | {"open": "follow", "keep": "keep", "bins": "bins", "grid": "grid", "what_if": "what if"}
    else:
        hints = _JUDGE | {"open": "follow", "grid": "grid", "what_if": "what if"}
    zoomed = {"zoom": "unzoom"} if panes.zoomed else {}
    left_out = (*zoomed, *_REFUSED[session.mode])
    return {"help": "help"} | zoomed | hints | {ids: what for ids, what in _ANYWHERE.items() if ids not in left_out}
