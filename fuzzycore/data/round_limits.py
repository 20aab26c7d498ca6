"""Move the limits of a term to numbers that a person would have chosen."""

from collections.abc import Iterator
from itertools import pairwise, product
from math import ceil, floor, inf, isfinite, log10

import numpy as np

from fuzzycore.data.column_values import ColumnValues, Corners, degrees_at

# A limit moves by at most this share of the distance to the nearest other limit.
_REACH = 0.15
# Between corners that are this many whole numbers apart, the nearest whole number is good enough.
_MANY_STEPS = 12


def round_corners(corners: Corners, column: ColumnValues, tolerance: float) -> Corners:
    """Round corners, whose degrees differ from these by at most `tolerance` of their standard deviation.

    A column of whole numbers gets whole corners, whatever that changes.
    """
    corners = _whole(corners, column) if column.is_whole else corners
    limits = sorted(set(filter(isfinite, corners)))
    given = degrees_at(corners, column.sample)
    allowed = tolerance**2 * _variance(given)
    for limit, reach in zip(limits, _reaches(limits), strict=True):
        for near in _round_numbers(limit, reach, column.is_whole):
            moved = tuple(near if each == limit else each for each in corners)
            if near == limit or _variance(degrees_at(moved, column.sample) - given) <= allowed:
                corners = moved
                break
    return corners


def round_peaks(peaks: list[float], column: ColumnValues, tolerance: float) -> list[float]:
    """A partition's peaks, each moved by at most `tolerance` of the way to a neighbour, or else to a whole number."""
    if column.is_whole:
        places = np.arange(len(peaks))
        rising = np.maximum.accumulate(np.round(peaks) - places)
        peaks = (np.minimum(rising, column.distinct[-1] - places[-1]) + places).tolist()
    return [
        next(_round_numbers(peak, reach * tolerance / _REACH, column.is_whole))
        for peak, reach in zip(peaks, _reaches(peaks), strict=True)
    ]


def _variance(values: np.ndarray) -> float:
    return values @ values / len(values) - (values.sum() / len(values)) ** 2


def _reaches(limits: list[float]) -> list[float]:
    distances = [inf, *(b - a for a, b in pairwise(limits)), inf]
    return [_REACH * min(pair) for pair in pairwise(distances)]


def _round_numbers(value: float, reach: float, is_whole: bool) -> Iterator[float]:
    """Numbers within `reach` of the value, the roundest first, and lastly the value itself."""
    top = floor(log10(reach) + 1e-9) + 2
    for power in range(top, max(top - 4, -1) if is_whole else top - 4, -1):
        for step in (5, 1):
            units = step * round(round(value / step / 10.0**power, 6))
            if abs(units * 10.0**power - value) <= reach * (1 + 1e-9):
                yield float(f"{units}e{power}")
    yield value


def _whole(corners: Corners, column: ColumnValues) -> Corners:
    """Of the whole numbers next to each corner, those whose degrees are best correlated with the given ones."""
    if min(_reaches(sorted(set(filter(isfinite, corners))))) > _REACH * _MANY_STEPS:
        return tuple(float(round(each)) if isfinite(each) else each for each in corners)
    choices = [sorted({floor(each), ceil(each)}) if isfinite(each) else [each] for each in corners]
    valid = [
        tuple(map(float, each))
        for each in product(*choices)
        if (each[0] == -inf or each[0] < each[1])
        and each[1] <= each[2]
        and (each[3] == inf or each[2] < each[3])
    ]
    if len(valid) < 2:
        return valid[0] if valid else corners
    degrees = np.array([degrees_at(each, column.distinct) for each in (corners, *valid)])
    degrees -= (degrees @ column.shares)[:, None]
    match = degrees[1:] @ (degrees[0] * column.shares) / np.sqrt(degrees[1:] ** 2 @ column.shares + 1e-12)
    return valid[int(match.round(9).argmax())]
