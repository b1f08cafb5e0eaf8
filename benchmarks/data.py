"""Data that flatters no solver: off-centre, badly scaled, correlated, and with some true coefficients of zero."""

import numpy as np

rng = np.random.default_rng()


def seed(number: int) -> None:
    rng.bit_generator.state = np.random.default_rng(number).bit_generator.state


def sample(n: int, p: int) -> tuple[np.ndarray, np.ndarray]:
    scale = 10 ** rng.uniform(-2, 4, p)
    z = rng.normal(size=(n, p)) + 0.5 * rng.normal(size=(n, 1))
    y = 20 + z @ (rng.normal(size=p) * (rng.random(p) < 0.7)) / np.sqrt(p) + rng.normal(size=n)
    return y, (z + rng.uniform(-10, 10, p)) * scale


def cells(values: np.ndarray, stem: str, gaps: float = 0.0) -> list[list]:
    """As a host passes a range: rows of Python values under a header."""
    values = values.reshape(len(values), -1)
    rows = values.tolist()
    for row, column in np.argwhere(rng.random(values.shape) < gaps).tolist():
        rows[row][column] = None
    return [[f"{stem}{i}" for i in range(values.shape[1])], *rows]
