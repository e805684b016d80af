"""What a search could not look at."""

from collections.abc import Iterator, Sequence

import numpy as np

from crosscut.base.strings import printable
from crosscut.domain.analysis import STATES
from crosscut.index.model import IndexedModel
from crosscut.models.encoders.names import reads_text
from crosscut.store.catalog import Catalog

_NAMED = 3


def uncovered(model: IndexedModel, catalog: Catalog) -> Iterator[str]:
    files = catalog.unanalysed()
    waiting = [name for name in catalog.names() if name not in model and name not in model.hidden]
    yield from _listed("not searched, since they failed", [file.path.name for file in files if file.error])
    yield from _listed("not searched yet", [*(file.path.name for file in files if not file.error), *waiting])
    yield from model.cache.get("what cannot be searched", (), lambda: _gaps(model))


def _gaps(model: IndexedModel) -> list[str]:
    failed = (model.table["speech"] == STATES.index("failed")) | (model.table["visual"] == STATES.index("failed"))
    speaking = np.add.reduceat(model.table["terms"], model.video_starts[:-1]) > 0
    settings = model.learnt.settings
    notes = [
        *_listed("searched only in part", [model.names[video] for video in np.unique(model.videos[failed])]),
        *_listed("no transcript", [model.names[video] for video in np.flatnonzero(~speaking)]),
    ]
    if model.has_speech.any() and not settings.text_encoder:
        notes.append("speech is searched by keyword only: `crosscut train --text-encoder` says what made its vectors")
    if model.has_visual.any() and not reads_text(settings.visual_encoder):
        notes.append("words find no pictures: that takes a model whose --visual-encoder is siglip2, or W2VV++")
    return notes


def _listed(what: str, names: Sequence[str]) -> list[str]:
    more = f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else ""
    return [printable(f"{what}: {', '.join(names[:_NAMED])}{more}")] if names else []
