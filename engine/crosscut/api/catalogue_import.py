"""Imports catalogue files as one step of the history."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from crosscut.api.inventory import active_imports
from crosscut.api.storage import Storage
from crosscut.base.errors import CrosscutError
from crosscut.base.strings import counted, printable
from crosscut.base.wording import listed
from crosscut.domain.metadata import Fields
from crosscut.formats.backup import Edit, Row
from crosscut.formats.metadata.columns import SheetReader
from crosscut.formats.metadata.reading import CatalogueReader
from crosscut.formats.metadata.values import Conventions
from crosscut.pipeline.record_matching import Matches, VideoFinder, match_records
from crosscut.store.text_index.field_text import field_text_index
from crosscut.store.user_data import UserData
from crosscut.store.user_data.changes import Draft, source_of
from crosscut.store.user_data.effects import describe_edits
from crosscut.store.user_data.metadata import field_rows

_MOST_FILES_NAMED = 3


@dataclass(frozen=True, slots=True)
class CatalogueReport:
    """What an import did. `videos` are those that got fields, and `without_record` those that no row named.

    `unmatched`, `ambiguous` and `conflicting` describe the rows that were left out, and `repeated` those that name
    one video and agree. `effect` says what changed, and is empty if nothing did.
    """

    videos: list[str]
    fields: list[str]
    without_record: list[str]
    unmatched: list[str]
    ambiguous: list[str]
    conflicting: list[str]
    repeated: list[str]
    effect: str


def import_catalogue(
    storage: Storage, paths: Sequence[Path], key: str | None, conventions: Conventions, replace: bool
) -> CatalogueReport:
    """See `VideoFields.import_catalogue`."""
    user_data, finder = storage.user_data, _video_finder(storage)
    reader = CatalogueReader(SheetReader(finder.names_video, key), conventions)
    matches = match_records(reader.read(paths), finder)
    if not matches.fields:
        refused = [*matches.ambiguous, *matches.conflicting] or [f"it names {listed(matches.unmatched, 3)}"]
        raise CrosscutError(printable(f"no record could be matched to a video of this collection: {refused[0]}"))
    if replace and (matches.ambiguous or matches.conflicting):
        doubt = [*matches.ambiguous, *matches.conflicting][0]
        raise CrosscutError(printable(f"nothing was replaced, since a video would lose its fields: {doubt}"))
    source = " ".join(sorted(map(source_of, paths)))
    with user_data.database.transaction():
        removed = user_data.identities.removed()  # a video may have been removed while the files were read
        fields = {video: own for video, own in matches.fields.items() if video not in removed}
        edits = _edits(user_data, fields, source, replace)
        summary = f"import catalogue {listed([printable(path) for path in paths], _MOST_FILES_NAMED)}"
        draft = Draft(summary, "import", edits, clauses=describe_edits(edits), source=source)
        if edits:
            user_data.changes.commit(draft)
    field_text_index(storage.folder, user_data.fields)  # so that the next search need not wait for it
    for note in (*reader.notes, *_override_notes(matches)):
        storage.progress.note(printable(note))
    return CatalogueReport(
        sorted(fields),
        list(dict.fromkeys(name for own in fields.values() for name in own)),
        sorted(finder.names - fields.keys()),
        *(matches.unmatched, matches.ambiguous, matches.conflicting, matches.repeated),
        draft.effect,
    )


def _video_finder(storage: Storage) -> VideoFinder:
    names = set(storage.catalog.names()) - storage.user_data.identities.removed()
    if not names:
        raise CrosscutError("the collection has no videos to describe yet: run `crosscut ingest FOLDER` first")
    return VideoFinder(names, storage.catalog.paths())


def _edits(user_data: UserData, fields: Mapping[str, Fields], source: str, replace: bool) -> list[Edit]:
    """A cell that has been emptied since these files were last imported takes its field away. Others stay."""
    stored, wanted = user_data.rows.by_key("fields"), {row[:2]: row for row in field_rows(fields)}
    edits = [Edit("fields", stored.get(key), row) for key, row in wanted.items() if stored.get(key) != row]
    absent = [row for key, row in stored.items() if key not in wanted]
    if not replace:
        absent = [row for row in absent if row[0] in fields]
        earlier = set(_rows_imported_from(user_data, source)) if absent else set()
        absent = [row for row in absent if row in earlier]
    return edits + [Edit("fields", row, None) for row in absent]


def _rows_imported_from(user_data: UserData, source: str) -> Iterator[Row]:
    for change in active_imports(user_data):
        if change.source == source:
            yield from (edit.after for edit in user_data.changes.edits(change.id, ["fields"]) if edit.after)


def _override_notes(matches: Matches) -> list[str]:
    if not matches.overridden:
        return []
    count = counted(len(matches.overridden), "field")
    return [f"the files disagree about {count}, which the later file decides: {listed(matches.overridden)}"]
