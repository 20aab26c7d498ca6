"""NSGA-III (Deb and Jain, 2014)."""

import moocore
import numpy as np

from islands.algorithms.evolution import Mating, Strategy
from islands.algorithms.reference_directions import projections


class Nsga3(Strategy):
    """Members survive by Pareto rank, and within a rank by niching: each reference direction chooses in turn.

    The paper gives a direction its nearest member. With many objectives nearly all members share the first
    rank, so here the distance from the ideal point counts too, as in theta-DEA (Yuan and others, 2016).
    """

    def survive(self, points: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
        return by_niche(points, self.directions, moocore.pareto_rank(points))[:size]

    def mate(self, points: np.ndarray, count: int, rng: np.random.Generator) -> Mating:
        return Mating(*rng.integers(len(points), size=(2, count)))


def by_niche(points: np.ndarray, directions: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    """Positions by rank, and within a rank every direction's best member, then every direction's second, and so on."""
    lengths = projections(points, directions)
    niche, along = lengths.argmax(axis=1), lengths.max(axis=1)
    # Theta of the penalty-based boundary intersection. More objectives mean wider niches, which need a larger
    # one. Members on an axis determine the normalisation, so theirs is very large.
    theta = np.where(directions.max(axis=1) > 0.99, 1000, max(3, points.shape[1] ** 3 / 40))
    squared = np.square(points).sum(axis=1)
    value = along + theta[niche] * np.sqrt(np.maximum(squared - along**2, 0))
    order = np.lexsort((value, ranks, niche))
    turn = np.empty(len(points))
    turn[order] = np.arange(len(points)) - np.searchsorted(niche[order], niche[order])
    # An empty niche keeps the member at the smallest angle to it, or nothing would lead the search there.
    # Members far behind the front do not count, since they would stretch the normalisation.
    empty, near = np.bincount(niche, minlength=len(directions)) == 0, squared <= 1.1 * np.median(squared)
    closest = (lengths[:, empty] * (near / (np.sqrt(squared) + 1e-12))[:, None]).argmax(axis=0)
    turn[closest] = np.minimum(turn[closest], 0.5)
    return np.lexsort((value, turn, ranks))
