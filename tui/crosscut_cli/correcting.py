"""The command `correct`. Like the other changes that can be undone, it does not ask for confirmation."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from crosscut.base.errors import CrosscutError
from crosscut.base.strings import counted
from crosscut.domain.spans import clock
from crosscut_cli import options
from crosscut_cli.output import print_json, print_json_list, print_table, say

if TYPE_CHECKING:
    from crosscut.api.corrections import Corrections, ListedCorrection, Replacement

app = typer.Typer()


@app.command()
def correct(
    old: Annotated[str | None, typer.Argument(metavar="OLD", help="Whole words. Put a phrase in quotes.")] = None,
    new: Annotated[str | None, typer.Argument(metavar="NEW", help="What was really said; '' deletes.")] = None,
    video: Annotated[str | None, typer.Option("--video", metavar="VIDEO", help="Only in this video.")] = None,
    at: Annotated[str | None, typer.Option(metavar="TIME", help="Only the one place at this time.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what would change, and change nothing.")] = False,
    listing: Annotated[bool, typer.Option("--list", help="List the corrections that have been made.")] = False,
    later: Annotated[bool, typer.Option("--later", help="Leave the vectors to a later --finish.")] = False,
    finish: Annotated[bool, typer.Option("--finish", help="Make the vectors that saved corrections lack.")] = False,
    device: options.Device = "auto",
    folder: options.Folder = options.DATA,
    as_json: options.Json = False,
) -> None:
    """Replace said words everywhere, in one video or in one place. `crosscut undo` takes it back."""
    collection = options.open_with_progress(folder, device)
    corrections, collection.storage.finishes_corrections = collection.corrections, not later
    if listing or finish:
        if old is not None or at is not None or dry_run or later or (finish and (listing or video)):
            raise CrosscutError("--list takes only --video, and --finish stands alone")
        if listing:
            _list(corrections, video, as_json)
        else:
            _finish(corrections)
        return
    if old is None or new is None:
        raise CrosscutError("give the OLD words and the NEW ones, as in `crosscut correct Andy ANDI`; '' deletes")
    plan = corrections.plan(old, new, video=video, at=at)
    if not as_json:
        print_table(["video", "time", "change"], map(_row, plan.replacements))
        say(plan.sentence)
    for note in plan.notes:
        say(note)
    id = None if dry_run else corrections.apply(plan).id
    if as_json:
        places = [asdict(one) for one in plan.replacements]
        print_json({"id": id, "summary": plan.summary, "effect": plan.effect, "places": places})
    else:
        say("nothing was changed" if dry_run else f"done; `crosscut undo {id}` takes it back")


def _row(one: "Replacement") -> list[str]:
    return [one.video, clock(one.start), f"{one.before}[{one.old} → {one.new}]{one.after}"]


def _list(corrections: "Corrections", video: str | None, as_json: bool) -> None:
    listed = corrections.all(video)
    if as_json:
        print_json_list(map(asdict, listed))
    elif listed:
        print_table(["change", "video", "at", "old", "new", "places"], map(_listed_row, listed))
    else:
        say("there are no corrections")


def _listed_row(one: "ListedCorrection") -> list[object]:
    places = str(one.places)
    if one.places_now is None:
        places += " (the video is not in the collection)"
    elif one.places_now != one.places:
        places += f" ({one.places_now} in the present words)"
    at = "all" if one.at is None else clock(one.at)
    return [one.change or "", one.video, at, one.old, one.new or "(deleted)", places]


def _finish(corrections: "Corrections") -> None:
    if videos := corrections.unfinished():
        corrections.finish()
    say(f"finished the corrections of {counted(len(videos), 'video')}" if videos else "every correction is finished")
