"""Records how a run was made."""

from collections import defaultdict
from dataclasses import asdict, replace
from typing import TYPE_CHECKING

from crosscut.base import serial
from crosscut.base.downloads import revisions_at_hand
from crosscut.domain.controls import Kind
from crosscut.domain.recipe import Recipe
from crosscut.domain.versions import MadeBy
from crosscut.formats.recipes import recipe_values
from crosscut.pipeline.freshness import caption_encoder
from crosscut.ranking.rerankers.cross_encoder import CrossEncoder, encoder_of

if TYPE_CHECKING:
    from crosscut.api.collection import Collection


def provenance(collection: "Collection", recipe: Recipe, kind: Kind = "anchor") -> str:
    """JSON that says how a run was made."""
    from importlib import metadata

    manifest, model = collection.models.manifest(), collection.models.get(recipe.model)
    learnt, recognised = model.learnt, defaultdict(list)
    for video, made_by in collection.videos.recognisers(recipe.model).items():
        recognised[made_by].append(video)
    recognisers = {made_by.name for made_by in recognised}
    record = {
        "crosscut": metadata.version("crosscut"),
        "recipe": recipe_values(replace(recipe, weights=collection.registry.weights(recipe, kind, model))),
        "additions": collection.registry.additions(recipe),
        "seed": learnt.settings.training.seed,
        "recogniser": None if len(recognisers) > 1 else next(iter(recognisers), manifest.recogniser),
        "recognisers": [asdict(made_by) | {"videos": sorted(videos)} for made_by, videos in recognised.items()],
        "caption_encoder": caption_encoder(collection.folder),
        "cross_encoder": cross_encoder_of(collection, recipe, kind),
        "model": learnt,
        "searcher": manifest.searchers.get(recipe.searcher) if "w2vv" in (recipe.weights or ()) else None,
    }
    return serial.dump(record, indent=1).decode() + "\n"


def cross_encoder_of(collection: "Collection", recipe: Recipe, kind: Kind) -> MadeBy | None:
    """The cross-encoder that a recipe would use. Nothing is stored of its scores, so its revision is the cached one."""
    if not any(isinstance(one, CrossEncoder) for one in collection.registry.rerankers_of(recipe, kind)):
        return None
    name = encoder_of(collection.models.get(recipe.model)).name
    return MadeBy(name, next(iter(revisions_at_hand(name)), None))
