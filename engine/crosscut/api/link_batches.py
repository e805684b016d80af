"""Links thousands of anchors in batches, with one child process for each core. The rankings are those of `link`.

The children map the same files, so each adds little memory. A batch that a child cannot rank, for whatever reason, is
ranked by the caller. So an error is raised as it would be without them, after the rankings that come before it.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from itertools import cycle
from pathlib import Path

from crosscut.base import serial
from crosscut.base.child_process import ChildExited, ChildProcess
from crosscut.base.vectors import chunks
from crosscut.domain.hits import Ranking
from crosscut.domain.recipe import Recipe
from crosscut.domain.spans import Span
from crosscut.ranking.ranker import Ranker

_HITS_IN_BATCH = 640
_MOST_IN_BATCH = 64
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def link_in_batches(
    root: Path, ranker: Ranker, spans: Sequence[Span], recipe: Recipe, k: int, processes: int
) -> Iterator[Ranking]:
    yield ranker.rank(spans[0], recipe, k)  # This builds any missing index once, and not in every child.
    spans = spans[1:]
    job = {"root": str(root), "recipe": serial.dump(recipe).decode(), "k": k, "state": state_of(ranker, recipe)}
    size = max(min(_HITS_IN_BATCH // max(k, 1), _MOST_IN_BATCH), 1)
    sent: deque[tuple[ChildProcess, Sequence[Span]]] = deque()

    def finish_oldest() -> Iterator[Ranking]:
        child, batch = sent.popleft()
        with suppress(ChildExited):
            while "rankings" not in (reply := child.receive()):  # Its first message only says that it is ready.
                pass
            return (replace(one, recipe=recipe) for one in serial.load(list[Ranking], reply["rankings"]))
        return (ranker.rank(span, recipe, k) for span in batch)

    with ExitStack() as stack:
        start = (ChildProcess("crosscut.api.link_child", _ONE_THREAD) for _ in range(processes))
        children = [stack.enter_context(closing(child)) for child in start]
        for child, part in zip(cycle(children), chunks(len(spans), size), strict=False):
            if len(sent) == 2 * processes:  # With two batches each, no child waits for the next to be sent.
                yield from finish_oldest()
            child.send(job | {"spans": spans[part]})
            sent.append((child, spans[part]))
        while sent:
            yield from finish_oldest()


def state_of(ranker: Ranker, recipe: Recipe) -> str:
    """A digest that differs if a child has opened another version of the model, or would weigh other channels."""
    model = ranker.model
    weights = {name: float(weight) for name, weight in ranker.registry.weights(recipe, "anchor", model).items()}
    corrected = [model.entry(video) for video in model.unindexed]
    return serial.key(model.record, sorted(model.hidden), corrected, weights)
