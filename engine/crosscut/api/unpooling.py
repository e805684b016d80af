"""Takes out of the pools what only a deleted or withdrawn run had put there."""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING

from crosscut.base import serial
from crosscut.base.errors import CrosscutError
from crosscut.base.strings import counted
from crosscut.domain.spans import Span
from crosscut.formats.backup import Edit, Row
from crosscut.store.user_data.changes import Draft
from crosscut.store.user_data.rows import HEADER, edited_row, json_text

if TYPE_CHECKING:
    from crosscut.api.collection import Collection


class Unpooling:
    """A pool does not record which source gave a target, so its other sources are asked again, once each."""

    def __init__(self, collection: "Collection") -> None:
        self._collection, self._rows = collection, collection.storage.user_data.rows
        self._ranked_by_recipe = cache(self._rank)

    def extend(self, draft: Draft) -> None:
        """Adds the pools' edits to a draft that removes runs."""
        removed = [edit.before for edit in draft.edits if edit.table == "run" and edit.before and not edit.after]
        gone = {name for name, query, _ in removed if query == HEADER}
        if not gone:
            return
        runs = {(name, query): text for name, query, text in self._rows.all("run")}
        edited = {edited_row(edit)[0] for edit in draft.edits if edit.table == "pool"}
        for name in self._collection.storage.user_data.pools.names():
            header, *lists = self._rows.named("pool", name)
            if name in edited or gone.isdisjoint(json.loads(header[2])["sources"]):
                continue
            try:
                edits, count = self._without(header, lists, gone, runs)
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

    def _without(
        self, header: Row, lists: Sequence[Row], gone: set[str], runs: Mapping[tuple[str, str], str]
    ) -> tuple[list[Edit], int]:
        """A pool's edits, with its header's last, and how many targets they remove."""
        pool, edits, count = json.loads(header[2]), [], 0
        others = [source for source in pool["sources"] if source not in gone]

        def top(source: str, query: str) -> set[Span]:
            if (source, HEADER) in runs:
                return set(serial.load(list[Span], runs.get((source, query), "[]"))[: pool["depth"]])
            return self._ranked_by_recipe(source, query, pool["depth"])

        for row in lists:
            name, query, targets = row[0], row[1], serial.load(list[Span], row[2])
            leaving = {span for source in gone.intersection(pool["sources"]) for span in top(source, query)}
            for source in others:
                leaving -= top(source, query) if leaving else set()
            kept = [span for span in targets if span not in leaving]
            if len(kept) < len(targets):
                count += len(targets) - len(kept)
                edits.append(Edit("pool", row, (name, query, json_text(kept)) if kept else None))
        emptied = sum(edit.after is None for edit in edits) == len(lists)
        after = None if emptied else (header[0], HEADER, json_text(pool | {"sources": others}))
        return [*edits, Edit("pool", header, after)], count

    def _rank(self, recipe: str, query: str, depth: int) -> set[Span]:
        question = self._collection.storage.user_data.questions.stored(query)
        return {hit.span for hit in self._collection.link(question, depth, recipe).hits} if question else set()
