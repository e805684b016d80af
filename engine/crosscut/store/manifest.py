"""The one file that says which models are current. Replacing it publishes a change."""

import json
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from crosscut.base import serial
from crosscut.base.errors import CrosscutError, DamagedError
from crosscut.base.strings import printable
from crosscut.domain.adhoc_settings import SearchFit, SearchTraining
from crosscut.domain.analysis import Modality
from crosscut.domain.segments import EncoderKeys
from crosscut.domain.settings import ModelSettings
from crosscut.domain.versions import MadeBy
from crosscut.models.encoders.names import network_name
from crosscut.models.fusion.fit import Fit
from crosscut.store.database import NEWER
from crosscut.store.folder import Folder

FORMAT = 2
COPY = "manifest.json"  # in the folder of each model
_ALWAYS_READ = 32 * 2**20


@dataclass(frozen=True, slots=True)
class FileChecksum:
    """What a file was when it was published."""

    size: int
    modified: int
    crc: int

    @classmethod
    def of(cls, path: Path) -> "FileChecksum":
        crc = 0
        with path.open("rb") as file:
            while block := file.read(2**20):
                crc = zlib.crc32(block, crc)
        return cls(path.stat().st_size, path.stat().st_mtime_ns, crc)

    def check(self, path: Path, thorough: bool = False) -> None:
        """A large file is read only if `thorough`, or if it was touched since."""
        try:
            found = path.stat()
            trusted = not thorough and found.st_size > _ALWAYS_READ and found.st_mtime_ns == self.modified
            if found.st_size != self.size or not (trusted or FileChecksum.of(path).crc == self.crc):
                raise DamagedError(f"{printable(path)} is damaged")
        except FileNotFoundError:
            raise DamagedError(f"{printable(path)} is missing") from None


@dataclass(frozen=True, slots=True)
class TrainingRecord:
    """What training fixed. Adding or removing videos leaves it as it is.

    A revision is None if its encoder has no pretrained weights, or if they have not been checked since format 1.
    `shared_version` is 0 for a model from before speech was embedded in the pictures' space.
    """

    settings: ModelSettings
    text_key: str  # names the stored vectors of each encoder
    visual_key: str
    segments: int
    pairs: int
    fit: Fit | None
    untrained_because: str | None
    weights: dict[str, float]  # of the default recipe
    spreads: dict[str, float]  # of each channel's similarities
    text_revision: str | None = None
    visual_revision: str | None = None
    text_version: int = 1
    visual_version: int = 1
    shared_key: str = ""
    shared_version: int = 0
    passages_key: str = ""

    @property
    def keys(self) -> EncoderKeys:
        return EncoderKeys(self.text_key, self.visual_key, shared=self.shared_key, passages=self.passages_key)

    def made_by(self, modality: Modality) -> MadeBy:
        if modality == "speech":
            return MadeBy(self.settings.encoder(modality), self.text_revision, self.text_version)
        return MadeBy(self.settings.encoder(modality), self.visual_revision, self.visual_version)

    def with_revision(self, modality: Modality, revision: str) -> "TrainingRecord":
        return (
            replace(self, text_revision=revision) if modality == "speech" else replace(self, visual_revision=revision)
        )

    def key_suffix(self, modality: Modality) -> str:
        """A key is the encoder's name, this suffix, and then `#` and a checksum if the encoder was learnt."""
        key = self.text_key if modality == "speech" else self.visual_key
        return key.removeprefix(self.made_by(modality).name).partition("#")[0]

    def pretrained_key(self, modality: Modality) -> str:
        """The key of what the pretrained network gives. For concepts, that is the classes and not their embedding."""
        return network_name(self.settings.encoder(modality)) + self.key_suffix(modality)


@dataclass(frozen=True, slots=True)
class ModelRecord:
    """`checksums` has every file of the model, by its path inside `models/<folder>`.

    `corrected` has a digest of the corrections that its shards hold, for each video that has any.
    """

    folder: str
    learnt: TrainingRecord
    shards: tuple[str, ...]
    index: str
    checksums: dict[str, FileChecksum]
    corrected: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class W2vvRecord:
    """A trained W2VV++. `features` has the models whose pictures' vectors it joins, each with its encoder's key."""

    file: str
    checksum: FileChecksum
    features: dict[str, str]
    settings: SearchTraining
    fit: SearchFit


@dataclass(frozen=True, slots=True)
class Manifest:
    """`wanted` has the settings of each model that writers keep up to date, written before the work starts.

    While new settings are being tried, `fallback` has the model's earlier ones, or None for a new model.
    If the work is stopped, the next writer goes back to those.

    `purging` names the removed videos that the models may still hold. `unclaimed` has the paths of files whose record
    was lost, which clean-up must spare. `revision` counts the writes, so that the newest copy can be told.

    `recogniser` and `recogniser_revision` are for the next ingest; each video's entry says what recognised that video.
    Entries of format 1 do not, so `format_1_recogniser` keeps the name that the collection had then.
    """

    format: int = FORMAT
    recogniser: str | None = None
    recogniser_revision: str | None = None
    format_1_recogniser: str | None = None
    screen_text: bool = False  # whether the text on screen is read and searched
    wanted: dict[str, ModelSettings] = field(default_factory=dict)
    fallback: dict[str, ModelSettings | None] = field(default_factory=dict)
    models: dict[str, ModelRecord] = field(default_factory=dict)
    searchers: dict[str, W2vvRecord] = field(default_factory=dict)
    purging: tuple[str, ...] = ()
    unclaimed: tuple[str, ...] = ()
    revision: int = field(default=0, compare=False)

    def strays(self, folder: Folder) -> list[Path]:
        """The models' folders and the searchers' files that it does not name."""
        models = {record.folder for record in self.models.values()}
        searchers = {Path(record.file).stem for record in self.searchers.values()}
        return [
            *(path for path in folder.models.glob("*") if path.name not in models),
            *(path for path in folder.searchers.glob("*") if path.stem not in searchers),
        ]

    @property
    def confirmed(self) -> dict[str, ModelSettings]:
        """`wanted`, without the changes for which no model has been published."""
        confirmed = dict(self.wanted)
        for name, earlier in self.fallback.items():
            if name in self.models and self.models[name].learnt.settings == self.wanted[name]:
                continue
            if earlier:
                confirmed[name] = earlier
            else:
                del confirmed[name]
        return confirmed


def _mark_unfinished_training(stored: dict[str, Any]) -> None:
    """Format 1 did not tell the settings of a cancelled training from those of a finished one."""
    published = {name: record["learnt"]["settings"] for name, record in stored["models"].items()}
    changed = [name for name, settings in stored["wanted"].items() if settings != published.get(name)]
    stored["fallback"] = {name: published.get(name) for name in changed} if published else {}


def _rename_checksums(stored: dict[str, Any]) -> None:
    for record in stored["models"].values():
        record["checksums"] = record.pop("seals")
    for record in stored.get("searchers", {}).values():
        record["checksum"] = record.pop("seal")


def _mark_revisions_unknown(stored: dict[str, Any]) -> None:
    """Format 1 knew pretrained models only by name, and had one version of each algorithm."""
    stored.update(format_1_recogniser=stored.get("recogniser"), recogniser_revision=None)
    for record in stored["models"].values():
        record["learnt"].update(text_revision=None, visual_revision=None, text_version=1, visual_version=1)


def _keep_cutting_at_pauses(stored: dict[str, Any]) -> None:
    """Format 1 always cut by the paper's rule. The model `paper` keeps it for good, and the others until an update."""
    for name, settings in _every_setting(stored):
        settings["cutting"]["cut_at"] = "pause" if name == "paper" else "format1"


def _leave_default_epochs_unset(stored: dict[str, Any]) -> None:
    """Format 1 stored its default of 100 epochs as if the user had chosen it."""
    for _, settings in _every_setting(stored):
        if settings["training"]["stop_early"] and settings["training"]["epochs"] == 100:
            settings["training"]["epochs"] = 0


def _every_setting(stored: dict[str, Any]) -> list[tuple[str, dict[str, Any]]]:
    """Returns the published and the wanted settings, each with its model's name."""
    published = [(name, record["learnt"]["settings"]) for name, record in stored["models"].items()]
    return [*published, *stored["wanted"].items()]


# In order: the format that a step leads to, and the step, which changes the manifest's JSON in place.
_MIGRATIONS: list[tuple[int, Callable[[dict[str, Any]], None]]] = [
    (2, _mark_unfinished_training),
    (2, _rename_checksums),
    (2, _mark_revisions_unknown),
    (2, _keep_cutting_at_pauses),
    (2, _leave_default_epochs_unset),
]


def read_manifest(folder: Folder) -> Manifest:
    """A collection that no writer has worked on has an empty one."""
    if not folder.has_results() and not folder.manifest.exists():
        return Manifest()
    return load_manifest(folder.manifest)


def load_manifest(path: Path) -> Manifest:
    """One of an earlier format is migrated in memory."""
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] > FORMAT:
            raise CrosscutError(f"{printable(path.parent)} {NEWER}")
        for version, step in _MIGRATIONS:
            if stored["format"] < version:
                step(stored)
        return serial.load(Manifest, json.dumps(stored | {"format": FORMAT}))
    except FileNotFoundError:
        raise DamagedError(f"{printable(path)} is missing") from None
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise DamagedError(f"{printable(path)} is damaged") from error


def write_manifest(folder: Folder, manifest: Manifest) -> Manifest:
    """Returns it with its new revision."""
    manifest = replace(manifest, revision=manifest.revision + 1)
    with folder.publishing(folder.manifest) as draft:
        draft.write_bytes(serial.dump(manifest, indent=1))
    copy_manifest(folder, manifest)
    return manifest


def copies_of(folder: Folder, manifest: Manifest) -> list[Path]:
    return [folder.models / record.folder / COPY for record in manifest.models.values()]


def copy_manifest(folder: Folder, manifest: Manifest) -> None:
    """Brings the copy in each model's folder up to date."""
    data = serial.dump(manifest, indent=1)
    for path in copies_of(folder, manifest):
        if not path.exists() or path.read_bytes() != data:
            with folder.publishing(path) as draft:
                draft.write_bytes(data)


def newest_copy(folder: Folder) -> Manifest | None:
    copies = []
    for path in folder.models.glob(f"*/{COPY}"):
        with suppress(DamagedError):
            copies.append(load_manifest(path))
    return max(copies, key=lambda copy: copy.revision, default=None)
