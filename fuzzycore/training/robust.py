"""Estimates of location and scale that a few far values cannot move."""

from statistics import NormalDist
from typing import Any

import numpy as np


def weighted_quantile(values: np.ndarray, shares: Any, weight: np.ndarray) -> Any:
    return np.quantile(values, shares, weights=weight, method="inverted_cdf")


def robust_scale(deviations: np.ndarray, weight: np.ndarray, share: float) -> float:
    """The standard deviation of a normal distribution that has this share of its values as near to 0.

    Deviations of exactly 0 are left out, since a target may be 0 in most rows. If all are, the scale is 0.
    """
    if not (differ := deviations != 0).any():
        return 0.0
    size = weighted_quantile(np.abs(deviations[differ]), share, weight[differ])
    return float(size / NormalDist().inv_cdf((1 + share) / 2))


def target_scale(truth: np.ndarray, weight: np.ndarray) -> float:
    """A target's spread, which up to a fifth of its values cannot move. It is above 0 even for a constant."""
    median = float(weighted_quantile(truth, 0.5, weight))
    return positive_scale(robust_scale(truth - median, weight, 0.8), median)


def positive_scale(spread: float, centre: float) -> float:
    """The spread or, for a constant target, a small share of its size."""
    return spread if spread > 1e-12 * abs(centre) else 1e-3 * abs(centre) or 1.0
