"""xlregress.ols with standard errors and p-values, beside statsmodels. Run: python benchmarks/arrays.py"""

import timeit
import tracemalloc
from functools import partial

import numpy as np
import statsmodels.api as sm

import xlregress


def ours(y, x):
    fit = xlregress.ols(y, x)
    return fit.se, fit.p


def peer(y, x):
    fit = sm.OLS(y, sm.add_constant(x)).fit()
    return fit.bse, fit.pvalues


rng = np.random.default_rng(0)
for n in (10_000, 1_000_000):
    x = rng.normal(size=(n, 10)) + 5
    y = x @ rng.normal(size=10) + rng.normal(size=n)
    times = [min(timeit.repeat(partial(job, y, x), number=1, repeat=9)) for job in (ours, peer)]
    tracemalloc.start()
    ours(y, x)
    extra = tracemalloc.get_traced_memory()[1] / (x.nbytes + y.nbytes)
    tracemalloc.stop()
    print(f"{n:,} x 10: {1e3 * times[0]:.2f} ms, {times[1] / times[0]:.1f}x, extra memory {extra:.1%} of the input")
