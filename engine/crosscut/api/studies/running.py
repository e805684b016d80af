"""Runs a study's file from start to finish, in a folder of its own."""

import os
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import partial
from importlib import metadata
from pathlib import Path

from crosscut.api.collection import Collection
from crosscut.api.studies.differences import Differences
from crosscut.api.studies.grades import Grades, TrecWriter, from_labels, from_queries, from_test_captions
from crosscut.api.studies.inputs import Inputs
from crosscut.api.studies.kept import kept_rows
from crosscut.api.studies.locating import Locator, with_relative_paths
from crosscut.api.studies.output import AS_RUN, OutputFolder
from crosscut.api.studies.planning import Plan, plan_study
from crosscut.api.studies.ranking import Lists, Ranking
from crosscut.api.studies.scoring import Scorer, Scores
from crosscut.api.studies.workspace import Downloads, Stages, Workspace
from crosscut.base import limits
from crosscut.base.progress import Progress
from crosscut.base.text_files import read_text
from crosscut.domain.settings import DEFAULT_MODEL
from crosscut.domain.studies import MARKS_OF, StudyFile
from crosscut.evaluation.comparison import Comparison
from crosscut.formats.backup import SavedRun
from crosscut.formats.locations import in_file
from crosscut.formats.studies.reading import parse_study
from crosscut.formats.studies.writing import study_toml
from crosscut.models.encoders.queries import QueryEncoders
from crosscut.ranking.plugins.interface import Plugin

AnyPath = str | os.PathLike[str]


@dataclass(frozen=True, slots=True)
class StudyResult:
    """`comparison` is the table of results, and `grids` has each grid's own.

    `differences` says how this run differed from the study's file. `trained` and `ranked` count the models and the runs
    that were not there from an earlier run.
    """

    folder: Path
    comparison: Comparison
    grids: dict[str, Comparison]
    differences: list[str]
    trained: int
    ranked: int


def read_study(path: Path, plugins: Sequence[Plugin] = ()) -> tuple[StudyFile, Plan]:
    """Reads a study's file, and checks all of it that can be checked without its data."""
    with in_file(path):
        study = parse_study(read_text(path, limits.MAX_BULK_TEXT_BYTES), "_".join(path.stem.split()))
        kept_rows(study.kept)
        return study, plan_study(study, plugins)


def run_study(
    path: AnyPath,
    output: AnyPath | None = None,
    *,
    data: AnyPath | Iterable[AnyPath] = (),
    collection: AnyPath | None = None,
    allow_differences: bool = False,
    plugins: Iterable[Plugin] = (),
    device: str = "auto",
    progress: Progress | None = None,
) -> StudyResult:
    """Trains what a study's file needs, and writes its runs, tables and figures to the folder `output`.

    That is FILE-results by default. Work that is finished in it is not done again. The data is at `data` if that is
    given, or else in the `collection`, which is only read, or else where the file says. Other data, weights or plug-ins
    than the file names are refused, or with `allow_differences` named in the tables.
    """
    file, progress, passed = Path(path), progress or Progress(), list(plugins)
    study, plan = read_study(file, passed)
    folder = OutputFolder(Path(output or f"{file.stem}-results"))
    folder.require_own()
    given = [Path(data)] if isinstance(data, str | os.PathLike) else list(map(Path, data))
    differences = Differences(allow_differences, progress)
    with ExitStack() as stack:
        stack.callback(progress.end)
        lender = stack.enter_context(Collection(collection)) if collection else None
        inputs = Inputs(study, plan, Locator(study, file.parent, given), lender, differences, device, progress)
        progress.note(plan.summary)
        stack.enter_context(folder.locked())
        return _Run(inputs, folder, passed, stack).run(file)


class _Run:
    def __init__(self, inputs: Inputs, folder: OutputFolder, plugins: Sequence[Plugin], stack: ExitStack) -> None:
        self._inputs, self._folder, self._stack = inputs, folder, stack
        source = inputs.find_data(folder.work, stack)
        self._study, self._plan, self._differences = inputs.study, inputs.plan, inputs.differences
        self._models = [model.changed(seed=self._plan.seeds[0]) for model in self._study.models.values()]
        stages = Stages(inputs.progress)
        self._workspace = Workspace(
            *(folder.work, source, self._models, kept_rows(self._study.kept), self._study.captioner),
            *(inputs.channels, inputs.lender, plugins, inputs.device, stages),
            stack.enter_context(closing(QueryEncoders(Downloads(inputs.progress)))),
        )

    def run(self, file: Path) -> StudyResult:
        self._workspace.stages.title = "the default model"
        base = self._stack.enter_context(self._workspace.opened(self._models[0]))
        hashes, judged = self._channel_hashes(base), self._grades(base)
        study = self._study
        captions = self._inputs.training_captions()
        ranking = Ranking(self._plan, self._workspace, judged, study.rerank, captions, hashes, study.pretrained)
        lists, ranked = ranking.all_lists()
        lists |= {name: [self._other_run(base, name, judged)] for name in study.runs}
        self._inputs.progress.begin("writing the tables and figures")
        scores = Scorer(study, self._plan, judged, lists, partial(self._caveats, base, judged)).scores()
        found = self._differences.found
        self._folder.write_report(scores)
        notes = [*scores.comparison.notes, *self._write_runs(base, scores, judged)]
        self._folder.write("notes.md", _notes(study.name, found, notes))
        if file.resolve() != (self._folder.root / AS_RUN).resolve():
            self._folder.write(AS_RUN, study_toml(with_relative_paths(study, self._folder.root)))
        self._folder.finish(spared=file)
        grids = {name: grid.comparison for name, grid in scores.grids.items()}
        trained = self._workspace.trained
        return StudyResult(self._folder.root, scores.comparison, grids, found, trained, ranked)

    def _channel_hashes(self, base: Collection) -> dict[str, str]:
        """Imports the channels, since their hashes depend on the names that the videos have in the collection."""
        self._workspace.import_channels(base)
        hashes = {name: base.vectors.require(name).hash for name in self._study.channels}
        channels = {}
        for name, channel in self._study.channels.items():
            self._differences.compare(f"the hash of the channel {name}", channel.file.hash, hashes[name])
            channels[name] = replace(channel, file=replace(channel.file, hash=hashes[name]))
        self._study = replace(self._study, channels=channels)
        return hashes

    def _grades(self, base: Collection) -> Grades:
        if self._study.labels:
            judged, labels = from_labels(self._study.labels, base, self._differences)
            self._study = replace(self._study, labels=labels)
            return judged
        if split := self._inputs.split_captions:
            return from_test_captions(split.test, base, self._inputs.progress)
        grades = from_queries(self._study, base, self._differences)
        self._study = replace(self._study, judged={one: self._study.judged[one] for one in grades.judged})
        return grades

    def _caveats(self, base: Collection, grades: Grades, names: Iterable[str]) -> list[str]:
        study, found = self._study, self._differences.found
        # The base collection has only the default model, and no caveat depends on which model ranks.
        recipes = {study.row_names.get(name, name): replace(study.recipes[name], model=DEFAULT_MODEL) for name in names}
        caveats = [*grades.caveats, *base.study.caveats(recipes, grades.judged, study.rerank, study.assessor, MARKS_OF)]
        return [*caveats, f"This run differs from the study: {'; '.join(found)}."] if found else caveats

    def _other_run(self, base: Collection, name: str, judged: Grades) -> Lists:
        run, pool_only = SavedRun(self._study.runs[name], name), self._study.rerank
        targets = base.study.lists(run, judged.judged, pool_only, depth=self._plan.depth)
        return Lists(targets, name, base.study.list_notes(name, run, judged.judged, targets, pool_only))

    def _write_runs(self, base: Collection, scores: Scores, grades: Grades) -> list[str]:
        """Writes plain TREC files, and returns what their reader should be told."""
        trec = TrecWriter(base, grades, self._study.rerank)
        qrels = trec.qrels()
        self._folder.write("runs/qrels", qrels.text)
        for name, seeds in scores.runs.items():
            for seed, targets in zip(self._plan.seeds, seeds, strict=False):
                suffix = "" if seed is None or name in self._study.runs else f".seed{seed}"
                self._folder.write(f"runs/{name}{suffix}.run", trec.run(name, targets))
        return qrels.notes


def _notes(name: str, differences: Sequence[str], notes: Sequence[str]) -> str:
    lines = [f"# The study {name}", "", f"Run by Crosscut {metadata.version('crosscut')}.", ""]
    lines += [f"- Differs from the study: {difference}" for difference in differences]
    if not differences:
        lines.append("- Nothing differs from the study's file.")
    return "\n".join([*lines, *(f"- {note}" for note in notes), ""])
