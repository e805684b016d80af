"""The frames and words of the anchor or the target, and why the target ranks where it does."""

import re
from collections.abc import Iterator

from rich.text import Text
from textual.app import ComposeResult

from crosscut import CrosscutError, Span, Topic
from crosscut.api.videos import Video
from crosscut.domain.judging import GRADES
from crosscut.domain.segments import Segment
from crosscut.domain.spans import clock
from crosscut.ranking.explaining import Explanation, explain
from crosscut_tui.frames import Frame, Frames, Pictures, Shot, shots_in
from crosscut_tui.lines import plain
from crosscut_tui.panes.pane import Pane, Paragraphs
from crosscut_tui.state.session import Session
from crosscut_tui.state.targets import Row, grade_symbol


class DetailPane(Pane):
    """The frames and words of one segment. `selected` is the position of the selected frame."""

    def __init__(self, session: Session, id: str, pictures: Pictures) -> None:
        super().__init__(session, id)
        self._frames, self._text = Frames(2, pictures), Paragraphs()
        self._shown: object = None
        self._shots: list[Shot] = []
        self.selected = 0

    @property
    def segment(self) -> Segment | None:
        return self.session.segment

    def compose(self) -> ComposeResult:
        yield self._frames
        yield self._text

    def update(self) -> None:
        segment, name = self.segment, str(self.id).capitalize()
        shown = (segment, self.session.anchor, self.session.provisional)
        changed, self._shown = shown != self._shown, shown
        self.set_titles(f"{name}: {segment.span}" if segment else name, segment.origin if segment else "")
        try:
            if segment is None:
                raise CrosscutError("")
            video = self.session.model.video(segment.span.video)
            paragraphs = list(self._paragraphs(segment, video))
            if changed:
                self._shots = shots_in(video, segment.span)
                self.selected = self._first_shot()
            self._show_frames(segment, video)
            paragraphs += self._captions(segment)
        except CrosscutError as error:
            paragraphs, self._shots = [plain(error, "red")], []
            self._frames.show([])
        self._text.show(paragraphs, from_the_top=changed)

    def move(self, rows: int) -> None:
        self._text.move(rows)

    def step(self, direction: int) -> None:
        self.selected = max(0, min(self.selected + direction, len(self._shots) - 1))

    def _first_shot(self) -> int:
        return 0

    def _captions(self, segment: Segment) -> Iterator[Text]:
        """The captions of the selected frame."""
        shot = self._shots[self.selected] if self._shots else segment.span
        span = Span(segment.span.video, shot.start, max(shot.end, shot.start + 0.001))
        for origin, text in dict.fromkeys(
            (one.origin, one.text) for one in self.session.collection.models.captions.reader.of(span) if one.text
        ):
            yield Text.assemble(plain(f"caption, {origin}: ", "magenta"), plain(text, "italic"))

    def _show_frames(self, segment: Segment, video: Video) -> None:
        if not self._shots:
            why = (
                "only vectors were imported"
                if segment.visual == "present"
                else video.why_missing(segment.span, "visual")
            )
            self._frames.show([], f"(no pictures: {why})")
            return
        first = max(0, min(self.selected, len(self._shots) - self._frames.slots))
        shots = self._shots[first : first + self._frames.slots]
        files = video.pictures([shot.picture for shot in shots])
        captions = [
            f"{'>' if number == self.selected else ''}{number + 1}/{len(self._shots)} {shot.times}"
            for number, shot in enumerate(shots, first)
        ]
        self._frames.show(list(map(Frame, files, captions)))

    def _paragraphs(self, segment: Segment, video: Video) -> Iterator[Text]:
        raise NotImplementedError


class AnchorPane(DetailPane):
    def update(self) -> None:
        session = self.session
        self.set_class(session.is_search, "search")
        if not isinstance(session.anchor, Topic):
            super().update()
            return
        saved = session.anchor in session.collection.queries.topics()
        self.set_titles(f"Topic {session.anchor.id}" if saved else "Search")
        notes = [plain(note, "yellow") for note in (session.ranking.notes if session.ranking else ())]
        self._shown = None
        self._frames.show([])
        self._text.show([plain(session.anchor.text, "bold"), *notes])

    def _paragraphs(self, segment: Segment, video: Video) -> Iterator[Text]:
        if self.session.ranking and self.session.recipe.hide != "nothing":
            yield Text(f"Its {self.session.recipe.hide} modality is hidden from the ranking.", "yellow")
        yield from transcript_paragraphs(segment, video)


class TargetPane(DetailPane):
    _explanation = Explanation((), None)

    @property
    def segment(self) -> Segment | None:
        return self.session.row.segment if self.session.row else None

    def _first_shot(self) -> int:
        """The shot to select at first: the one that is most like the anchor or the query."""
        row, pair = self.session.row, self._explanation.frames
        match = self.session.match(row) if row else None
        position = match.keyframe if match else pair.target if pair else None
        if not row or position is None:
            return 0
        closest = self.session.model.video(row.span.video).keyframes[position].picture
        return next(number for number, shot in enumerate(self._shots) if shot.picture == closest)

    def _paragraphs(self, segment: Segment, video: Video) -> Iterator[Text]:
        session, row = self.session, self.session.row
        assert row
        match = session.match(row)
        self._explanation = Explanation(match.keywords if match else (), None)
        if row.hit and session.segment:
            self._explanation = explain(session.model, session.segment, segment)
        if (own := session.grades.own.get(row.span)) and own.note:
            yield Text.assemble(("your note: ", "yellow"), plain(own.note))
        for other in session.grades.others(row.span) if session.mode != "blind" else ():
            grade = GRADES.get(other.grade or 0, grade_symbol(other.grade)) if other.grade is not None else "no grade"
            yield Text.assemble(plain(f"{other.assessor}: ", "yellow"), plain(f"{grade}. {other.note}"))
        why, words = list(self._explanation_lines(row, video)), list(transcript_paragraphs(segment, video))
        for word in self._explanation.words if segment.text else ():
            words[0].highlight_regex(rf"(?i)\b{re.escape(word)}\b", "underline")
        # Where there is little room, judging needs the words more than the reasons.
        yield from words + why if self.screen.has_class("compact") else why + words

    def _explanation_lines(self, row: Row, video: Video) -> Iterator[Text]:
        if not row.hit:
            return
        shares = ", ".join(f"{channel} {share:+z.3f}" for channel, share in row.hit.shares.items())
        yield Text.assemble(("score: ", "cyan"), shares)
        line = Text()
        if match := self.session.match(row):
            line.append(f"jump in at {clock(match.jump_in)}", "cyan")
            line.append("" if match.frame is None else f"; the frame at {clock(match.frame)}")
            yield line.append(plain(f"; “{match.words}”" if match.words else ""))
            return
        if (pair := self._explanation.frames) and (anchor := self.session.segment):
            ours = self.session.model.video(anchor.span.video).keyframes[pair.anchor]
            times = (
                max(ours.start, anchor.span.start),
                max(video.keyframes[pair.target].start, row.span.start),
            )
            line.append("closest frames: ", "cyan").append(
                f"{clock(times[0])} ↔ {clock(times[1])} ({pair.similarity:.2f})  "
            )
        if self._explanation.words:
            line.append("both say: ", "cyan").append(plain(", ".join(self._explanation.words[:5])))
        if line:
            yield line


def transcript_paragraphs(segment: Segment, video: Video) -> Iterator[Text]:
    if segment.text:
        yield plain(segment.text)
    elif segment.speech == "present":
        yield Text("(no text was imported for exactly this span)", "dim")
    else:
        yield plain(f"(no speech: {video.why_missing(segment.span, 'speech')})", "dim")
    if translation := video.translation_of(segment.span):
        yield Text.assemble(
            plain(f"translation ({translation[0]}), not what was said: ", "yellow"), plain(translation[1], "italic")
        )
