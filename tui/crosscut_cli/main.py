"""Wires the commands together, and turns failures into one line and an exit status."""

import gc
import io
import os
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from crosscut.base.errors import CrosscutError
from crosscut.base.strings import printable
from crosscut_cli import (
    adjudicating,
    captioning,
    comparing,
    correcting,
    expanding,
    exploring,
    exporting,
    fusing,
    history,
    importing,
    ingesting,
    inspecting,
    linking,
    listing,
    mentions,
    pooling,
    recipes,
    reuse,
    scoring,
    searching,
    selecting,
    studies,
    training,
    upkeep,
)
from crosscut_cli.options import KEEP_MODELS
from crosscut_cli.output import say

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
app.info.context_settings = {"help_option_names": ["-h", "--help"]}
for group in (
    exploring,
    ingesting,
    training,
    listing,
    linking,
    searching,
    mentions,
    correcting,
    reuse,
    expanding,
    captioning,
    inspecting,
    scoring,
    comparing,
    pooling,
    adjudicating,
    history,
    fusing,
    upkeep,
):
    app.add_typer(group.app)
app.add_typer(importing.app, name="import", help="Bring outside data into a collection.")
app.add_typer(exporting.app, name="export", help="Write a collection's data to stdout or a file.")
app.add_typer(selecting.app, name="select", help="Keep, trim and order sentences and shots for an edit.")
app.add_typer(recipes.app, name="recipe", help="List, save, export and import ways to rank.")
app.add_typer(studies.app, name="study", help="Save a comparison as one file, and run such a file.")


@app.callback(invoke_without_command=True)
def crosscut(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Link, search and judge moments in video, from a terminal. Start with `crosscut demo`."""
    if version or not context.invoked_subcommand:
        from importlib import metadata

        print(f"crosscut {metadata.version('crosscut')}" if version else context.get_help())
        raise typer.Exit


def run(arguments: Sequence[str]) -> int:
    """Runs one command, and returns its exit status: 2 after an error, which is printed as one line."""
    try:
        status = app(list(arguments), "crosscut", standalone_mode=False)
        sys.stdout.flush()
    except CrosscutError as error:
        message = str(error)
    except typer.TyperException as error:
        message = error.format_message()
        if arguments[:1] == ["search"] and message.startswith("No such option"):
            message += "; to subtract a word, put the whole query in quotes"
    except BrokenPipeError:
        return 0
    except OSError as error:
        message = f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error)
    except MemoryError:
        message = "out of memory"
    else:
        return status or 0
    say(f"crosscut: {printable(message)}")
    return 2


def main() -> None:
    gc.set_threshold(50_000)  # imports make many objects and no garbage, so collecting less often starts faster
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # names must reach a run file intact, whatever the locale
    os.environ.setdefault(KEEP_MODELS, "600")
    if sys.argv[1:2] == ["ingest"]:
        from crosscut.base.allocator import reuse_freed_memory

        reuse_freed_memory()
    sys.exit(run(sys.argv[1:]))
