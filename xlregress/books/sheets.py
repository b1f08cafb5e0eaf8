"""The cells of a CSV file or of a workbook's sheets."""

from __future__ import annotations

import csv
import io
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from .. import limits
from ..cells.options import position
from ..errors import FileError
from ..files import contents
from .package import LOCKED, Package, is_xlsx, refuse_encrypted

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # any bytes pass for the last, so it comes last
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


class Unknown(NamedTuple):
    """A formula that has no stored value and cannot be computed here. It must never pass for a blank."""

    reason: str


@dataclass
class Grid:
    """Rows from A1. In a workbook a blank is None and an error is a CellError; in a CSV file all is text."""

    rows: list[list[Any]]
    sheet: str | None = None
    delimiter: str = ""
    numbers: list[int] = field(default_factory=list)  # of lines, where a quoted cell spans several
    merged: list[tuple[tuple[int, int], tuple[int, int]]] = field(default_factory=list)


def grids(path: Path, sheet: str | None, delimiter: str | None = None) -> Iterator[Grid]:
    """The named sheet, or each visible one in turn."""
    data = contents(path)
    if not data.strip():
        raise FileError(f"{path} is empty. Save the data in it.")
    if data.startswith(_WORKBOOK_STARTS):
        yield from _workbook(data, path, sheet)
    elif path.suffix.lower() in _WORKBOOK_SUFFIXES:
        raise FileError(f"{path} is no workbook, despite its name. If it is text, rename it to end in .csv.")
    elif sheet is not None:
        raise FileError(f"{path} is a text file and has no sheets. Leave --sheet out.")
    else:
        yield _text(data, path, delimiter)


def _text(data: bytes, path: Path, delimiter: str | None) -> Grid:
    from charset_normalizer import from_bytes
    from clevercsv import Detector

    readings = from_bytes(data, cp_isolation=_ENCODINGS, threshold=math.inf)
    decoded = min(readings, key=lambda reading: _ENCODINGS.index(reading.encoding), default=None)
    text = "\0" if decoded is None else str(decoded)
    if "\0" in text:
        raise FileError(f"{path} is neither a workbook nor text in a known encoding. Save it as CSV UTF-8 or xlsx.")
    if delimiter is None:
        sample = "\n".join(text[:20_000].splitlines()[:100])
        dialect = Detector().detect(sample, delimiters=[",", ";", "\t", "|"])
        delimiter = (dialect and dialect.delimiter) or ","
    lines = max(text.count("\n"), text.count("\r"), 1)
    limits.check_cells(lines, text.count(delimiter) // lines + 1, str(path))
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True)
    rows: list[list[Any]] = []
    ends = [0]
    try:
        for row in reader:
            rows.append(row)
            ends.append(reader.line_num)
    except csv.Error as error:
        raise FileError(
            f"Line {ends[-1] + 1} of {path} is not valid CSV ({error}). Check its quotation marks."
        ) from None
    return Grid(rows, None, delimiter, [end + 1 for end in ends[:-1]])


def _workbook(data: bytes, path: Path, wanted: str | None) -> Iterator[Grid]:
    try:
        refuse_encrypted(data, path)
        package = Package(data, path) if is_xlsx(data) else None
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        names = [sheet.name for sheet in sheets if wanted or sheet.visible == SheetVisibleEnum.Visible]
        ods = b"opendocument.spreadsheet" in data[:200]
        for name in names if wanted is None else [names[position(wanted, names, "sheet")]]:
            if package is not None:
                package.check_size(name)
            sheet = book.get_sheet_by_name(name, load_merged_cells=not ods)
            rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True, empty_as_none=True)
            if package is not None and package.lacks_values(name):
                _compute(package, name, rows)
            yield Grid(rows, name, merged=[] if ods else sheet.merged_cell_ranges)
    except PasswordError:
        raise FileError(f"{path} {LOCKED}") from None
    except CalamineError as error:
        raise FileError(f"{path} is damaged or is no workbook ({error}). Save it again as xlsx or CSV.") from None


def _compute(package: Package, sheet: str, rows: list[list[Any]]) -> None:
    """Fill in the formulas that have no stored value, which every reader takes for blanks."""
    from .recalc.schedule import Calculation

    calculation = Calculation(package, only_missing=True)
    calculation.run(sheet)
    done = calculation.sheets[sheet]
    cells = {
        place: Unknown(task.failure) if task.failure else done.get(place)
        for task in done.tasks.values()
        for place in done.touched(task)
    }
    width = max([len(rows[0]) if rows else 0, *(column + 1 for _, column in cells)])
    height = max((row + 1 for row, _ in cells), default=0)
    limits.check_cells(height, width, f"Sheet {sheet}")
    rows += [[] for _ in range(len(rows), height)]
    for row in rows:
        row += [None] * (width - len(row))
    for (number, column), value in cells.items():
        rows[number][column] = value
