"""What there is to see of each target: its frames, and the frame and the words by which it matched."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from crosscut import Collection, CrosscutError, Recipe, Span, Topic
from crosscut.api.videos import Video
from crosscut.domain.captions import Caption
from crosscut.domain.corrections import CORRECTED, CorrectedWord
from crosscut.domain.hits import Hit, Match
from crosscut.domain.judging import Question
from crosscut.domain.mentions import SCREEN
from crosscut.domain.quotes import Quote
from crosscut.domain.screen_text import ScreenLine
from crosscut.domain.segments import Segment
from crosscut.domain.transcripts import Word
from crosscut.ranking.explaining import Explanation, explain, shared_on_screen
from crosscut_tui.frames import Shot, shots_in
from crosscut_tui.pictures.frame import Frame
from crosscut_tui.state.screen_text import line_of, showing_line
from crosscut_tui.state.targets import Row


@dataclass(frozen=True)
class Evidence:
    """A row that is not part of a ranking has only what the span itself holds, and its longest shot stands for it."""

    video: Video | None = None
    problem: str = ""  # why there is no `video`
    shots: Sequence[Shot] = ()
    matched_shot: int | None = None  # a position in `shots`
    terms: Sequence[str] = ()  # the words to highlight, with the most telling first
    passage: str = ""  # the part of the target's words that matched, if that is known
    quote: Sequence[Word] = ()  # in a search, the words of that passage with their times
    corrected: Sequence[str] = ()  # the span's words that somebody has corrected
    match: Match | None = None  # for a search
    explanation: Explanation | None = None  # for a link
    both_show: Sequence[str] = ()  # for a link, the words that are on screen on both sides
    matched_line: ScreenLine | None = None  # the line on screen that matched, if the target ranks mostly by it
    captions: Sequence[Caption] = ()
    translation: tuple[str, str] | None = None  # a language, and a text that was not said
    on_screen: Sequence[ScreenLine] = ()
    no_speech: str = ""  # why not
    no_pictures: str = ""

    @property
    def first_shot(self) -> int:
        if self.matched_shot is not None:
            return self.matched_shot
        lengths = [round(shot.end - shot.start, 3) for shot in self.shots]
        return lengths.index(max(lengths)) if lengths else 0

    def frame(self, shot: int) -> Frame | None:
        if not (self.video and self.shots):
            return None
        if line := self.shots[shot].line:
            return Frame.of_line(self.video, line)
        return Frame.of_keyframe(self.video, self.shots[shot].position)


class EvidenceBook:
    """The evidence for the rows of one list. Finding it reads files, so the panes show only what is `known`."""

    def __init__(
        self,
        collection: Collection,
        anchor: Question,
        segment: Segment | None,
        recipe: Recipe,
        marks: Mapping[Span, bool],
    ) -> None:
        self._collection, self._ranker = collection, collection.models.ranker(recipe.model)
        self._anchor, self._segment, self._recipe, self._marks = anchor, segment, recipe, marks
        self._found: dict[object, Evidence] = {}

    def __len__(self) -> int:
        return len(self._found)

    def known(self, row: Row) -> Evidence | None:
        return self._found.get(self._key(row))

    def of(self, row: Row) -> Evidence:
        """Finds the evidence if it is not known yet. Any thread may call this."""
        if (evidence := self.known(row)) is None:
            try:
                evidence = self._contents(row.segment)
                if row.hit:
                    evidence = self._with_match(evidence, row.hit)
            except (CrosscutError, OSError) as error:  # The video was removed, or its analysis is damaged.
                evidence = Evidence(problem=str(error))
            self._found[self._key(row)] = evidence
        return evidence

    def _key(self, row: Row) -> object:
        """Where a search matched depends on the hit's shares, which differ between a list and its baseline."""
        if row.hit and isinstance(self._anchor, Topic):
            return row.span, *row.hit.shares.items()
        if not row.hit:
            return row.span, None
        return row.span, _is_crossmodal(row.hit), bool(row.hit.shares.get(SCREEN)), _leading_channel(row.hit) == SCREEN

    def _contents(self, segment: Segment) -> Evidence:
        span, video = segment.span, self._ranker.model.video(segment.span.video)
        shots = shots_in(video, span)
        no_speech = no_pictures = ""
        if not segment.text:
            imported = "no text was imported for exactly this span"
            no_speech = imported if segment.speech == "present" else f"no speech: {video.why_missing(span, 'speech')}"
        if not shots:
            why = "only vectors were imported" if segment.visual == "present" else video.why_missing(span, "visual")
            no_pictures = f"no pictures: {why}"
        words = video.words_in(span) if segment.origin.endswith(CORRECTED) else ()
        return Evidence(
            video,
            shots=shots,
            corrected=[word.text.strip() for word in words if isinstance(word, CorrectedWord)],
            captions=[caption for caption in self._collection.models.captions.reader.of(span) if caption.text],
            translation=video.translation_of(span),
            on_screen=self._collection.screen_text.lines(span, self._recipe.model),
            no_speech=no_speech,
            no_pictures=no_pictures,
        )

    def _with_match(self, evidence: Evidence, hit: Hit) -> Evidence:
        video = evidence.video
        assert video
        if isinstance(self._anchor, Topic):
            match = self._ranker.match(self._anchor.text, self._recipe, hit, self._marks)
            quote = _timed_words(video, match.quote) if match.quote else ()
            evidence = replace(evidence, match=match, terms=match.keywords, passage=match.words, quote=quote)
            keyframe = match.keyframe
            line = line_of(match.written, evidence.on_screen) if match.written and match.by == SCREEN else None
        else:
            assert self._segment
            explanation = explain(self._ranker.model, self._segment, hit.segment)
            frames, shown, said = explanation.frames, explanation.said_to_shown, explanation.shown_to_said
            keyframe = frames.target if frames else None
            if shown and (keyframe is None or _is_crossmodal(hit)):
                keyframe = shown.keyframe
            passage = said.sentence.text if said and (_is_crossmodal(hit) or not explanation.words) else ""
            evidence = replace(evidence, explanation=explanation, terms=explanation.words, passage=passage)
            line = None
            if hit.shares.get(SCREEN):
                shared = shared_on_screen(self._ranker.model, self._segment.span, hit.span)
                evidence = replace(evidence, both_show=shared.words)
                line = shared.line if _leading_channel(hit) == SCREEN else None
        if line and evidence.shots:
            shots, shot = showing_line(evidence.shots, hit.span, line)
            return replace(evidence, shots=shots, matched_shot=shot, matched_line=line)
        if keyframe is None or not evidence.shots:
            return evidence
        shot = bisect_right(evidence.shots, keyframe, key=lambda shot: shot.position) - 1
        return replace(evidence, matched_shot=max(shot, 0))


def _is_crossmodal(hit: Hit) -> bool:
    """Whether the target ranks mostly because one side says what the other shows."""
    return _leading_channel(hit) == "crossmodal"


def _leading_channel(hit: Hit) -> str:
    return max(hit.shares, key=hit.shares.__getitem__, default="")


def _timed_words(video: Video, quote: Quote) -> list[Word]:
    """A quote whose words have no times of their own, such as an imported row, is one piece."""
    words = video.words_in(Span(video.entry.name, quote.start, max(quote.end, quote.start + 0.001)))
    return words if words and Quote.of(words) == quote else [Word(quote.start, quote.end, quote.text)]
