"""The command `import catalogue`, and what the other commands need to filter by fields and to show titles."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from crosscut.base.strings import counted
from crosscut_cli import options
from crosscut_cli.output import print_json, print_table, say

if TYPE_CHECKING:
    from crosscut import Collection, Recipe
    from crosscut.api.catalogue_import import CatalogueReport

Where = Annotated[
    list[str] | None,
    typer.Option(metavar="CONDITIONS", help="Only videos whose catalogue fields fit, as in 'series=sport date>=2018'."),
]
_MOST_LISTED = 10
_LONGEST_TITLE = 40  # columns, in a table that has words to show as well


def import_catalogue(
    paths: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="Spreadsheets, .info.json or PBCore, or folders of them.")
    ],
    key: Annotated[str | None, typer.Option(metavar="COLUMN", help="The column that names the videos.")] = None,
    dates: Annotated[Literal["dmy", "mdy", "ymd"] | None, typer.Option(help="How to read 01/02/2024.")] = None,
    decimal: Annotated[Literal["point", "comma"] | None, typer.Option(help="The decimal mark, as in 1,200.")] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Remove every field that these files lack.")] = False,
    folder: options.Folder = options.DATA,
    as_json: options.Json = False,
) -> int:
    """Take the videos' titles, dates and other fields from the archive's catalogue."""
    fields = options.open_with_progress(folder).fields
    report = fields.import_catalogue(paths, key=key, dates=dates, decimal=decimal, replace=replace)
    if as_json:
        print_json(asdict(report))
    _describe(report)
    return 1 if report.ambiguous or report.conflicting else 0


def _describe(report: "CatalogueReport") -> None:
    from crosscut.base.wording import listed

    for heading, lines in (
        (f"{counted(len(report.unmatched), 'row')} matched no video", report.unmatched),
        (f"left out {counted(len(report.ambiguous), 'ambiguous row')}: give each a longer path", report.ambiguous),
        (f"left out {counted(len(report.conflicting), 'video')} whose duplicate rows disagree", report.conflicting),
        (f"joined the duplicate rows of {counted(len(report.repeated), 'video')}", report.repeated),
    ):
        if lines:
            say(f"{heading}:")
            for line in lines[:_MOST_LISTED]:
                say(f"  {line}")
            if more := len(lines[_MOST_LISTED:]):
                say(f"  and {more:,} more, which --json lists")
    if report.without_record:
        say(f"no row for {counted(len(report.without_record), 'video')}: {listed(report.without_record)}")
    what = f"the fields of {counted(len(report.videos), 'video')} ({listed(report.fields, 2 * _MOST_LISTED)})"
    if report.effect:
        say(f"imported {what}")
        say(f"this {report.effect}; `crosscut undo` takes that back")
    else:
        say(f"nothing changed: {what} are here already")


def conditions(where: Sequence[str] | None) -> str:
    """Joins the texts of several `--where` options. Each is checked alone, so that none can complete another."""
    if not where:
        return ""
    from crosscut.text.where_syntax import parse_where

    return " ".join(text.strip() for text in where if parse_where(text))


def narrowed(collection: "Collection", recipe: "Recipe", where: Sequence[str] | None) -> "Recipe":
    """Adds `--where` to the recipe's own conditions, and refuses a mistake in them before any model is loaded."""
    if recipe.where or where:
        recipe = replace(recipe, where=conditions([recipe.where, *(where or ())]))
        collection.fields.check(recipe.where)
    return recipe


def print_titled_table(
    header: Sequence[str], rows: Iterable[Sequence[object]], videos: Sequence[str], titles: Mapping[str, str]
) -> None:
    """Prints a table, with a column of titles after `video` if any of its rows' `videos` has one."""
    if not any(video in titles for video in videos):
        print_table(header, rows)
        return
    from rich.cells import cell_len, set_cell_size

    def shortened(title: str) -> str:
        return set_cell_size(title, _LONGEST_TITLE - 1) + "…" if cell_len(title) > _LONGEST_TITLE else title

    at = header.index("video") + 1
    titled = ([*row[:at], shortened(titles.get(video, "")), *row[at:]] for row, video in zip(rows, videos, strict=True))
    print_table([*header[:at], "title", *header[at:]], titled)
