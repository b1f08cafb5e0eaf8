import pytest

from xlregress.functions.example import dataset

Y = [61, 58, 66, 70, 69, 60, 75, 64]
X = [12, 15, 11, 19, 22, 17, 25, 20]
# R: coef(lm(Y ~ X))
INTERCEPT, SLOPE = 51.057208237986224, 0.8123569794050343


def col(*cells):
    return [[cell] for cell in cells]


def cols(*columns):
    return [list(row) for row in zip(*columns, strict=True)]


def columns_of(name, *chosen):
    rows = dataset(name)
    return [[row[rows[0].index(column)] for column in chosen] for row in rows]


def assert_grid(actual, expected, rel=1e-8, abs=1e-10):
    """Compare a result with a number, a text or a grid of those, in which "*" matches any cell."""
    if isinstance(expected, list):
        assert isinstance(actual, list | tuple) and len(actual) == len(expected), actual
        for part, wanted in zip(actual, expected):
            assert_grid(part, wanted, rel, abs)
    elif isinstance(expected, str):
        assert expected in ("*", actual), (actual, expected)
    else:
        assert actual == pytest.approx(expected, rel=rel, abs=abs), (actual, expected)


def assert_fails(result, error, *mentions):
    (shown,), (reason,) = result
    assert shown == error, reason
    assert len(reason) <= 255 and reason.endswith((".", "?"))
    for text in mentions:
        assert text in reason
