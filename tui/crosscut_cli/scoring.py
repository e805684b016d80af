"""The command `eval`."""

from pathlib import Path
from typing import Annotated

import typer

from crosscut.base.wording import listed
from crosscut_cli import options
from crosscut_cli.output import print_json, say, say_wrapped

app = typer.Typer()


@app.command("eval")
def evaluate_run(
    qrels: Path,
    run: Path,
    per_query: Annotated[bool, typer.Option("-q", "--per-query", help="Print each query's values too.")] = False,
    seconds: Annotated[bool, typer.Option("--seconds", help="Both files' times are seconds.")] = False,
    qrels_seconds: Annotated[bool, typer.Option("--qrels-seconds", help="Only the qrels' times are seconds.")] = False,
    run_seconds: Annotated[bool, typer.Option("--run-seconds", help="Only the run's times are seconds.")] = False,
    as_json: options.Json = False,
) -> None:
    """Score a run as the official scorers do. It needs no collection."""
    from dataclasses import asdict

    from crosscut.evaluation.official import evaluate
    from crosscut.formats.locations import DeferredNotes
    from crosscut.formats.qrels import read_qrels
    from crosscut.formats.runs import read_run
    from crosscut_cli.progress import ProgressBar

    with DeferredNotes(ProgressBar()) as progress:
        judged = read_qrels(qrels, progress, seconds=seconds or qrels_seconds)
        result = evaluate(judged, read_run(run, progress, seconds=seconds or run_seconds))
    for where, queries in (("run", result.missing_from_run), ("qrels", result.missing_from_qrels)):
        if queries:
            say(f"not in the {where}: {listed(queries, 20)}")
    say(result.rule)
    for paragraph in (result.note, *result.explanations):
        say_wrapped(paragraph)
    if as_json:
        print_json(asdict(result))
        return
    blocks = list(result.queries.items()) if per_query else []
    blocks.append(("all", result.all))
    for query, values in blocks:
        for name, value in values.items():
            print(f"{name:<22}\t{query}\t{value if isinstance(value, int) else format(value, '.4f')}")
