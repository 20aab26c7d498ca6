"""Variables as the kernel sees them: standardised, with no missing values."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fuzzycore.encoding.layout import CATEGORIES, GRANULARITIES, KNOTS, MAX_TERMS
from fuzzycore.encoding.peak_bounds import (
    Distribution,
    distribution,
    make_peak_bounds,
    smoothed,
)
from fuzzycore.hyperparameters import OUTER_QUANTILES
from fuzzycore.model.rounding import round_to
from fuzzycore.model.variable import Variable

# The kernel squares slopes in float32, so standardised values other than 0 stay between this and its inverse.
_FARTHEST = 1e14
# A ramp has to be wider than the rounding of its ends, so peaks tell values apart by this many binary digits only.
_DIGITS = 17


@dataclass(frozen=True)
class Feature:
    """One input of the kernel. A number with missing values has two: its value, and whether that is missing.

    `members` lists what a categorical feature's codes stand for: a category's position, or None for a missing
    value. The second feature of a number has the members (0, None).
    """

    variable: Variable
    position: int  # of the variable
    members: tuple[int | None, ...] = ()
    centre: float = 0.0
    scale: float = 1.0

    def encode(self, values: np.ndarray) -> np.ndarray:
        missing = np.isnan(values)
        if not self.members:
            filled = np.where(missing, self.variable.fill, values)
            return np.clip((filled - self.centre) / self.scale, -_FARTHEST, _FARTHEST)
        if not self.variable.is_category:
            return missing
        # The code after the last stands for any category that no rule can name.
        return np.where(values < 0, len(self.members), np.where(missing, len(self.members) - 1, values))


@dataclass(frozen=True)
class Features:
    each: tuple[Feature, ...]
    table: np.ndarray  # `Space.features`, with no constraints yet
    peak_bounds: np.ndarray
    knots: np.ndarray

    def encode(self, values: np.ndarray) -> Iterator[np.ndarray]:
        """Each feature's column, from the variables' values as (rows, variables)."""
        return (feature.encode(values[:, feature.position]) for feature in self.each)


def make_features(variables: Sequence[Variable], values: np.ndarray, weight: np.ndarray) -> Features:
    features, spreads = list[Feature](), list[Distribution]()
    unused = Distribution(np.arange(2.0), np.arange(2.0))
    for position, variable in enumerate(variables):
        column = values[:, position]
        present = ~np.isnan(column)
        has_missing = not present.all()
        if variable.is_category:
            members = (*range(len(variable.categories)), *[None] * has_missing)
            if len(members) > 1:
                features.append(Feature(variable, position, members))
                spreads.append(unused)
            continue
        known, known_weight = (column[present], weight[present]) if has_missing else (column, weight)
        if len(known) and known.min() < known.max():
            feature, spread = _number(variable, position, known, known_weight)
            features.append(feature)
            spreads.append(spread)
            variable = feature.variable
        if has_missing and len(known):
            features.append(Feature(variable, position, (0, None)))
            spreads.append(unused)
    table = np.zeros((len(features), 4), np.int64)
    table[:, CATEGORIES] = [len(feature.members) for feature in features]
    # A bend in a distribution counts as noise if it is under half the standard error of a quantile.
    knots = smoothed(
        np.reshape([each.knots for each in spreads], (-1, KNOTS)), max(0.01, 0.5 / np.sqrt(len(weight)))
    )
    ranges = np.reshape([each.peak_ranges for each in spreads], (-1, MAX_TERMS + 1, MAX_TERMS, 3))
    counts = np.array([len(each.values) * (each is not unused) for each in spreads])
    peak_bounds, table[:, GRANULARITIES] = make_peak_bounds(ranges, knots, counts)
    return Features(tuple(features), table, peak_bounds, knots)


def _number(
    variable: Variable, position: int, known: np.ndarray, weight: np.ndarray
) -> tuple[Feature, Distribution]:
    """A numeric feature, and the distribution of its standardised values.

    It is centred on the median, or on its densest stretch if float32 could not resolve that from the median.
    """
    spread, span = distribution(known, weight), (float(known.min()), float(known.max()))
    knots, scale = spread.knots, float(np.ptp(spread.at(np.array(OUTER_QUANTILES))))
    middle = float(np.ptp(spread.at(np.array([0.45, 0.55]))))
    centre = fill = round_to(_median(known, weight), min(scale, 9 * middle) / 200, span)
    widths = np.maximum(np.diff(knots), np.finfo(float).tiny)
    if (widths < np.abs(knots[1:] - centre) * 2.0 ** (2 - _DIGITS)).any():
        centre = float(knots[widths.argmin()])
    if widths.min() < scale * 100 / _FARTHEST:
        scale = max(float(np.sqrt(widths.min()) * np.sqrt(scale)), scale * 100 / _FARTHEST)
    feature = Feature(replace(variable, fill=fill, span=span), position, (), centre, scale)
    digits, power = np.frexp(feature.encode(spread.values))
    rounded = np.ldexp(np.round(digits * 2**_DIGITS), power - _DIGITS)
    rounded[np.abs(rounded) < 1 / _FARTHEST] = 0
    firsts = np.flatnonzero(np.diff(rounded, prepend=-np.inf))
    shares = np.add.reduceat(spread.shares, firsts) / np.diff(firsts, append=len(rounded))
    return feature, Distribution(rounded[firsts], shares)


def _median(values: np.ndarray, weight: np.ndarray) -> float:
    order = np.argsort(values)
    shares = np.cumsum(weight[order])
    return float(values[order[np.searchsorted(shares, shares[-1] / 2)]])
