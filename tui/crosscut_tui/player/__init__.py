"""A web page on loopback that plays the explorer's anchor and target, with sound."""

from crosscut_tui.player.player import Player
from crosscut_tui.player.view import Scene

__all__ = ["Player", "Scene"]
