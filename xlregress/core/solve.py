"""The solver. It works from the Gram matrix where that keeps 12 digits, and in extended precision otherwise."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np
from scipy.linalg import lapack

from ..errors import ModelError
from . import rank
from .design import Design
from .exact import extended
from .guard import GRAM_ROUNDING, LEAST_SPREAD, sensitivity
from .problem import Problem
from .solution import Solution, as_given, exact_fit_bound, inverse_factor
from .wide import Array, Wide, two_sum


class NotFinite(ModelError):
    """The sums overflowed, or the caller passed gaps in the hope that there were none."""


def solve(design: Design, y: Array, weights: Array | None = None) -> Solution:
    """Least squares. Terms that earlier ones determine are left out and listed in `aliases`."""
    with np.errstate(all="ignore"):
        problem = Problem(design, y, weights)
        pilot = _pilot(problem)
        gram = problem.gram(pilot)
        squares = gram.diagonal().copy()
        if not math.isfinite(np.add.reduce(squares)):
            raise NotFinite("The data are too large to square. Rescale them to lie below 1E+100.")
        if pilot is not None:
            squares[-1] = abs(squares[-1] + pilot @ (gram[:-1, :-1] @ pilot + 2 * gram[-1, :-1]))
        basis = inverse_factor(gram[:-1, :-1])
        solution = None if basis is None else _from_gram(problem, gram, squares, basis, pilot)
        if solution is not None:
            return solution
        basis, effects, aliases = rank.factor(problem)
        return replace(extended(problem, squares, basis, basis @ effects, polish=True), aliases=aliases)


def _pilot(problem: Problem) -> Array | None:
    """Coefficients from a few of many rows. Taking them off y makes the first pass a refinement already."""
    n, design = len(problem.y), problem.design
    step = min(n // (16 * len(design.terms)), 31)
    if n < 5000 or step < 5 or design.indicators:
        return None
    gram = problem.thinned(step).gram()
    _, coef, failed = lapack.dposv(gram[:-1, :-1], gram[-1, :-1])
    return None if failed or not np.abs(coef).max() < 1e100 else coef


def _from_gram(problem: Problem, gram: Array, squares: Array, basis: Array, pilot: Array | None) -> Solution | None:
    """The cheapest route from a Cholesky factor that keeps the digits; None if the rank is in doubt."""
    intercept = problem.design.intercept
    # A shift hides that a column varies only in its last bits, and so does an underflow.
    offsets = problem.origin * problem.origin * squares[0]
    if not (offsets @ np.vecdot(basis, basis) < LEAST_SPREAD**-2 and _in_range(squares)):
        return None

    gradient, ss_residual = gram[-1, :-1], float(gram[-1, -1])
    effects = (gradient if pilot is None else gradient + gram[:-1, :-1] @ pilot) @ basis
    shifted = basis @ effects
    root, coef = basis.copy(), shifted.copy()
    if intercept:
        root[0] = problem.origin @ basis
        coef[0] = problem.origin @ shifted + problem.y_shift
    moves = sensitivity(root @ basis.T, np.vecdot(root, root), squares, shifted)
    if not moves.variances_hold(GRAM_ROUNDING):
        usable = moves.variances_hold(GRAM_ROUNDING * 1e-9)
        return extended(problem, squares, basis, shifted, polish=True) if usable else None

    def solution(coef: Array, shifted: Wide, effects: Array) -> Solution:
        explained = effects[intercept:]
        return Solution(problem, coef, root, ss_residual, float(explained @ explained), shifted, basis)

    floor = exact_fit_bound(problem, squares, coef)
    if pilot is None:
        ss_residual -= float(effects @ effects)
        if ss_residual > floor and moves.estimates_hold(GRAM_ROUNDING, np.abs(coef), ss_residual):
            return solution(coef, Wide.of(shifted), effects)

    for start in [None] if pilot is None else [pilot, None]:
        if start is None:
            start = shifted
            gradient, ss_residual = problem.gradient(start)
        step = gradient @ basis
        change, removed = basis @ step, float(step @ step)
        refined = two_sum(start, change)
        shifted, coef = refined.hi, as_given(problem, refined)
        ss_residual -= removed
        moved = math.sqrt(change * change @ squares[:-1])
        if ss_residual > max(floor, removed) and moves.refinement_holds(coef, moved, ss_residual, len(problem.y)):
            return solution(coef, refined, gram[:-1, :-1] @ shifted @ basis)
    return extended(problem, squares, basis, shifted, polish=False)


def _in_range(squares: Array) -> bool:
    values = squares.tolist()
    return min(values) > 1e-150 and max(values) < 1e150
