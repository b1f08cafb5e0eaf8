"""Checks of a model's assumptions, each with a plain reading."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..cells import tables
from ..cells.model import Model, fit
from ..cells.options import Options
from ..cells.sample import Sample
from ..cells.sheet import Sheet
from ..cells.tables import Table
from ..core.diagnostics import TESTS, Verdict, diagnose, inflation_factors
from ..core.fit import Fit
from ..errors import ModelError
from .declare import MODEL, Argument, X, Y, declare
from .example import Example, Ref, homes
from .words import p_value

_SERIAL = 'If the rows are in time order, use "se", "HAC".'
_UNEQUAL = 'Use "se", "HC3".'
# What a test says when it finds nothing, and when it finds something.
_READINGS = {
    "Breusch-Godfrey": (
        "No sign that neighbouring residuals are correlated.",
        f"Neighbouring residuals are correlated. {_SERIAL}",
    ),
    "Breusch-Pagan": (
        "No sign that the residuals' spread changes with x.",
        f"The residuals' spread changes with x. {_UNEQUAL}",
    ),
    "White": ("No sign of unequal spread, curved patterns included.", f"The residuals' spread is unequal. {_UNEQUAL}"),
    "Jarque-Bera": (
        "No sign that the residuals are not normal.",
        "The residuals are not normal. Look for outliers, and do not rely on prediction intervals.",
    ),
    "RESET": ("No sign of a missing curve.", 'The model misses a curve. Try "log", "degree" or "interact".'),
}


def _reading(test: str, verdict: Verdict, model: Model) -> str:
    if math.isnan(verdict.statistic):
        return "Undefined: " + (
            "the model has too few rows or too many terms for it." if model.ss_residual else "the fit is exact."
        )
    if test in _READINGS:
        return _READINGS[test][verdict.p < 1 - model.level]
    if 1.5 <= verdict.statistic <= 2.5:
        return "Near 2: neighbouring residuals look unrelated."
    side, habit = ("below", "be alike") if verdict.statistic < 2 else ("above", "alternate")
    return f"Well {side} 2: neighbouring residuals tend to {habit}. Breusch-Godfrey tests this."


def warnings(model: Model) -> Iterator[str]:
    """Where a diagnostic undermines the standard errors in use."""
    kind, alpha = model.errors.kind, 1 - model.level
    if kind == "classical" and (p := diagnose(model, "Breusch-Pagan").p) < alpha:
        yield (
            f"Warning: the residuals' spread changes with x (Breusch-Pagan {p_value(p)}), so these standard "
            f"errors may mislead. {_UNEQUAL}"
        )
    if kind not in ("HAC", "cluster") and (p := diagnose(model, "Breusch-Godfrey").p) < alpha:
        yield (
            f"Warning: neighbouring residuals are correlated (Breusch-Godfrey {p_value(p)}), so these standard errors "
            f'may mislead. {_SERIAL} If they are sorted into groups, use "cluster".'
        )
    if kind == "cluster" and model.errors.df(0) < 19:
        yield "Warning: with fewer than 20 clusters, clustered standard errors tend to be too small."


@declare(Y, X, options=(*MODEL, "level", "labels"), example=homes(x="B1:C11"))
def ols_diagnostics(y: Any, x: Any, options: Options) -> Table:
    """Six checks of the residuals, each with a plain reading: serial correlation, unequal spread, normality, shape.

    The readings use the significance level 1 - "level". RESET's df is that of its numerator.
    """
    model = fit(y, x, options)
    verdicts = {test: diagnose(model, test) for test in TESTS}
    body = tables.rectangle([*verdict, _reading(test, verdict, model)] for test, verdict in verdicts.items())
    return tables.labelled(["Test", "Statistic", "df", "P-value", "Reading"], list(TESTS), body, options.labels)


@declare(
    Argument("known_x", X.help, data=True),
    options=(*(name for name in MODEL if name != "intercept"), "labels"),
    lone=None,
    example=Example("homes", Ref("B1:D11")),
)
def ols_vif(x: Any, options: Options) -> Table:
    """Each term's variance inflation factor: how much overlap with the other terms inflates its variance.

    1 means no overlap; above 5 or 10 is commonly thought high. The helper regressions have an intercept.
    """
    sample = Sample(Sheet([], x, options), options)
    design = sample.formula().design(sample.x)
    # The factors do not depend on y, so any will do.
    helper = Fit(design, np.cos(np.arange(len(sample.x))), sample.weights, drop=options.collinear == "drop")
    if len(helper.terms) < 2:
        raise ModelError("known_x has no term that varies. Select other columns.")
    return tables.labelled(None, helper.terms[1:], tables.numbers(inflation_factors(helper)[:, None]), options.labels)
