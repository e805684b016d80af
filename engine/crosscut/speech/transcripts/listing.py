"""Lists a folder, and indexes its transcripts by the names of the videos that they could belong to."""

import os
import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from crosscut.base.errors import TranscriptError
from crosscut.speech.transcripts import lookalikes
from crosscut.speech.transcripts.file_names import ParsedName, fold_name, parse_name
from crosscut.speech.transcripts.reading import GENERAL_SUFFIXES, SUFFIXES

# Any other suffix may be media, since FFmpeg reads hundreds.
_NOT_MEDIA = re.compile(r"\.(?:bak|description|gz|idx|jpe?g|log|md5|nfo|old|orig|png|swp|webp|zip)")


@dataclass(slots=True)
class Listing:
    """`by_video_name` also has the files that may turn out not to be transcripts, which `transcripts` leaves out."""

    subfolders: list[Path] = field(default_factory=list)
    transcripts: list[Path] = field(default_factory=list)
    media: set[str] = field(default_factory=set)  # folded names and stems
    by_video_name: dict[str, list[tuple[Path, ParsedName]]] = field(default_factory=lambda: defaultdict(list))


def list_folder(folder: Path) -> Listing:
    """Return the folder's listing, which is empty if the folder does not exist."""
    listing = Listing()
    try:
        with os.scandir(folder) as scan:
            entries = sorted(scan, key=lambda entry: entry.name)
    except (FileNotFoundError, NotADirectoryError):
        return listing
    except OSError as error:
        raise TranscriptError(f"cannot look for transcripts in {folder}: {error.strerror}") from error
    for entry in entries:
        path = folder / entry.name
        if entry.name.startswith("._"):  # macOS keeps a file's metadata under this prefix
            continue
        if _is_folder(entry):
            if not entry.name.startswith(".") and entry.name != "lost+found":
                listing.subfolders.append(path)
        elif path.suffix.lower() in SUFFIXES | lookalikes.SUFFIXES:
            if path.suffix.lower() in SUFFIXES - GENERAL_SUFFIXES:
                listing.transcripts.append(path)
            for name in parse_name(path.stem):
                listing.by_video_name[name.video_name].append((path, name))
        elif path.suffix and not _NOT_MEDIA.fullmatch(path.suffix.lower()):
            listing.media |= {fold_name(path.name), fold_name(path.stem)}
    return listing


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # a link to itself
        return False
