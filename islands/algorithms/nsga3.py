"""NSGA-III (Deb and Jain, 2014)."""

import moocore
import numpy as np

from islands.algorithms.evolution import Mating, Strategy
from islands.algorithms.reference_directions import along


class Nsga3(Strategy):
    """Members survive by rank of dominance, and within a rank the directions take turns.

    The paper gives a direction its nearest member. With many objectives nearly all members share the first
    rank, so here the distance from the ideal point counts too, as in theta-DEA (Yuan and others, 2016).
    """

    def survive(self, points: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
        return by_niche(points, self.directions, moocore.pareto_rank(points))[:size]

    def mate(self, points: np.ndarray, count: int, rng: np.random.Generator) -> Mating:
        return Mating(*rng.integers(len(points), size=(2, count)))


def by_niche(points: np.ndarray, directions: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    """Positions in order of turn: every direction's best member, then every direction's second, and so on."""
    reach = along(points, directions)
    niche, forward = reach.argmax(axis=1), reach.max(axis=1)
    # What a step away from a direction costs, in steps along it. Niches widen with the objectives, and
    # members would drift within them. Those on an axis set the scale, so they may not drift at all.
    straying = np.where(directions.max(axis=1) > 0.99, 1000, max(3, points.shape[1] ** 3 / 40))
    squared = np.square(points).sum(axis=1)
    value = forward + straying[niche] * np.sqrt(np.maximum(squared - forward**2, 0))
    order = np.lexsort((value, ranks, niche))
    turn = np.empty(len(points))
    turn[order] = np.arange(len(points)) - np.searchsorted(niche[order], niche[order])
    # A direction with no member keeps the one that leans most its way, or nothing would lead the search there.
    # Members far behind the front do not count, since they would stretch the scale.
    empty, near = np.bincount(niche, minlength=len(directions)) == 0, squared <= 1.1 * np.median(squared)
    leaning = (reach[:, empty] * (near / (np.sqrt(squared) + 1e-12))[:, None]).argmax(axis=0)
    turn[leaning] = np.minimum(turn[leaning], 0.5)
    return np.lexsort((value, turn, ranks))
