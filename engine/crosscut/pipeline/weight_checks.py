"""What `doctor` says about pretrained models and about results that are out of date."""

from collections.abc import Iterator
from contextlib import closing

from crosscut.base.downloads import is_at_hand, short_revision
from crosscut.base.errors import CrosscutError
from crosscut.base.progress import Progress
from crosscut.base.strings import printable
from crosscut.domain.analysis import MODALITIES
from crosscut.domain.findings import Finding
from crosscut.domain.settings import SIGLIP
from crosscut.models.encoders.names import ENGLISH
from crosscut.models.encoders.revisions import Sample, matching_revision
from crosscut.pipeline import freshness
from crosscut.pipeline.model_encoders import PinnedEncoder, samples_of
from crosscut.pipeline.session import WriteSession
from crosscut.speech.recogniser import CPU_RECOGNISER
from crosscut.store.caption_store import CaptionStore


def check_default_weights() -> Iterator[Finding]:
    """For a collection that is still to be made."""
    for name in (CPU_RECOGNISER, ENGLISH, SIGLIP):
        if is_at_hand(name):
            yield Finding("models", f"{name} is at hand")
        else:
            yield Finding("models", f"{name} is not cached", f"ingest downloads it; or run `hf download {name}`")


def check_weights(session: WriteSession) -> Iterator[Finding]:
    for weights in freshness.weights_in_use(session.folder, session.manifest):
        if weights.state == "not recorded":
            yield _compare_with_stored(session, weights)
        else:
            yield Finding("models", str(weights), weights.fix)
    names = session.user_data.names.names()
    for outdated in freshness.outdated_results(session.folder, session.manifest, session.entries(), names):
        yield Finding("collection", str(outdated), outdated.fix)


def _compare_with_stored(session: WriteSession, weights: freshness.Weights) -> Finding:
    """Format 1 recorded no revision, so a few of its vectors are made again."""
    name = printable(weights.name)
    try:
        samples, command = _samples(session, weights.used_for)
        if not samples:
            return Finding("models", str(weights))
        revision = matching_revision(weights.name, samples, Progress())
    except CrosscutError as error:
        return Finding("models", str(error), f"make it whole, or name another with {freshness.train_command()}")
    if revision:
        return Finding("models", f"{name} ({short_revision(revision)}) is at hand, and gives {weights.used_for}")
    fix = f"put its earlier weights back if they changed, or run {command} to make the vectors again"
    return Finding("models", f"{name} no longer gives {weights.used_for}", fix)


def _samples(session: WriteSession, used_for: str) -> tuple[list[Sample], str]:
    """Some of the stored vectors, and the command that makes them again."""
    if used_for == freshness.CAPTION_VECTORS:
        with closing((store := CaptionStore(session.folder, read_only=True)).database):
            return store.samples(), freshness.train_command()
    for name, record in session.manifest.models.items():
        for modality in MODALITIES:
            if used_for == freshness.use_in_model(name, modality):
                return samples_of(
                    session, PinnedEncoder.of(record.learnt, modality), modality
                ), freshness.train_command(name)
    return [], ""
