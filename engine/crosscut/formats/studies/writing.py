"""Writes a study file. What people edit comes first, and the long lists of grades and hashes come last."""

import re
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import tomli_w

from crosscut.domain.judging import Anchor, Question, Topic
from crosscut.domain.recipe import BUILT_IN, DEFAULT_RECIPE
from crosscut.domain.settings import Cutting
from crosscut.domain.spans import Span
from crosscut.domain.studies import Arrays, StudyFile, StudyLabels, StudyModel, StudySearcher
from crosscut.formats.model_settings import model_table
from crosscut.formats.recipes import recipe_differences
from crosscut.formats.studies import VERSION

_LIST = re.compile(r"(?<== )\[\n((?:    [^\[ ].*,\n)+)\]$", re.MULTILINE)
_LONGEST_LINE = 100


def study_toml(study: StudyFile) -> str:
    data = study.data
    described = {
        "kind": data.kind,
        "path": data.paths[0] if len(data.paths) == 1 else data.paths,
        "transcripts": data.transcripts,
        "recogniser": data.recogniser,
        "recogniser_revision": data.recogniser_revision,
        "screen_text": data.screen_text,
    }
    channels = {name: _given(asdict(one.file) | {"space": one.space}) for name, one in study.channels.items()}
    sections = [
        _section("A Crosscut study. `crosscut study run FILE` gives its runs, tables and figures.", _head(study)),
        _section("The data. A path is relative to this file, and --data takes its place.", {"data": _given(described)}),
        _section(
            "The recipes to compare. Unless `baseline` names another, each is tested against the first.",
            {"recipes": {name: _recipe(study, name) for name in study.recipes}},
        ),
        _section("Every combination of these values is tried on the recipe of that name.", {"grids": study.grids}),
        _section(
            "Each model is trained anew with these settings and these pretrained weights.",
            {
                "models": {name: _model(study, model) for name, model in study.models.items()},
                "searchers": {name: _searcher(study, one) for name, one in study.searchers.items()},
                "captioner": study.captioner and asdict(study.captioner),
                "pretrained": study.pretrained,
            },
        ),
        _section("Imported vectors.", {"channels": channels}),
        _section(
            "Plug-ins and their versions. They must be installed, or passed to Python.", {"plugins": study.plugins}
        ),
        _section(
            "The queries, and the grades that count for them. A span is VIDEO@START-END, in seconds.",
            {"queries": {question.id: _query(question, grades) for question, grades in study.judged.items()}},
        ),
        _section(
            "Where the grades come from.",
            {
                "labels": study.labels and _labels(study.labels),
                "test_captions": study.test_captions and _given(asdict(study.test_captions)),
            },
        ),
        _section("Runs of other systems, best target first.", {"runs": _runs(study)}),
        _section(
            "Hashes of the data, and of the words and keyframes that were found in it.",
            {"data": _given({"arrays": data.arrays, "videos": data.videos, "analysis": data.analysis})},
        ),
        _section("What people brought or decided that changes rankings.", {"kept": _without_none(study.kept)}),
    ]
    return "\n".join(filter(None, sections))


def _section(comment: str, tables: Mapping[str, Any]) -> str:
    return f"# {comment}\n{_dumps(given)}" if (given := _given(tables)) else ""


def _dumps(values: Mapping[str, Any]) -> str:
    """tomli_w gives each item of a list a line. A short list, such as the seeds, is easier to edit on one."""

    def on_one_line(match: re.Match[str]) -> str:
        line = "[" + ", ".join(item.strip().removesuffix(",") for item in match[1].splitlines()) + "]"
        return line if len(line) <= _LONGEST_LINE else match[0]

    return _LIST.sub(on_one_line, tomli_w.dumps(values))


def _given(values: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value}


def _without_none(value: Any) -> Any:
    """TOML has no null, and a key that is left out stands for it."""
    if isinstance(value, dict):
        return {key: _without_none(one) for key, one in value.items() if one is not None}
    return [_without_none(one) for one in value] if isinstance(value, list) else value


def _head(study: StudyFile) -> dict[str, Any]:
    keys = ("crosscut", "name", "measures", "by", "baseline", "assessor", "seeds", "rerank", "depth")
    return {"crosscut_study": VERSION} | {key: getattr(study, key) for key in keys}


def _recipe(study: StudyFile, name: str) -> dict[str, Any]:
    recipe, table = study.recipes[name], {}
    if (row := study.row_names.get(name, name)) != name:
        table["row"] = row
    differences = recipe_differences(recipe)
    # A recipe with a built-in name starts from that one, and an empty one with another name looks like a typo.
    if BUILT_IN[name] != recipe if name in BUILT_IN else not differences:
        table["from"] = DEFAULT_RECIPE.name
    return table | differences


def _model(study: StudyFile, model: StudyModel) -> dict[str, Any]:
    table = model_table(model.settings)
    if study.seeds:
        del table["seed"]
    if study.data.kind == "features":
        table = {key: value for key, value in table.items() if key not in asdict(Cutting())}
    table |= _given({"text_revision": model.text_revision, "visual_revision": model.visual_revision})
    has_arrays = any(one.arrays != Arrays() for one in study.models.values())
    return table | ({"arrays": asdict(model.arrays)} if has_arrays else {})


def _searcher(study: StudyFile, searcher: StudySearcher) -> dict[str, Any]:
    table = searcher.settings.values()
    if study.seeds:
        del table["seed"]
    return table | ({"captions": _given(asdict(searcher.captions))} if searcher.captions else {})


def _labels(labels: StudyLabels) -> dict[str, Any]:
    return _given({"name": labels.name, "hash": labels.hash} if labels.name else asdict(labels))


def _query(question: Question, grades: Mapping[Span, int]) -> dict[str, Any]:
    if isinstance(question, Topic):
        asked = {"text": question.text}
    else:
        asked = _given({"span": _span(question.span), "name": question.name})
    return asked | {"grades": {_span(span): grade for span, grade in sorted(grades.items())}}


def _runs(study: StudyFile) -> dict[str, Any]:
    return {name: {id: list(map(_span, spans)) for id, spans in run.items()} for name, run in study.runs.items()}


def _span(span: Span) -> str:
    return Anchor.of(span).id
