"""Trains W2VV++ on a collection's visual features, and publishes it."""

from collections.abc import Sequence

import numpy as np

from crosscut import serial
from crosscut.adhoc.saving import packed
from crosscut.adhoc.settings import SearchFit, SearchTraining
from crosscut.adhoc.w2vv_training import Described, train_w2vv
from crosscut.errors import CrosscutError
from crosscut.formats.captions import CaptionLine
from crosscut.localising import captions_for
from crosscut.pipeline.building import build
from crosscut.pipeline.cleaning import collect_garbage
from crosscut.pipeline.workshop import Workshop
from crosscut.search.learnt_space import joined_features
from crosscut.store.folder import new_id
from crosscut.store.manifest import Seal, SearcherRecord
from crosscut.store.model import Model
from crosscut.text import printable
from crosscut.vectors import present


def train_searcher(
    shop: Workshop, name: str, lines: Sequence[CaptionLine] | None, features: Sequence[str], settings: SearchTraining
) -> SearchFit:
    """With no `lines`, it learns from the collection's own captions."""
    build(shop)
    if unknown := [model for model in features if model not in shop.manifest.models]:
        raise CrosscutError(f"there is no model named {printable(unknown[0])}: `crosscut train --model` makes one")
    models = {model: Model(shop.folder, shop.manifest.models[model]) for model in features}
    captions = (
        captions_for(lines, shop.entries(), shop.progress) if lines else models[features[0]].captions.required().of()
    )
    if not (spans := sorted({caption.span for caption in captions})):
        raise CrosscutError("there are no captions to train on: `crosscut caption` makes them")
    shop.progress.begin("pooling vectors")
    vectors = joined_features(list(models.values()), spans)
    rows = {
        span: row for row, span in enumerate(span for span, has in zip(spans, present(vectors), strict=True) if has)
    }
    usable = [caption for caption in captions if caption.span in rows]
    videos, owners = np.unique([span.video for span in rows], return_inverse=True)
    clips = np.array([rows[caption.span] for caption in usable], np.intp)
    data = Described([caption.text for caption in usable], clips, vectors[present(vectors)], owners)
    network, fit = train_w2vv(data, settings, shop.device, shop.progress)

    path = shop.folder.searchers / f"{new_id()}.safetensors"
    for target, content in (
        (path, packed(network, settings, network.vocabulary)),
        (path.with_suffix(".json"), serial.dump(videos.tolist())),
    ):
        with shop.folder.publishing(target) as draft:
            draft.write_bytes(content)
    keys = {model: opened.learnt.visual_key for model, opened in models.items()}
    shop.publish(
        searchers=shop.manifest.searchers | {name: SearcherRecord(path.name, Seal.of(path), keys, settings, fit)}
    )
    collect_garbage(shop)
    return fit
