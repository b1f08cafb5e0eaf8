"""Real data, against the results of R that are committed in tests/reference."""

import json

import pytest

from tests.reference.cases import CASES, arguments, cells, frame, results
from tests.support.grids import assert_grid
from xlregress import udfs

every_case = pytest.mark.parametrize("name", CASES)


def agree(actual, expected):
    assert_grid(actual, expected, rel=1e-8, abs=1e-300)


@every_case
def test_table_and_statistics(name):
    y, x, options = arguments(CASES[name])
    agree(udfs.OLS_TABLE(y, x, *options, "labels", False), results()[name]["table"])
    for statistic, expected in results()[name]["model"].items():
        agree(udfs.OLS_GET(y, x, statistic, *options), expected)


@every_case
def test_residuals(name):
    y, x, options = arguments(CASES[name])
    agree(udfs.OLS_RESIDUALS(y, x, *options)[1:13], results()[name]["residuals"])


@every_case
@pytest.mark.parametrize("interval", ["mean", "prediction"])
def test_predictions(name, interval):
    case = CASES[name]
    y, x, options = arguments(case)
    if case.weights and interval == "prediction":
        options += ("new_weights", cells(case.data, case.weights)[:13])
    agree(
        udfs.OLS_PREDICT(y, x, x[:13], *options, "interval", interval, "level", 0.9)[1:],
        results()[name][interval],
    )


def test_the_command_on_ames_house_prices(command, tmp_path):
    frame("ames").to_csv(tmp_path / "ames.csv", index=False)
    out = command("fit", tmp_path / "ames.csv", "--y", "price", "--x", *CASES["ames"].x.split(), "--json")[1]
    fit = json.loads(out)
    agree(
        [list(row) for row in zip(fit["coef"], fit["se"], fit["t"], fit["p"])],
        [row[:4] for row in results()["ames"]["table"]],
    )


# On Longley's data sandwich keeps only 8 digits itself; test_accuracy has an exact check in its place.
ROBUST = [(name, kind) for name in CASES if name != "longley" for kind in results()[name]["robust"]]


@pytest.mark.parametrize(("name", "kind"), ROBUST)
def test_robust_errors(name, kind):
    case = CASES[name]
    y, x, options = arguments(case)
    options += ("cluster", cells(case.data, case.cluster)) if kind == "cluster" else ("se", kind)
    expected = results()[name]["robust"][kind]
    table = udfs.OLS_TABLE(y, x, *options)[1:]
    agree([row[1:] for row in table], expected["table"])
    agree(udfs.OLS_ANOVA(y, x, *options)[1][4:], expected["overall"][::3])
    a, b, *_ = (row[0] for row in table if row[0] != "Intercept")
    agree([value for _, value in udfs.OLS_TEST(y, x, f"{a} + 2*{b} = 1, {b} = 1/2", *options)], expected["test"])
    agree(udfs.OLS_PREDICT(y, x, x[:2], *options, "interval", "mean")[1][3], expected["mean_se"])


@every_case
def test_diagnostics_and_vif(name):
    y, x, options = arguments(CASES[name])
    agree([row[1:4] for row in udfs.OLS_DIAGNOSTICS(y, x, *options)[2:]], results()[name]["diagnostics"])
    if "no intercept" not in name:
        options = ["Solar.R" if option == "Ozone, Solar.R" else option for option in options]
        used = ("include", [[row[0] is not None] for row in y])
        agree([value for _, value in udfs.OLS_VIF(x, *options, *used)], results()[name]["vif"])


def test_chow_and_a_whole_column():
    y, x, rank = (cells("salaries", columns) for columns in ("salary", "yrs.service discipline", "rank"))
    for expected, table in {
        "chow": udfs.OLS_CHOW(y, x, rank),
        "chow_hc1": udfs.OLS_CHOW(y, x, rank, "se", "robust"),
        "column": udfs.OLS_TEST(y, x, "rank", "x", rank),
    }.items():
        agree([value for _, value in table], results()["several"][expected])


def test_compare():
    y, *models = (cells("air", columns) for columns in ("Ozone", "Temp", "Temp Solar.R", "Wind", "Wind Day"))
    call = y, models[0], "versus", models[1], "x", models[2], "versus", models[3]
    table, expected = udfs.OLS_COMPARE(*call), results()["several"]
    assert [row[0] for row in table[:6]] == ["Term", "Intercept", "Temp", "Solar.R", "Wind", "Day"]
    agree([row[1::2] for row in table[6:10]], expected["compare"])
    for shown, kind in ((table, "nested"), (udfs.OLS_COMPARE(*call, "se", "HC3"), "nested_hc3")):
        agree([row[1::2] for row in shown[10:]], [["", value, ""] for value in expected[kind][::3]])


def test_subsets():
    x = cells("cars", "cyl disp hp drat wt qsec vs am gear carb")
    agree(udfs.OLS_SUBSETS(cells("cars", "mpg"), x, "categorical", "cyl")[1:], results()["several"]["subsets"])


def test_by_and_each():
    x, expected = cells("air", "Wind Temp"), results()["several"]
    agree(udfs.OLS_BY(cells("air", "Ozone"), x, cells("air", "Month"), "labels", False), expected["by"])
    agree(udfs.OLS_EACH(cells("air", "Ozone Solar.R"), x, "labels", False), expected["each"])
