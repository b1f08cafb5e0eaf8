"""What one cell means."""

from __future__ import annotations

import datetime as dt
import enum
import math
import re
import unicodedata
from functools import lru_cache
from typing import Any, NamedTuple

NA = "#N/A"
# Excel's numbers for its error values. Through COM, error n arrives as the integer ERROR_BASE + n.
ERROR_BASE = -2146828288
ERROR_NUMBERS = {
    "#NULL!": 2000, "#DIV/0!": 2007, "#VALUE!": 2015, "#REF!": 2023, "#NAME?": 2029, "#NUM!": 2036,
    NA: 2042, "#GETTING_DATA": 2043, "#SPILL!": 2045, "#CONNECT!": 2046, "#BLOCKED!": 2047,
    "#UNKNOWN!": 2048, "#FIELD!": 2049, "#CALC!": 2050, "#BUSY!": 2051, "#PYTHON!": 2052,
}  # fmt: skip
ERROR_CODES = range(ERROR_BASE + 2000, ERROR_BASE + 2100)
OMITTED = -2147352572  # an argument left out, through COM
MARKERS = frozenset({"na", "n/a", "-", ".", "nan", "null"})

_ERROR_TEXTS = {ERROR_BASE + number: text for text, number in ERROR_NUMBERS.items()}
_INVISIBLE = re.compile("[\u200b\ufeff]")
_NUMBER = re.compile(r"[+-]?((0|[1-9]\d*)(\.\d*)?|\.\d+)([eE][+-]?\d+)?", re.ASCII)
CURRENCY = r"(?:[A-Z]{0,2}\$|[€£¥₹₩₽₺]|USD|EUR|GBP|CHF|JPY|kr\.?|zł)"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\.?"
_CLOCK = r"\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)? ?(?:[ap]m|z|[+-]\d\d:?\d\d)?"
_FORMATTED = re.compile(
    rf"""\(?[+-]?(?:{CURRENCY}\ ?)?[+-]?[.,]?\d[\d.,'’\ ]*(?:e[+-]?\d+)?(?:%|{CURRENCY})?[-)]?
    | (?: \d{{1,4}}[-/.]\d{{1,2}}[-/.]\d{{1,4}} | \d{{4}}[-/](?:0\d|1[0-2]) | \d{{1,2}}/\d{{4}}
        | (?:\d{{1,2}}\.?[-/\ ])?{_MONTH}[-/\ ](?:\d{{1,2}},?\ )?\d{{2,4}}
      ) (?:[T\ ]{_CLOCK.replace(" ", "[ ]")})?
    | {_CLOCK.replace(" ", "[ ]")}""",
    re.VERBOSE | re.IGNORECASE,
)


class ErrorValue(str):
    """An error cell of a workbook, where text that looks the same must stay text."""


class Kind(enum.IntEnum):
    NUMBER = 0
    BLANK = 1
    MARKER = 2  # missing among numbers, a level among text
    TEXT = 3
    FORMATTED = 4  # text that stands for a number or date in some locale, or a code with leading zeros
    ERROR = 5


class Reading(NamedTuple):
    kind: Kind
    number: float = math.nan
    text: str = ""

    @property
    def wordy(self) -> bool:
        return self.kind in (Kind.TEXT, Kind.FORMATTED)

    @property
    def key(self) -> tuple[float, str]:
        """Equal for the spellings of one level. Sorts numbers in numeric order, then text without case."""
        if self.kind is Kind.NUMBER:
            return self.number, ""
        return float(self.text) if self.text.isdecimal() else math.inf, self.text.casefold()


_BLANK = Reading(Kind.BLANK)


def tidy(text: str) -> str:
    """Text without outer spaces, doubled spaces or invisible differences in spelling."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text))
    return " ".join(text.split())


def fold(text: str) -> str:
    """The form in which names and words are compared."""
    return tidy(text).casefold()


@lru_cache(maxsize=4096)
def _read_text(raw: str) -> Reading:
    text = tidy(raw)
    if not text or text == NA:
        return _BLANK
    if text in ERROR_NUMBERS:
        return Reading(Kind.ERROR, text=text)
    if text.lower() in MARKERS:
        return Reading(Kind.MARKER, text=text)
    digits = text.replace("−", "-")
    if _NUMBER.fullmatch(digits):
        return read(float(digits))
    return Reading(Kind.FORMATTED if len(text) < 50 and _FORMATTED.fullmatch(digits) else Kind.TEXT, text=text)


def serial(moment: dt.date | dt.time | dt.timedelta) -> float:
    """Days since 30 December 1899, as spreadsheets count them."""
    if isinstance(moment, dt.datetime):
        moment = moment.replace(tzinfo=None) - dt.datetime(1899, 12, 30)
    elif isinstance(moment, dt.date):
        moment = moment - dt.date(1899, 12, 30)
    elif isinstance(moment, dt.time):
        moment = dt.datetime.combine(dt.date.min, moment, None) - dt.datetime.min
    return moment / dt.timedelta(days=1)


def read(value: Any) -> Reading:
    if isinstance(value, str):
        return _read_text(value)
    if value is None:
        return _BLANK
    if type(value) is int and value in ERROR_CODES:
        return _read_text(_ERROR_TEXTS.get(value, "#VALUE!"))
    try:
        number = serial(value) if isinstance(value, dt.date | dt.time | dt.timedelta) else float(value)
    except OverflowError:
        number = math.inf
    except (TypeError, ValueError):
        return Reading(Kind.ERROR, text="#VALUE!")
    if math.isfinite(number):
        return Reading(Kind.NUMBER, number)
    return _BLANK if math.isnan(number) else Reading(Kind.ERROR, text="#NUM!")


def label(value: Any) -> str:
    """A cell as the name of a column or a level."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, dt.date):
        return value.isoformat()[:19].replace("T", " ").removesuffix(" 00:00:00")
    reading = read(value)
    return repr(reading.number + 0.0).removesuffix(".0") if reading.kind is Kind.NUMBER else reading.text


def typed(result: Any) -> Any:
    """A cell of a function's result, in which an error is its text, as a workbook's cell."""
    return ErrorValue(result) if isinstance(result, str) and result in ERROR_NUMBERS else result
