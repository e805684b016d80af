"""Says what made a collection's data, whether those weights are still there, and what is out of date.

It loads no model and uses no network.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from crosscut.base.downloads import WeightsError, checked_path, is_at_hand, is_local, short_revision
from crosscut.base.errors import CrosscutError, DamagedError
from crosscut.base.strings import counted, printable
from crosscut.domain.analysis import MODALITIES, RECOGNISED_BY, VideoEntry, Words
from crosscut.domain.mentions import SCREEN
from crosscut.domain.settings import DEFAULT_MODEL
from crosscut.domain.versions import NAMES, VERSIONS, MadeBy, names_key
from crosscut.models.encoders.names import source_of
from crosscut.models.encoders.revisions import is_pretrained
from crosscut.pipeline.shared_speech import can_share_space
from crosscut.screen import weights as screen_weights
from crosscut.store.caption_store import CaptionStore
from crosscut.store.folder import Folder
from crosscut.store.manifest import Manifest
from crosscut.store.stages import Stages, stage_name

UPDATE = "run `crosscut ingest --update`"
CAPTION_VECTORS = "the vectors of the captions"
_WORDS = "the choice of sound and transcript, and the words' times"
_RESULT_OF_STAGE = {"probe": "what is known of tracks and timecodes", "keyframes": "the shots and keyframes"}
WeightsState = Literal["at hand", "not recorded", "not cached", "gone", "changed"]


@dataclass(frozen=True, slots=True)
class Weights:
    """A pretrained model that the collection needs. It is a problem if it has a `fix`."""

    name: str
    revision: str | None
    used_for: str
    state: WeightsState
    fix: str | None = None

    def __str__(self) -> str:
        revision = f" ({short_revision(self.revision)})" if self.revision else ""
        states = {"changed": "has changed", "not recorded": "is at hand, but its revision is not recorded"}
        return (
            f"{printable(self.name)}{revision} {states.get(self.state, f'is {self.state}')}; used for {self.used_for}"
        )


@dataclass(frozen=True, slots=True)
class Outdated:
    """Results that today's algorithm or recogniser would make differently. `hours` is the length of their videos."""

    what: str
    videos: int
    hours: float
    needs_files: bool
    fix: str = UPDATE

    def __str__(self) -> str:
        hours = f"{self.hours:,g} hours" if self.hours else "under a minute"
        files = "the videos' files are needed" if self.needs_files else "no video file is needed"
        extent = f"{counted(self.videos, 'video')} ({hours})"
        return f"out of date: {self.what}, for {extent}; kept until an update, for which {files}"


class NotRead(Outdated):
    """Text on screen that the collection wants, and does not have yet."""

    def __str__(self) -> str:
        return f"not read: {self.what} of {counted(self.videos, 'video')}, for which the videos' files are needed"


def recogniser_of(folder: Folder, manifest: Manifest, entry: VideoEntry) -> MadeBy | None:
    """What recognised a video's words. None if no speech had to be recognised."""
    if "recognised" not in entry.stages:
        return None
    if (made_by := entry.maker_of("recognised")).name:
        return made_by
    # Format 1 put the recogniser's name into the key of the language, and the last part of it beside the words.
    earlier, language = manifest.format_1_recogniser or "", entry.stages.get("language")
    if language == stage_name("language", entry.stages["voice"], earlier):
        return MadeBy(earlier)
    with suppress(DamagedError):
        for passage in Stages(folder, entry.content).result(entry.stages["words"], Words).passages:
            if passage.origin.startswith(RECOGNISED_BY):
                name = passage.origin.removeprefix(RECOGNISED_BY)
                return MadeBy(earlier if not language and name == Path(earlier).name else name)
    return None


def caption_encoder(folder: Folder) -> MadeBy | None:
    if folder.captions.exists():
        # The file can be empty for a moment while it is made. `doctor` reports one that is damaged.
        with suppress(CrosscutError), closing((store := CaptionStore(folder, read_only=True)).database):
            return store.encoder
    return None


def weights_in_use(folder: Folder, manifest: Manifest) -> Iterator[Weights]:
    if manifest.recogniser:
        made_by = MadeBy(manifest.recogniser, manifest.recogniser_revision)
        yield _weights(made_by, "recognition", UPDATE, "`crosscut ingest --recogniser`")
    if manifest.screen_text:
        yield _screen_weights()
    for name, record in manifest.models.items():
        for modality in MODALITIES:
            if is_pretrained((made_by := record.learnt.made_by(modality)).name):
                command = train_command(name)
                yield _weights(made_by, use_in_model(name, modality), f"run {command}", command)
    if encoder := caption_encoder(folder):
        yield _weights(encoder, CAPTION_VECTORS, f"run {train_command()}", train_command())


def _screen_weights() -> Weights:
    name, used_for = screen_weights.NAME, "the text on screen"
    try:
        return Weights(name, screen_weights.revision(), used_for, "at hand")
    except CrosscutError:
        return Weights(name, None, used_for, "gone", screen_weights.REINSTALL)


def train_command(model: str = DEFAULT_MODEL) -> str:
    return "`crosscut train`" if model == DEFAULT_MODEL else f"`crosscut train --model {model}`"


def use_in_model(model: str, modality: str) -> str:
    return f"the {modality} vectors of model {model}"


def _weights(made_by: MadeBy, used_for: str, move: str, command: str) -> Weights:
    name, revision, source = made_by.name, made_by.revision, source_of(made_by.name)
    if source and is_local(source):
        if not Path(source).exists():
            return Weights(name, revision, used_for, "gone", f"put it back, or name another with {command}")
        try:
            checked_path(source, revision)
        except WeightsError:
            fix = f"put the earlier one back, or {move} to move to the present one"
            return Weights(name, revision, used_for, "changed", fix)
    elif source and not is_at_hand(source, revision):
        download = f"hf download {source} --revision {revision}" if revision else f"hf download {source}"
        fix = f"it is downloaded when needed, or by `{download}`; if huggingface.co no longer has it, {move}"
        return Weights(name, revision, used_for, "not cached", fix)
    return Weights(name, revision, used_for, "at hand" if revision else "not recorded")


def outdated_results(
    folder: Folder, manifest: Manifest, entries: Sequence[VideoEntry], names: Sequence[str] = ()
) -> Iterator[Outdated]:
    """`names` is the collection's list of the names that guide recognition."""
    present_names = names_key(names)
    entries = [entry for entry in entries if not entry.imported]
    analyses = defaultdict(list)
    for entry in (entry for entry in entries if entry.has_media):
        stages = (stage for stage in entry.stages if stage != SCREEN and entry.maker_of(stage).is_outdated(stage))
        for what in dict.fromkeys(_RESULT_OF_STAGE.get(stage, _WORDS) for stage in stages):
            analyses[what].append(entry)
        used = recogniser_of(folder, manifest, entry)
        if used and manifest.recogniser and not used.has_weights_of(manifest.recogniser, manifest.recogniser_revision):
            revision = f" ({short_revision(used.revision)})" if used.revision else ""
            analyses[f"the words that {printable(used.name)}{revision} recognised"].append(entry)
        if used and entry.maker_of(NAMES).name != present_names:
            analyses["the words that were recognised with another list of names"].append(entry)
    for what, videos in analyses.items():
        yield _outdated(what, videos, needs_files=True)
    if manifest.screen_text:
        yield from _outdated_screen_text(entries)
    for name, record in manifest.models.items():
        if record.learnt.settings.cutting.is_outdated and (spoken := [entry for entry in entries if entry.words]):
            yield _outdated(f"the segments of model {name}, which may end inside a sentence", spoken, needs_files=False)
        for modality in MODALITIES:
            videos = [entry for entry in entries if (entry.words if modality == "speech" else entry.pictures)]
            if videos and record.learnt.made_by(modality).is_outdated(modality):
                yield _outdated(use_in_model(name, modality), videos, needs_files=False)
        if record.learnt.shared_version < VERSIONS["shared"] and can_share_space(record.learnt.settings, entries):
            what = f"the links and expansions of model {name}, which do not yet match what is said with what is shown"
            lacking = _outdated(what, [entry for entry in entries if entry.words], needs_files=False)
            yield replace(lacking, fix=f"{UPDATE} or {train_command(name)}")
    if (encoder := caption_encoder(folder)) and encoder.is_outdated("captions"):
        with closing((store := CaptionStore(folder, read_only=True)).database):
            captioned = store.videos()
        yield _outdated(CAPTION_VECTORS, [one for one in entries if one.name in captioned], False)


def _outdated_screen_text(entries: Sequence[VideoEntry]) -> Iterator[Outdated]:
    if unread := [
        entry for entry in entries if entry.pictures and not (SCREEN in entry.stages or entry.screen_failure)
    ]:
        lacking = _outdated("the text on screen", unread, needs_files=True)
        yield NotRead(lacking.what, lacking.videos, lacking.hours, True, "run `crosscut ingest --screen-text`")
    with suppress(CrosscutError):  # `weights_in_use` reports a reader that is missing.
        reader = screen_weights.present_reader()
        if older := [entry for entry in entries if SCREEN in entry.stages and entry.maker_of(SCREEN) != reader]:
            yield _outdated("the text on screen", older, needs_files=True)


def _outdated(what: str, videos: Sequence[VideoEntry], needs_files: bool) -> Outdated:
    return Outdated(what, len(videos), round(sum(entry.duration for entry in videos) / 3600, 2), needs_files)
