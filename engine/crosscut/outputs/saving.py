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
    """Raise CrosscutError if `path` is protected. Call this before long work whose result will be saved there."""
    from crosscut.outputs.protection import why_protected

    if what := why_protected(Path(os.path.realpath(path))):
        raise CrosscutError(f"{printable(path)} is {what}, which Crosscut never writes over: choose another name")


@contextmanager
def replacing(path: Path, is_earlier_export: bool = False) -> Iterator[Path]:
    """Yield a temporary path to write to, which replaces `path` if the block ends without an error.

    Every output is written through this function. `is_earlier_export` skips the check for protected files.
    """
    if path.exists() and not path.is_file() and not path.is_dir():  # /dev/stdout or a pipe
        yield path
        return
    target = Path(os.path.realpath(path))
    temporary = target.with_name(f".crosscut-{uuid.uuid4().hex[:12]}.part")
    try:
        if not is_earlier_export:
            require_replaceable(path)
        temporary.touch(target.stat().st_mode & 0o777 if target.is_file() else 0o666)
        yield temporary
        with temporary.open("rb") as written:
            os.fsync(written.fileno())
        temporary.replace(target)
    except OSError as error:
        raise CrosscutError(f"cannot write {printable(path)}: {error.strerror or error}") from error
    finally:
        with suppress(OSError):
            temporary.unlink()


@contextmanager
def replacing_clip(path: Path, videos: Callable[[], Iterable[Path]]) -> Iterator[Path]:
    """Like `replacing`, but an earlier clip may be replaced, unless it has become one of the collection's `videos`."""
    from crosscut.outputs.protection import is_exported_clip

    is_clip = path.is_file() and is_exported_clip(path)
    if is_clip and os.path.realpath(path) in map(os.path.realpath, videos()):
        raise CrosscutError(f"{printable(path)} is one of the collection's videos, which are never written to")
    with replacing(path, is_earlier_export=is_clip) as temporary:
        yield temporary


@contextmanager
def replacing_figure(path: Path) -> Iterator[Path]:
    """Like `replacing`, but an earlier figure may be replaced, although it is a picture."""
    from crosscut.outputs.protection import is_exported_figure

    with replacing(path, is_earlier_export=path.is_file() and is_exported_figure(path)) as temporary:
        yield temporary


@contextmanager
def saving(path: Path) -> Iterator[IO[bytes]]:
    """Yield a file to write to, which replaces `path` as in `replacing`. A name that ends in `.gz` is compressed."""
    with replacing(path) as temporary, temporary.open("wb") as file:
        if path.suffix.lower() == ".gz":
            with gzip.GzipFile("", "wb", fileobj=file, mtime=0) as compressed:
                yield cast(IO[bytes], compressed)
        else:
            yield file
