"""Trains W2VV++ on a collection's visual features, and publishes it."""

from collections.abc import Sequence

import numpy as np

from crosscut.base import serial
from crosscut.base.errors import CrosscutError
from crosscut.base.strings import printable
from crosscut.base.vectors import present
from crosscut.domain.adhoc_settings import SearcherSettings, SearchFit, SearchTraining
from crosscut.formats.caption_files import CaptionLine
from crosscut.index.model import IndexedModel
from crosscut.models.checkpoints import checkpoint_bytes
from crosscut.models.w2vv.training import CaptionedClips, train_w2vv
from crosscut.pipeline.building import build
from crosscut.pipeline.captioning import caption_index
from crosscut.pipeline.cleaning import collect_garbage
from crosscut.pipeline.known_videos import captions_for
from crosscut.pipeline.session import WriteSession
from crosscut.ranking.channels.w2vv import joined_features
from crosscut.store.folder import new_id
from crosscut.store.manifest import FileChecksum, W2vvRecord


def train_searcher(
    session: WriteSession,
    name: str,
    lines: Sequence[CaptionLine] | None,
    features: Sequence[str],
    settings: SearchTraining,
) -> SearchFit:
    """With no `lines`, it learns from the collection's own captions."""
    build(session)
    if unknown := [model for model in features if model not in session.manifest.models]:
        raise CrosscutError(f"there is no model named {printable(unknown[0])}: `crosscut train --model` makes one")
    models = {model: IndexedModel(session.folder, session.manifest.models[model]) for model in features}
    captions = (
        captions_for(lines, session.entries(), session.progress) if lines else caption_index(session).required().of()
    )
    if not (spans := sorted({caption.span for caption in captions})):
        raise CrosscutError("there are no captions to train on: `crosscut caption` makes them")
    session.progress.begin("pooling vectors")
    vectors = joined_features(list(models.values()), spans)
    rows = {
        span: row for row, span in enumerate(span for span, has in zip(spans, present(vectors), strict=True) if has)
    }
    usable = [caption for caption in captions if caption.span in rows]
    videos, owners = np.unique([span.video for span in rows], return_inverse=True)
    clips = np.array([rows[caption.span] for caption in usable], np.intp)
    data = CaptionedClips([caption.text for caption in usable], clips, vectors[present(vectors)], owners)
    network, fit = train_w2vv(data, settings, session.device, session.progress)

    path = session.folder.searchers / f"{new_id()}.safetensors"
    for target, content in (
        (path, checkpoint_bytes(network, settings, network.vocabulary)),
        (path.with_suffix(".json"), serial.dump(videos.tolist())),
    ):
        with session.folder.publishing(target) as draft:
            draft.write_bytes(content)
    keys = {model: opened.learnt.visual_key for model, opened in models.items()}
    session.publish(
        searchers=session.manifest.searchers | {name: W2vvRecord(path.name, FileChecksum.of(path), keys, settings, fit)}
    )
    session.decisions.set_searcher(name, SearcherSettings(settings, tuple(keys)))
    collect_garbage(session)
    return fit
