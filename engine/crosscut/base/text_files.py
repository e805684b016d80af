"""Reads a text file in any common encoding, compressed with gzip or not. Every reader of users' text uses this."""

import gzip
import io
import re
import stat
import zlib
from pathlib import Path

from crosscut.base import limits
from crosscut.base.errors import CrosscutError

_LINE_END = re.compile(r"\r\r\n|\r\n|\r")
_LONG_ASCII_RUN = re.compile(rb"[\t\n\r -~]{48,}")
_CHUNK_BYTES = 2**20
_GZIP_MAGIC = b"\x1f\x8b"


def read_text(path: Path, limit: int | None = None, notes: list[str] | None = None) -> str:
    """Return the file's text, with `\\n` line ends and no byte-order mark. Errors leave out the file's name.

    `limit` is in bytes. If the encoding is not Unicode, a line that names it is added to `notes`.
    """
    text, encoding = _decode(read_bytes(path, limit))
    if notes is not None and encoding:
        notes.append(f"read as {encoding}; if letters look wrong, save it as UTF-8")
    # Files that were joined end to end have a byte-order mark in the middle too.
    return _LINE_END.sub("\n", text.replace("\ufeff", ""))


def legacy_encoding(path: Path) -> str | None:
    """Return the encoding in which `read_text` reads the file, or None if that is Unicode or ASCII."""
    return _decode(read_bytes(path))[1]


def _decode(data: bytes) -> tuple[str, str | None]:
    """Return the text, and the name of its encoding unless that is Unicode or ASCII."""
    import chardet

    encoding = chardet.detect(
        # chardet scores only 16 kB, which must not be used up on plain ASCII.
        _LONG_ASCII_RUN.sub(_ends_of, data),
        # DOS and Mac code pages are left out, because chardet mistakes Windows files with few accents for them.
        encoding_era=chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_ISO,
        max_bytes=len(data) + 1,
        prefer_superset=True,
    )["encoding"]
    if encoding is None:
        raise CrosscutError("not a text file: save a spreadsheet as CSV, and a document as plain text")
    try:
        text = data.decode(encoding)
    except UnicodeError as error:
        raise CrosscutError(f"not valid {encoding} text throughout: save it as UTF-8") from error
    is_unicode = text.isascii() or encoding.lower().startswith("utf")
    return text, None if is_unicode else encoding


def _ends_of(run: re.Match[bytes]) -> bytes:
    """Leave out the middle of a run of bytes. A multiple of four is left out, so that UTF-16 stays aligned."""
    length = run.end() - run.start()
    return run.string[run.start() : run.start() + 16] + run.string[run.end() - 16 - length % 4 : run.end()]


def read_bytes(path: Path, limit: int | None = None) -> bytes:
    """Return the file's content, unpacked if it is compressed with gzip."""
    limit = limit or limits.MAX_TEXT_BYTES
    try:
        status = path.stat()
        if stat.S_ISREG(status.st_mode):  # a pipe has no size to check beforehand
            _require_within(status.st_size, limit)
        with path.open("rb") as file:
            data = _read_up_to(file, limit)
        if data.startswith(_GZIP_MAGIC):
            data = _read_up_to(gzip.GzipFile(fileobj=io.BytesIO(data)), limit)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise CrosscutError("a gzip file that is damaged or cut short") from error
    except OSError as error:
        raise CrosscutError(f"cannot be read: {error.strerror or error}") from error
    return data


def _read_up_to(file: io.BufferedIOBase, limit: int) -> bytes:
    """Read the file in chunks, because `file.read(limit)` reserves `limit` bytes however small the file is."""
    data = io.BytesIO()
    while chunk := file.read(_CHUNK_BYTES):
        data.write(chunk)
        _require_within(data.tell(), limit)
    return data.getvalue()


def _require_within(size: int, limit: int) -> None:
    if size > limit:
        raise CrosscutError(f"larger than the limit of {limit / 2**20:g} MiB for a text file")
