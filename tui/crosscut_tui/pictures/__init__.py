"""Pictures in a terminal: the widget, and the ways of turning an image into characters or graphics."""

from crosscut_tui.pictures.frame import Frame
from crosscut_tui.pictures.widget import Picture

__all__ = ["Frame", "Picture"]
