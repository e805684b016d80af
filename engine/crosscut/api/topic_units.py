"""Keeps a topic's run and its qrels in one unit, shots or segments, so that each can score the other."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from crosscut.api.pooling import saved_pool
from crosscut.base.errors import CrosscutError
from crosscut.base.strings import counted
from crosscut.domain.judging import Topic
from crosscut.domain.spans import Span
from crosscut.evaluation.grades import closest_span
from crosscut.evaluation.twins import TWIN_IOU
from crosscut.formats.qrels import Qrel

if TYPE_CHECKING:
    from crosscut.api.collection import Collection


def is_scored_by_shots(collection: "Collection", topics: Sequence[Topic], stored: bool) -> bool:
    """Tells whether a run of these topics should rank shots, if the user has not said.

    It should if most of what was graded or pooled for them is shots. With nothing graded or pooled, topics from a file
    are taken to be a benchmark's, and so are `stored` topics once a master shot reference has been imported.
    """
    user_data = collection.storage.user_data
    grades = [collection.grading.merged(query=topic.id).get(topic.id, {}) for topic in topics]
    targets = {target for graded in grades for target in graded}
    for name in user_data.pools.names():
        pool = saved_pool(collection, name)
        targets.update(target.span for topic in topics for target in pool.targets.get(topic.id, ()))
    if not (targets := {target for target in targets if target.video in collection.models.get()}):
        return not stored or bool(user_data.shots.names())
    shots = _shot_ids(collection, {target.video for target in targets})
    return 2 * sum(target in shots[target.video] for target in targets) > len(targets)


def shot_qrels(collection: "Collection", qrels: Sequence[Qrel]) -> list[Qrel]:
    """Converts the grades of shots, and of spans that are a shot's twin, to grades of shot ids.

    The others are left out, with a note: a relevant segment does not make each of its shots relevant.
    """
    spans = [(qrel, qrel.target) for qrel in qrels if isinstance(qrel.target, Span)]
    shots = _shot_ids(collection, {span.video for _, span in spans})
    nearest: dict[tuple[str, Span], list[tuple[float, Qrel]]] = defaultdict(list)
    for qrel, span in spans:
        of_video = shots[span.video]
        if shot := span if span in of_video else closest_span(span, of_video, TWIN_IOU):
            nearest[qrel.query, shot].append((span.iou(shot), replace(qrel, target=of_video[shot])))
    converted = [max(candidates, key=lambda one: one[0])[1] for candidates in nearest.values()]
    remedy = "without --shots, every grade is written, and scores a run of segments"
    if qrels and not converted:
        raise CrosscutError(f"no graded target is a shot ({counted(len(qrels), 'grade')} of other spans): {remedy}")
    if left_out := len(qrels) - sum(map(len, nearest.values())):
        collection.progress.note(f"left out {left_out:,} of {len(qrels):,} grades, which are not of shots: {remedy}")
    return converted


def _shot_ids(collection: "Collection", videos: set[str]) -> dict[str, dict[Span, str]]:
    """Returns the id of each shot of these videos. A video that the collection lacks has none."""
    shots = collection.models.ranker().shots()
    ids: dict[str, dict[Span, str]] = {video: {} for video in videos}
    for number, video in enumerate(shots.names):
        if video in videos:
            ids[video] = {shots.span(row): shots.id(row) for row in shots.rows_of_number(number)}
    return ids
