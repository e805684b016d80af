"""Reading generated videos with the real networks, and joining the lines that were read."""

import sys

import numpy as np
import pytest

from crosscut.domain.screen_text import ScreenLine
from crosscut.screen.joining import is_legible, joined, one_of_each_logo
from crosscut.screen.reader import ScreenReader
from screen_material import STRAP, panned, with_text, write_pan, write_slides
from synthetic_media import Video, write_media


@pytest.fixture(scope="module")
def reader():
    with ScreenReader() as reader:
        yield reader


def timed(text):
    return [(line.text, line.start, line.end) for line in text.lines]


def test_a_strap_in_the_middle_of_a_pan_is_read_with_its_own_times(reader, tmp_path, capfd):
    text, pictures = reader.read(write_pan(tmp_path / "pan.mp4", 1, 9, strap=(3.3, 6.3)), 0, 9)
    assert timed(text) == [(line, pytest.approx(3.5, abs=0.3), pytest.approx(6.1, abs=0.3)) for line in STRAP]
    assert all(line.start <= line.seen_at < line.end and line.picture in pictures for line in text.lines)
    assert text.frames_read <= 9
    assert capfd.readouterr() == ("", "") and "rapidocr" not in sys.modules


def test_footage_without_text_gives_none(reader, tmp_path):
    assert reader.read(write_pan(tmp_path / "pan.mp4", 2, 6), 0, 6)[0].lines == ()


@pytest.mark.parametrize("one_frame_a_shot", [False, True])
def test_only_what_changed_is_read_again(reader, tmp_path, one_frame_a_shot):
    slides = [(10, ["Glacier survey", "Part 3"]), (10, ["Glacier survey", "Part 8"]), (5, [])]
    text, _ = reader.read(write_slides(tmp_path / "talk.mp4", slides, one_frame_a_shot=one_frame_a_shot), 0, 25)
    assert timed(text) == [("Glacier survey", 0, 20), ("Part 3", 0, 10), ("Part 8", 10, 20)]
    assert (text.frames_read, text.lines_read) == (3, 3)


def test_a_picture_is_read_upright(reader, tmp_path):
    on_its_side = np.rot90(np.asarray(with_text(panned(1, 0), STRAP)), -1)
    video = Video([(2, on_its_side)], configure=lambda stream: stream.set_display_rotation(90))
    text, _ = reader.read(write_media(tmp_path / "phone.mp4", video), 0, 2)
    assert tuple(line.text for line in text.lines) == STRAP


def line(text, start, end, top=0.8, confidence=0.99):
    return ScreenLine(text, start, end, confidence, (0.1, top, 0.5, top + 0.1), 1, start)


@pytest.mark.parametrize(
    ("read", "is_kept"),
    [
        (line("Harbour Master", 0, 3, confidence=0.91), True),
        (line("Harbour Master", 0, 3, confidence=0.8), False),
        (line("UN", 0, 3), True),
        (line("東京", 0, 3), True),
        (line("UN", 0, 3, confidence=0.92), False),
        (line("UN", 0, 0.1), False),
        (line("VVV", 0, 3), False),
        (line("→ X", 0, 3), False),
    ],
)
def test_junk_is_dropped(read, is_kept):
    assert is_legible(read) == is_kept


def test_sightings_are_joined_across_a_misreading_but_not_across_another_number():
    read = [line("Glacier survey", 0, 5), line("Glacier survcy", 5, 6.5), line("GLACIER SURVEY", 6.5, 12)]
    read += [line("Chapter 11", 20, 30), line("Chapter 12", 30, 31), line("Glacier survey", 40, 42)]
    assert [(one.text, one.start, one.end) for one in joined(read, 300)] == [
        ("Glacier survey", 0, 12),
        ("Chapter 11", 20, 30),
        ("Chapter 12", 30, 31),
        ("Glacier survey", 40, 42),
    ]


@pytest.mark.parametrize(
    ("between", "gap", "is_one"),
    [
        ([], 1.3, True),  # one look found nothing that was legible
        ([("Francesco Fenia", 0.98), ("Francesca Femla", 0.98)], 3, True),
        ([("Francesco Fenia", 0.98)], 9, True),
        ([], 4, False),
        ([("Ines Moreno", 0.98)], 2, False),
        ([("Francesca Femia", 1.0)], 4, False),
    ],
)
def test_a_strap_is_one_appearance_unless_it_left_or_another_took_its_place(between, gap, is_one):
    each = gap / max(len(between), 1)
    others = [line(text, 3 + n * each, 3 + (n + 1) * each, confidence=sure) for n, (text, sure) in enumerate(between)]
    read = [line("Francesco Femia", 0, 3), *others, line("Francesco Femia", 3 + gap, 20)]
    assert list(joined(read, 300)) == ([line("Francesco Femia", 0, 20)] if is_one else read)


def test_an_unsure_misspelling_joins_the_sure_line_next_to_it_but_another_word_does_not():
    def texts(second):
        read = [line("It is defined in the page", 0, 5, confidence=0.999), line(second, 5, 20, confidence=0.95)]
        return [(one.text, one.start, one.end) for one in joined(read, 300)]

    assert texts("It is defned in the page") == [("It is defined in the page", 0, 20)]
    assert len(texts("It is not defined in the page")) == 2


def test_a_logo_is_the_text_that_keeps_its_place_for_most_of_a_video():
    read = [line("Fjord News", 0, 30, 0), line("Fjord News", 10, 14), line("Fjord New", 35, 45, 0)]
    lines = joined([*read, line("Fjord News", 50, 100, 0)], 100)
    assert [one.is_logo for one in lines] == [True, False, True, True]
    assert one_of_each_logo(lines) == {lines[-1]}
    assert not any(one.is_logo for one in joined([line("A short title", 0, 20)], 20))
