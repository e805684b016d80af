"""A table as CSV, Markdown or LaTeX, in which text stays text."""

import csv
import io
import re
from collections.abc import Sequence
from typing import Literal

from crosscut.base.strings import printable

# A spreadsheet runs what starts like a formula, and rewrites what looks like a number, a date or a truth value.
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_REINTERPRETED = re.compile(
    rf"\s*(?:[=+\-@＝＋－＠'].*|true|false|(?=.*\d)(?:[\d\s.,:/%$€£()+\-et]|[ap]m|{_MONTH})+)", re.IGNORECASE
)
_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "±": r"$\pm$"}
_LATEX |= {c: f"\\{c}" for c in "&%$#_{}"} | {c: f"${c}$" for c in "<>|"} | {"[": "{[}", "]": "{]}"}


def formatted(
    header: Sequence[str], rows: Sequence[Sequence[object]], style: Literal["csv", "markdown", "latex"]
) -> str:
    if style == "csv":
        buffer = io.StringIO()
        writer = csv.writer(buffer, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
        writer.writerows([_for_spreadsheet(cell) for cell in row] for row in (header, *rows))
        return buffer.getvalue()
    table = [[printable(str(cell)) for cell in row] for row in (header, *rows)]
    if style == "markdown":
        lines = ["| " + " | ".join(re.sub(r"([\\|*_`<>\[\]&~])", r"\\\1", c) for c in row) + " |" for row in table]
        return "\n".join([lines[0], "|" + "---|" * len(header), *lines[1:], ""])
    lines = [" & ".join(cell.translate(str.maketrans(_LATEX)) for cell in row) + r" \\" for row in table]
    opening = r"\begin{tabular}{l" + "r" * (len(header) - 1) + "}"
    return "\n".join([opening, r"\hline", lines[0], r"\hline", *lines[1:], r"\hline", r"\end{tabular}", ""])


def _for_spreadsheet(cell: object) -> object:
    if not isinstance(cell, str):
        return cell
    text = printable(cell)
    return "'" + text if _REINTERPRETED.fullmatch(text) else text
