"""The subcommands of `study`."""

import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from crosscut.base.errors import CrosscutError
from crosscut.base.strings import counted
from crosscut_cli import options
from crosscut_cli.output import print_table, say, say_wrapped, write_text

app = typer.Typer()
Value = bool | int | float | str
DataPaths = Annotated[
    list[Path] | None,
    typer.Option("--data", metavar="PATH", help="The videos, transcripts or features file. Repeatable."),
]


@app.command()
def save(
    name: Annotated[str, typer.Argument(metavar="NAME")],
    systems: Annotated[list[str], typer.Argument(metavar="RECIPE|RUN...", help="The first is the baseline.")],
    output: Annotated[Path | None, typer.Option("-o", "--output", metavar="FILE", help="NAME.toml by default.")] = None,
    grid: Annotated[
        list[str] | None,
        typer.Option(
            metavar="[RECIPE:]NAME=V1,V2",
            help="Values to try on the last recipe, such as keywords=0,1,2 or model.seconds=20,30. Repeatable.",
        ),
    ] = None,
    seeds: Annotated[int | None, typer.Option(metavar="N", help="Train each model with the seeds 0 to N-1.")] = None,
    measures: Annotated[str, typer.Option(metavar="LIST", help="Those of the tables.")] = "p5,p10,ndcg",
    by: Annotated[str, typer.Option("--measure", metavar="NAME", help="Counts wins and tunes grids; p10.")] = "",
    topics: Annotated[bool, typer.Option("--topics", help="Compare searches, not links.")] = False,
    assessor: Annotated[str | None, typer.Option(metavar="NAME", help="Take only this assessor's grades.")] = None,
    labels: Annotated[str | None, typer.Option(metavar="NAME", help="Take the grades from these labels.")] = None,
    rerank: Annotated[bool, typer.Option("--rerank", help="Rank only each query's judged spans.")] = False,
    data: DataPaths = None,
    captions: Annotated[Path | None, typer.Option(metavar="FILE", help="What W2VV++ learns from.")] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Write over a file that was edited.")] = False,
    folder: options.Folder = options.DATA,
) -> None:
    """Write a comparison, with all that it depends on, to one TOML file."""
    collection = options.open_with_progress(folder)
    known = set(collection.recipes.names())
    last = next((one for one in reversed(systems) if one in known), systems[-1])
    file = collection.studies.save(
        name,
        systems,
        output,
        grids=_grids(grid or [], last),
        seeds=() if seeds is None else seeds,
        measures=measures.replace(",", " ").split(),
        by=by,
        topics=topics,
        assessor=assessor,
        marks_of=options.assessor_at_keyboard(),
        labels=labels,
        rerank=rerank,
        data=data or (),
        captions=captions,
        replace=replace,
    )
    say(f"wrote {file}; `crosscut study run {file}` runs it")


def _grids(typed: list[str], usual_recipe: str) -> dict[str, dict[str, list[Value]]]:
    grids: dict[str, dict[str, list[Value]]] = {}
    for one in typed:
        left, equals, values = one.partition("=")
        recipe, _, setting = (part.strip() for part in left.rpartition(":"))
        if not (equals and setting and values.strip()):
            raise CrosscutError(f"{one!r} should be NAME=V1,V2, such as keywords=0,1,2")
        own = grids.setdefault(recipe or usual_recipe, {})
        own.setdefault(setting, []).extend(_value(value.strip()) for value in values.split(","))
    return grids


def _value(typed: str) -> Value:
    """Reads a number, true or false as TOML does. Anything else is text."""
    with suppress(tomllib.TOMLDecodeError):
        if isinstance(value := tomllib.loads(f"value = {typed.lower()}")["value"], int | float):
            return value
    return typed


@app.command()
def run(
    file: Path,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", metavar="DIR", help="FILE-results by default.")
    ] = None,
    data: DataPaths = None,
    allow_differences: Annotated[
        bool, typer.Option("--allow-differences", help="Run on other data, weights or plug-ins, and say so.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Check the file and count its runs.")] = False,
    device: options.Device = "auto",
    folder: options.Folder = options.DATA,
) -> None:
    """Train what a study needs, and write its runs, tables and figures. It can be stopped, and goes on where it was."""
    from crosscut.api.studies.locating import what_to_send
    from crosscut.api.studies.running import read_study, run_study
    from crosscut.evaluation.reports.tables import legend, summary
    from crosscut_cli.progress import ProgressBar

    if dry_run:
        study, plan = read_study(file)
        print(plan.summary)
        for note in what_to_send(study):
            say(note)
        return
    result = run_study(
        file,
        output,
        data=data or (),
        collection=folder,
        allow_differences=allow_differences,
        device=device,
        progress=ProgressBar(),
    )
    print_table(*summary(result.comparison))
    for line in (legend(result.comparison), *result.comparison.caveats, *result.comparison.notes):
        say_wrapped(line)
    work = f"trained {counted(result.trained, 'model')} and ranked {counted(result.ranked, 'run')}"
    say(f"{work}; the runs, tables and figures are in {result.folder}")


@app.command("export")
def export_study(
    name: Annotated[str, typer.Argument(metavar="NAME")],
    output: options.Output = None,
    folder: options.Folder = options.DATA,
) -> None:
    """Write a study that the collection keeps."""
    write_text(options.reading(folder).studies.export(name), output)


@app.command("import")
def import_study(
    file: Path,
    name: Annotated[str | None, typer.Option(help="In place of the name in the file.")] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Replace the study of that name.")] = False,
    folder: options.Folder = options.DATA,
) -> None:
    """Keep a study's file with the collection's judgments, such as one that you edited."""
    say(f"kept the study {options.reading(folder).studies.import_file(file, name, replace=replace)}")
