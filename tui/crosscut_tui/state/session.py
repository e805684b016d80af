"""What the main screen shows: the anchor, the recipe and the targets. A change that fails leaves them as they were."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from crosscut import Anchor, Collection, CrosscutError, Recipe, Span, Topic
from crosscut.api.assessor import Assessor
from crosscut.api.models import IndexedModel
from crosscut.api.study import shuffled
from crosscut.domain.controls import Kind
from crosscut.domain.hits import Match, Ranking
from crosscut.domain.judging import Question
from crosscut.domain.segments import Segment
from crosscut.evaluation.agreement import disagreements
from crosscut_tui.state.action_order import ActionOrder
from crosscut_tui.state.anchor_list import AnchorList
from crosscut_tui.state.changes import ChangesSince, question_like
from crosscut_tui.state.place import Location, Mode, Place
from crosscut_tui.state.targets import Grades, Row

TARGETS = 100
_LONGEST_TRAIL = 100  # how many followed links are remembered between visits


class Session:
    """`anchor` is a topic during a search. `trail` holds the locations from which links were followed.

    In the mode `ranked` the rows are a ranking. In the other modes they come from `queue`, which lists for each
    anchor's id the targets of a pool, or those on which assessors disagree.
    """

    anchor: Question
    segment: Segment | None  # None for a search
    model: IndexedModel  # the model that the rows came from
    rows: list[Row]
    ranking: Ranking | None
    baseline_targets: list[Span]
    grades: Grades
    marks: dict[Span, bool]
    provisional: bool  # whether the ranking or its baseline uses keywords alone until the encoders have loaded

    def __init__(self, collection: Collection, assessor: Assessor, place: Place) -> None:
        self.collection, self.assessor = collection, assessor
        self.actions = ActionOrder()
        changes = ChangesSince(collection, place.history_version)
        place, self.history_version = changes.place(place), changes.version
        self.recipe, self.baseline = (self._usable_recipe(recipe) for recipe in (place.recipe, place.baseline))
        self.mode: Mode = "ranked"
        self.pool, self.anchor_filter, self.all_segments = "", "", place.all_segments
        self.queue: dict[str, list[Span]] = {}
        self.trail, self.cursor, self.anchor_index = list(place.trail), 0, 0
        self.model = collection.models.get(self.recipe.model)
        self._baseline_key: object = None
        self.anchors = self._anchor_list("")
        self._show_with_any_recipe(self.anchors[0])
        with suppress(CrosscutError):
            self.enter(place.mode, place.pool)
            self.filter_anchors(place.wanted)
        if place.stop and (self.mode == "ranked" or place.stop.anchor.id in self.queue):
            with suppress(CrosscutError):
                self.show(place.stop.anchor, place.stop.target)

    @property
    def row(self) -> Row | None:
        return self.rows[self.cursor] if self.rows else None

    @property
    def location(self) -> Location:
        return Location(self.anchor, self.row.span if self.row else None)

    @property
    def is_search(self) -> bool:
        return isinstance(self.anchor, Topic)

    @property
    def label(self) -> str:
        return self.anchor.text if isinstance(self.anchor, Topic) else str(self.anchor.span)

    def recipe_label(self) -> str:
        """The recipe's name, with a star if it has unsaved changes, then its model and baseline where they differ."""
        recipe, saved = self.recipe, None
        with suppress(CrosscutError):
            saved = self.collection.recipes.get(recipe.name)
        model = "" if recipe.model in ("default", recipe.name) else f" on {recipe.model}"
        against = "" if self.baseline.name == recipe.name else f" vs {self.baseline.name}"
        return f"{recipe.name}{'' if saved == recipe else '*'}{model}{against}"

    @property
    def kind(self) -> Kind:
        return "search" if self.is_search else "anchor"

    def weights(self, recipe: Recipe) -> dict[str, float]:
        """The channels' weights that a recipe comes to, for the kind of query on screen."""
        return self.collection.registry.weights(recipe, self.kind, self.collection.models.get(recipe.model))

    def match(self, row: Row) -> Match | None:
        """The words and frame by which a row matches the search. None if this is not a search."""
        if not (isinstance(self.anchor, Topic) and self.ranking and row.hit):
            return None
        if row.span not in self._matches:
            self._matches[row.span] = self._ranker.match(self.anchor.text, self.recipe, row.hit, self.marks)
        return self._matches[row.span]

    def place(self) -> Place:
        where = (self.mode, self.pool, self.anchor_filter, self.all_segments)
        trail = tuple(self.trail[-_LONGEST_TRAIL:])
        return Place(self.location, trail, self.recipe, self.baseline, *where, history_version=self.history_version)

    def show(self, anchor: Question, target: Span | None = None, recipe: Recipe | None = None) -> None:
        """Lists an anchor's targets, with the cursor on `target` if it is among them."""
        recipe = recipe or self.recipe
        ranker, ranking, before = self.collection.models.ranker(recipe.model), None, None
        model = ranker.model
        if self.mode == "ranked":
            ranking = self.collection.link(anchor, TARGETS, recipe, self.assessor.name, wait=False)
            rows = [Row(hit.segment, hit) for hit in ranking.hits]
            before = ranking if recipe == self.baseline else self._baseline_ranking(anchor)
        else:
            rows = [Row(model.describe(span)) for span in self.queue.get(anchor.id, ())]
        segment = model.describe(anchor.span) if isinstance(anchor, Anchor) else None
        marks = self.assessor.marks(anchor)
        grades = Grades(self.collection.judgments(anchor.id), self.assessor.name)

        self.anchor, self.segment, self.recipe, self.marks, self.grades = anchor, segment, recipe, marks, grades
        self._ranker, self.ranking, self.rows, self._matches = ranker, ranking, rows, dict[Span, Match]()
        self.baseline_targets = [hit.span for hit in before.hits] if before else []
        self.provisional = any(one and one.provisional for one in (ranking, before))
        self.cursor = next((number for number, row in enumerate(rows) if row.span == target), 0)
        if model is not self.model:
            self.model = model
            self.anchors = self._anchor_list(self.anchor_filter)
        self._find_anchor_index()

    def rerank(self, recipe: Recipe | None = None) -> None:
        """Ranks again. The cursor stays at the same rank, so that the list does not scroll."""
        cursor = self.cursor
        self.show(self.anchor, None, recipe)
        self.move_to(cursor)

    def move_to(self, cursor: int) -> None:
        self.cursor = max(0, min(cursor, len(self.rows) - 1))

    def go_to(self, position: int) -> None:
        if len(self.anchors):
            self.show(self.anchors[max(0, min(position, len(self.anchors) - 1))])

    def follow(self) -> None:
        if self.row:
            here = self.location
            self.show(self.collection.queries.anchor_at(self.row.span))
            self.trail.append(here)

    def go_back(self) -> None:
        location = self.trail.pop()
        self.show(location.anchor, location.target)

    @contextmanager
    def undoable(self) -> Iterator[None]:
        """Lets the undo key take back the steps that the block adds to the history."""
        history = self.collection.history
        with self.collection.storage.user_data.database.transaction():
            before = history.version
            yield
            after = history.version
        for id in range(before + 1, after + 1):
            self.actions.changed(id)

    def reload_grades(self) -> None:
        self.grades = Grades(self.collection.judgments(self.anchor.id), self.assessor.name)

    def filter_anchors(self, anchor_filter: str) -> None:
        anchors = self._anchor_list(anchor_filter)
        if not len(anchors):
            raise CrosscutError(f"no anchor has {anchor_filter!r} in its name or its words")
        self.anchors, self.anchor_filter = anchors, anchor_filter
        if (position := anchors.position_of(self.anchor)) is not None:
            self.anchor_index = position
        elif anchor_filter:
            self.go_to(0)

    def enter(self, mode: Mode, pool: str = "") -> None:
        """Switches to rankings, to a blind pool or to the disagreements."""
        queue = self._queue_for(mode, pool)
        if mode != "ranked" and not queue:
            raise CrosscutError("assessors disagree about nothing" if mode == "disputes" else "the pool is empty")
        self.mode, self.pool, self.anchor_filter, self.queue = mode, pool, "", queue
        self.anchors = self._anchor_list("")
        self.show(self.anchor if mode == "ranked" or self.anchor.id in self.queue else self.anchors[0])

    def apply_changes(self, changes: ChangesSince) -> None:
        """Follows renames and corrections. If the anchor was deleted, the one that took its row is shown.

        A blind pool that was deleted leaves an empty list, since going back to a ranking is the user's choice.
        """
        was_listed = self._is_listed(self.anchor)
        anchor, target = changes.question(self.anchor), self.location.target
        self.trail = changes.locations(self.trail)
        self.recipe, self.baseline = changes.recipe(self.recipe), changes.recipe(self.baseline)
        self.pool, self._baseline_key = changes.new_name("pool", self.pool), None
        pool_is_gone = self.mode == "blind" and self.pool not in self.collection.storage.user_data.pools.names()
        self.queue = {} if pool_is_gone else self._queue_for(self.mode, self.pool)
        self.anchors = self._anchor_list(self.anchor_filter)
        if self.anchor_filter and not (len(self.anchors) and (not anchor or self._is_listed(anchor))):
            self.anchor_filter, self.anchors = "", self._anchor_list("")

        must_be_listed = was_listed or self.mode != "ranked"
        is_playable = not isinstance(anchor, Anchor) or self.collection.videos.holds(anchor.span)
        if anchor is None or not is_playable or (must_be_listed and not self._is_listed(anchor)):
            target = None
            if len(self.anchors):
                anchor = self.anchors[min(self.anchor_index, len(self.anchors) - 1)]
            else:
                anchor = question_like(self.collection, self.anchor)
        self._show_with_any_recipe(anchor, target)
        self.history_version = changes.version

    def _is_listed(self, anchor: Question) -> bool:
        return self.anchors.position_of(anchor) is not None

    def _show_with_any_recipe(self, anchor: Question, target: Span | None = None) -> None:
        """Uses the default recipe if the chosen one cannot rank, as happens when its captions are withdrawn."""
        try:
            self.show(anchor, target)
        except CrosscutError:
            self.collection.link(anchor, 1, wait=False)  # If this fails too, the recipe is not the cause.
            self.recipe = self.baseline = Recipe()
            self.show(anchor, target)

    def _queue_for(self, mode: Mode, pool: str) -> dict[str, list[Span]]:
        """By anchor's id, the targets to judge. Those in videos that the collection lacks are left out."""
        queue: dict[str, list[Span]] = defaultdict(list)
        if mode == "blind":
            targets = self.collection.study.pool(pool).targets
            queue |= {id: shuffled(spans, id, self.assessor.name) for id, spans in targets.items()}
        elif mode == "disputes":
            for dispute in disagreements(self.collection.judgments()):
                queue[dispute.query].append(dispute.target)
        usable = [question for question in self.collection.queries.all() if question.id in queue]
        kept = {
            anchor.id: [span for span in queue[anchor.id] if self.collection.videos.holds(span)] for anchor in usable
        }
        return {id: spans for id, spans in kept.items() if spans}

    def _find_anchor_index(self) -> None:
        if not (self.anchor_index < len(self.anchors) and self.anchors[self.anchor_index].id == self.anchor.id):
            found = self.anchors.position_of(self.anchor)
            self.anchor_index = max(0, min(self.anchor_index, len(self.anchors) - 1)) if found is None else found

    def _anchor_list(self, anchor_filter: str) -> AnchorList:
        stored = self.collection.queries.all()
        if self.mode != "ranked":
            return AnchorList(
                self.model, [anchor for anchor in stored if anchor.id in self.queue], False, anchor_filter
            )
        segments = self.all_segments or not any(isinstance(one, Anchor) and one.made for one in stored)
        stored.sort(key=lambda one: isinstance(one, Anchor) and not one.made)
        return AnchorList(self.model, stored, segments, anchor_filter)

    def _baseline_ranking(self, anchor: Question) -> Ranking:
        self.baseline = self._usable_recipe(self.baseline)
        marks = self.assessor.marks(anchor) if self.baseline.feedback else None
        key = (anchor, self.baseline, self.collection.models.get(self.baseline.model), marks)
        if key != self._baseline_key:
            self._baseline = self.collection.link(anchor, TARGETS, self.baseline, self.assessor.name, wait=False)
            self._baseline_key = None if self._baseline.provisional else key
        return self._baseline

    def _usable_recipe(self, recipe: Recipe) -> Recipe:
        """A recipe from an earlier visit may need a model or captions that have since been deleted."""
        if recipe.model not in self.collection.models.manifest().models:
            recipe = replace(recipe, model=Recipe().model)
        return recipe if self.collection.recipes.is_ready(recipe) else Recipe()
