"""How far each number of a term may move. Within these ranges the numbers keep their order."""

from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from fuzzycore.model.term import PARAMETERS, STRAIGHT, Term
from fuzzycore.model.variable import Variable

Tuning = Literal["lateral", "free"]
# A number goes nearly half the way to its neighbour, so that the two never meet.
_HALF = 0.49


class Play(NamedTuple):
    """Some of a term's parameters, which move together by `least` to `most` in their own units."""

    parameters: list[int]
    least: float
    most: float


def triangle(term: Term) -> tuple[float, float, float]:
    """The triangle that stands for a term in GM3M. An open or upright side mirrors the other one."""
    start, end = term.reach or (0.0, 0.0)
    peak = (start + end) / 2
    if term.shape in STRAIGHT:
        peak = float(np.mean([corner for corner in term.corners[1:3] if np.isfinite(corner)]))
    left, right = peak - start, end - peak
    return peak - (left or right or 1.0), peak, peak + (right or left or 1.0)


def peak_plays(variable: Variable) -> list[tuple[float, float]]:
    """How far each peak of a partition may move, without leaving the variable's range."""
    peaks = [term.peak for term in variable.terms]
    gaps, (low, high) = [b - a for a, b in pairwise(peaks)], variable.span or (-np.inf, np.inf)
    return [
        (max(-_HALF * below, min(low - peak, 0)), min(_HALF * above, max(high - peak, 0)))
        for peak, below, above in zip(peaks, gaps[:1] + gaps, gaps + gaps[-1:], strict=True)
    ]


def plays(variable: Variable, term: Term, tuning: Tuning) -> list[Play]:
    """Lateral tuning is one shift (the 2-tuple's alpha), of up to half the way to the nearest term."""
    if not term.reach:
        return []
    start, peak, end = triangle(term)
    places, held = _places(term), _held(variable, term)
    numbers = term.parameters
    if tuning == "lateral" or term.lower:
        apart = [abs(triangle(other)[1] - peak) for other in variable.terms if other.reach]
        reach = _HALF * min([each for each in apart if each] or [(end - start) / 2])
        moving = [at for at in places if at not in held]
        if not moving or (term.lower and held):
            return []
        room = [numbers[at] - numbers[other] for at in held for other in moving]
        least = max([-reach, *(2 * _HALF * each for each in room if each < 0)])
        return [Play(moving, least, min([reach, *(2 * _HALF * each for each in room if each > 0)]))]
    distinct = sorted({numbers[at] for at in places})
    gaps = [b - a for a, b in pairwise(distinct)] or [(end - start) / 2]
    found = [
        Play([at for at in places if numbers[at] == value], -_HALF * below, _HALF * above)
        for value, below, above in zip(distinct, gaps[:1] + gaps, gaps + gaps[-1:], strict=False)
    ]
    sizes = [] if term.shape == "points" else [at for at in range(len(numbers)) if at not in places]
    found += [Play([at], -_HALF * abs(numbers[at]), _HALF * abs(numbers[at])) for at in sizes]
    return [play for play in found if not held.intersection(play.parameters)]


def _places(term: Term) -> list[int]:
    """The parameters that are values of the variable, unlike widths, slopes and degrees."""
    if term.shape == "points":
        return list(range(0, len(term.parameters), 2))
    return [at for at, name in enumerate(PARAMETERS[term.shape]) if not name.endswith(("width", "slope"))]


def _held(variable: Variable, term: Term) -> set[int]:
    """An upright side at the end of the range stays, since moving it would leave that end without a term."""
    if not variable.span or term.shape not in ("triangle", "trapezoid"):
        return set()
    (low, high), numbers = variable.span, term.parameters
    return {at for at, value in enumerate(numbers) if numbers.count(value) > 1 and not low < value < high}
