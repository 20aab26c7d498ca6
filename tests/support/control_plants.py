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


def _outflow(level, hole):
    return hole * _root(np.clip(level, 0.0, 100.0))


def _root(value):
    return value**0.5


def tank(t, x, u, p):
    return [(x[1] - _outflow(x[0], p.get("hole", 0.5))) / p.get("area", 2.0), u[0] - x[1]]


def gauge(t, x, u, p):
    return [100 * x[0], x[0]]


def stored(t, x, u, p):
    return p["area"] * x[0]


def overflows(t, x, u, p):
    if x[0] > 1.5:
        raise ValueError("the tank overflows")
    return [u[0] - x[0]]


def halving(t, x, u, p):
    return [0.5 * x[0] + u[0] + t]


def greatest_error_after_a_second(run):
    return np.abs(run["error"][run["time"] >= 1]).max()


def misspelt(run):
    return run["eror"].max()
