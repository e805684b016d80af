"""Ingests a study's videos, or imports its transcripts, into a collection that the study's runs then borrow from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from crosscut.api.collection import Collection
from crosscut.api.studies.differences import NONE_OF_THE_VIDEOS, Differences, video_differences
from crosscut.api.studies.kept import Rows, store_rows
from crosscut.api.studies.sources import Borrowed, matched
from crosscut.base import serial
from crosscut.base.checksums import content_revision
from crosscut.base.errors import CrosscutError
from crosscut.base.progress import Progress
from crosscut.base.strings import printable
from crosscut.domain.reports import IngestReport
from crosscut.domain.settings import DEFAULT_MODEL
from crosscut.domain.studies import Data, StudyModel
from crosscut.pipeline import tasks, transcript_import
from crosscut.pipeline.discovery import Discovery, discover
from crosscut.pipeline.studying import pin_encoders
from crosscut.store.catalog import Choices
from crosscut.store.user_data.identities import plain_name

# An ingest ends by training a model. Nothing ranks with this one, so it is made as small as can be.
_UNUSED_NETWORK = {"epochs": 1, "hidden": 1, "central": 1, "stop_early": False, "centre": False}
_GUIDING_TABLES = ("choices", "name")  # what people decided that changes the analysis


@dataclass(frozen=True, slots=True)
class Analyser:
    """`work` is the folder for the collection. `model` has the encoders whose vectors are worth making at once."""

    data: Data
    model: StudyModel
    kept: Rows
    transcripts: Path | None
    work: Path
    device: str
    progress: Progress

    def analysed(self, paths: Sequence[Path], differences: Differences) -> tuple[Collection, Borrowed]:
        """Returns the open collection, and the study's videos in it. Work that was done before is not repeated."""
        data, report = self.data, IngestReport()
        discovery, contents = self._media(paths, differences) if data.kind == "videos" else (None, {})
        guiding = {table: rows for table, rows in self.kept.items() if table in _GUIDING_TABLES}
        key = serial.key(contents or list(map(printable, paths)), guiding, data.recogniser_revision)
        collection = Collection(self.work / f"data-{key}", device=self.device, progress=self.progress)
        try:
            if discovery:
                report = self._ingest(collection, discovery, contents, guiding)
            for path, reason in report.failed:
                self.progress.note(printable(f"{path}: {reason}"))
            if data.kind == "transcripts" or (data.analysis and data.videos.keys() - data.analysis.keys()):
                self._import_transcripts(collection, paths, report)
            return collection, Borrowed(data, collection, [*report.added, *report.updated, *report.unchanged])
        except BaseException:
            collection.close()
            raise

    def _media(self, paths: Sequence[Path], differences: Differences) -> tuple[Discovery, dict[str, str]]:
        """Chooses the study's files by their hashes, so that other data is refused before any of it is analysed.

        It also returns the hash of each chosen file, by its video's name.
        """
        discovery = discover(paths, self.work.parent)
        if not self.data.videos:
            return discovery, {}
        self.progress.begin("identifying files", len(discovery.media))
        files, held = {}, dict[str, str]()
        for done, path in enumerate(discovery.media):
            self.progress.advance_to(done, path.name)
            name = plain_name(path.stem) if plain_name(path.stem) not in held else str(path)
            files[name], held[name] = path, content_revision(path).removeprefix("sha256:")[:32]
        wanted = {name: self.data.videos[name] for name in self.data.analysis or self.data.videos}
        contents = {name: held[own] for name, own in matched(wanted, held).items()}
        if not contents:
            raise CrosscutError(NONE_OF_THE_VIDEOS)
        differences.add(*video_differences(wanted, contents, "other content"))
        chosen = set(contents.values())
        return replace(discovery, media=tuple(files[name] for name in held if held[name] in chosen)), contents

    def _ingest(self, collection: Collection, found: Discovery, contents: dict[str, str], kept: Rows) -> IngestReport:
        settings = self.model.settings.values() | _UNUSED_NETWORK
        choices = Choices(transcripts=self.transcripts)
        options = tasks.IngestOptions(choices, None, restore=False, ray=None, screen_text=self.data.screen_text)
        with collection.storage.writing("ingest", create=True, builds=True) as session:
            with session.user_data.database.transaction():
                for name, content in contents.items():
                    session.user_data.identities.register(name, content, None)
            store_rows(session.user_data, kept)
            if self.data.recogniser:
                session.publish(recogniser=self.data.recogniser, recogniser_revision=self.data.recogniser_revision)
            pin_encoders(session, DEFAULT_MODEL, self.model)
            return tasks.ingest(session, found, options, settings)

    def _import_transcripts(self, collection: Collection, paths: Sequence[Path], report: IngestReport) -> None:
        recordings = transcript_import.read_recordings(paths, self.work.parent, IngestReport())
        with collection.storage.writing("import", create=True) as session:
            transcript_import.store_recordings(session, recordings, False, report)
