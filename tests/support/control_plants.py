"""Plants as users write them."""

import numpy as np


def lag(t, x, u, p):
    return [(u[0] + np.sin(t) - x[0]) / p["tau"]]


def interpreted_lag(t, x, u, p):
    return [(u[0] + np.sin(t) - x[0]) / p.get("tau")]


def broken(t, x, u, p):
    raise RuntimeError("the valve table is missing")


def breaks_later(t, x, u, p):
    if t > 1.9:
        raise ValueError("the tank ran dry")
    return [u[0] - x[0]]


def too_long(t, x, u, p):
    return [0.0, 1.0]


def stiffens(t, x, u, p):
    return [u[0] - x[0] - 3000 * x[0] ** 3]
