"""The built-in functions that the engine is trusted with. The tests check each against an independent result.

A signature has a letter per argument; those after "*" repeat.

    n, t, v   one number, text or any value. Given an array, the function applies to each of its cells
    c         one value that is compared
    r         a range
    a         a range, in which even a formula entered without Ctrl+Shift+Enter calculates with arrays
"""


def _table(groups: dict[str, str]) -> dict[str, str]:
    return {name: signature for signature, names in groups.items() for name in names.split()}


AGGREGATES = """SUM SUMSQ PRODUCT AVERAGE MEDIAN MIN MAX COUNT COUNTA AND OR DEVSQ STDEV STDEV.S STDEV.P VAR VAR.S
    VAR.P"""
ONE_VALUE = _table(
    {
        "": "PI NA TRUE FALSE",
        "*n": """ABS SIGN SQRT EXP LN LOG LOG10 POWER MOD INT TRUNC ROUND ROUNDUP ROUNDDOWN SIN COS TAN ATAN RADIANS
            DEGREES DATE YEAR MONTH DAY WEEKDAY EDATE EOMONTH NORM.S.INV NORM.S.DIST NORM.DIST NORM.INV T.DIST
            T.DIST.2T T.DIST.RT T.INV T.INV.2T F.DIST.RT F.INV.RT CHISQ.DIST.RT NOT VALUE""",
        "*v": "ISNUMBER ISTEXT ISBLANK ISLOGICAL ISNA ISERR ISERROR IFERROR IFNA IF IFS",
        "n*v": "CHOOSE",
        "*t": "TRIM UPPER LOWER LEN EXACT CONCATENATE",
        "t*n": "LEFT RIGHT MID REPT",
        "tttn": "SUBSTITUTE",
        "ttn": "FIND SEARCH",
        "nt": "TEXT",
        "*r": f"{AGGREGATES} COUNTBLANK",
        "*a": "SUMPRODUCT SLOPE INTERCEPT RSQ STEYX CORREL COVARIANCE.S COVARIANCE.P MDETERM",
        "naa": "FORECAST FORECAST.LINEAR",
        "an": "SMALL LARGE PERCENTILE PERCENTILE.INC QUARTILE QUARTILE.INC",
        "nrn": "RANK RANK.EQ",
        "rvr": "SUMIF AVERAGEIF",
        "*rv": "COUNTIF COUNTIFS",
        "r*rv": "SUMIFS AVERAGEIFS MAXIFS MINIFS",
        "van": "MATCH",
        "vrnn": "VLOOKUP HLOOKUP",
    }
)
ARRAYS = _table(
    {
        "*a": "MMULT MINVERSE TRANSPOSE HSTACK VSTACK",
        "a*n": "INDEX SORT UNIQUE TAKE DROP CHOOSECOLS CHOOSEROWS",
        "aav": "FILTER",
        "*n": "SEQUENCE",
        "vaavnn": "XLOOKUP",
        "aann": "LINEST",
        "aaan": "TREND",
    }
)
OPERATORS = _table({"nn": "+ - * / ^ %", "tt": "&", "cc": "= <> < > <= >="})

# These need the places of cells rather than their values, so the binding resolves them.
PLACES = ("ROW", "COLUMN", "ROWS", "COLUMNS", "OFFSET", "INDIRECT", "ANCHORARRAY", "SINGLE", "LET")
# A formula with one of these was a spill before openpyxl made it an array of fixed size.
SPILLING = ("FILTER", "SORT", "UNIQUE", "SEQUENCE", "HSTACK", "VSTACK", "TAKE", "DROP", "ANCHORARRAY")


def codes(signature: str, count: int) -> str:
    first, _, repeated = signature.partition("*")
    return (first + repeated * count)[:count]
