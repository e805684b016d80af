"""Keeps sets of labels, and turns one into the grades that `compare`, fitting and qrels use."""

import hashlib
import heapq
import os
import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from dataclasses import replace as changed
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from crosscut.api.name_resolution import NameResolver
from crosscut.api.trec import TrecFiles
from crosscut.base import limits, serial
from crosscut.base.errors import CrosscutError
from crosscut.base.strings import counted, printable
from crosscut.base.wording import listed
from crosscut.domain.additions import Label, LabelSet
from crosscut.domain.judging import Anchor, Question
from crosscut.domain.recipe import require_name
from crosscut.domain.settings import require_between
from crosscut.domain.spans import Span
from crosscut.evaluation.label_grades import LabelGrades, LabelledTargets
from crosscut.formats.labels import read_labels
from crosscut.formats.locations import DeferredNotes, in_file
from crosscut.formats.qrels import Qrel, qrels_lines
from crosscut.index.model import IndexedModel
from crosscut.store.vector_store import content_hash

if TYPE_CHECKING:
    from crosscut.api.collection import Collection

_FITTED_QUERIES = 200
_FITTED_RELEVANT, _FITTED_OTHERS = 15, 45  # targets for each of those


@dataclass(frozen=True, slots=True)
class Labels:
    """Labels are never mixed with assessors' grades, and no ranking reads them."""

    collection: "Collection"

    def names(self) -> list[str]:
        return sorted(self.collection.storage.user_data.labels.names())

    def get(self, name: str) -> LabelSet:
        if (text := self.collection.storage.user_data.labels.get(printable(name))) is None:
            advice = f"use {', '.join(names)}" if (names := self.names()) else "`crosscut import labels` brings some"
            raise CrosscutError(f"there are no labels named {name!r}: {advice}")
        return serial.load(LabelSet, text)

    def hash(self, name: str) -> str:
        """Returns the SHA-256 of the labels and of the choice of anchors."""
        return content_hash(self.get(name))

    def describe(self, name: str) -> str:
        """Returns a line that tells the reader of a table where its grades came from."""
        own = "" if self.get(name).same_video else ", outside an anchor's own video"
        return f"grades from the labels {name}, not from assessors: a target with the same label is relevant{own}"

    def import_file(
        self,
        path: str | os.PathLike[str],
        name: str | None = None,
        *,
        column: str = "label",
        sample: int | None = None,
        seed: int = 0,
        same_video: bool = False,
        replace: bool = False,
    ) -> str:
        """Stores one column of a table, or one array of an `.npz` file, and returns the name that it is kept under.

        That is the file's by default. Other labels than those that have the name are refused, unless `replace` is true.
        """
        path, user_data = Path(path), self.collection.storage.user_data
        name = name or "_".join(path.stem.split())
        require_name("set of labels", name)
        if sample is not None:
            require_between("the sample", sample, 1)
        with DeferredNotes(self.collection.progress) as progress:
            with in_file(path, progress) as notes:
                labels = self._resolved(read_labels(path, column, notes), notes)
            text = serial.dump(LabelSet(labels, sample, seed if sample else 0, same_video)).decode()
            with user_data.changes.importing("labels", path):
                if user_data.labels.get(name) not in (None, text) and not replace:
                    raise CrosscutError(f"other labels are named {name}: give --replace, or another name with --name")
                user_data.labels.put(name, text)
        return name

    def judged(self, name: str, topics: bool = False) -> dict[Question, LabelGrades]:
        """Returns the grades of each anchor, as `Comparer.judged` does, or of each topic whose id or text is a label.

        The targets are the default model's segments. An anchor that no target is relevant to is kept, and scores 0.
        """
        label_set, model = self.get(name), self.collection.models.get()
        anchors, labelled = _labelled_spans(label_set.labels, model)
        targets = LabelledTargets(labelled)
        if topics:
            found = {one: {one.id, one.text} & targets.by_label.keys() for one in self.collection.queries.topics()}
            if not any(found.values()):
                raise CrosscutError(f"no topic has one of the labels {name} as its id or its text")
            return {topic: LabelGrades(targets, labels) for topic, labels in found.items() if labels}
        if not targets.labels:
            raise CrosscutError(f"no segment of this collection has one of the labels {name}")
        spans = _drawn(anchors, label_set.sample, label_set.seed) if label_set.sample else anchors
        stored = {one.span: one for one in sorted(self.collection.queries.anchors(), key=lambda one: one.made)}
        return {
            stored.get(span) or Anchor.of(span): LabelGrades(targets, anchors[span], span, label_set.same_video)
            for span in sorted(spans)
        }

    def for_fitting(self, name: str, topics: bool = False) -> dict[Question, dict[Span, int]]:
        """Returns a fixed sample of the queries, each with a sample of its grades."""
        return _sampled_for_fitting(self.judged(name, topics))

    def qrels_text(self, name: str, topics: bool = False, trec: bool = False, pool_only: bool = False) -> Iterator[str]:
        """Yields a qrels file in parts, since it has a line for every query and every labelled target."""
        judged, files = self.judged(name, topics), TrecFiles(self.collection)
        if (lines := sum(map(len, judged.values()))) > limits.MAX_LABEL_QRELS:
            raise CrosscutError(
                f"these labels give {lines:,} grades, past the limit of {limits.MAX_LABEL_QRELS:,} for a file: "
                "import them with --sample N"
            )
        for question, grades in judged.items():
            if trec:
                documents = files.documents({question: grades}, pool_only)[question.id]
                qrels = [Qrel(question.id, id, grade) for id, grade in documents.grades.items()]
            else:
                qrels = [Qrel(question.id, span, grade) for span, grade in grades.items()]
            yield "".join(f"{line}\n" for line in qrels_lines(qrels))

    def _resolved(self, given: Sequence[Label], notes: list[str]) -> list[Label]:
        """Returns the labels in a fixed order, under the collection's names for their videos."""
        known, model = NameResolver(self.collection).videos, self.collection.models.get()
        labels = {changed(one, video=known.name(one.video)) for one in given}
        if not any(one.video in model for one in labels):
            names = listed(sorted({one.video for one in labels}))
            raise CrosscutError(f"no label is of a video in this collection: it names {names}")
        known.require_within_videos(sorted(one.span for one in labels if one.span), seconds=True)
        if not any(_labelled_spans([one], model)[1] for one in labels):
            raise CrosscutError("no labelled span holds the middle of a segment, so no target would have a label")
        notes += known.renaming_notes()
        if unknown := known.unknown():
            notes.append(f"names {counted(len(unknown), 'video')} not yet in the collection: {known.unknown_listed()}")
        return sorted(labels, key=lambda one: (one.video, one.start or 0, one.end or 0, one.label))


def _sampled_for_fitting(judged: Mapping[Question, LabelGrades]) -> dict[Question, dict[Span, int]]:
    """Fitting ranks every judged target of every query, which would take hours for thousands of each.

    Whole videos are drawn, since a fit would flatter the other anchors of a video that it saw in part.
    """

    def place(question: Question) -> str:
        return serial.key(question.span.video if isinstance(question, Anchor) else question.id)

    draw, sampled = random.Random(0), {}
    for question in sorted(judged, key=place)[:_FITTED_QUERIES]:
        grades = judged[question]
        relevant = list(grades.relevant())
        relevant = draw.sample(relevant, min(len(relevant), _FITTED_RELEVANT))
        sampled[question] = dict.fromkeys(relevant, 1) | dict.fromkeys(grades.some_others(draw, _FITTED_OTHERS), 0)
    return sampled


def _drawn(spans: Iterable[Span], count: int, seed: int) -> list[Span]:
    """Draws by a hash of each span, so that the same ones are drawn by any version of Python, in any order."""
    return heapq.nsmallest(count, spans, key=lambda span: hashlib.sha256(serial.dump([seed, span])).digest())


def _labelled_spans(labels: Iterable[Label], model: IndexedModel) -> tuple[dict[Span, set[str]], dict[Span, set[str]]]:
    """Returns the anchors and the segments, each with its labels.

    A labelled span is an anchor. If it is a segment, its label is for that one alone, and otherwise for each segment
    whose middle it holds. The label of a whole video is for all its segments, and each of those is an anchor.
    """
    anchors, segments = defaultdict[Span, set[str]](set), defaultdict[Span, set[str]](set)
    for label in (one for one in labels if one.video in model):
        span, own = label.span, model.rows_of(label.video)
        rows = np.arange(own.start, own.stop)
        if span and span.start < model.table["end"][own].max():
            anchors[span].add(label.label)
        if span and (row := model.row_at(span)) is not None:
            rows = np.array([row])
        elif span:
            middles = (model.table["start"][own] + model.table["end"][own]) / 2
            rows = rows[(span.start <= middles) & (middles < span.end)]
        for segment in map(model.span, rows.tolist()):
            segments[segment].add(label.label)
            if span is None:
                anchors[segment].add(label.label)
    return anchors, segments
