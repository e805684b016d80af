"""Brings each model up to date with the videos, by the least work that will do, and publishes it."""

from bisect import bisect_left
from collections.abc import Container, Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
from safetensors.numpy import load, save

from crosscut.base.errors import DamagedError
from crosscut.base.row_files import Scratch
from crosscut.base.strings import counted
from crosscut.base.vectors import Vectors, present_rows
from crosscut.domain.analysis import VideoEntry
from crosscut.domain.settings import DEFAULT_MODEL, ModelSettings
from crosscut.index.ann import AnnBuilder, rows_in_graph, write_recent
from crosscut.index.corrected_rows import unindexed_videos
from crosscut.index.frame_graph import write_frame_graph
from crosscut.index.model import (
    INDEX_PREFIX,
    REFERENCE_FILE,
    REFERENCE_LINKS_FILE,
    SPACE_FILE,
    SUBJECTS_FILE,
    IndexedModel,
)
from crosscut.index.text_upgrade import upgraded_text_index
from crosscut.models.encoders.names import ENGLISH, MULTILINGUAL
from crosscut.models.fusion.aligned_bidnn import AlignedBidnn
from crosscut.models.fusion.fit import why_untrainable
from crosscut.models.fusion.space import Pooled, Space
from crosscut.models.subjects import Subjects
from crosscut.pipeline.cleaning import collect_garbage, delete_replaced_files
from crosscut.pipeline.encoding import text_encoder_for
from crosscut.pipeline.model_encoders import Encoders
from crosscut.pipeline.purging import purge
from crosscut.pipeline.segment_vectors import PooledFiles, centre_all, embed_all
from crosscut.pipeline.session import WriteSession
from crosscut.pipeline.training import learn, talks_of
from crosscut.store.folder import new_id
from crosscut.store.manifest import FileChecksum, ModelRecord
from crosscut.store.shard import SegmentedVideo, ShardVectors, row_video_hashes, write_array, write_shard
from crosscut.store.text_index.files import added_checksum, text_index_name
from crosscut.store.user_data.corrections import digest_of
from crosscut.store.videos.opening import open_video

_OUTGROWN = 1.5  # a model is trained again at this many times the size that it was trained on
_MOST_SHARDS = 32
_MOST_RECENT = 4096  # rows outside the graph, which every search scans
_MOST_REPLACED = 0.25  # the share of stored rows that later shards may have replaced, before all are written anew


def build(session: WriteSession, retrain: Container[str] = (), thorough: bool = False) -> None:
    """Brings every model up to date, and trains those in `retrain` anew.

    `thorough` reads every file of the published models, to find damage that left no other trace.
    """
    purge(session)
    session.catalog.save_copy()
    entries = session.entries()
    first = ModelSettings(visual_encoder="") if entries and entries[0].imported else ModelSettings()
    session.publish(
        wanted={DEFAULT_MODEL: session.decisions.settings().get(DEFAULT_MODEL, first)} | session.manifest.wanted
    )
    if not entries:
        session.publish(models={})
    errors = []
    for name in session.manifest.wanted if entries else ():
        builder = _Builder(session, _with_text_encoder(session, name, entries), entries)
        old = None if name in retrain else session.manifest.models.get(name)
        try:
            record = (builder.updated(old, thorough) if old else None) or builder.trained()
            session.publish(models=session.manifest.models | {name: record})
        except DamagedError as error:  # another model may not need the damaged file
            errors.append(error)
    if errors:
        raise errors[0]
    collect_garbage(session)
    session.publish(purging=())


def build_corrections(session: WriteSession) -> None:
    """Writes again only the videos whose corrections have changed. Unlike `build`, it reads no other video's entry."""
    digests = session.user_data.corrections.digests()
    for name, record in session.manifest.models.items():
        if record.corrected == digests:
            continue
        old = IndexedModel(session.folder, record)
        if changed := set(unindexed_videos(old, digests)):
            _, rewritten = _rewritten(old, changed, rows_in_graph(old))
            entries = [session.with_corrections(old.entry(video)) for video in sorted(rewritten)]
            if not (corrected := _Builder(session, record.learnt.settings, entries).corrected(old, changed)):
                build(session)
                return
            session.publish(models=session.manifest.models | {name: corrected})
            delete_replaced_files(session)


def unpublished(session: WriteSession, settings: ModelSettings) -> IndexedModel:
    """A model that no manifest names, and that the next clean-up deletes."""
    return IndexedModel(session.folder, _Builder(session, settings, session.entries()).trained())


def _with_text_encoder(session: WriteSession, name: str, entries: Sequence[VideoEntry]) -> ModelSettings:
    """A model's settings, with a text encoder that suits the collection's language if it has none yet."""
    settings, suited = session.manifest.wanted[name], text_encoder_for(entries)
    if suited and not settings.text_encoder:
        settings = replace(settings, text_encoder=suited)
        session.publish(wanted=session.manifest.wanted | {name: settings})
        if name not in session.manifest.fallback:
            session.decisions.set_settings(name, settings)
        session.progress.note(f"speech is encoded by {suited}, and pictures by {settings.visual_encoder}")
    elif (settings.text_encoder, suited) == (ENGLISH, MULTILINGUAL):
        session.progress.note("not all speech is English: `crosscut train --text-encoder multilingual` suits it better")
    return settings


def _with_present_times(checked: IndexedModel) -> ModelRecord:
    """Copying a collection changes its files' times, and a large file with another time is read whole to check it."""
    checksums = checked.record.checksums.items()
    now = {name: replace(checksum, modified=(checked.path / name).stat().st_mtime_ns) for name, checksum in checksums}
    return replace(checked.record, checksums=now)


def _shards_to_keep(model: IndexedModel, changed: set[str], in_graph: int) -> int:
    """How many of the first shards stay as they are. The videos of the others are merged into the new shard."""
    rows = (model.rows_of(video) for video in changed if video in model)
    replaced = model.first_rows[-1] - len(model) + sum(own.stop - own.start for own in rows)
    if replaced > _MOST_REPLACED * model.first_rows[-1]:
        return 0
    if len(model.shards) < _MOST_SHARDS:
        return len(model.shards)
    # Merging only the shards that the graph does not cover leaves its labels right, and costs only those rows.
    covered = bisect_left(model.first_rows, in_graph)
    return covered if covered < _MOST_SHARDS - 1 else 0


def _rewritten(model: IndexedModel, changed: set[str], in_graph: int) -> tuple[int, set[str]]:
    """Returns how many shards stay, and the videos of the new one: the changed ones, and those of merged shards."""
    kept = _shards_to_keep(model, changed, in_graph)
    return kept, changed.union(*(shard.names for shard in model.shards[kept:]))


def _suits(model: IndexedModel, pooled: PooledFiles) -> bool:
    """Whether the model can embed these vectors. It cannot if their kind is new to it, or if they lack one."""
    space = model.space
    if any(new.shape[1] not in (0, len(centre)) for new, centre in zip(pooled[:2], space.centres, strict=True)):
        return False
    if not space.alignment:
        has_pictures = model.has_visual.any() or present_rows(pooled.visual).any()
        return not (present_rows(pooled.shared).any() and has_pictures and model.learnt.settings.training.centre)
    if not space.network:  # it had one video, and a second one is enough for a BiDNN
        return False
    all_speech_is_shared = present_rows(pooled.shared).sum() == present_rows(pooled.speech).sum()
    return all_speech_is_shared or not isinstance(space.network, AlignedBidnn)


def _with_shards(record: ModelRecord, shards: Sequence[str]) -> ModelRecord:
    """The record with these shards, and without the checksums of any other shard's files."""
    gone = set(record.shards) - set(shards)
    checksums = {file: one for file, one in record.checksums.items() if file.partition("/")[0] not in gone}
    return replace(record, shards=tuple(shards), checksums=checksums)


class _Builder:
    """Builds one model from the collection's videos."""

    def __init__(self, session: WriteSession, settings: ModelSettings, entries: Sequence[VideoEntry]) -> None:
        self._session, self._settings, self._entries = session, settings, entries
        self._cut: dict[str, SegmentedVideo] = {}

    def trained(self) -> ModelRecord:
        with self._scratch() as scratch:
            record = self._trained_without_index(scratch)
        return self._indexed(record, 0)

    def _scratch(self) -> Scratch:
        return Scratch(self._session.folder.root)

    def _trained_without_index(self, scratch: Scratch) -> ModelRecord:
        record_folder, encoders = new_id(), Encoders.learnt_from(self._session, self._settings, self._entries)
        cut = self._videos(self._entries)
        trained = learn(
            self._session, self._settings, encoders.keys, cut, self._pooled(cut, encoders, scratch), scratch
        )
        files = {**encoders.files, SPACE_FILE: save(trained.space.arrays())}
        if trained.subjects:
            files[SUBJECTS_FILE] = save(asdict(trained.subjects))
        path = self._session.folder.models / record_folder
        for name, data in files.items():
            with self._session.folder.publishing(path / name) as draft:
                draft.write_bytes(data)
        names = list(files)
        if smoother := trained.space.smoother:
            for name, values in {REFERENCE_FILE: smoother.reference, REFERENCE_LINKS_FILE: smoother.links}.items():
                if values is not None:
                    write_array(self._session.folder, path / name, values.dtype, values.shape, [values])
                    names.append(name)
        record = ModelRecord(
            record_folder, trained.learnt, (), "", {name: FileChecksum.of(path / name) for name in names}
        )
        return self._with_shard(record, cut, trained.space, trained.embedded)

    def updated(self, record: ModelRecord, thorough: bool) -> ModelRecord | None:
        """The same network over today's videos, or None if it must be trained again."""
        if record.learnt.settings != self._settings:
            return None
        try:
            old = IndexedModel(self._session.folder, record)
            for name in record.checksums if thorough else ():
                if not name.startswith(INDEX_PREFIX):
                    old.checked(name, thorough)
        except DamagedError as error:
            self._session.progress.note(f"training again, because {error.fault}")
            return None
        if set(old.names) - {entry.name for entry in self._entries}:
            return None  # what it learnt from a removed video must go too
        if thorough:
            Encoders.of(self._session, old).encode(self._entries)
        old, has_index = self._with_current_keywords(old), self._index_is_intact(old, thorough)
        changed = {entry.name for entry in self._entries if entry.name not in old or old.entry(entry.name) != entry}
        if changed:
            return self._with_videos(old, changed, rows_in_graph(old) if has_index else 0)
        return _with_present_times(old) if has_index else self._indexed(old.record, 0)

    def corrected(self, old: IndexedModel, changed: set[str]) -> ModelRecord | None:
        """The same model with other words in these videos, or None if it must be trained again."""
        return self._with_videos(self._with_current_keywords(old), changed, rows_in_graph(old))

    def _with_videos(self, old: IndexedModel, changed: set[str], in_graph: int) -> ModelRecord | None:
        """Writes new and changed videos to a new shard, which hides any earlier rows of theirs.

        `in_graph` is the number of stored rows that the old graph covers.
        """
        kept, rewritten = _rewritten(old, changed, in_graph)
        videos = self._videos([entry for entry in self._entries if entry.name in rewritten])
        if self._outgrown(old, videos):
            return None
        with self._scratch() as scratch:
            pooled = self._pooled(videos, Encoders.of(self._session, old), scratch)
            if not _suits(old, pooled):
                return None
            centred = centre_all(old.space, pooled, scratch)
            embedded = embed_all(old.space, centred, row_video_hashes(videos), scratch)
            if SUBJECTS_FILE in old.record.checksums:
                subjects = Subjects(**load(old.checked(SUBJECTS_FILE).read_bytes()))
                embedded = embedded.with_matrix("subject", subjects.embed(talks_of(videos), centred.speech[:]))
            record = self._with_shard(_with_shards(old.record, old.record.shards[:kept]), videos, old.space, embedded)
        return self._indexed(record, in_graph if kept else 0)

    def _with_current_keywords(self, model: IndexedModel) -> IndexedModel:
        """Publishes today's index of timed text for each shard that lacks it. A reader may have built it already."""
        record, folder = model.record, self._session.folder
        for number, name in enumerate(model.record.shards):
            if not model.shards[number].text_index:
                self._session.progress.begin("indexing keywords")
                upgraded_text_index(folder, model, number)
                if checksum := added_checksum(model.path / name):
                    record = replace(record, checksums=record.checksums | {f"{name}/{text_index_name()}": checksum})
        return model if record is model.record else IndexedModel(folder, record)

    def _outgrown(self, old: IndexedModel, cut: Sequence[SegmentedVideo]) -> bool:
        """Whether the collection, with these videos added or replaced, is too much larger than the model's own."""
        replaced = [old.number_of(video.entry.name) for video in cut if video.entry.name in old]
        staying = ~np.isin(old.videos, replaced)
        paired = old.videos[staying & old.has_speech & old.has_visual].tolist()
        for number, video in enumerate(cut, len(old.names)):
            paired += [number for one in video.segments if one.speech == one.visual == "present"]
        segments = int(staying.sum()) + sum(len(video.segments) for video in cut)
        learnt, trainable = old.learnt, not why_untrainable(np.array(paired))
        more_pairs = trainable and (not learnt.fit or len(paired) >= _OUTGROWN * learnt.pairs)
        if outgrown := more_pairs or segments >= _OUTGROWN * learnt.segments:
            self._session.progress.note(
                f"training again: the collection has outgrown its model ({counted(segments, 'segment')} and "
                f"{len(paired):,} with both modalities, against {learnt.segments:,} and {learnt.pairs:,})"
            )
        return outgrown

    def _index_is_intact(self, model: IndexedModel, thorough: bool) -> bool:
        try:
            for name in model.record.checksums:
                if name.startswith(INDEX_PREFIX):
                    model.checked(name, thorough)
        except DamagedError as error:
            self._session.progress.note(f"rebuilding the index, because {error.fault}")
            return False
        return True

    def _videos(self, entries: Sequence[VideoEntry]) -> list[SegmentedVideo]:
        self._session.progress.begin("cutting", len(entries))
        for done, entry in enumerate(entries):
            self._session.progress.advance_to(done, entry.name)
            if entry.name not in self._cut:
                video = open_video(self._session.folder, entry)
                self._cut[entry.name] = SegmentedVideo.of(video, video.cut(self._settings.cutting))
        return [self._cut[entry.name] for entry in entries]

    def _pooled(self, cut: Sequence[SegmentedVideo], encoders: Encoders, scratch: Scratch) -> PooledFiles:
        session, keys = self._session, encoders.keys
        encoders.encode([video.entry for video in cut])
        session.progress.begin("pooling vectors", len(cut))

        def parts() -> Iterator[Pooled]:
            for done, video in enumerate(cut):
                session.progress.advance_to(done, video.entry.name)
                yield open_video(session.folder, video.entry).pool_all([one.span for one in video.segments], keys)

        return PooledFiles.of(parts(), scratch)

    def _with_shard(
        self, record: ModelRecord, cut: Sequence[SegmentedVideo], space: Space, embedded: ShardVectors
    ) -> ModelRecord:
        folder, name = self._session.folder, new_id()
        keys = record.learnt.keys

        def frames() -> Iterator[Vectors]:
            for video in cut:
                if (vectors := open_video(folder, video.entry).keyframe_vectors(keys)) is not None:
                    yield space.centre_visual(vectors)

        self._session.progress.begin("writing vectors")
        path = folder.models / record.folder / name
        write_shard(folder, path, cut, embedded, frames())
        write_frame_graph(folder, path, self._session.progress)
        checksums = record.checksums | self._checksums(record, sorted(path.iterdir()))
        corrected = dict(record.corrected)
        for entry in (video.entry for video in cut):
            corrected.pop(entry.name, None)
            if entry.corrections:
                corrected[entry.name] = digest_of(one.id for one in entry.corrections)
        return replace(record, shards=(*record.shards, name), checksums=checksums, corrected=corrected)

    def _indexed(self, record: ModelRecord, in_graph: int) -> ModelRecord:
        """`in_graph` is the number of stored rows that the record's graph covers, or 0 to build a new graph."""
        folder = self._session.folder
        model = IndexedModel(folder, record)
        checksums = {file: one for file, one in record.checksums.items() if not file.startswith(INDEX_PREFIX)}
        if in_graph and model.first_rows[-1] - in_graph <= _MOST_RECENT:
            checksums |= {file: one for file, one in record.checksums.items() if file.startswith(record.index)}
            name, paths = record.index, [write_recent(model, in_graph, folder)]
        else:
            index = AnnBuilder.load(model) if in_graph else AnnBuilder.empty(model)
            index.extend(self._session.progress, in_graph)
            name, paths = index.save(folder)
        return replace(record, index=name, checksums=checksums | self._checksums(record, paths))

    def _checksums(self, record: ModelRecord, paths: Sequence[Path]) -> dict[str, FileChecksum]:
        root = self._session.folder.models / record.folder
        return {path.relative_to(root).as_posix(): FileChecksum.of(path) for path in paths}
