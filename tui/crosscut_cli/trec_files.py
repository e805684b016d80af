"""Writes the files of `--trec`, for `link`, `search` and `export qrels`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from crosscut.base.errors import CrosscutError
from crosscut.domain.controls import Kind
from crosscut.domain.judging import Question, Topic
from crosscut_cli.output import provenance_file, say, write_text

if TYPE_CHECKING:
    from crosscut import Collection, Recipe
    from crosscut.api.trec import TrecFile

TrecRun = Annotated[bool, typer.Option("--trec", help="The run is a TREC file, to go with `export qrels --trec`.")]


def require_run_alone(trec: bool, run: Path | None, also_printed: bool) -> None:
    if trec and (not run or also_printed):
        raise CrosscutError("--trec goes with --run FILE, and not with --json or --csv")


def write_trec_run(
    collection: "Collection",
    recipe: "Recipe",
    questions: Sequence[Question],
    k: int,
    rerank: bool,
    assessor: str | None,
    path: Path,
    labels: str | None = None,
) -> None:
    from crosscut.api.trec import TrecFiles

    judged = collection.study.required_grades(labels=labels) if labels else collection.study.judged()
    _write(TrecFiles(collection).recipe_run(recipe, questions, k, judged, rerank, assessor), path)
    if path.is_file():
        kind: Kind = "search" if isinstance(questions[0], Topic) else "anchor"
        write_text(collection.study.provenance(recipe, kind), provenance_file(path))


def write_trec_qrels(
    collection: "Collection", topics: bool, assessor: str | None, rerank: bool, path: Path | None
) -> None:
    from crosscut.api.trec import TrecFiles

    judged = collection.study.required_grades(topics, assessor)
    _write(TrecFiles(collection).qrels(judged, rerank), path)
    if len(judged) < len(collection.study.judged(assessor)) and not topics:
        say("these are the anchors' grades; --topics gives the topics'")


def _write(file: "TrecFile", path: Path | None) -> None:
    write_text(file.text, path)
    for note in file.notes:
        say(note)
