"""Brings a collection of an earlier format up to date.

The manifest is migrated in memory whenever it is read, and the next writer stores the result. Each SQLite file has
its own migrations. What has to move from one file to another is copied here, once, when the collection is opened.
"""

from contextlib import closing, suppress

from crosscut.base.errors import CrosscutError
from crosscut.store.caption_store import keep_imported_captions
from crosscut.store.catalog import Catalog
from crosscut.store.decisions import Decisions, settings_of_searcher
from crosscut.store.folder import Folder
from crosscut.store.manifest import read_manifest
from crosscut.store.user_data import UserData
from crosscut.store.user_data.shelves import Shelf


def _copy_model_settings(folder: Folder, user_data: UserData) -> None:
    Decisions(user_data).adopt_settings(read_manifest(folder).confirmed)


def _copy_searcher_settings(folder: Folder, user_data: UserData) -> None:
    for name, record in read_manifest(folder).searchers.items():
        Decisions(user_data).set_searcher(name, settings_of_searcher(record))


def _copy_choices(folder: Folder, user_data: UserData) -> None:
    if folder.catalog.exists():
        catalog = Catalog(folder)
        with closing(catalog.database):
            Decisions(user_data).adopt_choices(catalog.choices())


# Each step copies into people.sqlite what format 1 kept elsewhere. It is noted there by name once it is done,
# and must be safe to repeat, since a process can be killed before that.
_STEPS = {
    "model settings": _copy_model_settings,
    "W2VV++ settings": _copy_searcher_settings,
    "choices": _copy_choices,
    "imported captions": keep_imported_captions,
}


def migrate_collection(folder: Folder, user_data: UserData) -> None:
    """A step that cannot be done, because a file is damaged or read-only, is tried again at the next opening."""
    done = Shelf(user_data.database, "migration")
    names = done.names()
    for name, step in _STEPS.items():
        if name not in names:
            with suppress(CrosscutError, OSError):
                step(folder, user_data)
                done.put(name, "")
