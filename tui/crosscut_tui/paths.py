"""Files whose names are typed into a prompt."""

import os
from pathlib import Path

from crosscut import CrosscutError


def typed_path(typed: str) -> Path:
    if not typed:
        raise CrosscutError("type a file's name")
    return Path(os.path.expanduser(typed))


def new_file(typed: str) -> Path:
    """A path to export to. The explorer replaces no file."""
    path = typed_path(typed)
    if path.exists():
        raise CrosscutError(f"{typed} already exists: choose another name")
    return path
