"""Ranges as hosts pass them, and their conversion to numbers without a Python step per cell."""

from __future__ import annotations

import struct
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count
from types import NoneType
from typing import Any, NamedTuple

import numpy as np

from .. import limits
from ..core.wide import Array
from ..errors import InputError
from .values import ERROR_CODES, Kind, Reading, read

_CHUNK_CELLS = 8192  # few enough to stay in cache from one step to the next


@dataclass(slots=True)
class Range:
    """An argument as rows of cells. `rows` is a list or tuple of rows, or a 2-D array of floats."""

    label: str
    rows: Any
    names: Sequence[str] | None = None  # from a data frame; then no row is a header
    flat: bool = False  # given as one list, so neither a row nor a column
    categorical: bool = False
    trusted: bool = False  # taken to have no gaps, by a caller who will try again if it has

    @property
    def width(self) -> int:
        return len(self.rows[0])

    def transposed(self) -> Range:
        if isinstance(self.rows, np.ndarray):
            return replace(self, rows=self.rows.T)
        self.check_rectangular(self.rows)
        return replace(self, rows=list(zip(*self.rows)))

    def check_rectangular(self, rows: Sequence[Any]) -> None:
        if isinstance(rows, np.ndarray):
            return
        if not all(issubclass(kind, list | tuple) for kind in set(map(type, rows))) or (
            not set(map(len, rows)) <= {self.width}
        ):
            raise InputError(f"The rows of {self.label} differ in length. Pass a rectangle of cells.")

    def flattened(self, rows: Sequence[Any]) -> list[Any]:
        flat: list[Any] = []
        try:
            deque(map(flat.extend, rows), maxlen=0)
            ragged = list(map(len, rows)).count(self.width) != len(rows)
        except TypeError:
            ragged = True
        if ragged:
            self.check_rectangular(rows)
        return flat

    def filled_height(self, least: int = 0, empty: Callable[[Any], bool] | None = None) -> int:
        """The height without trailing blank rows, but no less than `least`."""
        rows, end = self.rows, len(self.rows)
        if isinstance(rows, np.ndarray):
            return end
        step = 1
        while end > least:
            last = rows[end - 1]
            if not isinstance(last, list | tuple) or not all(map(empty or _is_empty, last)):
                break
            # A whole-column reference ends in a million equal rows: compare them in bulk.
            step = min(step, end - least)
            if rows[end - step : end].count(last) == step:
                end -= step
                step *= 4
            else:
                step = max(step // 16, 1)
        return end


def _is_empty(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def as_range(value: Any, label: str) -> Range:
    if isinstance(value, Range):
        return value
    if isinstance(value, np.ndarray):
        if value.ndim > 2 or not value.size:
            raise InputError(f"{label} has the shape {value.shape}. Pass one or more rows of columns.")
        grid = value if value.ndim == 2 else value.reshape(-1, 1)
        if grid.dtype.kind in "mM":
            start = np.datetime64("1899-12-30") if grid.dtype.kind == "M" else np.timedelta64(0)
            grid = (grid.astype(grid.dtype.kind + "8[us]") - start) / np.timedelta64(1, "D")
        rows = grid.astype(float, copy=False) if grid.dtype.kind in "fiub" else grid.tolist()
        return Range(label, rows, flat=value.ndim < 2)
    if not isinstance(value, list | tuple):
        return Range(label, [[value]])
    if value and not isinstance(value[0], list | tuple):
        return Range(label, list(zip(value)), flat=True)
    if not value or not value[0]:
        raise InputError(f"{label} has no cells. Select the data.")
    return Range(label, value)


def as_ranges(value: Any, name: str) -> list[Range]:
    """A data frame comes as several ranges."""
    if isinstance(value, list) and value and isinstance(value[0], Range):
        return value
    return [as_range(value, name)]


def realigned(args: Sequence[Any], heights: Sequence[int]) -> list[Any]:
    """Bring whole columns, each cut by its host to its own sheet's used rows, to one height again.

    `heights` has each one's full height, and 0 for other arguments. An array computed from a whole column,
    such as C:C="East", comes uncut and ends in blanks or FALSE.
    """
    full = {i: height or len(arg) for i, (arg, height) in enumerate(zip(args, heights)) if height or _is_tall(arg)}
    sources = {i: as_range(args[i], "") for i in full}
    used = max(
        (source.filled_height(1, lambda c: c is False or _is_empty(c)) for source in sources.values()), default=0
    )
    out = list(args)
    for i, source in sources.items():
        height = used + full[i] - min(full.values())  # so that ranges of unequal height stay so
        out[i] = [*source.rows[:height], *[(None,) * source.width] * (height - len(source.rows))]
    return out


def _is_tall(value: Any) -> bool:
    return isinstance(value, list | tuple) and len(value) > 1_048_000


class Words(NamedTuple):
    """The cells that are neither numbers nor blank, in row order."""

    rows: Array
    columns: Array
    codes: Array  # into `readings`
    kinds: Array
    readings: list[Reading]

    def where(self, chosen: Array) -> Words:
        return Words(self.rows[chosen], self.columns[chosen], self.codes[chosen], self.kinds[chosen], self.readings)


class Scan(NamedTuple):
    numbers: Array  # NaN where the cell is no number
    words: Words | None = None
    complete: bool = False  # every cell is a number


def scan(source: Range, start: int, stop: int) -> Scan:
    """Rows start to stop of a range."""
    rows, width = source.rows[start:stop], source.width
    limits.check_cells(len(rows), width, source.label)
    if isinstance(rows, np.ndarray):
        if source.trusted or _squares(rows) < np.inf:
            return Scan(rows, None, True)
        places = np.flatnonzero(np.isinf(rows))
        return _with_readings(rows.copy() if len(places) else rows, places, [np.inf] * len(places))

    numbers = np.empty((len(rows), width))
    step = max(1, _CHUNK_CELLS // width)
    found = [np.empty(0, np.intp)]
    cells: list[Any] = []
    for first in range(0, len(rows), step):
        flat = source.flattened(rows[first : first + step])
        places, odd = _convert(flat, numbers[first : first + step].reshape(-1), source.label)
        if odd:
            found.append(np.add(places, first * width))
            cells += odd
    squares = _squares(numbers)
    if not cells and squares < ERROR_CODES.stop**2:
        return Scan(numbers, None, True)
    if not squares < ERROR_CODES.stop**2:
        # Infinities, and errors that came as COM's integers.
        far = np.flatnonzero((numbers < ERROR_CODES.stop) | (numbers == np.inf))
        values = numbers.take(far)
        found.append(far[(values >= ERROR_CODES.start) | (values == -np.inf)])
        cells += [rows[place // width][place % width] for place in found[-1].tolist()]
    places = np.concatenate(found)
    try:
        return _with_readings(numbers, places, cells)
    except TypeError:
        raise InputError(f"{source.label} holds a list inside a cell. Pass rows of single values.") from None


def _squares(numbers: Array) -> float:
    """One fast pass that shows up any NaN, infinity or huge value."""
    if not numbers.flags.forc:
        return float(np.einsum("ij,ij", numbers, numbers))
    flat = numbers.ravel("K")
    return float(np.vdot(flat, flat))


def _convert(flat: list[Any], out: Array, label: str) -> tuple[Any, list[Any]]:
    """Fill `out` by the fastest route that the cells allow. Gives those that still need reading, and where."""
    glance = list(map(type, flat[::29]))
    if NoneType not in glance and str not in glance:
        with suppress(struct.error, OverflowError):
            out[:] = np.frombuffer(struct.Struct(f"{len(flat)}d").pack(*flat))
            return (), []
    with suppress(TypeError, ValueError, ArithmeticError):
        sum(filter(None, flat), 0.0)  # fails on text, which numpy would parse by rules of its own
        out[:] = np.fromiter(flat, float, len(flat))  # None becomes NaN
        return (), []
    places = [place for place, cell in enumerate(flat) if type(cell) is not float and type(cell) is not int]
    odd = [flat[place] for place in places]
    for place in places:
        flat[place] = 0.0
    try:
        out[:] = np.frombuffer(struct.Struct(f"{len(flat)}d").pack(*flat))
    except (struct.error, OverflowError):
        raise InputError(f"{label} holds a number beyond 1E+308. Rescale it.") from None
    return places, odd


def _with_readings(numbers: Array, places: Array, cells: list[Any]) -> Scan:
    """Put in the cells that need reading. Each distinct one is read once."""
    if not cells:
        return Scan(numbers)
    distinct: dict[Any, int] = defaultdict(count().__next__)
    codes = np.fromiter(map(distinct.__getitem__, cells), np.intp, len(cells))
    readings = [read(cell) for cell in distinct]
    numbers.put(places, np.array([reading.number for reading in readings])[codes])
    kinds = np.array([reading.kind for reading in readings], np.int8)[codes]
    wordy = np.flatnonzero(kinds > Kind.BLANK)
    if not len(wordy):
        return Scan(numbers)
    wordy = wordy[np.argsort(places[wordy], kind="stable")]
    rows, columns = np.divmod(places[wordy], numbers.shape[1])
    return Scan(numbers, Words(rows, columns, codes[wordy], kinds[wordy], readings))
