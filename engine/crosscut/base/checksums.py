"""Identifies a file or a model's folder by its content, without reading large files again and again."""

import hashlib
import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

_BLOCK = 2**20
_ALWAYS_READ = 32 * 2**20  # bytes
_MODEL_FILES = ("*.json", "*.safetensors", "*.txt", "*.model", "*.jinja", "model.bin")


def content_hash(path: Path, length: int | None = None) -> str:
    """Hashes the whole file, or its first `length` bytes.

    A sample would not do, since two recordings can share their size, header and first minute.
    """
    with path.open("rb") as file:
        if length is None:
            return hashlib.file_digest(file, "sha256").hexdigest()[:32]
        digest = hashlib.sha256()
        while block := file.read(min(_BLOCK, length - file.tell())):
            digest.update(block)
        return digest.hexdigest()[:32]


def content_revision(path: Path) -> str:
    """The same for every copy of a file or a model's folder, whatever its name and its times."""
    if path.is_file():
        return f"sha256:{_checksum(path)}"
    files = {file for part in model_folders(path) for pattern in _MODEL_FILES for file in part.glob(pattern)}
    checksums = [
        (file.relative_to(path).as_posix(), _checksum(file))
        for file in sorted(files)
        if file.is_file() and not file.name.startswith(".")
    ]
    return f"sha256:{_checksum_of_values(checksums)}"


def model_folders(folder: Path) -> list[Path]:
    """A model's folder and those of its sentence-transformers modules, but not others, such as old checkpoints."""
    folders = [folder]
    with suppress(OSError, ValueError, KeyError, TypeError):  # A damaged list is reported when the model is loaded.
        folders += [folder / module["path"] for module in json.loads((folder / "modules.json").read_bytes())]
    for part in list(folders):
        with suppress(OSError, ValueError, KeyError, TypeError):
            folders += [part / route for route in json.loads((part / "router_config.json").read_bytes())["types"]]
    return [part for part in dict.fromkeys(folders) if part.is_relative_to(folder) and ".." not in part.parts]


def cache_path(topic: str, key: str) -> Path:
    """Where to keep a short result that can be made again. It lies beside the model cache."""
    from huggingface_hub import constants

    return Path(constants.HF_ASSETS_CACHE, "crosscut", topic, key)


def remembered(topic: str, key: str, compute: Callable[[], str]) -> str:
    """Keeps a short result in the cache. Where that cannot be written, it is computed each time."""
    path = cache_path(topic, key)
    with suppress(OSError, ValueError):
        return str(json.loads(path.read_bytes()))  # A file that is half written is not valid JSON.
    result = compute()
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(result))
    return result


def _checksum(path: Path) -> str:
    def read() -> str:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    status = path.stat()
    if status.st_size <= _ALWAYS_READ:
        return read()
    # A program can put back a file's modification time, but not its change time.
    stamp = [path.resolve().as_uri(), status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns]
    return remembered("checksums", _checksum_of_values(stamp), read)


def _checksum_of_values(values: object) -> str:
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()
