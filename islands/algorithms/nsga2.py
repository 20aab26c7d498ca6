"""NSGA-II (Deb, Pratap, Agarwal and Meyarivan, 2002)."""

import numpy as np
import pygmo

from islands.algorithms.evolution import Strategy


class Nsga2(Strategy):
    """Members survive by Pareto rank, and within a rank by crowding distance."""

    def survive(self, points: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
        # Crowding is NaN on an objective that is constant within a rank. Tiny distinct offsets prevent that.
        return pygmo.sort_population_mo(points + 1e-12 * np.arange(len(points))[:, None])[:size]
