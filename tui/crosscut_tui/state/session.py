"""What the main screen shows: the anchor, the recipe and the targets. A change that fails leaves them as they were."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from crosscut import Anchor, Collection, CrosscutError, Recipe, Span, Topic
from crosscut.api.assessor import Assessor
from crosscut.api.models import IndexedModel
from crosscut.api.pool_queue import PoolQueue
from crosscut.domain.controls import Kind
from crosscut.domain.hits import Match, Ranking
from crosscut.domain.judging import Question
from crosscut.domain.recipe import DEFAULT_RECIPE
from crosscut.domain.reuse import Repeat
from crosscut.domain.segments import Segment
from crosscut.ranking.filters import FILTERS
from crosscut_tui.state.action_order import ActionOrder
from crosscut_tui.state.anchor_list import AnchorList
from crosscut_tui.state.changes import ChangesSince, question_like
from crosscut_tui.state.evidence import EvidenceBook
from crosscut_tui.state.kept import Kept
from crosscut_tui.state.place import TARGETS, Location, Mode, Place
from crosscut_tui.state.queues import Queue, queue_for
from crosscut_tui.state.rankings import RecentRankings
from crosscut_tui.state.settings import Settings
from crosscut_tui.state.targets import Grades, Row, rows_of
from crosscut_tui.state.trail import Trail

_DEEPEST = 1000  # the most targets that the grid pages through, which is the length of a TRECVID run


class Session:
    """`anchor` is a topic during a search.

    In the mode `ranked` the rows are a ranking. In the other modes they come from `queue`, which lists for each
    anchor's id the targets of a pool, or those on which assessors disagree.
    """

    anchor: Question
    segment: Segment | None  # None for a search
    model: IndexedModel  # the model that the rows came from
    rows: list[Row]
    ranking: Ranking | None
    baseline_rows: list[Row]
    evidence: EvidenceBook
    grades: Grades
    marks: dict[Span, bool]
    repeats: dict[Span, list[Repeat]]  # the rows that have reused footage, once that has been looked up
    provisional: bool  # whether the ranking or its baseline is a preview, made without waiting for a model or a scan
    sought: Span | None  # the target on which the cursor should be, if the preview lacks it

    def __init__(self, collection: Collection, assessor: Assessor, place: Place) -> None:
        self.collection, self.assessor = collection, assessor
        self.actions, self.kept = ActionOrder(), Kept(collection)
        changes = ChangesSince(collection, place.history_version)
        place, self.history_version = changes.place(place), changes.version
        self.recipe, self.baseline = (self._usable_recipe(recipe) for recipe in (place.recipe, place.baseline))
        self.mode: Mode = "ranked"
        self.pool, self.anchor_filter, self.all_segments = "", "", place.all_segments
        self.queue: Queue = {}
        self.pool_queue: PoolQueue | None = None  # set in a blind pool
        self.trail, self.cursor, self.anchor_index, self.depth = Trail(place.trail), 0, 0, TARGETS
        self.waiting_for = ""  # what a provisional ranking waits for
        self.revision = 0  # rises whenever the rows or the baseline's are replaced, or one of them is kept
        self.grades_version = 0  # rises whenever any anchor's grades may have changed
        self.model = collection.models.get(self.recipe.model)
        self._without_data = place.without_data
        self.recipe = self._with_new_channels(self.recipe, place.stop.anchor if place.stop else None)
        self._rankings = RecentRankings(collection)
        self._had_no_anchors = False
        self.anchors = self._anchor_list("")
        self._show_with_any_recipe(self.anchors[0])
        with suppress(CrosscutError):
            self.enter(place.mode, place.pool)
            self.filter_anchors(place.wanted)
        if place.stop and (self.mode == "ranked" or place.stop.anchor.id in self.queue):
            with suppress(CrosscutError):
                self.show(place.stop.anchor, place.stop.target, depth=place.stop.depth)

    @property
    def row(self) -> Row | None:
        return self.rows[self.cursor] if self.rows else None

    @property
    def location(self) -> Location:
        return Location(self.anchor, self.row.span if self.row else None, self.mode, self.pool, self.depth)

    @property
    def baseline_targets(self) -> list[Span]:
        return [row.span for row in self.baseline_rows]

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
    def filters(self) -> str:
        """What narrows the targets, as in `where series=sport`. It is empty if nothing does."""
        if self.mode != "ranked":
            return ""
        controls = [control for one in FILTERS for control in one.controls]
        changed = [one for one in controls if self.recipe.value(one) != DEFAULT_RECIPE.value(one)]
        return ", ".join(f"{one.label} {one.shown(self.recipe.value(one))}" for one in changed)

    @property
    def kind(self) -> Kind:
        return "search" if self.is_search else "anchor"

    @property
    def settings(self) -> Settings:
        return Settings(self.collection, self.kind)

    def match(self, row: Row) -> Match | None:
        """The words and frame by which a row matches the search. None if this is not a search."""
        return self.evidence.of(row).match if self.is_search else None

    def place(self) -> Place:
        where = (self.mode, self.pool, self.anchor_filter, self.all_segments)
        trail = tuple(self.trail.locations)
        place = Place(self.location, trail, self.recipe, self.baseline, *where)
        return replace(place, history_version=self.history_version, without_data=self._without_data)

    def show(
        self, anchor: Question, target: Span | None = None, recipe: Recipe | None = None, depth: int = TARGETS
    ) -> None:
        """Lists an anchor's targets, with the cursor on `target` if it is among them."""
        recipe = self._with_new_channels(recipe or self.recipe, anchor)
        model, ranking, before = self.collection.models.get(recipe.model), None, None
        if self.mode == "ranked":
            ranking = before = self._rankings.fresh(anchor, depth, recipe, self.assessor)
            if recipe != self.baseline:
                self.baseline = self._usable_recipe(self.baseline)
                before = self._rankings.remembered(anchor, depth, self.baseline, self.assessor)
            rows = rows_of(ranking)
        else:
            rows = [Row(model.describe(span)) for span in self.queue.get(anchor.id, ())]
        segment = model.describe(anchor.span) if isinstance(anchor, Anchor) else None
        marks = self.assessor.marks(anchor)
        grades = Grades.read(self.collection, anchor.id, self.assessor.name)
        self.evidence = EvidenceBook(self.collection, anchor, segment, recipe, marks)

        self.anchor, self.segment, self.recipe, self.marks, self.grades = anchor, segment, recipe, marks, grades
        self.ranking, self.rows, self.depth, self.revision = ranking, rows, depth, self.revision + 1
        self.baseline_rows = rows if before is ranking else rows_of(before)
        self.provisional = any(one and one.provisional for one in (ranking, before))
        self.sought = target if self.provisional else None
        self.repeats = {}
        self.cursor = next((number for number, row in enumerate(rows) if row.span == target), 0)
        if model is not self.model:
            self.model = model
            self.anchors = self._anchor_list(self.anchor_filter)
        self._find_anchor_index()

    def rerank(self, recipe: Recipe | None = None) -> None:
        """Ranks again. The cursor stays at the same rank, so that the list does not scroll."""
        cursor, evidence, model, before = self.cursor, self.evidence, self.model, self.recipe
        self.show(self.anchor, None, recipe, self.depth)
        self.move_to(cursor)
        if not self.is_search and self.model is model and self.recipe != before:
            self.evidence = evidence  # What an anchor and a target have in common is the same under any recipe.

    def pin(self) -> None:
        """Makes the ranking on screen the baseline."""
        self.baseline, self.baseline_rows, self.revision = self.recipe, self.rows, self.revision + 1

    def deepen(self) -> None:
        """Lists more targets, if there are any and if those that are listed would keep their places."""
        if self.provisional or not self.ranking or not self.depth == len(self.rows) < _DEEPEST:
            return
        deeper = self._rankings.fresh(self.anchor, self.depth + TARGETS, self.recipe, self.assessor)
        if [hit.span for hit in deeper.hits[: self.depth]] == [row.span for row in self.rows]:
            evidence = self.evidence
            self.show(self.anchor, self.location.target, depth=self.depth + TARGETS)
            self.evidence = evidence

    def move_to(self, cursor: int) -> None:
        self.cursor, self.sought = max(0, min(cursor, len(self.rows) - 1)), None

    def go_to(self, position: int) -> None:
        if len(self.anchors):
            self.show(self.anchors[max(0, min(position, len(self.anchors) - 1))])

    def step(self, anchors: int) -> None:
        """Goes up or down the list of anchors."""
        origin = self.location
        self.go_to(self.anchor_index + anchors)
        self.trail.stepped(origin, self.location)

    @contextmanager
    def jumping(self, origin: Location | None = None) -> Iterator[None]:
        """Lets the back key return to `origin`, which is the present location by default, if the block leaves it."""
        origin = origin or self.location
        yield
        self.trail.jumped(origin, self.location)

    def follow(self, span: Span, origin: Location | None = None) -> None:
        """Makes a span the anchor."""
        with self.jumping(origin):
            self.show(self.collection.queries.anchor_at(span))

    def go_back(self) -> Location:
        location = self.trail.pop()
        if (location.mode, location.pool) != (self.mode, self.pool):
            self.enter(location.mode, location.pool)
        if self.mode == "ranked" or location.anchor.id in self.queue:
            self.show(location.anchor, location.target, depth=location.depth)
        return location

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
        self.grades_version += 1
        self.grades = Grades.read(self.collection, self.anchor.id, self.assessor.name)
        if self.pool_queue:
            self.pool_queue.refresh(self.anchor.id)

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
        queue, pool_queue = queue_for(self.collection, mode, pool, self.assessor.name)
        if mode != "ranked" and not queue:
            raise CrosscutError("no disagreement is left" if mode == "disputes" else "the pool is empty")
        self.mode, self.pool, self.anchor_filter, self.queue = mode, pool, "", queue
        self.pool_queue, self.anchors = pool_queue, self._anchor_list("")
        if pool_queue and pool_queue.is_deciding and (first := pool_queue.next_target()):
            self.show(*first)
        else:
            self.show(self.anchor if mode == "ranked" or self.anchor.id in self.queue else self.anchors[0])

    def drop_from_queue(self, target: Span) -> None:
        """Takes a settled target out of the disagreements, and shows the next one, or after the last the first."""
        ids, cursor = list(self.queue), self.cursor
        left = [span for span in self.queue.get(self.anchor.id, ()) if span != target]
        self.queue = {id: spans for id, spans in (self.queue | {self.anchor.id: left}).items() if spans}
        self.anchor_filter, self.anchors = "", self._anchor_list("")
        if cursor < len(left) or not self.queue:
            self.rerank()
        else:
            later = ids[ids.index(self.anchor.id) + 1 :] if self.anchor.id in ids else []
            self.go_to(len(self.queue) - len(later) if later else 0)

    def apply_changes(self, changes: ChangesSince) -> None:
        """Follows renames and corrections. If the anchor was deleted, the one that took its row is shown.

        A blind pool that was deleted leaves an empty list, since going back to a ranking is the user's choice.
        """
        was_listed = self._is_listed(self.anchor)
        anchor, target = changes.question(self.anchor), self.location.target
        self.trail = Trail(changes.locations(self.trail.locations))
        self.recipe, self.baseline = changes.recipe(self.recipe), changes.recipe(self.baseline)
        self.pool = changes.new_name("pool", self.pool)
        self.grades_version += 1
        self._rankings.forget()
        self.kept.reload()
        pool_is_gone = self.mode == "blind" and self.pool not in self.collection.storage.user_data.pools.names()
        if pool_is_gone:
            self.queue, self.pool_queue = {}, None
        else:
            self.queue, self.pool_queue = queue_for(self.collection, self.mode, self.pool, self.assessor.name)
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
            self.show(anchor, target, depth=self.depth)
        except CrosscutError:
            self.collection.link(anchor, 1, wait=False)  # If this fails too, the recipe is not the cause.
            self.recipe = self.baseline = Recipe()
            self.show(anchor, target)

    def _find_anchor_index(self) -> None:
        if not (self.anchor_index < len(self.anchors) and self.anchors[self.anchor_index].id == self.anchor.id):
            found = self.anchors.position_of(self.anchor)
            self.anchor_index = max(0, min(self.anchor_index, len(self.anchors) - 1)) if found is None else found

    def _anchor_list(self, anchor_filter: str) -> AnchorList:
        stored, titles = self.collection.queries.all(), self.collection.fields.titles()
        if self.mode != "ranked":
            return AnchorList(
                self.model, [anchor for anchor in stored if anchor.id in self.queue], False, anchor_filter, titles
            )
        has_anchors = any(isinstance(one, Anchor) and one.made for one in stored)
        if has_anchors and self._had_no_anchors:  # The first anchor must not push the segments out of the list.
            self.all_segments = True
        self._had_no_anchors = not has_anchors
        stored.sort(key=lambda one: isinstance(one, Anchor) and not one.made)
        return AnchorList(self.model, stored, self.all_segments or not has_anchors, anchor_filter, titles)

    def _usable_recipe(self, recipe: Recipe) -> Recipe:
        """A recipe from an earlier visit may need a model or captions that have since been deleted."""
        if recipe.model not in self.collection.models.manifest().models:
            recipe = replace(recipe, model=Recipe().model)
        return recipe if self.collection.recipes.is_ready(recipe) else Recipe()

    def _with_new_channels(self, recipe: Recipe, anchor: Question | None) -> Recipe:
        """Takes in a catalogue or text on screen that has arrived, here and in the session's own two recipes."""
        lacking = self.collection.registry.without_data(self.collection.models.get(recipe.model))
        if arrived := [name for name in self._without_data if name not in lacking]:
            settings = Settings(self.collection, "search" if isinstance(anchor, Topic) else "anchor")
            recipes = recipe, self.recipe, self._usable_recipe(self.baseline)
            recipe, self.recipe, self.baseline = (settings.with_new_channels(one, arrived) for one in recipes)
        self._without_data = lacking
        return recipe
