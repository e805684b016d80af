"""Learns a space from segments' vectors: its alignment, if speech is in the pictures' space too, and its network."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from crosscut.base.progress import Progress
from crosscut.base.vectors import present_rows
from crosscut.domain.settings import Training
from crosscut.models.fusion.aligning import Segments, align
from crosscut.models.fusion.fit import Fit, Pairs, SelectedRows, why_untrainable
from crosscut.models.fusion.space import Space


@dataclass(frozen=True)
class LearntSpace:
    """`obstacle` says why the space has no network. It has a `fit` otherwise."""

    space: Space
    fit: Fit | None
    obstacle: str | None


def learn_space(
    space: Space, segments: Segments, training: Training, device: Callable[[], str], progress: Progress
) -> LearntSpace:
    """Adds to a space that has only its centres. `device` is asked only if the paper's network is trained."""
    has_speech = present_rows(segments.speech)
    paired = np.flatnonzero(has_speech & present_rows(segments.visual))
    videos = np.cumsum(np.diff(segments.owners, prepend=segments.owners[:1]) != 0)  # a video's rows are consecutive
    obstacle, aligned = why_untrainable(videos[paired]), None
    if space.shared_centre is not None:
        aligned = align(segments, training.seed, progress)
        space = replace(space, alignment=aligned.alignment)
        all_speech_is_shared = present_rows(segments.shared).sum() == has_speech.sum()
        if videos[-1] > 0 and all_speech_is_shared and (obstacle or not asks_for_papers_network(training)):
            return LearntSpace(replace(space, network=aligned.network), aligned.fit, None)
    if obstacle:
        return LearntSpace(space, None, obstacle)
    from crosscut.models.fusion.training import train_network  # torch takes seconds to import

    speech, visual = SelectedRows(segments.speech, paired), SelectedRows(segments.visual, paired)
    pairs = Pairs(speech, visual, videos[paired], segments.times[paired])
    network, fit = train_network(pairs, training, device(), progress)
    # Expansion translates by the alignment wherever there is one, so that is the accuracy to report.
    fit = replace(fit, trust=aligned.fit.trust) if aligned else fit
    return LearntSpace(space.with_network(network, speech, visual, training.centre), fit, None)


def asks_for_papers_network(training: Training) -> bool:
    """Every setting but the seed describes the paper's network or its rivals, so changing one chooses that network."""
    return training != Training(seed=training.seed)
