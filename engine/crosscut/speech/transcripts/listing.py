"""One folder's entries, indexed by the video that each transcript would belong to."""

import os
import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from crosscut.base.errors import TranscriptError
from crosscut.speech.transcripts.names import Reading, folded, readings
from crosscut.speech.transcripts.reading import SUFFIXES

# Any other suffix may be media, since FFmpeg reads hundreds.
_NOT_MEDIA = re.compile(
    r"\.(?:bak|csv|description|docx?|gz|html|idx|jpe?g|log|lrc|md5?|nfo|odt|old|orig|pdf|png|rtf|scc|srv\d|stm"
    r"|sub|swp|tsv|ttml|txt|webp|zip)"
)


@dataclass(slots=True)
class Listing:
    subfolders: list[Path] = field(default_factory=list)
    transcripts: list[Path] = field(default_factory=list)
    media: set[str] = field(default_factory=set)  # folded names and stems
    by_owner: dict[str, list[tuple[Path, Reading]]] = field(default_factory=lambda: defaultdict(list))


def list_folder(folder: Path) -> Listing:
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
        if entry.name.startswith("._"):
            continue
        if _is_folder(entry):
            if not entry.name.startswith(".") and entry.name != "lost+found":
                listing.subfolders.append(path)
        elif path.suffix.lower() in SUFFIXES:
            listing.transcripts.append(path)
            for reading in readings(path.stem):
                listing.by_owner[reading.owner].append((path, reading))
        elif path.suffix and not _NOT_MEDIA.fullmatch(path.suffix.lower()):
            listing.media |= {folded(path.name), folded(path.stem)}
    return listing


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # a link to itself
        return False
