"""The lists that are judged without a ranking: a blind pool, and the targets on which assessors disagree."""

from collections import defaultdict

from crosscut import Collection, Span
from crosscut.api.pool_queue import PoolQueue
from crosscut_tui.state.place import Mode

Queue = dict[str, list[Span]]  # the targets to judge, by anchor's id, in the order of the list of anchors


def queue_for(collection: Collection, mode: Mode, pool: str, assessor: str) -> tuple[Queue, PoolQueue | None]:
    """Returns the queue and, for a pool, the assessor's way through it.

    Targets in videos that the collection lacks are left out. A ranking has an empty queue.
    """
    if mode == "ranked":
        return {}, None
    if mode == "blind":
        pool_queue = collection.study.pool_queue(pool, assessor)
        return pool_queue.targets, pool_queue
    disputed: Queue = defaultdict(list)
    for dispute in collection.grading.agreement().disagreements:
        if collection.videos.holds(dispute.target):
            disputed[dispute.query].append(dispute.target)
    return {one.id: disputed[one.id] for one in collection.queries.all() if one.id in disputed}, None


def position_in(queue: Queue, anchor: str, cursor: int) -> tuple[int, int]:
    """Which of all the queue's targets is under the cursor, counting from 1, and how many there are."""
    sizes = [len(spans) for spans in queue.values()]
    before = sum(sizes[: list(queue).index(anchor)]) if anchor in queue else 0
    return before + cursor + 1, sum(sizes)


def standing_line(pool_queue: PoolQueue | None) -> str:
    """Says whether a deciding pool needs more judging, or nothing for any other list.

    It has no name and no number, and a tie reads like a win, so that nobody can tell which way a grade moved it.
    """
    if not (pool_queue and (standing := pool_queue.standing())):
        return ""
    if standing.state == "settled":
        return "settled: the rest cannot change which system is ahead"
    if standing.state == "likely":
        return "likely: one system is probably ahead, but the rest could change that"
    return "open: it is too early to say which system is ahead"
