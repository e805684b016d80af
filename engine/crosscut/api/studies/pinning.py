"""Settles which pretrained weights a study's run uses: those that it names, wherever they can be had."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

from crosscut.api.studies.differences import Differences
from crosscut.api.studies.locating import Locator
from crosscut.base import downloads
from crosscut.base.progress import Progress
from crosscut.domain.settings import SIGLIP
from crosscut.domain.studies import StudyModel
from crosscut.models.encoders.names import resolve_model, resolve_text_encoder, resolve_visual_encoder, source_of
from crosscut.models.encoders.revisions import is_pretrained, present_revision

Resolve = Callable[[str, Progress], str]


class Pins:
    def __init__(self, locator: Locator, differences: Differences, progress: Progress) -> None:
        self._locator, self._differences, self._progress = locator, differences, progress
        self._pinned = cache(self._pin)

    def model(self, model: StudyModel, usual_text_encoder: str | None = None) -> StudyModel:
        """Returns the model with the full name and the revision of each encoder."""
        settings = model.settings
        text, text_revision = self._pinned(
            settings.text_encoder or usual_text_encoder or "", model.text_revision, resolve_text_encoder
        )
        visual, visual_revision = self._pinned(settings.visual_encoder, model.visual_revision, resolve_visual_encoder)
        settings = replace(settings, text_encoder=text or None, visual_encoder=visual)
        return StudyModel(settings, text_revision, visual_revision, model.arrays)

    def recogniser(self, name: str, revision: str | None) -> tuple[str, str | None]:
        return self._pinned(name, revision, _resolve_recogniser)

    def _pin(self, name: str, revision: str | None, resolve: Resolve) -> tuple[str, str | None]:
        if not name:
            return name, None
        name = self._located(name)
        if not _is_obtainable(name, revision) and name != SIGLIP:  # resolving downloads it, and it may not be needed
            name = resolve(name, self._progress)
        if _is_obtainable(name, revision):
            return name, revision
        if not is_pretrained(name):
            return name, None
        present = present_revision(name)
        self._differences.compare(f"the revision of {name}", revision, present)
        return name, present

    def _located(self, name: str) -> str:
        """Weights in a file or a folder may lie elsewhere on this machine, as the data may."""
        kind, colon, source = name.rpartition(":")
        if source.startswith(("/", ".")) and (found := self._locator.find(source)):
            return f"{kind}{colon}{found}"
        return name


def _is_obtainable(name: str, revision: str | None) -> bool:
    return bool(
        revision and (source := source_of(name)) and "/" in source and downloads.is_obtainable(source, revision)
    )


def _resolve_recogniser(name: str, progress: Progress) -> str:
    """It is downloaded only if some speech has to be recognised."""
    return resolve_model(name, progress, "openai/whisper-small or the like") if downloads.is_local(name) else name
