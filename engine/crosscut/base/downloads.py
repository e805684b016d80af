"""Finds one revision of a pretrained model on disk or in the cache, or downloads it from Hugging Face.

A source is a file, a folder or a Hugging Face name. Its revision is a checksum of its content, or else its commit.
"""

from contextlib import suppress
from pathlib import Path

from crosscut.base.checksums import content_revision
from crosscut.base.errors import CrosscutError
from crosscut.base.progress import Progress
from crosscut.base.strings import printable

# No pickles and no Python: nothing that is downloaded can run code.
_FILES = [
    "*.json",
    "model.safetensors",
    "model-*.safetensors",
    "*[0-9]_*/model*.safetensors",  # the modules of a sentence encoder, such as 2_Dense
    "*.txt",
    "*.model",
    "*.jinja",
]
_HUB_TIMEOUT = 10  # seconds
TRAIN = "run `crosscut train` (with `--model NAME` for a model other than the default)"


class WeightsError(CrosscutError):
    """The weights that made a collection's data are gone, or are no longer the same."""

    def __init__(self, fault: str, remedy: str) -> None:
        super().__init__(f"{fault}: {remedy}")
        self.fault, self.remedy = fault, remedy


def is_local(source: str) -> bool:
    return Path(source).is_absolute() or Path(source).is_dir()


def short_revision(revision: str) -> str:
    return revision.removeprefix("sha256:")[:13]


def checked_path(source: str, revision: str | None) -> Path:
    """A local file or folder, once it is known to hold that revision. None accepts any."""
    path = Path(source)
    if not path.exists():
        raise WeightsError(f"{printable(source)} is gone", "put it back, or name another with `crosscut train`")
    if revision and content_revision(path) != revision:
        raise WeightsError(
            f"{printable(source)} has changed since this collection used it",
            f"put the earlier one back, or {TRAIN} to move to the present one",
        )
    return path


def cached_model(name: str, commit: str | None = None) -> Path | None:
    """The folder of a Hugging Face model, unless the cache is known to lack some of it. None means `main`."""
    from huggingface_hub import snapshot_download

    try:
        folder = Path(snapshot_download(name, revision=commit, allow_patterns=_FILES, local_files_only=True))
    except (OSError, ValueError):
        return None
    return folder if _has_weights(folder) else None


def fetch_model(name: str, progress: Progress, revision: str | None = None) -> Path:
    """The folder of that revision, or of the present one. The network is used only if the cache may lack a part."""
    if is_local(name):
        return checked_path(name, revision)
    if folder := cached_model(name, revision):
        # The cache lists a commit's files in `trees`. One that was copied by hand may lack that list, and some files.
        if not (folder.parents[1] / "trees" / f"{folder.name}.json").exists() and _hub_commit(name, folder.name):
            return _download(name, folder.name, progress)
        return folder
    return _download(name, revision, progress)


def revisions_at_hand(source: str) -> list[str]:
    """The revisions that can be loaded without a download, the present one first."""
    if is_local(source):
        return [content_revision(Path(source))] if Path(source).exists() else []
    from huggingface_hub import constants

    snapshots = Path(constants.HF_HUB_CACHE, f"models--{source.replace('/', '--')}", "snapshots")
    commits = [None, *sorted(path.name for path in snapshots.glob("*"))]
    folders = (cached_model(source, commit) for commit in commits)
    return list(dict.fromkeys(folder.name for folder in folders if folder))


def is_at_hand(source: str, revision: str | None = None) -> bool:
    """None accepts any revision, since a download by commit leaves the cache without a `main`."""
    revisions = revisions_at_hand(source)
    return revision in revisions if revision else bool(revisions)


def present_revision(source: str) -> str | None:
    """What the source stands for today, found without a download. None if it is out of reach."""
    if not is_local(source):
        if folder := cached_model(source):
            return folder.name
        if commit := _hub_commit(source, "main"):
            return commit
    return next(iter(revisions_at_hand(source)), None)


def is_obtainable(source: str, revision: str) -> bool:
    return is_at_hand(source, revision) or (not is_local(source) and bool(_hub_commit(source, revision)))


def _hub_commit(name: str, revision: str) -> str | None:
    """None if Hugging Face does not have it, or cannot be reached."""
    from httpx2 import HTTPError
    from huggingface_hub import model_info

    with suppress(OSError, ValueError, HTTPError):
        return model_info(name, revision=revision, timeout=_HUB_TIMEOUT).sha
    return None


def _download(name: str, commit: str | None, progress: Progress) -> Path:
    from httpx2 import HTTPError
    from huggingface_hub import constants, errors, snapshot_download

    progress.begin_download(name)
    try:
        folder = Path(snapshot_download(name, revision=commit, allow_patterns=_FILES))
    except (errors.HFValidationError, errors.RepositoryNotFoundError) as error:
        raise CrosscutError(f"{name} is neither a folder nor a public model on huggingface.co") from error
    except errors.RevisionNotFoundError as error:
        raise WeightsError(
            f"huggingface.co no longer has the commit {commit} of {name}, which this collection used",
            f"copy it into {constants.HF_HUB_CACHE} from another machine, or {TRAIN} to move to the present one",
        ) from error
    except (errors.LocalEntryNotFoundError, errors.OfflineModeIsEnabled, HTTPError) as error:
        command = f"hf download {name} --revision {commit}" if commit else f"hf download {name}"
        remedy = (
            f"connect to huggingface.co once, or run `{command}` on another machine and copy its cache to "
            f"{constants.HF_HUB_CACHE}"
        )
        if commit and cached_model(name):
            remedy += f"; or {TRAIN} to move to the commit that is cached"
        wanted = f"{name} at commit {short_revision(commit)}" if commit else name
        raise WeightsError(f"{wanted} is not cached, or only in part, and cannot be downloaded", remedy) from error
    if not _has_weights(folder):
        raise CrosscutError(f"{name} has no weights in safetensors, the only kind that Crosscut loads")
    return folder


def _has_weights(folder: Path) -> bool:
    return any(folder.glob("model*.safetensors")) or any(folder.glob("*/model*.safetensors"))
