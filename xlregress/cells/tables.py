"""Results as rectangles of plain values: "" for an empty cell, and #N/A for an undefined figure."""

from __future__ import annotations

import math
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np

from ..core.wide import Array
from .layout import Layout
from .values import NA

Cell: TypeAlias = float | int | str | bool
Table: TypeAlias = list[list[Cell]]
LONGEST = 255  # Excel turns a whole array to #VALUE! if one text in it is longer


def cell(value: Any) -> Cell:
    if isinstance(value, str):
        return value if len(value) <= LONGEST else value[: LONGEST - 1] + "…"
    if isinstance(value, int | np.integer):
        return value if isinstance(value, bool) else int(value)
    return float(value) + 0.0 if math.isfinite(value) else NA


def numbers(values: Array, gap: str = NA) -> Table:
    undefined = ~np.isfinite(values)
    if not undefined.any():
        return values.tolist()
    cells = values.astype(object)
    cells[undefined] = gap
    return cells.tolist()


def rectangle(rows: Iterable[Sequence[Any]]) -> Table:
    table = [[cell(value) for value in row] for row in rows]
    width = max(map(len, table))
    return [row + [""] * (width - len(row)) for row in table]


def labelled(header: Sequence[str] | None, names: Sequence[Any], body: Table, labels: bool) -> Table:
    """A body with its header row and its column of names, unless labels are turned off."""
    if not labels:
        return body
    rows = [[cell(name), *row] for name, row in zip(names, body)]
    return rows if header is None else [[cell(name) for name in header], *rows]


def sentences(texts: Iterable[str]) -> list[str]:
    """Each text in a cell of its own, running on into further cells rather than being cut."""
    return [line for text in texts for line in textwrap.wrap(text, LONGEST, break_on_hyphens=False)]


def spread(values: Array, rows: Array | None, size: int) -> Array:
    """Put the values of some rows back in their places, with NaN in the others."""
    if rows is None:
        return values
    out = np.full((size, *values.shape[1:]), np.nan)
    out[rows] = values
    return out


def aligned(layout: Layout, header: Sequence[str], body: Table, labels: bool) -> Table:
    """One row per input row, so that the result sits beside the data."""
    width = len(header)
    table = body + [[""] * width for _ in range(layout.height - layout.stop)]
    if layout.header is not None and labels:
        above: Table = [[""] * width for _ in range(layout.header)]
        table[:0] = [*above, [cell(name) for name in header]]
    table = table or [[""] * width]
    return [list(line) for line in zip(*table)] if layout.transposed else table
