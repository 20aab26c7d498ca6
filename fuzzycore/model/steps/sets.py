"""Mamdani's combination: cut each concluded set, aggregate the cuts, and defuzzify the result."""

from math import nan

import numpy as np
from numba import uint64

from fuzzycore.compilation import exact, summing
from fuzzycore.model.program import AT, COUNT, FIRST, VARIANT
from fuzzycore.model.steps.norms import join

DEFUZZIFIERS = (
    "centroid",
    "bisector",
    "smallest of maximum",
    "mean of maximum",
    "largest of maximum",
    "middle of first maximum",
)
# A step's numbers are these five, then a term's position and an implication for each operand.
_START, _WIDTH, _RESOLUTION, _AGGREGATION, _TERMS, SET_NUMBERS = range(6)
TIE = 1 - 1e-12


@exact
def set_step(
    step: np.ndarray,
    operands: np.ndarray,
    numbers: np.ndarray,
    samples: np.ndarray,
    room: np.ndarray,
    scratch: np.ndarray,
    out: int,
    rows: int,
    expert: bool | None,
) -> None:
    at, total, cut = step[AT], scratch[0], scratch[1]
    resolution, aggregation = int(numbers[at + _RESOLUTION]), int(numbers[at + _AGGREGATION])
    for sample in range(resolution):
        total[sample] = 0.0
    for row in range(rows):
        low, high = resolution, 0
        for part in range(step[COUNT]):
            strength = room[operands[step[FIRST] + part], row]
            if strength > 0:
                about = at + SET_NUMBERS + 2 * part
                term = samples[int(numbers[at + _TERMS] + numbers[about])]
                start, end = int(term[-2]), int(term[-1])
                for sample in range(uint64(start), uint64(end)):
                    cut[sample] = strength
                join(int(numbers[about + 1]), cut, term, start, end, expert)
                join(aggregation, total, cut, start, end, expert)
                low, high = start if start < low else low, end if end > high else high
        place = nan
        if step[VARIANT] == 0:
            place = _centroid(total, low, high)
        elif expert is not None:
            place = (
                _bisector(total, low, high) if step[VARIANT] == 1 else _top(total, low, high, step[VARIANT])
            )
        room[out, row] = numbers[at + _START] + numbers[at + _WIDTH] * (place + 0.5)
        for sample in range(uint64(low), uint64(high)):
            total[sample] = 0.0


@summing
def _centroid(degrees: np.ndarray, low: int, high: int) -> float:
    area = moment = 0.0
    for sample in range(uint64(low), uint64(high)):
        area += degrees[sample]
        moment += degrees[sample] * np.int32(sample)
    return moment / area


@exact
def _bisector(degrees: np.ndarray, low: int, high: int) -> float:
    """Where half of the area lies on each side. If that is an empty stretch, its middle."""
    half = 0.0
    for sample in range(low, high):
        half += degrees[sample] / 2
    left, passed = nan, 0.0
    for sample in range(low, high):
        degree = degrees[sample]
        if degree > 0 and passed + degree >= half * TIE:
            place = sample - 0.5 + (half - passed) / degree
            left = place if left != left else left
            if (passed + degree) * TIE > half:
                return (left + place) / 2
        passed += degree
    return nan


@exact
def _top(degrees: np.ndarray, low: int, high: int, variant: int) -> float:
    top = 0.0
    for sample in range(low, high):
        top = degrees[sample] if degrees[sample] > top else top
    first, last, total, count = nan, nan, 0.0, 0.0
    for sample in range(low, high):
        if degrees[sample] > top * TIE:
            first, last, total, count = first if count else sample, sample, total + sample, count + 1
        elif count and variant == 5:
            break
    return first if variant == 2 else last if variant == 4 else total / count
