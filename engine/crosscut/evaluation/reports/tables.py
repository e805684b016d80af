"""Writes a comparison as a table, for the terminal, a spreadsheet, Markdown or LaTeX."""

from typing import Literal

from crosscut.base.strings import counted
from crosscut.base.wording import listed_with_and
from crosscut.evaluation.comparison import SIGNIFICANCE, Comparison, RankingResult
from crosscut.evaluation.measures import LABELS
from crosscut.evaluation.significance import CONFIDENCE
from crosscut.formats.table_writing import Score, formatted

Style = Literal["csv", "markdown", "latex"]
Table = tuple[list[str], list[list[object]]]  # the header and the rows

DECIMALS = 3
_CSV_DECIMALS = 4
_LONGEST_NAME = 60  # characters of a query's name in a table that people read


def results_table(comparison: Comparison, style: Style, marked: bool = True, remark: str = "") -> str:
    """Returns a table with a row for each ranking. Without `marked`, it has no bold and no tests.

    `remark` is added to the caption, which a CSV file does not have.
    """
    if style == "csv":
        return formatted(*_all_figures(comparison), style)
    return formatted(*summary(comparison, marked), style, f"{_caption(comparison, marked)} {remark}".strip())


def query_table(comparison: Comparison, style: Style) -> str:
    """Returns a table of the main measure, with a row for each query and a column for each ranking."""
    if style != "csv":
        about = f"{LABELS[comparison.measure]} of each {comparison.kind}. The best is in bold."
        return formatted(*by_query(comparison), style, about)
    results = comparison.contenders
    rows = [[id, *(_rounded(one.anchors[id]) for one in results), name] for id, name in comparison.names.items()]
    return formatted(["anchor", *(one.name for one in results), "name"], rows, style)


def summary(comparison: Comparison, marked: bool = True) -> Table:
    results, has_seeds = comparison.contenders, any(one.seeds > 1 for one in comparison.contenders)
    columns: dict[str, list[object]] = {"ranking": [one.name for one in results]}
    for key in comparison.measures:
        means = [getattr(one.mean, key) for one in results]
        columns[LABELS[key]] = [
            Score(_fixed(mean), _fixed(one.margins[key]), marked and is_best, _mark(one, key) if marked else "")
            for one, mean, is_best in zip(results, means, _are_best(means), strict=True)
        ]
    if has_seeds:
        columns["sd"] = [_fixed(one.deviation) for one in results]
    columns["judged"] = [f"{one.mean.judged:.2f}" for one in results]
    if marked and len(results) > 1:
        columns["wins"] = ["", *(one.wins for one in results[1:])]
        columns["losses"] = ["", *(one.losses for one in results[1:])]
        columns["Holm p"] = ["", *(_p_value(one.tests[comparison.measure].corrected) for one in results[1:])]
    return list(columns), [list(row) for row in zip(*columns.values(), strict=True)]


def by_query(comparison: Comparison) -> Table:
    rows: list[list[object]] = []
    for id, name in comparison.names.items():
        values = [one.anchors[id] for one in comparison.contenders]
        scores = (Score(_fixed(value), is_best=best) for value, best in zip(values, _are_best(values), strict=True))
        rows.append([shortened(name, _LONGEST_NAME), *scores])
    return [comparison.kind, *(one.name for one in comparison.contenders)], rows


def legend(comparison: Comparison, marked: bool = True) -> str:
    """Says what the summary's figures are, and names the test and the measures that it was corrected over."""
    results, main = comparison.contenders, LABELS[comparison.measure]
    queries = counted(len(comparison.names), comparison.kind)
    sentences = [f"Means over {queries}, ± half the {CONFIDENCE:.0%} confidence interval."]
    if (seeds := max(one.seeds for one in results)) > 1:
        sentences.append(f"Each is averaged over up to {seeds} seeds, and sd is the deviation of {main} over them.")
    if marked and len(results) > 1:
        measures = listed_with_and([LABELS[key] for key in comparison.measures], len(LABELS))
        tests = counted((len(results) - 1) * len(comparison.measures), "test")
        sentences += [
            f"▲ and ▼ mark a difference from {results[0].name} at p < {SIGNIFICANCE:g}, by a two-sided paired "
            f"randomisation test with Holm's correction over {tests} of {measures}.",
            f"Wins, losses and p are for {main}.",
        ]
    return " ".join(sentences)


def _caption(comparison: Comparison, marked: bool) -> str:
    """A printed table travels without the command's notes, so its caption has those that change its meaning."""
    bold = ["The best is in bold."] if marked and len(comparison.contenders) > 1 else []
    rule = f"Judged is the share of the top ten with a grade: {comparison.rule}."
    return " ".join([legend(comparison, marked), *bold, rule, *comparison.caveats])


def shortened(name: str, most: int) -> str:
    """Cuts the middle out of a long name, since names often differ only at their ends."""
    tail = most // 4
    return name if len(name) <= most else f"{name[: most - tail - 3]}...{name[-tail:]}"


def _all_figures(comparison: Comparison) -> Table:
    """Returns plain numbers, for a program or a spreadsheet."""
    header = ["ranking", *(LABELS[key] for key in comparison.measures), f"sd of {LABELS[comparison.measure]}"]
    header += ["judged", "wins", "losses", "p"]
    for key in comparison.measures:
        header += [f"margin of {LABELS[key]}", f"randomisation p of {LABELS[key]}", f"Holm p of {LABELS[key]}"]
    rows = []
    for one in comparison.contenders:
        cells: list[object] = [one.name, *(_rounded(getattr(one.mean, key)) for key in comparison.measures)]
        cells += [_rounded(one.deviation), _rounded(one.mean.judged), one.wins, one.losses, _three_digits(one.p)]
        for key in comparison.measures:
            test = one.tests.get(key)
            cells.append(_rounded(one.margins[key]))
            cells += [_three_digits(test.p), _three_digits(test.corrected)] if test else [None, None]
        rows.append(["" if cell is None else cell for cell in cells])
    return header, rows


def _are_best(values: list[float]) -> list[bool]:
    """Values that are printed alike tie. Where all do, none is the best."""
    printed = [float(_fixed(value)) for value in values]
    return [value == max(printed) != min(printed) for value in printed]


def _mark(result: RankingResult, key: str) -> str:
    test = result.tests.get(key)
    if not (test and test.is_significant):
        return ""
    return "▲" if test.gain > 0 else "▼"


def _fixed(value: float | None) -> str:
    # Rounding twice keeps a mean such as 0.3125 from going up on one processor and down on another.
    return "" if value is None else f"{round(value, 10):.{DECIMALS}f}"


def _p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else _fixed(p)


def _rounded(value: float | None) -> float | None:
    return None if value is None else round(round(value, 10), _CSV_DECIMALS)


def _three_digits(p: float | None) -> float | None:
    return None if p is None else float(f"{p:.3g}")
