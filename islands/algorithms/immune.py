"""The population-adaptive immune algorithm of IMOFM (Chen and Mahfouf)."""

import moocore
import numpy as np

from islands.algorithms.evolution import Mating, Strategy, distances


class Immune(Strategy):
    """Members are cloned in proportion to their affinity, and network suppression adapts the population size.

    The paper measures distances between rule bases. Here they are in objective space, which every task has.
    """

    def survive(self, points: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
        """Select by Pareto rank, most isolated first, and suppress any member too near one that is selected."""
        ranks, apart = moocore.pareto_rank(points), distances(points)
        threshold = 0.2 / size ** (1 / (points.shape[1] - 1))
        nearest, chosen = np.full(len(points), 2.0 * points.shape[1]), list[int]()
        nearest[points[:, 0].argmin()] += 1
        while len(chosen) < size and nearest.max() >= threshold:
            chosen.append(int(np.where(nearest >= threshold, nearest - 1e9 * ranks, -np.inf).argmax()))
            nearest = np.minimum(nearest, apart[chosen[-1]])
        return np.array(chosen)

    def mate(self, points: np.ndarray, count: int, rng: np.random.Generator) -> Mating:
        best = moocore.is_nondominated(points, keep_weakly=True)
        active = rng.choice(np.flatnonzero(best))
        away = distances(points)[active]
        away /= max(away.max(), 1e-300)
        # Affinity is high for non-dominated members far from the active antibody, which explores the front,
        # and for dominated members near it, which exploits its neighbourhood.
        affinity = np.where(best, 0.5 + away / 2, (1 - away) / 2)
        affinity[active] = 1
        clones = rng.choice(len(points), count, p=affinity / affinity.sum())
        return Mating(clones, np.full(count, active), 1 - affinity[clones])
