"""The commands `list`, `delete`, `rename`, `replace`, `history` and `undo`.

None of them asks for confirmation, since every change can be undone.
"""

from dataclasses import asdict
from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

from crosscut.base.errors import CrosscutError
from crosscut.domain.spans import Span
from crosscut_cli import options
from crosscut_cli.output import print_json, print_json_list, print_table, say

if TYPE_CHECKING:
    from crosscut.api.history import Change, History, Plan

app = typer.Typer()
Kind = Annotated[
    str,
    typer.Argument(
        metavar="KIND", help="anchor, topic, run, pool, import, assessor, recipe, study, channel or labels."
    ),
]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Say what it would affect, and change nothing.")]


@app.command("list")
def list_items(kind: Kind, folder: options.Folder = options.DATA, as_json: options.Json = False) -> None:
    """List the anchors, topics, runs, pools, imports, assessors, saved recipes or studies."""
    items = options.reading(folder).history.items(kind)
    if as_json:
        print_json_list({"name": item.name, "detail": item.detail, **item.counts} for item in items)
    elif items:
        header = ["name", *items[0].counts, "detail" if any(item.detail for item in items) else ""]
        print_table(header, ([item.name, *item.counts.values(), item.detail] for item in items))
    else:
        say("there are none")


@app.command()
def delete(
    kind: Kind,
    names: Annotated[list[str], typer.Argument(metavar="NAME...", help="For an import, its id or its file.")],
    dry_run: DryRun = False,
    folder: options.Folder = options.DATA,
    as_json: options.Json = False,
) -> None:
    """Delete anchors, topics, runs, pools, recipes, studies or assessors' grades, or withdraw an import."""
    history = options.open_with_progress(folder).history
    _carry_out(history, history.plan_delete(kind, *names), dry_run, as_json)


@app.command()
def rename(
    kind: Kind,
    old: Annotated[str, typer.Argument(metavar="OLD")],
    new: Annotated[str, typer.Argument(metavar="NEW")],
    query: Annotated[str | None, typer.Option(metavar="ID", help="Move only this anchor's or topic's grades.")] = None,
    imported: Annotated[str | None, typer.Option("--import", metavar="ID", help="Move only this import's.")] = None,
    dry_run: DryRun = False,
    folder: options.Folder = options.DATA,
    as_json: options.Json = False,
) -> None:
    """Rename an anchor, a topic, a run, a pool, a recipe or a study, or move one assessor's grades to another."""
    from crosscut.api.inventory import parse_kind

    history = options.reading(folder).history
    if parse_kind(kind) == "assessor":
        plan = history.plan_move(old, new, query=query, imported=imported)
    elif query is None and imported is None:
        plan = history.plan_rename(kind, old, new)
    else:
        raise CrosscutError("--query and --import are only for `rename assessor`")
    _carry_out(history, plan, dry_run, as_json)


@app.command()
def replace(
    kind: Annotated[str, typer.Argument(metavar="KIND", help="anchor or topic.")],
    name: Annotated[str, typer.Argument(metavar="NAME")],
    words: Annotated[list[str], typer.Argument(metavar="VIDEO START END | TEXT", help="The corrected span or text.")],
    drop_grades: Annotated[bool, typer.Option("--drop-grades", help="Remove its grades and marks too.")] = False,
    dry_run: DryRun = False,
    folder: options.Folder = options.DATA,
    as_json: options.Json = False,
) -> None:
    """Correct an anchor's span or a topic's text. It keeps its grades."""
    from crosscut.api.inventory import parse_kind

    collection = options.reading(folder)
    corrected: Span | str
    if parse_kind(kind) == "topic":
        corrected = " ".join(words)
    elif parse_kind(kind) != "anchor":
        raise CrosscutError("this takes an anchor or a topic: `crosscut import run` and `import qrels` have --replace")
    elif len(words) == 3:
        corrected = collection.queries.span(*words)
    else:
        raise CrosscutError("give the anchor's corrected span as VIDEO START END")
    history = collection.history
    _carry_out(history, history.plan_replace(name, corrected, drop_grades), dry_run, as_json)


@app.command("history")
def show_history(folder: options.Folder = options.DATA, as_json: options.Json = False) -> None:
    """List the imports and other changes that can be undone, oldest first."""
    changes = options.reading(folder).history.changes()
    if as_json:
        print_json_list(map(_record, changes))
    elif changes:
        rows = (
            (one.id, f"{_when(one):%Y-%m-%d %H:%M}", one.author, one.undone_by or "", one.sentence) for one in changes
        )
        print_table(["id", "time", "by", "undone by", "change"], rows)
    else:
        say("there are no changes yet")


@app.command()
def undo(
    id: Annotated[int | None, typer.Argument(metavar="[ID]", help="From `crosscut history`; else the latest.")] = None,
    dry_run: DryRun = False,
    folder: options.Folder = options.DATA,
    as_json: options.Json = False,
) -> None:
    """Take back a change. Undoing an undo makes the change again."""
    history = options.open_with_progress(folder).history
    _carry_out(history, history.plan_undo(id), dry_run, as_json)


def _carry_out(history: "History", plan: "Plan", dry_run: bool, as_json: bool) -> None:
    id = None if dry_run else history.apply(plan).id
    if as_json:
        print_json({"id": id, "summary": plan.summary, "effect": plan.effect})
    else:
        print(plan.sentence)
        say("nothing was changed" if dry_run else f"done; `crosscut undo {id}` takes it back")


def _when(change: "Change") -> datetime:
    return datetime.fromtimestamp(change.time // 10**6).astimezone()


def _record(change: "Change") -> dict[str, object]:
    fields = {name: value for name, value in asdict(change).items() if name not in ("uid", "renames")}
    return fields | {"time": _when(change).isoformat()}
