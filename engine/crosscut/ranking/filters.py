"""Which rows a recipe allows as targets. A new filter is a class here and a line in the table at the end."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path

import numpy as np

from crosscut.base.strings import printable
from crosscut.base.vectors import Mask
from crosscut.base.wording import nearest_name
from crosscut.domain.controls import LENGTHS, Control
from crosscut.domain.recipe import DEFAULT_RECIPE, Recipe
from crosscut.ranking.scope import Scope, Sources

FILTER_NAMES_NOTHING = "the filter names no video"
Filtered = tuple[Mask, list[str]]  # the rows that pass, and notes for the user


class Filter(ABC):
    controls: Sequence[Control]

    @abstractmethod
    def apply(self, scope: Scope) -> Filtered: ...

    def version(self, sources: Sources) -> Hashable:
        """A value that changes with any data that the filter reads besides the table."""
        return None


class VideoFilter(Filter):
    controls = (
        Control("videos", "videos", "Names or patterns, such as: news_* !news_1999", zero="all", in_pools=False),
    )

    def apply(self, scope: Scope) -> Filtered:
        """A video must match one of the patterns, and none of those that start with `!`."""
        names, notes = scope.table.names, []
        wanted, unwanted = list[list[bool]](), [[False] * len(names)]
        for typed in scope.recipe.videos.split():
            pattern = typed.removeprefix("!")
            glob = pattern.casefold().replace("[", "[[]")  # brackets are plain text, since many names have them
            matches = [fnmatchcase(name.casefold(), glob) for name in names]
            (unwanted if typed.startswith("!") else wanted).append(matches)
            if not any(matches):
                notes.append(f"{FILTER_NAMES_NOTHING} with {pattern}{_nearest(pattern, names)}")
        allowed = np.any(wanted or [[True] * len(names)], axis=0) & ~np.any(unwanted, axis=0)
        return allowed[scope.table.videos], notes


class FolderFilter(Filter):
    controls = (Control("folder", "folder", "Only videos under this folder.", zero="any", in_pools=False),)

    def apply(self, scope: Scope) -> Filtered:
        wanted, known, notes = scope.recipe.folder, scope.sources.catalog().paths(), []
        folders = [[path.parent for path in known.get(name, ())] for name in scope.table.names]
        inside = np.array([any(_contains(folder, wanted) for folder in own) for own in folders], bool)
        if not inside.any():
            choices = {choice for own in folders for folder in own for choice in (str(folder), *folder.parts)}
            notes.append(f"{FILTER_NAMES_NOTHING}'s folder with {wanted}{_nearest(wanted, choices)}")
        return inside[scope.table.videos], notes

    def version(self, sources: Sources) -> Hashable:
        return sources.catalog().database.version


class WhereFilter(Filter):
    controls = (
        Control("where", "where", "Catalogue fields, such as: series=sport date>=2018", zero="any", in_pools=False),
    )

    def apply(self, scope: Scope) -> Filtered:
        from crosscut.ranking.where import videos_where

        names, notes = scope.table.names, list[str]()
        matching = videos_where(scope.sources.user_data().fields, scope.recipe.where, names, notes)
        return np.array([name in matching for name in names], bool)[scope.table.videos], notes

    def version(self, sources: Sources) -> Hashable:
        return sources.user_data().fields.version


class LengthFilter(Filter):
    controls = (
        Control("shortest", "shortest", "The shortest target, in seconds.", LENGTHS, "any", in_pools=False),
        Control("longest", "longest", "The longest target, in seconds.", LENGTHS, "any", in_pools=False),
    )

    def apply(self, scope: Scope) -> Filtered:
        lengths = np.round(scope.table.table["end"] - scope.table.table["start"], 3)
        return (lengths >= scope.recipe.shortest) & (lengths <= (scope.recipe.longest or np.inf)), []


class ModalityFilter(Filter):
    controls = (
        Control(
            "needs",
            "must have",
            "Only targets with this modality.",
            ("any", "speech", "visual", "both"),
            in_pools=False,
        ),
    )

    def apply(self, scope: Scope) -> Filtered:
        speech, visual = scope.table.has_speech, scope.table.has_visual
        return {"speech": speech, "visual": visual, "both": speech & visual}[scope.recipe.needs], []


def filtered(scope: Scope, eligible: Mask, notes: list[str]) -> Mask:
    """The eligible rows that pass every filter which the recipe sets."""
    for one in FILTERS:
        values = [scope.recipe.value(control) for control in one.controls]
        if values != [DEFAULT_RECIPE.value(control) for control in one.controls]:
            depends_on = values, one.version(scope.sources)
            allowed, said = scope.table.cache.get(one, depends_on, partial(one.apply, scope))
            eligible = eligible & scope.of(allowed)
            notes += map(printable, said)
    return eligible


def only_filters(recipe: Recipe) -> Recipe:
    """The default recipe, with the model and the filters of this one."""
    kept = {control.name: recipe.value(control) for one in FILTERS for control in one.controls}
    return replace(DEFAULT_RECIPE, model=recipe.model, **kept)


def _nearest(typed: str, choices: Iterable[str]) -> str:
    nearest = nearest_name(typed, sorted(choices), cutoff=0.4)
    return f": the nearest is {nearest}" if nearest else ""


def _contains(folder: Path, wanted: str) -> bool:
    """Whether `wanted` is the start of the folder's path, or some consecutive parts of it."""
    parts = Path(wanted).parts
    return any(folder.parts[start : start + len(parts)] == parts for start in range(len(folder.parts)))


FILTERS: list[Filter] = [VideoFilter(), FolderFilter(), WhereFilter(), LengthFilter(), ModalityFilter()]
