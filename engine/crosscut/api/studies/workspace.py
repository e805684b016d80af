"""The collections that a study keeps in its output folder, and the models that it trains in them.

A collection's folder, and a model's name, are keys of all that they depend on. So finished work is found again, and
work for other data or other settings is never mistaken for it.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from crosscut.api.collection import Collection
from crosscut.api.studies.kept import Rows, store_rows
from crosscut.api.studies.planning import System
from crosscut.api.studies.sources import Source
from crosscut.base import serial
from crosscut.base.checksums import content_revision
from crosscut.base.errors import CrosscutError, DamagedError
from crosscut.base.progress import Progress
from crosscut.domain.additions import ImportedVectors
from crosscut.domain.recipe import Recipe
from crosscut.domain.settings import DEFAULT_MODEL
from crosscut.domain.studies import Captioner, StudyChannel, StudyModel
from crosscut.formats.caption_files import CaptionLine
from crosscut.index.model import IndexedModel
from crosscut.models.encoders.queries import QueryEncoders
from crosscut.outputs.saving import saving
from crosscut.pipeline.building import build, unpublished
from crosscut.pipeline.captioning import restore_captions
from crosscut.pipeline.feature_arrays import further_arrays
from crosscut.pipeline.search_training import train_searcher
from crosscut.pipeline.session import WriteSession
from crosscut.pipeline.studying import borrow_file, pin_encoders
from crosscut.ranking.plugins.interface import Plugin
from crosscut.ranking.ranker import Ranker
from crosscut.store.manifest import ModelRecord
from crosscut.store.vector_store import vectors_path


class Downloads(Progress):
    """Passes on only the start of a download. A query's encoder would end the ranking's stage after every query."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress

    def begin_download(self, name: str) -> None:
        self._progress.begin_download(name)


class Stages(Downloads):
    """Shows the stages of the work under a `title`. It drops notes, whose advice is for people's own collections."""

    title = ""

    def begin(self, stage: str, total: float | None = None) -> None:
        self._progress.begin(f"{self.title}: {stage}" if self.title else stage, total)

    def advance_to(self, done: float, detail: str = "") -> None:
        self._progress.advance_to(done, detail)

    def loss(self, value: float) -> None:
        self._progress.loss(value)

    def end(self) -> None:
        self._progress.end()


@dataclass(frozen=True, slots=True)
class TrainingCaptions:
    """What a W2VV++ model learns from. With no `lines`, that is the captions of the study's collection."""

    hash: str = ""
    lines: Sequence[CaptionLine] | None = None


@dataclass(slots=True)
class Workspace:
    """`models` are the study's own, the default one first, at its first seed.

    `channels` has the file of each imported channel, or else the record by which the `lender` holds it.
    `trained` counts the models that this run had to train.
    """

    folder: Path
    source: Source
    models: Sequence[StudyModel]
    kept: Rows
    captioner: Captioner | None
    channels: Mapping[str, StudyChannel | ImportedVectors]
    lender: Collection | None
    plugins: Sequence[Plugin]
    device: str
    stages: Stages
    encoders: QueryEncoders
    trained: int = 0

    def key_of(self, model: StudyModel) -> str:
        """Returns the key of the collection that a model belongs to. Each choice of arrays has its own."""
        arrays, captioner = model.arrays, self.captioner
        hashes = [self.source.found.arrays[name] for name in sorted(further_arrays(arrays))]
        seed = model.settings.training.seed if arrays.are_learnt else None
        weights = content_revision(Path(captioner.model)) if captioner and Path(captioner.model).is_file() else None
        return serial.key(self.source.key, self.kept, arrays, hashes, seed, captioner, weights)

    @contextmanager
    def opened(self, model: StudyModel) -> Iterator[Collection]:
        """Yields the collection that a model belongs to, with its videos, its default model and its captions."""
        first = next(one for one in self.models if one.arrays == model.arrays)
        if model.arrays.are_learnt:
            first = first.changed(seed=model.settings.training.seed)
        collection = Collection(
            self.folder / self.key_of(model), device=self.device, progress=self.stages, plugins=self.plugins
        )
        collection.models.encoders = self.encoders  # they take seconds to load, so all the collections share them
        with closing(collection.storage):
            collection.storage.create()
            if not _has_model(collection, DEFAULT_MODEL, first):
                self._publish(collection, DEFAULT_MODEL, first)
            self._caption(collection)
            yield collection

    def import_channels(self, collection: Collection) -> None:
        for name, channel in self.channels.items():
            if isinstance(channel, StudyChannel):
                collection.vectors.import_file(channel.file.path, name, space=channel.space, replace=True)
            elif self.lender:
                borrow_file(self.lender.folder, collection.folder, vectors_path(self.lender.folder, channel))
                collection.storage.user_data.channels.put(name, serial.dump(channel).decode())

    def prepare(self, collection: Collection, system: System, captions: TrainingCaptions) -> tuple[Recipe, Ranker]:
        """Trains what the system lacks. Returns its recipe on the collection's own W2VV++, and its model's ranker."""
        recipe = replace(system.recipe, model=DEFAULT_MODEL)
        if system.searcher:
            features = [self._published(collection, model) for model in system.features]
            training = system.searcher.settings.training
            name = f"w2vv-{serial.key(training, features, system.features, captions.hash)}"
            if name not in collection.models.manifest().searchers:
                with collection.storage.writing("training") as session:
                    train_searcher(session, name, captions.lines, features, training)
                self.trained += 1
            recipe = replace(recipe, searcher=name)
        if system.additions:
            self.import_channels(collection)
        for name in (DEFAULT_MODEL, _name_of(system.model)):
            if _has_model(collection, name, system.model):
                return recipe, collection.models.ranker(name)
        return recipe, collection.models.ranker_of(self._unpublished(collection, system.model))

    def _published(self, collection: Collection, model: StudyModel) -> str:
        """Returns the name of the model in the manifest, which is where W2VV++ looks for its features."""
        if _has_model(collection, DEFAULT_MODEL, model):
            return DEFAULT_MODEL
        if not _has_model(collection, name := _name_of(model), model):
            self._publish(collection, name, model)
        return name

    def _publish(self, collection: Collection, name: str, model: StudyModel) -> None:
        with self._training(collection, model) as session:
            pin_encoders(session, name, model)
            with session.trying(name, model.settings):
                build(session, retrain={name})

    def _unpublished(self, collection: Collection, model: StudyModel) -> IndexedModel:
        """Every training looks over all the models in the manifest, so the many models of a grid stay out of it."""
        folder = collection.folder
        record = self.folder / f"{_name_of(model)}-{folder.root.name}"
        with suppress(FileNotFoundError, ValueError, DamagedError):
            return IndexedModel(folder, serial.load(ModelRecord, record.read_bytes()))
        with self._training(collection, model) as session:
            for name in session.manifest.wanted:  # it is trained in the name of one of these
                pin_encoders(session, name, model)
            trained = unpublished(session, model.settings)
            spared = trained.path.relative_to(folder.root).as_posix()
            session.publish(unclaimed=(*session.manifest.unclaimed, spared))
        with saving(record) as file:
            file.write(serial.dump(trained.record))
        return trained

    @contextmanager
    def _training(self, collection: Collection, model: StudyModel) -> Iterator[WriteSession]:
        with collection.storage.writing("training", builds=True) as session:
            self.source.store(session, model.arrays, model.settings.training.seed)
            store_rows(session.user_data, self.kept)
            yield session
        self.trained += 1

    def _caption(self, collection: Collection) -> None:
        if "captions" in self.kept:
            with collection.storage.writing("captioning") as session:
                restore_captions(session)
        if captioner := self.captioner:
            report = collection.caption(captioner=captioner.model or None, every=captioner.every, beam=captioner.beam)
            if report.failed:
                raise CrosscutError(f"{report.failed[0][0]} cannot be captioned: {report.failed[0][1]}")


def _name_of(model: StudyModel) -> str:
    return f"model-{serial.key(model)}"


def _has_model(collection: Collection, name: str, model: StudyModel) -> bool:
    if not (record := collection.models.manifest().models.get(name)):
        return False
    learnt = record.learnt
    return StudyModel(learnt.settings, learnt.text_revision, learnt.visual_revision, model.arrays) == model
