"""Learns a model's space from segment vectors: its centres, its network and its default weights."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from crosscut.base.vectors import Vectors, present
from crosscut.domain.segments import VersionedKeys
from crosscut.domain.settings import ModelSettings
from crosscut.models.fusion.fit import Pairs, why_untrainable
from crosscut.models.fusion.smoothing import Smoother
from crosscut.models.fusion.space import Embedded, Space
from crosscut.pipeline.session import WriteSession
from crosscut.store.manifest import TrainingRecord
from crosscut.store.shard import SegmentedVideo, row_video_hashes

_SAMPLE = 1000
_LEAST_SPREAD = 0.05  # or a collection of identical pictures would be ranked by rounding errors
_FULL_WEIGHT = 4.5
_HALF_TRUSTED = 300  # pairs at which the BiDNN gets half its full weight; fewer overfit


@dataclass(frozen=True)
class TrainingResult:
    space: Space
    embedded: Embedded
    learnt: TrainingRecord


def learn(
    session: WriteSession,
    settings: ModelSettings,
    keys: VersionedKeys,
    videos: Sequence[SegmentedVideo],
    pooled: tuple[Vectors, Vectors],
) -> TrainingResult:
    space = Space.around(*pooled, settings.training.centre)
    speech, visual = space.centre(*pooled)
    paired = present(speech) & present(visual)
    owners = np.repeat(np.arange(len(videos)), [len(video.segments) for video in videos])[paired]
    obstacle, fit = why_untrainable(owners), None
    if not obstacle:
        from crosscut.models.fusion.training import train_network

        times = np.array([(one.span.start, one.span.end) for video in videos for one in video.segments])
        pairs = Pairs(speech[paired], visual[paired], owners, times[paired])
        network, fit = train_network(pairs, settings.training, session.device, session.progress)
        space = space.with_network(network, pairs.speech, pairs.visual, settings.training.centre)
    session.progress.begin("embedding")
    embedded, video_of = space.embed(speech, visual), row_video_hashes(videos)
    if settings.training.centre and (smoother := Smoother.learn(embedded.fused, video_of)):
        space = replace(space, smoother=smoother)
        embedded = replace(embedded, smoothed=smoother.smooth(embedded.fused, video_of))
    weights = {name: 1.0 for name, vectors in (("speech", speech), ("visual", visual)) if vectors.any()}
    if fit:
        weights["bidnn"] = max(0.5, round(2 * _FULL_WEIGHT * len(owners) / (len(owners) + _HALF_TRUSTED)) / 2)
    spreads = _spreads(embedded, settings.training.seed)
    learnt = TrainingRecord(
        settings,
        text_key=keys.text,
        visual_key=keys.visual,
        segments=len(speech),
        pairs=len(owners),
        fit=fit,
        untrained_because=obstacle,
        weights=weights,
        spreads=spreads,
        text_revision=keys.text_made_by.revision,
        visual_revision=keys.visual_made_by.revision,
        text_version=keys.text_made_by.version,
        visual_version=keys.visual_made_by.version,
    )
    return TrainingResult(space, embedded, learnt)


def _spreads(embedded: Embedded, seed: int) -> dict[str, float]:
    """The standard deviation of each channel's similarity between segments drawn at random."""
    order = np.random.default_rng(seed).permutation(len(embedded.fused))

    def spread(vectors: Vectors, real: np.ndarray) -> float:
        sample = vectors[order[real[order]][:_SAMPLE]]
        cosines = (sample @ sample.T)[np.triu_indices(len(sample), 1)]
        return round(max(float(cosines.std()) if len(cosines) else 0, _LEAST_SPREAD), 4)

    fused = spread(embedded.smoothed if embedded.smoothed.size else embedded.fused, present(embedded.fused))
    return {
        "speech": spread(embedded.speech, embedded.has_speech),
        "visual": spread(embedded.visual, embedded.has_visual),
        "bidnn": fused,
    }
