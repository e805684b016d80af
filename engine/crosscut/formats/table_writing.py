"""Writes a table as CSV, Markdown or LaTeX, escaping text so that it is not taken for a formula or for markup."""

import csv
import io
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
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
        "▲": r"$\uparrow$",
        "▼": r"$\downarrow$",
        '"': r"\texttt{\char34}",
        "[": "{[}",
        "]": "{]}",
    }
)
_PDFLATEX_CAN_SET = re.compile("[¡-ª®-º¼-ÏÑ-Ýß-ïñ-ýÿ-ăĆ-ďĒ-ėĚ-ĥĨ-ĭİ-ķĹ-ľŁ-ňŌ-ťŨ-űŴ-žȘ-ț‐-‖‘’“”†-•…€]")

Rows = Sequence[Sequence[object]]


@dataclass(frozen=True, slots=True)
class Score:
    """A cell with a measure as it is to be printed: its value, its margin of error, and a mark such as ▲."""

    value: str
    margin: str = ""
    is_best: bool = False
    mark: str = ""

    def __str__(self) -> str:
        return self.value + (f"±{self.margin}" if self.margin else "") + self.mark


def formatted(header: Sequence[str], rows: Rows, style: Literal["csv", "markdown", "latex"], caption: str = "") -> str:
    """Return the table as text in the given style. A CSV file has no caption."""
    if style == "csv":
        return _csv(header, rows)
    if style == "markdown":
        return _markdown(header, rows, caption)
    return _latex(header, rows, caption)


def _csv(header: Sequence[str], rows: Rows) -> str:
    buffer = io.StringIO()
    writer = csv.writer(buffer, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerows([_for_spreadsheet(cell) for cell in row] for row in (header, *rows))
    return buffer.getvalue()


def _markdown(header: Sequence[str], rows: Rows, caption: str) -> str:
    def line(row: Sequence[object]) -> str:
        return "| " + " | ".join(map(_markdown_cell, row)) + " |"

    lines = [line(header), "|" + "---|" * len(header), *map(line, rows)]
    if caption:
        lines += ["", _markdown_cell(caption)]
    return "\n".join([*lines, ""])


def _markdown_cell(cell: object) -> str:
    if not isinstance(cell, Score):
        return _MARKDOWN_SPECIAL.sub(r"\\\1", printable(str(cell)))
    value = f"**{cell.value}**" if cell.is_best else cell.value
    return " ".join(part for part in (value, cell.margin and f"± {cell.margin}", cell.mark) if part)


def _latex(header: Sequence[str], rows: Rows, caption: str) -> str:
    """It needs no package. With a caption, the table is a float."""

    def line(row: Sequence[object]) -> str:
        cells = " & ".join(map(_latex_cell, row))
        # After the previous row's line break, LaTeX would take a leading * for part of that command.
        return ("{}" if cells.startswith("*") else "") + cells + r" \\"

    opening = r"\begin{tabular}{@{}l" + "r" * (len(header) - 1) + "@{}}"
    lines = [opening, r"\hline", line(header), r"\hline", *map(line, rows), r"\hline", r"\end{tabular}"]
    if caption:
        settings = [
            r"\centering\footnotesize\setlength{\tabcolsep}{3pt}",
            rf"\caption{{{_latex_cell(caption)}}}\smallskip",
        ]
        lines = [r"\begin{table}", *settings, *lines, r"\end{table}"]
    return "\n".join([*lines, ""])


def _latex_cell(cell: object) -> str:
    if not isinstance(cell, Score):
        text = unicodedata.normalize("NFC", printable(str(cell))).translate(_LATEX_ESCAPES)
        return "".join(map(_for_pdflatex, text))
    value = rf"\textbf{{{cell.value}}}" if cell.is_best else cell.value
    margin = rf"{{\scriptsize$\pm${cell.margin}}}" if cell.margin else ""
    # The mark takes no width, so the digits of a column stay in line.
    return value + margin + (rf"\makebox[0pt][l]{{{_latex_cell(cell.mark)}}}" if cell.mark else "")


def _for_pdflatex(character: str) -> str:
    """A character that pdflatex cannot set without a package stops it, so there its code point is printed instead."""
    if character.isascii() or _PDFLATEX_CAN_SET.match(character):
        return character
    return rf"\ifdefined\Umathcode{{}}{character}\else{{[U+{ord(character):04X}]}}\fi{{}}"


def _for_spreadsheet(cell: object) -> object:
    """Put an apostrophe before any text that a spreadsheet would not keep as text. It keeps a timecode."""
    if not isinstance(cell, str):
        return cell
    text = printable(cell)
    return "'" + text if _REINTERPRETED.fullmatch(text) and not is_timecode(text) else text
