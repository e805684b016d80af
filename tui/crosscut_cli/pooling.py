"""The commands `pool` and `agreement`."""

from dataclasses import asdict
from typing import Annotated

import typer

from crosscut.base.strings import counted
from crosscut_cli import options
from crosscut_cli.output import print_json, print_table, say

app = typer.Typer()


@app.command()
def pool(
    sources: options.Sources,
    depth: Annotated[int, typer.Option(min=1, help="Targets from each source for each anchor.")] = 10,
    name: Annotated[str, typer.Option(help="A pool of this name is added to.")] = "pool",
    everything: Annotated[bool, typer.Option("--all", help="Every segment is an anchor.")] = False,
    assessor: options.AssessorName = None,
    folder: options.Folder = options.DATA,
    as_json: options.Json = False,
) -> None:
    """Pool the top targets of recipes and runs, to judge blind."""
    collection = options.reading(folder)
    anchors = collection.queries.segment_anchors() if everything else None
    made = collection.study.make_pool(name, sources, depth, anchors, assessor)
    if as_json:
        print_json(asdict(made))
    size = counted(sum(map(len, made.targets.values())), "target")
    topics = sum(topic.id in made.targets for topic in collection.queries.topics())
    counts = {"anchor": len(made.targets) - topics, "topic": topics}
    queries = " and ".join(counted(count, noun) for noun, count in counts.items() if count) or "0 anchors"
    say(f"{name} has {size} for {queries}: `crosscut explore --pool {name}` judges it")


@app.command()
def agreement(folder: options.Folder = options.DATA, as_json: options.Json = False) -> None:
    """Cohen's kappa for each two assessors, and where they differ."""
    report = options.reading(folder).grading.agreement()
    pairs, disputed = report.pairs, report.disagreements
    if as_json:
        print_json({"pairs": list(map(asdict, pairs)), "disagreements": list(map(asdict, disputed))})
        return
    if not pairs:
        say("no two assessors have graded the same target")
        return
    rows = []
    for pair in pairs:
        kappa = "undefined" if pair.kappa is None else f"{pair.kappa:.3f}"
        rows.append((" and ".join(pair.assessors), pair.shared, pair.agreed, kappa))
    print_table(["assessors", "shared", "agreed", "kappa"], rows)
    if disputed:
        print()
        print_table(
            ["anchor", "target", "grades"],
            ((d.query, d.target, ", ".join(f"{who} {grade}" for who, grade in d.grades.items())) for d in disputed),
        )
