"""A numeric variable's values on the training rows, and the degrees that a trapezoid gives them."""

from functools import cache, cached_property
from math import floor, inf, log10

import numpy as np

from fuzzycore.model.variable import Variable

# Where a trapezoid starts, is full, starts to fade and ends. An open side has two infinite corners.
Corners = tuple[float, ...]
_POINTS = 200
_MOST_DIGITS = 8


def degrees_at(corners: Corners, values: np.ndarray) -> np.ndarray:
    """The trapezoid's degrees. Its sides must slope."""
    sloping = slice(2 * (corners[0] == -inf), 4 - 2 * (corners[3] == inf))
    return np.interp(values, corners[sloping], (0, 1, 1, 0)[sloping])


def opposite(corners: Corners) -> Corners:
    """For a trapezoid with one open side, the one whose degrees are 1 less its own."""
    return (*corners[2:], inf, inf) if corners[0] == -inf else (-inf, -inf, *corners[:2])


def is_one_sided(corners: Corners) -> bool:
    return corners[0] == -inf or corners[3] == inf


class ColumnValues:
    """`values` has each row's value, with missing ones filled in as the variable does.

    If all are multiples of a power of ten, as whole numbers are, `power` is the greatest such exponent.
    """

    def __init__(self, variable: Variable, values: np.ndarray, weight: np.ndarray) -> None:
        known = ~np.isnan(values)
        self.variable, self.values = variable, np.where(known, values, variable.fill)
        self.distinct, positions = np.unique(self.values, return_inverse=True)
        self.shares = np.bincount(positions, weight) / weight.sum()
        self.power = _grid_power(self.distinct)
        self.share = cache(self._share)

    def in_steps(self, value: float) -> float:
        """A value as a multiple of ten to the `power`."""
        return round(value / 10.0 ** (self.power or 0), 6)

    def of_steps(self, steps: float) -> float:
        return float(f"{round(steps)}e{self.power or 0}") if abs(steps) < inf else steps

    def quantiles(self, shares: np.ndarray) -> np.ndarray:
        return self.distinct[self.shares.cumsum().searchsorted(shares).clip(max=len(self.distinct) - 1)]

    @cached_property
    def sample(self) -> np.ndarray:
        """A few values that stand for all rows."""
        return self.quantiles((np.arange(_POINTS) + 0.5) / _POINTS)

    def _share(self, corners: Corners) -> float:
        """The share of the rows on which the trapezoid holds to at least one half."""
        return float(self.shares[degrees_at(corners, self.distinct).round(9) >= 0.5].sum())


def _grid_power(distinct: np.ndarray) -> int | None:
    top = floor(log10(np.abs(distinct).max() or 1) + 1e-9)
    for power in range(top, max(top - _MOST_DIGITS, -300), -1):
        # A few values rule most powers out.
        if _are_multiples(distinct[-8:], 10.0**power) and _are_multiples(distinct, 10.0**power):
            return power
    return 0 if (distinct % 1 == 0).all() else None


def _are_multiples(distinct: np.ndarray, step: float) -> bool:
    steps = distinct / step
    return bool(np.abs(steps - steps.round()).max() < 1e-6 and (np.diff(steps) > 0.5).all())
