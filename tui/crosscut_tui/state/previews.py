"""What the Expansion pane shows: real frames and sentences that stand for the anchor's other modality, or a search."""

from collections.abc import Sequence
from dataclasses import dataclass

from crosscut import Collection, Span, Topic
from crosscut.domain.judging import Question, asked_by
from crosscut.ranking.expansion import Neighbour
from crosscut_tui.pictures.frame import Frame


@dataclass(frozen=True, slots=True)
class Preview:
    """A frame or a sentence, with its own time. `span` is the segment that it leads to."""

    span: Span
    time: float
    text: str = ""
    frame: Frame | None = None


@dataclass(frozen=True, slots=True)
class Previews:
    """`problem` says why there are none, and `notes` how far to trust them."""

    frames: Sequence[Preview] = ()
    sentences: Sequence[Preview] = ()
    words: Sequence[str] = ()
    notes: Sequence[str] = ()
    problem: str = ""


def find_previews(collection: Collection, anchor: Question, model: str) -> Previews:
    """For a search, this waits for the encoders."""
    is_search = isinstance(anchor, Topic)
    expansion = collection.expand(asked_by(anchor), model)
    if expansion.unavailable:
        return Previews(problem=f"there is no BiDNN to predict with: {expansion.unavailable}")
    frames = [_frame_preview(collection, model, neighbour) for neighbour in expansion.frames]
    sentences = [
        Preview(one.span, one.sentence.start, one.sentence.text) for one in expansion.transcripts if one.sentence
    ]
    notes = expansion.notes if is_search else [expansion.accuracy, *expansion.notes]
    return Previews(frames, sentences, expansion.words, notes)


def _frame_preview(collection: Collection, model: str, neighbour: Neighbour) -> Preview:
    span, frame = neighbour.span, None
    if neighbour.keyframe is not None:
        frame = Frame.of_keyframe(collection.models.get(model).video(span.video), neighbour.keyframe)
    return Preview(span, (neighbour.frame or span).start, frame=frame)
