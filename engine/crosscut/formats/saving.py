"""Writes a file that the user asked for, without harming the old one if the writing fails."""

import gzip
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

from crosscut.errors import CrosscutError
from crosscut.text import printable


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a path to write to, which then takes the place of `path`."""
    if path.exists() and not path.is_file() and not path.is_dir():  # /dev/stdout or a pipe
        yield path
        return
    target = path.resolve()
    draft = target.with_name(f".crosscut-{uuid.uuid4().hex[:12]}.part")
    try:
        draft.touch(target.stat().st_mode & 0o777 if target.is_file() else 0o666)
        yield draft
        draft.replace(target)
    except OSError as error:
        raise CrosscutError(f"cannot write {printable(path)}: {error.strerror or error}") from error
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def replacing_clip(path: Path, videos: Callable[[], Iterable[Path]]) -> Iterator[Path]:
    if path.resolve() in {known.resolve() for known in videos() if known.name == path.name}:
        raise CrosscutError(f"{printable(path)} is one of the collection's videos, which are never written to")
    with replacing(path) as draft:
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
