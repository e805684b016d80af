"""Brings outside data into a collection, and takes it out."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, TYPE_CHECKING

from crosscut import serial
from crosscut.assessor import checked_name
from crosscut.errors import CrosscutError
from crosscut.evaluation.grades import merged_grades
from crosscut.formats.anchors import write_anchors
from crosscut.formats.features import Features, write_features
from crosscut.formats.fields import Target
from crosscut.formats.judgments import SavedRun, read_archive
from crosscut.formats.qrels import Qrel
from crosscut.formats.saving import replacing_clip
from crosscut.incoming import Incoming
from crosscut.judging import Anchor, Topic
from crosscut.media.decoder import Decoder
from crosscut.ranking.recipe import require_name
from crosscut.settings import DEFAULT_MODEL
from crosscut.spans import Span
from crosscut.store.people.archiving import merge_archive, to_archive
from crosscut.text import printable
from crosscut.vectors import stack

if TYPE_CHECKING:
    from crosscut.collection import Collection

AnyPath = str | os.PathLike[str]


@dataclass(frozen=True, slots=True)
class Exchange:
    """Each import is all or nothing, and makes the collection if there is none."""

    collection: "Collection"

    def read_anchors(self, path: AnyPath, seconds: bool = False) -> list[Anchor]:
        return Incoming(self.collection).anchors(Path(path), seconds)

    def import_anchors(self, path: AnyPath, *, seconds: bool = False) -> list[Anchor]:
        anchors = self.read_anchors(path, seconds)
        self.collection.create()
        with self.collection.people.changes.importing("anchors", Path(path)):
            for anchor in anchors:
                self.collection.people.questions.keep(anchor)
        return anchors

    def import_topics(self, path: AnyPath) -> dict[str, str]:
        topics = Incoming(self.collection).topics(Path(path))
        self.collection.create()
        with self.collection.people.changes.importing("topics", Path(path)):
            for id, text in topics.items():
                self.collection.people.questions.keep(Topic(id, text))
        return topics

    def import_shots(self, path: AnyPath) -> dict[str, int]:
        """A master shot reference takes the place of the detected shots. Returns how many each video has."""
        reference = Incoming(self.collection).shots(Path(path))
        self.collection.create()
        with self.collection.people.changes.importing("shots", Path(path)):
            for video, shots in reference.items():
                self.collection.people.shots.put(video, serial.dump(shots).decode())
        return {video: len(shots) for video, shots in reference.items()}

    def import_qrels(self, path: AnyPath, assessor: str | None = None, *, seconds: bool = False) -> int:
        """They become the judgments of an assessor who is named after the file. Returns how many there are."""
        name = checked_name(assessor or printable(Path(path).name))
        grades = Incoming(self.collection).grades(Path(path), seconds)
        self.collection.create()
        people = self.collection.people
        with people.changes.importing("qrels", Path(path)):
            for (query, target), grade in grades.items():
                people.judgments.record(self._query(query), target, name, grade, action="import")
        return len(grades)

    def import_run(self, path: AnyPath, name: str | None = None, *, seconds: bool = False) -> str:
        """Returns the name under which it can be pooled and compared."""
        run = self.read_run(path, seconds)
        name = name or run.origin
        require_name("run", name)
        self.collection.create()
        shelf, text = self.collection.people.runs, serial.dump(run).decode()
        if name in self.collection.recipes.names() or shelf.get(name) not in (None, text):
            raise CrosscutError(f"a recipe or another run is already named {name}: choose a name with --name")
        with self.collection.people.changes.importing("run", Path(path)):
            shelf.put(name, text)
        return name

    def read_run(self, path: AnyPath, seconds: bool = False) -> SavedRun:
        return Incoming(self.collection).run(Path(path), seconds)

    def import_judgments(self, path: AnyPath) -> int:
        """Merges what `export_judgments` wrote. Returns how many steps of history were new."""
        archive = read_archive(Path(path))
        self.collection.create()
        return merge_archive(self.collection.people, archive)

    def export_judgments(self) -> str:
        return serial.dump(to_archive(self.collection.people), indent=1).decode() + "\n"

    def export_anchors(self) -> str:
        return write_anchors({anchor.id: anchor.span for anchor in self.collection.anchors()})

    def qrels(self, assessor: str | None = None) -> list[Qrel]:
        """One assessor's grades, or everybody's merged."""
        judgments = [one for one in self.collection.judgments() if assessor in (None, one.assessor)]
        if assessor and not judgments:
            known = ", ".join(sorted({one.assessor for one in self.collection.judgments()})) or "none"
            raise CrosscutError(f"{assessor!r} has judged nothing; the assessors are: {known}")
        grades = sorted(merged_grades(judgments).items())
        return [Qrel(query, span, grade) for query, spans in grades for span, grade in sorted(spans.items())]

    def shot_qrels(self, assessor: str | None = None) -> list[Qrel]:
        """The grades of those targets that are shots, by their ids."""
        shots = self.collection.searcher().shots()
        ids: dict[Target, str] = {shots.span(row): shots.id(row) for row in range(len(shots))}
        return [replace(qrel, target=ids[qrel.target]) for qrel in self.qrels(assessor) if qrel.target in ids]

    def export_features(self, file: IO[bytes], model: str = DEFAULT_MODEL) -> None:
        """The encoders' vectors for each segment, of unit length, as `import_features` takes them."""
        table = self.collection.model(model)
        segments, parts = [], []
        for name in sorted(table.names):
            own = list(self.collection.segments(name, model))
            parts.append(table.video(name).pool([segment.span for segment in own], table.keys))
            segments += own
        speech, visual = (stack(side) for side in zip(*parts, strict=True))
        write_features(file, Features([one.span for one in segments], speech, visual, [one.text for one in segments]))

    def export_clip(self, span: Span, target: AnyPath) -> Path:
        """`target` is an MP4 file, or a folder in which to make one. Returns the file."""
        path = Path(target)
        source = self.collection.source_of(span)
        if path.suffix.lower() != ".mp4":
            path.mkdir(parents=True, exist_ok=True)
            path /= f"{Anchor.of(span).id.replace('/', '_').lstrip('.')}.mp4"
        with Decoder() as decoder, replacing_clip(path, self.collection.catalog.files) as draft:
            decoder.clip(source.path, span.start, span.end, source.audio_track, draft)
        return path

    def _query(self, id: str) -> Anchor | str:
        """An id that Crosscut made tells its own span, so qrels from another collection bring their anchors."""
        return self.collection.people.anchors.by_id(id) or Anchor.from_id(id) or id
