"""Hypotheses, warnings, model search and prepared columns."""

import numpy as np
import pytest

from tests.reference.cases import cells
from tests.support.grids import X, Y, assert_fails, assert_grid, col, cols
from xlregress import ols, udfs

y = col("y", *Y)
x = cols(["mkt-rf", *X], ["a, b", 3, 1, 4, 1, 5, 9, 2, 6], ["g", *"pqrpqrpq"])


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("MKT-RF = 1", "2 mkt-rf - 1 = mkt-rf"),
        ("mkt-rf=a, b", "0=a, b/2-0.5*mkt-rf"),
        ("g", "g[q]=g[r]=0"),
        ("g=0", "g[q]=0; g[r]=0, g[q]+g[r]=0"),
    ],
)
def test_spellings_of_one_hypothesis(one, other):
    assert_grid(udfs.OLS_TEST(y, x, one), udfs.OLS_TEST(y, x, other))
    assert udfs.OLS_TEST(y, x, one)[0][0] == "F"


@pytest.mark.parametrize(
    ("text", "mention"),
    [
        ("mkt=1", 'Did you mean "mkt-rf"'),
        ("g=1", "several terms"),
        ("g[q]=1, g[q]=2", "contradicts"),
        ("g[q]*g[r]=1", "not a sum"),
        ("g[q]+g[r]", '"="'),
        ("1=1", "no term"),
        ("g[q]/0=1", "zero"),
    ],
)
def test_bad_hypotheses(text, mention):
    assert_fails(udfs.OLS_TEST(y, x, text), "#VALUE!", mention)


def test_options_without_a_meaning_are_refused():
    assert_fails(udfs.OLS_COEFS(y, x, "se", "HC1"), "#VALUE!", '"se"')
    assert_fails(udfs.OLS_TABLE(y, x, "lags", 2), "#VALUE!", "HAC")
    assert_fails(udfs.OLS_TABLE(y, x, "se", "HC3", "cluster", y), "#VALUE!", "Keep one")
    assert_fails(udfs.OLS_TABLE(y, x, "cluster", col(*"c" * 9)), "#NUM!", "two clusters")
    assert_fails(udfs.OLS_TABLE(col(*Y), col(0, *X[1:]), "log", "X1"), "#NUM!", "Row 1")


def test_the_summary_warns_only_where_the_errors_in_use_are_undermined():
    def notes(*options):
        table = udfs.OLS_SUMMARY(cells("chicks", "weight"), cells("chicks", "Time"), *options)
        return " ".join(row[0] for row in table)

    assert '"HC3"' in notes() and '"HAC"' in notes()
    assert "Breusch-Pagan" not in notes("se", "HC3") and "Breusch-Godfrey" in notes("se", "HC3")
    assert "Warning" not in notes("cluster", cells("chicks", "Chick"))


def test_a_wide_search_is_stepwise_and_says_so():
    rng = np.random.default_rng(0)
    data = rng.normal(size=(200, 22))
    response = 3 * data[:, 17] - data[:, 4] + rng.normal(size=200)
    for width, search in ((20, "exact"), (22, "stepwise")):
        table = udfs.OLS_SUBSETS(col(*response.tolist()), data[:, :width].tolist())
        assert len(table) == width + 1 and table[1][1] == "X18"
        fit = ols(response, data[:, [4, 17]])
        assert_grid(table[2], [2, "X5, X18", fit.adj_r2, fit.aic, fit.bic, search])


def test_gaps_stay_gaps():
    series = col("r", 1, 4, None, 9, 16, None, None)
    assert udfs.OLS_LAG(series) == col("lag1(r)", "", 1, 4, "", 9, 16, "")
    assert udfs.OLS_LAG(col("a", "b", "a"), -1) == col("b", "a", "")
    assert udfs.OLS_DIFF(series) == col("diff(r)", "", 3, "", "", 7, "", "")
    assert udfs.OLS_EXCESS(series, 1) == col("r", 0, 3, "", 8, 15, "", "")
    assert udfs.OLS_EXCESS(series, col("rf", None, 2, 2, 2, 3, 3, None)) == col("r", "", 2, "", 7, 13, "", "")


def test_rolling_one_term_for_many_columns():
    ys, market = cols(["a", 2, 4, 6, 8], ["b", None, 1, 0, -1]), col("m", 1, 2, 3, 4)
    result = udfs.OLS_ROLLING(ys, market, 3, "term", "m")
    assert_grid(result, [["a", "b"], ["#N/A"] * 2, ["#N/A"] * 2, [2, "#N/A"], [2, -1]])
    assert_fails(udfs.OLS_ROLLING(ys, market, 3), "#VALUE!", '"term"')
