"""The commands `compare`, `sweep` and `ranks`."""

import math
import statistics
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from crosscut.domain.judging import Topic
from crosscut_cli import options
from crosscut_cli.extending import LabelsName
from crosscut_cli.output import print_json, print_table, say, say_wrapped, write_text
from crosscut_cli.recipes import ListsSettings, Settings, adjusted

if TYPE_CHECKING:
    from crosscut.evaluation.comparison import Comparison

_LONGEST_BAR = 50  # characters

app = typer.Typer()
StyleName = Literal["table", "csv", "markdown", "latex"]
Style = Annotated[StyleName, typer.Option("--format", help="How to print the table.")]
Measure = Annotated[
    str | None, typer.Option(metavar="NAME", help="The measure that wins are counted by; p10 if shown.")
]
Measures = Annotated[
    str, typer.Option(metavar="NAMES", help="The measures to show and test, of p5, p10, ndcg, s1, s5, s10 and mrr.")
]
Rerank = Annotated[bool, typer.Option("--rerank", help="Rank only each query's judged spans.")]
Topics = Annotated[bool, typer.Option("--topics", help="Use the judged searches, not the anchors.")]
GradesOf = Annotated[
    str | None, typer.Option("--assessor", metavar="NAME", help="Only this assessor's grades and feedback marks.")
]
FigureFile = Annotated[Path | None, typer.Option("--figure", metavar="FILE", help="Also draw it, as .pdf or .png.")]


@app.command()
def compare(
    sources: options.Sources,
    measure: Measure = None,
    measures: Measures = "p5,p10,ndcg",
    seeds: Annotated[int, typer.Option(min=1, help="Train each recipe's model this many times.")] = 1,
    rerank: Rerank = False,
    topics: Topics = False,
    trec: Annotated[bool, typer.Option("--trec", help="Score as a TREC scorer scores the --trec files.")] = False,
    per_anchor: Annotated[bool, typer.Option("--per-anchor", "--per-query", help="One row for each query.")] = False,
    style: Style = "table",
    figures: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Draw gains by query and precision by depth, as PDF and PNG.")
    ] = None,
    assessor: GradesOf = None,
    labels: LabelsName = None,
    device: options.Device = "auto",
    folder: options.Folder = options.DATA,
    as_json: options.Json = False,
) -> None:
    """Score recipes and runs by the collection's judgments, each against the first."""
    study = options.open_with_progress(folder, device).study
    comparison = study.compare(
        sources, measure, seeds, rerank, assessor, topics, trec=trec, **_shared(measures, labels)
    )
    _print(comparison, style, as_json, per_anchor)
    if figures:
        from crosscut.evaluation.reports.figures import save_figures

        for path in save_figures(comparison, figures):
            say(f"wrote {path}")


@app.command(cls=ListsSettings)
def sweep(
    control: Annotated[str, typer.Argument(help="A weight or a control, such as speech.")],
    values: Annotated[
        list[str] | None, typer.Argument(help="The values to try; the what-if pane's by default.")
    ] = None,
    recipe_name: Annotated[str, typer.Option("--recipe", metavar="NAME", help="The recipe to change.")] = "default",
    settings: Settings = None,
    measure: Measure = None,
    measures: Measures = "p5,p10,ndcg",
    rerank: Rerank = False,
    topics: Topics = False,
    style: Style = "table",
    figure: FigureFile = None,
    assessor: GradesOf = None,
    labels: LabelsName = None,
    folder: options.Folder = options.DATA,
    as_json: options.Json = False,
) -> None:
    """Score a recipe at each value of one weight or control."""
    _check_figure_name(figure)
    collection = options.open_with_progress(folder)
    first = next(iter(collection.study.required_grades(topics, assessor, labels)))
    recipe = adjusted(collection, recipe_name, settings, "search" if isinstance(first, Topic) else "anchor")
    swept = collection.study.sweep(
        recipe,
        control,
        values or (),
        topics,
        by=measure,
        pool_only=rerank,
        assessor=assessor,
        **_shared(measures, labels),
    )
    _print(swept.comparison, style, as_json, marked=False)
    if figure:
        from crosscut.evaluation.reports import figures

        figures.save(figures.sweep(swept.comparison, swept.control, swept.values), figure)


@app.command()
def ranks(
    source: Annotated[str, typer.Argument(help="A recipe, an imported run or a run file.")],
    by: Annotated[str, typer.Option(metavar="RECIPE", help="What orders the pooled targets.")] = "default",
    depth: Annotated[int, typer.Option(min=1, help="The source's targets for each anchor.")] = 10,
    topics: Topics = False,
    labels: LabelsName = None,
    width: Annotated[int, typer.Option(min=1, help="Ranks in each bar.")] = 10,
    figure: FigureFile = None,
    folder: options.Folder = options.DATA,
    as_json: options.Json = False,
) -> None:
    """Where one source's targets fall among all the judged ones, as a histogram."""
    _check_figure_name(figure)
    collection = options.reading(folder)
    places = collection.study.places_in_pool(source, collection.recipes.get(by), depth, topics, labels)
    found = [place.rank for own in places.values() for place in own]
    relevant = [place.rank for own in places.values() for place in own if place.is_relevant]
    if figure:
        from crosscut.evaluation.reports import figures

        figures.save(figures.rank_histogram(found, relevant, width), figure)
    if as_json:
        print_json({id: [place.rank for place in own] for id, own in places.items()})
        return
    bars, relevant_bars = (Counter((rank - 1) // width for rank in ranks) for ranks in (found, relevant))
    rows = []
    for bar in range(max(bars) + 1):
        length = math.ceil(_LONGEST_BAR * bars[bar] / max(bars.values()))
        rows.append((f"{bar * width + 1}-{(bar + 1) * width}", bars[bar], relevant_bars[bar], "#" * length))
    print_table(["ranks", "targets", "relevant", ""], rows)
    outside = sum(rank > 10 for rank in found) / len(found)
    say(f"mean rank {statistics.fmean(found):.2f}; {outside:.1%} are outside the top 10")


def _shared(measures: str, labels: str | None) -> dict[str, Any]:
    marks_of = options.assessor_at_keyboard()
    return {"measures": measures.replace(",", " ").split(), "marks_of": marks_of, "labels": labels}


def _check_figure_name(path: Path | None) -> None:
    if path:
        from crosscut.evaluation.reports.figures import require_format

        require_format(path)


def _print(
    comparison: "Comparison", style: StyleName, as_json: bool, per_query: bool = False, marked: bool = True
) -> None:
    from crosscut.evaluation.reports import tables

    for note in comparison.notes:
        say(note)
    if as_json:
        record = asdict(comparison)
        if "mrr" not in comparison.measures:  # the lists were not ranked deep enough for it
            for contender in record["contenders"]:
                del contender["mean"]["mrr"]
        print_json(record)
    elif style != "table":
        text = tables.query_table(comparison, style) if per_query else tables.results_table(comparison, style, marked)
        write_text(text, None)
    elif per_query:
        print_table(*tables.by_query(comparison))
    else:
        print_table(*tables.summary(comparison, marked))
        say_wrapped(tables.legend(comparison, marked))
