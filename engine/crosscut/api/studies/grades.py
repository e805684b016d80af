"""Gives a study's queries with their grades: those in its file, those from labels, or those of test captions."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, replace
from itertools import islice

from crosscut.api.collection import Collection
from crosscut.api.studies.differences import Differences
from crosscut.api.trec import TrecFile, TrecFiles
from crosscut.base import serial
from crosscut.base.errors import CrosscutError
from crosscut.base.progress import Progress
from crosscut.base.strings import counted
from crosscut.base.wording import listed
from crosscut.domain.judging import Anchor, Question, Topic, asked_by
from crosscut.domain.spans import Span
from crosscut.domain.studies import StudyFile, StudyLabels
from crosscut.evaluation.documents import document_id
from crosscut.evaluation.grades import QueryGrades
from crosscut.evaluation.label_grades import LabelGrades, LabelledTargets
from crosscut.evaluation.measures import Rules
from crosscut.formats.caption_files import CaptionLine
from crosscut.formats.qrels import Qrel, qrels_lines
from crosscut.pipeline.known_videos import captions_for
from crosscut.ranking.queries.search import picture_versions

_LABELS = "labels"  # the name under which labels from a file are imported


@dataclass(frozen=True, slots=True)
class Grades:
    """`key` changes with whatever of these the ranked lists depend on. If `among` is given, only those are targets.

    Grades that are derived, and not given by assessors, have `caveats` that say how.
    """

    judged: Mapping[Question, QueryGrades]
    key: str
    notes: Sequence[str] = ()
    caveats: Sequence[str] = ()
    among: Set[Span] | None = None


@dataclass(frozen=True, slots=True)
class TrecWriter:
    """Derived grades cover every segment, so their qrels list only the relevant ones, and no target inherits."""

    collection: Collection
    grades: Grades
    pool_only: bool

    def qrels(self) -> TrecFile:
        judged = self.grades.judged
        if not self.grades.caveats:
            file = TrecFiles(self.collection).qrels(judged, self.pool_only)
            return replace(file, notes=file.notes[1:])  # the first warns of later judging, which a study cannot have
        qrels: list[Qrel] = []
        for question, grades in judged.items():
            # A scorer leaves out a query that has no line, so one with nothing relevant gets a line of grade 0.
            listed_grades = Rules.of(question, self.pool_only).relevant(grades) or dict.fromkeys(islice(grades, 1), 0)
            qrels += (Qrel(question.id, document_id(span), grade) for span, grade in listed_grades.items())
        text = "".join(f"{line}\n" for line in qrels_lines(qrels))
        return TrecFile(text, ["runs/qrels lists the relevant segments, and one other for a query that has none"])

    def run(self, name: str, targets: Mapping[str, Sequence[Span]]) -> str:
        lists = {question: targets[question.id] for question in self.grades.judged}
        judged = {} if self.grades.caveats else self.grades.judged
        return TrecFiles(self.collection).run(name, lists, judged, self.pool_only).text


def from_queries(study: StudyFile, collection: Collection, differences: Differences) -> Grades:
    outside = [one for one in study.judged if isinstance(one, Anchor) and not collection.videos.holds(one.span)]
    if outside and not differences.found:
        raise CrosscutError(f"queries.{outside[0].id}.span: {outside[0].span} is not in the data")
    if outside:
        differences.add(f"{counted(len(outside), 'anchor')} left out ({listed([one.id for one in outside], 3)})")
    if not (judged := {question: grades for question, grades in study.judged.items() if question not in outside}):
        raise CrosscutError("none of the study's anchors is in the data")
    notes = list(collection.study.left_out_notes(judged))
    pictures = {one.id: found for one in judged if isinstance(one, Topic) and (found := picture_versions(one.text))}
    if pictures:
        notes.append(f"the study has no hash of the picture files that these topics name: {listed(list(pictures))}")
    asked = [(one.id, asked_by(one), sorted(grades) if study.rerank else None) for one, grades in judged.items()]
    return Grades(judged, serial.key(asked, pictures), notes)


def from_labels(labels: StudyLabels, collection: Collection, differences: Differences) -> tuple[Grades, StudyLabels]:
    """Also returns the labels with the hash that they really have. Their `path` is one that has been found."""
    name = labels.name or collection.labels.import_file(
        labels.path,
        _LABELS,
        column=labels.column,
        sample=labels.sample,
        seed=labels.seed,
        same_video=labels.same_video,
        replace=True,
    )
    digest = collection.labels.hash(name)
    differences.compare("the hash of the labels", labels.hash, digest)
    judged = collection.labels.judged(name)
    caveats = list(collection.study.caveats({}, {}, labels=labels.name or f"in the column “{labels.column}”"))
    grades = Grades(judged, serial.key(digest, [one.id for one in judged]), caveats=caveats)
    return grades, replace(labels, hash=digest)


def from_test_captions(lines: Sequence[CaptionLine], collection: Collection, progress: Progress) -> Grades:
    """Each test clip's caption is a topic, to which that clip alone is relevant, among the test clips."""
    model = collection.models.get()
    captions = captions_for(lines, [model.entry(name) for name in model.names], progress)
    segments = {}
    for caption in captions:
        rows = model.rows_of(caption.span.video)
        own = [span for span in map(model.span, range(rows.start, rows.stop)) if span.overlap(caption.span)]
        if not own:
            raise CrosscutError(f"no segment lies in the test clip {caption.span}")
        segments[Topic(Anchor.of(caption.span).id, caption.text)] = [caption.span] if caption.span in own else own
    labels: dict[Span, set[str]] = {}
    for topic, spans in segments.items():
        for span in spans:
            labels.setdefault(span, set()).add(topic.id)
    targets = LabelledTargets(labels)
    judged: dict[Question, QueryGrades] = {topic: LabelGrades(targets, {topic.id}) for topic in segments}
    caveat = f"Each of {counted(len(judged), 'test clip')} is searched for by its first caption, among those clips."
    return Grades(judged, serial.key(list(segments.items())), caveats=[caveat], among=labels.keys())
