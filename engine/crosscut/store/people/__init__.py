"""What people made. It cannot be recomputed, so it lives alone in people.sqlite, which is the backup."""

from crosscut.errors import DamagedError
from crosscut.store.database import Database
from crosscut.store.folder import Folder
from crosscut.store.people.anchors import Anchors
from crosscut.store.people.changes import Changes
from crosscut.store.people.identities import Identities
from crosscut.store.people.judgments import Judgments
from crosscut.store.people.marks import Marks
from crosscut.store.people.questions import Questions
from crosscut.store.people.rows import Rows
from crosscut.store.people.schema import MIGRATIONS
from crosscut.store.people.shelves import Shelf
from crosscut.text import printable

_REMEDY = "restore it with `crosscut import judgments BACKUP`, from a file that `export judgments` wrote"


class People:
    def __init__(self, folder: Folder) -> None:
        # SQLite would take a file of one byte or none for a new one.
        if folder.manifest.exists() and folder.people.exists() and folder.people.stat().st_size <= 1:
            raise DamagedError(f"{printable(folder.people)} is empty", _REMEDY)
        self.database = Database(folder.people, MIGRATIONS, _REMEDY)
        self.rows = Rows(self.database)
        self.changes = Changes(self.database, self.rows)
        self.identities = Identities(self.database)
        self.anchors = Anchors(self.database)
        self.topics = Shelf(self.database, "topic")
        self.questions = Questions(self.database, self.anchors, self.topics, self.changes)
        self.judgments = Judgments(self.database, self.questions)
        self.marks = Marks(self.database, self.questions)
        self.shots = Shelf(self.database, "shots")
        self.recipes = Shelf(self.database, "recipe")
        self.runs = Shelf(self.database, "run")
        self.pools = Shelf(self.database, "pool")
        self.places = Shelf(self.database, "place")
        self.choices = Shelf(self.database, "choices")  # by video: its `Choices`, as JSON
        self.models = Shelf(self.database, "model")  # by model: its `ModelSettings`, as JSON
        self.captions = Shelf(self.database, "captions")  # by video: the `Caption`s that came from files, as JSON
