"""Finds the media under the paths that the user named."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from crosscut.base.errors import CrosscutError, MediaError
from crosscut.base.strings import printable
from crosscut.media.decoder import Decoder
from crosscut.media.walk import walk
from crosscut.speech.transcripts.reading import GENERAL_SUFFIXES, is_something_else


@dataclass(frozen=True, slots=True)
class Discovery:
    """The files under `roots`: media, unreadable ones with the reason, and all others."""

    roots: tuple[Path, ...]
    media: tuple[Path, ...]
    unreadable: tuple[tuple[Path, str], ...]
    other: tuple[Path, ...]


def discover(paths: Sequence[Path], exclude: Path) -> Discovery:
    """Walks the paths, except for `exclude`. A file with an unknown extension is media if it can be probed."""
    found = walk(paths, exclude)
    # `ingest talk.*` names the exports of Otter and Premiere too, whose suffixes do not show what they are.
    exports = {path for path in found.media if path.suffix.lower() in GENERAL_SUFFIXES and not is_something_else(path)}
    media, other = [path for path in found.media if path not in exports], [*found.ignored, *exports]
    with Decoder() as decoder:
        for path in found.unknown:
            try:
                decoder.probe(path)
                media.append(path)
            except MediaError:
                other.append(path)
    if not media:
        cause = next((f": {printable(path)}: {reason}" for path, reason in found.unreadable), "")
        raise CrosscutError(f"no video or audio files in {', '.join(map(printable, paths))}{cause}")
    roots = tuple(path.absolute() for path in paths)
    return Discovery(roots, tuple(sorted(media)), found.unreadable, tuple(sorted(other)))
