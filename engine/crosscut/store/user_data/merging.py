"""Merges a backup into a collection. No work that was done there is lost, and nothing taken back returns."""

import json
import tomllib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, count

from crosscut.base import serial
from crosscut.domain.judging import Anchor
from crosscut.domain.settings import differing_settings
from crosscut.formats.backup import Backup, Edit, KnownVideo, Rename, Row, SavedChange
from crosscut.store.user_data import UserData
from crosscut.store.user_data.archiving import SHELVES
from crosscut.store.user_data.changes import Change
from crosscut.store.user_data.columns import QUERY
from crosscut.store.user_data.effects import describe_rows
from crosscut.store.user_data.identities import plain_name
from crosscut.store.user_data.reconciling import RECONCILED_TABLES, Reconciliation
from crosscut.store.user_data.rows import (
    ERASED_WITH_VIDEO,
    HEADER,
    QUESTION_TABLES,
    SHARES_NAMES_WITH,
    TABLES,
    NewNames,
    edited_row,
    json_text,
    key_of,
    query_of,
    renamed,
    renamed_edit,
)
from crosscut.store.user_data.studies import erase_from_studies

# An incoming thing in these tables gets a free name if its own is taken. Each comes before those that refer to it.
_NAMED_TABLES = ("anchors", "topic", "model", "searcher", "study", "channel", "labels", "recipe", "run", "pool")
_MOST_CONFLICTS = 200  # to list; two whole catalogues can differ in every field


class Merge:
    """Merges one backup into the local user data.

    Call `run` inside a transaction. Afterwards `notes` has what the user should be told.
    """

    def __init__(self, user_data: UserData, archive: Backup, rows: Mapping[str, Sequence[Row]]) -> None:
        self._user_data, self._videos = user_data, archive.videos
        self._incoming = {table: {key_of(table, row): row for row in rows[table]} for table in TABLES}
        self._local_changes = user_data.changes.all()
        self._in_backup = {change.uid for change in archive.changes}
        self._backup_order = list(dict.fromkeys(change.uid for change in archive.changes))
        known = {change.uid for change in self._local_changes}
        self._new_changes = list({change.uid: change for change in archive.changes if change.uid not in known}.values())
        self._former_names: dict[tuple[str, str], list[str]] = {}
        self.notes: list[str] = []

    def run(self) -> int:
        """Does the merge, and returns how many steps of judging were new."""
        self._take_local_video_names()
        reconciliation = self._reconcile()
        self._follow_local_changes()
        self._former_names = _former_names(self._new_changes)
        self._leave_out_conflicting_changes()
        self._take_later_changes(reconciliation)
        for table in _NAMED_TABLES:
            self._add_named(table)
        added = {table: self._add_missing(table) for table in TABLES if table not in _NAMED_TABLES}
        for change in self._new_changes:
            self._user_data.changes.add(change)
        for table in ERASED_WITH_VIDEO:
            self._user_data.changes.forget(table, self._user_data.identities.removed())
        erase_from_studies(self._user_data, self._user_data.identities.removed())
        return added["judgments"]

    def _rename(self, names: NewNames) -> None:
        """Renames things throughout the backup, its history included."""
        names = {kind: {old: new for old, new in renames.items() if old != new} for kind, renames in names.items()}
        if not any(names.values()):
            return
        for table, rows in self._incoming.items():
            new_rows = [renamed(table, row, names) for row in rows.values()]
            self._incoming[table] = {key_of(table, row): row for row in new_rows}
        self._new_changes = [_renamed_change(change, names) for change in self._new_changes]

    def _take_local_video_names(self) -> None:
        """Renames the backup's videos, and the anchor ids derived from them, to the names that they have here."""
        videos = _merge_videos(self._user_data, self._videos)
        queries = {query_of(table, row) for table, rows in self._incoming.items() for row in rows.values()}
        for change in self._new_changes:
            queries.update(query_of(edit.table, edited_row(edit)) for edit in change.edits)
            queries.update(rename.old for rename in change.renames)
        ids = {}
        for anchor in filter(None, (Anchor.from_id(query) for query in queries if query)):
            ids[anchor.id] = Anchor.of(replace(anchor.span, video=videos.get(anchor.span.video, anchor.span.video))).id
        self._rename({"video": videos, "query": ids})

    def _reconcile(self) -> Reconciliation:
        """Compares the selects, corrections and fields that are here with the backup's, by both histories."""
        changes, reconciliation = self._user_data.changes, Reconciliation()
        local, new = ({one.uid: one for one in self._local_changes}, {one.uid: one for one in self._new_changes})
        # An import of a backup only repeats other steps, and undoing it says nothing about those.
        imports: set[str] = set()
        uids = {change.id: change.uid for change in self._local_changes}
        for uid in dict.fromkeys([*self._backup_order, *local]):
            change = local.get(uid) or new[uid]
            undone = uids[change.undoes] if isinstance(change.undoes, int) else change.undoes
            if change.summary.startswith("import judgments ") or undone in imports:
                imports.add(uid)
            else:
                edits = changes.edits(change.id, RECONCILED_TABLES) if isinstance(change, Change) else change.edits
                reconciliation.add_step(edits, uid in local, uid in self._in_backup)
        for table in RECONCILED_TABLES:
            reconciliation.compare(table, self._user_data.rows.by_key(table), self._incoming[table])
        return reconciliation

    def _take_later_changes(self, reconciliation: Reconciliation) -> None:
        """Makes the backup's changes to rows that are here, and keeps those that were refused out of the history."""
        self._user_data.rows.write(reconciliation.edits)
        self.notes += reconciliation.notes[:_MOST_CONFLICTS]
        if more := reconciliation.notes[_MOST_CONFLICTS:]:
            self.notes.append(f"nor were {len(more):,} more such changes taken; they stay in the file")
        removed = {
            (edit.table, key_of(edit.table, edited_row(edit))) for edit in reconciliation.edits if not edit.after
        }
        for table in RECONCILED_TABLES:
            self._incoming[table] = {
                key: row
                for key, row in self._incoming[table].items()
                if (table, key) not in removed and not reconciliation.is_deleted_only_here(table, key)
            }
        taken = []
        for change in self._new_changes:
            edits = [edit for edit in change.edits if not reconciliation.is_refused(edit)]
            if edits or not change.edits:
                taken.append(replace(change, edits=edits))
        self._new_changes = taken

    def _follow_local_changes(self) -> None:
        """Replays on the backup's rows each local change that the backup does not know of.

        What was deleted here thus stays deleted, except for an anchor or a topic for which the backup has new grades.
        """
        edits = {change: self._user_data.changes.edits(change.id) for change in self._changes_since_backup()}
        known_steps = set(self._user_data.rows.by_key("judgments")) if edits else set()
        for edit in chain.from_iterable(edits.values()):
            if edit.before and edit.table == "judgments":
                known_steps.add(key_of("judgments", edit.before))
        newly_judged = {step[QUERY] for key, step in self._incoming["judgments"].items() if key not in known_steps}
        left_out, revived = defaultdict[str, dict[Row, Row]](dict), set[tuple[str, Row]]()
        for change, change_edits in edits.items():
            for edit in change_edits:
                rows, key = self._incoming[edit.table], key_of(edit.table, edited_row(edit))
                if edit.before is None:
                    in_incoming_run_or_pool = TABLES[edit.table].split_field and (key[0], HEADER) in rows
                    if left_out[edit.table].pop(key, None) or in_incoming_run_or_pool:
                        rows.setdefault(key, edited_row(edit))
                elif key in rows and _comparable(edit.table, rows[key]) == _comparable(edit.table, edit.before):
                    if edit.after:
                        rows[key] = edit.after
                    elif edit.table in QUESTION_TABLES and key[0] in newly_judged:
                        revived.add((edit.table, key))
                    else:
                        left_out[edit.table][key] = rows.pop(key)
            for rename in change.renames:
                self._rename({rename.kind: {rename.old: rename.new}})
                if rename.kind == "query" and rename.old in newly_judged:
                    newly_judged.add(rename.new)
        for table, (id,) in sorted(revived):
            if not self._user_data.rows.named(table, id):
                noun = TABLES[table].noun
                self.notes.append(f"the deleted {noun} {id} is back, because the file has new grades for it")
        missing = {}
        for table, rows in left_out.items():
            present = self._user_data.rows.by_key(table) if rows else {}
            missing[table] = [row for key, row in rows.items() if key not in present]
        if things := describe_rows(missing):
            self.notes.append(f"left out what was deleted or moved here: {things}; see `crosscut history`")

    def _changes_since_backup(self) -> Iterator[Change]:
        """Yields the local steps that the backup lacks.

        It skips the withdrawal of an import that the backup does not know of, which says nothing about the backup's
        rows.
        """
        changes = {change.id: change for change in self._local_changes}
        for change in self._local_changes:
            undone = changes.get(change.undoes or 0)
            withdraws = undone and undone.kind in ("import", "restore") and undone.uid not in self._in_backup
            if change.uid not in self._in_backup and not withdraws:
                yield change

    def _leave_out_conflicting_changes(self) -> None:
        """Drops the backup's steps that deleted, altered or renamed something that is here.

        A merge does that only to the tables that are reconciled.
        """
        here = {table: self._user_data.rows.by_key(table) if self._new_changes else {} for table in TABLES}

        def conflicts(change: SavedChange) -> bool:
            for edit in change.edits:
                if edit.table in RECONCILED_TABLES:
                    continue
                key = key_of(edit.table, edited_row(edit))
                if edit.before and here[edit.table].get(key) == edit.before != self._incoming[edit.table].get(key):
                    return True
            return any(any(self._user_data.rows.naming(one.kind, {one.old}).values()) for one in change.renames)

        taken = []
        for change in self._new_changes:
            if conflicts(change):
                self.notes.append(f"this change in the file was not made here: {change.summary}")
            else:
                taken.append(change)
        self._new_changes = taken

    def _add_named(self, table: str) -> None:
        """Adds the backup's things of one table, each under a free name unless the same thing is here already."""
        rows, kind = self._user_data.rows, TABLES[table].names[0]
        by_name, names = defaultdict(list), {}
        for row in self._incoming[table].values():
            by_name[row[0]].append(row)
        for wanted, incoming_rows in by_name.items():
            name = names[wanted] = self._name_for(table, wanted, incoming_rows)
            if not (present := rows.named(table, name)):
                rows.write(Edit(table, None, renamed(table, row, {kind: {wanted: name}})) for row in incoming_rows)
                if name != wanted:
                    self.notes.append(f"the name {wanted} is taken, so the file's {TABLES[table].noun} is {name} here")
                    self._name_other_settings(table, wanted, incoming_rows[0])
            elif table == "anchors":
                old, new = present[0], incoming_rows[0]
                # The local anchor takes the backup's name if it has none, and is `made` if either is.
                merged = (*old[:4], old[4] or new[4], max(old[5], new[5]))
                if merged != old:
                    rows.write([Edit(table, old, merged)])
        self._incoming[table] = {}
        self._rename({kind: names})

    def _name_other_settings(self, table: str, name: str, incoming: Row) -> None:
        """Tells how the backup's model differs from the one of that name here."""
        if table in ("model", "searcher"):
            kind = SHELVES[table][1]
            theirs, ours = (serial.load(kind, row[1]) for row in (incoming, *self._user_data.rows.named(table, name)))
            self.notes[-1] += f": {differing_settings(theirs.values(), ours.values())}"

    def _name_for(self, table: str, wanted: str, incoming_rows: Sequence[Row]) -> str:
        """Returns the name under which this very thing is here already, or else a free one."""
        rows, content = self._user_data.rows, _comparable_rows(table, incoming_rows)
        for name in (wanted, *self._former_names.get((TABLES[table].names[0], wanted), ())):
            if _comparable_rows(table, rows.named(table, name)) == content:
                return name

        def fits(name: str) -> bool:
            if present := rows.named(table, name):
                return _comparable_rows(table, present) == content
            return table not in SHARES_NAMES_WITH or not rows.named(SHARES_NAMES_WITH[table], name)

        mark = "_" if table == "channel" else "-"  # `--set` reads a hyphen as an underscore
        return next(filter(fits, (wanted if number == 1 else f"{wanted}{mark}{number}" for number in count(1))))

    def _add_missing(self, table: str) -> int:
        """Adds the backup's rows that are not here, and returns how many were written.

        A row that is here stays as it is, except that a video's captions gain those of the backup.
        """
        present, edits = self._user_data.rows.by_key(table), []
        removed = self._user_data.identities.removed() if table in ERASED_WITH_VIDEO else set()
        for key, row in self._incoming[table].items():
            if key not in present and row[0] not in removed:
                edits.append(Edit(table, None, row))
            elif key in present and table == "captions":
                captions = {json_text(one): one for text in (present[key][1], row[1]) for one in json.loads(text)}
                edits.append(Edit(table, present[key], (row[0], json_text(list(captions.values())))))
        write = self._user_data.changes.write_judgments if table == "judgments" else self._user_data.rows.write
        write(edits)
        return len(edits)


def _merge_videos(user_data: UserData, videos: list[KnownVideo]) -> dict[str, str]:
    """Registers the backup's videos, and returns each one's local name.

    Videos are matched by content hash, since two collections may give one name to different videos.
    """
    identities, names = user_data.identities, {}
    by_content = identities.by_content()
    for video in videos:
        known = next((by_content[content] for content in video.contents if content in by_content), None)
        name = known or (identities.free_name(video.name) if video.contents else plain_name(video.name))
        # A removal comes along only for a video that is not here: importing never purges anything.
        if not known and identities.duration(name) is None:
            identities.register(name, None, video.duration)
            identities.set_removed(name, video.removed)
        for content in video.contents:
            identities.register(name, content, None)
        names[video.name] = name
    return names


def _former_names(changes: Sequence[SavedChange]) -> dict[tuple[str, str], list[str]]:
    """Maps each kind and name to what that thing was called before these steps renamed it."""
    former: dict[tuple[str, str], list[str]] = {}
    for rename in (rename for change in changes for rename in change.renames):
        former[rename.kind, rename.new] = [rename.old, *former.get((rename.kind, rename.old), ())]
    return former


def _comparable(table: str, row: Row) -> object:
    """Returns the part of a row that tells whether two rows are the same thing, whatever they are called."""
    if table == "judgments":
        return row[0]
    if table == "anchors":
        return row[1:4]
    if table == "recipe":
        return tomllib.loads(row[1]) | {"name": ""}
    if table == "channel":
        return json.loads(row[1])["hash"]
    return row[1:]


def _comparable_rows(table: str, rows: Sequence[Row]) -> list[object]:
    return [_comparable(table, row) for row in sorted(rows)]


def _renamed_change(change: SavedChange, names: NewNames) -> SavedChange:
    renames = []
    for rename in change.renames:
        new_names = names.get(rename.kind, {})
        renames.append(
            Rename(rename.kind, new_names.get(rename.old, rename.old), new_names.get(rename.new, rename.new))
        )
    return replace(change, renames=renames, edits=[renamed_edit(edit, names) for edit in change.edits])
