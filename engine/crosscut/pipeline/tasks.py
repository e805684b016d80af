"""What a user can ask a writer to do, each from start to finish."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from crosscut.encoders.names import LEARNT, concept_parts, settled_model, settled_text_encoder, settled_visual_encoder
from crosscut.errors import CrosscutError, DamagedError, no_such_video
from crosscut.pipeline.building import build
from crosscut.pipeline.cluster import connected
from crosscut.pipeline.crew import default_recogniser
from crosscut.pipeline.doctor import damaged_stages
from crosscut.pipeline.ingesting import IngestReport, analyse_files
from crosscut.pipeline.surveying import Survey
from crosscut.pipeline.workshop import Workshop
from crosscut.ranking.recipe import require_name
from crosscut.settings import DEFAULT_MODEL, PRESETS, ModelSettings
from crosscut.store.catalog import Choices, Listing
from crosscut.store.model import Model

_NEEDS_MEDIA = ("text_encoder", "visual_encoder", "seconds", "pause")


@dataclass(frozen=True, slots=True)
class IngestOptions:
    choices: Choices
    recogniser: str | None
    restore: bool
    ray: str | None


def ingest(shop: Workshop, survey: Survey, options: IngestOptions, settings: Mapping[str, Any]) -> IngestReport:
    if any(entry.imported for entry in shop.entries()):
        raise CrosscutError("this collection has imported features, whose vectors are of another kind: use a new one")
    wanted = settings_for(shop, DEFAULT_MODEL, settings)
    recogniser = shop.manifest.recogniser
    if options.recogniser:
        recogniser = settled_model(options.recogniser, shop.progress, "openai/whisper-small or the like")
    with shop.trying(DEFAULT_MODEL, wanted, resumable=not shop.manifest.models):
        with connected(options.ray, shop) if options.ray else nullcontext() as cluster:
            recogniser = recogniser or default_recogniser(shop, cluster.has_gpus if cluster else None)
            changed = recogniser != shop.manifest.recogniser
            shop.publish(recogniser=recogniser)
            report = analyse_files(shop, survey, options.choices, options.restore, cluster)
        if changed and report.added + report.updated:
            shop.progress.note(f"speech without a transcript is recognised by {recogniser}")
        build(shop)
    return report


def train(shop: Workshop, model: str, settings: Mapping[str, Any]) -> None:
    if not (entries := shop.entries()):
        raise CrosscutError("the collection has no videos yet: run `crosscut ingest FOLDER`")
    if entries[0].imported:
        refuse_media_settings(settings)
    with shop.trying(model, settings_for(shop, model, settings, retraining=True)):
        build(shop, retrain={model})


def refuse_media_settings(settings: Mapping[str, Any]) -> None:
    """Naming the encoders that made imported vectors changes none of them, but lets queries be encoded alike."""
    learnt = str(settings.get("text_encoder")).lower() in LEARNT or concept_parts(settings.get("visual_encoder") or "")
    if learnt or settings.get("seconds") is not None or settings.get("pause") is not None:
        raise CrosscutError("imported features are already cut, and their encoders can only be named, not learnt")


def settings_for(
    shop: Workshop, model: str, changes: Mapping[str, Any], imported: bool = False, retraining: bool = False
) -> ModelSettings:
    """The model's settings with these changes. A new one starts from the default model's, or from its preset."""
    require_name("model", model)
    wanted, changes = shop.manifest.wanted | shop.decisions.settings(), dict(changes)
    if model in shop.manifest.models and not retraining:
        wanted |= shop.manifest.wanted  # only `train` changes a published model to settings from a backup
    imported = imported or any(entry.imported for entry in shop.entries())
    if model not in wanted and model in PRESETS:
        preset = {k: value for k, value in PRESETS[model].items() if not (imported and k in _NEEDS_MEDIA)}
        changes = preset | {name: value for name, value in changes.items() if value is not None}
    for name, settle in (("text_encoder", settled_text_encoder), ("visual_encoder", settled_visual_encoder)):
        if changes.get(name):
            changes[name] = settle(changes[name], shop.progress)
    first = ModelSettings(visual_encoder="") if imported else ModelSettings()
    return (wanted.get(model) or wanted.get(DEFAULT_MODEL) or first).changed(**changes)


def drop_model(shop: Workshop, model: str) -> None:
    if model == DEFAULT_MODEL or model not in shop.decisions.settings():
        raise CrosscutError(f"there is no model {model!r} that can be dropped")
    wanted, models = dict(shop.manifest.wanted), dict(shop.manifest.models)
    wanted.pop(model, None)
    models.pop(model, None)
    shop.publish(wanted=wanted, models=models)
    shop.people.models.delete(model)
    build(shop)


def remove(shop: Workshop, videos: Sequence[str]) -> None:
    known = shop.catalog.listings().keys() | shop.people.identities.removed()
    for video in videos:
        if video not in known:
            raise no_such_video(video)
    with shop.people.database.transaction():
        for video in videos:
            shop.people.identities.set_removed(video, True)
    build(shop)


def repair(shop: Workshop) -> None:
    """Makes again whatever is damaged, as far as the videos can be reached."""
    paths = shop.catalog.paths()
    damaged = [entry for entry in shop.entries() if any(damaged_stages(shop.folder, shop.manifest, entry))]
    online: list[Path] = []
    for entry in damaged:
        online += (reachable := [path for path in paths.get(entry.name, ()) if path.exists()])
        for path in damaged_stages(shop.folder, shop.manifest, entry) if reachable else ():
            path.unlink(missing_ok=True)
    if online and shop.manifest.recogniser:
        analyse_files(shop, Survey((), tuple(sorted(online)), (), ()), Choices(), restore=False)
    build(shop, thorough=True)


def recover_identities(shop: Workshop) -> None:
    """After an older people.sqlite was put back, the later videos keep their names, which no other may take."""
    identities = shop.people.identities
    if lost := set(shop.catalog.names()) - identities.names():
        with shop.people.database.transaction():
            for entry in (listing.entry for name, listing in shop.catalog.listings().items() if name in lost):
                identities.register(entry.name, None if entry.imported else entry.content, entry.duration)


def recover_catalog(shop: Workshop) -> None:
    """If the catalog was lost, the published videos are listed again before anything counts as unused."""
    if not (record := shop.manifest.models.get(DEFAULT_MODEL)) or shop.catalog.names():
        return
    try:
        model = Model(shop.folder, record)
    except DamagedError:
        return
    with shop.catalog.database.transaction():
        for name in model.names:
            shop.catalog.put(Listing(model.entry(name)))
