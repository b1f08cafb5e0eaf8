import numpy as np
import pandas as pd
import pytest

from tests.support.grids import INTERCEPT, SLOPE, X, Y
from xlregress import InputError, ols


@pytest.mark.parametrize("wrap", [list, tuple, np.array, pd.Series, lambda v: pd.Series(v, dtype="Int64")])
def test_containers(wrap):
    fit = ols(wrap(Y), wrap(X))
    assert fit.coef == pytest.approx([INTERCEPT, SLOPE]) and fit.n == 8
    assert fit.predict(wrap([0, 1])) == pytest.approx([INTERCEPT, INTERCEPT + SLOPE])


def test_nan_and_masks_are_gaps():
    assert ols(np.array([*Y, np.nan]), np.array([*X, 1])).coef[1] == pytest.approx(SLOPE)
    assert ols([*Y, 1], np.ma.masked_equal([*X, -9], -9)).coef[1] == pytest.approx(SLOPE)


def test_frames_give_names_and_categories():
    frame = pd.DataFrame({"y": [1, 2, 4, 5, 7], "g": pd.Categorical([5, 5, 7, 7, None])})
    fit = ols(frame.y, frame[["g"]], base={"g": 7})
    assert fit.terms == ["Intercept", "g[5]"] and fit.coef == pytest.approx([4.5, -3]) and fit.dropped == 1
    assert fit.predict(pd.DataFrame({"other": [0, 0], "g": [5, 6]})) == pytest.approx([1.5, np.nan], nan_ok=True)
    assert "g[5]" in fit.summary()


def test_the_input_is_left_alone():
    y, x = np.array(Y, float), np.array([X, [1, 2] * 4], float).T
    y.flags.writeable = x.flags.writeable = False
    assert ols(y, x, categorical=2, log="Y").predict(x).shape == (8,)


def test_bad_input_raises():
    with pytest.raises(InputError, match="different indexes"):
        ols(pd.Series(Y).sort_values(), pd.Series(X))
    with pytest.raises(InputError, match='Did you mean "weights"'):
        ols(Y, X, weight=X)


@pytest.mark.parametrize("row", [0, 12_345])
def test_one_gap_in_a_large_array(row):
    rng = np.random.default_rng(0)
    y, x = rng.normal(size=30_000), rng.normal(size=(30_000, 2))
    expected = ols(np.delete(y, row), np.delete(x, row, axis=0))
    x[row, 1] = np.nan
    assert ols(y, x).coef == pytest.approx(expected.coef) and ols(y, x).dropped == 1
