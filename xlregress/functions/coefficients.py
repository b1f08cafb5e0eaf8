"""Coefficients and the statistics that go with them."""

from typing import Any

import numpy as np

from ..cells import tables
from ..cells.model import Model, find_term, fit
from ..cells.options import Options, position, text
from ..cells.tables import Table
from ..errors import InputError, listing
from .declare import ERRORS, MODEL, Argument, X, Y, declare
from .example import homes, inflation

PER_TERM = ("coef", "se", "t", "p", "lower", "upper", "std_coef")
PER_MODEL = (
    "n", "dropped", "df", "df_model", "r2", "adj_r2", "multiple_r", "see", "ss_total", "ss_regression",
    "ss_residual", "f", "f_p", "loglik", "aic", "bic", "durbin_watson",
)  # fmt: skip
_SYNONYMS = {"sst": "ss_total", "sse": "ss_residual"}


@declare(Y, X, options=MODEL, single=True, example=inflation())
def ols_slope(y: Any, x: Any, options: Options) -> float:
    """The slope of the least-squares line. Unlike SLOPE, it takes headers, weights and a category of two levels.

    A model with several slopes is refused: use OLS_COEFS or OLS_GET.
    """
    model = fit(y, x, options)
    slopes = model.terms[options.intercept :]
    if len(slopes) > 1:
        raise InputError(f"The model has {len(slopes)} slopes: {listing(slopes)}. Use OLS_COEFS.")
    return model.coef[find_term(None, model.terms, options.intercept)]


@declare(Y, X, options=MODEL, single=True, example=inflation())
def ols_intercept(y: Any, x: Any, options: Options) -> float:
    """The intercept of the least-squares fit, for any number of predictors.

    It is 0 for a fit through the origin, as in LINEST.
    """
    model = fit(y, x, options)
    return model.coef[0] if options.intercept else 0.0


@declare(Y, X, options=(*MODEL, "labels"), example=homes("base", "C"))
def ols_coefs(y: Any, x: Any, options: Options) -> Table:
    """Each term and its coefficient: the intercept first, then the columns in sheet order."""
    model = fit(y, x, options)
    return tables.labelled(None, model.terms, tables.numbers(model.coef[:, None]), options.labels)


def coefficient_table(model: Model, labels: bool = True) -> Table:
    percent = f"{100 * model.level:.10g}%"
    header = [
        "Term",
        "Coefficient",
        "Standard Error",
        "t Stat",
        "P-value",
        f"Lower {percent}",
        f"Upper {percent}",
    ]
    body = np.array([model.coef, model.se, model.t, model.p, model.lower, model.upper]).T
    return tables.labelled(header, model.terms, tables.numbers(body), labels)


@declare(Y, X, options=(*MODEL, *ERRORS, "level", "labels"), example=homes())
def ols_table(y: Any, x: Any, options: Options) -> Table:
    """Each term with its coefficient, standard error, t, p-value and confidence bounds."""
    return coefficient_table(fit(y, x, options), options.labels)


@declare(
    Y,
    X,
    Argument("statistic", f"Per term: {', '.join(PER_TERM)}. Per model: {', '.join(PER_MODEL)}."),
    options=(*MODEL, *ERRORS, "level", "term"),
    lone="term",
    single=True,
    example=homes("p", "Income"),
)
def ols_get(y: Any, x: Any, statistic: Any, options: Options) -> float:
    """One statistic of the model, or of one term.

    The term may be left out when the model has one slope. std_coef is b·sd(x)/sd(y); see is the standard
    error of the estimate; f_p is the p-value of F. sst and sse stand for ss_total and ss_residual.
    """
    name = text(statistic, "statistic")
    if name.lower() == "beta":
        raise InputError('"beta" has two meanings. Use "coef" for the slope, or "std_coef" for the standardised one.')
    known = (*PER_TERM, *PER_MODEL, *_SYNONYMS)
    name = known[position(name, known, "statistic")]
    if name not in PER_TERM and options.term is not None:
        raise InputError(f'"{name}" belongs to the whole model. Leave the term out.')
    model = fit(y, x, options)
    value = getattr(model, _SYNONYMS.get(name, name))
    return value[find_term(options.term, model.terms, options.intercept)] if name in PER_TERM else value
