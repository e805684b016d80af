"""`status` and `segments`."""

from collections import Counter
from dataclasses import asdict
from typing import Annotated

import typer

from crosscut.base.errors import REPAIR
from crosscut.base.strings import counted, printable
from crosscut.domain.spans import clock
from crosscut.domain.transcript_choice import source_lines
from crosscut_cli import options
from crosscut_cli.cataloguing import Where, conditions, print_titled_table
from crosscut_cli.output import print_json, print_json_list, print_table, say, write_text
from crosscut_cli.training import describe_model

app = typer.Typer()


@app.command()
def status(folder: options.Folder = options.DATA, as_json: options.Json = False, where: Where = None) -> None:
    """What is there, what failed and why."""
    from crosscut.domain.metadata import fields_record

    collection = options.reading(folder)
    unfinished = collection.storage.unfinished_removals()  # first, since it names a lost manifest or catalog
    videos, manifest = collection.status(), collection.models.manifest()
    notes: list[str] = []
    if wanted := conditions(where):
        matching = set(collection.fields.matching(wanted, notes))
        videos = [video for video in videos if video.name in matching and video.duration is not None]
    for note in notes:
        say(note)
    removed = sorted(collection.videos.removed())
    recognisers = collection.videos.recognisers()
    weights, outdated = collection.videos.weights(), collection.videos.outdated()
    channels = collection.vectors.statuses()
    if as_json:
        recognised = {video: asdict(made_by) for video, made_by in recognisers.items()}
        fields = collection.fields.all()
        print_json(
            {
                "videos": [
                    asdict(video)
                    | {"recogniser": recognised.get(video.name), "fields": fields_record(fields.get(video.name, {}))}
                    for video in videos
                ],
                "removed": removed,
                "unfinished_removals": unfinished,
                "recogniser": manifest.recogniser,
                "screen_text": manifest.screen_text,
                "models": {name: asdict(record.learnt) for name, record in manifest.models.items()},
                "weights": [asdict(one) for one in weights],
                "channels": [asdict(one) for one in channels],
                "out_of_date": [asdict(one) for one in outdated],
            }
        )
        return
    print_titled_table(
        ["video", "state", "length", "path", "reason"],
        ((v.name, v.state, clock(v.duration) if v.duration else "", v.path or "", v.reason or "") for v in videos),
        [video.name for video in videos],
        collection.fields.titles(),
    )
    sources = [(v.name, line) for v in videos for line in (*source_lines(v.audio, v.transcripts), *v.passed_over)]
    if sources:
        print()
        print_table(["video", "sound and transcripts"], sources)
    if names := collection.fields.names():
        say(f"catalogue fields: {', '.join(names)}")
    for name in manifest.models:
        say(f"model {name}: {describe_model(collection, name)}")
    for channel in channels:
        say(printable(str(channel)))
    for name, count in Counter(made_by.name for made_by in recognisers.values()).items():
        say(f"recognised by {printable(name)}: {counted(count, 'video')}")
    if (read := sum(video.has_screen_text for video in videos)) or manifest.screen_text:
        is_off = "" if manifest.screen_text else ", but switched off: `crosscut ingest --screen-text` brings it back"
        say(f"text on screen: read in {counted(read, 'video')}{is_off}")
    for needed in weights:
        if needed.fix:
            say(f"{needed}: {needed.fix}")
    for results in outdated:
        say(f"{results}: {results.fix}")
    if removed:
        say(f"removed: {', '.join(removed)}")
    if unfinished:
        say(f"the removal of {', '.join(unfinished)} has not finished: wait for it, or {REPAIR}")


@app.command()
def segments(
    video: Annotated[str | None, typer.Argument(help="Only this video's.")] = None,
    folder: options.Folder = options.DATA,
    model: options.ModelName = "default",
    as_json: options.Json = False,
    as_csv: options.Csv = False,
) -> None:
    """List the segments, with their words and where those came from."""
    from crosscut.formats.results import csv_text, segment_record

    found = options.reading(folder).segments(video, model)
    if as_json:
        print_json_list(map(segment_record, found))
    elif as_csv:
        write_text(csv_text(list(map(segment_record, found))), None)
    else:
        print_table(
            ["video", "time", "speech", "visual", "words from", "says"],
            ((s.span.video, s.span.times, s.speech, s.visual, s.origin, s.text) for s in found),
        )
