"""Curved membership functions, their inverses, and hedges.

These formulas serve inference and the code exports alike: `fuzzycore.io.exports.tracing` runs them on a symbol
to get an expression. So a choice that depends on the value must be made with `where`, and not with `if`.
"""

import numpy as np

from fuzzycore.model.steps.dispatch import python_or_compiled, where

CURVES = (
    *("s", "z", "pi", "sigmoid", "sigmoid difference", "sigmoid product", "two gaussians", "bell"),
    *("cosine", "concave", "spike", "rising", "falling", "sigmoid excess"),
)
_S, _Z, _PI, _SIGMOID, _SIGMOID_DIFFERENCE, _SIGMOID_PRODUCT, _TWO_GAUSSIANS, _BELL = range(8)
_COSINE, _CONCAVE, _SPIKE, _RISING, _FALLING, _SIGMOID_EXCESS = range(8, len(CURVES))
HEDGES = ("somewhat", "extremely", "seldom")  # the position after these stands for a power
_SOMEWHAT, _EXTREMELY, _SELDOM = range(len(HEDGES))


@python_or_compiled
def curve_degree(curve: int, value: float, numbers: np.ndarray, at: int) -> float:
    """The membership of `value` by the curve at that position in CURVES. Its parameters start at `numbers[at]`."""
    a, b = numbers[at], numbers[at + 1]
    if curve <= _PI:
        rise = _s_curve(value, a, b) if curve != _Z else _s_curve(-value, -b, -a)
        return rise * _s_curve(-value, -numbers[at + 3], -numbers[at + 2]) if curve == _PI else rise
    if curve <= _SIGMOID_PRODUCT or curve == _SIGMOID_EXCESS:
        left = 1 / (1 + np.exp(-b * (value - a)))
        if curve == _SIGMOID:
            return left
        right = 1 / (1 + np.exp(-numbers[at + 3] * (value - numbers[at + 2])))
        if curve == _SIGMOID_PRODUCT:
            return left * right
        excess = left - right
        return abs(excess) if curve == _SIGMOID_DIFFERENCE else where(excess > 0, excess, 0.0)
    distance = (value - a) / b
    if curve == _TWO_GAUSSIANS:
        beyond = (value - numbers[at + 2]) / numbers[at + 3]
        left, right = where(distance < 0, distance, 0.0), where(beyond > 0, beyond, 0.0)
        return np.exp(-0.5 * (left * left + right * right))
    if curve == _BELL:
        return 1 / (1 + abs(distance) ** (2 * numbers[at + 2]))
    if curve == _COSINE:
        return 0.5 + 0.5 * np.cos(2 * np.pi * where(abs(distance) < 0.5, abs(distance), 0.5))
    if curve == _CONCAVE:
        return where((b - value) * (b - a) > 0, (b - a) / (2 * b - a - value), 1.0)
    return np.exp(-10 * abs(distance))


@python_or_compiled
def curve_inverse(curve: int, degree: float, a: float, b: float) -> float:
    """The value at which a monotone term with the parameters `a` and `b` has this degree (Tsukamoto)."""
    if curve == _SIGMOID:
        return a - np.log(1 / degree - 1) / b
    if curve == _CONCAVE:
        return (a - b) / degree + 2 * b - a
    along = hedged(_SELDOM, degree, 0.0) if curve <= _Z else degree  # "seldom" inverts the S-curve
    return a + (b - a) * along if curve != _Z and curve != _FALLING else b + (a - b) * along


@python_or_compiled
def hedged(hedge: int, degree: float, power: float) -> float:
    """The degree after the hedge at that position in HEDGES, or else to the `power`."""
    if hedge == _SOMEWHAT:
        return np.sqrt(degree)
    if hedge == _EXTREMELY:
        return _s_curve(degree, 0.0, 1.0)
    if hedge == _SELDOM:
        return where(degree <= 0.5, np.sqrt(degree / 2), 1 - np.sqrt((1 - degree) / 2))
    return degree**power


@python_or_compiled
def _s_curve(value: float, start: float, full: float) -> float:
    """Zadeh's S-function: two parabolas that rise from 0 at `start` to 1 at `full`."""
    along = (value - start) / (full - start)
    inside = where(along <= 0.5, 2 * along * along, 1 - 2 * (1 - along) * (1 - along))
    return where(value >= full, 1.0, where(value <= start, 0.0, inside))
