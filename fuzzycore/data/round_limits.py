"""Move the limits of a term to numbers that a person would have chosen."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise, product
from math import ceil, floor, inf, isfinite, log10

import numpy as np

from fuzzycore.data.column_values import ColumnValues, Corners, degrees_at

# A limit moves by at most this share of the distance to the nearest other limit.
_REACH = 0.15
# Between corners that are this many of the column's steps apart, the nearest step is good enough.
_MANY_STEPS = 12
# In a column with no more values than this, a corner may also move to one of them.
_FEW_VALUES = 12


def round_corners(corners: Corners, column: ColumnValues, tolerance: float) -> Corners:
    """Round corners, whose degrees differ from these by at most `tolerance` of their standard deviation.

    Whatever that changes, corners get no finer digits than the column has, so whole numbers get whole corners.
    """
    corners = corners if column.power is None else _on_grid(corners, column)
    limits = sorted(set(filter(isfinite, corners)))
    given = degrees_at(corners, column.sample)
    allowed = tolerance**2 * _variance(given)
    for limit, reach in zip(limits, _reaches(limits), strict=True):
        for near in _round_numbers(limit, reach, column.power):
            moved = tuple(near if each == limit else each for each in corners)
            if near == limit or _variance(degrees_at(moved, column.sample) - given) <= allowed:
                corners = moved
                break
    return corners


def round_peaks(peaks: list[float], column: ColumnValues, tolerance: float) -> list[float]:
    """A partition's peaks, each moved by at most `tolerance` of the way to a neighbour, or onto the column's digits."""
    if column.power is not None:
        places, last = np.arange(len(peaks)), column.in_steps(max(column.distinct[-1], peaks[-1]))
        rising = np.maximum.accumulate(np.round(list(map(column.in_steps, peaks))) - places)
        peaks = list(map(column.of_steps, np.minimum(rising, round(last) - places[-1]) + places))
    return [
        next(_round_numbers(peak, reach * tolerance / _REACH, column.power))
        for peak, reach in zip(peaks, _reaches(peaks), strict=True)
    ]


def _variance(values: np.ndarray) -> float:
    return values @ values / len(values) - (values.sum() / len(values)) ** 2


def _reaches(limits: list[float]) -> list[float]:
    distances = [inf, *(b - a for a, b in pairwise(limits)), inf]
    return [_REACH * min(pair) for pair in pairwise(distances)]


def _round_numbers(value: float, reach: float, least_power: int | None) -> Iterator[float]:
    """Numbers within `reach` of the value, the roundest first, and lastly the value itself."""
    top = floor(log10(reach) + 1e-9) + 2
    for power in range(top, top - 4 if least_power is None else max(top - 4, least_power - 1), -1):
        for step in (5, 1):
            units = step * round(round(value / step / 10.0**power, 6))
            if abs(units * 10.0**power - value) <= reach * (1 + 1e-9):
                yield float(f"{units}e{power}")
    yield value


def _on_grid(corners: Corners, column: ColumnValues) -> Corners:
    """Of the column's steps next to each corner, those whose degrees are best correlated with the given ones."""
    steps = list(map(column.in_steps, corners))
    seen = list(map(column.in_steps, column.distinct.tolist())) if len(column.distinct) <= _FEW_VALUES else []
    if not seen and min(_reaches(sorted(set(filter(isfinite, steps))))) > _REACH * _MANY_STEPS:
        return tuple(map(column.of_steps, steps))
    choices = [_next_to(each, seen) if isfinite(each) else [each] for each in steps]
    valid = [
        tuple(map(column.of_steps, (start, full, fading, end)))
        for start, full, fading, end in product(*choices)
        if (start == -inf or start < full) and full <= fading and (end == inf or fading < end)
    ]
    if len(valid) < 2:
        return valid[0] if valid else corners
    degrees = np.array([degrees_at(each, column.distinct) for each in (corners, *valid)])
    degrees -= (degrees @ column.shares)[:, None]
    match = degrees[1:] @ (degrees[0] * column.shares) / np.sqrt(degrees[1:] ** 2 @ column.shares + 1e-12)
    return valid[int(match.round(9).argmax())]


def _next_to(steps: float, seen: list[float]) -> list[float]:
    """The values on either side, and then the nearest steps. Of equally good corners, the first are taken."""
    after = bisect_left(seen, steps)
    return list(dict.fromkeys([*seen[max(after - 1, 0) : after + 1], floor(steps), ceil(steps)]))
