"""Tells the user which videos and modalities a search could not cover."""

from collections.abc import Iterator, Sequence

import numpy as np

from crosscut.base.strings import printable
from crosscut.base.wording import listed
from crosscut.domain.analysis import STATES
from crosscut.domain.corrections import FINISH
from crosscut.domain.screen_text import HOW_TO_READ
from crosscut.index.model import IndexedModel
from crosscut.index.screen_text import videos_not_read
from crosscut.models.encoders.names import reads_text
from crosscut.store.catalog import Catalog
from crosscut.store.manifest import Manifest

_MOST_NAMED = 3


def coverage_notes(model: IndexedModel, catalog: Catalog, words_only: bool = False) -> Iterator[str]:
    """Yields a note for each gap: files that failed or are waiting, and what the model cannot search.

    `words_only` leaves out the notes on encoders, for a query that uses none.
    """
    version = catalog, catalog.database.version
    yield from model.cache.get("what is not in the model", version, lambda: _left_out(model, catalog))
    yield from model.cache.get("what cannot be searched", (), lambda: _gaps(model))
    yield from _unfinished_corrections(model, words_only)
    if not words_only:
        yield from _missing_encoders(model)


def _unfinished_corrections(model: IndexedModel, words_only: bool) -> list[str]:
    if len(model.whole.shards) == len(model.record.shards):  # There are too many to hold in memory, or there are none.
        notes = _note("the latest corrections are not indexed yet, so earlier words are shown", model.unindexed)
    else:
        notes = [] if words_only else _note("the corrected words have no vectors yet", model.unindexed)
    return [f"{note}; {FINISH}" for note in notes]


def screen_text_notes(model: IndexedModel, manifest: Manifest, found_little: bool) -> list[str]:
    """Names the videos whose text on screen is missing. If none is read, a query that `found_little` learns how."""
    if manifest.screen_text:
        return model.cache.get("not read", (), lambda: _note("text on screen is not read yet", videos_not_read(model)))
    has_frames = model.cache.get("has frames", (), lambda: _has_frames(model))
    return [f"text on screen is not searched: {HOW_TO_READ}"] if found_little and has_frames else []


def _has_frames(model: IndexedModel) -> bool:
    """Imported vectors have pictures too, but no file to read."""
    return bool(model.has_visual.any()) and not model.entry(model.names[0]).imported


def _left_out(model: IndexedModel, catalog: Catalog) -> list[str]:
    files = catalog.unanalysed()
    waiting = [name for name in catalog.names() if name not in model and name not in model.hidden]
    return [
        *_note("not searched, since they failed", [file.path.name for file in files if file.error]),
        *_note("not searched yet", [*(file.path.name for file in files if not file.error), *waiting]),
    ]


def _gaps(model: IndexedModel) -> list[str]:
    failed = (model.table["speech"] == STATES.index("failed")) | (model.table["visual"] == STATES.index("failed"))
    has_words = np.add.reduceat(model.table["terms"], model.video_starts[:-1]) > 0
    return [
        *_note("searched only in part", [model.names[video] for video in np.unique(model.videos[failed])]),
        *_note("no transcript", [model.names[video] for video in np.flatnonzero(~has_words)]),
    ]


def _missing_encoders(model: IndexedModel) -> list[str]:
    settings, notes = model.learnt.settings, []
    if model.has_speech.any() and not settings.text_encoder:
        notes.append("speech is searched by keyword only: `crosscut train --text-encoder` says what made its vectors")
    if model.has_visual.any() and not reads_text(settings.visual_encoder):
        notes.append("words find no pictures: that takes a model whose --visual-encoder is siglip2, or W2VV++")
    return notes


def _note(what: str, names: Sequence[str]) -> list[str]:
    """Returns one note that names these videos, or no note if there are none."""
    return [printable(f"{what}: {listed(names, _MOST_NAMED)}")] if names else []
