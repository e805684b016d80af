"""Draws a comparison's figures with matplotlib, and saves them as PDF or PNG."""

import math
import warnings
from collections.abc import Sequence
from itertools import cycle
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from crosscut.base.errors import CrosscutError
from crosscut.base.strings import counted, printable
from crosscut.evaluation.comparison import Comparison
from crosscut.evaluation.measures import DEPTH, LABELS
from crosscut.evaluation.reports.tables import shortened
from crosscut.outputs.protection import FIGURE_MAKER
from crosscut.outputs.saving import replacing_figure

FORMATS = ("pdf", "png")
_WIDTH = 3.5  # inches, which is one column of a paper
_MOST_NAMED = 40  # with more queries than this, their names would not be legible
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")  # Okabe and Ito's palette
_MARKERS = "os^Dvx"  # these tell the lines apart in black and white

_styled = matplotlib.rc_context(
    {
        "font.size": 8,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "legend.frameon": False,
        "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
        "text.parse_math": False,  # a dollar sign in a name is text
        "text.usetex": False,
    }
)


@_styled
def gains(comparison: Comparison) -> Figure:
    """Draws what each ranking gains or loses against the first on each query, with a panel for each ranking."""
    baseline, *others = comparison.contenders
    if not others:
        raise CrosscutError("a figure of gains needs two rankings")
    count, quantity = len(comparison.names), f"gain in {LABELS[comparison.measure]}"
    by_query = [{id: other.anchors[id] - baseline.anchors[id] for id in comparison.names} for other in others]
    if count <= _MOST_NAMED:
        # The panels stand side by side and share the names, in the order of the first panel's gains.
        order = sorted(comparison.names, key=by_query[0].__getitem__, reverse=True)
        figure = _figure(1 + 0.14 * count, _WIDTH + 1.2 * (len(others) - 1))
        panels = figure.subplots(1, len(others), sharex=True, sharey=True, squeeze=False)[0]
        for axes, own in zip(panels, by_query, strict=True):
            axes.barh(range(count), [own[id] for id in order], color=[_COLOURS[own[id] < 0] for id in order])
            axes.axvline(0, color="black", linewidth=0.6)
        panels[0].set_yticks(range(count), [_text(comparison.names[id], 30) for id in order], fontsize=7)
        panels[0].set_ylim(count - 0.5, -0.5)
        figure.supxlabel(f"{quantity} over {_text(baseline.name, 24)}", fontsize=8)
    else:
        figure = _figure(0.6 + 1.5 * len(others))
        panels = figure.subplots(len(others), sharex=True, sharey=True, squeeze=False)[:, 0]
        for axes, own in zip(panels, by_query, strict=True):
            values = sorted(own.values(), reverse=True)
            axes.stairs([max(value, 0) for value in values], fill=True, color=_COLOURS[0])
            axes.stairs([min(value, 0) for value in values], fill=True, color=_COLOURS[1])
            axes.axhline(0, color="black", linewidth=0.6)
            axes.set_ylabel(quantity)
        panels[-1].set_xlabel(f"{counted(count, comparison.kind)}, by gain over {_text(baseline.name, 24)}")
    for axes, other in zip(panels, others, strict=True):
        axes.set_title(_text(other.name, 20), fontsize=8)
    return figure


@_styled
def precision_by_depth(comparison: Comparison) -> Figure:
    """Draws P@1 to P@10, with a line for each ranking."""
    results = comparison.contenders
    figure = _figure(2.3 + 0.16 * math.ceil(len(results) / 2))
    axes, depths, lines = figure.subplots(), range(1, DEPTH + 1), []
    for one, colour, marker in zip(results, cycle(_COLOURS), cycle(_MARKERS)):
        lines += axes.plot(depths, one.mean.precisions, color=colour, marker=marker, markersize=3, linewidth=1)
    axes.set(xlabel="depth k", ylabel=f"P@k over {counted(len(comparison.names), comparison.kind)}", xticks=depths)
    axes.set_ylim(bottom=0)
    figure.legend(lines, [_text(one.name, 28) for one in results], loc="outside lower center", ncols=2)
    return figure


@_styled
def sweep(comparison: Comparison, control: str, values: Sequence[object]) -> Figure:
    """Draws the main measure, with its confidence interval, for each value of a control.

    The comparison has one ranking for each value, in the same order. Numbers lie on a scale, and choices side by side.
    """
    figure, key = _figure(2.3), comparison.measure
    axes = figure.subplots()
    numbers = [value for value in values if isinstance(value, int | float) and not isinstance(value, bool)]
    on_scale = len(numbers) == len(values)
    points = sorted(zip(numbers if on_scale else range(len(values)), comparison.contenders, strict=True), key=_position)
    axes.errorbar(
        [position for position, _ in points],
        [getattr(one.mean, key) for _, one in points],
        [one.margins[key] or 0 for _, one in points],
        fmt="o-" if on_scale else "o",
        color=_COLOURS[0],
        markersize=3,
        linewidth=1,
        elinewidth=0.6,
        capsize=2,
    )
    if not on_scale:
        axes.set_xticks(range(len(values)), [_text(str(value), 14) for value in values])
        axes.set_xlim(-0.5, len(values) - 0.5)
    axes.set(xlabel=_text(control, 60), ylabel=f"{LABELS[key]}, with its 95% interval")
    return figure


def _position(point: tuple[float, object]) -> float:
    return point[0]


@_styled
def rank_histogram(ranks: Sequence[int], relevant_ranks: Sequence[int], width: int = 10) -> Figure:
    """Draws where a system's targets rank among all the judged ones, as Figure 3 of the BiDNN paper does."""
    figure = _figure(2.3)
    axes: Axes = figure.subplots()
    edges = [bar * width + 0.5 for bar in range(math.ceil(max(ranks) / width) + 1)]
    axes.hist(ranks, edges, color=_COLOURS[0], edgecolor="white", linewidth=0.4, label="all its targets")
    axes.hist(relevant_ranks, edges, color=_COLOURS[1], edgecolor="white", linewidth=0.4, label="judged relevant")
    axes.set(xlabel="rank among the judged targets", ylabel="targets")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(nbins="auto", steps=[1, 2, 5, 10], integer=True))
    figure.legend(loc="outside upper center", ncols=2)
    return figure


def require_format(path: Path) -> str:
    """Returns the format that a figure's file name asks for."""
    if (suffix := path.suffix.lower().removeprefix(".")) not in FORMATS:
        raise CrosscutError(f"a figure is saved as .pdf or .png, not as {printable(path.name)}")
    return suffix


@_styled
def save(figure: Figure, path: Path) -> None:
    """Saves a figure as PDF or PNG, by the file's name. The file holds no date, so one figure gives the same bytes."""
    kind = require_format(path)
    metadata = {"Software": FIGURE_MAKER} if kind == "png" else {"Creator": FIGURE_MAKER, "CreationDate": None}
    with replacing_figure(path) as temporary, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # a letter that the font lacks is drawn as a box
        figure.savefig(temporary, format=kind, dpi=300, metadata=metadata)


def save_figures(comparison: Comparison, folder: Path) -> list[Path]:
    """Saves precision by depth and, if there are several rankings, gains by query, in each format."""
    drawn = {"precision-by-depth": precision_by_depth(comparison)}
    if len(comparison.contenders) > 1:
        drawn["gains-by-query"] = gains(comparison)
    folder.mkdir(parents=True, exist_ok=True)
    paths = {folder / f"{name}.{suffix}": figure for name, figure in drawn.items() for suffix in FORMATS}
    for path, figure in paths.items():
        save(figure, path)
    return list(paths)


def _figure(height: float, width: float = _WIDTH) -> Figure:
    return Figure((width, height), layout="constrained")


def _text(name: str, most: int) -> str:
    return shortened(printable(name), most)
