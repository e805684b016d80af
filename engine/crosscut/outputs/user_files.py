"""Tells the catalogues, tables and vectors that people bring from the files that Crosscut itself exports."""

import codecs
import gzip
import re
import zlib
from pathlib import Path

from crosscut.base.errors import CrosscutError
from crosscut.base.text_files import read_text
from crosscut.formats.metadata.columns import is_usual_heading
from crosscut.formats.metadata.sheets import WORKBOOK_SUFFIXES, sample_rows
from crosscut.formats.metadata.yt_dlp import SUFFIX as INFO_SUFFIX
from crosscut.formats.metadata.yt_dlp import read_info_json

_HEAD_BYTES = 2**16
# How each CSV file of Crosscut's begins. It quotes every heading, so one that was edited in a spreadsheet differs.
_EXPORTED_OPENINGS = (
    '"video","start","end","text",',  # mentions and segments
    '"video","mentions"',
    '"bin","number","name","video",',  # a paper log
    '"anchor","',  # links, and a comparison by query
    '"topic","query","rank",',
    '"rank","score","video",',
    '"ranking","',  # a comparison
    '"a_video","a_start",',  # reused footage
)
_TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".psv", ".txt", ".dat", ".xls", "")  # some systems name text .xls
_ROW_ARRAYS = {"label", "video", "start", "end", "text"}
_EXPORTED_ARRAYS = ({"embedding"}, {"speech", "visual"}, {"speech", "visual", "speech_shared"})
_JSON_START = re.compile(r'\s*(?:\{\s*["}]|\[\s*[\[\]{"])')
_PBCORE_RECORD = re.compile(r"<(?:\w+:)?pbcore(?:Description|Instantiation|Collection)", re.IGNORECASE)
_MOST_WORDS_IN_HEADING = 6


def kind_of_user_file(path: Path) -> str | None:
    """Return what the file is, such as "a workbook", if it holds such data and is not an export."""
    text, suffix = _head(path), Path(path.name.lower().removesuffix(".gz")).suffix
    if "\0" in text:
        if suffix in WORKBOOK_SUFFIXES:
            return "a workbook"
        return "a file of your own vectors or labels" if _has_own_arrays(path) else None
    if text.lstrip().startswith("<"):
        return "a PBCore catalogue" if _PBCORE_RECORD.search(text) else None
    if _JSON_START.match(text):
        return "yt-dlp's description of a video" if _is_info_json(path, text) else None
    if suffix in _TABLE_SUFFIXES and not text.startswith(_EXPORTED_OPENINGS) and _is_table(text, suffix):
        return "a table of your own"
    return None


def _head(path: Path) -> str:
    """Only the separators and the layout matter, so letters that cannot be decoded do no harm."""
    try:
        with gzip.open(path) as unpacked:
            data = unpacked.read(_HEAD_BYTES)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        with path.open("rb") as file:
            data = file.read(_HEAD_BYTES)
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return data.decode("utf-16" if is_wide else "utf-8-sig", errors="replace").replace("\r", "\n")


def _has_own_arrays(path: Path) -> bool:
    """Features that have just the arrays of an export cannot be told from one."""
    from crosscut.formats.features import array_names

    try:
        return array_names(path) - _ROW_ARRAYS not in _EXPORTED_ARRAYS
    except CrosscutError:
        return False


def _is_info_json(path: Path, head: str) -> bool:
    if '"title"' not in head and not path.name.lower().endswith(INFO_SUFFIX):
        return False
    try:
        return bool(read_info_json(read_text(path), path))
    except CrosscutError:
        return '"extractor"' in head  # a playlist's file, or a damaged one


def _is_table(text: str, suffix: str) -> bool:
    """Runs, qrels and edit lists can have a stray separator, and any of them can have been given any name."""
    lines = [line for line in text.rpartition("\n")[0].split("\n") if line]
    if lines and all(re.fullmatch(r"\S+\t[^\t]+", line) for line in lines):  # exported topics, unless it has headings
        return any(map(is_usual_heading, lines[0].split("\t")))
    rows = sample_rows(text)
    split = [cells for cells in rows if len(cells) > 1]
    if not split or 2 * len(split) < len(rows):
        return False
    return suffix in (".csv", ".tsv") or any(2 * sum(map(_could_be_heading, cells)) > len(cells) for cells in split)


def _could_be_heading(cell: str) -> bool:
    return 0 < len(cell.split()) <= _MOST_WORDS_IN_HEADING and not re.search(r"[\d=]", cell)
