"""How far the parameters of membership functions may move. Within these ranges they keep their order."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from math import inf
from typing import NamedTuple

import numpy as np

from fuzzycore.encoding.term_tuning.parameters import ModelParameters, parameter_roles
from fuzzycore.model.term import STRAIGHT, Term
from fuzzycore.model.variable import Variable

# A parameter moves at most this share of the way to its neighbour, so that the two never meet.
_NEARLY_HALF = 0.49


class Shift(NamedTuple):
    """One gene, which adds from `least` to `most` to some parameters, and subtracts as much from the `mirrored`.

    `unit` is what a gene of 1 adds. A shift of membership functions leaves it at 0, which stands for the longer of
    its two ways, so that its gene stays within -1 and 1.
    """

    indices: Sequence[int]
    least: float
    most: float
    unit: float = 0.0
    mirrored: Sequence[int] = ()


def equivalent_triangle(term: Term) -> tuple[float, float, float]:
    """The triangle that stands for a term in the GM3M index. An open or vertical side mirrors the other one."""
    start, end = term.reach or (0.0, 0.0)
    peak = (start + end) / 2
    if term.shape in STRAIGHT:
        peak = float(np.mean([corner for corner in term.corners[1:3] if np.isfinite(corner)]))
    left, right = peak - start, end - peak
    return peak - (left or right or 1.0), peak, peak + (right or left or 1.0)


def breakpoint_shifts(
    parameters: ModelParameters, indices: Iterable[int], spacing: float = 0.0
) -> list[Shift]:
    """A shift for each different value among these parameters, in rising order. Equal parameters move together.

    A value that has no neighbour moves as if it had one at the distance `spacing`.
    """
    equal: dict[float, list[int]] = {}
    for at in indices:
        equal.setdefault(float(parameters.given[at]), []).append(at)
    values = sorted(equal)
    distances = [b - a for a, b in pairwise(values)] or [spacing]
    return [
        Shift(equal[value], -_NEARLY_HALF * below, _NEARLY_HALF * above)
        for value, below, above in zip(
            values, distances[:1] + distances, distances + distances[-1:], strict=False
        )
    ]


def peak_shifts(parameters: ModelParameters, variable: Variable) -> list[Shift]:
    """A shift for each peak of a partition, within the variable's range.

    The feet of the neighbouring terms move with the peak, so the memberships go on adding up to 1.
    """
    low, high = variable.span or (-inf, inf)
    indices = (at for term in variable.terms for at in parameters.term(variable.name, term))
    return [
        shift._replace(
            least=max(shift.least, min(low - term.peak, 0)), most=min(shift.most, max(high - term.peak, 0))
        )
        for term, shift in zip(variable.terms, breakpoint_shifts(parameters, indices), strict=True)
    ]


def lateral_shifts(parameters: ModelParameters, variable: Variable, term: Term) -> list[Shift]:
    """The shift of a whole term, which is the alpha of its 2-tuple. The list is empty if the term cannot move."""
    fixed = _fixed_corners(parameters, variable, term)
    moving = [at for at in _locations(parameters, variable, term) if at not in fixed]
    if not term.reach or not moving or (term.lower and fixed):
        return []
    start, peak, end = equivalent_triangle(term)
    distances = [abs(equivalent_triangle(other)[1] - peak) for other in variable.terms if other.reach]
    reach = _NEARLY_HALF * min([each for each in distances if each] or [(end - start) / 2])
    # A fixed corner does not come to meet the others, so they may go nearly all the way to it.
    ways = [
        2 * _NEARLY_HALF * (parameters.given[at] - parameters.given[other])
        for at in fixed
        for other in moving
    ]
    least, most = (
        max([-reach, *(way for way in ways if way < 0)]),
        min([reach, *(way for way in ways if way > 0)]),
    )
    lower = parameters.lower_bound(variable.name, term)
    return [Shift([*moving, *(lower if term.shape in STRAIGHT else lower[:1])], least, most)]


def free_shifts(parameters: ModelParameters, variable: Variable, term: Term) -> list[Shift]:
    """A shift for each corner, centre, width and slope of a term.

    A type-2 term only moves as a whole, since its lower membership function must stay under the upper one.
    """
    if term.lower or not term.reach:
        return lateral_shifts(parameters, variable, term)
    start, _, end = equivalent_triangle(term)
    locations, fixed = _locations(parameters, variable, term), _fixed_corners(parameters, variable, term)
    shifts = breakpoint_shifts(parameters, locations, (end - start) / 2)
    for at in parameters.term(variable.name, term):
        if at not in locations and term.shape != "points":
            change = _NEARLY_HALF * abs(parameters.given[at])
            shifts.append(Shift([at], -change, change))
    return [shift for shift in shifts if fixed.isdisjoint(shift.indices)]


def _locations(parameters: ModelParameters, variable: Variable, term: Term) -> list[int]:
    roles = zip(parameters.term(variable.name, term), parameter_roles(term), strict=True)
    return [at for at, role in roles if role == "location"]


def _fixed_corners(parameters: ModelParameters, variable: Variable, term: Term) -> set[int]:
    """A vertical side at the end of the range stays, since moving it would leave that end without a term."""
    if not variable.span or term.shape not in ("triangle", "trapezoid"):
        return set()
    (low, high), corners = (
        variable.span,
        zip(parameters.term(variable.name, term), term.parameters, strict=True),
    )
    return {at for at, value in corners if term.parameters.count(value) > 1 and not low < value < high}
