"""The command `link`."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from crosscut.base.errors import CrosscutError
from crosscut.base.strings import counted, printable
from crosscut.domain.corrections import CORRECTED
from crosscut.domain.judging import Anchor
from crosscut_cli import options
from crosscut_cli.cataloguing import Where, narrowed, print_titled_table
from crosscut_cli.explaining import FindMatches, cross_matches, explained_hits, explained_ranking, print_matches
from crosscut_cli.output import (
    print_json_list,
    provenance_file,
    require_run_writable,
    say,
    write_text,
    writing_to,
)
from crosscut_cli.recipes import ListsSettings, Settings, adjusted
from crosscut_cli.trec_files import TrecRun, require_run_alone, write_trec_run

if TYPE_CHECKING:
    from crosscut import Collection, Recipe
    from crosscut.domain.hits import Ranking
    from crosscut.domain.segments import Segment

app = typer.Typer()
Linked = Iterable[tuple[Anchor, "Ranking"]]


@app.command(cls=ListsSettings)
def link(
    span: Annotated[list[str] | None, typer.Argument(metavar="[VIDEO START END]", help="The anchor.")] = None,
    anchors: Annotated[Path | None, typer.Option(metavar="FILE", help="Link each anchor of an XML file.")] = None,
    seconds: options.Seconds = False,
    everything: Annotated[bool, typer.Option("--all", help="Every segment is an anchor.")] = False,
    stored: Annotated[bool, typer.Option("--stored", help="The anchors that were made, imported or judged.")] = False,
    labels: Annotated[str | None, typer.Option(metavar="NAME", help="The anchors of these imported labels.")] = None,
    k: Annotated[int, typer.Option("-k", min=1, help="Targets for each anchor.")] = 10,
    recipe_name: Annotated[str, typer.Option("--recipe", metavar="NAME", help="How to rank.")] = "default",
    settings: Settings = None,
    where: Where = None,
    rerank: Annotated[bool, typer.Option("--rerank", help="Rank only each anchor's judged spans.")] = False,
    run: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a linking run.")] = None,
    trec: TrecRun = False,
    save: Annotated[str | None, typer.Option(metavar="NAME", help="Keep the span as an anchor with this name.")] = None,
    explain: Annotated[
        bool | None,
        typer.Option(
            "--explain/--no-explain",
            help="Give the sentence and the frame that matched; on for one anchor, except in CSV.",
        ),
    ] = None,
    assessor: options.AssessorName = None,
    device: options.ScanDevice = "cpu",
    folder: options.Folder = options.DATA,
    as_json: options.Json = False,
    as_csv: options.Csv = False,
) -> int:
    """Rank targets for an anchor. Times are seconds (83.5) or a clock (1:23.5)."""
    from crosscut.formats.results import csv_text

    if sum(map(bool, (span, anchors, everything, stored, labels))) != 1 or (span and len(span) != 3):
        raise CrosscutError("give VIDEO START END, or one of --anchors FILE, --all, --stored and --labels NAME")
    if labels and rerank:
        raise CrosscutError("--rerank ranks what assessors judged, so it does not go with --labels")
    if seconds and not anchors:
        raise CrosscutError("--seconds goes with --anchors FILE")
    if save is not None and not span:
        raise CrosscutError("--save goes with VIDEO START END")
    require_run_alone(trec, run, as_json or as_csv)
    require_run_writable(run)
    collection = options.open_with_progress(folder, device) if anchors else options.reading(folder, device)
    recipe = narrowed(collection, adjusted(collection, recipe_name, settings), where)
    if anchors:
        wanted = collection.exchange.read_anchors(anchors, seconds)
    elif labels:
        wanted = [one for one in collection.labels.judged(labels) if isinstance(one, Anchor)]
    else:
        wanted = _anchors(collection, recipe, span, everything)
    if save is not None:
        wanted = [collection.make_anchor(wanted[0].span, save)]
        say(f"saved the anchor {wanted[0].name or wanted[0].id}")
    usable = collection.queries.usable(wanted) if anchors or stored else wanted
    if not usable:
        raise CrosscutError("no anchor lies in a video of this collection")
    if lost := sorted({anchor.id for anchor in wanted} - {anchor.id for anchor in usable}):
        say(f"left out {counted(len(lost), 'anchor')} outside this collection's videos: {', '.join(lost)}")
    if run and trec:
        write_trec_run(collection, recipe, usable, k, rerank, assessor, run, labels)
        return 1 if lost else 0
    if rerank:
        rankings: Iterable[Ranking] = collection.study.reranked(usable, recipe, k, assessor)
    else:
        rankings = collection.links(usable, k, recipe, assessor)
    linked: Linked = _with_notes(zip(usable, rankings, strict=True))
    if run:
        if as_json or as_csv:
            linked = list(linked)  # it is read twice
        _write_run(collection, recipe, linked, run)
    is_explained = bool(span) and not as_csv if explain is None else explain
    matched = partial(cross_matches, collection) if is_explained else None
    if as_json:
        print_json_list(explained_ranking(*pair, matched) for pair in linked)
    elif as_csv:
        write_text(csv_text([record for pair in linked for record in explained_hits(*pair, matched)]), None)
    elif not run:
        _print_rankings(linked, matched, collection.storage.user_data.fields.titles())
    return 1 if lost else 0


def _anchors(collection: "Collection", recipe: "Recipe", span: Sequence[str] | None, everything: bool) -> list[Anchor]:
    if span:
        return [collection.queries.anchor_at(collection.queries.span(*span))]
    if everything:
        return collection.queries.segment_anchors(recipe.model)
    return collection.queries.anchors()


def _with_notes(linked: Linked) -> Iterator[tuple[Anchor, "Ranking"]]:
    """Passes the rankings on, and prints each distinct note once as it comes."""
    said: set[str] = set()
    for anchor, ranking in linked:
        for note in ranking.notes:
            if note not in said:
                said.add(note)
                say(f"{note}; ranked by {ranking.basis}")
        yield anchor, ranking


def _print_rankings(linked: Linked, matched: FindMatches | None, titles: Mapping[str, str]) -> None:
    for number, (anchor, ranking) in enumerate(linked):
        if number:
            print()
        print(printable(f"{anchor.span}, by {ranking.basis}"))
        rows = (
            (
                hit.rank,
                f"{hit.score:.3f}",
                hit.strength,
                hit.span.video,
                hit.span.times,
                _words_of(hit.segment),
            )
            for hit in ranking.hits
        )
        videos = [hit.span.video for hit in ranking.hits]
        print_titled_table(["#", "score", "match", "video", "time", "says"], rows, videos, titles)
        if matched:
            print_matches(ranking, matched)


def _write_run(collection: "Collection", recipe: "Recipe", linked: Linked, path: Path) -> None:
    from crosscut.formats.runs import Result, run_lines

    dropped = empty = 0
    with writing_to(path) as file:
        for anchor, ranking in linked:
            results = [Result(hit.span, hit.score) for hit in ranking.hits]
            lines = run_lines(anchor.id, results, f"crosscut-{recipe.name}", anchor.span)
            file.write("".join(f"{line}\n" for line in lines).encode())
            dropped += len(results) - len(lines)
            empty += not lines
    if path.is_file():
        write_text(collection.study.provenance(recipe), provenance_file(path))
    if empty:
        say(f"the run has no target for {counted(empty, 'anchor')}, which scorers leave out of their means")
    if dropped:
        say(f"left out {counted(dropped, 'target')} that a run may not hold: under 10 s long, or overlapping")


def _words_of(segment: "Segment") -> str:
    if segment.origin.endswith(CORRECTED):
        return f"({CORRECTED}) {segment.text}"
    return segment.text or segment.without_words
