"""NIST's Statistical Reference Datasets for linear regression."""

import re
from typing import NamedTuple

NAMES = ["Filip", "Longley", "NoInt1", "NoInt2", "Norris", "Pontius", *(f"Wampler{i}" for i in range(1, 6))]


class Certified(NamedTuple):
    y: list
    x: list
    intercept: bool
    degree: int
    coef: list
    se: list


def read_certified(path):
    text = path.read_text()
    terms = re.findall(r"^\s*B(\d+)\s+(\S+)\s+(\S+)\s*$", text, re.MULTILINE)
    rows = [[float(cell) for cell in line.split()] for line in text.splitlines()[60:] if line.strip()]
    degree = int(terms[-1][0]) if len(rows[0]) == 2 else 1
    coef, se = ([float(term[i]) for term in terms] for i in (1, 2))
    return Certified([row[:1] for row in rows], [row[1:] for row in rows], terms[0][0] == "0", degree, coef, se)
