"""Decides which of two systems has the higher mean precision, with few judgments.

A target that both systems have in their top k adds the same to both, so only the contested targets matter: those that
one system has and the other lacks. Each of them can move the difference by the same amount. They are judged in blocks,
each with a few targets of each system for one query, so that an easy or a hard query favours neither. The blocks come
in a random order, which makes those that are judged a fair sample of them all.

The order is the same whichever system is named first, and no grade changes it. So it cannot tell an assessor which
system found a target, or which one leads.
"""

import math
import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from crosscut.base import serial
from crosscut.domain.judging import UNSURE
from crosscut.domain.spans import Span
from crosscut.evaluation.grades import QueryGrades, closest_span

_BLOCK_SIDE = 2  # targets of each system in a block. With fewer, the assessor would do little but change anchors.
_FEWEST_BLOCKS = 5  # fewer than this tell too little about their variance
_CONFIDENCE = 0.975  # the one-sided level at which a lead is called likely

State = Literal["open", "likely", "settled"]


@dataclass(frozen=True, slots=True)
class Standing:
    """What the grades so far say about two systems.

    `lowest` and `highest` bound the first system's mean of `measure` less the second's, whatever grades the other
    targets get. The state is `settled` if all that range has one sign, and `likely` if only the sample of judged blocks
    points to a leader. `leader` is None while the state is `open`, and after a tie. Of the `contested` targets, which
    are those that can move the difference, `ungraded` have no grade and `unsure` have only unsure ones.
    """

    systems: tuple[str, str]
    measure: str
    queries: int
    state: State
    leader: str | None
    lowest: float
    highest: float
    contested: int
    ungraded: int
    unsure: int


@dataclass(frozen=True, slots=True)
class _Block:
    """Some contested targets of one query. A target's sign is 1 if the first system has it, and -1 if the second."""

    position: float
    query: str
    signs: dict[Span, int]


class Contest:
    """Two systems' top lists, with the grades so far. In those grades, a target that is only unsure has UNSURE."""

    def __init__(
        self,
        systems: tuple[str, str],
        cutoff: int,
        tops: Mapping[str, tuple[Sequence[Span], Sequence[Span]]],
        offered: Mapping[str, Sequence[Span]],
        grades: Mapping[str, QueryGrades],
    ) -> None:
        """`tops` has both systems' first `cutoff` targets for each query.

        `offered` has the targets that will be judged. Any other target of `tops` has a twin among them.
        """
        self._systems, self._cutoff = systems, cutoff
        blocks = []
        for query, lists in tops.items():
            graded = (span for span, grade in grades.get(query, {}).items() if grade != UNSURE)
            judged_in_the_end = {*offered[query], *graded}
            blocks += _blocks(query, *(_credited_spans(top, judged_in_the_end) for top in lists))
        self._blocks = sorted(blocks, key=lambda block: block.position)
        self._blocks_of: dict[str, list[int]] = {query: [] for query in tops}
        for number, block in enumerate(self._blocks):
            self._blocks_of[block.query].append(number)
        self._contested = sum(len(block.signs) for block in blocks)
        # Each row has one number for each block. `record` says what the rows are.
        self._counts = np.zeros((5, len(blocks)), np.int64)
        for query in tops:
            self.record(query, grades.get(query, {}))

    def blocks(self) -> list[tuple[str, list[Span]]]:
        """Return each block's query and targets, in the order in which to judge the blocks."""
        return [(block.query, sorted(block.signs)) for block in self._blocks]

    def record(self, query: str, grades: QueryGrades) -> None:
        """Take in all the present grades of one query, in place of its earlier ones."""
        for number in self._blocks_of.get(query, ()):
            lead = could_gain = could_lose = ungraded = unsure = 0
            for target, sign in self._blocks[number].signs.items():
                grade = grades.get(target)
                if grade is None or grade == UNSURE:
                    could_gain += sign > 0
                    could_lose += sign < 0
                    ungraded += grade is None
                    unsure += grade == UNSURE
                elif grade > 0:
                    lead += sign
            self._counts[:, number] = lead, could_gain, could_lose, ungraded, unsure

    def standing(self) -> Standing:
        lead, could_gain, could_lose, ungraded, unsure = self._counts.sum(axis=1).tolist()
        lowest, highest = lead - could_lose, lead + could_gain
        state: State
        if lowest > 0 or highest < 0 or lowest == highest:
            state, sign = "settled", lead
        else:
            sign = self._likely_lead()
            state = "likely" if sign else "open"
        leader = None if sign == 0 else self._systems[0 if sign > 0 else 1]
        queries = len(self._blocks_of)
        places = self._cutoff * max(queries, 1)
        counts = self._contested, ungraded, unsure
        return Standing(
            self._systems, f"P@{self._cutoff}", queries, state, leader, lowest / places, highest / places, *counts
        )

    def _likely_lead(self) -> int:
        """Return the first system's lead in the sample if the whole pool is likely to have that sign too, or else 0.

        The sample is the blocks before the first unfinished one, since somebody may have chosen which later ones to
        judge. The test is Student's, for a sample drawn without replacement. An unsure target counts as not relevant.
        """
        from scipy.special import stdtr

        leads, _, _, ungraded, _ = self._counts
        unfinished = np.flatnonzero(ungraded)
        sample = leads[: unfinished[0]] if len(unfinished) else leads
        size, lead = len(sample), int(sample.sum())
        if size == len(leads):
            return lead
        if size < _FEWEST_BLOCKS:
            return 0
        # The added 1 keeps a few equal blocks from looking as if they had no variance at all.
        variance = (float(sample @ sample) - lead**2 / size + 1) / (size - 1)
        standard_error = math.sqrt(variance / size * (1 - size / len(leads)))
        return lead if stdtr(size - 1, abs(lead) / size / standard_error) >= _CONFIDENCE else 0


def _credited_spans(top: Sequence[Span], judged: set[Span]) -> set[Span]:
    """Return the judged spans from which a ranking's targets take their grades. Each gives credit once."""
    sources = (target if target in judged else closest_span(target, judged) for target in top)
    return {source for source in sources if source}


def _blocks(query: str, first: set[Span], second: set[Span]) -> list[_Block]:
    """Deal one query's contested targets into blocks, at random. The seed does not depend on which system has which."""
    contested = sorted(first ^ second)
    dealer = random.Random(serial.dump(contested))
    dealer.shuffle(contested)
    firsts = [target for target in contested if target in first]
    seconds = [target for target in contested if target in second]
    blocks = []
    for start in range(0, max(len(firsts), len(seconds)), _BLOCK_SIDE):
        part = slice(start, start + _BLOCK_SIDE)
        blocks.append(_Block(dealer.random(), query, dict.fromkeys(firsts[part], 1) | dict.fromkeys(seconds[part], -1)))
    return blocks
