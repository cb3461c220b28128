"""The proper score, row by row with scipy.stats: slow, plain, and the reference.

It shares no code with the package.
"""

import numpy as np
import pandas as pd
from scipy import optimize, stats

UNIFORM = stats.uniform(-1, 2)


def box_cox(y, p, sd):
    return (y**0.2 - p**0.2) / 0.2, y**-0.8


# Each gives the residual and its slope.
RESIDUALS = {
    "plain": lambda y, p, sd: (y - p, np.ones_like(p)),
    "standardized": lambda y, p, sd: ((y - p) / sd, 1 / sd),
    "relative": lambda y, p, sd: (1 - p / y, p / y**2),
    "root": lambda y, p, sd: (np.sqrt(y) - np.sqrt(p), 0.5 / np.sqrt(y)),
    "log": lambda y, p, sd: (np.log(y) - np.log(p), 1 / y),
    "box_cox": box_cox,
}
OBJECTIVES = {
    "U": (UNIFORM, "plain"),
    "MSE": (stats.norm, "plain"),
    "NSE": (stats.norm, "standardized"),
    "MAE": (stats.laplace, "plain"),
    "MSPE": (stats.norm, "relative"),
    "MSRE": (stats.norm, "root"),
    "MARE": (stats.laplace, "root"),
    "MSLE": (stats.norm, "log"),
    "MALE": (stats.laplace, "log"),
    "ZMSLE": (stats.norm, "log"),
    "ZMALE": (stats.laplace, "log"),
    "BCMSE": (stats.norm, "box_cox"),
    "BCMAE": (stats.laplace, "box_cox"),
}


def in_the_tail(function, law, z):
    """scipy's Laplace underflows, so carry its straight log tail on by hand."""
    if law is not stats.laplace:
        return function(z)
    near = np.maximum(z, -500)
    return function(near) + z - near


def site_sd(obs, site, c):
    y = pd.Series(np.maximum(np.asarray(obs), c))
    return y.groupby(np.asarray(site)).transform("std").to_numpy()


def bits(name, obs, sim, sd, c, *, trials=60):
    law, kind = OBJECTIVES[name]
    y, p = np.maximum(np.asarray(obs), c), np.maximum(np.asarray(sim), c)
    dry = y <= c
    r, slope = RESIDUALS[kind](y, p, sd)
    hurdle = name.startswith("Z")
    if hurdle:
        rate = pd.Series(dry).groupby(p <= c).transform("mean").to_numpy()
        bernoulli = stats.bernoulli.logpmf(dry, rate).sum()
        r_threshold = np.log(c / p[~dry])

    def cost(log_s):
        s = np.exp(log_s)
        density = in_the_tail(law.logpdf, law, -np.abs(r[~dry]) / s)
        total = np.sum(density + np.log(slope[~dry] / s))
        if hurdle:
            total += bernoulli - law.logsf(r_threshold / s).sum()
        else:
            total += in_the_tail(law.logcdf, law, r[dry] / s).sum()
        if name == "MSPE":
            total -= len(y) * law.logcdf(1 / s)
        return min(-total / len(y) / np.log(2), 1e100)

    # A coarse search first, as there can be more than one local minimum.
    largest = np.log(np.abs(r[~dry] if hurdle else r).max())
    lowest = largest + 1e-12 if name == "U" else largest - np.log(2 * len(y))
    grid = np.linspace(lowest, max(largest, 0) + np.log(4 * len(y)), trials)
    best = np.argmin([cost(x) for x in grid])
    bounds = grid[max(best - 1, 0)], grid[min(best + 1, trials - 1)]
    found = optimize.minimize_scalar(cost, bounds=bounds, options={"xatol": 1e-8})
    return min(found.fun, cost(grid[best]))
