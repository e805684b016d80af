"""Reads a benchmark's files, converts their names and ids to the collection's, and checks them. It stores nothing."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from operator import countOf
from pathlib import Path
from typing import TYPE_CHECKING

from crosscut.api.name_resolution import NameResolver
from crosscut.base.errors import CrosscutError
from crosscut.base.progress import Progress
from crosscut.base.strings import counted
from crosscut.domain.judging import UNSURE, Anchor
from crosscut.domain.spans import Span
from crosscut.formats.anchors import read_anchors
from crosscut.formats.backup import SavedRun
from crosscut.formats.fields import shown
from crosscut.formats.locations import DeferredNotes, in_file
from crosscut.formats.qrels import read_qrels
from crosscut.formats.runs import read_run
from crosscut.formats.shots import ShotTimes, read_shots
from crosscut.formats.topics import read_topics
from crosscut.store.user_data.qrels import Grades
from crosscut.text.query_syntax import parse

if TYPE_CHECKING:
    from crosscut.api.collection import Collection


@dataclass(frozen=True, slots=True)
class CheckedImports:
    """Has one reader for each kind of file. With `seconds`, a file's times are seconds and not minutes.seconds."""

    collection: "Collection"

    def anchors(self, path: Path, seconds: bool) -> list[Anchor]:
        with DeferredNotes(self.collection.progress) as progress:
            given = read_anchors(path, progress, seconds=seconds)
            with self._checking(path, progress, seconds) as resolver:
                return [resolver.anchor(id, span) for id, span in given.items()]

    def topics(self, path: Path) -> dict[str, str]:
        with DeferredNotes(self.collection.progress) as progress:
            topics = read_topics(path, progress)
            with in_file(path):
                for id, text in topics.items():
                    try:
                        parse(text)
                    except CrosscutError as error:
                        raise CrosscutError(f"the topic {shown(id)} cannot be searched for: {error}") from error
        return topics

    def shots(self, path: Path) -> dict[str, ShotTimes]:
        reference: dict[str, ShotTimes] = {}
        with DeferredNotes(self.collection.progress) as progress:
            given = read_shots(path, progress)
            with self._checking(path, progress, seconds=True) as resolver:
                for video, shots in given.items():
                    name = resolver.named(Span(video, *max(shots, key=lambda shot: shot[1]))).video
                    if reference.setdefault(name, shots) is not shots:
                        raise CrosscutError(f"two tables are for the video {name}")
        return reference

    def grades(self, path: Path, seconds: bool) -> Grades:
        """Reads qrels, and returns the grades by query id and target."""
        grades = Grades()
        with DeferredNotes(self.collection.progress) as progress:
            qrels = read_qrels(path, progress, seconds=seconds)
            # With a stratum, a grade below 0 means that the shot was pooled but never looked at.
            judged = [qrel for qrel in qrels if qrel.stratum is None or qrel.grade >= 0]
            with self._checking(path, progress, seconds) as resolver:
                for qrel in judged:
                    span = resolver.target(qrel.target)
                    pair = resolver.query(qrel.query), span.video, span.start, span.end
                    # The official scorer counts a span as relevant if any of its lines says so.
                    grades[pair] = max(qrel.grade, grades.get(pair, UNSURE))
            if unjudged := len(qrels) - len(judged):
                progress.note(f"left out {counted(unjudged, 'line')} for shots that were pooled but not judged")
            if repeats := len(judged) - len(grades):
                progress.note(f"merged {counted(repeats, 'line')} with a repeated target, and kept the highest grade")
            if unsure := countOf(grades.values(), UNSURE):
                progress.note(f"took {counted(unsure, 'grade')} below 0 as unsure, which counts as not judged")
        return grades

    def run(self, path: Path, seconds: bool) -> SavedRun:
        results: dict[str, list[Span]] = {}
        with DeferredNotes(self.collection.progress) as progress:
            run = read_run(path, progress, seconds=seconds)
            with self._checking(path, progress, seconds) as resolver:
                for id, hits in run.results.items():
                    if (query := resolver.query(id)) in results:
                        raise CrosscutError(f"two of its ids are for the query {query}")
                    results[query] = [resolver.target(hit.target) for hit in hits]
        return SavedRun(results, run.name)

    @contextmanager
    def _checking(self, path: Path, progress: Progress, seconds: bool) -> Iterator[NameResolver]:
        """Yields a resolver.

        Afterwards it checks the times of every span resolved, and notes what the collection lacks.
        """
        resolver = NameResolver(self.collection)
        with in_file(path, progress) as notes:
            yield resolver
            resolver.videos.require_within_videos(resolver.spans, seconds=seconds)
            notes += resolver.notes()
