"""Moving candidates onto a problem's equality constraints, which random variation would almost never meet."""

from collections.abc import Callable

import numpy as np

from islands.algorithms.constrained import Shape

_ROUNDS, _STEPS = 2, 8
_DIFFERENCE = 1e-6  # as a share of each variable's range

Evaluate = Callable[[np.ndarray], np.ndarray]


def projected(
    genomes: np.ndarray, fitness: np.ndarray, evaluate: Evaluate, shape: Shape, tolerances: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The genomes and their fitness after Broyden's method, with least-norm steps in the real variables.

    Differences at one candidate give all of them a first Jacobian, so a linear constraint costs each candidate one
    more evaluation. Those that have not arrived start again from the Jacobian of one of them.
    """
    genomes, fitness, (lower, upper) = genomes.copy(), fitness.copy(), shape.bounds
    rows, ranges = slice(shape.objectives, shape.objectives + shape.equalities), upper - lower
    movable = np.flatnonzero(ranges[: len(lower) - shape.integers] > 0)

    def violating(among: np.ndarray) -> np.ndarray:
        return among[(np.abs(fitness[among, rows]) > tolerances[: shape.equalities]).any(axis=1)]

    for _ in range(_ROUNDS if len(movable) else 0):
        if not len(off := violating(np.flatnonzero(np.isfinite(fitness).all(axis=1)))):
            break
        # Each difference points into the bounds.
        nudges = np.where(genomes[off[0]] < lower + ranges / 2, _DIFFERENCE, -_DIFFERENCE)[movable]
        nudged = genomes[off[0]] + nudges[:, None] * (np.eye(len(lower)) * ranges)[movable]
        first = np.nan_to_num((evaluate(nudged) - fitness[off[0]])[:, rows].T / nudges, posinf=0, neginf=0)
        jacobians = np.repeat(first[None], len(genomes), axis=0)
        for _ in range(_STEPS):
            shares = ((genomes[off] - lower) / np.where(ranges > 0, ranges, 1))[:, movable]
            steps = _bounded_steps(jacobians[off], fitness[off, rows], shares)
            off, steps = off[steps.any(axis=1)], steps[steps.any(axis=1)]
            if not len(off):
                break
            moved = genomes[off]
            moved[:, movable] += steps * ranges[movable]
            values = evaluate(moved := moved.clip(lower, upper))
            valid = np.isfinite(values).all(axis=1)
            off, steps, moved, values = off[valid], steps[valid], moved[valid], values[valid]
            surprises = values[:, rows] - fitness[off, rows] - np.einsum("ncv,nv->nc", jacobians[off], steps)
            jacobians[off] += (
                surprises[:, :, None] * (steps / np.square(steps).sum(axis=1, keepdims=True))[:, None]
            )
            genomes[off], fitness[off] = moved, values
            if not len(off := violating(off)):
                break
    return genomes, fitness


def _bounded_steps(jacobians: np.ndarray, residuals: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Newton steps for variables from 0 to 1. One that meets a bound stops there, and the others make up for it."""
    steps, free = np.zeros_like(shares), np.ones(shares.shape, bool)
    for _ in range(shares.shape[1]):
        left = residuals + np.einsum("ncv,nv->nc", jacobians, steps)
        wanted = shares + steps - np.einsum("nvc,nc->nv", np.linalg.pinv(jacobians * free[:, None]), left)
        steps, passing = wanted.clip(0, 1) - shares, free & ((wanted < 0) | (wanted > 1))
        if not passing.any():
            break
        free &= ~passing
    return np.where(np.abs(steps) > 1e-14, steps, 0)
