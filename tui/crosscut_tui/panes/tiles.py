"""Pictures in rows and columns, each with lines of text under it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from rich.text import Text
from textual.geometry import Region

from crosscut_tui.lines import fit
from crosscut_tui.panes.pane import PlacedFrame
from crosscut_tui.pictures import Frame

COLUMNS_PER_ROW = 32 / 9  # of a 16:9 picture, since a character is twice as high as it is wide


@dataclass(frozen=True, slots=True)
class Tile:
    """`words` take the picture's place if there is none. `edge` is the style of bars beside the picture."""

    frame: Frame | None
    captions: Sequence[Text]
    words: Text = field(default_factory=Text)
    edge: str = ""


@dataclass(frozen=True, slots=True)
class Tiling:
    """A tile's `width` includes a column on each side of the picture, and its `height` the captions."""

    columns: int
    rows: int
    width: int
    height: int
    captions: int

    @classmethod
    def of(cls, width: int, height: int, columns: int, rows: int, captions: int) -> "Tiling":
        """Divides a space into tiles that are no higher than a 16:9 picture needs."""
        tile = width // columns
        return cls(columns, rows, tile, min(height // rows, round((tile - 2) / COLUMNS_PER_ROW) + captions), captions)

    @classmethod
    def fitting(cls, width: int, height: int, count: int, narrowest: int, captions: int = 1) -> "Tiling":
        """The largest tiles of which `count` fit, or else as many as fit of those that are `narrowest` wide."""
        tiling = cls.of(width, height, 1, 1, captions)
        for columns in range(1, max(width // narrowest, 1) + 1):
            needed = int((width // columns - 2) / COLUMNS_PER_ROW * 0.9) + captions
            tiling = cls.of(
                width, height, columns, max(min(height // max(needed, 1), -(-count // columns)), 1), captions
            )
            if len(tiling) >= count and needed <= height:
                break
        return tiling

    def __len__(self) -> int:
        return self.columns * self.rows

    def frames(self, tiles: Sequence[Tile], top: int) -> list[PlacedFrame]:
        """`top` is the pane's line on which the first row starts."""
        size = (self.width - 2, self.height - self.captions)
        places = (divmod(number, self.columns) for number in range(len(tiles)))
        return [
            PlacedFrame(Region(column * self.width + 1, top + row * self.height, *size), tile.frame)
            for (row, column), tile in zip(places, tiles, strict=True)
            if tile.frame and min(size) > 0
        ]

    def lines(self, tiles: Sequence[Tile], wrapped: Callable[[Sequence[Text], int], list[Text]]) -> Iterator[Text]:
        for first in range(0, len(tiles), self.columns):
            columns = [self._tile_lines(tile, wrapped) for tile in tiles[first : first + self.columns]]
            yield from (Text.assemble(*parts) for parts in zip(*columns, strict=True))

    def _tile_lines(self, tile: Tile, wrapped: Callable[[Sequence[Text], int], list[Text]]) -> list[Text]:
        inside, rows = self.width - 2, max(self.height - self.captions, 0)
        words = wrapped([tile.words], inside)[:rows] if tile.words and not tile.frame else []
        lines = [*words, *[Text()] * (rows - len(words)), *tile.captions[: self.captions]]
        left, right = (Text(bar if tile.edge else " ", tile.edge) for bar in "▐▌")
        return [Text.assemble(left, fit(line, inside), right) for line in lines]
