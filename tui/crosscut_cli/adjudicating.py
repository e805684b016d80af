"""The commands `agreement` and `verdict`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from crosscut.base.errors import CrosscutError
from crosscut.base.strings import counted, printable
from crosscut.base.wording import listed, nearest_name
from crosscut.domain.judging import GRADES
from crosscut.domain.spans import Span
from crosscut_cli import options
from crosscut_cli.output import print_json, print_table, say

if TYPE_CHECKING:
    from crosscut import Collection

app = typer.Typer()


@app.command()
def agreement(folder: options.Folder = options.DATA, as_json: options.Json = False) -> None:
    """Cohen's kappa and Krippendorff's alpha, where assessors differ, and the verdicts."""
    report = options.reading(folder).grading.agreement()
    if as_json:
        print_json(asdict(report))
        return
    if alpha := report.alpha:
        pairs = ((" and ".join(one.assessors), one.shared, one.agreed, _figure(one.kappa)) for one in report.pairs)
        print_table(["assessors", "shared", "agreed", "kappa"], pairs)
        over = f"{counted(alpha.targets, 'shared target')} and {counted(alpha.assessors, 'assessor')}"
        print(f"\nKrippendorff's alpha (ordinal) is {_figure(alpha.value)}, over {over}")
    else:
        say("no two assessors have graded the same target")
    if report.disagreements:
        print()
        rows = (
            (one.query, one.target, ", ".join(f"{who} {grade}" for who, grade in one.grades.items()))
            for one in report.disagreements
        )
        print_table(["anchor", "target", "grades"], rows)
    if report.verdicts:
        print()
        verdicts = ((one.query, one.target, one.grade, one.assessor) for one in report.verdicts)
        print_table(["anchor", "target", "verdict", "by"], verdicts)


@app.command()
def verdict(
    query: Annotated[str, typer.Argument(help="An anchor's or a topic's id, an anchor's name or a topic's text.")],
    video: Annotated[str, typer.Argument(help="The target's video.")],
    start: Annotated[str, typer.Argument(help="Its start, or START-END as `agreement` prints it.")],
    end: Annotated[str | None, typer.Argument(help="Its end.")] = None,
    grade: Annotated[int | None, typer.Option(min=0, max=2, help="The final grade.")] = None,
    withdraw: Annotated[bool, typer.Option("--withdraw", help="Let the assessors' grades count again.")] = False,
    assessor: options.AssessorName = None,
    folder: options.Folder = options.DATA,
) -> None:
    """Settle a judged target's grade, whatever the assessors gave."""
    if withdraw == (grade is not None):
        raise CrosscutError("give either --grade 0, 1 or 2, or --withdraw")
    if end is None:
        start, dash, end = start.partition("-")
        if not dash:
            raise CrosscutError("give the target as VIDEO START END, or VIDEO START-END")
    collection = options.reading(folder)
    id = _query_id(collection, query)
    target = _judged_target(collection, id, collection.queries.span(video, start, end))
    adjudicator = collection.assessor(assessor)
    if grade is None:
        adjudicator.withdraw_verdict(id, target)
        say(f"withdrew the verdict on {target} for {id}; `crosscut undo` takes that back")
    else:
        adjudicator.give_verdict(id, target, grade)
        say(f"the verdict on {target} for {id} is {GRADES[grade]}")


def _figure(value: float | None) -> str:
    return "undefined" if value is None else f"{value:.3f}"


def _query_id(collection: "Collection", typed: str) -> str:
    """Imported qrels may have ids that are not stored as an anchor or a topic, so any judged id will do."""
    typed = printable(typed)
    labels = {anchor.id: anchor.name for anchor in collection.queries.anchors()}
    labels |= {topic.id: topic.text for topic in collection.queries.topics()}
    if typed in labels or collection.judgments(typed) or collection.grading.verdicts(typed):
        return typed
    matches = [id for id, label in labels.items() if label and label == typed]
    if len(matches) > 1:
        raise CrosscutError(f"{typed!r} could be {listed(matches)}: give one of those ids")
    if not matches:
        nearest = nearest_name(typed, [*labels, *labels.values()], cutoff=0.5)
        hint = f"did you mean {nearest}?" if nearest else "`crosscut agreement` lists the disagreements"
        raise CrosscutError(f"there is no anchor or topic {typed!r}: {hint}")
    return matches[0]


def _judged_target(collection: "Collection", query: str, typed: Span) -> Span:
    """Times are printed to the second. Taken as typed, they would settle another span than the one that was judged."""
    judged = {one.target for one in collection.judgments(query)}
    judged.update(one.target for one in collection.grading.verdicts(query))
    if typed in judged:
        return typed
    in_video = sorted(span for span in judged if span.video == typed.video)
    matches = [span for span in in_video if span.times == typed.times]
    if len(matches) > 1:
        exact = listed([f"{span.start}-{span.end}" for span in matches])
        raise CrosscutError(f"{typed} could be {exact}: give the exact seconds")
    if not matches:
        others = f"; in that video there are {listed([span.times for span in in_video])}" if in_video else ""
        raise CrosscutError(f"nobody has judged {typed} for {query}{others}")
    return matches[0]
