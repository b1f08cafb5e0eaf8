"""The functions through xlwings' own call path, with values as COM delivers them."""

import datetime as dt
from decimal import Decimal

import pytest

from tests.support import xlwings_bridge
from tests.support.grids import INTERCEPT, SLOPE, X, Y, assert_grid, col, columns_of
from xlregress.functions import FUNCTIONS

NA, DIV0, SPILL, OMITTED = -2146826246, -2146826281, -2146826243, -2147352572


@pytest.fixture
def excel(xlwings_process):
    def com(value, position):
        if not isinstance(value, list):
            return value
        cells = tuple(map(tuple, value))
        # xlwings' wrapper passes named arguments as Range objects, and the rest by value.
        return xlwings_bridge.ExcelRange(cells) if position < 2 else cells

    return lambda name, *args: xlwings_process(
        xlwings_bridge.call, "xlregress.udfs", name, [com(arg, i) for i, arg in enumerate(args)], True
    )


def test_inflation(excel):
    y, x = columns_of("inflation", "Inflation"), columns_of("inflation", "Unemployment")
    assert round(excel("OLS_SLOPE", y, x), 4) == -0.9020
    assert round(excel("OLS_INTERCEPT", y, x), 3) == 7.112
    assert round(excel("OLS_PREDICT", y, x, xlwings_bridge.ExcelRange(4.5)), 2) == 3.05


def test_homes(excel):
    y, x = columns_of("homes", "Home size"), columns_of("homes", "Income", "Family size", "Neighborhood")
    expected = [
        ["Intercept", 7.772],
        ["Income", 0.082],
        ["Family size", 3.27],
        ["Neighborhood[A]", 1.613],
        ["Neighborhood[B]", -0.9],
    ]
    assert_grid(excel("OLS_COEFS", y, x, "base", "C"), expected, abs=5e-4)


def test_stores(excel):
    y, x = columns_of("stores", "Purchase"), columns_of("stores", "Store")
    expected = [["Intercept", 8.72], ["Store[A]", 10.01], ["Store[B]", 9.42]]
    assert_grid(excel("OLS_COEFS", y, x, "base", "C"), expected, abs=5e-3)
    assert round(excel("OLS_GET", y, x, "f"), 4) == 13.2556


@pytest.mark.parametrize("gap", [None, "", NA])
def test_gaps(excel, gap):
    assert_grid(excel("OLS_SLOPE", col(1e6, *Y), col(gap, *X)), SLOPE)


@pytest.mark.parametrize(("code", "shown"), [(DIV0, "#DIV/0!"), (SPILL, "#SPILL!"), (SPILL + 40, "#VALUE!")])
def test_error_cells_are_not_taken_for_blanks_or_numbers(excel, code, shown):
    assert excel("OLS_SLOPE", col(*Y, code), col(*X, 1.0)) == shown
    assert excel("OLS_COEFS", col(*Y, 1.0), col(*X, code))[0] == [shown]


def test_dates_and_currency(excel):
    days = [dt.datetime(1899, 12, 30, tzinfo=dt.UTC) + dt.timedelta(45000 + x) for x in X]
    result = excel("OLS_COEFS", col(*(Decimal(y) / 100 for y in Y)), col(*days))
    assert_grid(result, [["Intercept", (INTERCEPT - 45000 * SLOPE) / 100], ["X1", SLOPE / 100]])


def test_single_cells_and_omitted_arguments(excel):
    assert_grid(excel("OLS_SLOPE", col(*Y), col(*X), OMITTED), SLOPE)
    assert_grid(excel("OLS_SLOPE", col(*Y), col(*X), OMITTED, "checks", OMITTED), SLOPE)
    assert excel("OLS_COEFS", xlwings_bridge.ExcelRange(6.0), xlwings_bridge.ExcelRange(2.0), False) == [
        "X1",
        3,
    ]
    assert excel("OLS_SLOPE", col(*Y), OMITTED) == "#VALUE!"


def test_every_example(excel):
    for name, function in FUNCTIONS.items():
        direct = function.evaluate(*function.example.values())
        while isinstance(direct, list) and len(direct) == 1:
            direct = direct[0]
        assert excel(name, *function.example.values()) == direct


def test_import_functions(xlwings_process):
    vba, helps = xlwings_process(xlwings_bridge.wrappers, "xlregress.udfs")
    assert "Function OLS_PREDICT(known_y, known_x, new_x, ParamArray options())" in vba
    assert vba.count("End Function") == len(FUNCTIONS) == len(helps)
    for name, texts in helps.items():
        assert texts[0] == FUNCTIONS[name].help
        assert all(10 < len(text) <= 255 and "Positional" not in text for text in texts), name
