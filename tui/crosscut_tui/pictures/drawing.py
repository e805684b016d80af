"""An image made ready for one size and one terminal. Making one is the slow part, so it is done in a thread."""

from dataclasses import dataclass, replace
from functools import cached_property

from PIL import Image
from textual.geometry import Offset, Region, Size

from crosscut_tui.pictures import kitty, sixel
from crosscut_tui.pictures.blocks import ALL_SHAPES, HALF_BLOCK, Blocks, to_blocks
from crosscut_tui.terminal.abilities import Abilities, Method
from crosscut_tui.terminal.cells import move_to
from crosscut_tui.terminal.painter import Output

_USUAL_CELL = (10, 20)
# These keep a rough picture to about 50 kB.
_ROUGH_KITTY_COLOURS, _ROUGH_SIXEL_COLOURS = 64, 24
_ROUGH_SIXEL_DETAIL = (180, 140)
_SLOW_TILE_PIXELS = 20_000


@dataclass(frozen=True, slots=True)
class Manner:
    """How to draw. Over a slow link, graphics go in small parts, and are rough until a second pass replaces them."""

    method: Method
    abilities: Abilities
    is_slow: bool = False
    is_second_pass: bool = False

    @property
    def is_rough(self) -> bool:
        return self.is_slow and not self.is_second_pass

    @property
    def cell(self) -> tuple[int, int]:
        return self.abilities.cell or _USUAL_CELL


class Drawing:
    def __init__(self, image: Image.Image, room: Size, manner: Manner) -> None:
        self.image, self._manner = image, manner
        self.size = fitted(image.size, room, manner.cell)
        self._kitty_chunks = self._for_kitty() if manner.method == "kitty" else []
        self._sixel_tiles = self._for_sixel() if manner.method == "sixel" else {}
        if not self._kitty_chunks and not self._sixel_tiles:
            _ = self.blocks

    @cached_property
    def blocks(self) -> Blocks:
        shapes = HALF_BLOCK if self._manner.method == "half-blocks" else ALL_SHAPES
        return to_blocks(self.image, *self.size, self._manner.abilities.true_colour, shapes)

    def output(self, origin: Offset, uncovered: list[Region], screen: Size) -> Output:
        return replace(self._output(origin, uncovered, screen), can_wait=self._manner.is_second_pass)

    def _output(self, origin: Offset, uncovered: list[Region], screen: Size) -> Output:
        """Graphics would hide a dialog that covers part of the picture, so blocks stand in for them meanwhile."""
        region = Region(*origin, *self.size)
        is_whole = sum(part.area for part in uncovered) == region.area
        if is_whole and self._kitty_chunks:
            return kitty.output(self._kitty_chunks, region)
        if is_whole and self._sixel_tiles and region.bottom < screen.height:  # On the last row, sixels scroll.
            return Output([move_to(*(origin + corner)) + tile for corner, tile in self._sixel_tiles.items()])
        rows = []
        for part in uncovered:
            x, y = part.offset - origin
            rows.append(move_to(*part.offset) + self.blocks.escaped(y, x, x + part.width))
        return Output(rows)

    @property
    def _pixels(self) -> tuple[int, int]:
        return self.size.width * self._manner.cell[0], self.size.height * self._manner.cell[1]

    def _for_kitty(self) -> list[str]:
        """The terminal enlarges a picture itself, so one is only ever made smaller here."""
        image = self.image
        if image.width > self._pixels[0]:
            image = image.resize(self._pixels, Image.Resampling.LANCZOS)
        if self._manner.is_rough:
            image = _with_palette(image, _ROUGH_KITTY_COLOURS)
        return kitty.encode(image)

    def _for_sixel(self) -> dict[Offset, str]:
        """The picture in tiles, by the cell at which each begins."""
        manner, (width, height), (cell_width, cell_height) = self._manner, self._pixels, self._manner.cell
        colours = min(manner.abilities.sixel_colours, _ROUGH_SIXEL_COLOURS if manner.is_rough else 256)
        detail = (width, height)
        if manner.is_rough:
            detail = (min(width, _ROUGH_SIXEL_DETAIL[0]), min(height, _ROUGH_SIXEL_DETAIL[1]))
        image = _with_palette(self.image.resize(detail, Image.Resampling.BICUBIC), colours)
        image = image.resize((width, height), Image.Resampling.NEAREST)
        tile_height = min(sixel.MAX_SIDE, _SLOW_TILE_PIXELS // width) if manner.is_slow else sixel.MAX_SIDE
        columns, rows = sixel.MAX_SIDE // cell_width, max(1, tile_height // cell_height)
        tiles = {}
        for y in range(0, self.size.height, rows):
            for x in range(0, self.size.width, columns):
                right, bottom = min((x + columns) * cell_width, width), min((y + rows) * cell_height, height)
                tiles[Offset(x, y)] = sixel.encode(image.crop((x * cell_width, y * cell_height, right, bottom)))
        return tiles


def fitted(size: tuple[int, int], room: Size, cell: tuple[int, int] = _USUAL_CELL) -> Size:
    """The most columns and rows that keep a picture's shape."""
    columns_per_row = size[0] / size[1] * cell[1] / cell[0]
    rows = max(1, min(room.height, round(room.width / columns_per_row)))
    return Size(max(1, min(room.width, round(rows * columns_per_row))), rows)


def _with_palette(image: Image.Image, colours: int) -> Image.Image:
    """The palette is chosen from a sample of the pixels. An octree is quickest, but is poor at choosing few colours."""
    sample = image.resize((120, 68), Image.Resampling.NEAREST)
    palette = sample.quantize(colours, Image.Quantize.FASTOCTREE if colours == 256 else Image.Quantize.MEDIANCUT)
    return image.quantize(palette=palette, dither=Image.Dither.NONE)
