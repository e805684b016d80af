"""The commands `compare` and `ranks`."""

import math
import statistics
from collections import Counter
from dataclasses import asdict
from typing import Annotated, Literal

import typer

from crosscut_cli import options
from crosscut_cli.output import print_json, print_table, say, write_text

_LONGEST_BAR = 50  # characters

app = typer.Typer()


@app.command()
def compare(
    sources: options.Sources,
    measure: Annotated[Literal["p5", "p10", "ndcg"], typer.Option(help="What the test and the wins count.")] = "p10",
    seeds: Annotated[int, typer.Option(min=1, help="Train each recipe's model this many times.")] = 1,
    rerank: Annotated[bool, typer.Option("--rerank", help="Rank only each query's judged spans.")] = False,
    topics: Annotated[bool, typer.Option("--topics", help="Score the judged searches, not the anchors.")] = False,
    per_anchor: Annotated[bool, typer.Option("--per-anchor", help="One row for each anchor.")] = False,
    style: Annotated[Literal["table", "csv", "markdown", "latex"], typer.Option("--format")] = "table",
    assessor: options.AssessorName = None,
    device: options.Device = "auto",
    folder: options.Folder = options.DATA,
    as_json: options.Json = False,
) -> None:
    """Score recipes and runs by the collection's judgments, each against the first."""
    from crosscut.formats.table_writing import formatted

    comparison = options.open_with_progress(folder, device).study.compare(
        sources, measure, seeds, rerank, assessor, topics
    )
    for note in comparison.notes:
        say(note)
    header, rows = comparison.by_anchor() if per_anchor else comparison.summary()
    if as_json:
        print_json(asdict(comparison))
    elif style == "table":
        print_table(header, rows)
    else:
        write_text(formatted(header, rows, style), None)


@app.command()
def ranks(
    source: Annotated[str, typer.Argument(help="A recipe, an imported run or a run file.")],
    by: Annotated[str, typer.Option(metavar="RECIPE", help="What orders the pooled targets.")] = "default",
    depth: Annotated[int, typer.Option(min=1, help="The source's targets for each anchor.")] = 10,
    topics: Annotated[bool, typer.Option("--topics", help="Use the judged searches, not the anchors.")] = False,
    width: Annotated[int, typer.Option(min=1, help="Ranks in each bar.")] = 10,
    folder: options.Folder = options.DATA,
    as_json: options.Json = False,
) -> None:
    """Where one source's targets fall among all the judged ones, as a histogram."""
    collection = options.reading(folder)
    places = collection.study.ranks_in_pool(source, collection.recipes.get(by), depth, topics)
    if as_json:
        print_json(places)
        return
    found = [rank for ranks in places.values() for rank in ranks]
    bars = Counter((rank - 1) // width for rank in found)
    rows = []
    for bar in range(max(bars) + 1):
        length = math.ceil(_LONGEST_BAR * bars[bar] / max(bars.values()))
        rows.append((f"{bar * width + 1}-{(bar + 1) * width}", bars[bar], "#" * length))
    print_table(["ranks", "targets", ""], rows)
    outside = sum(rank > 10 for rank in found) / len(found)
    say(f"mean rank {statistics.fmean(found):.2f}; {outside:.1%} are outside the top 10")
