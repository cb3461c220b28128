"""Fit each objective's scale to sums, for many resamples at once.

This is `log_likelihood` added up over rows and maximised.
"""

from typing import Any

import numpy as np
from scipy import optimize, special
from scipy.optimize import elementwise

from ._checks import Floats
from ._likelihood import LAWS, Objective, residual_of
from ._sums import ROUNDING, Sums

Totals = dict[Any, Floats]


def score(objective: Objective, sums: Sums, totals: Totals) -> tuple[Floats, Floats]:
    """Return bits per row and the fitted scale; NaN where there is no error to fit."""
    fit = _fit_uniform if objective.law == "uniform" else _fit_smooth
    log_slope, n_wet = totals["log slope", objective.transform], totals["wet"]
    with np.errstate(all="ignore"):
        nats, scale = fit(objective, sums, totals)
        nats = nats - log_slope
        if objective.dry == "hurdle":
            for dry, wet in hurdle_counts(totals):
                nats -= special.xlogy(dry, dry) + special.xlogy(wet, wet)
                nats += special.xlogy(dry + wet, dry + wet)
        typical_error = scale / np.exp(log_slope / n_wet)
        defined = typical_error > ROUNDING * totals["flow"] / n_wet
    bits = nats / (n_wet + totals["dry"]) / np.log(2)
    return np.where(defined, bits, np.nan), np.where(defined, scale, np.nan)


def hurdle_counts(totals: Totals) -> list[tuple[Floats, Floats]]:
    """Dry and wet days among those predicted dry, then among those predicted wet."""
    dry, wet = totals["dry, predicted dry"], totals["wet, predicted dry"]
    return [(dry, wet), (totals["dry"] - dry, totals["wet"] - wet)]


def _fit_smooth(
    objective: Objective, sums: Sums, totals: Totals
) -> tuple[Floats, Floats]:
    law, transform = LAWS[objective.law], objective.transform
    k, upper = law.power, residual_of(transform).upper
    censored = objective.dry == "censored"
    n_wet, n_dry = totals["wet"], totals["dry"]
    error = totals["wet error", k, transform]
    if censored:
        error = error + totals["dry error", k, transform]
    depth, weights = (x[objective.dry, transform] for x in (sums.depths, totals))

    def nats(log_s: Floats, i: Any) -> Floats:
        s = np.exp(log_s)
        z = depth / s[..., None]
        # A dry day's -ln G(-z) is z**k / k, which `error` holds, and a smooth rest.
        terms = law.log_tail(z) if censored else -law.logcdf(z)
        return (
            n_wet[i] * (log_s - law.logpdf(0.0))
            + error[i] / s**k / k
            - np.einsum("...j,...j->...", weights[i], terms)
            + (n_wet[i] + n_dry[i]) * law.logcdf(upper / s)
        )

    # The root mean square, or the mean absolute error: often the answer already.
    log_s, every = np.log(error / n_wet) / k, np.arange(len(error))
    if not (censored and upper == np.inf and (k == 1 or not n_dry.any())):
        i = np.flatnonzero(np.isfinite(log_s))
        guess = log_s[i]
        around = elementwise.bracket_minimum(
            nats, guess, xl0=guess - 0.1, xr0=guess + 0.1, args=(i,)
        )
        best = elementwise.find_minimum(
            nats, around.bracket, args=(i,), tolerances={"xatol": 1e-5, "xrtol": 0}
        )
        log_s[i] = best.x
    return nats(log_s, every), np.exp(log_s)


def _fit_uniform(
    objective: Objective, sums: Sums, totals: Totals
) -> tuple[Floats, Floats]:
    """Fit the full data alone: a maximum is not a sum, and cannot be resampled."""
    (n_wet,), (n_dry,) = totals["wet"], totals["dry"]
    largest, depth = sums.extremes[objective.transform]

    def gradient(s: float) -> float:
        return n_wet - np.sum(depth / (s - depth))

    # The law must reach every wet day, and reach past every dry one.
    deepest = depth.max(initial=0)
    s = max(largest, deepest * (1 + 0.5 / n_wet))
    if gradient(s) < 0:
        s = optimize.brentq(gradient, s, deepest * (2 + n_dry / n_wet), xtol=s * 1e-14)
    nats = n_wet * np.log(2 * s) + n_dry * np.log(2) - np.log1p(-depth / s).sum()
    return np.array([nats]), np.array([s])
