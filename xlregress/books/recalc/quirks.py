"""Where the engine and Excel part ways on a trusted function.

A mend takes the function's name and its arguments, with ranges as lists of rows and None for one left out. It
may change the arguments, refuse them, or return the result itself; None leaves the call to the engine.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import special

from ...cells.values import NA, ErrorValue, Kind, read
from ...errors import quote
from . import builtins
from .engine import Unsupported, as_text

Mend = Callable[[str, list[Any]], Any]
MENDS: dict[str, Mend] = {}
_VALUE, _NUM = ErrorValue("#VALUE!"), ErrorValue("#NUM!")


def _mends(names: str) -> Callable[[Mend], Mend]:
    def register(mend: Mend) -> Mend:
        MENDS.update(dict.fromkeys(names.split(), mend))
        return mend

    return register


def _cells(*values: Any) -> Iterator[Any]:
    for value in values:
        yield from (cell for row in value for cell in row) if isinstance(value, list) else [value]


def _not_numbers(*values: Any) -> ErrorValue | None:
    odd = [cell for cell in _cells(*values) if type(cell) is not float]
    return next((cell for cell in odd if isinstance(cell, ErrorValue)), _VALUE) if odd else None


def check_order(what: str, *values: Any) -> None:
    """Excel orders text by the rules of the user's language, which agree with the engine's on plain words."""
    for cell in _cells(*values):
        if type(cell) is str and not re.fullmatch(r"[A-Za-z0-9 ]*", cell):
            raise Unsupported(f"uses {what} to order the text {quote(cell)}, which depends on the locale")


@_mends(builtins.AGGREGATES)
def _lone_blank(name: str, args: list[Any]) -> None:
    """The engine counts a range of one blank cell as 0, and COUNT fails on an error outside a range."""
    for i, arg in enumerate(args):
        if isinstance(arg, ErrorValue) or (isinstance(arg, list) and len(arg) == len(arg[0]) == 1):
            args[i] = [[*_cells(arg), None]]


@_mends("SUMPRODUCT")
def _no_logicals(name: str, args: list[Any]) -> None:
    args[:] = [[[0.0 if type(cell) is bool else cell for cell in row] for row in arg] for arg in args]


@_mends("POWER")
def _zero_base(name: str, args: list[Any]) -> Any:
    base, exponent = (cell or 0.0 for cell in args)
    if base == 0 and type(exponent) is float and exponent <= 0:
        return ErrorValue("#DIV/0!") if exponent else _NUM
    return None


@_mends("UPPER LOWER")
def _beyond_ascii(name: str, args: list[Any]) -> Any:
    text = as_text(args[0])
    change = str.upper if name == "UPPER" else str.lower
    return text if isinstance(text, ErrorValue) else "".join(new if len(new := change(c)) == 1 else c for c in text)


@_mends("SEARCH")
def _plain_search(name: str, args: list[Any]) -> None:
    if not re.fullmatch(r"[ -)+->@-}]*", str(args[0])):
        raise Unsupported("uses SEARCH with wildcards or accented letters")


@_mends("TEXT")
def _known_format(name: str, args: list[Any]) -> None:
    if not re.fullmatch(r"(#,##)?0+(\.0+)?%?|yyyy(-mm(-dd)?)?|m{2,4}|d{3,4}", str(args[1])) or type(args[0]) is str:
        raise Unsupported(f"uses TEXT on text, or with the unchecked format {quote(args[1])}")


# The engine takes upper tails as 1 - cdf, which leaves no digits of a small p-value.
_TAILS: dict[str, Callable[..., Any]] = {
    "T.DIST.RT": lambda x, df: special.stdtr(df, -x),
    "T.DIST.2T": lambda x, df: 2 * special.stdtr(df, -x) if x >= 0 else np.nan,
    "CHISQ.DIST.RT": lambda x, df: special.chdtrc(df, x) if x >= 0 else np.nan,
    "F.DIST.RT": lambda x, df1, df2: special.fdtrc(df1, df2, x) if x >= 0 else np.nan,
    "T.INV": lambda p, df: special.stdtrit(df, p) * (p != 0.5),
    "T.INV.2T": lambda p, df: -special.stdtrit(df, p / 2) if p <= 1 else np.nan,
}


@_mends(" ".join(_TAILS))
def _tail(name: str, args: list[Any]) -> Any:
    args = [cell if isinstance(cell, str) else float(cell or 0) for cell in args]
    if any(type(cell) is str for cell in args):
        raise Unsupported(f"gives {name} text")
    if error := _not_numbers(*args):
        return error
    result = float(_TAILS[name](args[0], *map(int, args[1:]))) if min(args[1:]) >= 1 else np.nan
    return result if np.isfinite(result) else _NUM


@_mends("MMULT MINVERSE MDETERM")
def _matrix(name: str, args: list[Any]) -> Any:
    """The engine lacks these."""
    if error := _not_numbers(*args):
        return error
    first, last = np.array(args[0]), np.array(args[-1])
    if first.shape[1] != len(last):
        return _VALUE
    if name == "MINVERSE" and np.linalg.det(first) == 0:
        return _NUM
    result = first @ last if name == "MMULT" else np.linalg.inv(first) if name == "MINVERSE" else np.linalg.det(first)
    return result.tolist() if np.isfinite(result).all() else _NUM


@_mends("LINEST TREND")
def _clean_regression(name: str, args: list[Any]) -> Any:
    if error := _not_numbers(*(arg for arg in args if isinstance(arg, list))):
        return error
    if len(args) > 1 and args[1] is not None:
        x = np.array(args[1] if len(args[0]) > 1 else list(zip(*args[1])))
        x = np.c_[np.ones(len(x)), x]
        norms = np.linalg.norm(x, axis=0)
        if len(x) <= x.shape[1] or not norms.all() or np.linalg.cond(x / norms) > 1e3:
            raise Unsupported(f"uses {name} on ill-conditioned data, where the engine loses digits")
    return None


@_mends("HSTACK VSTACK")
def _pad(name: str, args: list[Any]) -> None:
    gap = [ErrorValue(NA)]
    if name == "HSTACK":
        args[:] = [arg + [gap * len(arg[0])] * (max(map(len, args)) - len(arg)) for arg in args]
    else:
        width = max(len(arg[0]) for arg in args)
        args[:] = [[row + gap * (width - len(row)) for row in arg] for arg in args]


@_mends("FILTER")
def _filter(name: str, args: list[Any]) -> Any:
    rows, keep = args[:2]
    odd = next((cell for cell in _cells(keep) if isinstance(cell, str)), None)
    if odd is not None:
        return odd if isinstance(odd, ErrorValue) else _VALUE
    if len(keep) == len(rows) and len(keep[0]) == 1:
        return None
    if len(keep) > 1 or len(keep[0]) != len(rows[0]):
        return _VALUE
    # The engine filters only rows.
    columns = [[cell for cell, kept in zip(row, keep[0]) if kept] for row in rows]
    return columns if columns[0] else [*args, ErrorValue("#CALC!")][2]


@_mends("UNIQUE")
def _one_spelling(name: str, args: list[Any]) -> None:
    """Excel ignores case here."""
    first: dict[str, str] = {}
    args[0] = [[first.setdefault(c.lower(), c) if type(c) is str else c for c in row] for row in args[0]]


@_mends("SORT")
def _sortable(name: str, args: list[Any]) -> None:
    across = len(args) > 3 and args[3]
    index = int(args[1] or 1) - 1 if len(args) > 1 and not isinstance(args[1], str) else 0
    keys = [] if across else [row[index] for row in args[0] if 0 <= index < len(row)]
    if set(map(type, keys)) not in ({float}, {str}):
        raise Unsupported("uses SORT by columns, or on a mix of numbers, text and blanks")
    check_order(name, [keys])


@_mends("TAKE")
def _all_rows(name: str, args: list[Any]) -> None:
    args[1] = float(len(args[0])) if args[1] is None else args[1]


@_mends("SUMIF AVERAGEIF COUNTIF COUNTIFS SUMIFS AVERAGEIFS MAXIFS MINIFS")
def _criteria(name: str, args: list[Any]) -> None:
    ranges = [arg for arg in args if isinstance(arg, list)]
    if len({(len(rows), len(rows[0])) for rows in ranges}) > 1:
        raise Unsupported(f"gives {name} ranges of different sizes")
    for rows, test in pairwise(args):
        if isinstance(rows, list) and not isinstance(test, list):
            value = test.lstrip("<>=") if type(test) is str else test
            kinds = {read(cell).kind for cell in {value, *_cells(rows)} if type(cell) is str}
            texts = {read(cell).kind for cell in set(_cells(rows)) if type(cell) is str}
            ordered = type(test) is str and re.match("[<>](?!>)", test) and read(value).kind is not Kind.NUMBER
            if ordered or test is None or Kind.FORMATTED in kinds or Kind.NUMBER in texts:
                raise Unsupported(f"uses {name} on a blank criterion, or on text that Excel may read as a number")


@_mends("MATCH VLOOKUP HLOOKUP XLOOKUP")
def _sorted_lookup(name: str, args: list[Any]) -> Any:
    """An approximate match on unsorted keys depends on how the search is made."""
    if isinstance(args[0], ErrorValue):
        return args[0]
    if args[0] is None or (name == "XLOOKUP" and len(args) > 5 and args[5] not in (None, 1, -1)):
        raise Unsupported(f"uses {name} to find a blank, or with a binary search")
    mode = {"MATCH": 2, "XLOOKUP": 4}.get(name, 3)
    if (args[mode] if len(args) > mode else name != "XLOOKUP") in (0, None):
        args[mode : mode + 1] = [0.0] * (len(args) > mode)
        return None
    line = [row[0] for row in args[1]] if name == "VLOOKUP" else args[1][0] if name == "HLOOKUP" else _cells(args[1])
    keys = [key for key in line if type(key) is float]
    falling = name == "MATCH" and len(args) > 2 and args[2] == -1
    if type(args[0]) is not float or (name != "XLOOKUP" and keys != sorted(keys, reverse=falling)):
        raise Unsupported(f"uses {name} for an approximate match on text or on unsorted numbers")
    return None
