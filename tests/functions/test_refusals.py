import pytest

from tests.support.grids import X, Y, assert_fails, assert_grid, col, cols
from xlregress.udfs import OLS_ANOVA, OLS_COEFS, OLS_GET, OLS_PREDICT, OLS_RESIDUALS, OLS_SLOPE, OLS_TABLE

y = col("y", *Y)
x = cols(["x", *X], ["z", 3, 1, 4, 1, 5, 9, 2, 6], ["g", *"aabbabab"], ["h", *"abababba"])


@pytest.mark.parametrize(
    ("options", "mention"),
    [
        (("intercpt", False), 'Did you mean "intercept"'),
        (("digits", 3), 'cannot use "digits"'),
        (("weights",), "no value"),
        (("maybe",), "TRUE or FALSE"),
        (("level", 95), "0.95"),
        (("level", 0.9, "level", 0.8), "twice"),
        ((col(*X), col(*X)), "option's name"),
        (("collinear", "dorp"), '"drop"'),
        (("degree", 2), '"x=2"'),
        (("degree", "g=2"), "category"),
        (("degree", "x=2.5"), "whole number"),
        (("base", "b"), "g and h"),
        (("base", "g=q"), 'no level "q"'),
        (("base", "x=1"), "no category"),
        ((False, "base", "g=b"), "keeps every level"),
        (("categorical", "zz"), 'Did you mean "z"'),
        (("weights", col("w", 1, 1, -1, 1, 1, 1, 1, 1)), "Row 4 of weights"),
        (("include", col("i", 1, 1, 2, 1, 1, 1, 1, 1)), "Row 4 of include"),
    ],
)
def test_bad_options(options, mention):
    assert_fails(OLS_TABLE(y, x, *options), "#VALUE!", mention)


def test_names_ignore_case_and_spaces():
    assert OLS_TABLE(y, x, " BASE ", " G = B ") == OLS_TABLE(y, x, "base", "g=b") != OLS_TABLE(y, x)
    assert OLS_GET(y, x, " Coef", " G[B] ") == OLS_COEFS(y, x)[3][1]


def test_one_value_functions_return_just_the_error():
    assert OLS_SLOPE(y, x) == OLS_GET(y, x, "beta", "x") == OLS_GET(y, x, "se") == "#VALUE!"
    assert OLS_GET(y, x, "r2", "x") == OLS_GET(y, x, "coef", "nothing") == "#VALUE!"
    assert OLS_GET(y, x, "#REF!") == "#REF!"


def test_the_dummy_trap():
    dummies = [["A", "B", "C"], *[[1, 0, 0], [0, 1, 0], [0, 0, 1]] * 2]
    assert_fails(OLS_COEFS(col("y", *Y[:6]), dummies), "#NUM!", "C is a combination of Intercept, A and B", "drop")


def test_too_few_rows():
    assert_fails(OLS_COEFS(col(1, 2), [[1, 5], [2, 3]]), "#NUM!", "2 complete rows for 3 terms")
    assert_fails(OLS_COEFS(col(1, None), col(None, 2)), "#NUM!", "No row")


def test_a_weighted_prediction_interval_needs_new_weights():
    result = OLS_PREDICT(col(*Y), col(*X), 5, "interval", "prediction", "weights", col(*X))
    assert_fails(result, "#VALUE!", "new_weights")


def test_undefined_statistics():
    exact = col(1.2, 3.6, 4.8, 8.4, 10.8), col(1, 3, 4, 7, 9)
    assert_grid(OLS_TABLE(*exact)[2], ["X1", 1.2, 0, "#N/A", "#N/A", 1.2, 1.2])
    assert OLS_ANOVA(*exact)[1][4:] == ["#N/A", "#N/A"] and OLS_GET(*exact, "r2") == 1
    assert OLS_RESIDUALS(*exact)[0][1:3] == [0, "#N/A"]
    constant = col(*[0.1] * 7), col(*X[:7])
    assert OLS_COEFS(*constant) == [["Intercept", 0.1], ["X1", 0]]
    assert {OLS_GET(*constant, name) for name in ("r2", "adj_r2", "f", "t", "aic", "std_coef")} == {"#N/A"}
    assert OLS_TABLE(col(1, 5), col(1, 3), "labels", False)[1] == [2, *["#N/A"] * 5]
