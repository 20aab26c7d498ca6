"""Evenly spread directions in objective space."""

from functools import cache

import numpy as np
import pygmo


@cache
def directions(objectives: int, count: int) -> np.ndarray:
    """`count` vectors that each sum to 1, as (count, objectives)."""
    return pygmo.decomposition_weights(objectives, count, "grid" if objectives == 2 else "low discrepancy", 0)
