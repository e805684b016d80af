"""The half of `Collection` that changes it. Its methods import what they need, so that reading stays quick."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from crosscut.adhoc.settings import SearchFit, SearchTraining
from crosscut.devices import resolve_device
from crosscut.errors import CrosscutError, DamagedError
from crosscut.pipeline.workshop import Workshop
from crosscut.progress import Progress
from crosscut.settings import DEFAULT_MODEL, ModelSettings, require_between
from crosscut.status import unfinished_removals
from crosscut.store.catalog import Catalog, Choices
from crosscut.store.folder import Folder
from crosscut.store.integrity import require_whole_pages
from crosscut.store.lock import writer_lock
from crosscut.store.manifest import read_manifest
from crosscut.store.migrations import migrate_collection
from crosscut.store.people import People
from crosscut.text import printable

if TYPE_CHECKING:
    from crosscut.pipeline.captioning import CaptionReport
    from crosscut.pipeline.ingesting import IngestReport
    from crosscut.pipeline.plan import Step

AnyPath = str | os.PathLike[str]
RESTORE_PEOPLE = "run `crosscut import judgments BACKUP`, or put back a copy"


class Writer:
    def __init__(self, path: AnyPath, *, device: str = "auto", progress: Progress | None = None) -> None:
        self.folder = Folder(Path(path).absolute())
        self._device, self.progress = device, progress or Progress()

    @cached_property
    def people(self) -> People:
        self._require()
        self._require_people()
        people = People(self.folder)
        migrate_collection(self.folder, people)
        return people

    @cached_property
    def catalog(self) -> Catalog:
        self._require()
        return Catalog(self.folder)

    def ingest(
        self,
        paths: AnyPath | Iterable[AnyPath],
        *,
        transcripts: AnyPath | None = None,
        audio_track: int | None = None,
        language: str | None = None,
        recogniser: str | None = None,
        restore: bool = False,
        shared: bool = False,
        ray: str | None = None,
        **settings: Any,
    ) -> "IngestReport":
        """Analyses, cuts, trains and indexes, making the collection if need be. `settings` are `train`'s."""
        from crosscut.pipeline import tasks
        from crosscut.pipeline.surveying import survey

        ModelSettings().changed(**settings)
        options = tasks.IngestOptions(_choices(transcripts, audio_track, language), recogniser, restore, ray)
        found = survey(_paths(paths), self.folder.root)
        with self.writing("ingest", create=True, shared=shared, builds=not restore) as shop:
            return tasks.ingest(shop, found, options, settings)

    def plan(
        self,
        paths: AnyPath | Iterable[AnyPath],
        *,
        transcripts: AnyPath | None = None,
        audio_track: int | None = None,
        language: str | None = None,
        recogniser: str | None = None,
        restore: bool = False,
    ) -> "list[Step]":
        """What `ingest` would do with each file. It changes nothing."""
        from crosscut.pipeline import tasks
        from crosscut.pipeline.recovery import rehearsal
        from crosscut.pipeline.surveying import survey

        options = tasks.IngestOptions(_choices(transcripts, audio_track, language), recogniser, restore, None)
        found = survey(_paths(paths), self.folder.root)
        if self.folder.is_collection():
            self._require()
            self._require_people()
        try:
            with rehearsal(self.folder, self.progress) as shop:
                return tasks.dry_run(shop, found, options)
        finally:
            self.progress.end()

    def import_features(
        self, path: AnyPath, *, restore: bool = False, shared: bool = False, **settings: Any
    ) -> list[str]:
        """Takes a features file's rows as segments, trains and indexes. Returns the videos' names."""
        from crosscut.formats.features import read_features
        from crosscut.pipeline import building, importing, tasks

        ModelSettings().changed(**settings)
        tasks.refuse_media_settings(settings)
        features = read_features(Path(path))
        with self.writing("import", create=True, shared=shared, builds=not restore) as shop:
            wanted = tasks.settings_for(shop, DEFAULT_MODEL, settings, imported=True)
            importing.check_fit(shop, features)
            if not shop.manifest.models:
                tasks.say_inherited_settings(shop, wanted, settings)
            with shop.trying(DEFAULT_MODEL, wanted, resumable=not shop.manifest.models):
                names = importing.import_rows(shop, features, restore)
                del features
                building.build(shop)
        return names

    def train(self, model: str = DEFAULT_MODEL, **settings: Any) -> None:
        """Cuts, trains and indexes again. `settings` are fields of `ModelSettings`, `Cutting` and `Training`."""
        from crosscut.pipeline import tasks

        with self.writing("train", builds=True) as shop:
            tasks.train(shop, model, settings)

    def caption(
        self,
        videos: Sequence[str] = (),
        *,
        captioner: AnyPath | None = None,
        every: float = 5.0,
        beam: int = 3,
        replace: bool = False,
    ) -> "CaptionReport":
        """Describes a frame about `every` seconds, of these videos or of all. A second run does only new work."""
        from crosscut.pipeline.captioning import caption_videos

        require_between("the interval", every, 0.1, 3600)
        require_between("the beam", beam, 1, 100)
        with self.writing("captioning") as shop:
            return caption_videos(shop, videos, os.fspath(captioner) if captioner else None, every, beam, replace)

    def import_captions(self, path: AnyPath) -> int:
        from crosscut.formats.captions import read_captions
        from crosscut.pipeline.captioning import import_captions

        lines = read_captions(Path(path), self.progress)
        with self.writing("import") as shop:
            return import_captions(shop, lines, Path(path))

    def train_search(
        self,
        captions: AnyPath | None = None,
        *,
        name: str = "w2vv",
        features: Sequence[str] = (DEFAULT_MODEL,),
        **settings: Any,
    ) -> SearchFit:
        """Trains W2VV++ on a captions file or on the collection's own. `settings` are `SearchTraining`'s fields."""
        from crosscut.formats.captions import read_captions
        from crosscut.pipeline.search_training import train_searcher
        from crosscut.ranking.recipe import require_name

        require_name("model", name)
        training, lines = SearchTraining(**settings), read_captions(Path(captions), self.progress) if captions else None
        with self.writing("training") as shop:
            return train_searcher(shop, name, lines, features, training)

    def drop_model(self, model: str) -> None:
        from crosscut.pipeline import tasks

        with self.writing("drop a model", builds=True) as shop:
            tasks.drop_model(shop, model)

    def relink(self, paths: AnyPath | Iterable[AnyPath]) -> list[tuple[str, Path]]:
        """Finds moved videos by their content. Returns each one's name and new path."""
        from crosscut.pipeline.relinking import relink
        from crosscut.pipeline.surveying import survey

        with self.writing("relink") as shop:
            return [(file.video or "", file.path) for file in relink(shop, survey(_paths(paths), self.folder.root))]

    def remove(self, videos: Sequence[str]) -> None:
        """Purges the videos' words, frames and vectors. Their judgments stay, and so do the files themselves."""
        from crosscut.pipeline import tasks

        with self.writing("remove", builds=True) as shop:
            tasks.remove(shop, [videos] if isinstance(videos, str) else videos)

    def unfinished_removals(self) -> list[str]:
        """Removed videos whose purge is under way or was stopped. They are hidden, and the next writer finishes it."""
        return sorted(unfinished_removals(self.catalog, read_manifest(self.folder), self.people.identities.removed()))

    def repair(self) -> None:
        from crosscut.pipeline.repairing import repair

        with self.writing("repair", builds=True, thorough=True) as shop:
            repair(shop)

    def create(self) -> None:
        """Makes an empty collection, unless there is one."""
        if not self.folder.is_collection():
            self.folder.create()

    @contextmanager
    def writing(
        self, task: str, create: bool = False, shared: bool = False, builds: bool = False, thorough: bool = False
    ) -> Iterator[Workshop]:
        """Takes the lock, and first recovers what was lost or left unfinished.

        A task that `builds` the models finishes a stopped removal as it does so. `thorough` reads the whole catalog.
        """
        from crosscut.pipeline import recovery
        from crosscut.pipeline.building import build

        if self._device != "auto":
            resolve_device(self._device)
        try:
            if create:
                self.create()
            people = self.people  # refused here, untouched, if it or the catalog is of a newer version
            with suppress(DamagedError):
                self.catalog.names()
            with writer_lock(self.folder, task):
                if shared:
                    self.folder.share()
                manifest = recovery.recover_manifest(self.folder, people, self.progress)
                if catalog_was_lost := recovery.recover_catalog_file(self.folder, self.progress, thorough):
                    self.__dict__.pop("catalog", None)
                shop = Workshop(self.folder, people, self.catalog, manifest, self.progress, self._device)
                recovery.recover_records(shop, catalog_was_lost)
                shop.drop_stopped_training()
                if videos := self.unfinished_removals():
                    self.progress.note(f"finishing the removal of {', '.join(videos)}, which was stopped")
                    if not builds:
                        build(shop)
                yield shop
                shop.catalog.save_copy()
        except OSError as error:
            where = f" ({printable(str(error.filename))})" if error.filename else ""
            raise CrosscutError(f"the {task} stopped: {error.strerror or error}{where}") from error
        finally:
            self.progress.end()

    def _require_people(self) -> None:
        if self.folder.has_results():
            require_whole_pages(self.folder.people, RESTORE_PEOPLE)

    def _require(self) -> None:
        root = printable(self.folder.root)
        try:
            if not self.folder.is_collection():
                raise CrosscutError(f"there is no collection at {root}: `crosscut ingest FOLDER` makes one")
        except PermissionError as error:
            raise CrosscutError(f"{root} is closed to you: its owner can open it with `ingest --shared`") from error
        try:
            read_manifest(self.folder)  # a newer format is refused before anything is touched
        except DamagedError:
            return  # people's work can still be read and exported


def _paths(paths: AnyPath | Iterable[AnyPath]) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | os.PathLike) else [Path(path) for path in paths]


def _choices(transcripts: AnyPath | None, audio_track: int | None, language: str | None) -> Choices:
    from crosscut.speech.transcripts.languages import language_code

    if transcripts and not Path(transcripts).is_dir():
        raise CrosscutError(f"{printable(transcripts)} is not a folder")
    require_between("the audio track", audio_track or 0, 0)
    code = "auto" if language == "auto" else language_code(language)
    if language and not code:
        raise CrosscutError(f"{language!r} is not a language that Whisper knows: use a code such as en or fr")
    return Choices(Path(transcripts).resolve() if transcripts else None, audio_track, code)
