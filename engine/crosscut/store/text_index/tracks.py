"""The timed text of a video, in the form that is indexed. A new source of text only has to give a `Track`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from crosscut.base.ranges import offsets_of
from crosscut.domain.intervals import Interval
from crosscut.domain.mentions import SAID, SCREEN
from crosscut.domain.transcripts import Word
from crosscut.screen.joining import one_of_each_logo
from crosscut.speech.language import written_language
from crosscut.store.screen_text import screen_lines
from crosscut.store.text_index.windows import milliseconds
from crosscut.store.videos.imported import ImportedVideo
from crosscut.store.videos.ingested import IngestedVideo
from crosscut.store.videos.video import Video
from crosscut.text.tokens import STOP_WORDS
from crosscut.text.words import ENGLISH

_LEAST_SHARED_SECONDS = 0.5  # rows that overlap by less are neighbours with rounded times, and share no words
_LOGO_SECONDS = 1.0
_SAMPLE_CHARACTERS = 2000
_FEWEST_WORDS_TO_IDENTIFY = 10
_ENGLISH_STOP_SHARE = 0.2  # English speech has about half stop words, and other languages have few of them


@dataclass(frozen=True)
class Track:
    """One source's text for one video, in reading order.

    The text is made of pieces, which start at `offsets` and are timed in milliseconds. A piece is usually one word.
    If the source times only whole rows of text, `rows` has their times, and a word's time is only known roughly.
    """

    source: str
    language: str
    text: str
    offsets: NDArray[np.int32]
    starts: NDArray[np.int32]
    ends: NDArray[np.int32]
    rows: frozenset[Interval] = frozenset()

    @classmethod
    def of_words(
        cls, source: str, language: str | None, words: Sequence[Word], rows: Iterable[Interval] = ()
    ) -> "Track":
        texts = [word.text for word in words]
        offsets = offsets_of(np.fromiter(map(len, texts), np.int32, len(texts)))[:-1].astype(np.int32)
        starts, ends = milliseconds([word.start for word in words]), milliseconds([word.end for word in words])
        text = "".join(texts)
        return cls(source, language or _likely_language(text), text, offsets, starts, ends, frozenset(rows))

    @classmethod
    def of_rows(cls, source: str, language: str | None, times: Sequence[Interval], texts: Sequence[str]) -> "Track":
        """Makes a track of rows in order of their start. Words that overlapping rows repeat are taken once."""
        return cls.of_words(source, language, pieces_of_rows(times, texts), times)

    @property
    def is_rough(self) -> bool:
        """Whether a word belongs to every span that overlaps its time, and not just to the one that has its middle."""
        return bool(self.rows) or self.source == SCREEN

    @property
    def is_cased(self) -> bool:
        """Whether capitals mean anything: they do not in a transcript that has almost only them, or almost none."""
        codes = np.frombuffer(self.text.encode("ascii", "ignore"), np.uint8)
        capitals, small = (np.count_nonzero((codes >= first) & (codes < first + 26)) for first in b"Aa")
        return bool(0.005 * small < capitals < 4 * small)


def tracks_of(video: Video) -> list[Track]:
    if isinstance(video, IngestedVideo):
        said = Track.of_words(SAID, video.entry.language, video.words)
        return [said, _screen_track(video)] if SCREEN in video.entry.stages else [said]
    assert isinstance(video, ImportedVideo)
    return [Track.of_rows(SAID, video.entry.language, video.rows.times, video.rows.texts)]


def pieces_of_rows(times: Sequence[Interval], texts: Sequence[str]) -> list[Word]:
    """Returns the text of rows in reading order, with the words that overlapping rows repeat only once."""
    pieces: list[Word] = []
    for (start, end), text in zip(times, texts, strict=True):
        _add_row(pieces, start, end, text)
    return pieces


def _screen_track(video: Video) -> Track:
    """Each line is one piece. Only one moment of a logo is indexed, so that a search finds it once in a video."""
    lines = screen_lines(video)
    logos = one_of_each_logo(lines)
    pieces = [
        Word(
            line.start, min(line.end, line.start + _LOGO_SECONDS) if line.is_logo else line.end, f"\n{line.searchable}"
        )
        for line in lines
        if not line.is_logo or line in logos
    ]
    return Track.of_words(SCREEN, video.entry.language, pieces)


def _add_row(pieces: list[Word], start: float, end: float, text: str) -> None:
    """Appends a row's words, apart from any with which it starts that the rows before it already have.

    Those were said while both rows ran, which narrows their times.
    """
    first = len(pieces)
    while first and pieces[first - 1].end > start + _LEAST_SHARED_SECONDS:
        first -= 1
    earlier = "".join(piece.text for piece in pieces[first:])
    text = " " + " ".join(text.split()) if text.strip() else ""
    shared_from = _where_repeated(earlier, text)
    shared_to = min(shared_from + len(text), len(earlier))
    narrowed, offset = [], 0
    for piece in pieces[first:]:
        left, right = (max(edge - offset, 0) for edge in (shared_from, shared_to))
        both = max(piece.start, start), min(piece.end, end)
        narrowed += [
            Word(piece.start, piece.end, piece.text[:left]),
            Word(*both, piece.text[left:right]),
            Word(piece.start, piece.end, piece.text[right:]),
        ]
        offset += len(piece.text)
    narrowed.append(Word(start, end, text[shared_to - shared_from :]))
    pieces[first:] = [piece for piece in narrowed if piece.text]


def _where_repeated(earlier: str, text: str) -> int:
    """Returns the offset in `earlier` from which `text` repeats it, word for word, until either ends."""
    padded, wanted = earlier + " ", text + " "
    first_word = wanted[: wanted.find(" ", 1) + 1]
    offset = padded.find(first_word) if text else -1
    while offset >= 0:
        if wanted.startswith(padded[offset : offset + len(wanted)]):
            return offset
        offset = padded.find(first_word, offset + 1)
    return len(earlier)


def _likely_language(text: str) -> str:
    """Identifies the language of a text that came without one. In doubt, it is English."""
    sample = text[:_SAMPLE_CHARACTERS]
    words = sample.lower().split()
    is_too_short = sample.isascii() and len(words) < _FEWEST_WORDS_TO_IDENTIFY
    if is_too_short or sum(word in STOP_WORDS for word in words) >= _ENGLISH_STOP_SHARE * len(words):
        return ENGLISH  # this spares the second that loading the identifier takes
    return written_language(sample) or ENGLISH
