"""The formula engine, formualizer. It parses and computes; it holds no cells, and gets each value on request."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from ...cells.values import ErrorValue, Kind, read
from ...errors import FileError, quote

try:
    import formualizer
except ImportError:
    raise FileError("Calculating formulas needs formualizer, which is missing. Use an x64 build of Python.") from None

_ERRORS = {
    "Na": "#N/A", "Div": "#DIV/0!", "Value": "#VALUE!", "Num": "#NUM!", "Ref": "#REF!", "Null": "#NULL!",
    "Name": "#NAME?", "Spill": "#SPILL!", "Calc": "#CALC!",
}  # fmt: skip
_KINDS = {text: kind for kind, text in _ERRORS.items()}


class Unsupported(Exception):
    """What a formula needs that cannot be vouched for, worded to follow "Cell A1 ..."."""


@lru_cache(maxsize=1024)
def parse(formula: str) -> dict[str, Any]:
    try:
        return formualizer.parse("=" + formula.lstrip("=")).to_dict()
    except formualizer.ParserError:
        raise Unsupported("has a formula that cannot be parsed") from None


def _each(change: Callable[[Any], Any], value: Any) -> Any:
    return [[change(cell) for cell in row] for row in value] if isinstance(value, list) else change(value)


def _to_engine(cell: Any) -> Any:
    if type(cell) is not ErrorValue:
        return cell
    return {"type": "Error", "kind": _KINDS.get(cell, "Value"), "message": "cell"}


def _from_engine(cell: Any) -> Any:
    if type(cell) is int:
        return float(cell)
    if type(cell) is not dict:
        return cell
    message = cell.get("message") or ""
    if cell["kind"] not in _ERRORS or (cell["kind"] in ("Name", "Spill") and message != "cell"):
        raise Unsupported(f"needs something that the formula engine lacks ({message or cell['kind']})")
    return ErrorValue(_ERRORS[cell["kind"]])


def _as_number(cell: Any) -> Any:
    """Whether "1,234" or "3/4/2024" is a number, and which, depends on the user's locale."""
    if type(cell) is str and read(cell).kind is not Kind.NUMBER and not cell.strip().isdecimal():
        if read(cell).kind is Kind.FORMATTED or re.fullmatch(r"(?i)\s*[+-]?(inf\w*|nan|true|false)\s*", cell):
            raise Unsupported(f"calculates with the text {quote(cell)}, whose value depends on the locale")
        return _to_engine(ErrorValue("#VALUE!"))
    return float(cell) if type(cell) is str and "−" not in cell else cell


def as_text(cell: Any) -> Any:
    """Excel writes 15 digits, where the engine would write 17."""
    if type(cell) not in (float, int):
        return str(cell).upper() if type(cell) is bool else "" if cell is None else cell
    text = f"{cell + 0.0:.15g}"
    if "e" in text:
        raise Unsupported(f"turns {text} into text, which Excel may write in several ways")
    return text


def _comparable(cell: Any) -> Any:
    """Excel compares numbers to 15 digits, and ignores case beyond ASCII too."""
    return float(f"{cell:.15g}") if type(cell) is float else cell.lower() if type(cell) is str else cell


# Wrapped around an argument, by its code in the table of built-ins.
GUARDS: dict[str, tuple[str, Callable[[Any], Any]]] = {
    "n": ("XNUMBER", _as_number),
    "t": ("XTEXT", as_text),
    "c": ("XCOMPARABLE", _comparable),
}


class Engine:
    def __init__(self, date1904: bool) -> None:
        settings = formualizer.EvaluationConfig()
        settings.enable_parallel = False
        settings.date_system = "1904" if date1904 else "1900"
        self._book = formualizer.Workbook(
            config=formualizer.WorkbookConfig(eval_config=settings, enable_changelog=False)
        )
        self._book.add_sheet("S")
        self.values: list[Any] = []
        self._results: list[Any] = []
        self._refusal: Unsupported | None = None
        self._register("XVALUE", lambda slot: _each(_to_engine, self.values[int(slot)]))
        # Taking results in a callback avoids the engine's own spilling and its limit of 10,000 cells.
        self._register("XKEEP", self._keep)
        for name, guard in GUARDS.values():
            self._register(name, lambda value, guard=guard: _each(guard, value))

    def _keep(self, *results: Any) -> None:
        empty: list[Any] = [[], [[]]]
        self._results = [ErrorValue("#CALC!") if result in empty else _each(_from_engine, result) for result in results]

    def _register(self, name: str, function: Callable[..., Any]) -> None:
        def callback(*args: Any) -> Any:
            try:
                return function(*args)
            except Unsupported as refusal:  # the engine would turn it into #VALUE!, which IFERROR could hide
                self._refusal = refusal
                return None

        self._book.register_function(name, callback, volatile=True)

    def hold(self, value: Any) -> str:
        """An expression that stands for a value."""
        if type(value) is float and value >= 0:
            return repr(value + 0.0)
        self.values.append(value)
        return f"XVALUE({len(self.values) - 1})"

    def evaluate(self, expressions: list[str]) -> list[Any]:
        results: list[Any] = []
        for start in range(0, len(expressions), 250):
            chunk = expressions[start : start + 250]
            self._results, self._refusal = [], None
            try:
                self._book.set_formula("S", 1, 1, f"=XKEEP({','.join(chunk)})")
                outcome = self._book.evaluate_cell("S", 1, 1)
            except Exception as error:  # the engine's failures share no narrower base
                raise Unsupported(f"is beyond the formula engine ({error})") from None
            if self._refusal:
                raise self._refusal
            if len(self._results) < len(chunk):
                # Some functions abandon the whole formula when they meet an error.
                if len(chunk) == 1 and isinstance(outcome, dict):
                    return [*results, _from_engine(outcome)]
                if len(chunk) == 1:
                    raise Unsupported("is beyond the formula engine")
                self._results = [result for one in chunk for result in self.evaluate([one])]
            results += self._results
        return results
