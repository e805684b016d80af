"""What is a shot change and what is none, in generated videos and in the files that mislead simpler detectors."""

import numpy as np
import pytest
from PIL import Image, ImageDraw
from pytest import approx

from crosscut.media.shots import KeyframeSelector
from synthetic_media import Video, scene, slide, write_media

SIZE = (320, 180)
FIRST, SECOND = (scene(seed, SIZE) for seed in (1, 2))
VOLCANOES = "Volcanoes\n\n- Magma rises through the crust\n- Ash can ground aircraft"
MORTGAGES = "Mortgages\n\n- Rates are fixed or variable\n- Lenders ask for a deposit"


@pytest.fixture
def watch(see, tmp_path):
    """Encodes (seconds, picture) at 10 frames a second, and returns its keyframes' pictures and its shot changes."""

    def watch(shots):
        shown = [(seconds, np.clip(picture, 0, 255).astype(np.uint8)) for seconds, picture in shots]
        pictures, found = see(write_media(tmp_path / "a.mp4", Video(shown, options={"preset": "ultrafast"})))
        return pictures, found.shot_changes

    return watch


def dissolve(old, new, seconds):
    shares = np.linspace(0, 1, round(seconds * 10) + 2)[1:-1]
    return [(0.1, (1 - share) * old + share * new) for share in shares]


def written_on(picture, text, place, size=16, fill="white"):
    image = Image.fromarray(picture)
    ImageDraw.Draw(image).text(place, text, fill, font_size=size, stroke_width=1, stroke_fill="black")
    return np.asarray(image)


def is_one_of(picture, originals):
    return min(abs(picture - original).mean() for original in originals) < 5


@pytest.mark.parametrize("seconds", [0.2, 0.5, 1, 2, 3])
def test_a_dissolve_is_one_change_and_no_keyframe_is_a_blend(watch, seconds):
    # The first 5 s end where the dissolve begins, so the span after them has only blended frames.
    pictures, changes = watch([(5, FIRST), *dissolve(FIRST, SECOND, seconds), (1, SECOND)])
    assert changes == approx([5 + seconds / 2], abs=0.25)
    assert all(is_one_of(picture, (FIRST, SECOND)) for picture in pictures) and is_one_of(pictures[-1], [SECOND])


@pytest.mark.parametrize(("level", "held", "expected"), [(0, 0.1, [3]), (255, 0.1, [3]), (0, 2, [3, 5])])
def test_a_fade_changes_the_shot_where_the_picture_is_gone(watch, level, held, expected):
    blank = np.full_like(FIRST, level)
    fade = [*dissolve(FIRST, blank, 1), (held, blank), *dissolve(blank, SECOND, 1)]
    pictures, changes = watch([(2, FIRST), *fade, (2, SECOND)])
    assert changes == approx(expected, abs=0.25)
    assert len(pictures) == 2 and all(is_one_of(picture, (FIRST, SECOND)) for picture in pictures)


@pytest.mark.parametrize("gains", [[255], [150, 150], [200, 90, 40], [-255]])
def test_a_flash_or_a_dropout_is_no_cut_and_no_keyframe_but_hides_no_cut(watch, gains):
    flash = [(0.1, FIRST.astype(int) + gain) for gain in gains]
    pictures, changes = watch([(2, FIRST), *flash, (2, FIRST), *flash, (2, SECOND)])
    assert changes == approx([4 + 0.15 * len(gains)], abs=0.25)
    assert all(is_one_of(picture, (FIRST, SECOND)) for picture in pictures)


def test_a_flash_in_the_first_frame_is_no_shot(watch):
    assert watch([(0.1, FIRST * 3.0 + 150), (2, FIRST)])[1] == ()


def test_a_light_that_comes_on_is_no_cut(watch):
    assert watch([(2, FIRST * 0.5), (2, FIRST)])[1] == ()


@pytest.mark.parametrize("area", [np.s_[:], np.s_[:, 115:205], np.s_[40:140], np.s_[40:140, 80:240]])
@pytest.mark.parametrize("brightness", [0.1, 1])
def test_cuts_are_found_in_the_dark_and_between_bars(watch, area, brightness):
    visible = np.zeros(FIRST.shape)
    visible[area] = brightness
    pans = [(0.1, np.roll(picture, 2 * step, axis=1) * visible) for picture in (FIRST, SECOND) for step in range(15)]
    assert watch(pans)[1] == approx([1.5], abs=0.15)


def test_a_slow_pan_over_plain_areas_is_no_dissolve(watch):
    assert watch([(0.1, np.roll(SECOND, 2 * step, axis=1)) for step in range(40)])[1] == ()


def with_pointer(picture, step):
    picture = picture.copy()
    top, left = 30 + step // 8 * 37 % 200, 60 + step // 8 * 131 % 500  # it jumps, and then rests
    picture[top : top + 18, left : left + 12] = 0
    return picture


def with_ticker(picture, step):
    return written_on(picture, "Markets fall as the storm nears the coast. " * 4, (-8 * step, 4))


def with_subtitles(picture, step):
    lines = ["Nobody had told them\nwhere the road went.", "", "We turned back at the old bridge."]
    return written_on(picture, lines[step // 7 % 3], (150, 280), 26, "yellow")


def with_speaker(picture, step):
    picture = picture.copy()
    picture[20:110, 500:620] = np.roll(scene(3, (120, 90)), 3 * step, axis=1)
    return picture


@pytest.mark.parametrize("overlay", [with_pointer, with_ticker, with_subtitles, with_speaker])
def test_slides_change_with_their_text_and_with_nothing_that_moves_over_them(watch, overlay):
    slides = [slide(VOLCANOES)] * 25 + [slide(MORTGAGES)] * 25
    assert watch([(0.1, overlay(picture, step)) for step, picture in enumerate(slides)])[1] == approx([2.5], abs=0.15)


def test_light_text_on_a_dark_slide_and_text_that_dissolves_are_new_slides(watch):
    old, new = 255 - slide(VOLCANOES), 255 - slide(MORTGAGES)
    assert watch([(2, old), (2, new), *dissolve(new, old, 1), (2, old)])[1] == approx([2, 4.5], abs=0.25)


def test_slides_with_one_title_and_one_photograph_differ_by_their_bullets(watch):
    slides = [slide(text.replace("Mortgages", "Volcanoes"), font_size=20).copy() for text in (VOLCANOES, MORTGAGES)]
    for picture in slides:
        picture[40:240, 420:620] = np.random.default_rng(0).integers(256, size=(20, 20, 3)).repeat(10, 0).repeat(10, 1)
    assert watch([(1, picture) for picture in slides])[1] == approx([1], abs=0.15)


def test_an_added_line_and_a_scrolled_page_are_no_new_slide(watch):
    longer = slide(VOLCANOES + "\n- Lava cools to basalt")
    assert watch([(1, slide(VOLCANOES)), (1, longer), (1, np.roll(longer, -20, axis=0))])[1] == ()


def test_the_selector_holds_few_frames_however_long_the_video():
    class Frame:
        alive = most = 0

        def __init__(self):
            Frame.alive += 1
            Frame.most = max(Frame.most, Frame.alive)

        def __del__(self):
            Frame.alive -= 1

    selector, small = KeyframeSelector(), [scene(seed, (32, 16)).transpose(2, 0, 1) for seed in range(3)]
    for step in range(2000):
        selector.add(step / 10, (step + 1) / 10, small[step // 130 % 3], Frame())
    assert len(selector.shot_changes) == 15 and Frame.most <= 20


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("dissolves.mp4", [3.5, 7.5, 11.5]),
        ("flashes.mp4", []),
        ("text-slides.mp4", [8, 16, 24]),
        ("pillarbox.mp4", [3, 6, 9, 12, 15]),
        ("control-cuts.mp4", [3, 6, 9]),
        ("hdr-hlg.mov", [3, 6, 9]),
    ],
)
def test_the_misleading_files_have_their_shots(see, shared, name, expected):
    assert see(shared / "misleading" / name)[1].shot_changes == approx(expected, abs=0.25)


@pytest.mark.parametrize("name", ["dissolves.mp4", "flashes.mp4"])
def test_the_misleading_files_give_only_the_original_pictures(see, shared, name):
    originals = see(shared / "misleading" / "control-cuts.mp4")[0]
    assert all(is_one_of(picture, originals) for picture in see(shared / "misleading" / name)[0])
