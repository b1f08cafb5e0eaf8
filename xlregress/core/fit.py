"""A fitted model and its statistics, each computed when first asked for. NaN marks an undefined figure."""

from __future__ import annotations

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import special

from .. import limits
from ..errors import ModelError, listing, shorten
from .covariance import CLASSICAL, Covariance, Errors, estimate, leverage
from .design import Design
from .rank import Alias
from .solve import solve
from .wide import Array


class FTest(NamedTuple):
    f: float
    df1: int
    df2: int
    p: float


def f_test(f: float, df1: int, df2: int) -> FTest:
    return FTest(f, df1, df2, float(special.fdtrc(df1, df2, f)))


def ratio(a: float, b: float) -> float:
    return a / b if b else math.nan


class Prediction(NamedTuple):
    value: Array
    lower: Array
    upper: Array
    se: Array


class Fit:
    def __init__(
        self,
        design: Design,
        y: Array,
        weights: Array | None = None,
        errors: Errors = CLASSICAL,
        level: float = 0.95,
        drop: bool = False,
    ) -> None:
        self.design, self.y, self.weights, self.errors, self.level = design, y, weights, errors, level
        self.terms = list(design.terms)
        self.n = len(y)
        if self.n < len(self.terms) and not drop:
            raise ModelError(
                f"There {'is 1 complete row' if self.n == 1 else f'are {self.n} complete rows'} for "
                f"{len(self.terms)} terms. Add rows, fill gaps or remove predictors."
            )
        if errors.kind != "classical":
            limits.check_cells(self.n, len(self.terms), "Robust errors")
        self.solution = solution = solve(design, y, weights)
        if solution.aliases and not drop:
            raise ModelError(self.describe(solution.aliases[0]) + ' Remove it, or add "collinear", "drop".')
        self.rank = solution.root.shape[1]
        self.df = self.n - self.rank
        self.df_model = self.rank - design.intercept
        self.ss_residual = solution.ss_residual
        self.ss_regression = solution.ss_regression
        self.ss_total = self.ss_residual + self.ss_regression
        self.see = math.sqrt(ratio(self.ss_residual, self.df))
        self.coef = self._blank_aliases(solution.coef)

    def describe(self, alias: Alias) -> str:
        name = shorten(self.terms[alias.term])
        if not alias.partners:
            return f"{name} is zero in every row used."
        if alias.partners == (0,) and self.design.intercept:
            return f"{name} is the same in every row used, like the Intercept."
        return f"{name} is a combination of {listing(self.terms[i] for i in alias.partners)}."

    def _blank_aliases(self, values: Array) -> Array:
        if not self.solution.aliases:
            return values
        values = values.copy()
        values[[alias.term for alias in self.solution.aliases]] = np.nan
        return values

    # Per term

    @cached_property
    def covariance(self) -> Covariance:
        if self.errors.kind == "classical" or not self.ss_residual:
            return Covariance(self.see, self.errors.df(self.df))
        return estimate(self.errors, self.solution, self.see)

    @cached_property
    def se(self) -> Array:
        return self._blank_aliases(self.covariance.se(self.solution.root))

    @property
    def t(self) -> Array:
        se = self.se
        return self.coef / (se if 0.0 not in se.tolist() else np.where(se > 0, se, np.nan))

    @property
    def p(self) -> Array:
        return special.stdtr(float(self.covariance.df), -np.abs(self.t)) * 2.0

    @cached_property
    def _critical(self) -> float:
        return -float(special.stdtrit(float(self.covariance.df), (1 - self.level) / 2))

    @property
    def lower(self) -> Array:
        return self.coef - self._critical * self.se

    @property
    def upper(self) -> Array:
        return self.coef + self._critical * self.se

    @property
    def spreads(self) -> Array:
        """For each term and then y, the root of its sum of squares about its mean."""
        lines = np.vstack([self.design.matrix(), self.y])
        lines -= np.average(lines, axis=1, weights=self.weights)[:, None]
        return np.sqrt(np.vecdot(lines, lines if self.weights is None else lines * self.weights))

    @property
    def std_coef(self) -> Array:
        spread = self.spreads
        out = self.coef * spread[:-1] * (ratio(1.0, spread[-1]) if self.ss_total else math.nan)
        out[: self.design.intercept] = np.nan
        return out

    # Per model

    @property
    def r2(self) -> float:
        return ratio(self.ss_regression, self.ss_total)

    @property
    def adj_r2(self) -> float:
        return 1 - ratio(self.ss_residual, self.ss_total) * ratio(self.n - self.design.intercept, self.df)

    @property
    def multiple_r(self) -> float:
        return math.sqrt(self.r2)

    @cached_property
    def overall(self) -> FTest:
        """The test that every slope is zero."""
        if self.errors.kind == "classical":
            f = ratio(ratio(self.ss_regression, self.df_model), self.see**2)
            return f_test(f, self.df_model, self.df)
        slopes = [term for term in np.flatnonzero(~np.isnan(self.coef)) if term >= self.design.intercept]
        return self.wald(np.eye(len(self.terms))[slopes], np.zeros(len(slopes)))

    @property
    def f(self) -> float:
        return self.overall.f

    @property
    def f_p(self) -> float:
        return self.overall.p

    def wald(self, rows: Array, values: Array) -> FTest:
        """The test that rows·b = values, under the chosen standard errors. `rows` must be independent."""
        distance = self.covariance.distance(rows @ self.solution.root, rows @ self.solution.coef - values)
        return f_test(ratio(distance, len(rows)), len(rows), self.covariance.df)

    @property
    def loglik(self) -> float:
        if not self.ss_residual:
            return math.nan
        precision = 0.0 if self.weights is None else float(np.log(self.weights).sum())
        return (precision - self.n * (math.log(2 * math.pi * self.ss_residual / self.n) + 1)) / 2

    @property
    def aic(self) -> float:
        return 2 * (self.rank + 1) - 2 * self.loglik

    @property
    def bic(self) -> float:
        return math.log(self.n) * (self.rank + 1) - 2 * self.loglik

    @property
    def durbin_watson(self) -> float:
        steps = np.diff(self.scaled_residuals)
        return ratio(float(steps @ steps), self.ss_residual)

    # Per row

    @cached_property
    def residuals(self) -> Array:
        return self.solution.residuals()

    @property
    def fitted(self) -> Array:
        return self.y - self.residuals

    @cached_property
    def scaled_residuals(self) -> Array:
        return self.residuals if self.weights is None else self.residuals * np.sqrt(self.weights)

    @cached_property
    def orthonormal(self) -> Array:
        """Orthonormal lines that span the weighted terms."""
        limits.check_cells(self.n, self.rank, "Comparing models")
        return np.hstack([z for _, z, _ in self.solution.weighted_rows()])

    @cached_property
    def leverage(self) -> Array:
        return np.concatenate([leverage(z) for _, z, _ in self.solution.weighted_rows()])

    @cached_property
    def _standardized(self) -> Array:
        room = np.where(self.leverage < 1, 1 - self.leverage, np.nan)
        return self.scaled_residuals / np.sqrt(room) * ratio(1.0, self.see)

    @property
    def studentized(self) -> Array:
        """Each residual over its standard error in the fit without its row."""
        rest = self.df - self._standardized**2
        out = self._standardized * np.sqrt((self.df - 1) / np.where(rest > 1e-4 * self.df, rest, np.nan))
        # The subtraction cancels for a row that holds nearly all of the residual sum, so refit without it.
        for row in np.flatnonzero(rest <= 1e-4 * self.df) if self.df > 1 else ():
            others = np.arange(self.n) != row
            weights = None if self.weights is None else self.weights[others]
            without = Fit(self.design.take(others), self.y[others], weights, drop=True)
            out[row] = self._standardized[row] * ratio(self.see, without.see)
        return out if self.df > 1 else np.full(self.n, np.nan)

    @property
    def cooks_d(self) -> Array:
        room = np.where(self.leverage < 1, 1 - self.leverage, np.nan)
        return self._standardized**2 * self.leverage / (room * self.rank)

    def interval(self, design: Design, new_weights: Array | float | None) -> Prediction:
        """Bounds on the mean at new rows or, given their weights, on single observations."""
        value = self.solution.predict(design)
        se = np.empty(len(value))
        for rows in design.spans(written_out=True):
            se[rows] = self.covariance.se(self.solution.whiten(design.take(rows)).T)
        if new_weights is not None:
            se = np.hypot(se, self.see / np.sqrt(new_weights))
        se[np.isnan(value)] = np.nan
        return Prediction(value, value - self._critical * se, value + self._critical * se, se)
