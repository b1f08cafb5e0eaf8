"""Tests of one model against another."""

import math

import numpy as np

from .. import limits
from ..errors import InputError
from .design import Design
from .fit import Fit, FTest, f_test, ratio
from .wide import Array


def nested_test(a: Fit, b: Fit) -> FTest | None:
    """The test of the smaller model within the larger, under the latter's standard errors; None if not nested."""
    small, large = sorted((a, b), key=lambda fit: fit.rank)
    overlap = large.orthonormal @ small.orthonormal.T
    if small.rank == large.rank or small.rank - (overlap * overlap).sum() > 1e-10:
        return None
    beyond = np.linalg.qr(overlap, mode="complete").Q[:, small.rank :].T
    distance = large.covariance.distance(beyond, beyond @ (large.orthonormal @ small.scaled_residuals))
    return f_test(ratio(distance, len(beyond)), len(beyond), large.covariance.df)


def chow(pooled: Fit, groups: Array) -> FTest:
    """Whether every group may have the same coefficients. `groups` numbers the rows' groups from 0."""
    design = pooled.design.written_out()
    k, count = len(design.terms), int(groups.max()) + 1
    if k * count > limits.TERMS:
        raise InputError(f"{count:,} groups of {k} terms are over the limit of {limits.TERMS:,} terms. Merge groups.")
    limits.check_cells(pooled.n, k * count, "The Chow test")

    def by_group(values: Array, constant: float) -> Array:
        own = np.c_[np.full((pooled.n, int(design.intercept)), constant), values]
        return np.hstack([values, *(own * (groups == group)[:, None] for group in range(1, count))])

    low = None if design.low is None else by_group(design.low, 0.0)
    separate = Design(design.terms * count, design.intercept, by_group(design.dense, 1.0), low)
    test = nested_test(pooled, Fit(separate, pooled.y, pooled.weights, pooled.errors, drop=True))
    return test or FTest(math.nan, 0, pooled.df, math.nan)
