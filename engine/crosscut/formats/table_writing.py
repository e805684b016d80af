"""Writes a table as CSV, Markdown or LaTeX, escaping text so that it is not taken for a formula or for markup."""

import csv
import io
import re
from collections.abc import Sequence
from typing import Literal

from crosscut.base.strings import printable
from crosscut.domain.timecode import is_timecode

# A spreadsheet runs what starts like a formula, and rewrites what looks like a number, a date or a Boolean.
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_REINTERPRETED = re.compile(
    rf"\s*(?:[=+\-@＝＋－＠'].*|true|false|(?=.*\d)(?:[\d\s.,:/%$€£()+\-et]|[ap]m|{_MONTH})+)", re.IGNORECASE
)
_MARKDOWN_SPECIAL = re.compile(r"([\\|*_`<>\[\]&~])")
_LATEX_ESCAPES = str.maketrans(
    {
        **{character: f"\\{character}" for character in "&%$#_{}"},
        **{character: f"${character}$" for character in "<>|"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "±": r"$\pm$",
        "[": "{[}",
        "]": "{]}",
    }
)

Rows = Sequence[Sequence[object]]


def formatted(header: Sequence[str], rows: Rows, style: Literal["csv", "markdown", "latex"]) -> str:
    """Return the table as text in the given style."""
    if style == "csv":
        return _csv(header, rows)
    if style == "markdown":
        return _markdown(header, rows)
    return _latex(header, rows)


def _csv(header: Sequence[str], rows: Rows) -> str:
    buffer = io.StringIO()
    writer = csv.writer(buffer, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerows([_for_spreadsheet(cell) for cell in row] for row in (header, *rows))
    return buffer.getvalue()


def _markdown(header: Sequence[str], rows: Rows) -> str:
    def line(row: Sequence[object]) -> str:
        cells = [_MARKDOWN_SPECIAL.sub(r"\\\1", printable(str(cell))) for cell in row]
        return "| " + " | ".join(cells) + " |"

    return "\n".join([line(header), "|" + "---|" * len(header), *map(line, rows), ""])


def _latex(header: Sequence[str], rows: Rows) -> str:
    def line(row: Sequence[object]) -> str:
        cells = [printable(str(cell)).translate(_LATEX_ESCAPES) for cell in row]
        return " & ".join(cells) + r" \\"

    opening = r"\begin{tabular}{l" + "r" * (len(header) - 1) + "}"
    return "\n".join([opening, r"\hline", line(header), r"\hline", *map(line, rows), r"\hline", r"\end{tabular}", ""])


def _for_spreadsheet(cell: object) -> object:
    """Put an apostrophe before any text that a spreadsheet would not keep as text. It keeps a timecode."""
    if not isinstance(cell, str):
        return cell
    text = printable(cell)
    return "'" + text if _REINTERPRETED.fullmatch(text) and not is_timecode(text) else text
