"""Estimates with 95% confidence intervals. All take the rows as independent, and weights as sampling weights."""

from collections.abc import Callable, Mapping, Sequence
from math import exp, hypot, log, nan, sqrt
from typing import NamedTuple

import numpy as np

Z = 1.959963984540054


class Estimate(NamedTuple):
    """A figure and its interval. NaN stands for what the rows cannot tell."""

    value: float
    low: float = nan
    high: float = nan


def proportion(part: float, whole: float, squares: float) -> Estimate:
    """A share with Wilson's interval. `squares` adds up the squared weights of the rows in `whole`."""
    if whole <= 0:
        return Estimate(nan)
    share, rows = min(part / whole, 1.0), whole * whole / squares
    centre = (share + Z * Z / rows / 2) / (1 + Z * Z / rows)
    reach = Z * sqrt(share * (1 - share) / rows + (Z / rows / 2) ** 2) / (1 + Z * Z / rows)
    return Estimate(share, max(min(centre - reach, share), 0.0), min(max(centre + reach, share), 1.0))


def symmetric(value: float, error: float) -> Estimate:
    return Estimate(value, value - Z * error, value + Z * error)


def above_zero(value: float, error: float) -> Estimate:
    """The interval is symmetric in the logarithm, which suits the mean of a skewed loss."""
    factor = exp(min(Z * error / value, 50)) if value > 0 else 1.0
    return Estimate(value, value / factor, value * factor)


def between_zero_and_one(value: float, error: float, rows: float) -> Estimate:
    """The interval is symmetric in the log odds. Where the rows show no spread, it is that of a share of `rows`."""
    if not (1e-12 < value < 1 - 1e-12 and error > 1e-12):
        return proportion(value * rows, rows, rows)
    odds, reach = log(value / (1 - value)), min(Z * error / (value * (1 - value)), 50)
    return Estimate(value, 1 / (1 + exp(reach - odds)), 1 / (1 + exp(-reach - odds)))


def mean_of_independent(parts: Sequence[Estimate]) -> Estimate:
    """The mean of estimates from different rows, by Zou and Donner's recovery of variances (2008)."""
    value = sum(part.value for part in parts) / len(parts)
    below = hypot(*(part.value - part.low for part in parts)) / len(parts)
    above = hypot(*(part.high - part.value for part in parts)) / len(parts)
    return Estimate(value, value - below, value + above)


class Means:
    """The weighted means of some figures of each row, and their covariance, added up over batches."""

    def __init__(self) -> None:
        self.rows, self._names = 0, list[str]()

    def add(self, figures: Mapping[str, np.ndarray], weight: np.ndarray) -> None:
        values = np.array(list(figures.values()), float)
        if not self.rows:
            # Sums of squares keep their digits if they are taken near the mean, in a unit near the spread.
            self._names, self._origin = list(figures), values.mean(axis=1)
            self._unit = np.abs(values).max(axis=1) + 1e-300
            self._sums, self._products = np.zeros(len(values) + 1), np.zeros((len(values) + 1,) * 2)
        weighted = np.vstack([(values - self._origin[:, None]) / self._unit[:, None] * weight, weight])
        self.rows += len(weight)
        self._sums += weighted.sum(axis=1)
        self._products += weighted @ weighted.T

    def mean(self, name: str) -> float:
        at = self._names.index(name)
        return float(self._origin[at] + self._unit[at] * self._sums[at] / self._sums[-1])

    def error(self, **slopes: float) -> float:
        """The standard error of a function of the means with these slopes in them (the delta method)."""
        if self.rows < 2:
            return nan
        along = self._unit * [slopes.get(name, 0.0) for name in self._names]
        size = np.abs(along).max() or 1.0
        along = np.append(along, -along @ self._sums[:-1] / self._sums[-1]) / size
        variance = max(along @ self._products @ along, 0) * self.rows / (self.rows - 1)
        return float(size * sqrt(variance) / self._sums[-1])

    def estimate(self, name: str, interval: Callable[[float, float], Estimate] = above_zero) -> Estimate:
        return interval(self.mean(name), self.error(**{name: 1.0}))

    def ratio(self, above: str, below: str) -> Estimate:
        if (divisor := self.mean(below)) <= 0:
            return Estimate(nan)
        value = self.mean(above) / divisor
        return above_zero(value, self.error(**{above: 1 / divisor, below: -value / divisor}))
