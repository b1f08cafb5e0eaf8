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
