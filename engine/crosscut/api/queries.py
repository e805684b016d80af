"""Lists and stores a collection's anchors and topics."""

from collections.abc import Iterable

from crosscut.api.models import Models
from crosscut.api.storage import Storage
from crosscut.api.videos import Videos
from crosscut.base.strings import printable
from crosscut.domain.judging import Anchor, Question, Topic
from crosscut.domain.settings import DEFAULT_MODEL
from crosscut.domain.spans import Span, parse_time
from crosscut.domain.timecode import is_timecode
from crosscut.formats.fields import query_id
from crosscut.text.query_syntax import parse


class Queries:
    def __init__(self, storage: Storage, models: Models, videos: Videos) -> None:
        self._storage, self._models, self._videos = storage, models, videos

    def all(self) -> list[Question]:
        """Returns the stored anchors that can be ranked, and then the topics."""
        return [*self.usable(self.anchors()), *self.topics()]

    def anchors(self) -> list[Anchor]:
        """Returns the anchors that were made, imported or judged."""
        return self._storage.user_data.anchors.all()

    def usable(self, anchors: Iterable[Anchor]) -> list[Anchor]:
        """Returns the anchors that lie in the collection's videos."""
        return [anchor for anchor in anchors if self._videos.holds(anchor.span)]

    def segment_anchors(self, model: str = DEFAULT_MODEL) -> list[Anchor]:
        """Returns every segment as an anchor, by video name and then by time. A stored anchor keeps its id."""
        indexed = self._models.get(model)
        made_first = sorted(self.anchors(), key=lambda anchor: not anchor.made)
        stored = {anchor.span: anchor for anchor in reversed(made_first)}
        return [stored.get(span) or Anchor.of(span) for span in indexed.spans(indexed.rows_by_name)]

    def span(self, video: str, start: str | float, end: str | float) -> Span:
        """Returns the span that somebody typed. A time is seconds, a clock such as `1:23.5`, or a source timecode."""
        name = self._videos.name_of(video)
        return Span(name, self.seconds(name, start), self.seconds(name, end))

    def seconds(self, video: str, time: str | float) -> float:
        """Returns one time that somebody typed for the video of this name."""
        if not isinstance(time, str):
            return time
        if is_timecode(time):
            from crosscut.api.footage import FootageReader

            return FootageReader(self._storage, self._videos).read(video).seconds_at(time)
        return parse_time(time)

    def anchor_at(self, span: Span) -> Anchor:
        """Returns the stored anchor on this span, or else the one that judging it would store."""
        return self._storage.user_data.anchors.at(span)

    def make_anchor(self, span: Span, name: str = "") -> Anchor:
        """Stores a span as an anchor, or gives the anchor on that span a name."""
        self._videos.describe(span)  # refuses a span outside the collection's videos
        anchor = Anchor(self.anchor_at(span).id, span, printable(name).strip(), made=True)
        with self._storage.user_data.changes.recording(f"make the anchor {anchor.name or anchor.id}", "save"):
            self._storage.user_data.questions.keep(anchor)
        return self.anchor_at(span)

    def topics(self) -> list[Topic]:
        """Returns the topics that were saved, imported or judged."""
        return self._storage.user_data.questions.topics()

    def topic_for(self, query: str) -> Topic:
        """Returns the stored topic with this text, or else the one that judging it would store."""
        return self._storage.user_data.questions.topic_for(query)

    def save_topic(self, query: str, id: str | None = None) -> Topic:
        """Stores a search as a topic. If it was judged before it got an id, it keeps its judgments."""
        parse(query)  # refuses bad syntax
        topic = self.topic_for(query)
        return self._storage.user_data.questions.name(topic, query_id(id or topic.id, "topic id"))
