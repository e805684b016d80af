"""Finds all that a study's run reads, and compares it with what the study's file says."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property
from importlib import metadata
from pathlib import Path

from crosscut.api.collection import Collection
from crosscut.api.studies.analysing import Analyser
from crosscut.api.studies.differences import NONE_OF_THE_VIDEOS, Differences, video_differences
from crosscut.api.studies.kept import kept_rows
from crosscut.api.studies.locating import Locator
from crosscut.api.studies.pinning import Pins
from crosscut.api.studies.planning import Plan
from crosscut.api.studies.sources import Borrowed, FeatureFiles, Source, entries_of, kind_of
from crosscut.api.studies.workspace import TrainingCaptions
from crosscut.base.checksums import content_revision
from crosscut.base.downloads import present_revision
from crosscut.base.errors import CrosscutError
from crosscut.base.progress import Progress
from crosscut.base.strings import printable
from crosscut.domain.additions import ImportedVectors
from crosscut.domain.settings import DEFAULT_MODEL
from crosscut.domain.studies import Arrays, File, StudyChannel, StudyFile, StudyModel
from crosscut.formats.caption_files import read_captions
from crosscut.formats.split_captions import SplitCaptions, read_split_captions
from crosscut.pipeline.feature_arrays import further_arrays
from crosscut.store.vector_store import vectors_path


class Inputs:
    """`study` and `plan` become those that are really run: with the paths, the hashes and the revisions found here.

    Making one checks whatever is quick to check, so that a refusal does not wait for the data.
    """

    def __init__(
        self,
        study: StudyFile,
        plan: Plan,
        locator: Locator,
        lender: Collection | None,
        differences: Differences,
        device: str,
        progress: Progress,
    ) -> None:
        self.study, self.plan, self.differences, self.device, self.progress = study, plan, differences, device, progress
        self.lender = lender if lender and lender.folder.is_collection() else None
        self._locator, self._pins = locator, Pins(locator, differences, progress)
        self._check_versions()
        self._change_models(self._pins.model)
        self._find_files()
        self._paths = locator.data()
        self._borrowed = self._borrow()

    def find_data(self, work: Path, stack: ExitStack) -> Source:
        """Returns the data, after any ingest that it needs. `stack` closes what is opened for it."""
        data = self.study.data
        self._source: Source
        if self._borrowed:
            self._source = self._borrowed
        elif data.kind == "features":
            further = {name for model in self.study.models.values() for name in further_arrays(model.arrays)}
            self._source = FeatureFiles(data, self._paths, further)
        else:
            self._source = self._analysed(work, stack)
        if not (found := self._source.found).videos:
            raise CrosscutError(NONE_OF_THE_VIDEOS)
        self.differences.add(*self._data_differences(self._source))
        paths = tuple(map(str, self._paths)) or data.paths
        self.study = replace(self.study, data=replace(found, paths=paths))
        self._change_models(lambda model: self._pins.model(model, self._source.text_encoder))
        return self._source

    @cached_property
    def split_captions(self) -> SplitCaptions | None:
        file = self.study.test_captions
        return read_split_captions(Path(file.path), self._source.rows) if file else None

    def training_captions(self) -> dict[File | None, TrainingCaptions]:
        """Returns what W2VV++ learns from, by the file that a searcher names. None stands for the study's captions."""
        captions: dict[File | None, TrainingCaptions] = {None: TrainingCaptions()}
        if self.study.test_captions and self.split_captions and self.split_captions.train:
            captions[None] = TrainingCaptions(self.study.test_captions.hash, self.split_captions.train)
        for file in filter(None, {one.captions for one in self.study.searchers.values()}):
            captions[file] = TrainingCaptions(file.hash, read_captions(Path(file.path), self.progress))
        return captions

    def _check_versions(self) -> None:
        study, release = self.study, metadata.version("crosscut")
        if study.crosscut not in ("", release):
            self.differences.mention(f"Crosscut is {release} here, and {study.crosscut} in the study")
        used = (one for system in self.plan.systems for one in system.additions)
        plugins = {one.name: one.version for one in used if one.kind != "vectors"}
        for name, version in plugins.items():
            if study.plugins.get(name, version) != version:
                self.differences.add(
                    f"the plug-in {name} is version {version} here, and {study.plugins[name]} in the study"
                )
        pretrained = {name: present_revision(name) or "" for name in study.pretrained}
        for name, revision in pretrained.items():
            self.differences.compare(f"the revision of {name}", study.pretrained[name], revision)
        self.study = replace(study, crosscut=release, plugins=plugins, pretrained=pretrained)

    def _change_models(self, change: Callable[[StudyModel], StudyModel]) -> None:
        self.study = replace(self.study, models={name: change(model) for name, model in self.study.models.items()})
        systems = [
            replace(one, model=change(one.model), features=tuple(map(change, one.features)))
            for one in self.plan.systems
        ]
        self.plan = replace(self.plan, systems=systems)

    def _find_files(self) -> None:
        """Finds the files that are not the data itself, and checks the hashes of those with captions."""
        study, locator = self.study, self._locator
        captions = {one.captions: self._checked(one.captions) for one in study.searchers.values()}
        searchers = {name: replace(one, captions=captions[one.captions]) for name, one in study.searchers.items()}
        systems = [
            replace(one, searcher=replace(one.searcher, captions=captions[one.searcher.captions]))
            if one.searcher
            else one
            for one in self.plan.systems
        ]
        self.channels = {name: self._channel(name, channel) for name, channel in study.channels.items()}
        channels = {
            name: one if isinstance(one, StudyChannel) else StudyChannel(File(one.file, one.hash), one.space)
            for name, one in self.channels.items()
        }
        labels, captioner = study.labels, study.captioner
        if labels and not labels.name:
            files = [locator.require(labels.path, "its labels")] if labels.path else locator.data()
            if len(files) != 1 or files[0].is_dir():
                raise CrosscutError("its labels need one file: give --data, or a path under [labels]")
            labels = replace(labels, path=str(files[0]))
        if captioner and captioner.model and (found := locator.find(captioner.model)):
            captioner = replace(captioner, model=str(found))
        self.plan = replace(self.plan, systems=systems)
        self.study = replace(
            study,
            searchers=searchers,
            channels=channels,
            labels=labels,
            captioner=captioner,
            test_captions=self._checked(study.test_captions),
        )

    def _checked(self, file: File | None) -> File | None:
        if file is None:
            return None
        path = self._locator.require(file.path, "its captions")
        self.differences.compare(f"the hash of {printable(path.name)}", file.hash, digest := content_revision(path))
        return File(str(path), digest)

    def _channel(self, name: str, channel: StudyChannel) -> StudyChannel | ImportedVectors:
        """Returns the record by which the collection holds these very vectors, or else the channel with its file."""
        if self.lender and not self._locator.given_data:
            for record in self.lender.vectors.all().values():
                is_same = (record.hash, record.space) == (channel.file.hash, channel.space)
                if is_same and vectors_path(self.lender.folder, record).exists():
                    return record
        path = self._locator.require(channel.file.path, f"the channel {name}")
        return replace(channel, file=replace(channel.file, path=str(path)))

    def _borrow(self) -> Borrowed | None:
        """Returns the collection's videos, if they are the study's or if there are no others to try."""
        study, data = self.study, self.study.data
        reads_file = data.kind == "features" and (
            study.test_captions or any(model.arrays != Arrays() for model in study.models.values())
        )
        if self.lender and not (self._locator.given_data or reads_file):
            is_of_kind = (kind_of(entries_of(self.lender)) == "features") == (data.kind == "features")
            has_screen_text = self.lender.models.manifest().screen_text or not data.screen_text
            borrowed = Borrowed(data, self.lender) if is_of_kind and has_screen_text else None
            is_the_same = borrowed and data.videos and not self._data_differences(borrowed)
            if borrowed and borrowed.found.videos and (is_the_same or not self._paths):
                return borrowed
        if not self._paths:
            where = f" at {printable(', '.join(data.paths))}" if data.paths else ""
            raise CrosscutError(f"the study's {data.kind} are not{where or ' here'}: say where they are with --data")
        return None

    def _analysed(self, work: Path, stack: ExitStack) -> Source:
        data, transcripts = self.study.data, None
        if data.recogniser:
            name, revision = self._pins.recogniser(data.recogniser, data.recogniser_revision)
            data = replace(data, recogniser=name, recogniser_revision=revision)
        if data.transcripts:
            transcripts = self._locator.require(data.transcripts, "its transcripts")
            data = replace(data, transcripts=str(transcripts))
        model, kept = self.study.models[DEFAULT_MODEL], kept_rows(self.study.kept)
        analyser = Analyser(data, model, kept, transcripts, work, self.device, self.progress)
        collection, source = analyser.analysed(self._paths, self.differences)
        stack.enter_context(collection)
        return source

    def _data_differences(self, source: Source) -> list[str]:
        wanted, found = self.study.data, source.found
        same_files = [name for name in wanted.analysis if wanted.videos.get(name) == found.videos.get(name)]
        analysis = {name: wanted.analysis[name] for name in same_files if name in found.analysis}
        arrays = [name for name, digest in found.arrays.items() if wanted.arrays.get(name, digest) != digest]
        return [
            *video_differences(wanted.videos, found.videos, "other content"),
            *video_differences(analysis, found.analysis, "the same file but other words or keyframes"),
            *(f"the data has another array {name}" for name in arrays),
        ]
