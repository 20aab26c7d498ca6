"""Mamdani's combination: cut each concluded set, aggregate the cuts, and defuzzify the result."""

from math import inf, nan

import numpy as np

from fuzzycore.model.program import AT, COUNT, FIRST, VARIANT
from fuzzycore.model.steps.dispatch import balance, each, python_or_compiled, where
from fuzzycore.model.steps.norms import NORMS, join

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
_MAXIMUM, _PRODUCT = NORMS.index("maximum"), NORMS.index("product")  # only the minimum comes before them
TIE = 1 - 1e-12


@python_or_compiled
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
    for sample in each(resolution):
        total[sample] = 0.0
    for row in range(rows):
        low, high = resolution, 0
        for part in range(step[COUNT]):
            strength = room[operands[step[FIRST] + part], row]
            if strength > 0:
                about = at + SET_NUMBERS + 2 * part
                term = samples[int(numbers[at + _TERMS] + numbers[about])]
                start, end = int(term[-2]), int(term[-1])
                implication, span = int(numbers[about + 1]), each(np.uint64(start), np.uint64(end))
                if aggregation == _MAXIMUM and implication <= _PRODUCT:
                    # The usual systems take one pass, where the others take three.
                    scale, top = (strength, inf) if implication == _PRODUCT else (1.0, strength)
                    for sample in span:
                        degree = scale * where(term[sample] < top, term[sample], top)
                        total[sample] = where(total[sample] > degree, total[sample], degree)
                else:
                    for sample in span:
                        cut[sample] = strength
                    join(implication, cut, term, start, end, expert)
                    join(aggregation, total, cut, start, end, expert)
                low, high = start if start < low else low, end if end > high else high
        place = nan
        if step[VARIANT] == 0:
            place = balance(total, low, high)
        elif expert is not None:
            place = (
                _bisector(total, low, high) if step[VARIANT] == 1 else _top(total, low, high, step[VARIANT])
            )
        room[out, row] = numbers[at + _START] + numbers[at + _WIDTH] * (place + 0.5)
        for sample in each(np.uint64(low), np.uint64(high)):
            total[sample] = 0.0


@python_or_compiled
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


@python_or_compiled
def _top(degrees: np.ndarray, low: int, high: int, variant: int) -> float:
    top = 0.0
    for sample in range(low, high):
        top = degrees[sample] if degrees[sample] > top else top
    first, last, total, count = nan, nan, 0.0, np.float64(0)
    for sample in range(low, high):
        if degrees[sample] > top * TIE:
            first, last, total, count = first if count else sample, sample, total + sample, count + 1
        elif count and variant == 5:
            break
    return first if variant == 2 else last if variant == 4 else total / count
