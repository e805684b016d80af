"""Lists the rankings that a study needs, and refuses its mistakes before any work is done."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

from crosscut.base import limits
from crosscut.base.errors import CrosscutError
from crosscut.base.strings import counted
from crosscut.domain.additions import Addition, ImportedVectors
from crosscut.domain.controls import Kind
from crosscut.domain.judging import Topic
from crosscut.domain.recipe import Recipe
from crosscut.domain.settings import ModelSettings
from crosscut.domain.studies import StudyFile, StudyModel, StudySearcher, Value
from crosscut.evaluation.measures import USUAL_MEASURES, depth_for, main_measure, measure_named
from crosscut.formats.model_settings import MODEL_KEYS, SEARCHER_KEYS, model_changes, searcher_from
from crosscut.formats.toml_tables import TomlTable
from crosscut.pipeline.feature_arrays import further_arrays
from crosscut.pipeline.tasks import refuse_media_settings
from crosscut.ranking.channels.imported import ImportedChannel
from crosscut.ranking.fitting import query_folds
from crosscut.ranking.plugins.interface import Plugin
from crosscut.ranking.registry import Registry
from crosscut.store.folder import Folder
from crosscut.text.query_syntax import parse

_LONGEST_FILE_NAME = 120


@dataclass(frozen=True, slots=True)
class System:
    """One way to rank: a recipe of the study, or that recipe at one `point` of its grid.

    `name` is for files, and `row` is for tables. `settings` are the point's weights and controls as `--set` takes them.
    They are applied once the model is trained, since the usual weights depend on it. `features` are the models whose
    pictures the `searcher` reads.
    """

    name: str
    row: str
    recipe: Recipe
    point: Mapping[str, Value]
    settings: tuple[str, ...]
    model: StudyModel
    searcher: StudySearcher | None
    features: tuple[StudyModel, ...]
    additions: tuple[Addition, ...]

    def with_seed(self, seed: int | None) -> "System":
        """None keeps the seeds that the models have."""
        if seed is None:
            return self
        searcher = self.searcher
        if searcher:
            training = replace(searcher.settings.training, seed=seed)
            searcher = replace(searcher, settings=replace(searcher.settings, training=training))
        features = tuple(model.changed(seed=seed) for model in self.features)
        return replace(self, model=self.model.changed(seed=seed), searcher=searcher, features=features)


@dataclass(frozen=True, slots=True)
class Plan:
    """`measures` are those of the tables, and wins are counted and grids are tuned `by` one of them."""

    systems: list[System]
    seeds: Sequence[int | None]
    kind: Kind
    measures: tuple[str, ...]
    by: str
    depth: int
    registry: Registry

    @property
    def summary(self) -> str:
        trials = [system.with_seed(seed) for system in self.systems for seed in self.seeds]
        models = {model for trial in trials for model in (trial.model, *trial.features)}
        searchers = {(trial.searcher, trial.features) for trial in trials if trial.searcher}
        sizes = f"{counted(len(self.systems), 'system')} with {counted(len(self.seeds), 'seed')}"
        return f"{counted(len(trials), 'run')} ({sizes}), on {counted(len(models) + len(searchers), 'trained model')}"


def plan_study(study: StudyFile, plugins: Sequence[Plugin]) -> Plan:
    points = sum(math.prod(map(len, grid.values())) for grid in study.grids.values())
    if (runs := (len(study.recipes) + points) * max(len(study.seeds), 1)) > limits.MAX_STUDY_RUNS:
        raise CrosscutError(
            f"its recipes, grids and seeds come to {runs:,} runs, past the limit of {limits.MAX_STUDY_RUNS:,}: "
            "try fewer values or seeds"
        )
    top = TomlTable({})
    with top.blaming("measures"):
        measures = tuple(dict.fromkeys(map(measure_named, study.measures or USUAL_MEASURES)))
    with top.blaming("by"):
        by = main_measure(study.by, measures)
    topics = [question for question in study.judged if isinstance(question, Topic)]
    for topic in topics:
        with top.blaming(f"queries.{topic.id}.text"):
            parse(topic.text)
    for name, model in study.models.items():
        with top.blaming(f"models.{name}"):
            _check_model(study, model)
    if study.grids and study.judged and len(set(query_folds(list(study.judged)))) < 2:
        raise CrosscutError("a grid needs two judged queries, so that its best setting can be scored on another one")
    kind: Kind = "search" if topics or study.test_captions else "anchor"
    registry = _registry(study, plugins)
    systems = list(_Planner(study, registry, kind).systems())
    depth = max(study.depth, depth_for([*measures, by]))
    return Plan(systems, study.seeds or [None], kind, measures, by, depth, registry)


def _registry(study: StudyFile, plugins: Sequence[Plugin]) -> Registry:
    """Returns a registry that only checks recipes. The imported channels in it have names and no vectors."""
    registry = Registry()
    for plugin in plugins:
        registry.added.add_plugin(plugin)
    for name in study.channels:
        with TomlTable({}).blaming(f"channels.{name}"):
            registry.added.require_free(name)
        registry.add(ImportedChannel(name, ImportedVectors("0" * 64, "", 0, 0), Folder(Path())))
    available = {plugin.name for plugin in plugins}
    for name, version in study.plugins.items():
        if name not in available and name not in registry.added.installed_names():
            raise CrosscutError(
                f"it needs the plug-in {name}, version {version}: install its package, or pass it in Python"
            )
    return registry


def _check_model(study: StudyFile, model: StudyModel) -> None:
    if study.data.kind == "features":
        usual = ModelSettings().values()
        refuse_media_settings({key: value for key, value in model.settings.values().items() if value != usual[key]})
        further_arrays(model.arrays)


class _Planner:
    def __init__(self, study: StudyFile, registry: Registry, kind: Kind) -> None:
        self._study, self._registry, self._kind = study, registry, kind

    def systems(self) -> Iterator[System]:
        for name, recipe in self._study.recipes.items():
            with TomlTable({}).blaming(f"recipes.{name}"):
                system = self._system(name, self._study.row_names.get(name, name), recipe, {})
            yield system
        for name, grid in self._study.grids.items():
            recipe = self._study.recipes[name]
            for number, values in enumerate(product(*grid.values()), 1):
                point = dict(zip(grid, values, strict=True))
                row = ", ".join(_typed(key, value) for key, value in point.items())
                file_name = re.sub(r"[^\w.=+-]+", "_", f"{name}={number}.{row}")[:_LONGEST_FILE_NAME]
                with TomlTable({}).blaming(f"grids.{name}"):
                    system = self._system(file_name, row, recipe, point)
                yield system

    def _system(self, name: str, row: str, recipe: Recipe, point: Mapping[str, Value]) -> System:
        study, registry = self._study, self._registry
        own = {key: value for key, value in point.items() if not key.startswith(("model.", "searcher."))}
        chosen = [_typed(key, own.pop(key)) for key in ("model", "searcher") if key in own]
        settings = tuple(_typed(key, value) for key, value in own.items())
        recipe = registry.with_settings(recipe, chosen, lambda model: {})
        adjusted = registry.with_settings(recipe, settings, lambda model: {})
        controls = {control.name: control for control in registry.weight_controls()} | registry.controls
        for key in own:
            if key not in controls or self._kind not in controls[key].kinds:
                raise CrosscutError(f"{key} does not apply to {'a search' if self._kind == 'search' else 'an anchor'}")
        if adjusted.folder:
            raise CrosscutError("`folder` depends on where the files lie, so choose the videos with `videos`")
        model = self._model(recipe.model).changed(**model_changes(_part(point, "model", MODEL_KEYS)))
        _check_model(study, model)
        searcher, features, changes = None, tuple[StudyModel, ...](), _part(point, "searcher", SEARCHER_KEYS)
        if (adjusted.weights or {}).get("w2vv"):
            if not (searcher := study.searchers.get(recipe.searcher)):
                raise CrosscutError(f"it uses W2VV++, and the study has no [searchers.{recipe.searcher}]")
            searcher = replace(searcher, settings=searcher_from(changes, searcher.settings))
            features = tuple(model if one == recipe.model else self._model(one) for one in searcher.settings.features)
            if not features or any(one.arrays != model.arrays for one in features):
                raise CrosscutError(f"the features of {recipe.searcher} must be models with the recipe's own arrays")
        elif changes.values and "w2vv" not in own:
            raise CrosscutError("the recipe gives w2vv no weight, so the settings of a searcher would change nothing")
        if study.seeds and point.keys() & {"model.seed", "searcher.seed"}:
            raise CrosscutError("the study has `seeds`, so its grids cannot try seeds too")
        additions = tuple(registry.additions(adjusted))
        return System(name, row, recipe, point, settings, model, searcher, features, additions)

    def _model(self, name: str) -> StudyModel:
        if name not in self._study.models:
            raise CrosscutError(f"the study has no [models.{name}]: it has {', '.join(self._study.models)}")
        return self._study.models[name]


def _part(point: Mapping[str, Value], table: str, known: Mapping[str, object]) -> TomlTable:
    values = {key.partition(".")[2]: value for key, value in point.items() if key.startswith(f"{table}.")}
    return TomlTable(values, table, known)


def _typed(key: str, value: Value) -> str:
    return f"{key}={str(value).lower() if isinstance(value, bool) else value}"
