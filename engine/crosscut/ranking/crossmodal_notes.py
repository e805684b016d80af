"""Tells the user when speech cannot be matched with pictures, or is matched less well than usual."""

from crosscut.base.strings import printable
from crosscut.index.model import IndexedModel
from crosscut.models.encoders.names import reads_text


def language_notes(model: IndexedModel, video: str) -> list[str]:
    """Returns a note if this video's words are compared with pictures and are not in English."""
    if not model.space.alignment or (language := model.entry(video).language) in ("en", None):
        return []
    return [printable(f"this speech is not English ({language}), so it is matched with pictures less well")]


def why_unaligned(model: IndexedModel) -> str:
    """Says what a model lacks for the crossmodal channel, and how to get it."""
    settings = model.learnt.settings
    if not (model.has_speech.any() and model.has_visual.any()):
        return "crossmodal needs both speech and pictures in the collection"
    if not settings.training.centre:
        return "crossmodal needs a model that is trained with --centre"
    if model.entry(model.names[0]).imported:
        return "crossmodal needs the array speech_shared in the features file"
    if not reads_text(settings.visual_encoder):
        return "crossmodal needs a model whose --visual-encoder is siglip2"
    return "crossmodal needs vectors that this model lacks: run `crosscut train`"
