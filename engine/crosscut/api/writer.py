"""The tasks that change a collection. Each imports what it needs when it is called, so that reading stays quick."""

import dataclasses
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast, get_args

from crosscut.api.storage import Storage, stopping
from crosscut.base.errors import CrosscutError
from crosscut.base.strings import printable
from crosscut.domain.adhoc_settings import SearcherSettings, SearchFit, SearchTraining
from crosscut.domain.settings import DEFAULT_MODEL, ModelSettings, require_between
from crosscut.domain.transcript_choice import UseTranscript
from crosscut.store.catalog import Choices

if TYPE_CHECKING:
    from crosscut.domain.reports import CaptionReport, IngestReport
    from crosscut.pipeline.discovery import Discovery
    from crosscut.pipeline.plan import Step
    from crosscut.pipeline.tasks import IngestOptions

AnyPath = str | os.PathLike[str]


class Writer:
    def __init__(self, storage: Storage) -> None:
        self._storage, self._folder, self._progress = storage, storage.folder, storage.progress

    def ingest(
        self,
        /,
        paths: AnyPath | Iterable[AnyPath] = (),
        *,
        transcripts: AnyPath | None = None,
        audio_track: int | None = None,
        language: str | None = None,
        use_transcript: str | None = None,
        recogniser: str | None = None,
        names: AnyPath | Iterable[str] | None = None,
        restore: bool = False,
        shared: bool = False,
        ray: str | None = None,
        update: bool = False,
        screen_text: bool | None = None,
        **settings: Any,
    ) -> "IngestReport":
        """Analyses, cuts, trains and indexes, making the collection if need be. `settings` are `train`'s.

        With `update`, what is out of date is made again, and no `paths` means every video of the collection.
        `use_transcript` overrules the check of these videos' transcripts with "always" or "never", until "auto".
        `screen_text` switches the reading of text on screen on or off, for every video and for later ingests too.
        `names` is a list of names, or a file of them, that guides recognition from now on.
        """
        from crosscut.pipeline import tasks

        ModelSettings().changed(**settings)
        choices = _choices(transcripts, audio_track, language, use_transcript)
        options = tasks.IngestOptions(choices, recogniser, restore, ray, update, screen_text, *_names(names))
        found = self._discover(paths, options)
        with self._storage.writing("ingest", create=True, shared=shared, builds=not restore) as session:
            return tasks.ingest(session, found, options, settings)

    def plan(
        self,
        paths: AnyPath | Iterable[AnyPath] = (),
        *,
        transcripts: AnyPath | None = None,
        audio_track: int | None = None,
        language: str | None = None,
        use_transcript: str | None = None,
        recogniser: str | None = None,
        names: AnyPath | Iterable[str] | None = None,
        restore: bool = False,
        update: bool = False,
        screen_text: bool | None = None,
    ) -> "list[Step]":
        """What `ingest` would do with each file. It changes nothing."""
        from crosscut.pipeline import tasks
        from crosscut.pipeline.recovery import read_only_session

        choices = _choices(transcripts, audio_track, language, use_transcript)
        options = tasks.IngestOptions(choices, recogniser, restore, None, update, screen_text, *_names(names))
        found = self._discover(paths, options)
        if self._folder.is_collection():
            self._storage.require_collection()
            self._storage.require_user_data()
        try:
            with read_only_session(self._folder, self._progress) as session:
                return tasks.dry_run(session, found, options)
        finally:
            self._progress.end()

    def import_features(
        self, /, path: AnyPath, *, restore: bool = False, shared: bool = False, **settings: Any
    ) -> list[str]:
        """Takes a features file's rows as segments, trains and indexes. Returns the videos' names."""
        from crosscut.base.row_files import Scratch
        from crosscut.formats.features import read_feature_rows
        from crosscut.pipeline import building, importing, tasks

        ModelSettings().changed(**settings)
        tasks.refuse_media_settings(settings)
        # A bad file must not make a collection, so the rows wait on the disk where the collection is or will be.
        with stopping("import"), Scratch(self._folder.nearest_existing()) as scratch:
            features = read_feature_rows(Path(path), scratch.matrix)
            with self._storage.writing("import", create=True, shared=shared, builds=not restore) as session:
                wanted = tasks.settings_for(session, DEFAULT_MODEL, settings, imported=True)
                importing.require_compatible_features(session, features)
                if not session.manifest.models:
                    tasks.say_inherited_settings(session, wanted, settings)
                with session.trying(DEFAULT_MODEL, wanted, resumable=not session.manifest.models):
                    names = importing.import_rows(session, features, restore)
                    del features
                    scratch.close()
                    building.build(session)
        return names

    def import_transcripts(
        self, /, paths: AnyPath | Iterable[AnyPath], *, restore: bool = False, shared: bool = False, **settings: Any
    ) -> "IngestReport":
        """Takes transcript files, or folders of them, as videos with speech and no media. `settings` are `train`'s."""
        from crosscut.domain.reports import IngestReport
        from crosscut.pipeline import building, tasks, transcript_import

        ModelSettings().changed(**settings)
        report = IngestReport()
        recordings = transcript_import.read_recordings(_paths(paths), self._folder.root, report)
        with self._storage.writing("import", create=True, shared=shared, builds=not restore) as session:
            tasks.refuse_imported(session)
            wanted = tasks.settings_for(session, DEFAULT_MODEL, settings)
            if not session.manifest.models:
                tasks.say_inherited_settings(session, wanted, settings)
            with session.trying(DEFAULT_MODEL, wanted, resumable=not session.manifest.models):
                transcript_import.store_recordings(session, recordings, restore, report)
                building.build(session)
        return report

    def train(self, /, model: str = DEFAULT_MODEL, **settings: Any) -> None:
        """Cuts, trains and indexes again. `settings` are fields of `ModelSettings`, `Cutting` and `Training`."""
        from crosscut.pipeline import tasks

        with self._storage.writing("train", builds=True) as session:
            tasks.train(session, model, settings)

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
        with self._storage.writing("captioning") as session:
            return caption_videos(session, videos, os.fspath(captioner) if captioner else None, every, beam, replace)

    def import_captions(self, path: AnyPath) -> int:
        from crosscut.formats.caption_files import read_captions
        from crosscut.pipeline.captioning import import_captions

        lines = read_captions(Path(path), self._progress)
        with self._storage.writing("import") as session:
            return import_captions(session, lines, Path(path))

    def train_search(
        self,
        /,
        captions: AnyPath | None = None,
        *,
        name: str = "w2vv",
        features: Sequence[str] = (),
        **settings: Any,
    ) -> SearchFit:
        """Trains W2VV++ on a captions file or on the collection's own. `settings` are `SearchTraining`'s fields.

        The first training of a name starts from the settings that a recipe's file or a backup brought for it.
        """
        from crosscut.domain.recipe import require_name
        from crosscut.formats.caption_files import read_captions
        from crosscut.pipeline.search_training import train_searcher

        require_name("model", name)
        SearchTraining(**settings)  # refuses bad settings before any work
        lines = read_captions(Path(captions), self._progress) if captions else None
        with self._storage.writing("training") as session:
            brought = None if name in session.manifest.searchers else session.decisions.searchers().get(name)
            start = brought or SearcherSettings()
            training = dataclasses.replace(start.training, **settings)
            return train_searcher(session, name, lines, features or start.features, training)

    def drop_model(self, model: str) -> None:
        from crosscut.pipeline import tasks

        with self._storage.writing("drop a model", builds=True) as session:
            tasks.drop_model(session, model)

    def relink(self, paths: AnyPath | Iterable[AnyPath]) -> list[tuple[str, Path]]:
        """Finds moved videos by their content. Returns each one's name and new path."""
        from crosscut.pipeline.discovery import discover
        from crosscut.pipeline.relinking import relink

        with self._storage.writing("relink") as session:
            return [
                (file.video or "", file.path) for file in relink(session, discover(_paths(paths), self._folder.root))
            ]

    def remove(self, videos: Sequence[str]) -> None:
        """Purges the videos' words, frames and vectors. Their judgments stay, and so do the files themselves."""
        from crosscut.pipeline import tasks

        with self._storage.writing("remove", builds=True) as session:
            tasks.remove(session, [videos] if isinstance(videos, str) else videos)

    def repair(self) -> None:
        from crosscut.pipeline.repairing import repair

        with self._storage.writing("repair", builds=True, thorough=True) as session:
            repair(session)

    def _discover(self, paths: AnyPath | Iterable[AnyPath], options: "IngestOptions") -> "Discovery | None":
        """None stands for the files that the collection knows. Switching the text on screen needs no file analysed."""
        from crosscut.pipeline.discovery import Discovery, discover

        if named := _paths(paths):
            return discover(named, self._folder.root)
        only_screen_text = options.screen_text is not None and options.choices == Choices() and not options.recogniser
        if not (options.update or only_screen_text):
            raise CrosscutError("name the videos or folders to ingest, or give --update for those of the collection")
        self._storage.require_collection()
        return None if options.update else Discovery((), (), (), ())


def _paths(paths: AnyPath | Iterable[AnyPath]) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | os.PathLike) else [Path(path) for path in paths]


def _names(given: AnyPath | Iterable[str] | None) -> tuple[list[str] | None, str]:
    """Returns the names that were given, and the name of their file if they came from one."""
    from crosscut.formats.names import checked_names, read_names

    if isinstance(given, str | os.PathLike):
        return read_names(Path(given)), printable(Path(given).name)
    return None if given is None else checked_names(given), ""


def _choices(transcripts: AnyPath | None, audio_track: int | None, language: str | None, use: str | None) -> Choices:
    from crosscut.speech.transcripts.languages import language_code

    if transcripts and not Path(transcripts).is_dir():
        raise CrosscutError(f"{printable(transcripts)} is not a folder")
    require_between("the audio track", audio_track or 0, 0)
    code = "auto" if language == "auto" else language_code(language)
    if language and not code:
        raise CrosscutError(f"{language!r} is not a language that Whisper knows: use a code such as en or fr")
    if use not in (None, *get_args(UseTranscript)):
        raise CrosscutError(f"{use!r} does not say when to use a transcript: give always, never or auto")
    folder = Path(transcripts).resolve() if transcripts else None
    return Choices(folder, audio_track, code, cast("UseTranscript | None", use))
