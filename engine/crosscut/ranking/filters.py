"""Which segments a recipe allows as targets."""

import difflib
from collections.abc import Callable, Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np

from crosscut.ranking.recipe import Recipe
from crosscut.store.table import Table
from crosscut.text import printable
from crosscut.vectors import Mask

FILTER_NAMES_NOTHING = "the filter names no video"
Paths = Callable[[], Mapping[str, Sequence[Path]]]


def allowed(model: Table, recipe: Recipe, paths: Paths) -> Mask:
    mask = np.ones(len(model), bool)
    if recipe.videos:
        mask &= np.array([_named(name, recipe.videos) for name in model.names])[model.videos]
    if recipe.folder:
        known = paths()
        inside = [any(_within(path, recipe.folder) for path in known.get(name, ())) for name in model.names]
        mask &= np.array(inside)[model.videos]
    if recipe.shortest or recipe.longest:
        lengths = np.round(model.table["end"] - model.table["start"], 3)
        mask &= (lengths >= recipe.shortest) & (lengths <= (recipe.longest or np.inf))
    if recipe.needs in ("speech", "both"):
        mask &= model.has_speech
    if recipe.needs in ("visual", "both"):
        mask &= model.has_visual
    return mask


def filter_notes(names: Sequence[str], recipe: Recipe, paths: Paths) -> list[str]:
    """Says which parts of the filters name no video, since an empty list would look like a search that failed."""
    notes = []
    for pattern in (typed.removeprefix("!") for typed in recipe.videos.split()):
        if not any(_matches(name, pattern) for name in names):
            notes.append(f"{FILTER_NAMES_NOTHING} with {pattern}{_nearest(pattern, names)}")
    if recipe.folder:
        known = paths()
        files = [path for name in names for path in known.get(name, ())]
        if not any(_within(path, recipe.folder) for path in files):
            folders = {path.parent for path in files}
            choices = {str(folder) for folder in folders} | {part for folder in folders for part in folder.parts}
            notes.append(f"{FILTER_NAMES_NOTHING}'s folder with {recipe.folder}{_nearest(recipe.folder, choices)}")
    return [printable(note) for note in notes]


def _nearest(typed: str, choices: Iterable[str]) -> str:
    spellings = {choice.casefold(): choice for choice in sorted(choices)}
    close = difflib.get_close_matches(typed.casefold(), spellings, n=1, cutoff=0.4)
    return f": the nearest is {spellings[close[0]]}" if close else ""


def _named(name: str, patterns: str) -> bool:
    """Whether the name matches any of the patterns, and none of those that start with `!`."""
    wanted = [pattern for pattern in patterns.split() if not pattern.startswith("!")] or ["*"]
    unwanted = [pattern[1:] for pattern in patterns.split() if pattern.startswith("!")]
    return any(_matches(name, one) for one in wanted) and not any(_matches(name, one) for one in unwanted)


def _matches(name: str, pattern: str) -> bool:
    """Case is ignored, and brackets are plain text, since many files have them in their names."""
    return fnmatchcase(name.casefold(), pattern.casefold().replace("[", "[[]"))


def _within(path: Path, folder: str) -> bool:
    """`folder` is a whole path, or some consecutive folders of one."""
    wanted, parts = Path(folder).parts, path.parent.parts
    return any(parts[start : start + len(wanted)] == wanted for start in range(len(parts)))
