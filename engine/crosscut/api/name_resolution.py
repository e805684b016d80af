"""Converts the video names, query ids and rounded times of a benchmark's file to the collection's own."""

from collections import defaultdict
from functools import cache, cached_property
from typing import TYPE_CHECKING

from crosscut.base.errors import CrosscutError
from crosscut.base.strings import counted, printable
from crosscut.base.wording import listed
from crosscut.domain.judging import Anchor
from crosscut.domain.spans import Span
from crosscut.formats.fields import Target, rounded
from crosscut.formats.shots import NO_SHOT
from crosscut.index.shots import shot_id
from crosscut.pipeline.known_videos import KnownVideos
from crosscut.store.user_data.archiving import shot_reference

if TYPE_CHECKING:
    from crosscut.api.collection import Collection


class NameResolver:
    """Resolves the names of one file. `spans` collects the spans that the file gave, to be checked together."""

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
        self.query, self.target = cache(self._query), cache(self._target)

    def named(self, span: Span) -> Span:
        """Returns the span under the collection's name for its video."""
        self.spans.append(self.videos.span(span))
        return self.spans[-1]

    def anchor(self, id: str, given: Span) -> Anchor:
        span, implied = self.named(given), Anchor.from_id(id)
        # The file has whole seconds, but an id that Crosscut made still tells the exact times.
        if implied and self.videos.name(implied.span.video) == span.video and rounded(implied.span) == rounded(span):
            span = self.videos.span(implied.span)
        return Anchor(id, span, made=True)

    def _target(self, target: Target) -> Span:
        """Returns the span that a file's target stands for, whether that is a span or a shot id."""
        if isinstance(target, Span):
            span = self.named(target)
            if not (span.start.is_integer() and span.end.is_integer()):
                return span
            # Whole seconds may be a known span, rounded. Unless it is restored, that span would count as two targets.
            return self._by_rounded(span.video).get(rounded(span), span)
        if target not in self._shots:
            raise CrosscutError(
                f"{printable(target)} is not a known shot: `crosscut import shots` brings in a master shot reference"
            )
        return self._shots[target]

    def notes(self) -> list[str]:
        """Tells the user which names were converted, and which are not in the collection."""
        notes = self.videos.renaming_notes()
        if videos := self.videos.unknown():
            notes.append(
                f"names {counted(len(videos), 'video')} not yet in the collection: {self.videos.unknown_listed()}"
            )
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
        if implied := Anchor.from_id(id):
            return Anchor.of(self.videos.span(implied.span)).id
        self._unknown_queries.append(id)
        return id

    def _known_spans(self, video: str) -> dict[tuple[int, int], Span]:
        """Maps whole seconds to the video's segment or judged span that rounds to them. A judged span comes first."""
        if not self._exists:
            return {}
        segments: list[Span] = []
        for name in self._collection.models.manifest().models:
            model = self._collection.models.get(name)
            if video in model:
                segments += map(model.span, range(len(model))[model.rows_of(video)])
        return {rounded(span): span for span in [*reversed(segments), *sorted(self._judged[video])]}

    @cached_property
    def _judged(self) -> dict[str, set[Span]]:
        spans = defaultdict(set)
        for target in self._collection.storage.user_data.judgments.targets():
            spans[target.video].add(target)
        return spans

    @cached_property
    def _shots(self) -> dict[str, Span]:
        """Maps each shot id to its span. A master shot reference overrides the detected shots."""
        if not self._exists:
            return {}
        reference, spans = shot_reference(self._collection.storage.user_data), {}
        if self._collection.models.manifest().models:
            shots = self._collection.models.ranker().shots()
            spans = {shots.id(row): shots.span(row) for row in range(len(shots))}
        for video, video_shots in reference.items():
            numbered = enumerate(video_shots, 1)
            spans |= {shot_id(video, number): Span(video, *times) for number, times in numbered if times != NO_SHOT}
        return spans
