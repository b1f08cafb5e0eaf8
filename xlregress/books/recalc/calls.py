"""Calls of built-in and OLS_ functions, each put to the engine in a form that it gets right."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol, TypeAlias

from ...cells.values import ErrorValue, typed
from ...functions import Function
from ..area import ROWS, Area
from . import builtins, quirks
from .engine import GUARDS, Engine, Unsupported


class Expression(NamedTuple):
    """Engine text for one value, not yet computed."""

    text: str


OMITTED = Expression("")
Term: TypeAlias = Any  # an Area, an Expression, one value, or a list of rows


class Cells(Protocol):
    def need(self, area: Area) -> None: ...
    def read(self, area: Area) -> list[list[Any]]: ...
    def used_rows(self, sheet: str) -> int: ...


def shape(term: Term) -> tuple[int, int]:
    if isinstance(term, Area):
        return term.height, term.width
    return (len(term), len(term[0])) if isinstance(term, list) else (1, 1)


def _common_shape(terms: Sequence[Term]) -> tuple[int, int]:
    heights, widths = ({size for size in sizes if size > 1} or {1} for sizes in zip((1, 1), *map(shape, terms)))
    if len(heights) > 1 or len(widths) > 1:
        raise Unsupported("combines ranges of different sizes")
    return heights.pop(), widths.pop()


def _head(terms: Sequence[Term]) -> int:
    """The rows worth computing. The blank rest of a whole column is one row, repeated."""

    def own(rows: list[list[Any]]) -> int:
        return 1 + bisect_left(rows, True, key=lambda row: row is rows[-1])

    return max((own(term) for term in terms if isinstance(term, list)), default=1)


def _repeat_last(rows: list[list[Any]], height: int) -> list[list[Any]]:
    return rows + rows[-1:] * (height - len(rows))


class Calls:
    def __init__(self, engine: Engine, cells: Cells) -> None:
        self.engine, self.cells = engine, cells
        self.remembered: dict[Any, Any] = {}

    def value(self, term: Term) -> Any:
        """One value, or a list of rows when there are several."""
        if isinstance(term, Expression):
            term = self.engine.evaluate([term.text])[0] if term.text else None
        elif isinstance(term, Area):
            term = self.cells.read(term)
        return term[0][0] if isinstance(term, list) and shape(term) == (1, 1) else term

    def rows(self, term: Term) -> list[list[Any]]:
        value = self.value(term)
        return value if isinstance(value, list) else [[value]]

    def _text(self, term: Term, code: str) -> str:
        if term is OMITTED:
            return ""
        if isinstance(term, Expression) and code not in "av":
            text = term.text
        else:
            # In a range, text and TRUE are skipped; typed as an argument, they count.
            ranged = code == "a" or (code == "r" and isinstance(term, Area | list))
            value = self.rows(term) if ranged else self.value(term)
            text = self.engine.hold(value)
            if code == "n" and not isinstance(value, str | list):
                return text
        return f"{GUARDS[code][0]}({text})" if code in GUARDS else text

    def operator(self, symbol: str, operands: list[Term]) -> Term:
        if symbol == "^":
            return self.builtin("POWER", operands, "nn")
        several = _common_shape(operands) != (1, 1)
        if symbol in ("<", ">", "<=", ">="):
            operands = [self.value(term) for term in operands]
            if all(any(type(cell) is str for row in self.rows(term) for cell in row) for term in operands):
                quirks.check_order(symbol, *operands)
        if several:
            operands = [self.value(term) for term in operands]
            height, head = _common_shape(operands)[0], _head(operands)
            operands = [term[:head] if isinstance(term, list) else term for term in operands]
        texts = [self._text(term, code) for term, code in zip(operands, builtins.OPERATORS[symbol])]
        text = f"({symbol.join(texts)})" if len(texts) == 2 else f"({texts[0]}%)" if symbol == "%" else f"(-{texts[0]})"
        return _repeat_last(self.rows(Expression(text)), height) if several else Expression(text)

    def builtin(self, name: str, terms: list[Term], codes: str) -> Term:
        spread = [i for i, code in enumerate(codes) if code not in "ra" and shape(terms[i]) != (1, 1)]
        if not spread and not {"r", "a"} & set(codes) and name in builtins.ONE_VALUE and name not in quirks.MENDS:
            return Expression(f"{name}({','.join(map(self._text, terms, codes))})")
        terms = [self.value(term) if isinstance(term, Expression) and term.text else term for term in terms]
        if any(isinstance(term, list) for term in terms):
            return self._call(name, terms, codes, spread)
        # A column of formulas often repeats one call, such as AVERAGE($B$2:$B$9999).
        key = (name, *terms, *map(type, terms))
        if key not in self.remembered:
            self.remembered[key] = self._without_blank_rows(terms, lambda cut: self._call(name, cut, codes, spread))
        return self.remembered[key]

    def _without_blank_rows(self, terms: list[Term], call: Callable[[list[Term]], Any]) -> Any:
        """Whole columns are cut to the used rows, if a further blank row makes no difference."""
        areas = [term for term in terms if isinstance(term, Area)]
        used = max((self.cells.used_rows(area.sheet) for area in areas), default=0)
        tall = {area.height for area in areas if area.height > 2 * used + 1000}
        if len(tall) == 1:
            first, second = (
                call(
                    [t._replace(height=used + extra) if isinstance(t, Area) and t.height in tall else t for t in terms]
                )
                for extra in (1, 2)
            )
            if first == second and not isinstance(first, ErrorValue):
                return first
        return call(terms)

    def _call(self, name: str, terms: list[Term], codes: str, spread: list[int]) -> Any:
        """Call once for each cell of the arrays that stand in place of single values.

        Left to itself the engine gives an error for such an array or, worse, the result for its first cell.
        """
        values = [
            self.rows(term)
            if term is not OMITTED and (code == "a" or i in spread or (code == "r" and isinstance(term, Area | list)))
            else self.value(term)
            for i, (term, code) in enumerate(zip(terms, codes))
        ]
        height, width = _common_shape([values[i] for i in spread])
        head = _head([values[i] for i in spread])
        columns = [
            [cell for row in _repeat_last(values[i][:head], head) for cell in row * (width // len(row))] for i in spread
        ]
        cases = list(zip(*columns, *(map(type, column) for column in columns))) or [()]  # to Python, TRUE equals 1
        results: dict[Any, Any] = dict.fromkeys(cases)
        asked = {}
        for case in results:
            args = list(values)
            for i, cell in zip(spread, case):
                args[i] = cell
            results[case] = self._mend(name, args)
            if results[case] is None:
                given = [OMITTED if term is OMITTED and arg is None else arg for term, arg in zip(terms, args)]
                asked[case] = f"{name}({','.join(map(self._text, given, codes))})"
        results.update(zip(asked, self.engine.evaluate(list(asked.values()))))
        if not spread:
            return results[()]
        cells = [0.0 if (cell := self.value(results[case])) is None else cell for case in cases]
        if any(isinstance(cell, list) for cell in cells):
            raise Unsupported(f"asks {name} for an array of arrays")
        return _repeat_last([cells[start : start + width] for start in range(0, len(cells), width)], height)

    @staticmethod
    def _mend(name: str, args: list[Any]) -> Any:
        try:
            return quirks.MENDS[name](name, args) if name in quirks.MENDS else None
        except (IndexError, TypeError, ValueError):
            raise Unsupported(f"gives {name} arguments that it does not take") from None

    def ols(self, function: Function, terms: list[Term]) -> Any:
        """Ranges go straight to the function, and whole columns are cut as the add-ins cut them."""
        args, heights = [], []
        for term in terms:
            cut = isinstance(term, Area) and term.bottom == ROWS
            heights.append(term.height if cut else 0)
            if cut:
                self.cells.need(term)
                term = term._replace(height=max(self.cells.used_rows(term.sheet) - term.top, 1))
            args.append(self.value(term))
        result = function.from_sheet(args, heights)
        rows = result if isinstance(result, list) else [[result]]
        return self.value([[float(cell) if type(cell) is int else typed(cell) for cell in row] for row in rows])


def bare_name(name: str) -> str:
    """A function's name without the prefixes that files add: _xlfn., _xludf., [1]! or an add-in's path."""
    short = re.sub(r"(?i)^(_xl\w+\.)+", "", name.rpartition("!")[2]).upper()
    return short if "!" not in name or short.startswith("OLS_") else name
