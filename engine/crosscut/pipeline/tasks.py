"""What a user can ask a writer to do, each from start to finish."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from crosscut.encoders.names import LEARNT, concept_parts, settled_model, settled_text_encoder, settled_visual_encoder
from crosscut.errors import CrosscutError, no_such_video
from crosscut.pipeline.building import build
from crosscut.pipeline.cluster import connected
from crosscut.pipeline.crew import default_recogniser
from crosscut.pipeline.ingesting import IngestReport, carry_out
from crosscut.pipeline.plan import Step
from crosscut.pipeline.planning import Request, plan_ingest
from crosscut.pipeline.revisions import remember_digest
from crosscut.pipeline.surveying import Survey
from crosscut.pipeline.workshop import Workshop
from crosscut.ranking.recipe import require_name
from crosscut.settings import DEFAULT_MODEL, PRESETS, ModelSettings
from crosscut.speech.recogniser import CPU_RECOGNISER
from crosscut.store.catalog import Choices
from crosscut.text import counted

_NEEDS_MEDIA = ("text_encoder", "visual_encoder", "seconds", "pause")


@dataclass(frozen=True, slots=True)
class IngestOptions:
    choices: Choices
    recogniser: str | None
    restore: bool
    ray: str | None


def ingest(shop: Workshop, survey: Survey, options: IngestOptions, settings: Mapping[str, Any]) -> IngestReport:
    refuse_imported(shop)
    wanted = settings_for(shop, DEFAULT_MODEL, settings)
    recogniser = shop.manifest.recogniser
    _say_what_is_resumed(shop, wanted, settings)
    if options.recogniser:
        recogniser = settled_model(options.recogniser, shop.progress, "openai/whisper-small or the like")
    with shop.trying(DEFAULT_MODEL, wanted, resumable=not shop.manifest.models):
        with connected(options.ray, shop) if options.ray else nullcontext() as cluster:
            recogniser = recogniser or default_recogniser(shop, cluster.has_gpus if cluster else None)
            changed = recogniser != shop.manifest.recogniser
            shop.publish(recogniser=recogniser)
            plan = plan_ingest(shop, survey, Request(recogniser, options.choices, options.restore))
            report = carry_out(shop, plan, cluster)
        if changed and report.added + report.updated:
            shop.progress.note(f"speech without a transcript is recognised by {recogniser}")
        build(shop)
    return report


def dry_run(shop: Workshop, survey: Survey, options: IngestOptions) -> list[Step]:
    refuse_imported(shop)
    recogniser = options.recogniser or shop.manifest.recogniser or CPU_RECOGNISER
    if Path(recogniser).is_dir():  # as `settled_model` names it, but without a download
        recogniser = str(Path(recogniser).resolve())
    request = Request(recogniser, options.choices, options.restore, dry_run=True)
    plan = plan_ingest(shop, survey, request)
    for note in plan.notes:
        shop.progress.note(note)
    return plan.steps()


def refuse_imported(shop: Workshop) -> None:
    if any(entry.imported for entry in shop.entries()):
        raise CrosscutError("this collection has imported features, whose vectors are of another kind: use a new one")


def _say_what_is_resumed(shop: Workshop, wanted: ModelSettings, given: Mapping[str, Any]) -> None:
    if waiting := sum(not file.error for file in shop.catalog.unanalysed()):
        shop.progress.note(f"an earlier ingest was stopped before it finished {counted(waiting, 'file')}")
    if not shop.manifest.models:
        say_inherited_settings(shop, wanted, given)


def say_inherited_settings(shop: Workshop, wanted: ModelSettings, given: Mapping[str, Any]) -> None:
    """A model that is not there yet can have settings from a first run that was stopped, or from a backup."""

    def flat(settings: ModelSettings) -> dict[str, Any]:
        values: dict[str, Any] = asdict(settings)
        return {**values.pop("cutting"), **values.pop("training"), **values}

    usual = flat(ModelSettings())
    inherited = [f"{k} {v}" for k, v in flat(wanted).items() if v not in (usual[k], "") and given.get(k) is None]
    if inherited:
        shop.progress.note(f"going on with the settings of an earlier run or a backup: {', '.join(inherited)}")


def train(shop: Workshop, model: str, settings: Mapping[str, Any]) -> None:
    if not (entries := shop.entries()):
        raise CrosscutError("the collection has no videos yet: run `crosscut ingest FOLDER`")
    if entries[0].imported:
        refuse_media_settings(settings)
    with shop.trying(model, settings_for(shop, model, settings, retraining=True)):
        build(shop, retrain={model})
    shop.decisions.set_settings(model, shop.manifest.wanted[model])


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
    listings, identities = shop.catalog.listings(), shop.people.identities
    removed = identities.removed()
    for video in videos:
        if video not in listings and video not in removed:
            raise no_such_video(video)
    entries = [listings[video].entry for video in videos if video not in removed]
    with shop.people.database.transaction():
        for entry in entries:
            remember_digest(shop, entry)
            identities.set_removed(entry.name, True)
    build(shop)
