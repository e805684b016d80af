"""Defines `Collection`, the entry point for Python programs and the front ends."""

import os
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, Self, TypeVar

from crosscut.api.assessor import Assessor
from crosscut.api.models import Models
from crosscut.api.queries import Queries
from crosscut.api.rankings import Rankings
from crosscut.api.recipes import RecipeBook
from crosscut.api.screen_text import ScreenTexts
from crosscut.api.storage import Storage
from crosscut.api.videos import Videos
from crosscut.api.writer import Writer
from crosscut.base.progress import Progress
from crosscut.domain.findings import Finding
from crosscut.domain.judging import Judgment
from crosscut.ranking.registry import Registry
from crosscut.store.folder import Folder

if TYPE_CHECKING:
    from crosscut.api.corrections import Corrections
    from crosscut.api.exchange import Exchange
    from crosscut.api.fields import VideoFields
    from crosscut.api.grading import Grading
    from crosscut.api.history import History
    from crosscut.api.labels import Labels
    from crosscut.api.reuse import ReusedFootage
    from crosscut.api.selects import Selects
    from crosscut.api.studies.library import Studies
    from crosscut.api.study import Study
    from crosscut.api.transcripts import Transcripts
    from crosscut.api.vectors import VectorChannels
    from crosscut.ranking.plugins.interface import Plugin

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def _shortcut(
    part: str, method: Callable[Concatenate[Any, Arguments], Result]
) -> Callable[Concatenate["Collection", Arguments], Result]:
    """Makes a method of `Collection` that forwards to its attribute `part`, with the same signature and docstring."""

    @wraps(method)
    def call(self: "Collection", /, *arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
        return method(getattr(self, part), *arguments, **options)

    return call


class Collection:
    """A folder that Crosscut owns. Nothing on disk is touched until a method needs it.

    Each job has its own object. The commonest calls are also offered here, as shortcuts.
    `plugins` are channels and rerankers that its recipes can use, beside the installed ones.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        *,
        device: str = "auto",
        progress: Progress | None = None,
        plugins: "Iterable[Plugin]" = (),
    ) -> None:
        self.folder, self.progress = Folder(Path(path).absolute()), progress or Progress()
        self.storage = Storage(self.folder, device, self.progress)
        self.registry = Registry()
        self.writer = Writer(self.storage)
        self.models = Models(self.storage, self.registry)
        self.screen_text = ScreenTexts(self.models)
        self.videos = Videos(self.storage, self.models)
        self.queries = Queries(self.storage, self.models, self.videos)
        self.recipes = RecipeBook(self.registry, self.models.sources)
        self.rankings = Rankings(self.storage, self.models, self.queries, self.recipes)
        self.plugins = tuple(plugins)
        for plugin in self.plugins:
            self.registry.added.add_plugin(plugin)

    ingest = _shortcut("writer", Writer.ingest)
    import_features = _shortcut("writer", Writer.import_features)
    import_transcripts = _shortcut("writer", Writer.import_transcripts)
    train = _shortcut("writer", Writer.train)
    caption = _shortcut("writer", Writer.caption)
    train_search = _shortcut("writer", Writer.train_search)
    relink = _shortcut("writer", Writer.relink)
    remove = _shortcut("writer", Writer.remove)
    repair = _shortcut("writer", Writer.repair)
    status = _shortcut("videos", Videos.status)
    segments = _shortcut("videos", Videos.segments)
    describe = _shortcut("videos", Videos.describe)
    captions = _shortcut("videos", Videos.captions)
    make_anchor = _shortcut("queries", Queries.make_anchor)
    save_topic = _shortcut("queries", Queries.save_topic)
    link = _shortcut("rankings", Rankings.link)
    links = _shortcut("rankings", Rankings.links)
    search = _shortcut("rankings", Rankings.search)
    match = _shortcut("rankings", Rankings.match)
    mentions = _shortcut("rankings", Rankings.mentions)
    expand = _shortcut("rankings", Rankings.expand)
    explain = _shortcut("rankings", Rankings.explain)

    @property
    def study(self) -> "Study":
        """Makes pools and compares runs.

        Like `exchange` and `history`, it is imported on use, so that linking starts sooner.
        """
        from crosscut.api.study import Study

        return Study(self)

    @property
    def grading(self) -> "Grading":
        """Gives the merged grades, the verdicts and the assessors' agreement."""
        from crosscut.api.grading import Grading

        return Grading(self.storage.user_data)

    @property
    def fields(self) -> "VideoFields":
        """Imports and reads the videos' catalogue fields, such as their titles."""
        from crosscut.api.fields import VideoFields

        return VideoFields(self.storage)

    @property
    def studies(self) -> "Studies":
        """Saves comparisons as study files, keeps them and runs them."""
        from crosscut.api.studies.library import Studies

        return Studies(self)

    @property
    def reuse(self) -> "ReusedFootage":
        """Finds and lists the same footage in two places."""
        from crosscut.api.reuse import ReusedFootage

        return ReusedFootage(self.storage, self.videos)

    @property
    def exchange(self) -> "Exchange":
        """Imports and exports files."""
        from crosscut.api.exchange import Exchange

        return Exchange(self)

    @property
    def history(self) -> "History":
        """Lists, deletes, renames and corrects what people made, and undoes such changes."""
        from crosscut.api.history import History

        return History(self)

    @property
    def vectors(self) -> "VectorChannels":
        """Imports vectors as channels."""
        from crosscut.api.vectors import VectorChannels

        return VectorChannels(self)

    @property
    def labels(self) -> "Labels":
        """Imports labels, and makes grades of them."""
        from crosscut.api.labels import Labels

        return Labels(self)

    @cached_property
    def selects(self) -> "Selects":
        """Keeps sentences and shots in bins, and exports them for an editor."""
        from crosscut.api.selects import Selects

        return Selects(self)

    @property
    def corrections(self) -> "Corrections":
        """Corrects said words, and lists those corrections."""
        from crosscut.api.corrections import Corrections

        return Corrections(self)

    @property
    def transcripts(self) -> "Transcripts":
        """Writes a video's words as a transcript file."""
        from crosscut.api.transcripts import Transcripts

        return Transcripts(self)

    def import_captions(self, path: str | os.PathLike[str], *, replace: bool = False) -> int:
        """Stores a file's captions, and returns their number. A corrected version of a file replaces the earlier one.

        The earlier version is one from the same path that shares a video, or with `replace` any from that path.
        """
        from crosscut.api.caption_import import import_captions

        return import_captions(self, Path(path), replace)

    def assessor(self, name: str | None = None) -> Assessor:
        """Returns an object that judges as one person. The name is the login name by default."""
        return Assessor(self.storage.user_data, name)

    def judgments(self, query: str | None = None) -> list[Judgment]:
        """Returns every assessor's current grades and notes, for one anchor's or topic's id, or for all."""
        return self.storage.user_data.judgments.current(query)

    def doctor(self) -> Iterator[Finding]:
        """Checks the collection and the machine. A finding with a `fix` is a problem."""
        from crosscut.pipeline.doctor import examine

        return examine(self.folder)

    def close(self) -> None:
        self.models.close()
        self.storage.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
