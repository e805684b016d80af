"""Lists the things that people made, with how much work each one holds."""

import json
from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Literal, get_args

from crosscut.base.errors import CrosscutError
from crosscut.base.strings import counted
from crosscut.store.user_data import UserData
from crosscut.store.user_data.changes import Change
from crosscut.store.vector_store import imported_channels

Kind = Literal["anchor", "topic", "run", "pool", "import", "assessor", "recipe", "study", "channel", "labels"]
KINDS: tuple[Kind, ...] = get_args(Kind)


@dataclass(frozen=True, slots=True)
class Item:
    """One entry of a list, such as an anchor or a run.

    `name` is what it is deleted or renamed by. All items of one kind have the same keys in `counts`.
    """

    name: str
    detail: str
    counts: dict[str, int]


def parse_kind(text: str) -> Kind:
    """Reads a kind as the user typed it, in the singular or the plural."""
    for kind in KINDS:
        if text.lower() in (kind, plural(kind)):
            return kind
    raise CrosscutError(f"{text!r} is not a kind of thing that people keep: use {', '.join(KINDS)}")


def plural(kind: str) -> str:
    return {"study": "studies", "labels": "labels"}.get(kind, f"{kind}s")


def active_imports(user_data: UserData) -> list[Change]:
    """Returns the imports and restores that have not been undone."""
    return [
        change for change in user_data.changes.all() if change.kind in ("import", "restore") and not change.undone_by
    ]


def list_items(user_data: UserData, kind: Kind) -> list[Item]:
    if kind == "anchor":
        return _question_items(user_data, _anchor_details(user_data))
    if kind == "topic":
        return _question_items(user_data, user_data.topics.all())
    if kind == "run":
        runs = {name: json.loads(text) for name, text in user_data.runs.all().items()}
        return [Item(name, run["origin"], _sizes(run["results"])) for name, run in runs.items()]
    if kind == "pool":
        pools = {name: json.loads(text) for name, text in user_data.pools.all().items()}
        return [Item(name, " ".join(pool["sources"]), _sizes(pool["targets"])) for name, pool in pools.items()]
    if kind == "import":
        return [Item(str(change.id), change.sentence, {}) for change in active_imports(user_data)]
    if kind in ("recipe", "study"):
        shelf = user_data.recipes if kind == "recipe" else user_data.studies
        return [Item(name, "", {}) for name in sorted(shelf.names())]
    if kind == "channel":
        records = imported_channels(user_data).items()
        return [Item(name, one.file, {"vectors": one.rows, "searches": one.queries}) for name, one in records]
    if kind == "labels":
        sets = {name: json.loads(text)["labels"] for name, text in user_data.labels.all().items()}
        return [
            Item(name, "", {"rows": len(rows), "labels": len({row["label"] for row in rows})})
            for name, rows in sets.items()
        ]
    return _assessor_items(user_data)


def _anchor_details(user_data: UserData) -> dict[str, str]:
    """Describes each anchor. One that cannot be ranked, because its video is not there, says so."""
    known, removed = user_data.identities.names(), user_data.identities.removed()
    details = {}
    for anchor in user_data.anchors.all():
        details[anchor.id] = f"{anchor.span} {anchor.name}".strip()
        if anchor.span.video in removed:
            details[anchor.id] += " (its video was removed)"
        elif anchor.span.video not in known:
            details[anchor.id] += " (its video is not in the collection)"
    return details


def _sizes(targets: dict[str, list[object]]) -> dict[str, int]:
    return {"queries": len(targets), "targets": sum(map(len, targets.values()))}


def _question_items(user_data: UserData, details: dict[str, str]) -> list[Item]:
    grades = defaultdict[str, Counter[str]](Counter)
    for query, assessor, count in user_data.judgments.grade_counts():
        grades[query][assessor] = count
    marks = dict(user_data.database.rows("SELECT query, count(*) FROM marks GROUP BY query"))
    pools = Counter(query for _, query, _ in user_data.rows.all("pool"))
    items = []
    for id, detail in details.items():
        counts = {"grades": grades[id].total(), "assessors": len(grades[id]), "marks": marks.get(id, 0)}
        items.append(Item(id, detail, counts | {"pools": pools[id]}))
    return items


def _assessor_items(user_data: UserData) -> list[Item]:
    grades = defaultdict[str, Counter[str]](Counter)
    for query, assessor, count in user_data.judgments.grade_counts():
        grades[assessor][query] = count
    marks = dict(user_data.database.rows("SELECT assessor, count(*) FROM marks GROUP BY assessor"))
    verdicts = Counter(verdict.assessor for verdict in user_data.verdicts.current())
    items = []
    for name in user_data.judgments.assessors():
        counts = {"grades": grades[name].total(), "queries": len(grades[name]), "marks": marks.get(name, 0)}
        items.append(Item(name, counted(verdicts[name], "verdict") if verdicts[name] else "", counts))
    return items
