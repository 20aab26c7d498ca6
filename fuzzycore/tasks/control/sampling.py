"""Values for a set of scenarios, from their ranges."""

from itertools import cycle

import numpy as np
from numpy.typing import ArrayLike

# Which end of a range each corner scenario takes. Ranges take these in turn, so any two in a row get all four pairs.
_CORNERS = ((0, 0, 1, 1), (0, 1, 0, 1), (0, 1, 1, 0))
_CORNER_WEIGHT = 0.01


class Sampler:
    """A Latin hypercube, so that even a few scenarios cover every range.

    A search keeps no safety margin beyond the hardest scenario that it sees. So with `corners`, four more scenarios
    lie at the ends of the ranges. They are rare in practice, and weigh little in a mean.
    """

    def __init__(self, count: int, seed: int | list[int], corners: bool = False) -> None:
        self.rng, self._corners = np.random.default_rng(seed), cycle(_CORNERS if corners else [()])
        weights = np.append(np.full(count, 1 / count), [_CORNER_WEIGHT] * len(_CORNERS[0]) * corners)
        self.count, self.weights = len(weights), weights / weights.sum()

    def across(self, ranges: ArrayLike) -> np.ndarray:
        """A value from each range for each scenario, as (ranges, scenarios)."""
        values = []
        for least, most in np.reshape(ranges, (-1, 2)).tolist():
            ends = next(self._corners) if least < most else ()
            inner = self.count - len(ends)
            shares = (self.rng.permutation(inner) + self.rng.random(inner)) / inner
            values.append(least + (most - least) * np.append(shares, ends))
        return np.reshape(values, (-1, self.count))


class Middle(Sampler):
    """One scenario, in the middle of every range."""

    def __init__(self) -> None:
        super().__init__(1, 0)

    def across(self, ranges: ArrayLike) -> np.ndarray:
        return np.reshape(ranges, (-1, 2)).mean(axis=1, keepdims=True)
