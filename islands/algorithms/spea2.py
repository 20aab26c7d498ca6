"""SPEA2 (Zitzler, Laumanns and Thiele, 2001)."""

from math import isqrt

import numpy as np

from islands.algorithms.evolution import Strategy, distances


class Spea2(Strategy):
    """Fitness is the strength of a member's dominators plus its density. The population is the archive."""

    def survive(self, points: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
        no_worse = (points[:, None] <= points).all(axis=2)
        dominates, apart = no_worse & ~no_worse.T, distances(points)
        raw = dominates.sum(axis=1) @ dominates
        density = 1 / (np.sort(apart, axis=1)[:, min(isqrt(len(points)), len(points) - 1)] + 2)
        order = (raw + density).argsort(kind="stable")
        best = order[: max(size, (raw == 0).sum())]
        return best[_truncate(apart[np.ix_(best, best)], size)]


def _truncate(apart: np.ndarray, size: int) -> np.ndarray:
    """Which members survive truncation. Of the closest pair, the one with the nearer next neighbours is dropped."""
    alive = np.ones(len(apart), bool)
    np.fill_diagonal(apart, np.inf)
    for _ in range(len(apart) - size):
        dropped = min(
            divmod(int(apart.argmin()), len(apart)), key=lambda member: np.sort(apart[member]).tolist()
        )
        alive[dropped], apart[dropped], apart[:, dropped] = False, np.inf, np.inf
    return alive
