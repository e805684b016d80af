"""The subcommands of `export`."""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from crosscut.base.errors import CrosscutError
from crosscut.base.strings import printable
from crosscut.domain.spans import Span
from crosscut_cli import options
from crosscut_cli.extending import LabelsName, write_label_qrels
from crosscut_cli.output import say, write_text, writing_to
from crosscut_cli.recipes import export_recipe
from crosscut_cli.selecting import Bin, Handles, export_select_clips, export_selects
from crosscut_cli.transcripts import export_transcript
from crosscut_cli.trec_files import write_trec_qrels

app = typer.Typer()


@app.command()
def qrels(
    assessor: Annotated[str | None, typer.Option(metavar="NAME", help="Only this assessor's grades.")] = None,
    labels: LabelsName = None,
    shots: Annotated[bool, typer.Option("--shots", help="TREC qrels, of the targets that are shots.")] = False,
    trec: Annotated[bool, typer.Option("--trec", help="TREC qrels of spans, to go with `--run FILE --trec`.")] = False,
    topics: Annotated[bool, typer.Option("--topics", help="With --trec: the topics, not the anchors.")] = False,
    rerank: Annotated[bool, typer.Option("--rerank", help="With --trec: for runs that were made so.")] = False,
    output: options.Output = None,
    folder: options.Folder = options.DATA,
) -> None:
    """The grades, as linking qrels."""
    from crosscut.evaluation.grades import MERGING_RULE
    from crosscut.formats.qrels import qrels_lines

    if labels and (assessor or shots):
        raise CrosscutError("--labels does not go with --assessor or --shots")
    if labels:
        write_label_qrels(options.reading(folder), labels, topics, trec, rerank, output)
        return
    if (trec and shots) or (not trec and (topics or rerank)):
        raise CrosscutError("--topics and --rerank go with --trec, and --shots does not")
    collection = options.open_with_progress(folder) if shots else options.reading(folder)
    if trec:
        write_trec_qrels(collection, topics, assessor, rerank, output)
        return
    lines = qrels_lines((collection.exchange.shot_qrels if shots else collection.exchange.qrels)(assessor))
    write_text("".join(f"{line}\n" for line in lines), output)
    if not lines:
        unsure = any(one.grade is not None and assessor in (None, one.assessor) for one in collection.judgments())
        say("all the grades are unsure, and those are left out" if unsure else "there are no grades yet")
    elif assessor:
        say("unsure grades are left out")
    else:
        say(MERGING_RULE)


@app.command()
def judgments(output: options.Output = None, folder: options.Folder = options.DATA) -> None:
    """All that people made, with its history, as JSON."""
    write_text(options.reading(folder).exchange.export_judgments(), output)


@app.command()
def anchors(output: options.Output = None, folder: options.Folder = options.DATA) -> None:
    """The anchors that were made, imported or judged, as XML."""
    write_text(options.reading(folder).exchange.export_anchors(), output)


@app.command()
def topics(output: options.Output = None, folder: options.Folder = options.DATA) -> None:
    """The topics that were saved, imported or judged."""
    write_text("".join(f"{topic.id}\t{topic.text}\n" for topic in options.reading(folder).queries.topics()), output)


@app.command()
def captions(output: options.Output = None, folder: options.Folder = options.DATA) -> None:
    """The captions, with where each came from, as JSON Lines."""
    records = (
        asdict(one.span) | {"caption": one.text, "origin": one.origin} for one in options.reading(folder).captions()
    )
    write_text("".join(json.dumps(record) + "\n" for record in records), output)


@app.command()
def features(
    model: options.ModelName = "default", output: options.Output = None, folder: options.Folder = options.DATA
) -> None:
    """Each segment's speech and visual vectors, as .npz."""
    if output is None and sys.stdout.isatty():
        raise CrosscutError("features are not text: give -o FILE.npz")
    with writing_to(output) as file:
        options.reading(folder).exchange.export_features(file, model)


@app.command()
def clips(
    spans: Annotated[list[str] | None, typer.Argument(metavar="[VIDEO START END]...", help="Spans.")] = None,
    anchors: Annotated[bool, typer.Option("--anchors", help="Every stored anchor.")] = False,
    relevant: Annotated[bool, typer.Option("--relevant", help="Every target that was graded relevant.")] = False,
    selects: Annotated[bool, typer.Option("--selects", help="Every select, each under its name.")] = False,
    bin: Bin = None,
    handles: Handles = "",
    numbered: Annotated[bool, typer.Option("--numbered", help="Begin each select's name with its place.")] = False,
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="PATH", help="A folder, or FILE.mp4 for one span.")
    ] = Path("clips"),
    folder: options.Folder = options.DATA,
) -> int:
    """Spans of the videos, as MP4 files. Prints each file's path."""
    if selects or bin is not None:
        if spans or anchors or relevant:
            raise CrosscutError("export the selects' clips by themselves, without other spans")
        return _exit_status(*export_select_clips(options.open_with_progress(folder), output, bin, handles, numbered))
    if handles or numbered:
        raise CrosscutError(f"{'--handles' if handles else '--numbered'} is for selects: give --selects or --bin")
    words, collection = spans or [], options.reading(folder)
    if len(words) % 3:
        raise CrosscutError("give VIDEO START END for each span")
    triples = zip(words[::3], words[1::3], words[2::3], strict=True)
    chosen = [collection.queries.span(video, start, end) for video, start, end in triples]
    if anchors:
        chosen += [anchor.span for anchor in collection.queries.anchors()]
    if relevant:
        grades = collection.exchange.qrels()
        chosen += [qrel.target for qrel in grades if qrel.grade > 0 and isinstance(qrel.target, Span)]
    chosen = list(dict.fromkeys(chosen))
    if not chosen:
        raise CrosscutError("no spans were chosen: give VIDEO START END, --anchors, --relevant or --selects")
    if output.suffix.lower() == ".mp4" and len(chosen) > 1:
        raise CrosscutError("several spans need a folder, not one MP4 file")
    failures = []
    for span in chosen:
        try:
            print(printable(collection.exchange.export_clip(span, output)))
        except CrosscutError as error:
            failures.append(f"{span}: {error}")
    return _exit_status(len(chosen), failures)


def _exit_status(clips: int, failures: list[str]) -> int:
    if len(failures) == clips:
        raise CrosscutError(failures[0])
    for failure in failures:
        say(f"failed: {failure}")
    return 1 if failures else 0


app.command("selects")(export_selects)
app.command("recipe")(export_recipe)
app.command("transcript")(export_transcript)
