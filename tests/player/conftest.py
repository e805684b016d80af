import pytest

from crosscut.api.videos import Source
from crosscut.base.errors import CrosscutError
from crosscut.domain.segments import Segment
from crosscut.domain.spans import Span
from crosscut_tui.player import Player, Scene
from synthetic_media import write_clip


@pytest.fixture(scope="session")
def film(tmp_path_factory):
    return write_clip(tmp_path_factory.mktemp("player") / "film.mkv", seeds=(1, 2, 3, 4), seconds_each=3)


@pytest.fixture
def segment():
    def segment(start, end, text="some words", video="film", **details):
        return Scene(Segment(Span(video, start, end), text, "test", "present", "present"), **details)

    return segment


@pytest.fixture
def asked():
    """The spans whose file the player has asked for."""
    return []


@pytest.fixture
def player(film, asked, capfd):
    def source_of(span):
        asked.append(span)
        if span.video == "offline":
            raise CrosscutError("the file of <b>offline</b> is offline")
        return Source(film, 1)

    player = Player(source_of)
    player.start()
    yield player
    player.stop()
    assert capfd.readouterr() == ("", "")
