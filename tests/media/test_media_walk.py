import errno
import os
from pathlib import Path

import pytest

from crosscut.base.errors import CrosscutError
from crosscut.media.walk import FoundFiles, walk


def make(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    return tuple(root / name for name in names)


def test_files_are_sorted_by_kind(tmp_path, monkeypatch):
    media = make(tmp_path, "A.MP4", "b/a.Mxf", "caf\udce9.wav")
    ignored = make(tmp_path, "A.srt", "b/notes.PDF")
    unknown = make(tmp_path, "b/tape.001", "reel")
    make(tmp_path, "._A.MP4", ".DS_Store", "$RECYCLE.BIN/a.mp4", ".Trash-1000/a.mp4", "data/0.mp4")
    os.mkfifo(tmp_path / "pipe.mp4")
    monkeypatch.chdir(tmp_path)
    paths = [Path(), Path("b"), Path("b/../A.MP4")]
    assert walk(paths, exclude=Path("data")) == FoundFiles(media, ignored, (), unknown)


def test_a_named_file_is_media_unless_it_is_a_transcript(tmp_path):
    paths = make(tmp_path, "a.txt", "reel", "a.VTT")
    assert walk([tmp_path, *paths]) == FoundFiles(paths[:2], paths[2:], (), ())


def test_links_are_followed_once(tmp_path):
    make(tmp_path, "root/z/a.mp4", "outside/b.mp4", "data/inner/c.mp4")
    root = tmp_path / "root"
    links = {"alias": "z", "z/up": "..", "far": "../outside", "self": "self", "in": "../data/inner"}
    for name, target in {**links, "gone.mp4": "nothing", "gone.txt": "nothing"}.items():
        (root / name).symlink_to(target)
    found = walk([root], exclude=tmp_path / "data")
    assert found.media == (root / "far/b.mp4", root / "z/a.mp4")
    assert found.unreadable == ((root / "gone.mp4", "a link to something that is not there"),)


def test_a_folder_that_cannot_be_listed_is_reported(tmp_path, monkeypatch):
    def iterdir(folder, real=Path.iterdir):
        if folder.name == "locked":  # file modes do not stop root, who runs CI
            raise OSError(errno.EACCES, "Permission denied")
        return real(folder)

    readable, _ = make(tmp_path, "a.mp4", "locked/b.mp4")
    monkeypatch.setattr(Path, "iterdir", iterdir)
    assert walk([tmp_path]) == FoundFiles((readable,), (), ((tmp_path / "locked", "Permission denied"),), ())


def test_a_missing_path_is_an_error(tmp_path):
    with pytest.raises(CrosscutError, match="nowhere does not exist"):
        walk([tmp_path / "nowhere"])
