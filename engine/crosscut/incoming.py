"""Reads a benchmark's files in the collection's own terms, and checks them against it. It stores nothing."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from crosscut.errors import CrosscutError
from crosscut.formats.anchors import read_anchors
from crosscut.formats.fields import rounded
from crosscut.formats.judgments import SavedRun
from crosscut.formats.qrels import read_qrels
from crosscut.formats.runs import read_run
from crosscut.formats.shots import read_shots
from crosscut.formats.topics import read_topics
from crosscut.judging import UNSURE, Anchor
from crosscut.localising import Localiser, local_span
from crosscut.spans import Span, clock
from crosscut.store.people.identities import plain_name

if TYPE_CHECKING:
    from crosscut.collection import Collection


@dataclass(frozen=True, slots=True)
class Incoming:
    """With `seconds`, a file's times are seconds and not minutes.seconds."""

    collection: "Collection"

    def anchors(self, path: Path, seconds: bool) -> list[Anchor]:
        anchors = []
        for id, given in read_anchors(path).items():
            span, own = local_span(given), Anchor.from_id(id)
            # The file has whole seconds, but an id that Crosscut made still tells the exact times.
            exact = own and own.span.video == span.video and rounded(own.span) == rounded(span)
            anchors.append(Anchor(id, own.span if own and exact else span, made=True))
        return anchors

    def topics(self, path: Path) -> dict[str, str]:
        return read_topics(path)

    def shots(self, path: Path) -> dict[str, list[tuple[float, float]]]:
        reference = {plain_name(video): shots for video, shots in read_shots(path).items()}
        for video, shots in reference.items() if self.collection.folder.is_collection() else ():
            if (length := self.collection.people.identities.duration(video)) and shots[-1][1] > 1.1 * length + 5:
                raise CrosscutError(
                    f"the shots of {video} run to {clock(shots[-1][1])}, but it ends at {clock(length)}"
                )
        return reference

    def grades(self, path: Path, seconds: bool) -> dict[tuple[str, Span], int]:
        """By query id and target."""
        grades = dict[tuple[str, Span], int]()
        local = Localiser(self.collection, path)
        for qrel in read_qrels(path):
            if qrel.stratum is not None and qrel.grade < 0:
                continue  # pooled, but never looked at
            pair = local.query(qrel.query), local.span(qrel.target)
            # The official scorer counts a span as relevant if any of its lines says so.
            grades[pair] = max(qrel.grade, grades.get(pair, UNSURE))
        return grades

    def run(self, path: Path, seconds: bool) -> SavedRun:
        run, local = read_run(path), Localiser(self.collection, path)
        results = {local.query(id): [local.span(one.target) for one in hits] for id, hits in run.results.items()}
        return SavedRun(results, run.name)
