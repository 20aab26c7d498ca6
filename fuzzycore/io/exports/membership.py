"""Membership functions, hedges, t-norms and s-norms as expressions, in the notation that `formula` describes.

Curves, hedges and norms are traced from the functions that inference runs. Straight terms, points and the
Gaussian are written again here: their loops are shaped for speed, and an export should print only the sides
that a term has.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise
from math import inf
from typing import Any, cast

from fuzzycore.io.exports.tracing import Symbol
from fuzzycore.model.formula import Expression
from fuzzycore.model.steps.curves import curve_degree, curve_inverse, hedged
from fuzzycore.model.steps.norms import NORMS, join


def joined(operator: str, operands: Sequence, empty: float = 0) -> Expression:
    """The operator applied to the operands. One operand stands alone, and none gives `empty`."""
    return (operator, *operands) if len(operands) > 1 else next(iter(operands), empty)


def trapezoid(x: str, start: float, full: float, fading: float, end: float) -> Expression:
    rising = (("<=", x, start), 0, ("<", x, full), ("/", ("-", x, start), ("-", full, start)))
    falling = (("<=", end, x), 0, ("<", fading, x), ("/", ("-", end, x), ("-", end, fading)))
    branches: tuple = (rising if start < full else (("<", x, start), 0)) * (start > -inf)
    branches += (falling if fading < end else (("<", end, x), 0)) * (end < inf)
    return ("case", *branches, 1) if branches else 1


def points(x: str, numbers: Sequence[float]) -> Expression:
    pairs = list(zip(numbers[::2], numbers[1::2], strict=True))
    branches: list = [("<", x, pairs[0][0]), pairs[0][1]]
    for (left, low), (right, high) in pairwise(pairs):
        if left == right:
            branches += [("==", x, left), max(degree for value, degree in pairs if value == left)]
        else:
            branches += [("<", x, right), ("+", low, ("*", ("/", ("-", x, left), right - left), high - low))]
    return ("case", *branches, pairs[-1][1])


def gaussian(x: Expression, centre: float, width: float) -> Expression:
    distance = ("/", ("-", x, centre), width)
    return ("exp", ("*", -0.5, distance, distance))


def curve(variant: int, x: str, numbers: Sequence[float]) -> Expression:
    return _traced(curve_degree, variant, x, numbers, 0)


def inverse(variant: int, degree: str, a: float, b: float) -> Expression:
    """The value at which a monotone term has this degree. A rule of degree 0 does not count, so it gives 0."""
    return ("case", ("<=", degree, 0), 0, _traced(curve_inverse, variant, degree, a, b))


def hedge(variant: int, degree: str, power: float) -> Expression:
    return _traced(hedged, variant, degree, power)


def norm(name: str, a: Expression, b: Expression) -> Expression:
    result = Symbol(a)
    cast(Any, join)(NORMS.index(name), result, Symbol(b), 0, 1, True)
    return result.expression


def folded(name: str, parts: Sequence[Expression], keep: Callable[[Expression], Expression]) -> Expression:
    """The norm of many degrees. It is nested by halves, so that it stays shallow. `keep` may name each half."""
    if len(parts) == 1:
        return parts[0]
    halves = parts[: len(parts) // 2], parts[len(parts) // 2 :]
    return norm(name, *(keep(folded(name, half, keep)) for half in halves))


def _traced(function: Callable[..., Any], variant: int, operand: str, *parameters: Any) -> Expression:
    return function(variant, Symbol(operand), *parameters).expression
