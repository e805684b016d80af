"""The lists that are judged without a ranking: a blind pool, and the targets on which assessors disagree."""

from collections import defaultdict

from crosscut import Collection, Span
from crosscut.api.study import shuffled
from crosscut_tui.state.place import Mode

Queue = dict[str, list[Span]]  # the targets to judge, by anchor's id, in the order of the list of anchors


def queue_for(collection: Collection, mode: Mode, pool: str, assessor: str) -> Queue:
    """Targets in videos that the collection lacks are left out. A ranking has an empty queue."""
    if mode == "ranked":
        return {}
    queue: Queue = defaultdict(list)
    if mode == "blind":
        queue |= {id: shuffled(spans, id, assessor) for id, spans in collection.study.pool(pool).targets.items()}
    else:
        for dispute in collection.grading.agreement().disagreements:
            queue[dispute.query].append(dispute.target)
    ids = [question.id for question in collection.queries.all() if question.id in queue]
    kept = {id: [span for span in queue[id] if collection.videos.holds(span)] for id in ids}
    return {id: spans for id, spans in kept.items() if spans}


def position_in(queue: Queue, anchor: str, cursor: int) -> tuple[int, int]:
    """Which of all the queue's targets is under the cursor, counting from 1, and how many there are."""
    sizes = [len(spans) for spans in queue.values()]
    before = sum(sizes[: list(queue).index(anchor)]) if anchor in queue else 0
    return before + cursor + 1, sum(sizes)
