"""Converts any video frames to upright, progressive yuv420p frames of one size, with square pixels."""

from collections import deque
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import groupby

import av
from av.filter import Graph
from av.video.reformatter import ColorPrimaries, Colorspace, ColorTrc
from PIL import Image

from crosscut.media.colours import ColourConverter, assumed_matrix, needs_conversion
from crosscut.media.pictures import Still, orientation_steps

Size = tuple[int, int]

_MAX_SIDE = 8192
_MATRIX_NAMES = {Colorspace.ITU709: "bt709", Colorspace.ITU601: "bt601", None: "auto"}
_ORIENTATION_FILTERS = {
    Image.Transpose.TRANSPOSE: ("transpose", "cclock_flip"),
    Image.Transpose.FLIP_LEFT_RIGHT: ("hflip", None),
    Image.Transpose.FLIP_TOP_BOTTOM: ("vflip", None),
}


def even_size(still: Still, max_height: int | None) -> Size:
    """Return the size of the output. Both sides are even, as yuv420p requires."""
    width, height = still.displayed_size()
    return _fit_within(still, (min(width, _MAX_SIDE), min(height, max_height or height, _MAX_SIDE)))


def scale_frames(stills: Iterable[tuple[float, Still]], size: Size) -> Iterator[tuple[float, av.VideoFrame]]:
    """Scale frames to `size`, in BT.709 and limited range. A frame of another aspect ratio gets black bars."""
    colours = ColourConverter(is_continuous=True)
    # A filter graph accepts one input format, so each change of format needs a new graph.
    for _, group in groupby(stills, lambda timed: _input_format(timed[1])):
        graph: Graph | None = None
        times: deque[float] = deque()  # the deinterlacer's output is one frame behind its input
        for number, (time, still) in enumerate(group):
            frame = _in_screen_colours(still, size, colours) if needs_conversion(still.frame) else still.frame
            graph = graph or _filter_graph(still, frame, size)
            times.append(time)
            frame.pts = number
            graph.vpush(frame)
            yield from ((times.popleft(), frame) for frame in _pull_frames(graph))
        assert graph
        graph.vpush(None)  # flushes the graph
        yield from ((times.popleft(), frame) for frame in _pull_frames(graph))


def _input_format(still: Still) -> tuple[object, ...]:
    frame = still.frame
    colours = needs_conversion(frame), assumed_matrix(frame)
    return frame.width, frame.height, frame.format.name, frame.interlaced_frame, still.pixel_aspect, colours


def _fit_within(still: Still, bounds: Size) -> Size:
    width, height = still.displayed_size()
    scale = min(bounds[0] / width, bounds[1] / height)
    return max(round(width * scale) // 2 * 2, 2), max(round(height * scale) // 2 * 2, 2)


def _scaled_size(still: Still, size: Size) -> Size:
    """Return the size to which the frame is scaled, before it is turned upright and padded to `size`."""
    width, height = _fit_within(still, size)
    if size[0] - width <= 2 and size[1] - height <= 2:  # so small a difference is rounding, not another aspect ratio
        width, height = size
    return (height, width) if Image.Transpose.TRANSPOSE in orientation_steps(still.frame) else (width, height)


def _in_screen_colours(still: Still, size: Size, colours: ColourConverter) -> av.VideoFrame:
    """The frame is scaled down first, since the conversion is slow. Interlaced lines are kept for the deinterlacer."""
    width, height = _scaled_size(still, size)
    height = still.frame.height if still.frame.interlaced_frame else height
    frame = av.VideoFrame.from_ndarray(colours.rgb(still.frame, width, height))
    frame.color_primaries, frame.color_trc = ColorPrimaries.BT709, ColorTrc.BT709
    return frame


def _filter_graph(still: Still, frame: av.VideoFrame, size: Size) -> Graph:
    """`frame` is what the graph will be given: the still's own, or a copy in other colours."""
    width, height = _scaled_size(still, size)
    matrix = _MATRIX_NAMES[assumed_matrix(frame)]
    filters: list[tuple[str, str | None]] = []
    if still.frame.interlaced_frame:
        filters.append(("yadif", "mode=send_frame"))
    filters += [
        ("scale", f"{width}:{height}:in_color_matrix={matrix}:out_color_matrix=bt709:out_range=tv"),
        ("format", "yuv420p"),
        *(_ORIENTATION_FILTERS[step] for step in orientation_steps(still.frame)),
        ("pad", f"{size[0]}:{size[1]}:-1:-1"),
        ("buffersink", None),
    ]
    graph = Graph()
    source = graph.add_buffer(width=frame.width, height=frame.height, format=frame.format, time_base=Fraction(1, 25))
    graph.link_nodes(source, *(graph.add(name, arguments) for name, arguments in filters)).configure()
    return graph


def _pull_frames(graph: Graph) -> Iterator[av.VideoFrame]:
    while True:
        try:
            yield graph.vpull()
        except (BlockingIOError, EOFError):
            return
