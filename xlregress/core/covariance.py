"""Classical and robust covariances, in the coordinates where the terms are orthonormal.

There the bread of every sandwich is the identity, and the estimators differ only in their scores.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import solve_triangular

from ..errors import ModelError
from .design import BLOCK_ROWS
from .solution import Solution
from .wide import Array

KINDS = ("classical", "HC0", "HC1", "HC2", "HC3", "HAC")


@dataclass(frozen=True, slots=True)
class Errors:
    """The kind of standard error: one of KINDS, or "cluster"."""

    kind: str = "classical"
    lags: int | None = None
    clusters: Array | None = None  # a code per row

    def take(self, rows: Any) -> Errors:
        return self if self.clusters is None else Errors(self.kind, clusters=self.clusters[rows])

    def lags_for(self, n: int) -> int:
        return math.floor(4 * (n / 100) ** (2 / 9)) if self.lags is None else self.lags

    def df(self, residual_df: int) -> int:
        """The degrees of freedom for t and F."""
        if self.clusters is None:
            return residual_df
        return int(np.count_nonzero(np.bincount(self.clusters))) - 1


CLASSICAL = Errors()


class Covariance(NamedTuple):
    """sigma² times `meat`, which is the identity when None."""

    sigma: float
    df: int
    meat: Array | None = None
    blind: Array | None = None  # rows of leverage 1, whose error variance nothing reveals

    def _unknown(self, lines: Array) -> Array:
        if self.blind is None:
            return np.zeros(len(lines), bool)
        return np.abs(lines @ self.blind).max(axis=1) > 1e-7 * np.linalg.norm(lines, axis=1)

    def se(self, lines: Array) -> Array:
        """The standard error of each line's combination of the coordinates."""
        if self.meat is None:
            return self.sigma * np.sqrt(np.vecdot(lines, lines))
        return np.where(self._unknown(lines), np.nan, self.sigma * robust_spread(lines, self.meat))

    def distance(self, lines: Array, gaps: Array) -> float:
        """gaps' V⁻¹ gaps, where V is the covariance of the lines' combinations; NaN if V is singular."""
        if not (self.sigma > 0 and len(lines)) or self._unknown(lines).any():
            return math.nan
        q, r = np.linalg.qr(lines.T)
        gaps = solve_triangular(r, gaps / self.sigma, trans="T", check_finite=False)
        if self.meat is None:
            return float(gaps @ gaps)
        values, vectors = np.linalg.eigh(q.T @ self.meat @ q)
        if values[0] <= max(1e-13 * values[-1], 1e-24):
            return math.nan
        return float(((gaps @ vectors) ** 2 / values).sum())


def robust_spread(lines: Array, meat: Array) -> Array:
    """The root of each line's quadratic form; zero where only rounding is left of it."""
    form = np.vecdot(lines @ meat, lines)
    size = np.vecdot(np.abs(lines), np.sqrt(meat.diagonal(0, -2, -1))[..., None, :]) ** 2
    return np.sqrt(np.where(form > 1e-14 * size + 1e-24 * np.vecdot(lines, lines), form, 0.0))


def leverage(z: Array) -> Array:
    h = np.einsum("...ij,...ij->...j", z, z)
    h[h > 1 - 1e-11] = 1.0
    return h


def scores_of(errors: Errors, z: Array, residuals: Array, out: Array) -> Array | None:
    """Put each row's score in `out`. For the kinds that depend on leverage, gives that too."""
    h = None
    if errors.kind in ("HC2", "HC3"):
        h = leverage(z)
        room = np.where(h < 1, 1 - h, np.inf)
        residuals = residuals / (room if errors.kind == "HC3" else np.sqrt(room))
    np.multiply(z, residuals[..., None, :], out=out)
    return h


def meat(errors: Errors, scores: Array) -> Array:
    """The sum of the scores' outer products. Leading axes are separate fits. `scores` is used up."""
    k, n = scores.shape[-2:]
    factor = n / (n - k) if errors.kind in ("HC1", "HAC") else 1.0
    if errors.kind == "HAC":
        # Bartlett's weights are what moving sums of lags + 1 scores have in common.
        width = errors.lags_for(n) + 1
        reach = min(width, n)
        sums = np.cumsum(scores, axis=-1, out=scores)
        total = _squares(sums[..., :reach]) + _squares(sums[..., -1:] - sums[..., n - reach : -1])
        for start in range(reach, n, BLOCK_ROWS):
            stop = min(start + BLOCK_ROWS, n)
            total += _squares(sums[..., start:stop] - sums[..., start - reach : stop - reach])
        return total * (factor / width)
    if errors.clusters is not None:
        groups = errors.df(0) + 1
        if groups < 2:
            raise ModelError("cluster has the same label in every row used. Give at least two clusters.")
        scores = np.array([np.bincount(errors.clusters, line) for line in scores])
        factor = groups / (groups - 1) * (n - 1) / (n - k)
    return _squares(scores) * factor


def _squares(lines: Array) -> Array:
    return lines @ lines.swapaxes(-1, -2)


def estimate(errors: Errors, solution: Solution, sigma: float) -> Covariance:
    k, n = solution.root.shape[1], len(solution.problem.y)
    scores, blind = np.empty((k, n)), []
    for rows, z, residuals in solution.weighted_rows():
        h = scores_of(errors, z, residuals / sigma, scores[:, rows])
        if h is not None and h.max() == 1:
            blind.append(z[:, h == 1])
    return Covariance(sigma, errors.df(n - k), meat(errors, scores), np.hstack(blind) if blind else None)
