"""What a user can ask a writer to do, each from start to finish."""

import os
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from crosscut.base.errors import CrosscutError, no_such_video
from crosscut.base.strings import counted
from crosscut.domain.analysis import Modality
from crosscut.domain.recipe import require_name
from crosscut.domain.reports import IngestReport
from crosscut.domain.settings import DEFAULT_MODEL, PRESETS, Cutting, ModelSettings
from crosscut.models.encoders.names import (
    LEARNT,
    concept_parts,
    resolve_model,
    resolve_text_encoder,
    resolve_visual_encoder,
)
from crosscut.pipeline import updating
from crosscut.pipeline.building import build
from crosscut.pipeline.cleaning import delete_expired_vectors
from crosscut.pipeline.cluster import connected
from crosscut.pipeline.discovery import Discovery
from crosscut.pipeline.executors import default_recogniser
from crosscut.pipeline.ingesting import carry_out
from crosscut.pipeline.last_ingest import LastIngest
from crosscut.pipeline.plan import Plan, Step
from crosscut.pipeline.planning import Request, plan_ingest
from crosscut.pipeline.revisions import remember_digest
from crosscut.pipeline.screen_readers import LocalReaders
from crosscut.pipeline.screen_text import Unread, note_offline, read_screen_text, unread_videos, with_reading_steps
from crosscut.pipeline.session import WriteSession
from crosscut.screen.weights import present_reader
from crosscut.speech.recogniser import CPU_RECOGNISER
from crosscut.store.catalog import Choices

_CUTTING = tuple(asdict(Cutting()))
_NEEDS_MEDIA = ("text_encoder", "visual_encoder", *_CUTTING)


@dataclass(frozen=True, slots=True)
class IngestOptions:
    choices: Choices
    recogniser: str | None
    restore: bool
    ray: str | None
    update: bool = False
    screen_text: bool | None = None  # None keeps the collection's choice
    names: Sequence[str] | None = None  # in place of the collection's list
    names_file: str = ""


def ingest(
    session: WriteSession, discovery: Discovery | None, options: IngestOptions, settings: Mapping[str, Any]
) -> IngestReport:
    """Without a `discovery`, it works on the files that the collection knows."""
    refuse_imported(session)
    wanted = settings_for(session, DEFAULT_MODEL, settings)
    recogniser = session.manifest.recogniser
    if _reads_screen_text(session, options):
        present_reader()  # if it is missing, that is said before any work is done
    _say_what_is_resumed(session, wanted, settings)
    if options.names is not None:
        _keep_names(session, options.names, options.names_file)
    if options.recogniser:
        recogniser = resolve_model(options.recogniser, session.progress, "openai/whisper-small or the like")
    with session.trying(DEFAULT_MODEL, wanted, resumable=not session.manifest.models):
        with connected(options.ray, session) if options.ray else nullcontext() as cluster:
            recogniser = recogniser or default_recogniser(session, cluster.has_gpus if cluster else None)
            changed = recogniser != session.manifest.recogniser
            request = _request(session, recogniser, options)
            session.publish(recogniser=recogniser, recogniser_revision=request.recogniser_revision)
            session.publish(screen_text=_reads_screen_text(session, options))
            last = LastIngest(session, discovery or _known_files(session), request)
            plan = plan_ingest(session, last.left_to_plan(), request)
            if options.update or any(work.action in ("analyse", "update") for work in plan.work):
                updating.adopt_revisions(session)
            outdated = _outdated_models(session, settings) if options.update else set()
            report = carry_out(session, plan, cluster)
            last.add_passed_over(plan, report)
        if changed and report.added + report.updated:
            session.progress.note(f"speech without a transcript is recognised by {recogniser}")
        if options.update:
            updating.update_cutting(session)
        if last.is_still_built(plan):
            delete_expired_vectors(session)
        else:
            build(session, retrain=outdated)
            last.remember(plan, report)
    if options.update:
        updating.update_caption_vectors(session, update=True)
    if session.manifest.screen_text:
        _read_screen_text(session, options, plan, report)
    return report


def _reads_screen_text(session: WriteSession, options: IngestOptions) -> bool:
    return session.manifest.screen_text if options.screen_text is None else options.screen_text


def _unread_videos(session: WriteSession, options: IngestOptions, plan: Plan) -> list[Unread]:
    return unread_videos(session, {work.video for work in plan.work if work.video} if options.update else ())


def _read_screen_text(session: WriteSession, options: IngestOptions, plan: Plan, report: IngestReport) -> None:
    """This comes last, so that new videos can be searched meanwhile, and a failure in it costs nothing else."""
    unread = _unread_videos(session, options, plan)
    note_offline(session, unread)
    if any(video.file for video in unread):
        with connected(options.ray, session) if options.ray else nullcontext() as cluster:
            read_screen_text(session, unread, cluster.screen_readers() if cluster else LocalReaders(), report)
        build(session)


def _keep_names(session: WriteSession, names: Sequence[str], file: str) -> None:
    shelf = session.user_data.names
    with session.user_data.changes.recording(f"set the names for recognition to {counted(len(names), 'name')}", "save"):
        stored = set(shelf.names())
        for name in stored - set(names):
            shelf.delete(name)
        for name in set(names) - stored:
            shelf.put(name, file)


def _request(session: WriteSession, recogniser: str, options: IngestOptions, dry_run: bool = False) -> Request:
    revision = updating.recogniser_revision(session, recogniser, options.update, named=bool(options.recogniser))
    return Request(recogniser, revision, options.choices, options.restore, dry_run, options.update, options.names)


def _known_files(session: WriteSession) -> Discovery:
    paths = session.catalog.paths()
    known = (path for entry in session.entries() for path in paths.get(entry.name, ()))
    return Discovery((), tuple(sorted(filter(os.path.exists, known))), (), ())


def _outdated_models(session: WriteSession, given: Mapping[str, Any]) -> set[str]:
    """Chooses the present encoders for every model, and returns the models for which that is a change."""
    return {
        model
        for model, settings in session.manifest.wanted.items()
        if updating.choose_encoders(
            session, model, settings, _named_encoders(given) if model == DEFAULT_MODEL else (), update=True
        )
    }


def _named_encoders(given: Mapping[str, Any]) -> list[Modality]:
    options: dict[Modality, str] = {"speech": "text_encoder", "visual": "visual_encoder"}
    return [modality for modality, option in options.items() if given.get(option)]


def dry_run(session: WriteSession, discovery: Discovery | None, options: IngestOptions) -> list[Step]:
    refuse_imported(session)
    recogniser = options.recogniser or session.manifest.recogniser or CPU_RECOGNISER
    if Path(recogniser).is_dir():  # as `resolve_model` names it, but without a download
        recogniser = str(Path(recogniser).resolve())
    plan = plan_ingest(session, discovery or _known_files(session), _request(session, recogniser, options, True))
    for note in plan.notes:
        session.progress.note(note)
    if _reads_screen_text(session, options):
        return with_reading_steps(plan.steps(), _unread_videos(session, options, plan), session.catalog.paths())
    return plan.steps()


def refuse_imported(session: WriteSession) -> None:
    if session.has_imported_videos:
        raise CrosscutError("this collection has imported features, whose vectors are of another kind: use a new one")


def _say_what_is_resumed(session: WriteSession, wanted: ModelSettings, given: Mapping[str, Any]) -> None:
    if waiting := sum(not file.error for file in session.catalog.unanalysed()):
        session.progress.note(f"an earlier ingest was stopped before it finished {counted(waiting, 'file')}")
    if not session.manifest.models:
        say_inherited_settings(session, wanted, given)


def say_inherited_settings(session: WriteSession, wanted: ModelSettings, given: Mapping[str, Any]) -> None:
    """A model that is not there yet can have settings from a first run that was stopped, or from a backup."""
    usual = ModelSettings().values()
    inherited = [f"{k} {v}" for k, v in wanted.values().items() if v not in (usual[k], "") and given.get(k) is None]
    if inherited:
        session.progress.note(f"going on with the settings of an earlier run or a backup: {', '.join(inherited)}")


def train(session: WriteSession, model: str, settings: Mapping[str, Any]) -> None:
    if not (entries := session.entries()):
        raise CrosscutError("the collection has no videos yet: run `crosscut ingest FOLDER`")
    if entries[0].imported:
        refuse_media_settings(settings)
    wanted = settings_for(session, model, settings, retraining=True)
    updating.adopt_revisions(session)
    updating.choose_encoders(session, model, wanted, _named_encoders(settings))
    with session.trying(model, wanted):
        build(session, retrain={model})
    session.decisions.set_settings(model, session.manifest.wanted[model])
    if session.manifest.recogniser and session.manifest.recogniser_revision:
        revision = updating.recogniser_revision(session, session.manifest.recogniser, update=True)
        session.publish(recogniser_revision=revision)
    updating.update_caption_vectors(session, update=False)


def refuse_media_settings(settings: Mapping[str, Any]) -> None:
    """Naming the encoders that made imported vectors changes none of them, but lets queries be encoded alike."""
    learnt = str(settings.get("text_encoder")).lower() in LEARNT or concept_parts(settings.get("visual_encoder") or "")
    if learnt or any(settings.get(name) is not None for name in _CUTTING):
        raise CrosscutError("imported features are already cut, and their encoders can only be named, not learnt")


def settings_for(
    session: WriteSession, model: str, changes: Mapping[str, Any], imported: bool = False, retraining: bool = False
) -> ModelSettings:
    """The model's settings with these changes. A new one starts from the default model's, or from its preset."""
    require_name("model", model)
    wanted, changes = session.manifest.wanted | session.decisions.settings(), dict(changes)
    if model in session.manifest.models and not retraining:
        wanted |= session.manifest.wanted  # only `train` changes a published model to settings from a backup
    imported = imported or session.has_imported_videos
    if model not in wanted and model in PRESETS:
        preset = {k: value for k, value in PRESETS[model].items() if not (imported and k in _NEEDS_MEDIA)}
        changes = preset | {name: value for name, value in changes.items() if value is not None}
    for name, settle in (("text_encoder", resolve_text_encoder), ("visual_encoder", resolve_visual_encoder)):
        if changes.get(name):
            changes[name] = settle(changes[name], session.progress)
    first = ModelSettings(visual_encoder="") if imported else ModelSettings()
    return (wanted.get(model) or wanted.get(DEFAULT_MODEL) or first).changed(**changes)


def drop_model(session: WriteSession, model: str) -> None:
    if model == DEFAULT_MODEL or model not in session.decisions.settings():
        raise CrosscutError(f"there is no model {model!r} that can be dropped")
    wanted, models = dict(session.manifest.wanted), dict(session.manifest.models)
    wanted.pop(model, None)
    models.pop(model, None)
    session.publish(wanted=wanted, models=models)
    session.user_data.models.delete(model)
    build(session)


def remove(session: WriteSession, videos: Sequence[str]) -> None:
    listings, identities = session.catalog.listings(), session.user_data.identities
    removed = identities.removed()
    for video in videos:
        if video not in listings and video not in removed:
            raise no_such_video(video)
    entries = [listings[video].entry for video in videos if video not in removed]
    with session.user_data.database.transaction():
        for entry in entries:
            remember_digest(session, entry)
            identities.set_removed(entry.name, True)
    build(session)
