"""Recognises the files that no output may replace: media, transcripts, people's own data and a collection's files."""

import mimetypes
from pathlib import Path

from crosscut.base.errors import MediaError, TranscriptError
from crosscut.domain.media import Probe
from crosscut.media import extensions

_DATABASES = ("people.sqlite", "catalog.sqlite", "captions.sqlite")
_COLLECTION_FILES = {
    *_DATABASES,
    *(f"{name}-journal" for name in _DATABASES),
    *("manifest.json", "writer.lock", "training.log", "analysis", "models", "searchers", "scratch", "spare"),
    *("field-text", "reuse"),
}
# Both transcripts and exports have these suffixes, so the content decides.
_STRUCTURED_SUFFIXES, _PLAIN_SUFFIXES = (".json", ".xml"), (".csv", ".txt")
_HEAD_BYTES = 8192
FIGURE_MAKER = "Crosscut figure"  # stands in the metadata of each figure


def why_protected(target: Path) -> str | None:
    """Return a description of `target` if it must not be replaced, such as "a transcript", and otherwise None.

    `target` must have no symbolic links in it, and need not exist. The answer comes from the file itself and not from a
    catalog, so it holds for every collection.
    """
    for part in (target, *target.parents):
        is_reserved = part.name in _COLLECTION_FILES or part.name.startswith("people.sqlite.damaged-")
        if is_reserved and any((part.parent / name).exists() for name in _DATABASES):
            return "part of a collection"
    if not target.is_file() or not target.stat().st_size:
        return None
    if _is_transcript(target):
        return "a transcript"
    if _is_media(target):
        return "a video, a sound recording or a picture"
    from crosscut.outputs.user_files import kind_of_user_file

    return kind_of_user_file(target)


def is_exported_clip(path: Path) -> bool:
    """Return whether the file is a clip that Crosscut wrote."""
    probe = _probe(path)
    return probe is not None and probe.is_exported_clip


def is_exported_figure(path: Path) -> bool:
    """Return whether the file is a PNG figure that Crosscut drew."""
    with path.open("rb") as file:
        return b"tEXtSoftware\0" + FIGURE_MAKER.encode() in file.read(_HEAD_BYTES)


def _is_transcript(path: Path) -> bool:
    suffix = path.suffix.lower()
    if suffix not in _STRUCTURED_SUFFIXES + _PLAIN_SUFFIXES:
        return suffix in extensions.TRANSCRIPT
    from crosscut.speech.transcripts.reading import is_something_else, read_transcript

    if suffix in _PLAIN_SUFFIXES:
        return not is_something_else(path)
    try:
        read_transcript(path)
    except TranscriptError:
        return False
    return True


def _is_media(path: Path) -> bool:
    suffix = path.suffix.lower()
    with path.open("rb") as file:
        is_binary = b"\0" in file.read(_HEAD_BYTES)
    if suffix in extensions.MEDIA:
        return is_binary or _probe(path) is not None  # a recording that does not play is kept for repair
    if suffix in extensions.NOT_MEDIA:
        return is_binary and (mimetypes.guess_type(path.name)[0] or "").startswith("image/")
    return is_binary and _probe(path) is not None


def _probe(path: Path) -> Probe | None:
    from crosscut.media.decoder import Decoder

    try:
        with Decoder() as decoder:
            return decoder.probe(path)
    except MediaError:
        return None
