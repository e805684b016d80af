"""Lists the things that people made, with how much work each one holds."""

import json
from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Literal, get_args

from crosscut.errors import CrosscutError
from crosscut.store.people import People
from crosscut.store.people.changes import Change

Kind = Literal["anchor", "topic", "run", "pool", "import", "assessor", "recipe"]
KINDS: tuple[Kind, ...] = get_args(Kind)


@dataclass(frozen=True, slots=True)
class Item:
    """`name` is what the item is deleted or renamed by. All items of one kind have the same keys in `counts`."""

    name: str
    detail: str
    counts: dict[str, int]


def parse_kind(text: str) -> Kind:
    """Takes the plural too."""
    for kind in KINDS:
        if text.lower() in (kind, f"{kind}s"):
            return kind
    raise CrosscutError(f"{text!r} is not a kind of thing that people keep: use {', '.join(KINDS)}")


def standing_imports(people: People) -> list[Change]:
    return [change for change in people.changes.all() if change.kind in ("import", "restore") and not change.undone_by]


def list_items(people: People, kind: Kind) -> list[Item]:
    if kind == "anchor":
        details = {anchor.id: f"{anchor.span} {anchor.name}".strip() for anchor in people.anchors.all()}
        return _questions(people, details)
    if kind == "topic":
        return _questions(people, people.topics.all())
    if kind == "run":
        runs = {name: json.loads(text) for name, text in people.runs.all().items()}
        return [Item(name, run["origin"], _sizes(run["results"])) for name, run in runs.items()]
    if kind == "pool":
        pools = {name: json.loads(text) for name, text in people.pools.all().items()}
        return [Item(name, " ".join(pool["sources"]), _sizes(pool["targets"])) for name, pool in pools.items()]
    if kind == "import":
        return [Item(str(change.id), change.sentence, {}) for change in standing_imports(people)]
    if kind == "recipe":
        return [Item(name, "", {}) for name in sorted(people.recipes.names())]
    return _assessors(people)


def _sizes(targets: dict[str, list[object]]) -> dict[str, int]:
    return {"queries": len(targets), "targets": sum(map(len, targets.values()))}


def _questions(people: People, details: dict[str, str]) -> list[Item]:
    grades = defaultdict[str, Counter[str]](Counter)
    for query, assessor, count in people.judgments.grade_counts():
        grades[query][assessor] = count
    marks = dict(people.database.rows("SELECT query, count(*) FROM marks GROUP BY query"))
    pools = Counter(query for _, query, _ in people.rows.all("pool"))
    items = []
    for id, detail in details.items():
        counts = {"grades": grades[id].total(), "assessors": len(grades[id]), "marks": marks.get(id, 0)}
        items.append(Item(id, detail, counts | {"pools": pools[id]}))
    return items


def _assessors(people: People) -> list[Item]:
    grades = defaultdict[str, Counter[str]](Counter)
    for query, assessor, count in people.judgments.grade_counts():
        grades[assessor][query] = count
    marks = dict(people.database.rows("SELECT assessor, count(*) FROM marks GROUP BY assessor"))
    return [
        Item(name, "", {"grades": grades[name].total(), "queries": len(grades[name]), "marks": marks.get(name, 0)})
        for name in people.judgments.assessors()
    ]
