"""Stores what users made: anchors, topics, judgments, marks, runs, pools, recipes and choices.

None of it can be recomputed, so it has its own file, people.sqlite, which is the one to back up.
"""

from crosscut.base.errors import DamagedError
from crosscut.base.strings import printable
from crosscut.store.database import Database
from crosscut.store.folder import Folder
from crosscut.store.user_data.anchors import Anchors
from crosscut.store.user_data.changes import Changes
from crosscut.store.user_data.corrections import StoredCorrections
from crosscut.store.user_data.identities import Identities
from crosscut.store.user_data.judgments import Judgments
from crosscut.store.user_data.marks import Marks
from crosscut.store.user_data.metadata import StoredFields
from crosscut.store.user_data.questions import Questions
from crosscut.store.user_data.rows import Rows
from crosscut.store.user_data.schema import MIGRATIONS
from crosscut.store.user_data.selects import StoredSelects
from crosscut.store.user_data.shelves import Shelf
from crosscut.store.user_data.verdicts import Verdicts

_REMEDY = "restore it with `crosscut import judgments BACKUP`, from a file that `export judgments` wrote"


class UserData:
    """Opens people.sqlite, and offers one attribute for each kind of thing in it."""

    def __init__(self, folder: Folder) -> None:
        # SQLite would treat a file of at most one byte as a new database, and so hide the loss.
        if folder.manifest.exists() and folder.user_data.exists() and folder.user_data.stat().st_size <= 1:
            raise DamagedError(f"{printable(folder.user_data)} is empty", _REMEDY)
        self.database = Database(folder.user_data, MIGRATIONS, _REMEDY)
        self.rows = Rows(self.database)
        self.changes = Changes(self.database, self.rows)
        self.identities = Identities(self.database)
        self.anchors = Anchors(self.database)
        self.topics = Shelf(self.database, "topic")
        self.questions = Questions(self.database, self.anchors, self.topics, self.changes)
        self.judgments = Judgments(self.database, self.questions)
        self.verdicts = Verdicts(self.database, self.questions, self.changes)
        self.marks = Marks(self.database, self.questions)
        self.selects = StoredSelects(self.database)
        self.corrections = StoredCorrections(self.database)
        self.names = Shelf(self.database, "name")  # each name that guides recognition, with the file that listed it
        self.fields = StoredFields(self.database)
        self.exports = Shelf(self.database, "exports")  # by video: the checksums of its exported transcripts
        self.shots = Shelf(self.database, "shots")
        self.recipes = Shelf(self.database, "recipe")
        self.runs = Shelf(self.database, "run")
        self.pools = Shelf(self.database, "pool")
        self.places = Shelf(self.database, "place")
        self.choices = Shelf(self.database, "choices")  # by video: its `Choices`, as JSON
        self.models = Shelf(self.database, "model")  # by model: its `ModelSettings`, as JSON
        self.searchers = Shelf(self.database, "searcher")  # by W2VV++ model: its `SearcherSettings`, as JSON
        self.studies = Shelf(self.database, "study")  # by study: the TOML of its file
        self.channels = Shelf(self.database, "channel")  # by imported channel: its `ImportedVectors`, as JSON
        self.labels = Shelf(self.database, "labels")  # by name: a `LabelSet`, as JSON
        self.captions = Shelf(self.database, "captions")  # by video: the `Caption`s that came from files, as JSON
