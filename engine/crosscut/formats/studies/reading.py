"""Reads a study file. Each error names its key. Nothing in the file is imported or run."""

import re
from dataclasses import fields, replace
from typing import Any

from crosscut.base import limits
from crosscut.base.errors import CrosscutError
from crosscut.base.strings import printable
from crosscut.base.wording import listed
from crosscut.domain.analysis import Modality
from crosscut.domain.judging import Anchor, Question, Topic
from crosscut.domain.recipe import BUILT_IN, DEFAULT_RECIPE, Recipe, require_name
from crosscut.domain.settings import DEFAULT_MODEL, PRESETS, ModelSettings, Training, require_between
from crosscut.domain.spans import Span
from crosscut.domain.studies import (
    Arrays,
    Captioner,
    Data,
    DataKind,
    File,
    Grid,
    StudyChannel,
    StudyFile,
    StudyLabels,
    StudyModel,
    StudySearcher,
    preset_for,
)
from crosscut.formats.fields import query_id
from crosscut.formats.model_settings import MODEL_KEYS, SEARCHER_KEYS, model_changes, searcher_from
from crosscut.formats.recipes import recipe_from, recipe_values, with_control_names
from crosscut.formats.studies import VERSION
from crosscut.formats.toml_tables import TomlTable, parse_toml

KEPT_KEYS = ("choices", "names", "shots", "corrections", "fields", "captions", "marks", "labels")
_SETTINGS = ("crosscut_study", "crosscut", "name", "measures", "by", "baseline", "seeds", "rerank", "depth")
_SYSTEMS = ("recipes", "grids", "runs", "models", "searchers", "channels", "plugins", "pretrained", "captioner")
_GRADES = ("queries", "labels", "test_captions")
_DATA = ("kind", "path", "transcripts", "recogniser", "recogniser_revision", "screen_text")
_SPAN = re.compile(r"(.+)@(\d{1,9}(?:\.\d+)?)-(\d{1,9}(?:\.\d+)?)")


def parse_study(text: str, name: str) -> StudyFile:
    """Returns the study that the TOML text describes. `name` is used if the text gives none."""
    values = parse_toml(text)
    if "crosscut_study" not in values:
        raise CrosscutError(f"not a study file, which starts with crosscut_study = {VERSION}")
    if TomlTable(values).get("crosscut_study", int) > VERSION:
        raise CrosscutError("written by a newer Crosscut: upgrade to read it")
    top = TomlTable(values, known=(*_SETTINGS, "assessor", "data", *_SYSTEMS, *_GRADES, "kept"))
    if sum(key in values for key in _GRADES) != 1:
        raise CrosscutError("a study takes its grades from exactly one of [queries], [labels] and [test_captions]")
    data = _data(top.table("data", (*_DATA, "videos", "analysis", "arrays")))
    recipe_tables = top.tables("recipes")
    recipes = {name: _recipe(name, table) for name, table in recipe_tables.items()}
    study = StudyFile(
        name=top.get("name", str, name),
        data=data,
        models=_models(top, data.kind, {recipe.model for recipe in recipes.values()}),
        recipes=recipes,
        crosscut=top.get("crosscut", str, ""),
        measures=tuple(top.get("measures", list[str], ())),
        by=top.get("by", str, ""),
        baseline=top.get("baseline", str, ""),
        assessor=top.get("assessor", str, ""),
        seeds=_seeds(top),
        rerank=top.get("rerank", bool, False),
        depth=top.get("depth", int, 10),
        row_names={name: printable(table.get("row", str, name)) for name, table in recipe_tables.items()},
        grids={name: _grid(table) for name, table in top.tables("grids").items()},
        runs={name: _run(name, table) for name, table in top.tables("runs").items()},
        searchers=_searchers(top),
        channels={name: _channel(table) for name, table in top.tables("channels", ("path", "hash", "space")).items()},
        plugins=_texts(top.table("plugins")),
        pretrained=_texts(top.table("pretrained")),
        captioner=_captioner(top),
        judged=dict(_query(*pair) for pair in top.tables("queries", ("span", "name", "text", "grades")).items()),
        labels=_labels(top),
        test_captions=_file(top, "test_captions"),
        kept=top.table("kept", KEPT_KEYS).values,
    )
    with top.blaming("name"):
        require_name("study", study.name)
    require_between("depth", study.depth, 1, limits.MAX_STUDY_DEPTH)
    _check_names(study)
    return study


def _check_names(study: StudyFile) -> None:
    if not study.recipes:
        raise CrosscutError("a study needs a recipe, such as [recipes.default]")
    TomlTable(study.grids, "grids", study.recipes)
    rows = [*study.row_names.values(), *study.runs]
    if repeated := sorted({*study.recipes} & {*study.runs} | {row for row in rows if rows.count(row) > 1}):
        raise CrosscutError(f"two recipes or runs have the name or the row {repeated[0]!r}")
    if study.baseline not in ("", *study.recipes, *study.runs):
        raise CrosscutError(f"baseline: there is no {study.baseline!r}: use {listed([*study.recipes, *study.runs])}")
    if not (study.judged or study.labels or study.test_captions):
        raise CrosscutError("[queries] has no anchor or topic")
    if len({type(question) for question in study.judged}) > 1:
        raise CrosscutError("[queries] has both anchors and topics, which are never averaged together")


def _texts(table: TomlTable) -> dict[str, str]:
    return {key: table.get(key, str) for key in table.values}


def _data(table: TomlTable) -> Data:
    is_list = isinstance(table.values.get("path"), list)
    paths = table.get("path", list[str]) if is_list else [table.get("path", str, "")]
    return Data(
        table.get("kind", DataKind),
        tuple(filter(None, paths)),
        table.get("transcripts", str, ""),
        table.get("recogniser", str, None),
        table.get("recogniser_revision", str, None),
        table.get("screen_text", bool, False),
        *(_texts(table.table(key)) for key in ("videos", "analysis", "arrays")),
    )


def _seeds(top: TomlTable) -> tuple[int, ...]:
    """The file has a list of seeds, or their number."""
    if not isinstance(top.values.get("seeds", []), list):
        require_between("seeds", top.get("seeds", int), 1, limits.MAX_STUDY_RUNS)
        return tuple(range(top.get("seeds", int)))
    seeds = top.get("seeds", list[int], [])
    with top.blaming("seeds"):
        for seed in seeds:
            Training(seed=seed)
        if len(set(seeds)) < len(seeds):
            raise CrosscutError("a seed is there twice")
    return tuple(seeds)


def _recipe(name: str, table: TomlTable) -> Recipe:
    """A recipe starts from the built-in one that `from` names, or else from the one of its own name."""
    base = table.get("from", str, name)
    if "from" in table.values and base not in BUILT_IN:
        raise CrosscutError(f"{table.name_of('from')}: {base!r} is not a built-in recipe: use {', '.join(BUILT_IN)}")
    if base not in BUILT_IN and not table.values.keys() - {"row"}:
        raise CrosscutError(f"{table.where} is empty, and is not a built-in recipe: give its settings, or `from`")
    own = with_control_names({key: value for key, value in table.values.items() if key not in ("from", "row")})
    with table.blaming():
        return recipe_from(recipe_values(BUILT_IN.get(base, DEFAULT_RECIPE)) | own | {"name": name})


def _models(top: TomlTable, kind: DataKind, used: set[str]) -> dict[str, StudyModel]:
    """As with `train`, a model starts from the default one, and `paper` from its own settings."""
    tables = top.tables("models", (*MODEL_KEYS, "text_revision", "visual_revision", "arrays"))
    for name in {DEFAULT_MODEL, *(used & PRESETS.keys())} - tables.keys():
        tables[name] = TomlTable({}, f"models.{name}")
    first = StudyModel(ModelSettings(visual_encoder="") if kind == "features" else ModelSettings())
    models = {DEFAULT_MODEL: _model(tables.pop(DEFAULT_MODEL), first, kind)}
    for name, table in tables.items():
        models[name] = _model(table, models[DEFAULT_MODEL].changed(**preset_for(name, kind)), kind)
    return models


def _model(table: TomlTable, start: StudyModel, kind: DataKind) -> StudyModel:
    model = start.changed(**model_changes(table))
    if "arrays" in table.values and kind != "features":
        raise CrosscutError(f"{table.name_of('arrays')} is only for data of the kind features")
    return StudyModel(
        model.settings,
        table.get("text_revision", str, model.text_revision),
        table.get("visual_revision", str, model.visual_revision),
        replace(model.arrays, **_texts(table.table("arrays", _keys_of(Arrays)))),
    )


def _searchers(top: TomlTable) -> dict[str, StudySearcher]:
    tables = top.tables("searchers", (*SEARCHER_KEYS, "captions"))
    return {name: StudySearcher(searcher_from(table), _file(table, "captions")) for name, table in tables.items()}


def _grid(table: TomlTable) -> Grid:
    """TOML reads `model.hidden = [...]` as a table `model`, so such keys are joined again."""
    lists: dict[str, Any] = {}
    for key, value in with_control_names(table.values).items():
        lists |= {f"{key}.{inner}": one for inner, one in value.items()} if isinstance(value, dict) else {key: value}
    if not lists:
        raise CrosscutError(f"{table.where} has no setting: give some, as in keywords = [0, 1, 2]")
    for key, values in lists.items():
        if not (isinstance(values, list) and values and all(isinstance(one, int | float | str) for one in values)):
            raise CrosscutError(f"{table.name_of(key)} should be a list of the values to try, such as [0, 1, 2]")
        if len(set(values)) < len(values):
            raise CrosscutError(f"{table.name_of(key)} has a value twice")
    return lists


def _run(name: str, table: TomlTable) -> dict[str, list[Span]]:
    with table.blaming():
        require_name("run", name)
    return {query: [_span(text, table, query) for text in table.get(query, list[str])] for query in table.values}


def _file(outer: TomlTable, key: str) -> File | None:
    table = outer.table(key, _keys_of(File))
    return File(table.get("path", str), table.get("hash", str, "")) if key in outer.values else None


def _channel(table: TomlTable) -> StudyChannel:
    return StudyChannel(File(table.get("path", str), table.get("hash", str, "")), table.get("space", Modality, None))


def _captioner(top: TomlTable) -> Captioner | None:
    if "captioner" not in top.values:
        return None
    table, usual = top.table("captioner", _keys_of(Captioner)), Captioner()
    return Captioner(
        table.get("model", str, ""), table.get("every", float, usual.every), table.get("beam", int, usual.beam)
    )


def _labels(top: TomlTable) -> StudyLabels | None:
    if "labels" not in top.values:
        return None
    table = top.table("labels", _keys_of(StudyLabels))
    if "name" in table.values and (others := sorted(table.values.keys() - {"name", "hash"})):
        raise CrosscutError(f"{table.name_of(others[0])} is for labels from a file, and not for those under [kept]")
    kinds = {"sample": int, "seed": int, "same_video": bool}
    return StudyLabels(**{key: table.get(key, kinds.get(key, str)) for key in table.values})


def _query(id: str, table: TomlTable) -> tuple[Question, dict[Span, int]]:
    with table.blaming():
        query_id(id)
        if ("span" in table.values) == ("text" in table.values):
            raise CrosscutError("give an anchor its span, or a topic its text")
    question: Question
    if "text" in table.values:
        question = Topic(id, Topic.of(table.get("text", str)).text)
    else:
        question = Anchor(id, _span(table.get("span", str), table, "span"), printable(table.get("name", str, "")))
    given, grades = table.table("grades"), dict[Span, int]()
    for key in given.values:
        grade = given.get(key, int)
        require_between(given.name_of(key), grade, -1000, 1000)
        if grades.setdefault(_span(key, given, key), grade) != grade:
            raise CrosscutError(f"{given.name_of(key)} is there twice, with two grades")
    if not grades:
        raise CrosscutError(f"{given.where} is missing or empty")
    return question, grades


def _span(text: str, table: TomlTable, key: str) -> Span:
    with table.blaming(key):
        if not (match := _SPAN.fullmatch(text.strip())):
            raise CrosscutError(f'{text[:80]!r} is not a span: write "VIDEO@START-END" in quotes, in seconds')
        return Span(printable(match[1]), float(match[2]), float(match[3]))


def _keys_of(kind: Any) -> list[str]:
    return [field.name for field in fields(kind)]
