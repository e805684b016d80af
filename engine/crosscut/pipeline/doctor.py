"""Checks a collection and the machine, and names the fix for each problem."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from crosscut.analysis.opening import open_video
from crosscut.analysis.results import Entry
from crosscut.encoders.names import ENGLISH, source_of
from crosscut.errors import REPAIR, DamagedError
from crosscut.findings import Finding, checked
from crosscut.gpu.diagnosis import check_gpu
from crosscut.hub import cached_model
from crosscut.pipeline.encoders import stored_keys
from crosscut.settings import DEFAULT_MODEL, ModelSettings
from crosscut.speech.recogniser import CPU_RECOGNISER
from crosscut.status import video_statuses
from crosscut.store.captions import Captions
from crosscut.store.folder import Folder
from crosscut.store.manifest import FORMAT, Manifest, ModelRecord, read_manifest
from crosscut.store.model import Model
from crosscut.text import printable
from crosscut.writer import Writer

_LEAST_FREE = 2**30
_FIXES = {
    "offline": "mount its disk, or run `crosscut relink FOLDER`",
    "partial": "mend the file or its transcript, and run `crosscut ingest` again",
    "failed": "replace or delete the file, and run `crosscut ingest` again",
}


def examine(store: Writer) -> Iterator[Finding]:
    manifest, folder = Manifest(), store.folder
    if not folder.is_collection():
        yield Finding("collection", f"none at {printable(folder.root)} yet; `crosscut ingest FOLDER` makes one")
    else:
        basics = [
            checked("collection", lambda: read_manifest(folder), f"format {FORMAT}, at {printable(folder.root)}"),
            checked("collection", lambda: store.people.database.check(), "people.sqlite is intact"),
            checked("collection", lambda: store.catalog.database.check(), "catalog.sqlite is intact"),
        ]
        yield from basics
        if not any(finding.fix for finding in basics):
            manifest = read_manifest(folder)
            yield from check_published(folder, manifest)
            yield from check_videos(store, manifest)
    yield from check_pretrained(manifest)
    yield check_disk(folder.root)
    yield from check_gpu()


def check_videos(store: Writer, manifest: Manifest) -> Iterator[Finding]:
    model = None
    with suppress(DamagedError, KeyError):
        model = Model(store.folder, manifest.models[DEFAULT_MODEL])
    listings = store.catalog.listings()
    videos = list(video_statuses(store.catalog, model, store.people.identities.removed()))
    yield Finding("videos", f"{sum(video.state == 'ready' for video in videos):,} of {len(videos):,} are ready")
    for video in videos:
        entry = listings[video.name].entry if video.duration else None
        if entry and (damaged := list(damaged_stages(store.folder, manifest, entry))):
            fix = "import its features again" if entry.imported else REPAIR
            fix += ", once its file can be reached" if video.state == "offline" else ""
            yield Finding("videos", f"{video.name}: {printable(damaged[0])} is damaged or missing", fix)
        elif video.state != "ready" and (model or not entry):
            yield Finding("videos", f"{video.name} is {video.state}: {video.reason}", _FIXES[video.state])
    if manifest.wanted != {name: record.learnt.settings for name, record in manifest.models.items()} and listings:
        yield Finding("collection", "a training run has not finished", f"wait for it, or {REPAIR}")


def damaged_stages(folder: Folder, manifest: Manifest, entry: Entry) -> Iterator[Path]:
    video, names = open_video(folder, entry), list(entry.stages.values())
    for record in manifest.models.values():
        for keys in stored_keys(record.learnt):
            names += video.vector_stages(keys).values()
    for name in dict.fromkeys(names):
        try:
            video.stages.check(name)
        except DamagedError:
            yield video.stages.path(name)


def check_published(folder: Folder, manifest: Manifest) -> Iterator[Finding]:
    def read_all(record: ModelRecord) -> None:
        for file, seal in record.seals.items():
            seal.check(folder.models / record.folder / file, thorough=True)

    for name, record in manifest.models.items():
        yield checked("collection", partial(read_all, record), f"the files of model {name} are intact")
    for name, searcher in manifest.searchers.items():
        finding = checked(
            "collection", partial(searcher.seal.check, folder.searchers / searcher.file, True), f"{name} is intact"
        )
        yield replace(finding, fix=finding.fix and "run `crosscut train-search` again")
    if folder.captions.exists():
        yield checked("collection", lambda: Captions(folder).database.check(), "captions.sqlite is intact")


def check_pretrained(manifest: Manifest) -> Iterator[Finding]:
    imported = manifest.models and not manifest.recogniser  # and so needs only the encoders that were named
    names = [] if imported else [manifest.recogniser or CPU_RECOGNISER]
    for settings in manifest.wanted.values() or [ModelSettings()]:
        names += [settings.text_encoder or ("" if imported else ENGLISH), settings.visual_encoder]
    for name in dict.fromkeys(filter(None, map(source_of, names))):
        if Path(name).is_file() or cached_model(name):
            yield Finding("models", f"{name} is at hand")
        elif Path(name).is_absolute():
            yield Finding("models", f"{name} is gone", "put it back, or name another with `crosscut train`")
        else:
            yield Finding("models", f"{name} is not cached", f"ingest downloads it; or run `hf download {name}`")


def check_disk(root: Path) -> Finding:
    place = next(path for path in (root, *root.parents) if path.exists())
    free = shutil.disk_usage(place).free
    message = f"{free / 2**30:.1f} GiB free at {printable(place)}"
    if not os.access(place, os.W_OK):
        return Finding("disk", f"you cannot write to {printable(place)}", "its owner can run `ingest --shared`")
    return Finding("disk", message, "free some space, or move the collection" if free < _LEAST_FREE else None)
