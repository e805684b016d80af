"""Opens a collection's files for reading, or for one writer."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property

from crosscut.base.devices import resolve_device
from crosscut.base.errors import CrosscutError, DamagedError
from crosscut.base.progress import Progress
from crosscut.base.strings import printable
from crosscut.pipeline.session import WriteSession
from crosscut.pipeline.status import unfinished_removals
from crosscut.store.catalog import Catalog
from crosscut.store.folder import Folder
from crosscut.store.integrity import RESTORE_USER_DATA, require_whole_pages
from crosscut.store.lock import writer_lock
from crosscut.store.manifest import read_manifest
from crosscut.store.migrations import migrate_collection
from crosscut.store.user_data import UserData


@contextmanager
def stopping(task: str) -> Iterator[None]:
    """Turns an error of the system, such as a full disk, into a message that says which task it stopped."""
    try:
        yield
    except OSError as error:
        where = f" ({printable(str(error.filename))})" if error.filename else ""
        raise CrosscutError(f"the {task} stopped: {error.strerror or error}{where}") from error


class Storage:
    """Opens a collection's databases when they are first needed. `close` releases whatever was opened."""

    def __init__(self, folder: Folder, device: str, progress: Progress) -> None:
        self.folder, self.device, self.progress = folder, device, progress
        # A front end that must not wait sets this to False, and has another process call `corrections.finish`.
        self.finishes_corrections = True

    @property
    def scans_on_gpu(self) -> bool:
        """A ranking uses a GPU only if it is asked for by name, since torch takes seconds to load."""
        return self.device.lower().startswith("cuda")

    @cached_property
    def user_data(self) -> UserData:
        self.require_collection()
        self.require_user_data()
        user_data = UserData(self.folder)
        migrate_collection(self.folder, user_data)
        return user_data

    @cached_property
    def catalog(self) -> Catalog:
        self.require_collection()
        # Opening the catalog can migrate it, so user data of a newer version must be refused first.
        with suppress(DamagedError):
            _ = self.user_data
        return Catalog(self.folder)

    def create(self) -> None:
        """Makes an empty collection, unless there is one."""
        if not self.folder.is_collection():
            self.folder.create()

    def close(self) -> None:
        for name in ("user_data", "catalog"):
            if opened := self.__dict__.pop(name, None):
                opened.database.close()

    def unfinished_removals(self) -> list[str]:
        """Lists removed videos whose purge is under way or was stopped.

        They are hidden, and the next writer finishes it.
        """
        return sorted(
            unfinished_removals(self.catalog, read_manifest(self.folder), self.user_data.identities.removed())
        )

    @contextmanager
    def writing(
        self, task: str, create: bool = False, shared: bool = False, builds: bool = False, thorough: bool = False
    ) -> Iterator[WriteSession]:
        """Takes the writer's lock, recovers what was lost or left unfinished, and yields a session.

        `task` names the work in messages. `create` makes a missing collection, and `shared` opens it to its Unix group.
        `builds` says that the caller will build the models, which finishes a stopped removal. `thorough` checks the
        whole catalog.
        """
        from crosscut.pipeline import recovery
        from crosscut.pipeline.building import build, build_corrections

        if self.device != "auto":
            resolve_device(self.device)
        with stopping(task), ExitStack() as stack:
            stack.callback(self.progress.end)
            if create:
                self.create()
            # Opening both databases refuses those of a newer version before anything is changed.
            user_data = self.user_data
            with suppress(DamagedError):
                self.catalog.names()
            with writer_lock(self.folder, task):
                if shared:
                    self.folder.share()
                manifest = recovery.recover_manifest(self.folder, user_data, self.progress)
                if catalog_was_lost := recovery.recover_catalog_file(self.folder, self.progress, thorough):
                    self.__dict__.pop("catalog", None)
                session = WriteSession(self.folder, user_data, self.catalog, manifest, self.progress, self.device)
                recovery.recover_records(session, catalog_was_lost)
                session.drop_stopped_training()
                if videos := self.unfinished_removals():
                    self.progress.note(f"finishing the removal of {', '.join(videos)}, which was stopped")
                    if not builds:
                        build(session)
                yield session
                if builds:  # Somebody may have corrected words while this writer held the lock.
                    build_corrections(session)
                session.catalog.save_copy()

    def require_user_data(self) -> None:
        """Refuses a people.sqlite that is missing, empty or cut short, once the collection has results."""
        if self.folder.has_results():
            require_whole_pages(self.folder.user_data, RESTORE_USER_DATA)

    def require_collection(self) -> None:
        root = printable(self.folder.root)
        try:
            if not self.folder.is_collection():
                raise CrosscutError(f"there is no collection at {root}: `crosscut ingest FOLDER` makes one")
        except PermissionError as error:
            raise CrosscutError(f"{root} is closed to you: its owner can open it with `ingest --shared`") from error
        try:
            read_manifest(self.folder)  # a newer format is refused before anything is touched
        except DamagedError:
            return  # the user data can still be read and exported
