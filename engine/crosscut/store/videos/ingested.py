"""A video that Crosscut analysed itself. Any span pools the sentences and keyframes in it."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import groupby, pairwise

import numpy as np

from crosscut.base.vectors import Rows, Vectors, unit
from crosscut.domain.analysis import RECOGNISED_BY, Coverage, Modality, State, Voice, Words
from crosscut.domain.corrections import with_corrected
from crosscut.domain.intervals import Interval
from crosscut.domain.media import Feed, Keyframe, Keyframes
from crosscut.domain.segments import EncoderKeys, Segment, Sentence
from crosscut.domain.settings import Cutting
from crosscut.domain.spans import Span, clock
from crosscut.domain.transcripts import Word
from crosscut.speech.intervals import merged, total, within
from crosscut.store.stages import stage_name
from crosscut.store.videos.corrected_vectors import CorrectedVectors, corrected_stage
from crosscut.store.videos.passages import Passages
from crosscut.store.videos.video import Video
from crosscut.text.cutting import cut
from crosscut.text.overlay import Overlay, overlaid
from crosscut.text.sentences import sentence_starts

_NEGLIGIBLE = 0.5  # seconds of a keyframe at the edge of a span that are too few to stand for it


class IngestedVideo(Video):
    @cached_property
    def _word_stage(self) -> Words:
        return self.stages.result(self.entry.stages["words"], Words)

    @cached_property
    def stored_words(self) -> list[Word]:
        """The words without corrections. Segments, shots and sentences are cut by these, so they never move."""
        return [word for passage in self._word_stage.passages for word in passage.words]

    @cached_property
    def overlay(self) -> Overlay:
        origins = self._origins if self.entry.corrections else ()
        recognised = {position for position, origin in enumerate(origins) if origin.startswith(RECOGNISED_BY)}
        return overlaid(self.stored_words, self.entry.corrections, recognised)

    @cached_property
    def words(self) -> list[Word]:
        return self.overlay.edited.words

    @cached_property
    def uncorrected(self) -> "IngestedVideo":
        return IngestedVideo(self.stages.folder, self.entry.uncorrected)

    @cached_property
    def _origins(self) -> list[str]:
        """Where each stored word came from."""
        return [passage.origin for passage in self._word_stage.passages for _ in passage.words]

    @cached_property
    def _by_time(self) -> tuple[Rows, list[float]]:
        middles = np.array([(word.start + word.end) / 2 for word in self.words])
        order = np.argsort(middles, kind="stable")
        return order, middles[order].tolist()

    @cached_property
    def _arrays(self) -> dict[str, Vectors]:
        return {}

    @cached_property
    def _sentences(self) -> dict[str, tuple[list[int], Vectors]]:
        return {}

    @cached_property
    def _read_passages(self) -> dict[str, Passages]:
        return {}

    @cached_property
    def _keyframe_stage(self) -> Keyframes | None:
        name = self.entry.stages.get("keyframes")
        return self.stages.result(name, Keyframes) if name else None

    @cached_property
    def _voice(self) -> Voice | None:
        name = self.entry.stages.get("voice")
        return self.stages.result(name, Voice) if name else None

    @property
    def feeds(self) -> tuple[Feed, ...]:
        return self._voice.played if self._voice else ()

    @property
    def keyframes(self) -> Sequence[Keyframe]:
        return self._keyframe_stage.frames if self._keyframe_stage else ()

    def cut(self, cutting: Cutting) -> list[Span]:
        shot_changes = self._keyframe_stage.shot_changes if self._keyframe_stage else ()
        pieces = cut(self.entry.duration, self.stored_words, shot_changes, cutting)
        return [Span(self.entry.name, *piece) for piece in pieces]

    def shots(self) -> Sequence[tuple[float, float]]:
        """Without pictures there are none to find, and the sentences stand in for them."""
        starts = [self.stored_words[position].start for position in sentence_starts(self.stored_words)[1:]]
        changes = (round(time, 3) for time in (self._keyframe_stage.shot_changes if self._keyframe_stage else starts))
        return list(pairwise(sorted({0, self.entry.duration, *(t for t in changes if t < self.entry.duration)})))

    def describe(self, span: Span) -> Segment:
        said, sources = self._positions(span).tolist(), self.overlay.edited.sources
        words = [self.words[position] for position in said]
        origin = " + ".join(dict.fromkeys(self._origins[sources[position]] for position in said))
        return Segment(
            span,
            "".join([word.text for word in words]).strip(),
            with_corrected(origin, words) if self.entry.corrections else origin,
            _state(len(said) > 0, self.entry.speech, span),
            _state(len(self.keyframes_in(span)) > 0, self.entry.visual, span),
        )

    def words_in(self, span: Span) -> list[Word]:
        return [self.words[position] for position in self._positions(span)]

    def sentence_texts(self, starts: Sequence[int]) -> list[str]:
        """`starts` has the position of each sentence's first word among the stored words."""
        parts = pairwise([*self._among_corrected(starts), len(self.words)])
        return ["".join(word.text for word in self.words[first:last]).strip() for first, last in parts]

    def _among_corrected(self, stored_positions: Sequence[int]) -> list[int]:
        return [bisect_left(self.overlay.edited.sources, position) for position in stored_positions]

    def encoded_texts(self, stage: str, name: str) -> list[str]:
        """The text, as it is now, of each vector in the stored stage `name`. `stage` says of which kind that is."""
        if stage != "passages":
            return self.sentence_texts(self.stages.result(name, list[int]))
        return [self.describe(Span(self.entry.name, *times)).text for times in self.stages.result(name, list[Interval])]

    def _speech_vectors(self, stage: str, name: str) -> Vectors:
        vectors = self.stages.array(name).astype(np.float32)
        if not self.entry.corrections:
            return vectors
        return CorrectedVectors(self.stages, name).over(vectors, self.encoded_texts(stage, name))

    def translation_of(self, span: Span) -> tuple[str, str] | None:
        if not (written := self._word_stage.translation):
            return None
        cues = (cue for cue in written.cues if cue.text and span.start <= (cue.start + cue.end) / 2 < span.end)
        text = " ".join(cue.text for cue in cues)
        return (written.language or "", text) if text else None

    def keyframes_in(self, span: Span) -> range:
        frames = self.keyframes
        first = bisect_right(frames, span.start, key=lambda frame: frame.end)
        last = bisect_left(frames, span.end, key=lambda frame: frame.start)
        if last - first > 1 and frames[first].start < span.start > frames[first].end - _NEGLIGIBLE:
            first += 1
        if last - first > 1 and frames[last - 1].start > span.end - _NEGLIGIBLE:
            last -= 1
        return range(first, max(first, last))

    def vector_stages(self, keys: EncoderKeys) -> dict[str, str]:
        stages = {}
        if self.entry.words:
            stages["speech"] = stage_name("speech", self.entry.stages["words"], keys.text)
        if self.entry.words and keys.passages:
            stages["passages"] = stage_name("passages", self.entry.stages["words"], keys.passages)
        if self.entry.words and keys.shared:
            stages["shared"] = stage_name("shared", self.entry.stages["words"], keys.shared)
        if self.entry.corrections:
            stages |= {f"corrected {stage}": corrected_stage(name) for stage, name in stages.items()}
        if self.entry.pictures:
            stages["visual"] = stage_name("visual", self.entry.stages["keyframes"], keys.visual)
        return stages

    def keyframe_vectors(self, keys: EncoderKeys) -> Vectors | None:
        name = self.vector_stages(keys).get("visual")
        if name and name not in self._arrays:
            self._arrays[name] = self.stages.array(name)[[frame.picture for frame in self.keyframes]]
        return self._arrays[name] if name else None

    def _sentence_vectors(self, keys: EncoderKeys, stage: str = "speech") -> tuple[list[int], Vectors] | None:
        name = self.vector_stages(keys).get(stage)
        if name and name not in self._sentences:
            starts = self._among_corrected(self.stages.result(name, list[int]))
            self._sentences[name] = starts, self._speech_vectors(stage, name)
        return self._sentences[name] if name else None

    def _passages(self, name: str) -> Passages:
        if name not in self._read_passages:
            times = np.reshape(self.stages.result(name, list[Interval]), (-1, 2))
            self._read_passages[name] = Passages(times, self._speech_vectors("passages", name))
        return self._read_passages[name]

    def pool(self, spans: Sequence[Span], keys: EncoderKeys) -> tuple[Vectors, Vectors]:
        speech = visual = np.zeros((len(spans), 0), np.float32)
        if encoded := self._sentence_vectors(keys):
            starts, vectors = np.array(encoded[0]), encoded[1]
            sentences = (np.searchsorted(starts, self._positions(span), "right") - 1 for span in spans)
            speech = np.stack([vectors[one_for_each_word].sum(axis=0) for one_for_each_word in sentences])
            if name := self.vector_stages(keys).get("passages"):
                speech = self._passages(name).vectors_of(spans, unit(speech))
        if (frames := self.keyframe_vectors(keys)) is not None:
            visual = np.stack([self._weighted_by_time(frames, span) for span in spans])
        return unit(speech), unit(visual)

    def pool_shared(self, spans: Sequence[Span], keys: EncoderKeys) -> Vectors:
        encoded = self._sentence_vectors(keys, "shared")
        pooled = np.zeros((len(spans), encoded[1].shape[1] if encoded else 0), np.float32)
        for row, span in enumerate(spans):
            for sentence in self.shared_sentences(span, keys):
                pooled[row] += len(sentence.words) ** 0.5 * sentence.vector  # so that a short aside counts for less
        return unit(pooled)

    def sentences_in(self, span: Span, keys: EncoderKeys) -> list[Sentence]:
        return self._sentences_in(span, keys, "speech")

    def shared_sentences(self, span: Span, keys: EncoderKeys) -> list[Sentence]:
        return self._sentences_in(span, keys, "shared")

    def _sentences_in(self, span: Span, keys: EncoderKeys, stage: str) -> list[Sentence]:
        if not (encoded := self._sentence_vectors(keys, stage)):
            return []
        groups = groupby(self._positions(span), lambda position: bisect_right(encoded[0], position) - 1)
        return [Sentence([self.words[position] for position in said], encoded[1][number]) for number, said in groups]

    def timeline(self, modality: Modality) -> list[tuple[float, float]]:
        if modality == "speech":
            return merged(((word.start, word.end) for word in self.words), gap=1.0)
        return merged(((frame.start, frame.end) for frame in self.keyframes), gap=0.05)

    def why_missing(self, span: Span, modality: Modality) -> str:
        coverage = self.entry.speech if modality == "speech" else self.entry.visual
        track = "audio" if modality == "speech" else "picture"
        if coverage.failure and span.end > coverage.end:
            return coverage.failure
        if not coverage.has_track:
            return f"the file has no {track} track" if self.entry.has_media else "only its transcript was imported"
        if span.start >= coverage.end:
            return f"the {track} track ends at {clock(coverage.end)}"
        if modality == "visual":
            return "the picture is blank"
        if self._voice and total(within(self._voice.speech, span.start, span.end)) >= 1:
            return "something like a voice is heard, but no words were made out"
        return "nobody speaks"

    def _positions(self, span: Span) -> Rows:
        """A word belongs where its middle is, so that spans which touch never share one."""
        order, middles = self._by_time
        return np.sort(order[bisect_left(middles, span.start) : bisect_left(middles, span.end)])

    def _weighted_by_time(self, vectors: Vectors, span: Span) -> Vectors:
        shown = self.keyframes_in(span)
        seconds = [min(self.keyframes[i].end, span.end) - max(self.keyframes[i].start, span.start) for i in shown]
        return np.array(seconds, np.float32) @ vectors[shown.start : shown.stop]


def _state(found: bool, coverage: Coverage, span: Span) -> State:
    if found:
        return "present"
    return "failed" if coverage.failure and span.end > coverage.end else "absent"
