"""From the names, ids and whole seconds of a benchmark's file to the collection's own."""

import os
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from crosscut.analysis.results import Entry
from crosscut.errors import CrosscutError
from crosscut.formats.captions import CaptionLine
from crosscut.formats.fields import Target, rounded
from crosscut.progress import Progress
from crosscut.spans import Span
from crosscut.store.captions import IMPORTED, Caption
from crosscut.store.people.archiving import shot_reference
from crosscut.store.people.identities import plain_name
from crosscut.store.shots import shot_id
from crosscut.text import counted, printable

if TYPE_CHECKING:
    from crosscut.collection import Collection


class Localiser:
    def __init__(self, collection: "Collection", path: str | os.PathLike[str]) -> None:
        self._collection, self._path, self._exists = collection, path, collection.folder.is_collection()
        self._topics = set(collection.people.topics.names()) if self._exists else set()
        self._by_rounded = cache(self._known_spans)

    def query(self, id: str) -> str:
        """NIST's qrels write the topic 661 as 1661."""
        return id[1:] if id not in self._topics and id[0] == "1" and len(id) == 4 and id[1:] in self._topics else id

    def span(self, target: Target) -> Span:
        if isinstance(target, Span):
            # The file has whole seconds. Left so, a segment or a judged span would count as a second target.
            span = local_span(target)
            return self._by_rounded(span.video).get(rounded(span), span)
        if target not in self._shots:
            cause = f"{printable(self._path)} names {printable(target)}, which is not a known shot"
            raise CrosscutError(f"{cause}: `crosscut import shots` brings in a master shot reference")
        return self._shots[target]

    def _known_spans(self, video: str) -> dict[tuple[int, int], Span]:
        models = map(self._collection.model, self._collection.manifest().models if self._exists else ())
        rows = ((model, range(len(model))[model.rows_of(video)]) for model in models if video in model)
        segments = [model.span(row) for model, own in rows for row in own]
        return {rounded(span): span for span in [*reversed(segments), *sorted(self._judged[video])]}

    @cached_property
    def _judged(self) -> dict[str, set[Span]]:
        spans = defaultdict(set)
        for judgment in self._collection.judgments() if self._exists else ():
            spans[judgment.target.video].add(judgment.target)
        return spans

    @cached_property
    def _shots(self) -> dict[str, Span]:
        if not self._exists:
            return {}
        reference, spans = shot_reference(self._collection.people), {}
        if self._collection.manifest().models:
            shots = self._collection.searcher().shots()
            spans = {shots.id(row): shots.span(row) for row in range(len(shots))}
        return spans | {
            shot_id(v, n): Span(v, *times) for v, own in reference.items() for n, times in enumerate(own, 1)
        }


def local_span(span: Span) -> Span:
    """Benchmark files name a video by its stem, which is what Crosscut's own names are made from."""
    return Span(plain_name(span.video), span.start, span.end)


def captions_for(lines: Sequence[CaptionLine], entries: Sequence[Entry], progress: Progress) -> list[Caption]:
    """A line names its video as Crosscut does, or by its file."""
    durations, captions, strangers = {entry.name: entry.duration for entry in entries}, [], []
    for line in lines:
        name = next((name for name in map(plain_name, (line.name, Path(line.name).stem)) if name in durations), None)
        if name is None:
            strangers.append(line.name)
        elif line.times and line.times[0] >= durations[name]:
            raise CrosscutError(f"line {line.line}: the caption starts after the end of {name}; times are seconds")
        else:
            captions.append(Caption(Span(name, *(line.times or (0, durations[name]))), IMPORTED, line.text))
    if not captions:
        raise CrosscutError(f"no caption is of a video in this collection: the first is of {printable(strangers[0])}")
    if strangers:
        progress.note(f"left out {counted(len(strangers), 'caption')} of other videos, such as {strangers[0]}")
    return captions
