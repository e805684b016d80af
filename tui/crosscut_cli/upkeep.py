"""`relink`, `remove` and `doctor`."""

import locale
import os
import shutil
import sys
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from crosscut.base.errors import CrosscutError
from crosscut.base.strings import counted, printable
from crosscut_cli import options
from crosscut_cli.output import print_json_list, say

if TYPE_CHECKING:
    from crosscut.domain.findings import Finding

app = typer.Typer()


@app.command()
def relink(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Where the videos are now.")],
    folder: options.Folder = options.DATA,
) -> None:
    """Find moved or renamed videos by their content. Nothing is recomputed."""
    collection = options.open_with_progress(folder)
    moved = collection.relink(paths)
    for name, path in moved:
        print(f"{name}\t{printable(path)}")
    offline = [video.name for video in collection.status() if video.state == "offline"]
    outcome = f"relinked {counted(len(moved), 'file')}" if moved else "no video is in a new place there"
    say(outcome + (f"; still offline: {', '.join(offline)}" if offline else ""))


@app.command()
def remove(
    videos: Annotated[list[str], typer.Argument(metavar="VIDEO...", help="Names, as `status` lists them.")],
    folder: options.Folder = options.DATA,
    device: options.Device = "auto",
) -> None:
    """Purge videos' words, frames and vectors. Their judgments and their own files stay."""
    collection = options.open_with_progress(folder, device)
    collection.remove([collection.videos.name_of(video) for video in videos])
    say(f"removed {counted(len(set(videos)), 'video')}; `crosscut ingest --restore PATH` brings one back")


@app.command()
def doctor(
    fix: Annotated[bool, typer.Option("--fix", help="First make again whatever is damaged.")] = False,
    gpu: Annotated[
        bool, typer.Option("--gpu", help="Instead, run every CUDA path, compare it with the CPU and time it.")
    ] = False,
    folder: options.Folder = options.DATA,
    as_json: options.Json = False,
) -> int:
    """Check the collection, models, disk, GPU and terminal, and name the fix for each problem."""
    if fix and gpu:
        raise CrosscutError("--fix mends a collection and --gpu checks the GPU: run them one after the other")
    findings = []
    for finding in _gpu_findings() if gpu else _findings(folder, fix):
        findings.append(finding)
        if not as_json:
            print(printable(f"{_verdict(finding):<8}{finding.area:<11}{finding.message}"), flush=True)
            if finding.fix:
                print(printable(f"{'':<19}fix: {finding.fix}"))
    if as_json:
        print_json_list(map(asdict, findings))
    return 1 if any(finding.fix for finding in findings) else 0


def _verdict(finding: "Finding") -> str:
    from crosscut.gpu.diagnosis import NotRun

    if finding.fix:
        return "PROBLEM"
    return "not run" if isinstance(finding, NotRun) else "ok"


def _findings(folder: Path, fix: bool) -> list["Finding"]:
    from crosscut.api.installation import check_hnswlib

    if (installed := check_hnswlib()).fix:  # the other checks would load hnswlib, and be killed by it
        return [installed]
    collection = options.open_with_progress(folder)
    if fix:
        try:
            collection.repair()
        except CrosscutError as error:
            say(f"not all could be mended: {error}")
    return [*collection.doctor(), installed, *_terminal()]


def _gpu_findings() -> Iterator["Finding"]:
    from crosscut.gpu.diagnosis import check_cuda_paths

    return check_cuda_paths()


def _terminal() -> Iterator["Finding"]:
    from crosscut.domain.findings import Finding

    if not sys.stdout.isatty():
        yield Finding("terminal", "not checked, since the output is not a terminal")
        return
    size, term = shutil.get_terminal_size(), os.environ.get("TERM", "")
    small = size.columns < 80 or size.lines < 24
    yield Finding("terminal", f"{size.columns}x{size.lines}", "make it 80x24 or larger" if small else None)
    if os.environ.get("COLORTERM") in ("truecolor", "24bit"):
        yield Finding("terminal", "full colour")
    elif "256" in term:
        yield Finding("terminal", "256 colours; if it can show more, export COLORTERM=truecolor")
    else:
        yield Finding("terminal", f"TERM={term} has too few colours for pictures", "export TERM=xterm-256color")
    encoding = locale.getencoding()
    yield Finding("terminal", encoding, None if encoding.upper() == "UTF-8" else "export LANG=C.UTF-8")
