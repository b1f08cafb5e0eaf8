"""Columns made from other columns, in which a gap stays a gap."""

from dataclasses import replace
from typing import Any

import numpy as np

from .. import limits
from ..cells import naming, tables
from ..cells.columns import read_columns
from ..cells.grid import Range, as_range
from ..cells.layout import Layout, locate, orient
from ..cells.options import Options
from ..cells.tables import Table
from ..errors import InputError, ModelError
from .declare import Argument, declare
from .example import Example, Ref


def _locate(value: Any, name: str, options: Options) -> tuple[Range, Layout]:
    transposed, (source,) = orient(as_range(value, name), [])
    layout = locate([], [source], options.headers, transposed)
    if not layout.size:
        raise InputError(f"{name} holds no data. Select the cells with the values.")
    return source, layout


@declare(
    Argument("categories", "One or more columns of category labels, as text or numbers."),
    options=("base", "all", "headers", "labels"),
    lone="base",
    example=Example("homes", Ref("D1:D11"), "C"),
)
def ols_dummies(categories: Any, options: Options) -> Table:
    """A 0/1 column for each level but the base, beside the data. A blank stays blank.

    The other functions code categories by themselves; this one shows the coding, or feeds LINEST.
    """
    if options.all and options.base:
        raise InputError('"all" keeps every level, so there is no base. Keep one of the two.')
    source, layout = _locate(categories, "categories", options)
    names = layout.names([source], "X")
    codes, levels = read_columns([replace(source, categorical=True)], names, layout, text=True).take(None, layout)
    bases = naming.bases(options.base, names, levels)
    header, blocks = [], []
    for column, own in levels.items():
        naming.check_level_count(names[column], own)
        shown = [level for level in range(len(own.keys)) if options.all or level != bases.get(column, 0)]
        labels = own.labels
        header += [f"{names[column]}[{labels[level]}]" for level in shown]
        limits.check_cells(layout.height, len(header), "The dummies")
        block = (codes[:, [column]] == shown).astype(int).astype(object)
        block[np.isnan(codes[:, column])] = ""
        blocks.append(block)
    if not header:
        raise ModelError('categories has no level besides the base. Add "all", TRUE, or select more rows.')
    return tables.aligned(layout, header, np.hstack(blocks).tolist(), options.labels)
