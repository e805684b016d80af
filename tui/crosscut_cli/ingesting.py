"""`ingest`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from crosscut.base.errors import CrosscutError
from crosscut.base.strings import counted, printable
from crosscut_cli import options
from crosscut_cli.output import print_json_list, print_table, say
from crosscut_cli.training import describe_model

if TYPE_CHECKING:
    from crosscut import Collection
    from crosscut.domain.reports import IngestReport

app = typer.Typer()


@app.command()
def ingest(
    paths: Annotated[
        list[Path] | None, typer.Argument(metavar="PATH...", help="Videos, audio files or folders.")
    ] = None,
    folder: options.Folder = options.DATA,
    transcripts: Annotated[Path | None, typer.Option(metavar="DIR", help="Look for transcripts here too.")] = None,
    language: Annotated[str | None, typer.Option(metavar="CODE", help="The spoken language, or auto.")] = None,
    audio_track: Annotated[
        int | None, typer.Option(metavar="N", help="Counted from 1. With 0, the one with speech.")
    ] = None,
    use_transcript: Annotated[
        str | None, typer.Option(metavar="WHEN", help="Overrule the check of transcripts: always, never, or auto.")
    ] = None,
    recogniser: Annotated[
        str | None,
        typer.Option("--recogniser", "--recognizer", metavar="NAME", help="A Whisper model or folder."),
    ] = None,
    names: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Names that guide recognition, one a line. They are kept.")
    ] = None,
    text_encoder: options.TextEncoder = None,
    visual_encoder: options.VisualEncoder = None,
    seed: options.Seed = None,
    device: options.Device = "auto",
    ray: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Analyse on this Ray cluster, or `local`.")] = None,
    shared: options.Shared = False,
    restore: options.Restore = False,
    update: Annotated[
        bool, typer.Option("--update", help="Make again what is out of date. Without PATH, for every video.")
    ] = False,
    screen_text: Annotated[
        bool | None,
        typer.Option(
            "--screen-text/--no-screen-text",
            help="Also read names, titles and slides, in every video. The choice stays with the collection.",
        ),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would be done.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the dry run, or the status after, as JSON.")] = False,
) -> int:
    """Analyse, cut, train and index. A second run does only new work."""
    collection = options.open_with_progress(folder, device)
    if dry_run:
        steps = collection.writer.plan(
            paths or (),
            transcripts=transcripts,
            audio_track=audio_track,
            language=language,
            use_transcript=use_transcript,
            recogniser=recogniser,
            names=names,
            restore=restore,
            update=update,
            screen_text=screen_text,
        )
        if as_json:
            print_json_list({"path": step.path, "action": step.action, "reason": step.reason} for step in steps)
        else:
            print_table(["action", "file", "why"], ((step.action, step.path, step.reason) for step in steps))
        return 0
    report = collection.ingest(
        paths or (),
        transcripts=transcripts,
        language=language,
        use_transcript=use_transcript,
        audio_track=audio_track,
        recogniser=recogniser,
        names=names,
        shared=shared,
        ray=ray,
        restore=restore,
        update=update,
        screen_text=screen_text,
        text_encoder=text_encoder,
        visual_encoder=visual_encoder,
        seed=seed,
    )
    status = summarise(collection, report)
    if screen_text is False:
        say("text on screen is neither read nor searched; what was read is kept, and --screen-text brings it back")
    for outdated in collection.videos.outdated() if update else ():
        say(f"still {outdated}")
    if as_json:
        from crosscut_cli.listing import status as print_status

        print_status(folder, as_json=True)
    return status


def summarise(collection: "Collection", report: "IngestReport") -> int:
    """Returns the exit status."""
    if report.failed and not (report.added or report.updated or report.unchanged):
        (path, reason), more = report.failed[0], len(report.failed) - 1
        rest = f"; `crosscut status` lists {more} more" if more else ""
        raise CrosscutError(f"nothing could be read: {printable(path)}: {reason}{rest}")
    for state, files in (("partial", report.partial), ("failed", report.failed)):
        for path, reason in files:
            say(f"{state}: {printable(path)}: {reason}")
    if report.removed:
        say(f"left out, as removed earlier: {', '.join(report.removed)}; --restore brings them back")
    if report.other:
        say(f"passed over {counted(len(report.other), 'other file')}; --dry-run lists them")
    states = {"added": report.added, "updated": report.updated, "unchanged": report.unchanged}
    counts = {state: len(names) for state, names in states.items()} | {"failed": len(report.failed)}
    say(", ".join(f"{count:,} {state}" for state, count in counts.items() if count) or "nothing to do")
    if collection.models.manifest().models:
        say(describe_model(collection))
    return 1 if report.failed else 0
