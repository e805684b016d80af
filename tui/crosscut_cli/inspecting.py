"""The command `inspect`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from crosscut.base.strings import counted, printable
from crosscut.domain.spans import clock
from crosscut.domain.transcript_choice import source_lines
from crosscut_cli import options
from crosscut_cli.output import print_json, print_table, say

if TYPE_CHECKING:
    from crosscut.api.inspection import MediaFile, TranscriptFile
    from crosscut.domain.media import Track
    from crosscut.domain.transcripts import Transcript

app = typer.Typer()


@app.command()
def inspect(
    file: Path,
    recording: Annotated[str | None, typer.Option(metavar="ID", help="Which recording of a CTM file.")] = None,
    listen: Annotated[bool, typer.Option("--listen", help="Check tracks and transcripts against the sound.")] = False,
    folder: options.Folder = options.DATA,
    as_json: options.Json = False,
) -> None:
    """Show what Crosscut reads in a media or transcript file. Only --listen loads a model."""
    from crosscut.api.inspection import MediaFile, inspect_file

    collection = options.open_with_progress(folder) if listen else options.reading(folder)
    found = inspect_file(file, recording, collection.storage, listen)
    if isinstance(found, MediaFile):
        _print_media(found, as_json)
    else:
        _print_transcript(found, as_json)


def _print_media(found: "MediaFile", as_json: bool) -> None:
    if as_json:
        encodings = {str(path): encoding for path, encoding in found.encodings.items()}
        sidecars = {"transcripts": found.transcripts, "encodings": encodings, "problems": found.problems}
        rate, timecode = found.probe.frame_rate, found.probe.timecode
        timing = {"frame_rate": rate and str(rate.exact), "timecode": timecode and str(timecode)}
        print_json(
            asdict(found.probe)
            | timing
            | sidecars
            | {"sources": asdict(found.sources), "passed_over": found.passed_over}
        )
        return
    probe, video = found.probe, found.probe.pictures
    rows = [
        ("length", clock(probe.duration) if probe.duration else "not stated"),
        ("pictures", f"{video.codec}, shown at {video.width}x{video.height}" if video else "none"),
    ]
    if probe.frame_rate:
        rows.append(("frame rate", str(probe.frame_rate)))
    if probe.timecode:
        rows.append(("timecode", str(probe.timecode)))
    for kind, tracks in (("audio", probe.audio), ("subtitles", probe.subtitles)):
        rows += [(f"{kind} {track.number}", _describe(track)) for track in tracks]
        if not tracks:
            rows.append((kind, "none"))
    for path in found.transcripts:
        encoding = f", read as {found.encodings[path]}" if path in found.encodings else ""
        rows.append(("transcript", printable(path) + encoding))
    rows += [("choice", line) for line in source_lines(found.sources.audio, found.sources.transcripts)]
    rows += [("passed over", reason) for reason in found.passed_over]
    print_table(["container", probe.container], rows + [("problem", problem) for problem in found.problems])
    if found.sources.basis == "collection":
        say("these are the choices that the collection made when it analysed the file")
    elif (
        found.sources.basis == "labels"
        and probe.audio
        and (len(probe.audio) > 1 or probe.subtitles or found.transcripts)
    ):
        say("the sound has not been heard: add --listen to choose as an ingest would")


def _describe(track: "Track") -> str:
    facts = [f"{track.codec} {track.language}" if track.language else track.codec]
    if track.title:
        facts.append(f'"{track.title}"')
    if track.default:
        facts.append("default")
    if track.role:
        facts.append(f"marked as {track.role}" + ("" if track.is_programme else ", so not the programme's speech"))
    return ", ".join(facts)


def _print_transcript(found: "TranscriptFile", as_json: bool) -> None:
    transcript = found.transcript
    if as_json:
        others = [{"text": other.text} | asdict(other) for other in found.other_languages]
        record = {"text": transcript.text, "recordings": found.recordings, "encoding": found.encoding}
        print_json(record | asdict(transcript) | {"other_languages": others})
        return
    timed = sum(len(cue.words) for cue in transcript.cues)
    facts = [transcript.format, counted(len(transcript.cues), "cue"), counted(timed, "timed word")]
    if len(found.recordings) > 1:
        facts.append(f"recordings {', '.join(found.recordings)}")
    if found.encoding:
        facts.append(f"read as {found.encoding}")
    print(printable(", ".join(facts)))
    _print_cues(transcript)
    for other in found.other_languages:
        print(f"\nanother language ({other.language or 'not named'}), {counted(len(other.cues), 'cue')}")
        _print_cues(other)


def _print_cues(transcript: "Transcript") -> None:
    rows = [(f"{cue.start:.2f}-{cue.end:.2f}", cue.text or "(not speech)") for cue in transcript.cues]
    print_table(["seconds", "text"], rows)
