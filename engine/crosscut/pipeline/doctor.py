"""Checks a collection and the machine, and names the fix for each problem. It changes nothing."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from crosscut.base.errors import REPAIR, CrosscutError, DamagedError
from crosscut.base.progress import Progress
from crosscut.base.strings import counted, printable
from crosscut.base.wording import listed
from crosscut.domain.analysis import VideoEntry
from crosscut.domain.findings import Finding, checked
from crosscut.domain.settings import DEFAULT_MODEL
from crosscut.gpu.diagnosis import check_gpu
from crosscut.index.corrected_rows import differing_videos
from crosscut.index.model import IndexedModel
from crosscut.pipeline.model_encoders import stored_keys
from crosscut.pipeline.purging import learnt_from
from crosscut.pipeline.recovery import read_only_session
from crosscut.pipeline.reuse_upkeep import check_reuse
from crosscut.pipeline.session import WriteSession
from crosscut.pipeline.status import TEXT_NOT_INDEXED, UNFINISHED, unfinished_removals, video_statuses
from crosscut.pipeline.vector_upkeep import check_vectors
from crosscut.pipeline.weight_checks import check_default_weights, check_weights
from crosscut.ranking.registry import Registry
from crosscut.store.caption_store import captions_were_made
from crosscut.store.folder import Folder
from crosscut.store.integrity import RESTORE_USER_DATA, check_database
from crosscut.store.manifest import FORMAT, Manifest, copies_of, load_manifest, read_manifest
from crosscut.store.videos.opening import open_video

_LEAST_FREE = 2**30
_FINISH = "wait for the ingest; if it was stopped, run {} again"
_FIXES = {
    "offline": "mount its disk, or run `crosscut relink FOLDER`",
    "partial": "mend the file or its transcript, and run `crosscut ingest` again",
    "failed": "replace or delete the file, and run `crosscut ingest` again",
}


def examine(folder: Folder) -> Iterator[Finding]:
    is_new = True
    if not folder.is_collection():
        yield Finding("collection", f"none at {printable(folder.root)} yet; `crosscut ingest FOLDER` makes one")
    else:
        yield checked("collection", lambda: read_manifest(folder), f"format {FORMAT}, at {printable(folder.root)}")
        yield (user_data := _check_sqlite(folder.user_data, RESTORE_USER_DATA))
        if folder.has_results():
            yield _check_sqlite(folder.catalog)
        try:
            with read_only_session(folder, Progress(), without_user_data=bool(user_data.fix)) as session:
                is_new = not (session.manifest.recogniser or session.manifest.models)
                yield from check_copies(session)
                yield from check_published(session)
                if not user_data.fix:
                    yield from check_vectors(session)
                yield from check_videos(session)
                yield from check_reuse(session)
                yield from check_unfinished(session)
                yield from check_weights(session)
        except CrosscutError as error:  # such as a file of a newer version
            yield Finding.of("collection", error)
    if is_new:
        yield from check_default_weights()
    yield from check_plugins()
    yield check_disk(folder.root)
    yield from check_gpu()


def _check_sqlite(path: Path, remedy: str = REPAIR) -> Finding:
    return checked("collection", lambda: check_database(path, remedy), f"{path.name} is intact")


def check_copies(session: WriteSession) -> Iterator[Finding]:
    """The files from which the manifest and the catalog are recovered. Format 1 had none."""
    folder, manifest = session.folder, session.manifest
    if not (manifest.revision and manifest.models):
        return
    findings = [checked("collection", partial(load_manifest, path), "") for path in copies_of(folder, manifest)]
    findings.append(_check_sqlite(folder.catalog_copy))
    yield from (finding for finding in findings if finding.fix)


def check_published(session: WriteSession) -> Iterator[Finding]:
    folder, manifest = session.folder, session.manifest
    for name, record in manifest.models.items():
        checks = (
            partial(checksum.check, folder.models / record.folder / f, True) for f, checksum in record.checksums.items()
        )
        problems = [finding for check in checks if (finding := checked("collection", check, "")).fix]
        yield from problems or [Finding("collection", f"the files of model {name} are intact")]
    for name, searcher in manifest.searchers.items():
        file = folder.searchers / searcher.file
        finding = checked("collection", partial(searcher.checksum.check, file, True), f"{name} is intact")
        yield replace(finding, fix=finding.fix and "run `crosscut train-search` again")
        if learnt_from(file) is None:
            yield Finding("collection", f"{printable(file.with_suffix('.json'))} is damaged or missing", REPAIR)
    if folder.captions.exists() or captions_were_made(session.user_data):
        yield _check_sqlite(folder.captions)


def check_videos(session: WriteSession) -> Iterator[Finding]:
    model = None
    with suppress(DamagedError, KeyError):
        model = IndexedModel(session.folder, session.manifest.models[DEFAULT_MODEL])
    listings = session.catalog.listings()
    videos = list(video_statuses(session.catalog, model, session.user_data.identities.removed()))
    yield Finding("videos", f"{sum(video.state == 'ready' for video in videos):,} of {len(videos):,} are ready")
    for video in videos:
        entry = listings[video.name].entry if video.duration else None
        if entry and (damaged := list(damaged_stages(session.folder, session.manifest, entry))):
            fix = REPAIR if entry.has_media else f"import its {'features' if entry.imported else 'transcript'} again"
            fix += ", once its file can be reached" if video.state == "offline" else ""
            files = ", ".join(map(printable, damaged))
            yield Finding("videos", f"{video.name}: {files} {'are' if damaged[1:] else 'is'} damaged or missing", fix)
        elif video.state != "ready" and (model or not entry):
            fix = _FINISH.format("`crosscut ingest`") if video.reason == UNFINISHED else _FIXES[video.state]
            yield Finding("videos", f"{video.name} is {video.state}: {video.reason}", fix)
    if waiting := sum(TEXT_NOT_INDEXED in (video.reason or "") for video in videos):
        message = f"the text on screen of {counted(waiting, 'video')} is read, but cannot be searched yet"
        yield Finding("videos", message, _FINISH.format("`crosscut ingest --screen-text`"))


def damaged_stages(folder: Folder, manifest: Manifest, entry: VideoEntry) -> Iterator[Path]:
    video, names = open_video(folder, entry), list(entry.stages.values())
    for record in manifest.models.values():
        for keys in stored_keys(record.learnt):
            names += video.vector_stages(keys).values()
    for name in dict.fromkeys(names):
        try:
            video.stages.check(name)
        except DamagedError:
            yield video.stages.path(name)


def check_unfinished(session: WriteSession) -> Iterator[Finding]:
    manifest = session.manifest
    if videos := unfinished_removals(session.catalog, manifest, session.user_data.identities.removed()):
        message = f"the removal of {', '.join(sorted(videos))} has not finished: files still hold its words"
        yield Finding("collection", message, f"wait for it, or {REPAIR}")
    digests = session.user_data.corrections.digests()
    differing = {video for record in manifest.models.values() for video in differing_videos(record, digests)}
    if videos := (differing & set(session.catalog.names())) - session.user_data.identities.removed():
        message = f"the corrections of {listed(sorted(videos))} are saved, but their vectors are not made yet"
        yield Finding("collection", message, "run `crosscut correct --finish`")
    published = {name: record.learnt.settings for name, record in manifest.models.items()}
    if manifest.confirmed != manifest.wanted:
        fix = f"wait for it; if it was stopped, run `crosscut train` again, or {REPAIR} to forget it"
        yield Finding("collection", f"a training run has not finished: {', '.join(manifest.fallback)}", fix)
    elif manifest.wanted != published and session.entries():
        yield Finding("collection", "a training run has not finished", f"wait for it, or {REPAIR}")
    for path in (session.folder.root / name for name in manifest.unclaimed):
        if path.exists():
            is_analysis = path.parent == session.folder.analysis
            fix = "run `crosscut ingest` on its video, or" if is_analysis else "once no model is missing,"
            yield Finding("collection", f"{printable(path)} is unused: its record was lost", f"{fix} delete it")


def check_plugins() -> Iterator[Finding]:
    """Loads each installed plug-in."""
    additions = Registry().added
    problems = additions.load_all()
    for name in additions.installed_names():
        if name in problems:
            yield Finding("plug-ins", problems[name], "mend or uninstall its package")
        else:
            yield Finding("plug-ins", f"{name} can be used")


def check_disk(root: Path) -> Finding:
    place = next(path for path in (root, *root.parents) if path.exists())
    free = shutil.disk_usage(place).free
    message = f"{free / 2**30:.1f} GiB free at {printable(place)}"
    if not os.access(place, os.W_OK):
        return Finding("disk", f"you cannot write to {printable(place)}", "its owner can run `ingest --shared`")
    return Finding("disk", message, "free some space, or move the collection" if free < _LEAST_FREE else None)
