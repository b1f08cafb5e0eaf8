"""Numbers and dates as files spell them: decimal commas, thousands, percent, currency, day or month first."""

from __future__ import annotations

import datetime as dt
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from ..cells.values import CURRENCY, MARKERS, NA, tidy
from ..errors import InputError, quote, shorten

_GAPS = MARKERS | {"", NA.lower(), "n.a.", "n.a", "#na", "<na>", "--", "–", "—", "\\n"}
_PLAIN = r"[+-]?(?:(?:0|[1-9]\d*+)(?:\.\d*+)?|\.\d++)(?:[eE][+-]?\d\d?)?"
_PLAIN_COLUMN = re.compile(rf"(?:(?:{_PLAIN})?\n)*+", re.ASCII)
_AFFIXED = re.compile(
    rf"(?P<open>\()?(?P<sign>[+-]?) ?(?P<before>{CURRENCY})? ?(?P<inner>[+-]?)(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?\.?)"
    rf"(?P<power>[eE][+-]?\d+)? ?(?P<after>%|{CURRENCY})?(?(open)\)|(?P<trailing>-?))",
    re.ASCII,
)
# Digits that make sense with a point, and with a comma, as the decimal mark. Lakhs group in twos.
_DIGITS = {
    mark: re.compile(rf"(?:0|[1-9]\d*|[1-9]\d?\d?([{other}' ])(?:\d\d\d?\1)*\d\d\d)?(?:[{mark}]\d*)?")
    for mark, other in (".,", ",.")
}
_MONTHS = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
]
_DATE = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    r"(\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?([-/. ]) ?(\d{1,4}|[a-z]{3,9})(?:(?:st|nd|rd|th)?[-/., ] ?(\d{1,4}))?"
    r"(?:[t ](\d\d?):(\d\d)(?::(\d\d(?:\.\d+)?))? ?([ap]m|z|[+-]\d\d:?\d\d)?)?",
    re.ASCII,
)


def _number(text: str, mark: str) -> float | None:
    match = _AFFIXED.fullmatch(text)
    if not match or not _DIGITS[mark].fullmatch(match["digits"]):
        return None
    signs = match["sign"] + match["inner"] + (match["trailing"] or "") + ("-" if match["open"] else "")
    whole, _, fraction = match["digits"].partition(mark)
    power = int((match["power"] or "e0")[1:9]) - 2 * (match["after"] == "%")
    digits = "".join(filter(str.isdigit, whole))
    number = float(f"{signs}0{digits}.{fraction}e{power}") if len(signs) < 2 else None
    return number if number is not None and abs(number) < 1e308 else None


def _date(text: str, order: str) -> dt.datetime | None:
    match = _DATE.fullmatch(text.lower())
    if not match:
        return None
    first, mark, second, third, hour, minute, seconds, zone = match.groups()
    if third is None:  # a month: 2024-03, 03/2024, Mar 2024 or Mar-24
        year, month, day = (first, second, "1") if len(first) == 4 and first.isdigit() else (second, first, "1")
        if (mark in ". " and month.isdigit()) or (len(year) != 4 and (month.isdigit() or mark != "-")):
            return None
    elif len(first) == 4 and first.isdigit():
        year, month, day = first, second, third
    elif first.isalpha() or (order == "mdy" and second.isdigit() and mark != "."):
        month, day, year = first, second, third
    else:
        day, month, year = first, second, third
    try:
        number = int(month) if month.isdigit() else 1 + [name.startswith(month) for name in _MONTHS].index(True)
        century = {2: 2000 if int(year) < 30 else 1900, 4: 0}[len(year)]  # as Excel reads two digits
        moment = dt.datetime(century + int(year), number, int(day))
    except (ValueError, KeyError):
        return None
    hours, minutes = int(hour or 0), int(minute or 0)
    if zone in ("am", "pm"):
        hours = hours % 12 + 12 * (zone == "pm")
    elif zone and zone != "z":
        hours, minutes = hours - int(zone[:3]), minutes - int(zone[0] + zone[-2:])
    return moment + dt.timedelta(hours=hours, minutes=minutes, seconds=float(seconds or 0))


def _clean(text: str) -> str:
    return tidy(text).replace("−", "-").replace("’", "'")


def marks_in(texts: Iterable[str]) -> set[str]:
    """The decimal marks for which some text is proof: it is a number with that mark and not with the other."""
    found: set[str] = set()
    for text in texts:
        if "," in text or "." in text:
            fitting = [mark for mark in ".," if _number(_clean(text), mark) is not None]
            found.update(fitting if len(fitting) == 1 else ())
    return found


@dataclass
class Spelling:
    """How one file spells its values. Where it could be read in two ways, the user must say which."""

    decimal: str | None  # as the user gave them
    dates: str | None
    delimiter: str
    file_marks: Callable[[], set[str]]

    def convert(self, cells: Sequence[Any], name: str, place: Callable[[int], str]) -> Sequence[Any]:
        """A column with its text turned to numbers, dates or TRUE/FALSE, if that is what most of it is."""
        kinds = set(map(type, cells))
        if str not in kinds:
            return cells
        if kinds == {str} and self.decimal != ",":
            joined = "\n".join(cells) + "\n"
            if joined.count("\n") == len(cells) and _PLAIN_COLUMN.fullmatch(joined) and self._plain(joined):
                return [float(text) if text else None for text in cells]
        texts = {cell: _clean(cell) for cell in dict.fromkeys(cells) if type(cell) is str}
        words = {cell: text for cell, text in texts.items() if text.lower() not in _GAPS}

        def fail(cell: str, finding: str) -> InputError:
            return InputError(f"{place(cells.index(cell))} of {shorten(name)} is {quote(cell)}, {finding}")

        values: dict[str, Any] = self._numbers(words, fail) or self._dates(words, fail)
        if {text.lower() for text in words.values()} <= {"true", "false"}:
            values = {cell: text.lower() == "true" for cell, text in words.items()}
        if values or (not words and kinds - {str, type(None)}):
            values |= dict.fromkeys(texts.keys() - words.keys())
        return [values.get(cell, cell or None) if type(cell) is str else cell for cell in cells]

    def _plain(self, joined: str) -> bool:
        """Whether the points in a column of plain numbers are surely decimal points."""
        if self.decimal or not re.search(r"^[+-]?[1-9]\d?\d?\.\d\d\d$", joined, re.MULTILINE):
            return True
        return bool(re.search(r"\.(\d\d?|\d{4,})$", joined, re.MULTILINE))

    def _numbers(self, words: dict[str, str], fail: Callable[[str, str], InputError]) -> dict[str, Any]:
        readings = {
            mark: {cell: number for cell, text in words.items() if (number := _number(text, mark)) is not None}
            for mark in self.decimal or ".,"
        }
        point, comma = readings.get(".", {}), readings.get(",", {})
        if 2 * len(point | comma) < len(words) or not (point or comma):
            return {}
        only_point, only_comma = (next((c for c in a if c not in b), None) for a, b in ((point, comma), (comma, point)))
        if only_point and only_comma:
            raise fail(only_comma, f"but another cell is {quote(only_point)}. Use one decimal mark in the column.")
        values = comma if only_comma else point
        doubtful = None if only_point or only_comma else next((c for c in point if point[c] != comma[c]), None)
        if doubtful:
            mark = self._likely_mark(doubtful, [words[cell] for cell in point])
            if mark is None:
                raise fail(
                    doubtful,
                    "where the mark could be a decimal or a thousands mark. Add --decimal . or --decimal ,",
                )
            values = readings[mark]
        units: dict[str, str] = {}
        for cell, number in values.items():
            match = _AFFIXED.fullmatch(words[cell])
            if match and number:
                units.setdefault(match["before"] or match["after"] or "", cell)
        if len(units.keys() - {""}) > 1 or (len(units) > 1 and "%" in units):
            first, second = list(units.values())[-2:]
            raise fail(second, f"but another cell is {quote(first)}. Use one unit in the column.")
        return values

    def _likely_mark(self, doubtful: str, column: list[str]) -> str | None:
        """The decimal mark for a column like 1,234 or 1.234, from the rest of the file."""
        marks = self.file_marks()
        if len(marks) == 1:
            return next(iter(marks))
        if self.delimiter == ";":
            return None
        if "." in doubtful:
            return None if marks else "."
        # Three decimals throughout would leave no bare whole number.
        bare = self.delimiter == "," and any("," not in text for text in column)
        return "." if bare or doubtful.lstrip("(-+ ").startswith(("$", "£")) else None

    def _dates(self, words: dict[str, str], fail: Callable[[str, str], InputError]) -> dict[str, Any]:
        readings = [
            {cell: date for cell, text in words.items() if (date := _date(text, order))}
            for order in ([self.dates] if self.dates else ["dmy", "mdy"])
        ]
        best = max(readings, key=len)
        if 2 * len(best) < len(words):
            return {}
        if len(readings[0]) == len(readings[-1]):
            for cell in (cell for cell in best if readings[-1].get(cell) != best[cell]):
                raise fail(cell, "which could have the day or the month first. Add --dates dmy or --dates mdy.")
        return best
