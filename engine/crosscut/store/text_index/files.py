"""Stores a shard's index of timed text, under a name that says which tokeniser and stemmers made it.

A writer publishes the file with its shard. A shard from an earlier version lacks it, and the first reader adds it.
Readers cannot change the manifest, so such a file has its checksum beside it. The next writer records that too.
"""

from pathlib import Path

from safetensors.numpy import save

from crosscut.base import serial
from crosscut.base.errors import CrosscutError
from crosscut.store.folder import Folder
from crosscut.store.manifest import FileChecksum
from crosscut.store.text_index.arrays import map_arrays
from crosscut.store.text_index.reading import TextIndex
from crosscut.text.words import stemmer_version

# Raise this whenever the index of the same text would differ. Stored indexes are then built again.
TOKENISER_VERSION = 3


def text_index_name() -> str:
    return f"text-{TOKENISER_VERSION}-{stemmer_version()}.safetensors"


def write_text_index(folder: Folder, shard: Path, index: TextIndex) -> None:
    _write(folder, shard / text_index_name(), index)


def open_text_index(shard: Path) -> TextIndex:
    return TextIndex(map_arrays(shard / text_index_name()))


def add_text_index(folder: Folder, shard: Path, index: TextIndex) -> bool:
    """Adds the index to a published shard. Returns False if the collection cannot be written."""
    try:
        if shard.is_dir():  # a writer may have deleted it meanwhile
            store_with_checksum(folder, shard / text_index_name(), index)
    except OSError:
        return False
    return True


def added_checksum(shard: Path) -> FileChecksum | None:
    """Returns the checksum of an index that was added to the shard, or None if there is none or it is damaged."""
    return checked_checksum(shard / text_index_name())


def store_with_checksum(folder: Folder, path: Path, index: TextIndex) -> None:
    """Stores an index that the manifest does not record."""
    _write(folder, path, index)
    with folder.publishing(_checksum_file(path)) as draft:
        draft.write_bytes(serial.dump(FileChecksum.of(path)))


def checked_checksum(path: Path) -> FileChecksum | None:
    """Returns the checksum that lies beside such an index, or None if either is missing or damaged."""
    try:
        checksum = serial.load(FileChecksum, _checksum_file(path).read_bytes())
        checksum.check(path)
    except (OSError, ValueError, CrosscutError):
        return None
    return checksum


def _write(folder: Folder, path: Path, index: TextIndex) -> None:
    with folder.publishing(path) as draft:
        draft.write_bytes(save(dict(index.arrays)))


def _checksum_file(path: Path) -> Path:
    return path.with_suffix(".json")
