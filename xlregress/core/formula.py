"""From named columns to terms. A Formula remembers its encodings, so that new rows get the same ones."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product

import numpy as np

from .. import limits
from ..errors import InputError
from .design import Design, Indicators
from .wide import Array, Wide


@dataclass(frozen=True, slots=True)
class Category:
    levels: tuple[str, ...]
    base: int | None  # None keeps every level

    def shown(self) -> list[int]:
        return [level for level in range(len(self.levels)) if level != self.base]

    def columns(self, codes: Array) -> Array:
        """Each row's place among the shown levels; the base comes after them all."""
        order = self.shown() + ([] if self.base is None else [self.base])
        return np.argsort(order)[codes.astype(np.intp)]


@dataclass(frozen=True, slots=True)
class Term:
    """A product of one or two columns. Each has a power if it is numeric, and a level otherwise."""

    name: str
    columns: tuple[int, ...]
    power: int = 1
    level: int | None = None


@dataclass(frozen=True, slots=True)
class Formula:
    """Columns are known by position. In the data, a category's column holds the numbers of its levels."""

    names: tuple[str, ...]
    intercept: bool = True
    categories: Mapping[int, Category] = field(default_factory=dict)
    degrees: Mapping[int, int] = field(default_factory=dict)
    logs: frozenset[int] = frozenset()
    interactions: tuple[tuple[int, int], ...] = ()

    def label(self, column: int) -> str:
        return f"ln({self.names[column]})" if column in self.logs else self.names[column]

    def subset(self, columns: Sequence[int]) -> Formula:
        """The model of some columns only, in this order, with the interactions among them."""
        place = {column: i for i, column in enumerate(columns)}
        categories = {place[c]: category for c in columns if (category := self._contrasts(c))}
        if categories and not self.intercept:
            first = min(categories)
            categories[first] = Category(categories[first].levels, None)
        return Formula(
            tuple(self.names[column] for column in columns),
            self.intercept,
            categories,
            {place[column]: degree for column, degree in self.degrees.items() if column in place},
            frozenset(place[column] for column in self.logs if column in place),
            tuple((place[a], place[b]) for a, b in self.interactions if a in place and b in place),
        )

    def _contrasts(self, column: int) -> Category | None:
        """A category as it enters a product. As in R, only a main effect keeps every level."""
        category = self.categories.get(column)
        return category if category is None or category.base is not None else Category(category.levels, 0)

    def _labels(self, column: int, category: Category | None) -> list[str]:
        if category is None:
            return [self.label(column)]
        return [f"{self.names[column]}[{category.levels[level]}]" for level in category.shown()]

    def terms(self) -> Iterator[Term]:
        """Every term but the intercept: the columns in order, then the interactions."""
        for column in range(len(self.names)):
            category = self.categories.get(column)
            if category is not None:
                for level, name in zip(category.shown(), self._labels(column, category)):
                    yield Term(name, (column,), level=level)
                continue
            for power in range(1, self.degrees.get(column, 1) + 1):
                yield Term(self.label(column) + (f"^{power}" if power > 1 else ""), (column,), power)
        for a, b in self.interactions:
            for second, first in product(*(self._labels(c, self._contrasts(c)) for c in (b, a))):
                yield Term(f"{first}:{second}", (a, b))

    def design(self, data: Array) -> Design:
        """`data` has a row per observation, a column per name, and no gaps."""
        first = ("Intercept",) if self.intercept else ()
        if not (self.categories or self.degrees or self.logs or self.interactions):
            self._check_terms(len(first + self.names))
            return Design(first + self.names, self.intercept, data)
        names = list(first)
        for term in self.terms():
            names.append(term.name)
            self._check_terms(len(names))
        numeric: list[Array | Wide] = []
        indicators = []
        position = len(first)
        at = list(range(position))
        for part in self._parts(data):
            if isinstance(part, Indicators):
                indicators += [part._replace(start=position)] if part.width else []
                position += part.width
            else:
                limits.check_cells(len(data), len(numeric) + 1, "The model")
                numeric.append(part)
                at.append(position)
                position += 1
        shape = (len(numeric), len(data))
        dense = np.array([part.hi if isinstance(part, Wide) else part for part in numeric]).reshape(shape).T
        rounded = any(isinstance(part, Wide) for part in numeric)
        low = np.array([Wide.of(part).lo for part in numeric]).T if rounded else None
        places = np.array(at, np.intp) if indicators else ...
        return Design(tuple(names), self.intercept, dense, low, tuple(indicators), places)

    @staticmethod
    def _check_terms(count: int) -> None:
        if count > limits.TERMS:
            raise InputError(
                f"The model has more than {limits.TERMS:,} terms, which is the limit. "
                "Use fewer columns, or merge rare levels."
            )

    def _parts(self, data: Array) -> Iterator[Array | Wide | Indicators]:
        """The values of `terms()`, in the same order. Powers and products keep their low digits."""

        def values(column: int, category: Category | None) -> Array | Indicators:
            if category is not None:
                return Indicators(category.columns(data[:, column]), 0, len(category.shown()))
            return np.log(data[:, column]) if column in self.logs else data[:, column]

        for column in range(len(self.names)):
            part = values(column, self.categories.get(column))
            yield part
            power = part
            for _ in range(1, self.degrees.get(column, 1)):
                with np.errstate(all="ignore"):  # the solver reports an overflow
                    power = Wide.of(power) * part  # type: ignore[assignment]
                yield power
        for pair in self.interactions:
            yield from _products(*(values(column, self._contrasts(column)) for column in pair))


def _products(a: Array | Indicators, b: Array | Indicators) -> Iterator[Array | Wide | Indicators]:
    if isinstance(a, Indicators) and isinstance(b, Indicators):
        both = (a.codes < a.width) & (b.codes < b.width)
        width = a.width * b.width
        yield Indicators(np.where(both, b.codes * a.width + a.codes, width), 0, width)
    elif isinstance(a, Indicators):
        assert not isinstance(b, Indicators)
        yield from (np.where(a.codes == level, b, 0.0) for level in range(a.width))
    elif isinstance(b, Indicators):
        yield from _products(b, a)
    else:
        with np.errstate(all="ignore"):
            exact = Wide.of(a) * b
        yield exact
