"""Ranks with each of a study's systems and seeds. Each finished list is stored, so that a stopped run goes on."""

import inspect
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib import metadata
from pathlib import Path

from crosscut.api.collection import Collection
from crosscut.api.studies.grades import Grades
from crosscut.api.studies.planning import Plan, System
from crosscut.api.studies.workspace import TrainingCaptions, Workspace
from crosscut.base import serial
from crosscut.base.checksums import content_revision
from crosscut.domain.spans import Span
from crosscut.domain.studies import MARKS_OF, File, StudyModel
from crosscut.outputs.saving import saving
from crosscut.store.folder import new_id


@dataclass(frozen=True, slots=True)
class Lists:
    """The targets of one system and one seed, by query id. Each of the `notes` starts with `row`."""

    targets: dict[str, list[Span]]
    row: str
    notes: list[str]
    is_closed_form: bool = False


@dataclass(frozen=True, slots=True)
class Ranking:
    """`captions` has what W2VV++ learns from, by the file that a searcher names.

    `channels` has the hashes of the imported channels, and `pretrained` the revisions of models that no model names.
    """

    plan: Plan
    workspace: Workspace
    grades: Grades
    pool_only: bool
    captions: Mapping[File | None, TrainingCaptions]
    channels: Mapping[str, str]
    pretrained: Mapping[str, str]

    def all_lists(self) -> tuple[dict[str, list[Lists]], int]:
        """Returns the lists by system and then by seed, and how many of them had to be ranked."""
        trials = [system.with_seed(seed) for system in self.plan.systems for seed in self.plan.seeds]
        paths = [self._path(trial) for trial in trials]
        found = {path: lists for path in set(paths) if (lists := _stored(path))}
        by_model: dict[StudyModel, dict[Path, System]] = defaultdict(dict)
        for trial, path in zip(trials, paths, strict=True):
            if path not in found:
                by_model[trial.model].setdefault(path, trial)
        total, done = sum(map(len, by_model.values())), 0
        for model, waiting in by_model.items():
            self.workspace.stages.title = f"run {done + 1} of {total}"
            with self.workspace.opened(model) as collection:
                for path, trial in waiting.items():
                    done += 1
                    self.workspace.stages.title = f"run {done} of {total}"
                    found[path] = self._rank(collection, trial)
                    with saving(path) as file:
                        file.write(serial.dump(found[path]))
        by_system = defaultdict(list)
        for trial, path in zip(trials, paths, strict=True):
            by_system[trial.name].append(_under_row(found[path], trial.row))
        return by_system, total

    def _rank(self, collection: Collection, trial: System) -> Lists:
        judged, among, comparer = self.grades.judged, self.grades.among, collection.study
        recipe, ranker = self.workspace.prepare(collection, trial, self._captions(trial))
        usual = collection.registry.usual_weights(self.plan.kind, ranker.model)
        recipe = collection.registry.with_settings(recipe, trial.settings, lambda model: usual)
        depth = self.plan.depth if among is None else len(ranker.model)
        self.workspace.stages.begin(f"ranking by {trial.row}", len(judged))
        targets = {}
        for done, (question, grades) in enumerate(judged.items()):
            self.workspace.stages.advance_to(done)
            spans = comparer.lists(recipe, {question: grades}, self.pool_only, MARKS_OF, ranker, depth)[question.id]
            targets[question.id] = [span for span in spans if among is None or span in among][: self.plan.depth]
        notes = comparer.list_notes(trial.row, recipe, judged, targets, self.pool_only, MARKS_OF)
        fit, weights = ranker.model.learnt.fit, collection.registry.weights(recipe, self.plan.kind, ranker.model)
        uses_bidnn = any(name.startswith(("bidnn", "crossmodal")) for name in weights)
        return Lists(targets, trial.row, notes, uses_bidnn and fit is not None and fit.gain is not None)

    def _captions(self, trial: System) -> TrainingCaptions:
        return self.captions[trial.searcher.captions] if trial.searcher else TrainingCaptions()

    def _path(self, trial: System) -> Path:
        recipe = replace(trial.recipe, name="any")
        searcher = trial.searcher and (trial.searcher.settings, trial.features, self._captions(trial).hash)
        plugins = [self._plugin_key(one.name) for one in trial.additions if one.kind != "vectors"]
        additions = trial.additions and (trial.additions, self.channels, plugins)
        key = serial.key(
            *(metadata.version("crosscut"), self.workspace.key_of(trial.model), trial.model, searcher, self.pretrained),
            *(recipe, trial.settings, additions, self.grades.key, self.pool_only, self.plan.depth),
        )
        return self.workspace.folder / f"lists-{key}"

    def _plugin_key(self, name: str) -> object:
        """A plug-in is often edited without a new version, so its own file and its attributes count too."""
        plugin, code = self.plan.registry.added.plugins[name], new_id()
        with suppress(TypeError, OSError):  # one that was typed at a prompt has no file, and so is never found again
            code = content_revision(Path(inspect.getfile(type(plugin))))
        return code, repr(vars(plugin))


def _stored(path: Path) -> Lists | None:
    with suppress(FileNotFoundError, ValueError):  # damaged lists are ranked again
        return serial.load(Lists, path.read_bytes())
    return None


def _under_row(lists: Lists, row: str) -> Lists:
    """The same lists may have been stored under another name."""
    return replace(lists, row=row, notes=[row + note.removeprefix(lists.row) for note in lists.notes])
