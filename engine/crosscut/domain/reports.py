"""What a task that changes a collection reports when it is done."""

from dataclasses import dataclass, field
from pathlib import Path


@dataclass
class IngestReport:
    """What an ingest did.

    The first four lists hold names of videos. `partial` and `failed` hold paths, each with a reason. `other` has the
    files that are neither media nor transcripts in use.
    """

    added: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    partial: list[tuple[Path, str]] = field(default_factory=list)
    failed: list[tuple[Path, str]] = field(default_factory=list)
    other: list[Path] = field(default_factory=list)


@dataclass
class CaptionReport:
    """How many captions were made and how many were there already. `failed` has videos, each with a reason."""

    made: int = 0
    kept: int = 0
    failed: list[tuple[str, str]] = field(default_factory=list)
