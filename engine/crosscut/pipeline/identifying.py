"""Recognises files by a hash of their content."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from crosscut.base.checksums import content_hash
from crosscut.store.catalog import SeenFile, stamp_of


def identified(path: Path, before: SeenFile | None, videos: Mapping[str, str]) -> SeenFile:
    """Returns a file's record, with its content hash and its video if that is known.

    The file is read only if it has changed since `before`. `videos` maps each known content hash to a video's name.
    """
    before = before or SeenFile(path)
    try:
        stamp = stamp_of(path)
        content = before.content if stamp == before.stamp and before.content else content_hash(path)
    except OSError as error:
        return replace(before, error=f"cannot be read: {error.strerror}")
    video = videos.get(content)
    return SeenFile(path, stamp, content, video, None if video else before.video or before.previous)


def has_grown(file: SeenFile, before: SeenFile) -> bool:
    """Tells whether the file is longer and begins with all that it held before, as when a copy has finished."""
    if not (before.size and file.size and before.size < file.size):
        return False
    try:
        return content_hash(file.path, before.size) == before.content
    except OSError:
        return False


def size_of(path: Path) -> int | None:
    try:
        return path.stat().st_size
    except OSError:
        return None


def new_by_size(paths: Sequence[Path], known: Mapping[Path, SeenFile], videos: Mapping[str, str]) -> set[Path]:
    """Returns the files whose size alone shows that they match no other, so that they need not be hashed first.

    That works only if the size of every known video is known.
    """
    if videos.keys() - {file.content for file in known.values()}:
        return set()
    sizes = {path: size_of(path) for path in paths}
    counts = Counter([*sizes.values(), *(file.size for file in known.values())])
    return {path for path, size in sizes.items() if size and counts[size] == 1 and path not in known}
