"""Where each term's peak may stand, so that a word keeps its meaning whatever the search does.

A term is linear between its peaks in the column's own units. But peaks move, keep their distance and are pulled
towards their initial positions on a scale of ranks, from 0 to 1. So a threshold is found as well in a column that
spans many decades, or has a far code such as -9999, as in an evenly spread one.
"""

from typing import NamedTuple

import numpy as np

from fuzzycore.encoding.layout import HIGH, INITIAL, KNOTS, LOW, MAX_TERMS, SPACING
from fuzzycore.hyperparameters import (
    CODE_DISTANCE,
    CODE_RANGES_AWAY,
    CODE_SHARE,
    CODE_STEPS_AWAY,
    LEAST_PEAK_DISTANCE,
    MOST_CODES,
    MOST_TIED_SHARE,
    OUTER_QUANTILES,
    PEAK_REACH,
)

_INITIAL_SHARES = np.array(
    [
        np.pad(np.linspace(*OUTER_QUANTILES, max(terms, 2)), (0, MAX_TERMS - max(terms, 2)), "edge")
        for terms in range(MAX_TERMS + 1)
    ]
)
_SHARES = np.clip(_INITIAL_SHARES[..., None] + [0, -PEAK_REACH, PEAK_REACH], 0, 1)
_RANKS = np.linspace(0, 1, KNOTS)


class Distribution(NamedTuple):
    """A column's different values, rising, and the share of the rows below the middle of each."""

    values: np.ndarray
    shares: np.ndarray

    def at(self, shares: np.ndarray) -> np.ndarray:
        return np.interp(shares, self.shares, self.values)

    @property
    def peak_ranges(self) -> np.ndarray:
        """By number of terms and then by term: the value at which the peak starts, its least and its greatest."""
        return self.at(_SHARES)

    @property
    def knots(self) -> np.ndarray:
        """The values at evenly spaced ranks, from the least to the greatest."""
        return self.at(self.shares[0] + _RANKS * (self.shares[-1] - self.shares[0]))


def distribution(values: np.ndarray, weight: np.ndarray) -> Distribution:
    """The distribution of a column with two different values or more.

    A value that fills much of a column, such as 0 in a count, would take every term. So its weight is capped.
    """
    distinct, position = np.unique(values, return_inverse=True)
    mass, (first, end) = np.bincount(position, weight), _without_codes(distinct)
    kept, mass = distinct[first:end], mass[first:end]
    mass = np.minimum(mass, (mass.sum() - mass.max()) * MOST_TIED_SHARE or np.inf)
    if len(kept) < len(distinct):
        beyond, share = (
            max(CODE_DISTANCE * np.ptp(kept), np.median(np.diff(kept))),
            [CODE_SHARE * mass.sum()],
        )
        below, above = first > 0, end < len(distinct)
        kept = np.r_[[kept[0] - beyond] * below, kept, [kept[-1] + beyond] * above]
        mass = np.r_[share * below, mass, share * above]
    return Distribution(kept, (np.cumsum(mass) - mass / 2) / mass.sum())


def _without_codes(distinct: np.ndarray) -> tuple[int, int]:
    """The stretch of these rising values that is left without the far codes at either end."""
    count, outer = len(distinct), distinct[: MOST_CODES + 1].tolist()
    top = distinct[: -MOST_CODES - 2 : -1].tolist()
    for below in range(len(outer) - 1, -1, -1):
        for above in range(min(len(top), count - below - 1) - 1, -1, -1):
            lower = outer[below] - outer[below - 1] if below else np.inf
            # A little less, so that a tie falls the same way in any unit.
            empty = min(lower, top[above - 1] - top[above] if above else np.inf) * (1 - 1e-9)
            if empty > CODE_RANGES_AWAY * (top[above] - outer[below]) and (
                empty > CODE_STEPS_AWAY * np.median(np.diff(distinct[below : count - above]))
                and count - below - above > below + above
            ):
                return below, count - above
    return 0, count


def smoothed(knots: np.ndarray, tolerance: float) -> np.ndarray:
    """Each feature's knots on the fewest straight pieces that miss no rank by more than `tolerance`.

    Bends that are only the sample's noise would mislead the descent.
    """
    places, features = np.arange(KNOTS), np.arange(len(knots))
    is_corner = np.tile((places == 0) | (places == KNOTS - 1), (len(knots), 1))
    straight = knots.copy()
    while len(features):
        own, corners = knots[features], is_corner[features]
        left = np.maximum.accumulate(corners * places, axis=1)
        right = np.minimum.accumulate(np.where(corners, places, KNOTS - 1)[:, ::-1], axis=1)[:, ::-1]
        start, end = np.take_along_axis(own, left, 1), np.take_along_axis(own, right, 1)
        slope = np.where(corners, 1, (end - start) / np.maximum(right - left, 1))
        straight[features] = start + slope * (places - left)
        misses = np.abs(own - straight[features]) / slope / (KNOTS - 1)
        bent = misses.max(axis=1) > tolerance
        features = features[bent]
        is_corner[features, misses[bent].argmax(axis=1)] = True
    return straight


def make_peak_bounds(
    peak_ranges: np.ndarray, knots: np.ndarray, distinct: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """`Space.peak_bounds` from each feature's `peak_ranges`, and the granularities that each allows, as bits."""
    peak_bounds = np.zeros((*peak_ranges.shape[:3], 4))
    peak_bounds[..., :SPACING] = [np.interp(*each, _RANKS) for each in zip(peak_ranges, knots, strict=True)]
    distance = np.diff(peak_bounds[..., INITIAL], axis=2)
    spacing = peak_bounds[..., SPACING]
    spacing[..., 1:] = np.cumsum(LEAST_PEAK_DISTANCE * distance, axis=2)
    # Narrow the bounds until every peak has room beside its neighbours wherever they stand.
    peak_bounds[..., LOW] = np.maximum.accumulate(peak_bounds[..., LOW] - spacing, axis=2) + spacing
    peak_bounds[..., HIGH] = (
        np.minimum.accumulate((peak_bounds[..., HIGH] - spacing)[..., ::-1], axis=2)[..., ::-1] + spacing
    )
    terms = np.arange(MAX_TERMS + 1)
    allowed = ((distance > 1e-4).sum(axis=2) == terms - 1) & (terms <= distinct[:, None])
    return peak_bounds, allowed @ (1 << terms)


def values_at(knots: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    """The standardised values that ranks stand for on one feature's knots."""
    return np.interp(ranks, _RANKS, knots)
