"""The one door that front ends and Python users go through."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np

from crosscut.analysis.video import Segment, Video
from crosscut.assessor import Assessor
from crosscut.devices import resolve_device
from crosscut.errors import CrosscutError
from crosscut.judging import Anchor, Judgment, Question, Topic
from crosscut.published import Published
from crosscut.ranking.expansion import Expansion, expand
from crosscut.ranking.explaining import Likeness, likeness
from crosscut.ranking.hits import Hit, Ranking
from crosscut.ranking.linker import Linker
from crosscut.ranking.query import describe
from crosscut.ranking.recipe import Recipe
from crosscut.recipe_book import RecipeBook
from crosscut.settings import DEFAULT_MODEL
from crosscut.spans import Span
from crosscut.status import VideoStatus, video_statuses
from crosscut.store.captions import Caption
from crosscut.store.lock import login_name
from crosscut.store.manifest import Manifest
from crosscut.store.model import Model
from crosscut.store.people.identities import plain_name
from crosscut.text import printable
from crosscut.vectors import chunks
from crosscut.writer import Writer

if TYPE_CHECKING:
    from crosscut.exchange import Exchange
    from crosscut.findings import Finding
    from crosscut.history import History
    from crosscut.search.matching import Match
    from crosscut.search.readers import Readers
    from crosscut.search.searcher import Searcher
    from crosscut.study import Study


@dataclass(frozen=True, slots=True)
class Source:
    path: Path
    audio_track: int | None


class Collection(Writer):
    """A folder that Crosscut owns. Nothing on disk is touched until a method needs it."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        for name in ("people", "catalog"):
            if opened := self.__dict__.pop(name, None):
                opened.database.close()
        if readers := self.__dict__.pop("readers", None):
            readers.close()
        for name in ("_published", "_searchers", "recipes"):
            self.__dict__.pop(name, None)

    @cached_property
    def _published(self) -> Published:
        self._require()
        gpu = resolve_device(self._device) if self._device.lower().startswith("cuda") else None
        return Published(self.folder, lambda: self.catalog.paths(), lambda: self.people.identities.removed(), gpu)

    @cached_property
    def recipes(self) -> RecipeBook:
        return RecipeBook(self.people, self.manifest, self._has_captions)

    def _has_captions(self) -> bool:
        return self.folder.captions.exists() or bool(self.people.captions.names())

    @property
    def study(self) -> "Study":
        """Pools, runs and comparisons."""
        from crosscut.study import Study

        return Study(self)

    @property
    def exchange(self) -> "Exchange":
        """Imports and exports."""
        from crosscut.exchange import Exchange

        return Exchange(self)

    @property
    def history(self) -> "History":
        """Lists, deletes, renames and corrects what people made, and undoes such changes."""
        from crosscut.history import History

        return History(self)

    def manifest(self) -> Manifest:
        return self._published.manifest()

    def linker(self, model: str = DEFAULT_MODEL) -> Linker:
        return self._published.linker(model)

    def reseeded(self, model: str, seeds: int) -> Iterator[Linker]:
        """The model as it is, then trained anew with each following seed. Those are deleted after use."""
        from crosscut.pipeline.building import build, unpublished

        settings = self.model(model).learnt.settings
        with self.writing("comparison") as shop:
            build(shop)
            yield self.linker(model)
            for seed in range(settings.training.seed + 1, settings.training.seed + seeds):
                yield Linker(unpublished(shop, settings.changed(seed=seed)), self.catalog.paths)
                build(shop)

    def model(self, name: str = DEFAULT_MODEL) -> Model:
        return self.linker(name).model

    def status(self) -> list[VideoStatus]:
        model = self.model() if DEFAULT_MODEL in self.manifest().models else None
        return list(video_statuses(self.catalog, model, self.people.identities.removed()))

    def doctor(self) -> "Iterator[Finding]":
        from crosscut.pipeline.doctor import examine

        return examine(self)

    def segments(self, video: str | None = None, model: str = DEFAULT_MODEL) -> Iterator[Segment]:
        """By video name, then by time."""
        table = self.model(model)
        rows = table.rows_by_name if video is None else np.arange(len(table))[table.rows_of(video)]
        return (segment for part in chunks(len(rows)) for segment in table.segments(rows[part].tolist()))

    def describe(self, span: Span) -> Segment:
        return describe(self.model(), span)

    def video(self, name: str) -> Video:
        """Its words, keyframes and timelines."""
        return self.model().video(name)

    def name_of(self, video: str) -> str:
        """A video's name, from that name, its file's stem or its file's path."""
        if self.people.identities.duration(printable(video)) is not None:
            return video
        file = self.catalog.file(Path(video).absolute())
        return file.video or plain_name(video)

    def source_of(self, span: Span) -> Source:
        """The file that a span can be played from."""
        self.describe(span)
        video = self.video(span.video)
        if video.entry.imported:
            raise CrosscutError(f"{span.video} was imported as vectors, and has no file to play")
        if not (path := self.catalog.unchanged_path(span.video)):
            raise CrosscutError(f"the file of {span.video} is offline or has changed: run `crosscut relink`")
        return Source(path, video.audio_track)

    def motion(self, span: Span, interval: float) -> list[tuple[float, bytes]]:
        """Small pictures of a span from its video's file, about `interval` seconds apart, with their times."""
        from crosscut.media.motion import motion

        return motion(self.source_of(span).path, span.start, span.end, interval)

    def link(
        self,
        anchor: Question | Span,
        k: int = 10,
        recipe: Recipe | str = "default",
        assessor: str | None = None,
        wait: bool = True,
    ) -> Ranking:
        """`assessor` matters only to a recipe that uses feedback marks, and `wait` only to a topic."""
        return next(self.links([anchor], k, recipe, assessor, wait))

    def links(
        self,
        anchors: Iterable[Question | Span],
        k: int = 10,
        recipe: Recipe | str = "default",
        assessor: str | None = None,
        wait: bool = True,
    ) -> Iterator[Ranking]:
        """All from the same published model, even if a writer replaces it meanwhile."""
        recipe = self.recipes.get(recipe) if isinstance(recipe, str) else recipe
        linker = self.linker(recipe.model)
        for anchor in anchors:
            marks = self.assessor(assessor).marks(anchor) if recipe.feedback else None
            if isinstance(anchor, Topic):
                yield self.searcher(linker.model).search(anchor.text, recipe, k, marks, wait)
            else:
                yield linker.link(anchor.span if isinstance(anchor, Anchor) else anchor, recipe, k, marks)

    def search(self, query: str, k: int = 10, recipe: Recipe | str = "default", assessor: str | None = None) -> Ranking:
        return self.link(self.topic_for(query), k, recipe, assessor)

    def match(self, topic: Topic | str, ranking: Ranking, hit: Hit, assessor: str | None = None) -> "Match":
        """The jump-in time of a search's hit, and the frame and words that matched."""
        topic = self.topic_for(topic) if isinstance(topic, str) else topic
        marks = self.assessor(assessor).marks(topic) if ranking.recipe.feedback else None
        return self.searcher(self.model(ranking.recipe.model)).match(topic.text, ranking.recipe, hit, marks)

    def searcher(self, model: Model | None = None) -> "Searcher":
        return self._searchers(model or self.model())

    @cached_property
    def readers(self) -> "Readers":
        """What encodes queries. A front end may set it to `DistantReaders` before the first search."""
        from crosscut.search.readers import Readers

        return Readers(self.progress)

    @cached_property
    def _searchers(self) -> "Callable[[Model], Searcher]":
        from crosscut.search.learnt_space import LearntSpaces
        from crosscut.search.searcher import Searcher

        spaces = LearntSpaces(self.folder, self.manifest, self.model)
        return lru_cache(2)(lambda model: Searcher(model, self.people, self.catalog, self.readers, spaces))

    def topics(self) -> list[Topic]:
        """Those that were saved, imported or judged."""
        return self.people.questions.topics()

    def topic_for(self, query: str) -> Topic:
        return self.people.questions.topic_for(query)

    def save_topic(self, query: str, id: str | None = None) -> Topic:
        """A search that was judged before it got an id keeps its judgments."""
        from crosscut.formats.fields import query_id
        from crosscut.search.syntax import parse

        parse(query)
        topic = self.topic_for(query)
        return self.people.questions.name(topic, query_id(id or topic.id, "topic id"))

    def captions(self, span: Span | None = None) -> list[Caption]:
        """Those that overlap a span, or all."""
        model = self.model()
        store = model.captions.store
        return [caption for caption in (store.of(span) if store else []) if caption.span.video in model]

    def expand(self, span: Span, model: str = DEFAULT_MODEL) -> Expansion:
        return expand(self.model(model), span)

    def likeness(self, anchor: Segment, target: Segment, model: str = DEFAULT_MODEL) -> Likeness:
        return likeness(self.model(model), anchor, target)

    def anchors(self) -> list[Anchor]:
        """Those that were made, imported or judged."""
        return self.people.anchors.all()

    def segment_anchors(self, model: str = DEFAULT_MODEL) -> list[Anchor]:
        """Every segment as an anchor, in the order of `segments`."""
        table = self.model(model)
        stored_first = sorted(self.anchors(), key=lambda anchor: not anchor.made)
        stored = {anchor.span: anchor for anchor in reversed(stored_first)}
        return [stored.get(span) or Anchor.of(span) for span in map(table.span, table.rows_by_name)]

    def anchor_at(self, span: Span) -> Anchor:
        return self.people.anchors.at(span)

    def make_anchor(self, span: Span, name: str = "") -> Anchor:
        self.describe(span)
        anchor = Anchor(self.anchor_at(span).id, span, printable(name).strip(), made=True)
        self.people.questions.keep(anchor)
        return self.anchor_at(span)

    def holds(self, span: Span) -> bool:
        """Its video may have been removed, or never ingested."""
        model = self.model()
        return span.video in model and bool(span.start < model.table["end"][model.rows_of(span.video)].max())

    def questions(self) -> list[Question]:
        """The stored anchors that can be ranked, then the topics."""
        return [*self.usable(self.anchors()), *self.topics()]

    def usable(self, anchors: Iterable[Anchor]) -> list[Anchor]:
        return [anchor for anchor in anchors if self.holds(anchor.span)]

    def assessor(self, name: str | None = None) -> Assessor:
        return Assessor(self.people, login_name() if name is None else name)

    def judgments(self, query: str | None = None) -> list[Judgment]:
        """What every assessor holds now, for one anchor's id or for all."""
        return self.people.judgments.current(query)
