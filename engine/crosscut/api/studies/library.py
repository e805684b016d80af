"""The studies that a collection keeps, with its judgments."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from dataclasses import replace as changed
from pathlib import Path

from crosscut.api.collection import Collection
from crosscut.api.studies.describing import Describer, Request
from crosscut.api.studies.locating import what_to_send, with_relative_paths
from crosscut.api.studies.planning import plan_study
from crosscut.api.studies.running import StudyResult, read_study, run_study
from crosscut.base import limits
from crosscut.base.errors import CrosscutError
from crosscut.base.strings import printable
from crosscut.base.text_files import read_text
from crosscut.base.wording import listed
from crosscut.domain.recipe import Recipe, require_name
from crosscut.domain.settings import require_between
from crosscut.domain.studies import Value
from crosscut.evaluation.measures import USUAL_MEASURES
from crosscut.formats.recipes import control_name
from crosscut.formats.studies.reading import parse_study
from crosscut.formats.studies.writing import study_toml
from crosscut.outputs.saving import saving

AnyPath = str | os.PathLike[str]


@dataclass(frozen=True, slots=True)
class Studies:
    collection: Collection

    def names(self) -> list[str]:
        return sorted(self.collection.storage.user_data.studies.names())

    def save(
        self,
        name: str,
        systems: Sequence[str | Recipe],
        path: AnyPath | None = None,
        *,
        grids: Mapping[str, Mapping[str, Sequence[Value]]] | None = None,
        seeds: int | Sequence[int] = (),
        measures: Sequence[str] = USUAL_MEASURES,
        by: str = "",
        topics: bool = False,
        assessor: str | None = None,
        marks_of: str | None = None,
        labels: str | None = None,
        rerank: bool = False,
        data: AnyPath | Iterable[AnyPath] = (),
        captions: AnyPath | None = None,
        replace: bool = False,
    ) -> Path:
        """Writes a study that compares recipes and runs, each with the first, and keeps it. Returns its file's path.

        That is NAME.toml by default. `grids` has, by recipe, the values to try for each setting. `seeds` is a list, or
        their number. `data` is where the videos or the features lie, and `captions` is the file that W2VV++ learns
        from. A file that somebody else wrote, or that was edited since, is written over only with `replace`.
        Feedback marks are those of the `assessor`, or else of `marks_of`, or else of the login name.
        """
        require_name("study", name)
        if isinstance(seeds, int):
            require_between("the number of seeds", seeds, 1, limits.MAX_STUDY_RUNS)
            seeds = range(seeds)
        tried = {
            recipe: {control_name(key): list(values) for key, values in grid.items()}
            for recipe, grid in (grids or {}).items()
        }
        places = [Path(data)] if isinstance(data, str | os.PathLike) else list(map(Path, data))
        captions_file = Path(captions) if captions else None
        request = Request(name, systems, tried, topics, assessor, labels, places, captions_file, marks_of)
        study = Describer(self.collection, request).study()
        study = changed(study, seeds=tuple(seeds), measures=tuple(measures), by=by, rerank=rerank)
        file = Path(path or f"{name}.toml")
        text = study_toml(with_relative_paths(study, file.parent))
        plan = plan_study(parse_study(text, name), self.collection.plugins)
        user_data = self.collection.storage.user_data
        with user_data.changes.recording(f"save the study {name}", "save"):
            if not replace and file.is_file() and file.read_bytes() not in (b"", *self._texts(name, text)):
                raise CrosscutError(f"{printable(file)} has other content, such as your edits: give --replace")
            is_replaced = user_data.studies.get(name) not in (None, text)
            user_data.studies.put(name, text)
            with saving(file) as output:
                output.write(text.encode())
        if is_replaced:
            self.collection.progress.note(
                f"replaced the study {name} in the collection; `crosscut undo` takes that back"
            )
        for note in (plan.summary, *what_to_send(study)):
            self.collection.progress.note(note)
        return file

    def import_file(self, path: AnyPath, name: str | None = None, *, replace: bool = False) -> str:
        """Keeps a study that was edited or written elsewhere, as it is. Returns the name that it is kept under."""
        file, user_data = Path(path), self.collection.storage.user_data
        study, _ = read_study(file, self.collection.plugins)
        name, text = name or study.name, read_text(file, limits.MAX_BULK_TEXT_BYTES)
        require_name("study", name)
        with user_data.changes.importing("study", file):
            if user_data.studies.get(name) not in (None, text) and not replace:
                raise CrosscutError(f"another study is named {name}: choose a name with --name, or give --replace")
            user_data.studies.put(name, text)
        return name

    def export(self, name: str) -> str:
        """Returns the TOML of a study that is kept."""
        if (text := self.collection.storage.user_data.studies.get(printable(name))) is None:
            advice = f"use {listed(names)}" if (names := self.names()) else "`crosscut study save` makes one"
            raise CrosscutError(f"there is no study {name!r}: {advice}")
        return text

    def run(self, path: AnyPath, output: AnyPath | None = None, *, allow_differences: bool = False) -> StudyResult:
        """Runs a study's file on this collection's videos and plug-ins. The collection is only read."""
        collection = self.collection
        return run_study(
            path,
            output,
            collection=collection.folder.root,
            allow_differences=allow_differences,
            plugins=collection.plugins,
            device=collection.storage.device,
            progress=collection.progress,
        )

    def _texts(self, name: str, text: str) -> list[bytes]:
        """Returns what a file may hold without anything being lost if `text` replaces it."""
        return [one.encode() for one in (text, self.collection.storage.user_data.studies.get(name)) if one]
