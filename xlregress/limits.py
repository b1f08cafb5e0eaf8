"""The largest inputs accepted. Each is checked before the memory that it guards is taken."""

from .errors import InputError

CELLS = 120_000_000  # rows times columns, of the input and of any matrix made from it
TERMS = 2_000
LEVELS = 2_000
DEGREE = 20
BYTES = 2_000_000_000  # of a file, and of all the parts of a workbook once unpacked
MAGNITUDE = 1e100  # squares of larger numbers, or of their reciprocals, leave the range of a double


def check_bytes(size: int, what: str) -> None:
    if size > BYTES:
        raise InputError(f"{what} is {size / 1e9:.1f} GB, over the limit of {BYTES / 1e9:g} GB. Save less data in it.")


def check_cells(rows: int, columns: int, what: str) -> None:
    if rows * columns > CELLS:
        raise InputError(
            f"{what} would take {rows:,} rows by {columns:,} columns, over the limit of {CELLS:,} cells. "
            "Use fewer rows or columns."
        )
