"""The third tier of steps, Mamdani inference: implication, aggregation and defuzzification.

Its one operation, DEFUZZIFY, takes the rules' strengths as operands, and works on sampled membership
functions.
"""

from math import inf, nan

import numpy as np

from fuzzycore.model.program import AT, COUNT, FIRST, VARIANT
from fuzzycore.model.steps.dispatch import centre_of_gravity, each, python_or_compiled, where
from fuzzycore.model.steps.norms import MAXIMUM, PRODUCT, join

DEFUZZIFIERS = (
    "centroid",
    "bisector",
    "smallest of maximum",
    "mean of maximum",
    "largest of maximum",
    "middle of first maximum",
)
# A step's parameters start with these five: the start of the output's range, the width of a sample, the number of
# samples, the aggregation, and the row of `samples` with the output's first term. For each operand there follow
# the position of its term and its implication.
_START, _WIDTH, _RESOLUTION, _AGGREGATION, _TERMS, SET_NUMBERS = range(6)
_CENTROID, _BISECTOR, _SMALLEST, _MEAN, _LARGEST, _MIDDLE_OF_FIRST = range(len(DEFUZZIFIERS))
# Degrees or areas whose ratio is closer to 1 than this count as equal, so that rounding breaks no tie.
TIE = 1 - 1e-12


@python_or_compiled
def defuzzification_step(
    step: np.ndarray,
    operands: np.ndarray,
    numbers: np.ndarray,
    samples: np.ndarray,
    registers: np.ndarray,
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
            strength = registers[operands[step[FIRST] + part], row]
            if strength > 0:
                about = at + SET_NUMBERS + 2 * part
                term = samples[int(numbers[at + _TERMS] + numbers[about])]
                start, end = int(term[-2]), int(term[-1])
                implication, span = int(numbers[about + 1]), each(np.uint64(start), np.uint64(end))
                if aggregation == MAXIMUM and implication <= PRODUCT:
                    # The usual systems aggregate by the maximum, and imply by the minimum or the product. They
                    # take one pass over the samples, where the others take three.
                    scale, top = (strength, inf) if implication == PRODUCT else (1.0, strength)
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
        if step[VARIANT] == _CENTROID:
            place = centre_of_gravity(total, low, high)
        elif expert is not None:
            place = (
                _bisector(total, low, high)
                if step[VARIANT] == _BISECTOR
                else _of_maximum(total, low, high, step[VARIANT])
            )
        registers[out, row] = numbers[at + _START] + numbers[at + _WIDTH] * (place + 0.5)
        for sample in each(np.uint64(low), np.uint64(high)):
            total[sample] = 0.0


@python_or_compiled
def _bisector(degrees: np.ndarray, low: int, high: int) -> float:
    """The position, in samples, with half of the area on each side. If that is an empty interval, its middle."""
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
def _of_maximum(degrees: np.ndarray, low: int, high: int, variant: int) -> float:
    """The smallest, mean or largest position, in samples, at which the membership is greatest."""
    top = 0.0
    for sample in range(low, high):
        top = degrees[sample] if degrees[sample] > top else top
    first, last, total, count = nan, nan, 0.0, np.float64(0)
    for sample in range(low, high):
        if degrees[sample] > top * TIE:
            first, last, total, count = first if count else sample, sample, total + sample, count + 1
        elif count and variant == _MIDDLE_OF_FIRST:
            break
    return first if variant == _SMALLEST else last if variant == _LARGEST else total / count
