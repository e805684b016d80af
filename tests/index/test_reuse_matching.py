"""What counts as the same footage. The videos go straight to fingerprints, and the search itself is the product's."""

import av
import numpy as np
import pytest
from PIL import Image, ImageDraw

from crosscut.domain.analysis import VideoEntry
from crosscut.domain.reuse import MOST_PARTNERS
from crosscut.domain.spans import Span
from crosscut.index.reuse.graph import PointGraph
from crosscut.index.reuse.matching import Matcher
from crosscut.index.reuse.repeats import SeenFootage, pairs_of
from crosscut.media.fingerprints import FingerprintWriter
from crosscut.media.pictures import Still
from crosscut.store.fingerprints import Fingerprints, store_fingerprints
from crosscut.store.folder import Folder
from crosscut.store.reuse_store import ReuseStore
from crosscut.store.stages import Stages
from moving_footage import RATE, SIZE, altered, black, pan, shot, still

UPRIGHT = Still(av.VideoFrame(2, 2), 1.0)


class Library:
    def __init__(self, root):
        self.folder, self.graph, self.fingerprints = Folder(root), PointGraph(), {}
        self.store = ReuseStore.created(self.folder)

    def add(self, name, frames, rate=RATE):
        with FingerprintWriter(file := self.folder.root / "written") as writer:
            for number, frame in enumerate(frames, 1):
                writer.add(number / rate, np.asarray(frame.convert("L")), UPRIGHT)
        store_fingerprints(stages := Stages(self.folder, name), file)
        number = self.store.next_number()
        own = self.fingerprints[number] = Fingerprints(stages)
        matches = Matcher(self.graph, number, own, self.fingerprints.get).run(lambda seconds: None)
        self.store.add(number, VideoEntry(name, name, len(frames) / rate, {}), matches)

    def times(self):
        return sorted((pair.a.start, pair.a.end, pair.b.start, pair.b.end) for pair in self.store.pairs())


@pytest.fixture
def library(tmp_path):
    library = Library(tmp_path)
    with library.store:
        yield library


def about(*times):
    return pytest.approx(times, abs=0.75)


@pytest.mark.parametrize("copy_first", [False, True])
@pytest.mark.parametrize("change", [{}, {"crop": (0, 0.25, 0.72, 1)}, {"crop": (0.1, 0, 0.9, 1), "bars": 14}])
def test_an_altered_piece_is_found_to_the_second_whichever_came_first(library, change, copy_first):
    piece = altered(shot(1, 12, rate=10)[53:113], **change)
    videos = [("original", shot(1, 16), RATE), ("host", shot(2, 3, rate=10) + piece + shot(3, 4, rate=10), 10)]
    for video in videos[::-1] if copy_first else videos:
        library.add(*video)
    assert library.times() == [about(3, 9, 5.3, 11.3) if copy_first else about(5.3, 11.3, 3, 9)]


def test_other_takes_in_one_room_are_not_reuse(library):
    for take in range(6):
        library.add(f"talk{take}", shot(take, 15, room=0))
    assert library.times() == []


def test_a_piece_ends_where_the_motion_differs_though_the_room_does_not(library):
    library.add("one", shot(1, 5, room=0) + shot(2, 6, room=0) + shot(3, 5, room=0))
    library.add("two", shot(4, 8, room=0) + shot(2, 6, room=0) + shot(5, 5, room=0))
    assert library.times() == [about(5, 11, 8, 14)]


def slide(words_end):
    """Three seconds of a slide from a template. A white bar stands for its words."""
    picture = Image.new("RGB", SIZE, "white")
    draw = ImageDraw.Draw(picture)
    draw.rectangle((0, 0, 96, 30), "black")
    draw.ellipse((40, 36, 56, 52), "orange")
    draw.rectangle((30, 13, words_end, 16), "white")
    return [picture] * 3 * RATE


@pytest.mark.parametrize(("words_end", "expected"), [(48, (0, 12)), (62, (3, 9))])
def test_a_slide_next_to_a_piece_is_part_of_it_only_if_its_words_are_the_same(library, words_end, expected):
    library.add("one", slide(48) + pan(1, 1, 12) + shot(1, 4) + pan(2, 1, 12) + slide(48))
    library.add("two", slide(words_end) + pan(1, 1, 12) + shot(1, 4) + pan(2, 1, 12) + slide(words_end))
    assert library.times() == [about(*expected, *expected)]


def test_stills_and_black_prove_nothing(library):
    for name in ("one", "two"):
        library.add(name, black(4) + still(1, 10) + black(4))
    assert library.times() == []


def test_a_whole_copy_is_one_pair_through_its_stills_and_black(library):
    for name in ("one", "two"):
        library.add(name, shot(1, 20) + still(2, 30) + black(2) + shot(3, 12) + still(4, 4))
    assert library.times() == [about(0, 68, 0, 68)]


def test_a_copy_that_runs_faster_is_one_pair(library):
    library.add("film", shot(1, 50))
    library.add("broadcast", shot(1, 48, speed=25 / 24))
    assert library.times() == [about(0, 50, 0, 48)]


@pytest.mark.parametrize("between", [0, 20])
def test_footage_twice_in_one_video(library, between):
    library.add("one", shot(1, 2) + shot(2, 5) + shot(3, between) + altered(shot(2, 5)) + shot(4, 2))
    assert library.times() == [about(2, 7, 7 + between, 12 + between)]


@pytest.mark.parametrize("speed", [2, 5, 12])
def test_a_steady_pan_does_not_repeat_itself(library, speed):
    library.add("pan", pan(1, 20, speed))
    assert library.times() == []


def test_an_ident_costs_each_video_the_same_and_all_its_places_are_listed(library):
    ident, sizes = shot(0, 5), []
    for number in range(14):
        library.add(f"v{number:02}", still(number, 2) + ident)
        sizes.append(len(library.graph))
    assert sizes[-1] == sizes[MOST_PARTNERS] > 0
    assert len(library.store.pairs_with_earlier("v13")) == MOST_PARTNERS
    for video in ("v00", "v10", "v13"):
        pairs = pairs_of(library.store, video)
        assert sorted(pair.b.video for pair in pairs) == [f"v{n:02}" for n in range(14) if f"v{n:02}" != video]
        assert all((pair.a.start, pair.a.end, pair.b.start, pair.b.end) == about(2, 7, 2, 7) for pair in pairs)

    (repeat,) = SeenFootage(library.store, Span("v11", 4, 7)).repeats(Span("v12", 0, 7))
    assert (repeat.part.video, repeat.source.video, repeat.rank) == ("v12", "v11", None)
    assert (repeat.part.start, repeat.part.end) == about(4, 7)

    # The later videos have no points of the ident in the graph, so they must be compared again once their partners go.
    library.store.forget(range(1, MOST_PARTNERS))
    assert len(pairs_of(library.store, "v07")) == 6
    library.store.forget([MOST_PARTNERS])
    assert library.store.videos() == []
