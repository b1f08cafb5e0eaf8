"""The OLS_ functions. Importing a module registers what it declares, in the order that the manual lists them."""

from importlib import import_module

from .declare import FUNCTIONS, Function

__all__ = ["FUNCTIONS", "Function"]

for _module in (
    "coefficients",
    "summary",
    "rows",
    "check",
    "words",
    "teaching",
    "inference",
    "diagnostics",
    "selection",
    "many",
    "prepare",
):
    import_module(f"{__name__}.{_module}")
