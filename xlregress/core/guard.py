"""How many digits a solution from a Gram matrix keeps. Single fits and batches are held to this estimate.

Arrays may have a last axis with one entry per fit.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from .wide import EPS, Array

TOLERANCE = 1e-12
GRAM_ROUNDING = 4 * EPS  # of an entry of the Gram matrix, relative to the norms of its two columns
INPUT_ROUNDING = 4 * EPS  # of a typed or computed cell, relative to its value
LEAST_SPREAD = 100 * INPUT_ROUNDING  # a column that varies less, relative to its values, needs a rank test
EXACT_FIT = 8 * EPS


class Sensitivity(NamedTuple):
    """First-order effects of a unit relative error in each entry of the Gram matrix."""

    variance: Array  # the diagonal of (X'X)⁻¹
    gain: Array  # a coefficient moves by gain · size
    size: Any  # ‖y‖ + ‖(b_j ‖x_j‖)‖; the residual sum of squares moves by size²

    def variances_hold(self, rounding: Any) -> Any:
        return np.logical_and.reduce(self.gain * self.gain * rounding <= self.variance * TOLERANCE)

    def estimates_hold(self, rounding: Any, scale: Array, ss_residual: Any) -> Any:
        """Whether the coefficients keep their digits relative to `scale`, and the residual sum its own."""
        error = self.size * (rounding / TOLERANCE)
        return np.logical_and.reduce(scale >= self.gain * error) & (error * self.size < ss_residual)

    def refinement_holds(self, coef: Array, moved: float, ss_residual: float, n: int) -> bool:
        """For one fit, after a step of size `moved` taken from residuals.

        What is left is the Gram matrix's error in that step, and each row's own rounding, which averages out.
        """
        spread, averaged = math.sqrt(ss_residual), EPS / math.sqrt(n)
        error = np.sqrt(self.variance) * (2 * self.size * averaged)
        error += self.gain * (16 * spread * averaged + GRAM_ROUNDING * moved)
        return bool(2 * EPS * self.size <= TOLERANCE * spread and (error <= TOLERANCE * np.abs(coef)).all())


def sensitivity(inverse: Array, variance: Array, squares: Array, coef: Array) -> Sensitivity:
    """`inverse` is (X'X)⁻¹, with rows for the terms as given and columns for the shifted ones.

    `squares` is the Gram matrix's diagonal, y last, and `coef` is in shifted coordinates.
    """
    gain = np.sqrt(np.einsum("ij...,ij...,j...->i...", inverse, inverse, squares[:-1]))
    size = np.sqrt(squares[-1]) + np.sqrt(np.add.reduce(coef * coef * squares[:-1]))
    return Sensitivity(variance, gain, size)
