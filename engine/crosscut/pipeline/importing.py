"""Stores the rows of a features file as the analysis of videos that have no media."""

import hashlib
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from crosscut.base import serial
from crosscut.base.errors import CrosscutError, DamagedError
from crosscut.domain.analysis import Imported, VideoEntry
from crosscut.formats.features import FeatureRows
from crosscut.pipeline.session import WriteSession
from crosscut.store.catalog import Listing
from crosscut.store.stages import Stages, array_bytes
from crosscut.store.user_data.identities import plain_name
from crosscut.store.videos.imported import SHARED_STAGE

_STAGE = "imported"
_WRITERS = 8  # threads, which mostly wait for the disk


def import_rows(session: WriteSession, features: FeatureRows, restore: bool) -> list[str]:
    """Stores the rows, and returns their videos' names. They replace the rows of a video that is already there."""
    rows = _rows_by_video(features)
    identities = session.user_data.identities
    skipped = set() if restore else identities.removed() & rows.keys()
    if skipped:
        session.progress.note(f"left out, as removed earlier: {', '.join(sorted(skipped))}; --restore brings them back")
    names = [name for name in rows if name not in skipped]
    session.progress.begin("storing vectors", len(names))
    entries = []
    with ThreadPoolExecutor(_WRITERS) as pool:
        for entry in pool.map(lambda name: _store_video(session, name, features, rows[name]), names):
            entries.append(entry)
            session.progress.advance_to(len(entries))
    with session.user_data.database.transaction():
        for entry in entries:
            identities.register(entry.name, None, entry.duration)
            identities.set_removed(entry.name, False)
    with session.catalog.database.transaction():
        for entry in entries:
            session.catalog.put(Listing(entry))
    return names


def _rows_by_video(features: FeatureRows) -> dict[str, list[int]]:
    given: dict[str, list[int]] = defaultdict(list)
    for row in sorted(range(len(features.spans)), key=features.spans.__getitem__):
        given[features.spans[row].video].append(row)
    names: dict[str, str] = {}
    for video in given:
        if names.setdefault(plain_name(video), video) != video:
            raise CrosscutError(f"the videos {names[plain_name(video)]!r} and {video!r} would get the same name")
    return {name: given[video] for name, video in names.items()}


def require_compatible_features(session: WriteSession, features: FeatureRows) -> None:
    """Refuses features that cannot be compared with those of the videos that will stay in the collection."""
    names = set(map(plain_name, {span.video for span in features.spans}))
    staying = [entry for entry in session.entries() if entry.name not in names or not entry.imported]
    if not staying:
        return
    if not staying[0].imported:
        raise CrosscutError("this collection has ingested videos, whose vectors are of another kind: use a new one")
    stages = Stages(session.folder, staying[0].content)
    for name, vectors in (("speech", features.speech), ("visual", features.visual)):
        if (width := stages.array(_STAGE, f"{name}.npy").shape[1]) != vectors.shape[1]:
            raise CrosscutError(f"{name} has {vectors.shape[1]} columns, but the collection's has {width}")


def content_hashes(features: FeatureRows) -> dict[str, str]:
    """Returns the content hash that each video of these rows has once it is imported, by its name."""
    return {name: _packed(name, features, rows)[0] for name, rows in sorted(_rows_by_video(features).items())}


def _packed(name: str, features: FeatureRows, rows: list[int]) -> tuple[str, Imported, dict[str, dict[str, bytes]]]:
    """Returns the hash of one video's rows, their times and texts, and the files of each stage."""
    times = tuple((features.spans[row].start, features.spans[row].end) for row in rows)
    result = Imported(times, tuple(features.texts[row] for row in rows))
    numbers = np.array(rows)
    members = {
        "speech.npy": array_bytes(features.speech[numbers]),
        "visual.npy": array_bytes(features.visual[numbers]),
    }
    files = {_STAGE: members}
    if (shared := features.speech_shared[numbers]).any():
        files[SHARED_STAGE] = {"vectors.npy": array_bytes(shared)}
    arrays = [array for stage in files.values() for array in stage.values()]
    return hashlib.sha256(b"".join([serial.dump([name, result]), *arrays])).hexdigest()[:32], result, files


def _store_video(session: WriteSession, name: str, features: FeatureRows, rows: list[int]) -> VideoEntry:
    """Writes one video's rows under a hash of them, unless they are there and intact."""
    content, result, files = _packed(name, features, rows)
    stages = Stages(session.folder, content)
    for stage, own in files.items():
        try:
            stages.check(stage)
        except DamagedError:
            stages.put(stage, result if stage == _STAGE else None, own.items())
    return VideoEntry(name, content, max(end for _, end in result.times), {stage: stage for stage in files})
