"""Finds the files that a study names: at the places that were given, or else relative to the study's file."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from crosscut.base.errors import CrosscutError
from crosscut.base.strings import printable
from crosscut.base.wording import listed_with_and
from crosscut.domain.studies import File, StudyFile


class Locator:
    """`home` is the folder of the study's file, and `given` are the paths of `--data`."""

    def __init__(self, study: StudyFile, home: Path, given: Sequence[Path]) -> None:
        self._data, self._home = study.data, home
        for path in given:
            if not path.exists():
                raise CrosscutError(f"there is no {printable(path)}")
        self._given = [path.resolve() for path in given]
        others = {Path(path).name for path in _other_paths(study) if path}
        self.given_data = [path for path in self._given if path.name not in others]

    def data(self) -> list[Path]:
        """Returns the videos, transcripts or features. It is empty if none were given and the file's are not there."""
        if not self.given_data:
            found = [self.find(path) for path in self._data.paths]
            return list(filter(None, found)) if all(found) else []
        if self._data.kind != "features":
            return self.given_data
        if files := [path for path in self.given_data if not path.is_dir()]:
            return files
        if not self._data.paths:
            raise CrosscutError("the study does not name its features file: give that file with --data")
        return [self.require(path, "its features") for path in self._data.paths]

    def find(self, path: str) -> Path | None:
        """Looks for the file's name among and beside the given data, and then at its path and beside the study."""
        name = Path(path).name
        places = [given for given in self._given if given.name == name]
        places += [(given if given.is_dir() else given.parent) / name for given in self._given if name]
        places += [self._home / os.path.expanduser(path), *([self._home / name] if name else [])]
        return next((place.resolve() for place in places if place.exists()), None)

    def require(self, path: str, purpose: str) -> Path:
        if found := self.find(path):
            return found
        raise CrosscutError(f"{printable(path)} is not there, for {purpose}: put it beside the study, or give --data")


def with_relative_paths(study: StudyFile, home: Path) -> StudyFile:
    """Returns the study as a file in the folder `home` has it. A path that is not absolute was never found."""

    def moved(path: str) -> str:
        if not Path(path).is_absolute():
            return path
        target, start = Path(path).resolve(), home.resolve()
        is_near = os.path.commonpath([target, start]) != target.anchor
        return printable(os.path.relpath(target, start) if is_near else target)

    def moved_file(file: File) -> File:
        return replace(file, path=moved(file.path))

    data, labels, captioner = study.data, study.labels, study.captioner
    searchers = study.searchers.items()
    return replace(
        study,
        data=replace(data, paths=tuple(map(moved, data.paths)), transcripts=moved(data.transcripts)),
        searchers={name: replace(one, captions=one.captions and moved_file(one.captions)) for name, one in searchers},
        channels={name: replace(one, file=moved_file(one.file)) for name, one in study.channels.items()},
        labels=labels and replace(labels, path=moved(labels.path)),
        captioner=captioner and replace(captioner, model=moved(captioner.model)),
        test_captions=study.test_captions and moved_file(study.test_captions),
    )


def what_to_send(study: StudyFile) -> list[str]:
    """Says what a run needs besides the study's file and its data."""
    files = [printable(Path(path).name) for path in _other_paths(study) if path]
    needs = [*dict.fromkeys(files), *(f"the plug-in {name}" for name in study.plugins)]
    return [f"besides its data, a run needs {listed_with_and(needs, 20)}"] if needs else []


def _other_paths(study: StudyFile) -> Iterable[str]:
    files = [study.test_captions, *(one.file for one in study.channels.values())]
    files += [one.captions for one in study.searchers.values()]
    yield from (file.path for file in files if file)
    yield study.data.transcripts
    if study.labels and study.labels.path not in study.data.paths:
        yield study.labels.path
    if study.captioner:
        yield study.captioner.model
