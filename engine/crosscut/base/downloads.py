"""Finds a pretrained model in a local folder or the cache, or downloads it from Hugging Face."""

from pathlib import Path

from crosscut.base.errors import CrosscutError
from crosscut.base.progress import Progress

# No pickles and no Python: nothing that is downloaded can run code.
_FILES = ["*.json", "model.safetensors", "model-*.safetensors", "*.txt", "*.model"]


def cached_model(name: str) -> Path | None:
    if Path(name).is_dir():
        return Path(name)
    from huggingface_hub import snapshot_download

    try:
        folder = Path(snapshot_download(name, allow_patterns=_FILES, local_files_only=True))
    except (OSError, ValueError):
        return None
    return folder if _has_weights(folder) else None


def fetch_model(name: str, progress: Progress) -> Path:
    """The model's folder. The network is used only when the cache lacks the model."""
    if folder := cached_model(name):
        return folder
    from httpx2 import HTTPError
    from huggingface_hub import errors, snapshot_download

    progress.end()
    try:
        folder = Path(snapshot_download(name, allow_patterns=_FILES))
    except (errors.HFValidationError, errors.RepositoryNotFoundError) as error:
        raise CrosscutError(f"{name} is neither a folder nor a public model on huggingface.co") from error
    except (errors.LocalEntryNotFoundError, errors.OfflineModeIsEnabled, HTTPError) as error:
        raise CrosscutError(
            f"{name} is not cached and cannot be downloaded: connect to huggingface.co once, or run "
            f"`hf download {name}` on another machine and copy its cache to {_cache()}"
        ) from error
    if not _has_weights(folder):
        raise CrosscutError(f"{name} has no weights in safetensors, the only kind that Crosscut loads")
    return folder


def _has_weights(folder: Path) -> bool:
    return any(folder.glob("model*.safetensors"))


def _cache() -> str:
    from huggingface_hub import constants

    return constants.HF_HUB_CACHE
