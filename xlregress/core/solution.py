"""What both tiers of the solver return, and the steps that they share."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from .design import Design
from .guard import EXACT_FIT
from .problem import Problem
from .rank import Alias
from .wide import Array, Wide


@dataclass(slots=True)
class Solution:
    problem: Problem
    coef: Array  # zero for an aliased term
    root: Array  # (X'WX)⁻¹ = root·root'
    ss_residual: float  # exactly zero for an exact fit
    ss_regression: float
    shifted: Wide  # the coefficients in the problem's coordinates
    basis: Array  # the shifted X times basis, then times polish, is orthonormal
    polish: Array | None = None
    extended: bool = False  # whether products with X need extended precision
    aliases: tuple[Alias, ...] = ()

    def residuals(self) -> Array:
        problem = self.problem
        out = np.zeros(len(problem.y))
        for rows in problem.design.spans() if self.ss_residual else ():
            if self.extended:
                out[rows] = problem.exact_residuals(rows, self.shifted)[1].hi
            else:
                out[rows] = problem.residuals(rows, self.shifted.hi)[1]
        return out

    def predict(self, design: Design) -> Array:
        """X·b for any rows; NaN where an aliased term would matter."""
        shift, y_shift = self.problem.shift, self.problem.y_shift
        out = np.empty(len(design.dense))
        for rows in design.spans():
            out[rows] = (design.exact_block(rows, shift).combine(self.shifted) + y_shift).hi
            for alias in self.aliases:
                block = design.block(rows, shift)
                off = np.abs(block.combine(alias.relation))
                np.abs(block.values, out=block.values)
                out[rows][off > alias.slack + 1e-9 * block.combine(np.abs(alias.relation))] = np.nan
        return out

    def whiten(self, design: Design) -> Array:
        """(X·root)' for any rows: the coordinates in which the fitted rows are orthonormal."""
        out = np.empty((self.basis.shape[1], len(design.dense)))
        for rows in design.spans():
            if self.polish is None:
                out[:, rows] = design.block(rows, self.problem.shift).combine(self.basis.T)
            else:
                block = design.exact_block(rows, self.problem.shift)
                out[:, rows] = self.polish.T @ block.combine(Wide.of(self.basis.T)).hi
        return out


def inverse_factor(gram: Array) -> Array | None:
    """The inverse of the Cholesky factor, if there is one."""
    triangle, failed = lapack.dpotrf(gram)
    return None if failed else lapack.dtrtri(triangle, overwrite_c=True)[0]


def exact_fit_bound(problem: Problem, squares: Array, coef: Array) -> float:
    """A residual sum of squares above this is certainly not an exact fit."""
    weight = math.sqrt(squares[0])
    norms = np.sqrt(squares[:-1]) + np.abs(problem.origin) * weight
    size = math.sqrt(squares[-1]) + abs(problem.y_shift) * weight + float(np.abs(coef) @ norms)
    return (EXACT_FIT * size) ** 2


def as_given(problem: Problem, shifted: Wide) -> Array:
    """The coefficients for the columns as given. The intercept is a difference, so it is summed exactly."""
    coef = shifted.hi.copy()
    if problem.design.intercept:
        parts = shifted * problem.origin
        coef[0] = math.fsum([problem.y_shift, *parts.hi.tolist(), *parts.lo.tolist()])
    return coef
