"""The table in a file: its header row, and columns picked from it by name."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import compress, islice
from operator import itemgetter
from pathlib import Path
from typing import Any

from python_calamine import CellError

from ..cells import naming
from ..cells.values import ErrorValue, Kind, fold, label, read
from ..errors import FileError, InputError, quote, shorten
from .sheets import Grid, Unknown, grids
from .spelling import Spelling, marks_in

_TOP = 100  # rows in which to look for the header


def _refuse_unknown(cells: Sequence[Any]) -> None:
    for cell in cells:
        if isinstance(cell, Unknown):
            raise FileError(f"{cell.reason} Open and save the file in a spreadsheet program, to store its values.")


def _name(cell: Any) -> str:
    if isinstance(cell, Unknown):
        return ""
    if isinstance(cell, CellError):
        return cell.value
    return " ".join(cell.split()) if isinstance(cell, str) and not label(cell) else label(cell)


def _header_naming(grid: Grid, y: str) -> int | None:
    """The fullest of the top rows that have y's name. A title may have it too."""
    rows = {row: names for row, cells in enumerate(grid.rows[:_TOP]) if (names := [_name(c) for c in cells if c])}
    holding = [row for row, names in rows.items() if len(names) > 1 and fold(y) in map(fold, names)]
    if read(y).number < 1000:
        return None  # a position
    return max(holding, key=lambda row: len(rows[row]), default=None)


def _first_full(grid: Grid) -> int:
    counts = [sum(bool(_name(cell)) for cell in cells) for cells in grid.rows[:_TOP]]
    return next((row for row, count in enumerate(counts) if count > max(counts) / 2), 0)


class FileTable:
    def __init__(
        self,
        path: Path,
        y: str,
        sheet: str | None = None,
        headers: bool | None = None,
        delimiter: str | None = None,
        decimal: str | None = None,
        dates: str | None = None,
        missing: Sequence[str] = (),
    ) -> None:
        """Without `sheet`, the table is on the first sheet that has a column named `y`."""
        grid, header = None, None
        for candidate in grids(path, sheet, delimiter):
            header = None if headers is False else _header_naming(candidate, y)
            if header is not None or (grid is None and candidate.rows):
                grid = candidate
            if header is not None:
                break
        if grid is None:
            raise FileError(f"{path} holds no data{f' on {quote(sheet)}' if sheet else ''}. Check the file.")
        self.path, self.grid = path, grid
        self.source = path.name + (f", sheet {grid.sheet}" if grid.sheet else "")
        top = _first_full(grid) if header is None else header
        cells = grid.rows[top]
        _refuse_unknown(cells)
        if headers is None:
            wordy = [read(_name(cell)).kind is Kind.TEXT for cell in cells if _name(cell)]
            headers = header is not None or 2 * sum(wordy) > len(wordy)
        self.names = [_name(cell) if headers else f"X{i}" for i, cell in enumerate(cells, 1)]
        if grid.delimiter and len(cells) < 2:
            raise FileError(f"{path} reads as one column. Add --delimiter with the mark between its columns.")
        self.start = top + headers
        self._gather()
        texts = (cell for row in self.rows[:2000] for cell in row if isinstance(cell, str))
        self._spelling = Spelling(decimal, dates, grid.delimiter, cache(lambda: marks_in(texts)))
        self._missing = {fold(text) for text in missing}

    def _gather(self) -> None:
        """Keep the rows with anything in them, each as wide as the header."""
        grid, width = self.grid, len(self.names)
        for (first, column), (last, _) in grid.merged:
            # A label merged down several rows belongs to each of them.
            if first >= self.start and first < len(grid.rows) and column < width:
                for cells in grid.rows[first + 1 : last + 1]:
                    cells[column] = grid.rows[first][column]
        rows = grid.rows[self.start :]
        numbers = (grid.numbers or range(1, len(grid.rows) + 1))[self.start :]
        if grid.delimiter:
            filled = [bool("".join(row).strip()) for row in rows]
        else:
            filled = [row.count(None) < width for row in rows]
        self.rows, self.numbers = list(compress(rows, filled)), list(compress(numbers, filled))
        if not self.rows:
            raise FileError(f"{self.source} has no rows below its header. Check the file.")
        for number, row in zip(self.numbers, self.rows) if grid.delimiter else ():
            if len(row) > width and "".join(row[width:]).strip():
                raise FileError(
                    f"Row {number} of {self.path} has {len(row)} cells but the header has {width}. "
                    f"Put quotation marks around values that hold {quote(grid.delimiter)}, or add --delimiter."
                )
            row += [""] * (width - len(row))

    def find(self, lists: Iterable[str]) -> list[int]:
        found = list(naming.columns(list(lists), self.names))
        for name in (self.names[column] for column in found):
            if not name:
                raise InputError(f"That column of {self.source} has no header. Give it one.")
            if sum(fold(other) == fold(name) for other in self.names) > 1:
                raise InputError(f"{self.source} has several columns named {quote(name)}. Rename one.")
        return found

    def others(self, used: Sequence[int]) -> list[int]:
        """The remaining named columns. One without a name is a row number, as pandas and R write it."""
        return self.find(name for column, name in enumerate(self.names) if name and column not in used)

    def column(self, index: int, labels: bool = False) -> Sequence[Any]:
        """A column's values. With `labels` they are only names, so an ambiguous spelling is left as it is."""
        cells = list(map(itemgetter(index), self.rows))
        if {CellError, Unknown} & set(map(type, cells)):
            _refuse_unknown(cells)
            cells = [ErrorValue(cell.value) if isinstance(cell, CellError) else cell for cell in cells]
        if self._missing:
            cells = ["" if type(cell) is str and fold(cell) in self._missing else cell for cell in cells]
        try:
            values = self._spelling.convert(cells, self.names[index], lambda row: f"Row {self.numbers[row]}")
        except InputError:
            if labels:
                return cells
            raise
        if not labels and str in set(map(type, values)):
            self._check_markers(values, index)
        return values

    def _check_markers(self, values: Sequence[Any], index: int) -> None:
        """NA among text is a level, such as North America, unless the same file also writes it for a gap."""
        markers = {cell for cell in set(values) if type(cell) is str and read(cell).kind is Kind.MARKER}
        for other in range(len(self.names)) if markers else ():
            cells = set(map(itemgetter(other), self.rows)) if other != index else set()
            kinds = [read(cell).kind for cell in islice(cells - markers, 100)]
            if cells & markers and Kind.NUMBER in kinds and Kind.TEXT not in kinds:
                marker, name = min(cells & markers), self.names[index]
                raise InputError(
                    f"{quote(marker)} marks gaps in {shorten(self.names[other])}, but in {shorten(name)} it could be "
                    f"a level. If it is a gap there too add --missing {quote(marker)}; "
                    f"if not, --categorical {quote(name)}."
                )
