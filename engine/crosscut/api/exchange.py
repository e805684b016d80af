"""Imports outside data into a collection, and exports the collection's own."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, TYPE_CHECKING

from crosscut.api.assessor import checked_name
from crosscut.api.backup import import_backup, make_backup
from crosscut.api.import_checks import CheckedImports
from crosscut.api.topic_units import shot_qrels
from crosscut.base import serial
from crosscut.base.collector import without_collecting
from crosscut.base.errors import CrosscutError
from crosscut.base.vectors import stack
from crosscut.base.wording import listed_with_and
from crosscut.domain.judging import Anchor, Question, Topic
from crosscut.domain.recipe import require_name
from crosscut.domain.settings import DEFAULT_MODEL
from crosscut.domain.spans import Span
from crosscut.formats.anchors import write_anchors
from crosscut.formats.backup import Pool, SavedRun
from crosscut.formats.features import Features, write_features
from crosscut.formats.qrels import Qrel
from crosscut.formats.shots import NO_SHOT
from crosscut.media.decoder import Decoder
from crosscut.outputs.saving import replacing_clip
from crosscut.store.user_data.editing import correction
from crosscut.store.user_data.qrels import QrelsImport

if TYPE_CHECKING:
    from crosscut.api.collection import Collection

AnyPath = str | os.PathLike[str]


@dataclass(frozen=True, slots=True)
class StoredQrels:
    """The outcome of an import of qrels. `changed` is False if the assessor had all these grades already."""

    count: int
    assessor: str
    changed: bool


@dataclass(frozen=True, slots=True)
class Exchange:
    """Imports and exports files. Each import is all or nothing, and makes the collection if there is none.

    With `seconds`, a file's times are seconds and not minutes.seconds.
    """

    collection: "Collection"

    def read_anchors(self, path: AnyPath, seconds: bool = False) -> list[Anchor]:
        """Reads and checks a file of anchors, without storing them."""
        return CheckedImports(self.collection).anchors(Path(path), seconds)

    def import_anchors(self, path: AnyPath, *, seconds: bool = False, replace: bool = False) -> list[Anchor]:
        """Stores a file's anchors.

        With `replace`, a stored anchor takes the span that the file gives it, and keeps its grades.
        """
        anchors = self.read_anchors(path, seconds)
        self._store_questions("anchors", Path(path), anchors, replace)
        return anchors

    def import_topics(self, path: AnyPath, *, replace: bool = False) -> dict[str, str]:
        """Stores a file's topics, and returns their texts by id.

        With `replace`, a stored topic takes the text that the file gives it, and keeps its grades.
        """
        topics = CheckedImports(self.collection).topics(Path(path))
        self._store_questions("topics", Path(path), [Topic(id, text) for id, text in topics.items()], replace)
        return topics

    def import_shots(self, path: AnyPath) -> dict[str, int]:
        """Stores a master shot reference, to be used in place of detected shots.

        Returns each video's number of shots.
        """
        reference = CheckedImports(self.collection).shots(Path(path))
        self.collection.storage.create()
        with self.collection.storage.user_data.changes.importing("shots", Path(path)):
            for video, shots in reference.items():
                self.collection.storage.user_data.shots.put(video, serial.dump(shots).decode())
        return {video: len(shots) - shots.count(NO_SHOT) for video, shots in reference.items()}

    def import_qrels(
        self, path: AnyPath, assessor: str | None = None, *, seconds: bool = False, replace: bool = False
    ) -> int:
        """Stores qrels as the judgments of one assessor, who is named after the file by default. Returns their number.

        A corrected version of a file replaces the earlier one. A named `assessor` keeps the grades of other files,
        unless `replace` is given.
        """
        return self.store_qrels(path, assessor, seconds=seconds, replace=replace).count

    @without_collecting()
    def store_qrels(
        self, path: AnyPath, assessor: str | None = None, *, seconds: bool = False, replace: bool = False
    ) -> StoredQrels:
        """Does what `import_qrels` does, and also tells whose the grades are and whether anything changed."""
        name = checked_name(assessor) if assessor else None
        grades = CheckedImports(self.collection).grades(Path(path), seconds)
        self.collection.storage.create()
        with self.collection.storage.user_data.changes.importing("qrels", Path(path)) as step:
            importing = QrelsImport(self.collection.storage.user_data, Path(path), grades)
            name = importing.run(name, replace)
        for note in importing.notes:
            self.collection.progress.note(note)
        return StoredQrels(len(grades), name, changed=bool(step.edits))

    def import_run(
        self, path: AnyPath, name: str | None = None, *, seconds: bool = False, replace: bool = False
    ) -> str:
        """Stores a run, and returns the name under which it can be pooled and compared."""
        run = self.read_run(path, seconds)
        name = name or run.origin
        require_name("run", name)
        self.collection.storage.create()
        user_data, text = self.collection.storage.user_data, serial.dump(run).decode()
        with user_data.changes.importing("run", Path(path)):
            if name in self.collection.recipes.names():
                raise CrosscutError(f"a recipe is already named {name}: choose a name with --name")
            differs = user_data.runs.get(name) not in (None, text)
            if differs and not replace:
                raise CrosscutError(
                    f"another run is already named {name}: choose a name with --name, or give --replace"
                )
            user_data.runs.put(name, text)
        if differs:
            pooled = any(name in serial.load(Pool, pool).sources for pool in user_data.pools.all().values())
            self._note_replaced(
                f"the run {name}", ["a pool keeps what it took from the earlier version"] if pooled else []
            )
        return name

    def read_run(self, path: AnyPath, seconds: bool = False) -> SavedRun:
        """Reads and checks a run, without storing it. Anchors that were renamed here get their current ids."""
        run = CheckedImports(self.collection).run(Path(path), seconds)
        if not self.collection.folder.is_collection():
            return run
        anchors = filter(None, map(Anchor.from_id, run.results))
        ids = {anchor.id: self.collection.storage.user_data.questions.current_id(anchor) for anchor in anchors}
        return replace(run, results={ids.get(id, id): spans for id, spans in run.results.items()})

    @without_collecting()
    def import_judgments(self, path: AnyPath) -> int:
        """Merges what `export_judgments` wrote, or restores a lost people.sqlite. Returns the new steps of judging."""
        return import_backup(self.collection, Path(path))

    @without_collecting()
    def export_judgments(self) -> str:
        """Returns a backup of all user data, with its history, as JSON."""
        return serial.dump(make_backup(self.collection), indent=1).decode() + "\n"

    def export_anchors(self) -> str:
        return write_anchors({anchor.id: anchor.span for anchor in self.collection.queries.anchors()})

    @without_collecting()
    def qrels(self, assessor: str | None = None) -> list[Qrel]:
        """Returns one assessor's grades, or everybody's merged and with the verdicts."""
        grades = sorted(self.collection.grading.merged(assessor).items())
        return [Qrel(query, span, grade) for query, spans in grades for span, grade in sorted(spans.items())]

    def shot_qrels(self, assessor: str | None = None) -> list[Qrel]:
        """Returns the grades of those targets that are shots, with each target as a shot id. It refuses if none is."""
        return shot_qrels(self.collection, self.qrels(assessor))

    def export_features(self, file: IO[bytes], model: str = DEFAULT_MODEL) -> None:
        """Writes the encoders' vectors for each segment, of unit length, in the form that `import_features` reads."""
        indexed = self.collection.models.get(model)
        segments, parts = [], []
        for name in sorted(indexed.names):
            video_segments = list(self.collection.segments(name, model))
            parts.append(indexed.video(name).pool_all([segment.span for segment in video_segments], indexed.keys))
            segments += video_segments
        speech, visual, shared = (stack(modality) for modality in zip(*parts, strict=True))
        write_features(
            file, Features([one.span for one in segments], speech, visual, [one.text for one in segments], shared)
        )

    def export_clip(self, span: Span, target: AnyPath) -> Path:
        """Saves a span as a clip, and returns its path. `target` is an MP4 file, or a folder in which to make one."""
        path = Path(target)
        source = self.collection.videos.source_of(span)
        if path.suffix.lower() != ".mp4":
            path.mkdir(parents=True, exist_ok=True)
            path /= f"{Anchor.of(span).id.replace('/', '_').lstrip('.')}.mp4"
        with Decoder() as decoder, replacing_clip(path, self.collection.storage.catalog.files) as draft:
            decoder.clip(source.path, span.start, span.end, source.feeds, draft)
        return path

    def _store_questions(self, what: str, path: Path, questions: Sequence[Question], replace: bool) -> None:
        """Stores anchors or topics as one step of the history. `what` is "anchors" or "topics"."""
        self.collection.storage.create()
        user_data = self.collection.storage.user_data
        with user_data.changes.importing(what, path):
            corrected = [question for question in questions if user_data.questions.differs(question)]
            if corrected and not replace:
                known = user_data.questions.stored(corrected[0].id)
                held = known.span if isinstance(known, Anchor) else repr(user_data.topics.get(corrected[0].id))
                raise CrosscutError(
                    f"the {what[:-1]} {corrected[0].id} is already {held}: give --replace to take the file's version"
                )
            draft = correction(user_data.rows, "", corrected) if corrected else None
            user_data.rows.write(draft.edits if draft else [])
            for question in questions:
                user_data.questions.keep(question)
        if draft:
            self._note_replaced(listed_with_and([question.id for question in corrected]), draft.clauses)

    def _note_replaced(self, things: str, clauses: Sequence[str]) -> None:
        self.collection.progress.note("; ".join([f"replaced {things}", *clauses, "`crosscut undo` takes that back"]))
