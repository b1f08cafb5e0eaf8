"""Tests of a fit's assumptions. Under weights they look at the weighted residuals."""

import math
from collections.abc import Callable
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np
from scipy import special

from .. import limits
from .design import Design
from .fit import Fit, f_test, ratio
from .solve import solve
from .wide import Array

MOST_WHITE_TERMS = 500


class Verdict(NamedTuple):
    statistic: float = math.nan
    df: float = math.nan
    p: float = math.nan


def _chi_square(statistic: float, df: int) -> Verdict:
    return Verdict(statistic, df, float(special.chdtrc(df, statistic))) if df else Verdict()


def _unexplained(fit: Fit, values: Array) -> Array:
    """What the model's terms leave of a column, weighted as the residuals are."""
    left = solve(fit.design, values, fit.weights).residuals()
    return left if fit.weights is None else left * np.sqrt(fit.weights)


def _unit_residuals(fit: Fit) -> Array:
    return fit.scaled_residuals / fit.see


def durbin_watson(fit: Fit) -> Verdict:
    return Verdict(fit.durbin_watson)


def breusch_godfrey(fit: Fit) -> Verdict:
    """Of order 1, with 0 for the residual before the first."""
    if fit.df < 2:
        return Verdict()
    residuals = _unit_residuals(fit)
    previous = np.concatenate([[0.0], residuals[:-1]])
    left = _unexplained(fit, previous if fit.weights is None else previous / np.sqrt(fit.weights))
    return _chi_square(fit.n * ratio(float(left @ residuals) ** 2, float(left @ left) * fit.df), 1)


def _variance_test(fit: Fit, design: Design) -> Verdict:
    """n·R² of the squared residuals on a design with an intercept."""
    helper = Fit(design, _unit_residuals(fit) ** 2, drop=True)
    varies = helper.df and helper.ss_total > 1e-20 * fit.n
    return _chi_square(fit.n * helper.r2, helper.df_model) if varies else Verdict()


def _with_intercept(lines: Array) -> Design:
    return Design(("Intercept", *map(str, range(len(lines)))), True, lines.T)


def breusch_pagan(fit: Fit) -> Verdict:
    """Koenker's studentized form."""
    return _variance_test(fit, fit.design if fit.design.intercept else _with_intercept(fit.design.matrix()))


def white(fit: Fit) -> Verdict:
    """On the terms, their squares and their products."""
    design = fit.design
    terms = [term for term in np.flatnonzero(~np.isnan(fit.coef)).tolist() if term >= design.intercept]
    if len(terms) > MOST_WHITE_TERMS:
        return Verdict()
    # Products within one category are zero, or repeat a column.
    owner = {term: group.start for group in design.indicators for term in range(group.start, group.span.stop)}
    pairs = [(a, b) for a, b in combinations_with_replacement(terms, 2) if owner.get(a, -1) != owner.get(b, -2)]
    count = len(terms) + len(pairs)
    if count > MOST_WHITE_TERMS or count * fit.n > limits.CELLS:
        return Verdict()
    columns = design.matrix()
    for term in terms:
        # Centring keeps a square apart from its column, but would hide what the rounding of the data left.
        if term not in owner:
            columns[term] -= np.median(columns[term, :: 1 + fit.n // 255])
            columns[term] /= 2.0 ** math.frexp(np.abs(columns[term]).max())[1]
    lines = np.empty((count, fit.n))
    lines[: len(terms)] = columns[terms]
    for line, (a, b) in zip(lines[len(terms) :], pairs):
        np.multiply(columns[a], columns[b], out=line)
    return _variance_test(fit, _with_intercept(lines))


def jarque_bera(fit: Fit) -> Verdict:
    centred = _unit_residuals(fit)
    centred -= centred.mean()
    squares = centred * centred
    variance = float(squares.mean())
    if variance < 1e-20:
        return Verdict()
    skewness = float(squares @ centred) / fit.n / variance**1.5
    kurtosis = float(squares @ squares) / fit.n / variance**2
    return _chi_square(fit.n * (skewness**2 + (kurtosis - 3) ** 2 / 4) / 6, 2)


def reset(fit: Fit) -> Verdict:
    """Ramsey's test with the squares and cubes of the fitted values."""
    if fit.ss_regression <= 1e-20 * fit.ss_residual:
        return Verdict()
    fitted = fit.fitted
    if fit.design.intercept:
        fitted = fitted - fitted.mean()
    fitted = fitted / np.abs(fitted).max()
    roots = 1.0 if fit.weights is None else np.sqrt(fit.weights)
    left = _unit_residuals(fit)
    added: list[Array] = []
    for power in (fitted * fitted, fitted * fitted * fitted):
        new = _unexplained(fit, power)
        for earlier in added:
            new -= earlier * (earlier @ new)
        size = np.linalg.norm(new)
        if size > 1e-9 * np.linalg.norm(power * roots):
            added.append(new / size)
    df1, df2 = len(added), fit.df - len(added)
    if not df1 or df2 < 1:
        return Verdict()
    effects = np.array(added) @ left
    left -= effects @ np.array(added)
    test = f_test(ratio(float(effects @ effects) / df1, float(left @ left) / df2), df1, df2)
    return Verdict(test.f, df1, test.p)


TESTS: dict[str, Callable[[Fit], Verdict]] = {
    "Durbin-Watson": durbin_watson,
    "Breusch-Godfrey": breusch_godfrey,
    "Breusch-Pagan": breusch_pagan,
    "White": white,
    "Jarque-Bera": jarque_bera,
    "RESET": reset,
}


def diagnose(fit: Fit, test: str) -> Verdict:
    """All are undefined for an exact fit."""
    return TESTS[test](fit) if fit.ss_residual else Verdict()


def inflation_factors(fit: Fit) -> Array:
    """For each term after the intercept, 1 / (1 - R²) of that term on the others."""
    factors = fit.spreads[:-1] ** 2 * np.vecdot(fit.solution.root, fit.solution.root)
    return np.where(np.isnan(fit.coef), np.nan, factors)[1:]
