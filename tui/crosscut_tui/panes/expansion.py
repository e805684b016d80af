"""What the BiDNN predicts of the anchor's speech from its pictures, and the other way round."""

from collections.abc import Iterator

from rich.text import Text
from textual.app import ComposeResult

from crosscut import Span
from crosscut.api.models import IndexedModel
from crosscut.domain.spans import clock
from crosscut.models.fusion.translation_accuracy import TranslationAccuracy
from crosscut.ranking.expansion import Expansion, expand
from crosscut_tui.frames import Frame, Frames, Pictures
from crosscut_tui.lines import Line, cell, plain
from crosscut_tui.panes.pane import Canvas, Pane
from crosscut_tui.state.session import Session

Prediction = tuple[Expansion, list[Frame]]


def predict(model: IndexedModel, span: Span) -> Prediction:
    expansion, frames = expand(model, span), []
    for neighbour in expansion.frames:
        if neighbour.keyframe is not None:
            video = model.video(neighbour.segment.span.video)
            keyframe = video.keyframes[neighbour.keyframe]
            frames.append(Frame(video.pictures([keyframe.picture])[0], f"{clock(keyframe.start)} {video.entry.name}"))
    return expansion, list(dict.fromkeys(frames))


class ExpansionPane(Pane):
    def __init__(self, session: Session, pictures: Pictures) -> None:
        super().__init__(session, "expansion")
        self._lines, self._frames = Canvas(self._draw), Frames(4, pictures)
        self.prediction: Prediction | None = None  # None while it is being worked out
        self._scrolled = 0

    def compose(self) -> ComposeResult:
        yield self._lines
        yield self._frames

    def update(self) -> None:
        self.set_titles("Expansion (predicted)", "neighbours from other videos; none of this is in the anchor")
        expansion, frames = self.prediction or (Expansion(), [])
        if self.session.recipe.hide == "speech":
            self._frames.show([])
        else:
            self._frames.show(frames, ", ".join(str(one.segment.span) for one in expansion.frames))
        self._lines.redraw()

    def move(self, rows: int) -> None:
        self._scrolled += rows

    def _draw(self, width: int, height: int) -> Iterator[Line]:
        if not self.prediction:
            yield Text(
                "Follow a hit to see what is predicted for it." if self.session.is_search else "predicting…", "dim"
            )
            return
        expansion, hidden = self.prediction[0], self.session.recipe.hide
        if expansion.unavailable:
            yield from self._lines.wrapped(
                [plain(f"There is no BiDNN to predict with: {expansion.unavailable}.")], width
            )
            return
        yield cell(_accuracy_text(expansion.trust), width, "yellow")
        transcripts = () if hidden == "visual" else expansion.transcripts
        words = ", ".join(expansion.words) or "(the neighbours have no text)"
        yield Text.assemble(
            ("pictures → likely words: ", "cyan"), cell(words if transcripts else self._why_empty("visual"), width - 25)
        )
        room = max(height - 3, 0)
        self._scrolled = max(0, min(self._scrolled, len(transcripts) - room))
        shown = transcripts[self._scrolled : self._scrolled + room]
        for neighbour in shown:
            source = plain(f" like {neighbour.segment.span}: ", "dim")
            yield source + cell(neighbour.segment.text[:400], max(width - source.cell_len, 0), "italic")
        yield from [Text()] * (room - len(shown))
        lack = "" if expansion.frames and hidden != "speech" else self._why_empty("speech")
        yield Text.assemble(("speech → nearest real frames: ", "cyan"), lack)

    def _why_empty(self, modality: str) -> str:
        if self.session.recipe.hide == modality:
            return "(hidden)"
        what = "speech" if modality == "speech" else "pictures"
        return (
            "(no other video to compare with)"
            if getattr(self.session.segment, modality) == "present"
            else f"(no {what} to go on)"
        )


def _accuracy_text(trust: TranslationAccuracy | None) -> str:
    if not trust:
        return "accuracy unknown: too little was held out to measure it"
    return (
        f"held-out accuracy: transcripts {trust.to_speech:.0%}, frames {trust.to_visual:.0%}; "
        f"chance {trust.chance:.1%} (n={trust.segments})"
    )
