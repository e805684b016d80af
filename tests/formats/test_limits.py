"""The limits of docs/limits.md hold, and input below them is taken."""

import gzip
import struct
import subprocess
import sys
import warnings
import zlib

import pytest
from PIL import Image

from crosscut import CrosscutError
from crosscut.base import limits
from crosscut.domain.spans import parse_time
from crosscut.models.encoders.loading import check_picture, open_picture


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_small_file_is_read_within_a_small_address_space(tmp_path, pack):
    (tmp_path / "captions").write_bytes(pack(b"video,caption\n" + b"v,a dog runs\n" * 700))
    code = "import sys, pathlib, crosscut.formats.caption_files as c\n"
    code += "print(len(c.read_captions(pathlib.Path(sys.argv[1]))))"
    command = ["sh", "-c", 'ulimit -v 2000000 && exec "$@"', "sh", sys.executable, "-c", code, tmp_path / "captions"]
    assert subprocess.check_output(command, text=True) == "700\n"


def png_header(path, width, height):
    """A PNG that has no pixels, so that decoding it would fail."""
    chunks = (b"IHDR" + struct.pack(">IIBBBBB", width, height, 1, 0, 0, 0, 0), b"IDAT")
    body = b"".join(struct.pack(">I", len(one) - 4) + one + struct.pack(">I", zlib.crc32(one)) for one in chunks)
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + body)
    return path


@pytest.mark.parametrize("size", [(16_385, 8_704), (60_000, 60_000)])
def test_a_picture_past_the_limit_is_refused_by_its_header(cli, topics, tmp_path, size):
    path = png_header(tmp_path / "large.png", *size)
    with pytest.raises(CrosscutError, match="limit of 142,606,336 pixels"):
        open_picture(path)
    assert "limit of 142,606,336" in cli("search", "--image", path, "-c", topics.folder.root, status=2).err


def test_a_picture_at_the_limit_is_taken_without_a_warning(tmp_path):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        check_picture(png_header(tmp_path / "large.png", 16_384, 8_704))
    assert not caught


def test_a_picture_is_upright_and_has_white_behind_it(tmp_path):
    picture, exif = Image.new("RGBA", (2, 1), (0, 0, 0, 0)), Image.Exif()
    picture.putpixel((0, 0), (255, 0, 0, 255))
    exif[0x0112] = 6
    picture.save(tmp_path / "a.png", exif=exif)
    opened = open_picture(tmp_path / "a.png")
    assert [opened.getpixel((0, row)) for row in (0, 1)] == [(255, 0, 0), (255, 255, 255)]


@pytest.mark.parametrize("typed", ["172800.5", "48:00:01", "2881:00", "9" * 400])
def test_a_typed_time_past_the_limit_is_refused(typed):
    assert parse_time("48:00:00") == limits.MAX_SECONDS
    with pytest.raises(CrosscutError, match="limit of 48 hours"):
        parse_time(typed)
