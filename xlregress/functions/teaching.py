"""The calculation as a textbook sets it out. The answers come from the same fit as everywhere else."""

from typing import Any

import numpy as np

from ..cells import tables
from ..cells.model import fit
from ..cells.options import Options
from ..cells.tables import Table
from ..errors import InputError, listing
from .declare import READING, TERMS, X, Y, declare
from .example import homes, inflation

MOST_STEPS = 8


@declare(Y, X, options=("headers", "include", "checks", "log", "base", "labels"), lone=None, example=inflation())
def ols_worked(y: Any, x: Any, options: Options) -> Table:
    """The hand calculation for one predictor: deviations, sums, means, covariance, variance, slope, intercept.

    The first column numbers the rows used, counting from the first row of data.
    """
    model = fit(y, x, options)
    if len(model.terms) != 2:
        raise InputError(f"The hand calculation takes one predictor, not {listing(model.terms[1:])}. Use OLS_STEPS.")
    xs, ys = model.design.matrix()[1], model.y
    dx, dy = xs - xs.mean(), ys - ys.mean()
    columns = np.array([xs, ys, dy * dy, dx * dx, dy * dx])
    sums = columns.sum(axis=1)
    results = {
        "Sum": sums,
        "Mean": sums[:2] / model.n,
        "Covariance": [sums[4] / (model.n - 1)],
        "Variance": [sums[3] / (model.n - 1)],
        "Slope": [model.coef[1]],
        "Intercept": [model.coef[0]],
    }
    numbers = np.arange(model.n) if model.sample.rows is None else model.sample.rows
    header = ["Row", "X", "Y", "(Y−Ȳ)²", "(X−X̄)²", "(Y−Ȳ)(X−X̄)"]
    body = tables.numbers(columns.T) + tables.rectangle(map(list, results.values()))
    return tables.labelled(header, [*(numbers + 1).tolist(), *results], body, options.labels)


@declare(Y, X, options=(*TERMS, *READING), example=homes(x="B1:B11"))
def ols_steps(y: Any, x: Any, options: Options) -> Table:
    """The matrix calculation in labelled blocks: X'X, X'Y, determinant, minors, cofactors, inverse and b.

    It takes up to 8 terms.
    """
    model = fit(y, x, options)
    terms, solution = model.terms, model.solution
    if len(terms) > MOST_STEPS:
        raise InputError(f"The model has {len(terms)} terms, and the steps are shown for {MOST_STEPS}. Use OLS_COEFS.")
    lines = model.design.matrix()
    with np.errstate(all="ignore"):  # a determinant soon overflows
        inverse = solution.root @ solution.root.T
        scale = np.sqrt(inverse.diagonal())
        inverse[np.abs(inverse) < 1e-14 * np.outer(scale, scale)] = 0.0
        factors = solution.basis.diagonal() * (1.0 if solution.polish is None else solution.polish.diagonal())
        determinant = np.prod(factors**-2) or np.nan
        cofactors = determinant * inverse
    signs = (-1.0) ** np.add.outer(range(len(terms)), range(len(terms)))
    blocks = {
        "X'X": lines @ lines.T,
        "X'Y": lines @ model.y,
        "Determinant": determinant,
        "Minors": cofactors * signs,
        "Cofactors": cofactors,
        "Inverse": inverse,
        "b": model.coef,
    }
    rows: list[list[Any]] = []
    for title, block in blocks.items():
        if not np.ndim(block):
            rows += [[title, block], []]
        else:
            body = ([term, *np.atleast_1d(values)] for term, values in zip(terms, block))
            rows += [[title, *terms * (block.ndim == 2)], *body, []]
    return tables.rectangle(rows[:-1])
