"""Least squares in exact rational arithmetic: the oracle for accuracy."""

import math
from fractions import Fraction

import numpy as np


def _integers(values):
    ratios = [Fraction(value) for value in values]
    scale = math.lcm(*(ratio.denominator for ratio in ratios))
    return np.array([int(ratio * scale) for ratio in ratios], object), scale


def exact_fit(columns, y, weights=None):
    """Coefficients, standard errors and the residual sum of squares, each rounded once at the end."""
    scaled = [_integers(column) for column in (*columns, y)]
    w, w_scale = _integers([1] * len(y) if weights is None else weights)
    a = [[Fraction(int((u * w) @ v), p * q * w_scale) for v, q in scaled] for u, p in scaled]
    k = len(columns)
    for pivot in range(k):  # the sweep operator leaves -(X'X)⁻¹, b and the residual sum in place
        d, line = a[pivot][pivot], a[pivot][:]
        for i in range(k + 1):
            for j in range(k + 1):
                if pivot in (i, j):
                    a[i][j] = -1 / d if i == j else line[i + j - pivot] / d
                else:
                    a[i][j] -= line[i] * line[j] / d
    variance = a[k][k] / (len(y) - k)
    coef = np.array([float(a[i][k]) for i in range(k)])
    return coef, np.array([math.sqrt(-a[i][i] * variance) for i in range(k)]), float(a[k][k])


def digits(actual, expected):
    """The log relative error of the worst entry, capped at 15."""
    actual, expected = np.asarray(actual, float), np.asarray(expected, float)
    error = np.abs(actual - expected) / np.where(expected == 0, 1, np.abs(expected))
    return -math.log10(max(np.nan_to_num(error, nan=1).max(), 1e-15))
