"""One formula, from the engine's parse tree to its result, with references bound to the workbook's cells."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any, NamedTuple, NoReturn, Protocol

from ...cells.values import ERROR_NUMBERS, ErrorValue
from ...functions import FUNCTIONS
from ..area import COLUMNS, ROWS, Area
from ..package import Formula, Package
from . import builtins
from .calls import OMITTED, Calls, Term, bare_name, shape
from .engine import Unsupported, parse
from .references import split_sheet, table_area

Node = dict[str, Any]
_REF, _VALUE = ErrorValue("#REF!"), ErrorValue("#VALUE!")


class Workbook(Protocol):
    package: Package
    calls: Calls

    def need(self, area: Area) -> None: ...
    def spill_of(self, cell: Area) -> Area | None: ...


class Context(NamedTuple):
    moved: tuple[int, int]
    arrays: bool  # otherwise a range in place of one value is cut to the formula's own row or column
    variables: Mapping[str, Term]
    names: frozenset[str] = frozenset()  # being resolved


class Binding:
    def __init__(self, book: Workbook, formula: Formula) -> None:
        self.book, self.calls, self.formula, self.cell = book, book.calls, formula, formula.cell
        self.functions: set[str] = set()
        self.refusal: Unsupported | None = None

    def result(self) -> list[list[Any]]:
        if self.formula.kind == "dataTable":
            raise Unsupported("is a what-if data table")
        if self.book.package.as_displayed:
            self.refusal = Unsupported('is in a workbook set to "precision as displayed"')
        try:
            tree = parse(self.formula.text)
        except Unsupported:
            self.functions |= set(re.findall(r"\bOLS_\w+", self.formula.text.upper()))
            raise
        context = Context(self.formula.moved, self.formula.kind != "plain", {})
        rows = self.calls.rows(self._single(self._term(tree, context), context))
        if self.refusal:
            raise self.refusal
        return [[0.0 if cell is None else cell for cell in row] for row in rows]

    def _term(self, node: Node, context: Context) -> Term:
        """After a refusal the rest is still bound, to learn whether the formula touches an OLS_ cell."""
        try:
            return self._bind(node, context)
        except Unsupported as refusal:
            self.refusal = self.refusal or refusal
            return _VALUE

    def _bind(self, node: Node, context: Context) -> Term:
        match node["node_type"]:
            case "Literal":
                value = node["value"]
                quoted = isinstance(value, str) and f'"{value}"' in self.formula.text
                return ErrorValue(value) if value in ERROR_NUMBERS and not quoted else value
            case "Omitted":
                return OMITTED
            case "Array":
                return [[self.calls.value(self._term(cell, context)) for cell in row] for row in node["rows"]]
            case "Reference":
                return self._reference(node["reference"], context)
            case "Function":
                return self._function(bare_name(node["name"]), node["args"], context)
            case "UnaryOp" if node["operator"] in "#@":
                return self._function(
                    "ANCHORARRAY" if node["operator"] == "#" else "SINGLE", [node["operand"]], context
                )
            case "UnaryOp" | "BinaryOp":
                operands = [self._term(node[side], context) for side in ("operand", "left", "right") if side in node]
                return self._operator(node["operator"], operands, context)
        raise Unsupported("calls a LAMBDA")

    def _operator(self, symbol: str, operands: list[Term], context: Context) -> Term:
        if symbol == ":":
            first, last = operands
            if isinstance(first, Area) and isinstance(last, Area) and first.sheet == last.sheet:
                return first.hull(last)
            return next((term for term in operands if isinstance(term, ErrorValue)), _VALUE)
        if symbol not in builtins.OPERATORS:
            self._refuse("joins or intersects ranges", operands)
        operands = [self._single(term, context) for term in operands]
        return operands[0] if symbol == "+" and len(operands) == 1 else self.calls.operator(symbol, operands)

    def _refuse(self, reason: str, terms: list[Term]) -> NoReturn:
        self._need(terms)
        raise Unsupported(reason)

    def _need(self, terms: list[Term]) -> None:
        for term in terms:
            if isinstance(term, Area):
                self.book.need(term)

    def _single(self, term: Term, context: Context) -> Term:
        """Excel's implicit intersection."""
        if context.arrays or not isinstance(term, Area) or term.size == 1:
            return term
        row = self.cell.top if term.height > 1 else term.top
        column = self.cell.left if term.width > 1 else term.left
        cell = Area(term.sheet, row, column)
        return cell if cell.overlaps(term) else _VALUE

    def _reference(self, text: str, context: Context) -> Term:
        package = self.book.package
        sheet, rest = split_sheet(text, package.parts)
        area = Area.parse(sheet or self.cell.sheet, rest, context.moved)
        if area is not None:
            return area
        name = rest.casefold().removeprefix("_xlpm.")
        if name in context.variables:
            return context.variables[name]
        defined = package.names.get((sheet or self.cell.sheet, name)) or package.names.get((None, name))
        if defined and name not in context.names:
            # A name's relative references are stored as seen from A1, and its formula always takes arrays.
            inner = Context((self.cell.top, self.cell.left), True, {}, context.names | {name})
            return self._term(parse(defined), inner)
        area = table_area(rest, package.tables, self.cell)
        if area is None:
            raise Unsupported(f"refers to {text}, which is not defined")
        return area

    def _function(self, name: str, args: list[Node], context: Context) -> Term:
        self.functions.add(name)
        if name in FUNCTIONS:
            terms = [self._term(arg, context._replace(arrays=True)) for arg in args]
            return self.calls.ols(FUNCTIONS[name], terms)
        if name == "LET" and len(args) % 2:
            variables = dict(context.variables)
            context = context._replace(variables=variables, arrays=True)
            for variable, node in zip(args[:-1:2], args[1::2]):
                term = self._term(node, context)
                variables[variable.get("reference", "").casefold().removeprefix("_xlpm.")] = term
            return self._term(args[-1], context)
        signature = builtins.ONE_VALUE.get(name, builtins.ARRAYS.get(name))
        if signature is None and name in builtins.PLACES:
            return self._place(name, [self._term(arg, context) for arg in args], context)
        codes = builtins.codes(signature or "", len(args))
        if signature is None or len(codes) < len(args):
            self._refuse(
                f"uses {name}, which is not among the checked functions", [self._term(a, context) for a in args]
            )
        terms = [
            self._term(arg, context._replace(arrays=True) if code == "a" else context) for arg, code in zip(args, codes)
        ]
        if name in ("IF", "CHOOSE", "IFERROR", "IFNA") and terms:
            terms[0] = self._single(terms[0], context)
            if shape(terms[0]) == (1, 1):
                return self._branch(name, terms)
            if self.formula.kind == "plain" and not self.functions & FUNCTIONS.keys():
                self._refuse(f"applies {name} to a range outside an array formula", terms)
        terms = [term if code in "ra" else self._single(term, context) for term, code in zip(terms, codes)]
        if name == "INDEX" and isinstance(terms[0], Area) and all(shape(term) == (1, 1) for term in terms[1:]):
            return self._index(terms[0], terms[1:])
        self._need(terms)
        return self.calls.builtin(name, terms, codes)

    def _branch(self, name: str, terms: list[Term]) -> Term:
        """The engine says which argument is chosen; that one keeps its own shape, or stays a reference."""
        self._need(terms)
        if name in ("IFERROR", "IFNA"):
            first = self.calls.value(terms[0])
            caught = isinstance(first, ErrorValue) and (name == "IFERROR" or first == "#N/A")
            return terms[-1] if caught else 0.0 if first is None else first
        markers = [float(position) for position in range(1, len(terms))]
        chosen = self.calls.value(self.calls.builtin(name, [terms[0], *markers], "n" + "v" * len(markers)))
        term = terms[int(chosen)] if type(chosen) is float else chosen
        return 0.0 if term is OMITTED else term

    def _integers(self, terms: list[Term]) -> list[Any]:
        values = [
            None if term is OMITTED else self.calls.value(self.calls.builtin("TRUNC", [term], "n")) for term in terms
        ]
        if any(isinstance(value, list) for value in values):
            raise Unsupported("moves a reference by an array")
        return [int(value) if type(value) is float else value for value in values]

    def _index(self, area: Area, terms: list[Term]) -> Term:
        places = self._integers(terms)
        if not 1 <= len(places) <= 2 or (len(places) == 1 and min(area.height, area.width) > 1):
            self._refuse("uses INDEX with too few or too many positions", [area])
        for error in (place for place in places if isinstance(place, ErrorValue)):
            return error
        if len(places) == 1:  # along a single row or column
            places = [0, *places] if area.height == 1 else [*places, 0]
        row, column = (place or 0 for place in places)
        if min(row, column) < 0:
            return _VALUE
        if row > area.height or column > area.width:
            return _REF
        area = area._replace(top=area.top + row - 1, height=1) if row else area
        return area._replace(left=area.left + column - 1, width=1) if column else area

    def _place(self, name: str, terms: list[Term], context: Context) -> Term:
        first = terms[0] if terms else self.formula.extent if self.formula.kind == "array" else self.cell
        if isinstance(first, ErrorValue):
            return first
        if name in ("ROWS", "COLUMNS"):
            return float(shape(first)[name == "COLUMNS"])
        if name == "SINGLE":
            return self.calls.rows(self._single(first, context._replace(arrays=False)))[0][0]
        if name == "INDIRECT" and len(terms) == 1 and type(text := self.calls.value(first)) is str:
            return self._reference(text, Context((0, 0), context.arrays, {}))
        if isinstance(first, Area) and name == "ANCHORARRAY":
            return self.book.spill_of(first) or _REF
        if isinstance(first, Area) and name in ("ROW", "COLUMN"):
            rows = [[row + 1.0] for row in range(first.top, first.bottom)] if name == "ROW" else None
            numbers = rows or [[column + 1.0 for column in range(first.left, first.right)]]
            return numbers if context.arrays else numbers[0][0]
        if isinstance(first, Area) and name == "OFFSET" and 3 <= len(terms) <= 5:
            down, across, height, width = [*self._integers(terms[1:]), None, None][:4]
            for error in (part for part in (down, across, height, width) if isinstance(part, ErrorValue)):
                return error
            height, width = first.height if height is None else height, first.width if width is None else width
            area = Area(first.sheet, first.top + (down or 0), first.left + (across or 0), height, width)
            if min(height, width) >= 0:
                inside = min(area.top, area.left, area.size - 1, ROWS - area.bottom, COLUMNS - area.right) >= 0
                return area if inside else _REF
        self._refuse(f"uses {name} in a form that is not checked", terms)
