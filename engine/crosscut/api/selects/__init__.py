"""Selects: the sentences and shots that people keep in bins, to hand to an editor."""

from crosscut.api.selects.bins import Selects
from crosscut.api.selects.log import LogEntry

__all__ = ["LogEntry", "Selects"]
