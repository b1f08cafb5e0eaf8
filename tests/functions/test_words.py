import math

from tests.support.grids import X, Y, assert_fails, col, cols, columns_of
from xlregress.udfs import OLS_EQUATION, OLS_EXPLAIN, OLS_STEPS, OLS_WORKED


def explain(*args):
    return " ".join(sentence for (sentence,) in OLS_EXPLAIN(*args))


def test_equation():
    y, x = columns_of("inflation", "Inflation"), columns_of("inflation", "Unemployment")
    assert OLS_EQUATION(y, x, "digits", 2) == "Inflation = 7.1 - 0.9 × Unemployment"
    assert OLS_EQUATION(col(-2e6, -4e6), col(1, 2), False) == "Y = -2000000 × X1"


def test_units_categories_and_the_intercept():
    text = explain(
        columns_of("homes", "Home size"), columns_of("homes", "Income", "Family size", "Neighborhood"), "base", "C"
    )
    assert (
        "Family size, predicted Home size is 3.27 higher, other predictors held constant. This is significant" in text
    )
    assert "Neighborhood A, predicted Home size is 1.613 higher than for C" in text
    assert "outside the data for Income and Family size" in text and "92.1%" in text
    assert "Caution" not in explain(col(*Y), col(*(x - 15 for x in X)))


def test_logs_are_read_in_percent():
    x = col("x", *X)
    assert OLS_EQUATION(col("Sales", *Y), x, "log", "y").startswith("ln(Sales) = ")
    assert "x, predicted y is 10% higher" in explain(col("y", *(1.1**value for value in X)), x, "log", "y")
    assert "x 1% higher, predicted y is 2.01% higher" in explain(col("y", *(v**2 for v in X)), x, "log", "x, y")
    assert "x 1% higher, predicted y is 0.995 lower" in explain(
        col("y", *(-100 * math.log(v) for v in X)), x, "log", "x"
    )


def test_a_main_effect_beside_an_interaction_is_conditional():
    text = explain(col("y", *Y), cols(["x", *X], ["g", *"aabbabab"]), "interact", "x:g")
    assert " when g is a." in text and " when x is 0." in text


def test_limits_of_the_hand_calculations():
    assert_fails(OLS_WORKED(col(*Y), cols(X, X[::-1])), "#VALUE!", "OLS_STEPS")
    assert_fails(OLS_STEPS(col(*Y, *Y), col(*X, *range(8)), "degree", 8), "#VALUE!", "9 terms")
