"""MOEA/D (Zhang and Li, 2007)."""

import numpy as np

from islands.algorithms.evolution import Mating, Strategy, distances

_NEIGHBOURS = 5


class Moead(Strategy):
    """Each reference direction is a Tchebycheff subproblem that holds one member, and neighbours mate.

    A child may replace the member of any subproblem, not only of its parent's neighbours, since a
    migrant has no parent here. It takes one subproblem at most, which keeps members distinct.
    """

    def survive(self, points: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
        weights = self.directions
        values = (points / np.maximum(weights, 1e-3)[:, None]).max(axis=2) + 1e-3 * points.sum(axis=1)
        # Subproblems choose in turn. One goes early if its best member suits no other subproblem much better.
        best = values.argmin(axis=1)
        regret = values.min(axis=1) - values.min(axis=0)[best]
        chosen = []
        for subproblem in regret.argsort(kind="stable")[: min(size, len(points))]:
            chosen.append(member := values[subproblem].argmin())
            values[:, member] = np.inf
        return np.array(chosen)

    def mate(self, points: np.ndarray, count: int, rng: np.random.Generator) -> Mating:
        parents = super().mate(points, count, rng).parents
        nearest = distances(points)[parents].argsort(axis=1, kind="stable")[:, : _NEIGHBOURS + 1]
        return Mating(parents, nearest[np.arange(count), rng.integers(nearest.shape[1], size=count)])
