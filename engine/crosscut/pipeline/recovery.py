"""Brings back a lost manifest or catalog from what lies beside the data, before a writer relies on either.

Whatever is on disk and cannot be explained afterwards becomes `unclaimed` in the manifest, which clean-up spares.
"""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from crosscut import serial
from crosscut.analysis.results import Entry
from crosscut.errors import DamagedError
from crosscut.pipeline.workshop import Workshop
from crosscut.progress import Progress
from crosscut.store.catalog import Catalog, Listing
from crosscut.store.database import Database
from crosscut.store.decisions import Decisions
from crosscut.store.folder import Folder
from crosscut.store.integrity import check_database, copy_database, journal_of, require_whole_pages
from crosscut.store.manifest import Manifest, copy_manifest, newest_copy, read_manifest, write_manifest
from crosscut.store.people import People

SHARD_DATABASE = "segments.sqlite"


def recover_manifest(folder: Folder, people: People, progress: Progress) -> Manifest:
    manifest, fault = best_manifest(folder, people)
    if fault:
        manifest = write_manifest(folder, manifest)
        progress.note(fault)
    with suppress(OSError):  # a full disk must not stop the writer that would free some of it
        if manifest.models and not manifest.revision:  # format 1, which had no copies
            manifest = write_manifest(folder, manifest)
        copy_manifest(folder, manifest)
    return manifest


def best_manifest(folder: Folder, people: People) -> tuple[Manifest, str | None]:
    """The manifest to go on with and, unless it is the stored one, what to tell the user."""
    copy = newest_copy(folder)
    try:
        manifest = read_manifest(folder)
        if not copy or copy.revision <= manifest.revision:
            return manifest, None
        fault = "manifest.json is older than the models' files"
        manifest = replace(manifest, revision=copy.revision)
    except DamagedError as error:
        if copy and all((folder.models / record.folder).is_dir() for record in copy.models.values()):
            manifest, fault = copy, f"{error.fault}, and is recovered from its copy"
        else:
            manifest = Manifest(wanted=Decisions(people).settings(), revision=copy.revision if copy else 0)
            fault = f"{error.fault}, and there is no copy of it: the models have to be trained again"
    return replace(manifest, unclaimed=_also_unclaimed(folder, manifest, manifest.strays(folder))), fault


def recover_catalog_file(folder: Folder, progress: Progress, thorough: bool) -> bool:
    """Returns whether the catalog had to be replaced, by its copy or by an empty one."""
    try:
        if thorough and folder.has_results():
            check_database(folder.catalog)
        Catalog(folder).database.close()
        return False
    except DamagedError as error:
        progress.note(f"{error.fault}, and is made again")
    journal_of(folder.catalog).unlink(missing_ok=True)
    with folder.workspace() as workspace, folder.publishing(folder.catalog) as draft:
        _stand_in_catalog(Folder(workspace), [folder.catalog_copy]).database.close()
        Folder(workspace).catalog.rename(draft)
    return True


def recover_records(shop: Workshop, catalog_was_lost: bool) -> None:
    """Makes the catalog and people.sqlite know every video that either of them, or a model, knows."""
    if _list_published_videos(shop) or catalog_was_lost:
        known = {listing.entry.content for listing in shop.catalog.listings().values()}
        strays = [path for path in shop.folder.analysis.glob("*") if path.name not in known]
        shop.publish(unclaimed=_also_unclaimed(shop.folder, shop.manifest, strays))
    _register_listed_videos(shop)


@contextmanager
def rehearsal(folder: Folder, progress: Progress, without_people: bool = False) -> Iterator[Workshop]:
    """The collection as a writer would find it after recovery, in temporary copies of its databases.

    `doctor` and a dry run read this, and so change nothing, not even the format. They must not call `publish`.
    """
    with TemporaryDirectory(prefix="crosscut-") as temporary:
        copies = Folder(Path(temporary))
        copies.touch(copies.people)
        if folder.people.exists() and not without_people:
            copy_database(folder.people, copies.people)
        people = People(copies)
        catalog = _stand_in_catalog(copies, [folder.catalog, folder.catalog_copy])
        with closing(people.database), closing(catalog.database):
            shop = Workshop(folder, people, catalog, best_manifest(folder, people)[0], progress, "cpu")
            _list_published_videos(shop)
            _register_listed_videos(shop)
            yield shop


def _stand_in_catalog(place: Folder, sources: Iterable[Path]) -> Catalog:
    """A catalog in `place` that is a copy of the first sound source, or else empty."""
    for source in sources:
        with suppress(DamagedError):
            check_database(source)
            copy_database(source, place.catalog)
            break
    return Catalog(place)


def _list_published_videos(shop: Workshop) -> bool:
    """Lists the videos that a model has and the catalog lacks. Returns whether there were any."""
    listed, found = {*shop.catalog.names(), *shop.manifest.purging}, []
    for record in shop.manifest.models.values():
        for shard in record.shards:
            file = f"{shard}/{SHARD_DATABASE}"
            path = shop.folder.models / record.folder / file
            with suppress(DamagedError):
                if missing := names_in_shard(path) - listed:
                    record.seals[file].check(path)
                    with closing(Database(path)) as database:
                        rows = database.rows("SELECT name, entry FROM videos")
                    found += [serial.load(Entry, entry) for name, entry in rows if name in missing]
                    listed |= missing
    if found:
        with shop.catalog.database.transaction():
            for entry in found:
                shop.catalog.put(Listing(entry))
    return bool(found)


def names_in_shard(path: Path) -> set[str]:
    require_whole_pages(path)
    with closing(Database(path)) as database:
        return {name for (name,) in database.rows("SELECT name FROM videos")}


def _register_listed_videos(shop: Workshop) -> None:
    """After an older people.sqlite was put back, the later videos keep their names, which no other may take."""
    identities = shop.people.identities
    if lost := set(shop.catalog.names()) - identities.names():
        with shop.people.database.transaction():
            for entry in (listing.entry for name, listing in shop.catalog.listings().items() if name in lost):
                identities.register(entry.name, None if entry.imported else entry.content, entry.duration)
    shop.decisions.adopt_choices(shop.catalog.choices())


def _also_unclaimed(folder: Folder, manifest: Manifest, paths: Iterable[Path]) -> tuple[str, ...]:
    return tuple(sorted({*manifest.unclaimed, *(path.relative_to(folder.root).as_posix() for path in paths)}))
