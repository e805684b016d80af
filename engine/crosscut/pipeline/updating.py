"""Records the revisions that a collection uses, and moves it to other weights or newer algorithms when asked."""

from collections.abc import Callable, Container
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial

from crosscut.base import downloads
from crosscut.base.errors import CrosscutError, DamagedError
from crosscut.domain.analysis import MODALITIES, Modality
from crosscut.domain.settings import Cutting, ModelSettings
from crosscut.domain.versions import VERSIONS, MadeBy
from crosscut.models.encoders.loading import load_text_encoder
from crosscut.models.encoders.names import source_of
from crosscut.models.encoders.revisions import (
    Sample,
    is_pretrained,
    matching_revision,
    present_revision,
    revisions_at_hand,
)
from crosscut.pipeline.model_encoders import PinnedEncoder, recorded_encoder, samples_of
from crosscut.pipeline.session import WriteSession
from crosscut.pipeline.shared_speech import can_share_space
from crosscut.store.caption_store import CaptionStore


def adopt_revisions(session: WriteSession) -> None:
    """Gives each encoder of format 1 the revision that is found to give its stored vectors again, if one does."""
    for name in session.manifest.models:
        for modality in MODALITIES:
            record = session.manifest.models[name]
            encoder = PinnedEncoder.of(record.learnt, modality)
            if revision := _adoptable(session, encoder.made_by, partial(samples_of, session, encoder, modality)):
                adopted = replace(record, learnt=record.learnt.with_revision(modality, revision))
                session.publish(models=session.manifest.models | {name: adopted})


def choose_encoders(
    session: WriteSession, model: str, settings: ModelSettings, named: Container[Modality] = (), update: bool = False
) -> bool:
    """Moves a model's next training to the present weights where the user `named` them or the recorded ones are lost.

    With `update`, it also moves to the present algorithms. Either way, a model that lacks speech in the pictures'
    space gets it. Returns whether it moved anything.
    """
    moved = False
    for modality in MODALITIES:
        if not (recorded := recorded_encoder(session, model, modality, settings.encoder(modality))):
            continue
        records = (record.learnt for record in session.manifest.models.values())
        encoder = next(PinnedEncoder.of(one, modality) for one in records if one.made_by(modality) == recorded)
        samples = partial(samples_of, session, encoder, modality)
        outdated = update and recorded.is_outdated(modality) and not session.has_imported_videos
        chosen = _renewed(recorded, modality, samples, modality in named, outdated)
        if chosen != recorded:
            session.new_encoders[model, modality], moved = chosen, True
            session.progress.note(f"the model {model} moves to the present {recorded.name}")
    if (record := session.manifest.models.get(model)) and record.learnt.shared_version < VERSIONS["shared"]:
        session.new_encoders[model, "shared"] = MadeBy(settings.visual_encoder, version=VERSIONS["shared"])
        moved = moved or can_share_space(settings, session.entries())
    return moved


def update_cutting(session: WriteSession) -> None:
    """Moves the models that format 1 cut to the present rule. The next build cuts them again."""
    rule = Cutting().cut_at
    for model, settings in session.manifest.wanted.items():
        if settings.cutting.is_outdated:
            session.publish(wanted=session.manifest.wanted | {model: settings.changed(cut_at=rule)})
            session.progress.note(f"the model {model} is cut again, so that its segments end where sentences do")
    for model, settings in session.decisions.settings().items():
        if settings.cutting.is_outdated:
            session.decisions.set_settings(model, settings.changed(cut_at=rule))


def update_caption_vectors(session: WriteSession, update: bool) -> None:
    """Encodes every caption again if the recorded weights are lost or, with `update`, the algorithm is newer."""
    if not session.folder.captions.exists():
        return
    with suppress(DamagedError), closing((store := CaptionStore(session.folder)).database):  # `doctor` reports damage.
        adopt_caption_revision(session, store)
        if not (recorded := store.encoder):
            return
        chosen = _renewed(recorded, "captions", store.samples, False, update and recorded.is_outdated("captions"))
        if chosen != recorded:
            encoder = load_text_encoder(chosen.name, session.device, session.progress, chosen.revision)
            session.progress.begin("encoding the captions again")
            store.encode_again(chosen, encoder.encode)


def adopt_caption_revision(session: WriteSession, store: CaptionStore) -> None:
    if (recorded := store.encoder) and (revision := _adoptable(session, recorded, store.samples)):
        store.set_encoder(replace(recorded, revision=revision))


def recogniser_revision(session: WriteSession, name: str, update: bool = False, named: bool = False) -> str | None:
    """The revision for the next recognition. Once a video has it, only an `update` leaves it."""
    recorded = session.manifest.recogniser_revision if name == session.manifest.recogniser else None
    if downloads.is_local(name) and not _has_recognised(session, recorded):  # The folder may have been mended since.
        return downloads.present_revision(name) or recorded
    if recorded and not (update and (named or not downloads.is_obtainable(name, recorded))):
        return recorded
    return downloads.present_revision(name) or recorded


def _has_recognised(session: WriteSession, revision: str | None) -> bool:
    return any(made_by.revision == revision for entry in session.entries() for made_by in entry.made_by.values())


def _adoptable(session: WriteSession, made_by: MadeBy, samples: Callable[[], list[Sample]]) -> str | None:
    if made_by.revision or not is_pretrained(made_by.name) or not (stored := samples()):
        return None
    with suppress(CrosscutError):  # Whatever needs an encoder that cannot be loaded will say so.
        return matching_revision(made_by.name, stored, session.progress)
    return None


def _renewed(recorded: MadeBy, stage: str, samples: Callable[[], list[Sample]], named: bool, outdated: bool) -> MadeBy:
    """Call it after adoption: an encoder that has no revision by then gives other vectors, or is not at hand."""
    name, revision = recorded.name, recorded.revision
    if not is_pretrained(name):
        lost = False
    elif revision:
        source = source_of(name)
        lost = source is not None and not downloads.is_obtainable(source, revision)
    else:
        lost = outdated or bool(samples() and revisions_at_hand(name))
    if is_pretrained(name) and (named or lost):
        revision = present_revision(name) or revision
    if outdated or revision != recorded.revision:
        return MadeBy(name, revision, VERSIONS[stage])
    return recorded
