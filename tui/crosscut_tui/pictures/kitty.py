"""Pictures in kitty's graphics protocol: https://sw.kovidgoyal.net/kitty/graphics-protocol/"""

import base64
import io
from itertools import count

from PIL import Image
from textual.geometry import Region

from crosscut_tui.terminal.cells import move_to
from crosscut_tui.terminal.painter import Output

_CHUNK = 4096  # the most that one command may carry
_numbers = count(1000)


def encode(image: Image.Image) -> list[str]:
    """The picture as a PNG file, in chunks."""
    image.save(file := io.BytesIO(), "PNG", compress_level=6 if image.mode == "P" else 1)
    data = base64.b64encode(file.getvalue()).decode()
    return [data[start : start + _CHUNK] for start in range(0, len(data), _CHUNK)]


def output(chunks: list[str], region: Region) -> Output:
    """The terminal scales the picture to the region."""
    number = next(_numbers)
    first, *rest = chunks
    parts = [_command(f"a=t,f=100,i={number},m={int(bool(rest))}", first)]
    parts += [_command(f"m={int(position < len(rest))}", chunk) for position, chunk in enumerate(rest, 1)]
    parts[-1] += move_to(*region.offset) + _command(f"a=p,i={number},c={region.width},r={region.height},C=1")
    return Output(parts, abandon=_command("m=0"), remove=_command(f"a=d,d=I,i={number}"))


def _command(keys: str, payload: str = "") -> str:
    """`q=2` tells the terminal not to answer."""
    return f"\x1b_G{keys},q=2;{payload}\x1b\\"
