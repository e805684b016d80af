"""Writes a file that the user asked for, without harming the old one if the writing fails."""

import gzip
import os
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, cast

from crosscut.base.errors import CrosscutError
from crosscut.base.strings import printable


def require_replaceable(path: Path) -> None:
    """Raises if `path` must not be written. Call it before long work whose result is to go there."""
    from crosscut.outputs.protection import why_protected

    if what := why_protected(Path(os.path.realpath(path))):
        raise CrosscutError(f"{printable(path)} is {what}, which Crosscut never writes over: choose another name")


@contextmanager
def replacing(path: Path, is_earlier_export: bool = False) -> Iterator[Path]:
    """Yields a path to write to, which then takes the place of `path`. Every output goes through here."""
    if path.exists() and not path.is_file() and not path.is_dir():  # /dev/stdout or a pipe
        yield path
        return
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".crosscut-{uuid.uuid4().hex[:12]}.part")
    try:
        if not is_earlier_export:
            require_replaceable(path)
        draft.touch(target.stat().st_mode & 0o777 if target.is_file() else 0o666)
        yield draft
        with draft.open("rb") as written:
            os.fsync(written.fileno())
        draft.replace(target)
    except OSError as error:
        raise CrosscutError(f"cannot write {printable(path)}: {error.strerror or error}") from error
    finally:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def replacing_clip(path: Path, videos: Callable[[], Iterable[Path]]) -> Iterator[Path]:
    """A clip may replace an earlier clip, unless that has since become one of the collection's `videos`."""
    from crosscut.outputs.protection import is_exported_clip

    is_clip = path.is_file() and is_exported_clip(path)
    if is_clip and os.path.realpath(path) in map(os.path.realpath, videos()):
        raise CrosscutError(f"{printable(path)} is one of the collection's videos, which are never written to")
    with replacing(path, is_earlier_export=is_clip) as draft:
        yield draft


@contextmanager
def saving(path: Path) -> Iterator[IO[bytes]]:
    """A name that ends in `.gz` is compressed."""
    with replacing(path) as draft, draft.open("wb") as file:
        if path.suffix.lower() == ".gz":
            with gzip.GzipFile("", "wb", fileobj=file, mtime=0) as packed:
                yield cast(IO[bytes], packed)
        else:
            yield file
