"""From the names, ids and whole seconds of a benchmark's file to the collection's own."""

from collections import defaultdict
from functools import cache, cached_property
from typing import TYPE_CHECKING

from crosscut.base.errors import CrosscutError
from crosscut.base.strings import counted, printable
from crosscut.domain.judging import Anchor
from crosscut.domain.spans import Span
from crosscut.formats.fields import Target, rounded
from crosscut.formats.locations import listed
from crosscut.formats.shots import NO_SHOT
from crosscut.index.shots import shot_id
from crosscut.pipeline.known_videos import KnownVideos
from crosscut.store.user_data.archiving import shot_reference

if TYPE_CHECKING:
    from crosscut.api.collection import Collection


class NameResolver:
    """Serves one file. `spans` collects the spans whose times the file gave, to be checked together."""

    def __init__(self, collection: "Collection") -> None:
        self._collection, self._exists = collection, collection.folder.is_collection()
        self.videos = KnownVideos({})
        if self._exists:
            identities = collection.storage.user_data.identities
            durations = {name: length for name in identities.names() if (length := identities.duration(name))}
            self.videos = KnownVideos(durations, lambda: collection.storage.catalog.paths())
        self.spans: list[Span] = []
        self._topics = set(collection.storage.user_data.topics.names()) if self._exists else set()
        self._anchors = {anchor.id for anchor in collection.queries.anchors()} if self._exists else set()
        self._unknown_queries: list[str] = []
        self._by_rounded = cache(self._known_spans)
        self.query = cache(self._query)

    def named(self, span: Span) -> Span:
        """The span under the collection's name for its video."""
        self.spans.append(self.videos.span(span))
        return self.spans[-1]

    def anchor(self, id: str, given: Span) -> Anchor:
        span, own = self.named(given), Anchor.from_id(id)
        # The file has whole seconds, but an id that Crosscut made still tells the exact times.
        if own and self.videos.name(own.span.video) == span.video and rounded(own.span) == rounded(span):
            span = self.videos.span(own.span)
        return Anchor(id, span, made=True)

    def target(self, target: Target) -> Span:
        if isinstance(target, Span):
            span = self.named(target)
            if not (span.start.is_integer() and span.end.is_integer()):
                return span
            # Whole seconds may be rounded. Left so, a segment or a judged span would count as a second target.
            return self._by_rounded(span.video).get(rounded(span), span)
        if target not in self._shots:
            raise CrosscutError(
                f"{printable(target)} is not a known shot: `crosscut import shots` brings in a master shot reference"
            )
        return self._shots[target]

    def notes(self) -> list[str]:
        notes = self.videos.renaming_notes()
        if videos := self.videos.unknown():
            notes.append(f"names {counted(len(videos), 'video')} not yet in the collection: {listed(videos)}")
        if ids := self._unknown_queries:
            notes.append(
                f"names {counted(len(ids), 'unknown anchor or topic id')}: {listed(ids)}; "
                "such ids are scored only after `crosscut import anchors` or `import topics`"
            )
        return notes

    def _query(self, id: str) -> str:
        if id in self._topics or id in self._anchors:
            return id
        if len(id) == 4 and id[0] == "1" and id[1:] in self._topics:
            return id[1:]  # NIST's qrels write the topic 661 as 1661
        if own := Anchor.from_id(id):
            return Anchor.of(self.videos.span(own.span)).id
        self._unknown_queries.append(id)
        return id

    def _known_spans(self, video: str) -> dict[tuple[int, int], Span]:
        models = map(self._collection.models.get, self._collection.models.manifest().models if self._exists else ())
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
        reference, spans = shot_reference(self._collection.storage.user_data), {}
        if self._collection.models.manifest().models:
            shots = self._collection.models.ranker().shots()
            spans = {shots.id(row): shots.span(row) for row in range(len(shots))}
        for video, own in reference.items():
            numbered = enumerate(own, 1)
            spans |= {shot_id(video, number): Span(video, *times) for number, times in numbered if times != NO_SHOT}
        return spans
