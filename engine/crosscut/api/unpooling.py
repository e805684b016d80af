"""Takes out of the pools what only a deleted or withdrawn run had put there."""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING

from crosscut.api.systems import Systems
from crosscut.base import serial
from crosscut.base.errors import CrosscutError
from crosscut.base.strings import counted
from crosscut.domain.spans import Span
from crosscut.formats.backup import Edit, PooledTarget, Row
from crosscut.store.user_data.changes import Draft
from crosscut.store.user_data.rows import HEADER, edited_row, json_text

if TYPE_CHECKING:
    from crosscut.api.collection import Collection


class Unpooling:
    """Works out which targets leave the pools with a run.

    A pool does not record which source gave a target, so its other sources are ranked again, once each.
    """

    def __init__(self, collection: "Collection") -> None:
        self._collection, self._rows = collection, collection.storage.user_data.rows
        self._ranked_by_recipe = cache(self._rank)

    def extend(self, draft: Draft) -> None:
        """Adds the pools' edits to a draft that removes runs."""
        removed = [edit.before for edit in draft.edits if edit.table == "run" and edit.before and not edit.after]
        removed_runs = {name for name, query, _ in removed if query == HEADER}
        if not removed_runs:
            return
        runs = {(name, query): text for name, query, text in self._rows.all("run")}
        edited = {edited_row(edit)[0] for edit in draft.edits if edit.table == "pool"}
        for name in self._collection.storage.user_data.pools.names():
            header, *query_rows = self._rows.named("pool", name)
            if name in edited or removed_runs.isdisjoint(json.loads(header[2])["sources"]):
                continue
            try:
                edits, count = self._remove_runs(header, query_rows, removed_runs, runs)
            except CrosscutError as error:
                draft.clauses.append(f"leaves the pool {name} as it is, since another source cannot rank ({error})")
                continue
            draft.edits += edits
            if edits[-1].after:
                draft.clauses.append(
                    f"takes {counted(count, 'target')} that no other source gives from the pool {name}"
                )
            else:
                draft.clauses.append(f"removes the pool {name}, which has no other targets")

    def _remove_runs(
        self, header: Row, query_rows: Sequence[Row], removed_runs: set[str], runs: Mapping[tuple[str, str], str]
    ) -> tuple[list[Edit], int]:
        """Returns the edits that take runs out of one pool, its header's last, and how many targets they remove."""
        pool, edits, count = json.loads(header[2]), [], 0
        others = [source for source in pool["sources"] if source not in removed_runs]
        if removed_runs.intersection(pool.get("deciding", ())):
            del pool["deciding"]  # There is nothing left to decide between.

        def top(source: str, query: str) -> set[Span]:
            if (source, HEADER) in runs:
                return set(serial.load(list[Span], runs.get((source, query), "[]"))[: pool["depth"]])
            return self._ranked_by_recipe(source, query, pool["depth"])

        for row in query_rows:
            name, query, targets = row[0], row[1], serial.load(list[PooledTarget], row[2])
            leaving = {span for source in removed_runs.intersection(pool["sources"]) for span in top(source, query)}
            for source in others:
                if not leaving:
                    break
                leaving -= top(source, query)
            if "deciding" in pool:
                leaving -= {target.span for target in targets if any(target.ranks)}
            # The stored JSON is kept as it is, so that undoing and merging recognise the row.
            kept = [saved for saved, one in zip(json.loads(row[2]), targets, strict=True) if one.span not in leaving]
            if len(kept) < len(targets):
                count += len(targets) - len(kept)
                edits.append(Edit("pool", row, (name, query, json_text(kept)) if kept else None))
        emptied = sum(edit.after is None for edit in edits) == len(query_rows)
        after = None if emptied else (header[0], HEADER, json_text(pool | {"sources": others}))
        return [*edits, Edit("pool", header, after)], count

    def _rank(self, recipe: str, query: str, depth: int) -> set[Span]:
        question = self._collection.storage.user_data.questions.stored(query)
        source = self._collection.recipes.get(recipe)
        return set(Systems(self._collection).fair_targets(source, question, depth, None)) if question else set()
