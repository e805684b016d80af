"""Reads catalogue files of any kind, and folders of them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from crosscut.base.errors import CrosscutError
from crosscut.base.strings import counted, printable
from crosscut.base.text_files import read_bytes, read_text
from crosscut.base.wording import listed
from crosscut.formats.metadata import yt_dlp
from crosscut.formats.metadata.columns import SheetReader
from crosscut.formats.metadata.pbcore import read_pbcore
from crosscut.formats.metadata.records import NotCatalogueError, Record
from crosscut.formats.metadata.sheets import WORKBOOK_SUFFIXES, text_rows, workbook_sheets
from crosscut.formats.metadata.values import AmbiguousValueError, Conventions, make_plain

_LOOKED_FOR_IN_FOLDERS = (*WORKBOOK_SUFFIXES, ".csv", ".tsv", ".xml", ".pbcore", yt_dlp.SUFFIX)


class CatalogueReader:
    """Reads the files of one import. `notes` collects what the user should know about how they were read."""

    def __init__(self, sheets: SheetReader, conventions: Conventions) -> None:
        self._sheets, self._conventions = sheets, conventions
        self.notes: list[str] = []

    def read(self, paths: Iterable[Path]) -> list[Record]:
        return [record for path in paths for record in (self._folder(path) if path.is_dir() else self._file(path))]

    def _folder(self, folder: Path) -> list[Record]:
        records, passed_over = list[Record](), defaultdict[str, list[str]](list)
        for path in _files_in(folder):
            try:
                records += self._file(path)
            except NotCatalogueError as error:
                passed_over[str(error.__cause__).partition(":")[0]].append(path.name)
        for reason, names in passed_over.items():
            self.notes.append(f"passed over {counted(len(names), 'file')} ({reason}): {listed(names)}")
        if not records:
            raise CrosscutError(f"{printable(folder)} has no spreadsheet, .info.json or PBCore file about these videos")
        return records

    def _file(self, path: Path) -> list[Record]:
        notes: list[str] = []
        try:
            records = (
                self._workbook(path, notes) if path.suffix.lower() in WORKBOOK_SUFFIXES else self._text(path, notes)
            )
        except AmbiguousValueError as error:
            raise CrosscutError(printable(str(error))) from error
        except CrosscutError as error:
            kind = NotCatalogueError if isinstance(error, NotCatalogueError) else CrosscutError
            raise kind(printable(f"{path}: {error}")) from error
        self.notes += [f"{path}: {note}" for note in notes]
        return records

    def _text(self, path: Path, notes: list[str]) -> list[Record]:
        text = read_text(path, notes=notes)
        start, usual_decimal = text.lstrip()[:1], None
        if start == "<":
            records = read_pbcore(text, path)
        elif start == "{" or path.suffix.lower() == ".json":
            records = yt_dlp.read_info_json(text, path)
        else:
            rows, separator = text_rows(text, self._sheets.names_video)
            records = self._sheets.records(rows, str(path), "line", notes)
            # Spreadsheets separate cells with semicolons where the comma is the decimal mark, but not only there.
            usual_decimal = None if separator == ";" else "point"
        notes += make_plain(records, self._conventions, usual_decimal)
        return records

    def _workbook(self, path: Path, notes: list[str]) -> list[Record]:
        """Reads every sheet that names videos."""
        sheets = {name: rows for name, rows in workbook_sheets(read_bytes(path)).items() if rows}
        records, refusals = list[Record](), dict[str, NotCatalogueError]()
        for name, rows in sheets.items():
            own_notes: list[str] = []
            try:
                own = self._sheets.records(rows, f"{path}, {name}" if len(sheets) > 1 else str(path), "row", own_notes)
            except NotCatalogueError as error:
                refusals[name] = error
                continue
            except CrosscutError as error:
                raise CrosscutError(f"the sheet {name}: {error}") from error
            own_notes += make_plain(own, self._conventions, "point")
            notes += [f"{name}: {note}" for note in own_notes] if len(sheets) > 1 else own_notes
            records += own
        if not records:
            raise next(iter(refusals.values()), NotCatalogueError("is empty"))
        notes += [f"passed over the sheet {name}: {error}" for name, error in refusals.items()]
        return records


def _files_in(folder: Path) -> Iterator[Path]:
    """Hidden files are left out, and so are the lock files that Excel keeps beside an open workbook."""
    for path in sorted(folder.rglob("*")):
        is_hidden = any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)
        if path.name.lower().endswith(_LOOKED_FOR_IN_FOLDERS) and not is_hidden and path.is_file():
            yield path
