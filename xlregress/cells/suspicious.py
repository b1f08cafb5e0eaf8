"""Refusals of data that can be fitted but is almost surely a slip. The option "checks" turns them off."""

from collections.abc import Mapping

import numpy as np

from ..core.wide import Array
from ..errors import InputError, shorten
from .columns import Columns, Levels
from .layout import Layout
from .values import label

_OVERRIDE = 'or add "checks", FALSE.'


def _numeric(y: Columns, x: Columns) -> Array:
    return np.hstack([y.numbers, np.delete(x.numbers, list(x.categories), axis=1)])


def totals_row(y: Columns, x: Columns, last: int, layout: Layout) -> None:
    """`last` is the last row that would be fitted. It may be a row of means below the totals."""
    first = y.numbers[: last + 1, 0]
    total = float(np.add.reduce(first) if y.complete else np.nansum(first))
    for row, value in enumerate(first[:-4:-1].tolist()):
        row = last - row
        if row < 5 or value != value:
            continue
        total -= value
        if not (value and abs(total - value) <= 1e-6 * abs(value)):
            continue
        numbers = _numeric(y, x)
        sums = np.nansum(numbers[:row], axis=0)
        means = sums / np.maximum((~np.isnan(numbers[:row])).sum(axis=0), 1)
        if _matches(numbers[row], sums) and (row == last or _matches(numbers[last], means)):
            raise InputError(
                f"{layout.place(row)} equals the sums of the rows above it, so it looks like a row of totals. "
                f"Leave it out of the ranges, {_OVERRIDE}"
            )


def _matches(cells: Array, expected: Array) -> bool:
    return bool((np.isclose(cells, expected, rtol=1e-9, atol=1e-12) | np.isnan(cells)).all())


def year_header(y: Columns, x: Columns, row: int, layout: Layout) -> None:
    """`row` is the first row that would be fitted."""
    if not 1900 <= y.numbers[row, 0] <= 2100 or layout.size < row + 4:
        return
    numbers = _numeric(y, x)[row:]
    first, low, high = numbers[0], np.fmin.reduce(numbers[1:]), np.fmax.reduce(numbers[1:])
    far = np.maximum(first - high, low - first) > high - low
    if ((first >= 1900) & (first <= 2100) & (first == np.floor(first)) & far).all():
        raise InputError(
            f"{layout.place(row)} holds year-like numbers ({label(first[0])}) far from the rest. "
            'If they are names add "headers", TRUE; if they are data add "headers", FALSE.'
        )


def y_in_x(y: Array, x: Array, names: list[str], levels: Mapping[int, Levels]) -> None:
    start = y[0]
    for column, value in enumerate(x[0].tolist()):
        if value == start and column not in levels and len(y) > 2 and np.array_equal(x[:, column], y):
            raise InputError(
                f"{shorten(names[column])} in known_x is the same as known_y. "
                f"Leave that column out of known_x, {_OVERRIDE}"
            )


def identifiers(n: int, names: list[str], levels: Mapping[int, Levels]) -> None:
    for column, own in levels.items():
        if n >= 10 and len(own.keys) > 0.9 * n and own.textual:
            raise InputError(
                f"{shorten(names[column])} has {len(own.keys):,} different texts in {n:,} rows, so it looks "
                f"like a column of names. Leave it out of known_x, {_OVERRIDE}"
            )
