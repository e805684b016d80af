"""An undo in any order either is refused, or gives the state that replaying the standing changes gives."""

import random
import re
from dataclasses import dataclass, field

import pytest

from crosscut import CrosscutError, Span
from people_files import TARGETS, anchors_file, empty, grades, qrels_file, state

ANCHORS, ASSESSORS = ["a1", "a2", "a3"], ["ann", "bob", "eve"]


@pytest.fixture
def collection(tmp_path):
    with empty(tmp_path / "collection") as collection:
        collection.exchange.import_anchors(anchors_file(tmp_path / "anchors.xml", a1=1, a2=2, a3=3))
        with collection.storage.user_data.database.transaction():  # so that no step waits for the disk
            yield collection


def change(collection, verb, *arguments, **options):
    return collection.history.apply(getattr(collection.history, f"plan_{verb}")(*arguments, **options))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (("delete", "anchor", "a2"), ("delete", "import", "bob.txt")),
        (("delete", "anchor", "a2", "a3"), ("delete", "assessor", "bob")),
        (("replace", "a1", Span("a", 1, 9), True), ("delete", "import", "bob.txt")),
        (("delete", "anchor", "a2"), ("rename", "assessor", "ann", "anna")),
        (("rename", "assessor", "bob", "ann"), ("delete", "assessor", "ann")),
        (("delete", "assessor", "bob"), ("replace", "a1", Span("a", 1, 9), True)),
    ],
)
def test_an_undo_that_would_bring_back_what_a_later_change_took_names_that_change(collection, tmp_path, first, second):
    for name in ("ann", "bob"):
        collection.exchange.import_qrels(qrels_file(tmp_path / f"{name}.txt", a1=[1, 0], a2=[1, 2], a3=[0]), name)
    before = state(collection)
    earlier, later = change(collection, *first), change(collection, *second)
    with pytest.raises(CrosscutError, match=f"undo change {later.id} "):
        collection.history.undo(earlier.id)
    collection.history.undo(later.id)
    collection.history.undo(earlier.id)
    assert state(collection) == before


def test_an_import_is_not_withdrawn_from_under_a_merge_and_undoing_the_merge_names_both_assessors(collection, tmp_path):
    collection.exchange.import_qrels(qrels_file(tmp_path / "ann.txt", a1=[1, 0]), "ann")
    collection.exchange.import_qrels(qrels_file(tmp_path / "bob.txt", a1=[2]), "bob")
    merge = change(collection, "move", "bob", "ann")
    for file in ("ann.txt", "bob.txt"):
        with pytest.raises(CrosscutError, match=f"undo change {merge.id} "):
            change(collection, "delete", "import", file)
    assert collection.history.undo().effect == "moves 1 grade by ann to bob; adds 1 grade by ann"


@dataclass
class Action:
    """One thing that a user did. `anchor` is an anchor's first id, and `given` has grades by anchor and target."""

    verb: str
    assessor: str = ""
    anchor: str | None = None
    to: str = ""
    given: dict = field(default_factory=dict)
    stands: bool = True


def replay(actions):
    """The reference model. It returns the grades that the standing actions leave, by assessor, anchor and target."""
    held, ids = {}, {id: id for id in ANCHORS}
    for time, action in enumerate(actions):
        if not action.stands:
            continue
        if action.verb in ("import", "judge"):
            held |= {(action.assessor, *key): (time, grade) for key, grade in action.given.items()}
        elif action.verb == "rename":
            ids[action.anchor] = action.to
        elif action.verb in ("delete anchor", "drop grades"):
            held = {key: value for key, value in held.items() if key[1] != action.anchor}
        else:
            for key in [key for key in held if key[0] == action.assessor and action.anchor in (None, key[1])]:
                value, moved = held.pop(key), (action.to, *key[1:])
                if action.verb == "move":
                    held[moved] = max(value, held.get(moved, value))
    return {(assessor, ids[anchor], target): grade for (assessor, anchor, target), (_, grade) in held.items()}


def act(collection, folder, choose, number):
    """Does one thing at random. It returns the action, or None if that changed nothing."""
    anchors = {anchor.id[:2]: anchor for anchor in collection.queries.anchors()}
    if not anchors:
        return None
    first_id, assessor, version = choose(sorted(anchors)), choose(ASSESSORS), collection.history.version
    anchor = anchors[first_id]
    verb = choose(["import", "import", "judge", "move", "move", "rename", "delete anchor", "drop grades", "delete"])
    action = Action(verb, assessor, first_id)
    if verb == "judge":
        target, held = choose(range(2)), grades(collection)
        grade = (held.get((assessor, anchor.id, target), 0) + 1) % 3
        collection.assessor(assessor).judge(anchor, TARGETS[target], grade)
        return Action(verb, assessor, given={(first_id, target): grade})
    if verb == "import":
        # Each import has a grade of its own, which shows where a wrong grade came from.
        given = {id: [number + 3] * choose([1, 2]) for id in (first_id, choose(sorted(anchors)))}
        file = qrels_file(folder / f"{number}.txt", **{anchors[id].id: own for id, own in given.items()})
        collection.exchange.import_qrels(file, assessor)
        action.given = {(id, target): grade for id, own in given.items() for target, grade in enumerate(own)}
    elif verb == "move":
        action.to, action.anchor = choose(ASSESSORS), choose([None, first_id])
        change(collection, "move", assessor, action.to, query=action.anchor and anchor.id)
    elif verb == "rename":
        action.to = f"{first_id}_{number}"
        change(collection, "rename", "anchor", anchor.id, action.to)
    elif verb == "delete anchor":
        change(collection, "delete", "anchor", anchor.id)
    elif verb == "drop grades":
        change(collection, "replace", anchor.id, Span("a", number, 999), True)
    else:
        action.anchor = None
        change(collection, "delete", "assessor", assessor)
    return action if collection.history.version > version else None


@pytest.mark.parametrize("seed", range(20))
def test_each_undo_is_refused_or_gives_the_replayed_state(collection, tmp_path, seed):
    choose, actions, by_change, undone = random.Random(seed).choice, [], {}, 0
    for number in range(60):
        undoable = [one.id for one in collection.history.changes() if one.id in by_change and not one.undone_by]
        try:
            if number > 5 and undoable and choose([True, False]):
                id = choose(choose([undoable, undoable[-3:]]))
                action = by_change[collection.history.undo(id).id] = by_change[id]
                action.stands = not action.stands
                undone += 1
            elif action := act(collection, tmp_path, choose, number):
                actions.append(action)
                if action.verb != "judge":
                    by_change[collection.history.version] = action
        except CrosscutError as error:
            assert "undo that first" not in str(error)
            if named := re.search(r"undo change (\d+) .* first$", str(error).split(": ", 1)[-1]):
                assert int(named[1]) in undoable
        assert grades(collection) == replay(actions), "\n".join(one.sentence for one in collection.history.changes())
    assert undone
