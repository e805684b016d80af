"""Learns a model's space from segment vectors: its centres, its network and its default weights."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from crosscut.base.row_files import Scratch
from crosscut.base.vectors import Mask, Matrix, centre_of, parts_of, present_rows
from crosscut.domain.segments import VersionedKeys
from crosscut.domain.settings import ModelSettings
from crosscut.models.fusion.aligning import Segments
from crosscut.models.fusion.learning import learn_space
from crosscut.models.fusion.smoothing import Smoother
from crosscut.models.fusion.space import Space
from crosscut.models.subjects import Subjects, Talk
from crosscut.pipeline.segment_vectors import PooledFiles, centre_all, embed_all
from crosscut.pipeline.session import WriteSession
from crosscut.store.manifest import TrainingRecord
from crosscut.store.shard import SegmentedVideo, ShardVectors, row_video_hashes

_SAMPLE = 1000
_LEAST_SPREAD = 0.05  # or a collection of identical pictures would be ranked by rounding errors
_FULL_WEIGHT = 4.5
_HALF_TRUSTED = 300  # pairs at which the BiDNN gets half its full weight; fewer overfit
# Where two segments share no modality, the BiDNN knows only their broad subjects, and must not drown the particulars.
_CROSSMODAL_LEAD = 1.5
_MOST_CROSSMODAL = 4.0
_SUBJECT = 4.0
_SUBJECT_BESIDE_PICTURES = 2.0  # where most speech has pictures, which speech must not outvote


@dataclass(frozen=True)
class TrainingResult:
    space: Space
    embedded: ShardVectors
    learnt: TrainingRecord
    subjects: Subjects | None


def learn(
    session: WriteSession,
    settings: ModelSettings,
    keys: VersionedKeys,
    videos: Sequence[SegmentedVideo],
    pooled: PooledFiles,
    scratch: Scratch,
) -> TrainingResult:
    space = Space.around(pooled.speech, pooled.visual, settings.training.centre)
    if settings.training.centre and present_rows(pooled.shared).any() and present_rows(pooled.visual).any():
        space = replace(space, shared_centre=centre_of(pooled.shared))
    speech, visual, shared = centred = centre_all(space, pooled, scratch)
    times = np.array([(one.span.start, one.span.end) for video in videos for one in video.segments])
    video_of = row_video_hashes(videos)
    segments = Segments(speech, shared, visual, video_of, times)
    trained = learn_space(space, segments, settings.training, lambda: session.device, session.progress)
    session.progress.begin("embedding")
    space = trained.space
    embedded = embed_all(space, centred, video_of, scratch)
    fused, has_speech, has_visual = embedded.matrices["fused"], embedded.has_speech, embedded.has_visual
    pairs = int((has_speech & has_visual).sum())
    if settings.training.centre and (smoother := Smoother.learn(fused, video_of)):
        with session.folder.workspace() as workspace:
            smoothed, smoother = smoother.smooth_and_link(fused, video_of, workspace)
        space = replace(space, smoother=smoother)
        embedded = embedded.with_matrix("smoothed", scratch.matrix(parts_of(smoothed)))
        del smoothed
    weights = {name: 1.0 for name, has in (("speech", has_speech), ("visual", has_visual)) if has.any()}
    if trained.fit:
        weights["bidnn"] = max(0.5, round(2 * _FULL_WEIGHT * pairs / (pairs + _HALF_TRUSTED)) / 2)
    if space.alignment:
        weights["crossmodal"] = min(weights.get("bidnn", 0.5) + _CROSSMODAL_LEAD, _MOST_CROSSMODAL)
    # Imported rows are ranked as they were given, since their times may say nothing of what is near what.
    subjects = Subjects.learn(talks_of(videos), speech, settings.training.seed) if keys.passages else None
    if subjects:
        embedded = embedded.with_matrix("subject", subjects.embed(talks_of(videos), speech))
        weights["subject"] = _SUBJECT_BESIDE_PICTURES if pairs > has_speech.sum() / 2 else _SUBJECT
    centred.close()
    spreads = _spreads(embedded, settings.training.seed)
    if space.alignment:  # the channel is usually the mean of two ways, which varies less than either
        spreads["crossmodal"] = round(space.alignment.spread * 0.5**0.5, 4)
    learnt = TrainingRecord(
        settings,
        text_key=keys.text,
        visual_key=keys.visual,
        segments=len(speech),
        pairs=pairs,
        fit=trained.fit,
        untrained_because=trained.obstacle,
        weights=weights,
        spreads=spreads,
        text_revision=keys.text_made_by.revision,
        visual_revision=keys.visual_made_by.revision,
        text_version=keys.text_made_by.version,
        visual_version=keys.visual_made_by.version,
        shared_key=keys.shared,
        shared_version=keys.shared_version,
        passages_key=keys.passages,
    )
    return TrainingResult(space, embedded, learnt, subjects)


def talks_of(videos: Sequence[SegmentedVideo]) -> list[Talk]:
    return [(video.entry.language, video.segments) for video in videos]


def _spreads(embedded: ShardVectors, seed: int) -> dict[str, float]:
    """The standard deviation of each channel's similarity between segments drawn at random."""
    matrices = embedded.matrices
    order = np.random.default_rng(seed).permutation(len(embedded.has_speech))

    def spread(vectors: Matrix, real: Mask) -> float:
        sample = vectors[order[real[order]][:_SAMPLE]]
        cosines = (sample @ sample.T)[np.triu_indices(len(sample), 1)]
        return round(max(float(cosines.std()) if len(cosines) else 0, _LEAST_SPREAD), 4)

    fused = spread(matrices["smoothed" if matrices["smoothed"].shape[1] else "fused"], present_rows(matrices["fused"]))
    return {
        "speech": spread(matrices["speech"], embedded.has_speech),
        "visual": spread(matrices["visual"], embedded.has_visual),
        "bidnn": fused,
        "subject": spread(matrices["subject"], embedded.has_speech),
    }
