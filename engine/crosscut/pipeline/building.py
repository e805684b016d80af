"""Brings each model up to date with the videos, by the least work that will do, and publishes it."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from safetensors.numpy import save

from crosscut.analysis.opening import open_video
from crosscut.analysis.results import Entry
from crosscut.analysis.video import EncoderKeys
from crosscut.encoders.names import ENGLISH, MULTILINGUAL
from crosscut.errors import DamagedError
from crosscut.fusion.fit import why_untrainable
from crosscut.fusion.space import Embedded, Space
from crosscut.pipeline.cleaning import collect_garbage
from crosscut.pipeline.encoders import Encoders
from crosscut.pipeline.encoding import text_encoder_for
from crosscut.pipeline.learning import learn
from crosscut.pipeline.purging import purge
from crosscut.pipeline.workshop import Workshop
from crosscut.ranking.index import Index
from crosscut.settings import DEFAULT_MODEL, ModelSettings
from crosscut.store.folder import new_id
from crosscut.store.manifest import ModelRecord, Seal
from crosscut.store.model import INDEX_PREFIX, REFERENCE_FILE, SPACE_FILE, Model
from crosscut.store.shard import CutVideo, owners_in, write_shard
from crosscut.store.stages import array_bytes
from crosscut.text import counted
from crosscut.vectors import Vectors, stack

_OUTGROWN = 1.5
_MOST_SHARDS = 32


def build(shop: Workshop, retrain: Container[str] = (), thorough: bool = False) -> None:
    """`thorough` reads every file of the published models, to find damage that left no other trace."""
    purge(shop)
    shop.catalog.save_copy()
    entries = shop.entries()
    first = ModelSettings(visual_encoder="") if entries and entries[0].imported else ModelSettings()
    shop.publish(wanted={DEFAULT_MODEL: shop.decisions.settings().get(DEFAULT_MODEL, first)} | shop.manifest.wanted)
    if not entries:
        shop.publish(models={})
    errors = []
    for name in shop.manifest.wanted if entries else ():
        builder = _Builder(shop, _settled(shop, name, entries), entries)
        old = None if name in retrain else shop.manifest.models.get(name)
        try:
            record = (builder.updated(old, thorough) if old else None) or builder.trained()
            shop.publish(models=shop.manifest.models | {name: record})
        except DamagedError as error:  # another model may not need the damaged file
            errors.append(error)
    if errors:
        raise errors[0]
    collect_garbage(shop)
    shop.publish(purging=())


def unpublished(shop: Workshop, settings: ModelSettings) -> Model:
    """A model that no manifest names, and that the next clean-up deletes."""
    return Model(shop.folder, _Builder(shop, settings, shop.entries()).trained())


def _settled(shop: Workshop, name: str, entries: Sequence[Entry]) -> ModelSettings:
    settings, suited = shop.manifest.wanted[name], text_encoder_for(entries)
    if suited and not settings.text_encoder:
        settings = replace(settings, text_encoder=suited)
        shop.publish(wanted=shop.manifest.wanted | {name: settings})
        if name not in shop.manifest.fallback:
            shop.decisions.set_settings(name, settings)
        shop.progress.note(f"speech is encoded by {suited}, and pictures by {settings.visual_encoder}")
    elif (settings.text_encoder, suited) == (ENGLISH, MULTILINGUAL):
        shop.progress.note("not all speech is English: `crosscut train --text-encoder multilingual` suits it better")
    return settings


def _restamped(checked: Model) -> ModelRecord:
    """Copying a collection changes its files' times, and a large file with another time is read whole to check it."""
    seals = checked.record.seals.items()
    now = {name: replace(seal, modified=(checked.path / name).stat().st_mtime_ns) for name, seal in seals}
    return replace(checked.record, seals=now)


class _Builder:
    def __init__(self, shop: Workshop, settings: ModelSettings, entries: Sequence[Entry]) -> None:
        self._shop, self._settings, self._entries = shop, settings, entries
        self._cut: dict[str, CutVideo] = {}

    def trained(self) -> ModelRecord:
        record_folder, encoders = new_id(), Encoders.learnt_from(self._shop, self._settings, self._entries)
        cut = self._videos(self._entries)
        lesson = learn(self._shop, self._settings, encoders.keys, cut, self._pooled(cut, encoders))
        files = {**encoders.files, SPACE_FILE: save(lesson.space.arrays())}
        if lesson.space.smoother:
            files[REFERENCE_FILE] = array_bytes(lesson.space.smoother.reference)
        path = self._shop.folder.models / record_folder
        for name, data in files.items():
            with self._shop.folder.publishing(path / name) as draft:
                draft.write_bytes(data)
        record = ModelRecord(record_folder, lesson.learnt, (), "", {name: Seal.of(path / name) for name in files})
        return self._indexed(self._with_shard(record, cut, lesson.space, lesson.embedded), None)

    def updated(self, record: ModelRecord, thorough: bool) -> ModelRecord | None:
        """The same network over today's videos, or None if it must be trained again."""
        if record.learnt.settings != self._settings:
            return None
        try:
            old = Model(self._shop.folder, record)
            for name in record.seals if thorough else ():
                if not name.startswith(INDEX_PREFIX):
                    old.checked(name, thorough)
        except DamagedError as error:
            self._shop.progress.note(f"training again, because {error.fault}")
            return None
        if set(old.names) - {entry.name for entry in self._entries}:
            return None  # what it learnt from a removed video must go too
        fresh = [entry for entry in self._entries if entry.name not in old or old.entry(entry.name) != entry]
        if thorough:
            Encoders.of(self._shop, old).encode(self._entries)
        if not fresh:
            return _restamped(old) if self._index_is_intact(old, thorough) else self._indexed(record, None)
        appending = len(record.shards) < _MOST_SHARDS and not any(entry.name in old for entry in fresh)
        cut = self._videos(fresh if appending else self._entries)
        if self._outgrown(old, cut, appending):
            return None
        pooled = self._pooled(cut, Encoders.of(self._shop, old))
        if any(new.shape[1] not in (0, len(centre)) for new, centre in zip(pooled, old.space.centres, strict=True)):
            return None  # a modality that the model has never seen
        embedded = old.space.embed(*old.space.centre(*pooled), owners_in(cut))
        if not appending:
            record = replace(record, shards=(), seals={k: v for k, v in record.seals.items() if "/" not in k})
        extensible = old if appending and self._index_is_intact(old, thorough) else None
        return self._indexed(self._with_shard(record, cut, old.space, embedded), extensible)

    def _outgrown(self, old: Model, cut: Sequence[CutVideo], appending: bool) -> bool:
        paired = old.videos[old.has_speech & old.has_visual].tolist() if appending else []
        for number, video in enumerate(cut, len(old.names)):
            paired += [number for one in video.segments if one.speech == one.visual == "present"]
        segments = sum(len(video.segments) for video in cut) + (len(old) if appending else 0)
        learnt, trainable = old.learnt, not why_untrainable(np.array(paired))
        more_pairs = trainable and (not learnt.fit or len(paired) >= _OUTGROWN * learnt.pairs)
        if outgrown := more_pairs or segments >= _OUTGROWN * learnt.segments:
            self._shop.progress.note(
                f"training again: the collection has outgrown its model ({counted(segments, 'segment')} and "
                f"{len(paired):,} with both modalities, against {learnt.segments:,} and {learnt.pairs:,})"
            )
        return outgrown

    def _index_is_intact(self, model: Model, thorough: bool) -> bool:
        try:
            for name in model.record.seals:
                if name.startswith(INDEX_PREFIX):
                    model.checked(name, thorough)
        except DamagedError as error:
            self._shop.progress.note(f"rebuilding the index, because {error.fault}")
            return False
        return True

    def _videos(self, entries: Sequence[Entry]) -> list[CutVideo]:
        self._shop.progress.begin("cutting", len(entries))
        for done, entry in enumerate(entries):
            self._shop.progress.advance_to(done, entry.name)
            if entry.name not in self._cut:
                video = open_video(self._shop.folder, entry)
                self._cut[entry.name] = CutVideo.of(video, video.cut(self._settings.cutting))
        return [self._cut[entry.name] for entry in entries]

    def _pooled(self, cut: Sequence[CutVideo], encoders: Encoders) -> tuple[Vectors, Vectors]:
        shop, keys = self._shop, encoders.keys
        encoders.encode([video.entry for video in cut])
        shop.progress.begin("pooling vectors", len(cut))
        parts = []
        for done, video in enumerate(cut):
            shop.progress.advance_to(done, video.entry.name)
            parts.append(open_video(shop.folder, video.entry).pool([one.span for one in video.segments], keys))
        return stack([speech for speech, _ in parts]), stack([visual for _, visual in parts])

    def _with_shard(
        self, record: ModelRecord, cut: Sequence[CutVideo], space: Space, embedded: Embedded
    ) -> ModelRecord:
        folder, name = self._shop.folder, new_id()
        keys = EncoderKeys(record.learnt.text_key, record.learnt.visual_key)

        def frames() -> Iterator[Vectors]:
            for video in cut:
                if (vectors := open_video(folder, video.entry).keyframe_vectors(keys)) is not None:
                    yield space.centre_visual(vectors)

        self._shop.progress.begin("writing vectors")
        path = folder.models / record.folder / name
        write_shard(folder, path, cut, embedded, frames())
        seals = record.seals | self._seals(record, sorted(path.iterdir()))
        return replace(record, shards=(*record.shards, name), seals=seals)

    def _indexed(self, record: ModelRecord, extending: Model | None) -> ModelRecord:
        model = Model(self._shop.folder, record)
        index = Index.load(model) if extending else Index.empty(model)
        index.extend(self._shop.progress)
        name, paths = index.save(self._shop.folder)
        others = {file: seal for file, seal in record.seals.items() if not file.startswith(INDEX_PREFIX)}
        return replace(record, index=name, seals=others | self._seals(record, paths))

    def _seals(self, record: ModelRecord, paths: Sequence[Path]) -> dict[str, Seal]:
        root = self._shop.folder.models / record.folder
        return {path.relative_to(root).as_posix(): Seal.of(path) for path in paths}
