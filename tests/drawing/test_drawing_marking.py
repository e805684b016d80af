"""The marker's cursor."""

from types import SimpleNamespace

import pytest

from crosscut import CrosscutError, Span
from crosscut.domain.transcripts import Word
from crosscut_tui.state.marking import Marking

WORDS = [
    Word(1, 1.4, "The"),
    Word(1.5, 2, " ferry"),
    Word(1.5, 2.6, " sails."),
    Word(6, 7, " Gulls"),
    Word(7, 8, " cry."),
]


def marking(at=None, words=WORDS):
    video = SimpleNamespace(entry=SimpleNamespace(duration=9), words_in=lambda span: words)
    return Marking(video, Span("film", 0, 9), at)


@pytest.mark.parametrize(("at", "word"), [(1.5, " ferry"), (1.7, " ferry"), (5.9, " Gulls"), (7, " cry."), (3, None)])
def test_it_opens_on_the_word_at_the_hit(at, word):
    cursor = marking(at)
    assert (cursor.word.text if cursor.word else cursor.time) == (word or at)


def test_it_stops_at_every_word_and_at_each_second_of_a_pause():
    cursor, stops = marking(), []
    for direction in [1] * 10 + [-1] * 2:
        cursor.move_word(direction)
        stops.append(cursor.word.text.strip() if cursor.word else cursor.time)
    assert stops == ["The", "ferry", "sails.", 3, 4, 5, "Gulls", "cry.", 9, 9, "cry.", "Gulls"]


def test_out_includes_the_word_or_line_under_the_cursor():
    cursor = marking(1.5)
    cursor.mark_in()
    cursor.mark_out()
    assert cursor.span == Span("film", 1.5, 2)
    cursor.move_lines(1)
    cursor.mark_out()
    assert cursor.span == Span("film", 1.5, 8)
    cursor.move_second(1)
    cursor.mark_out()
    assert cursor.span == Span("film", 1.5, 7)


def test_out_before_in_is_refused_and_keeps_the_span():
    cursor = marking(6)
    cursor.mark_in()
    cursor.move_lines(-1)
    with pytest.raises(CrosscutError, match="end after it starts"):
        cursor.mark_out()
    assert cursor.span == Span("film", 6, 9)


def test_a_silent_video_is_marked_by_the_second():
    cursor = marking(words=[])
    cursor.move_word(1)
    cursor.mark_in()
    assert cursor.span == Span("film", 1, 9)
