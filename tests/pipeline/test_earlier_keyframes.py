"""A video whose keyframes an earlier version chose is still known by its content."""

import pytest
from file_changes import remux

from crosscut.domain.versions import VERSIONS
from material import copy_samples
from synthetic_media import Video, slide, write_media


def test_a_remux_of_a_format_1_video_stays_that_video_and_a_removed_one_stays_out(stored, tmp_path):
    folder = copy_samples(tmp_path / "videos", "fruit_slideshow", "fruit_citrus")
    stored.relink(folder)
    stored.remove(["fruit_citrus"])
    assert any("keyframes" in one.what for one in stored.videos.outdated())
    for path in folder.glob("*.mp4"):
        remux(path)
    steps = {step.path.stem: step.action for step in stored.writer.plan(folder) if step.path.suffix == ".mp4"}
    assert steps == {"fruit_slideshow": "update", "fruit_citrus": "skip"}


@pytest.mark.parametrize("change", ["nothing", "a digit", "a blank"])
def test_other_pictures_make_another_video(empty, monkeypatch, change):
    def write(text, ending):
        write_media(empty.videos / "news.mp4", Video([(5, slide(text)), (5, ending)], rate=1))

    write("News of 3 May", slide(""))
    empty.ingest()
    monkeypatch.setitem(VERSIONS, "keyframes", VERSIONS["keyframes"] + 1)
    write("News of 8 May" if change == "a digit" else "News of 3 May", slide("End" if change == "a blank" else ""))
    remux(empty.videos / "news.mp4")
    assert empty.ingest().added == ([] if change == "nothing" else ["news~2"])
