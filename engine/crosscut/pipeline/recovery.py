"""Recovers a lost manifest or catalog from the copies and the models' files, before a writer relies on either.

Whatever is on disk and is not accounted for afterwards is listed as `unclaimed` in the manifest, so that clean-up does
not delete it.
"""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from crosscut.base import serial
from crosscut.base.errors import DamagedError
from crosscut.base.progress import Progress
from crosscut.domain.analysis import VideoEntry
from crosscut.pipeline.session import WriteSession
from crosscut.store.catalog import Catalog, Listing
from crosscut.store.database import Database
from crosscut.store.decisions import Decisions
from crosscut.store.folder import Folder
from crosscut.store.integrity import check_database, copy_database, journal_of, require_whole_pages
from crosscut.store.manifest import Manifest, copy_manifest, newest_copy, read_manifest, write_manifest
from crosscut.store.user_data import UserData

SHARD_DATABASE = "segments.sqlite"


def recover_manifest(folder: Folder, user_data: UserData, progress: Progress) -> Manifest:
    """Returns the manifest, after writing it again if it was damaged or out of date."""
    manifest, fault = best_manifest(folder, user_data)
    if fault:
        manifest = write_manifest(folder, manifest)
        progress.note(fault)
    with suppress(OSError):  # a full disk must not stop the writer that would free some of it
        if manifest.models and not manifest.revision:  # format 1, which had no copies
            manifest = write_manifest(folder, manifest)
        copy_manifest(folder, manifest)
    return manifest


def best_manifest(folder: Folder, user_data: UserData) -> tuple[Manifest, str | None]:
    """Returns the manifest to use and, unless it is the stored one, what to tell the user. It writes nothing."""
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
            manifest = Manifest(wanted=Decisions(user_data).settings(), revision=copy.revision if copy else 0)
            fault = f"{error.fault}, and there is no copy of it: the models have to be trained again"
    return replace(manifest, unclaimed=_unclaimed_with(folder, manifest, manifest.strays(folder))), fault


def recover_catalog_file(folder: Folder, progress: Progress, thorough: bool) -> bool:
    """Replaces a damaged catalog with its copy or with an empty one. Returns whether it had to."""
    try:
        if thorough and folder.has_results():
            check_database(folder.catalog)
        Catalog(folder).database.close()
        return False
    except DamagedError as error:
        progress.note(f"{error.fault}, and is made again")
    journal_of(folder.catalog).unlink(missing_ok=True)
    with folder.workspace() as workspace, folder.publishing(folder.catalog) as draft:
        _catalog_from_first_intact(Folder(workspace), [folder.catalog_copy]).database.close()
        Folder(workspace).catalog.rename(draft)
    return True


def recover_records(session: WriteSession, catalog_was_lost: bool) -> None:
    """Makes the catalog and people.sqlite know every video that either of them, or a model, knows."""
    if _list_published_videos(session) or catalog_was_lost:
        known = {listing.entry.content for listing in session.catalog.listings().values()}
        strays = [path for path in session.folder.analysis.glob("*") if path.name not in known]
        session.publish(unclaimed=_unclaimed_with(session.folder, session.manifest, strays))
    _register_listed_videos(session)


@contextmanager
def read_only_session(folder: Folder, progress: Progress, without_user_data: bool = False) -> Iterator[WriteSession]:
    """Yields the collection as a writer would find it after recovery, in temporary copies of its databases.

    `doctor` and a dry run read this, and so change nothing, not even the format. They must not call `publish`.
    `without_user_data` starts from empty user data, for a collection whose people.sqlite is damaged.
    """
    with TemporaryDirectory(prefix="crosscut-") as temporary:
        copies = Folder(Path(temporary))
        copies.touch(copies.user_data)
        if folder.user_data.exists() and not without_user_data:
            copy_database(folder.user_data, copies.user_data)
        user_data = UserData(copies)
        catalog = _catalog_from_first_intact(copies, [folder.catalog, folder.catalog_copy])
        with closing(user_data.database), closing(catalog.database):
            session = WriteSession(folder, user_data, catalog, best_manifest(folder, user_data)[0], progress, "cpu")
            _list_published_videos(session)
            _register_listed_videos(session)
            yield session


def _catalog_from_first_intact(place: Folder, sources: Iterable[Path]) -> Catalog:
    """Makes a catalog in `place` that is a copy of the first intact source, or else empty."""
    for source in sources:
        with suppress(DamagedError):
            check_database(source)
            copy_database(source, place.catalog)
            break
    return Catalog(place)


def _list_published_videos(session: WriteSession) -> bool:
    """Adds to the catalog the videos that a model has and the catalog lacks. Returns whether there were any."""
    listed, found = {*session.catalog.names(), *session.manifest.purging}, []
    for record in session.manifest.models.values():
        for shard in reversed(record.shards):  # the last shard that has a video has its present entry
            file = f"{shard}/{SHARD_DATABASE}"
            path = session.folder.models / record.folder / file
            with suppress(DamagedError):
                if missing := names_in_shard(path) - listed:
                    record.checksums[file].check(path)
                    with closing(Database(path)) as database:
                        rows = database.rows("SELECT name, entry FROM videos")
                    found += [serial.load(VideoEntry, entry) for name, entry in rows if name in missing]
                    listed |= missing
    if found:
        with session.catalog.database.transaction():
            for entry in found:
                session.catalog.put(Listing(entry.uncorrected))
    return bool(found)


def names_in_shard(path: Path) -> set[str]:
    require_whole_pages(path)
    with closing(Database(path)) as database:
        return {name for (name,) in database.rows("SELECT name FROM videos")}


def _register_listed_videos(session: WriteSession) -> None:
    """Adds to people.sqlite the catalog's videos that it lacks, as it does after an older copy was put back.

    Those videos thus keep their names, and no other video can take them.
    """
    identities = session.user_data.identities
    if lost := set(session.catalog.names()) - identities.names():
        with session.user_data.database.transaction():
            for name, listing in session.catalog.listings().items():
                if name in lost:
                    entry = listing.entry
                    identities.register(entry.name, entry.content if entry.has_media else None, entry.duration)
    session.decisions.adopt_choices(session.catalog.choices())


def _unclaimed_with(folder: Folder, manifest: Manifest, paths: Iterable[Path]) -> tuple[str, ...]:
    return tuple(sorted({*manifest.unclaimed, *(path.relative_to(folder.root).as_posix() for path in paths)}))
