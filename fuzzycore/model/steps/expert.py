"""The steps that only written systems use: curved terms, hedges, Tsukamoto's inverses and formulas."""

import math

import numpy as np

from fuzzycore.model.formula import BINARY, UNARY
from fuzzycore.model.program import (
    AT,
    CLIP,
    COUNT,
    CURVE,
    FIRST,
    HEDGE,
    HOLD,
    INVERSE,
    OPERATION,
    POINTS,
    VARIANT,
)
from fuzzycore.model.steps.dispatch import each, python_or_compiled, where

CURVES = (
    *("s", "z", "pi", "sigmoid", "sigmoid difference", "sigmoid product", "two gaussians", "bell"),
    *("cosine", "concave", "spike", "rising", "falling", "sigmoid excess"),
)
HEDGES = ("somewhat", "extremely", "seldom")  # then a power
FUNCTIONS = UNARY + BINARY


@python_or_compiled
def expert_step(
    step: np.ndarray, operands: np.ndarray, numbers: np.ndarray, room: np.ndarray, out: int, rows: int
) -> None:
    operation, variant, at = step[OPERATION], step[VARIANT], step[AT]
    source, last = operands[step[FIRST]], operands[step[FIRST] + step[COUNT] - 1]
    if operation == CURVE:
        for row in range(rows):
            degree = _curve(variant, room[source, row], numbers, at)
            room[out, row] = degree if degree > 0 else 0.0
    elif operation == POINTS:
        for row in range(rows):
            room[out, row] = _between_points(room[source, row], numbers, at, at + 2 * variant - 2)
    elif operation == INVERSE:
        for row in range(rows):
            room[out, row] = _inverse(variant, room[source, row], numbers[at], numbers[at + 1])
    elif operation == HEDGE:
        for row in range(rows):
            room[out, row] = _hedge(variant, room[source, row], numbers[at])
    elif operation == CLIP:
        low, high = numbers[at], numbers[at + 1]
        for row in each(rows):
            value = room[source, row]
            room[out, row] = where(value < low, low, where(value > high, high, value))
    elif operation == HOLD:
        for row in range(rows):
            # For a block's first row, -1 is the last row of the block before.
            value = room[source, row]
            room[out, row] = value if value == value else room[out, row - 1]
    else:
        for row in range(rows):
            room[out, row] = _function(variant, room[source, row], room[last, row])


@python_or_compiled
def _s_curve(value: float, start: float, full: float) -> float:
    if value >= full or value <= start:
        return 1.0 if value >= full else 0.0
    along = (value - start) / (full - start)
    return 2 * along * along if along <= 0.5 else 1 - 2 * (1 - along) * (1 - along)


@python_or_compiled
def _curve(curve: int, value: float, numbers: np.ndarray, at: int) -> float:
    """Membership by the curve at that position in CURVES."""
    a, b = numbers[at], numbers[at + 1]
    if value != value:
        return 0.0
    if curve <= 2:
        rise = _s_curve(value, a, b) if curve != 1 else _s_curve(-value, -b, -a)
        return rise * _s_curve(-value, -numbers[at + 3], -numbers[at + 2]) if curve == 2 else rise
    if curve <= 5 or curve == 13:
        left = 1 / (1 + np.exp(-b * (value - a)))
        if curve == 3:
            return left
        right = 1 / (1 + np.exp(-numbers[at + 3] * (value - numbers[at + 2])))
        return abs(left - right) if curve == 4 else left * right if curve == 5 else left - right
    distance = (value - a) / b
    if curve == 6:
        beyond = (value - numbers[at + 2]) / numbers[at + 3]
        left, right = distance if distance < 0 else 0.0, beyond if beyond > 0 else 0.0
        return math.exp(-0.5 * (left * left + right * right))
    if curve == 7:
        return 1 / (1 + abs(distance) ** (2 * numbers[at + 2]))
    if curve == 8:
        return 0.5 + 0.5 * math.cos(2 * math.pi * distance) if abs(distance) < 0.5 else 0.0
    if curve == 9:
        return (b - a) / (2 * b - a - value) if (b - value) * (b - a) > 0 else 1.0
    return math.exp(-10 * abs(distance))


@python_or_compiled
def _between_points(value: float, numbers: np.ndarray, first: int, last: int) -> float:
    """Straight lines between points, level beyond the ends. On a vertical edge, its top."""
    if value < numbers[first] or value > numbers[last]:
        return numbers[first + 1 if value < numbers[first] else last + 1]
    degree = 0.0
    for at in range(first, last + 1, 2):
        if numbers[at] == value:
            degree = numbers[at + 1] if numbers[at + 1] > degree else degree
        elif numbers[at] > value:
            if numbers[at - 2] < value:
                along = (value - numbers[at - 2]) / (numbers[at] - numbers[at - 2])
                degree = numbers[at - 1] + along * (numbers[at + 1] - numbers[at - 1])
            break
    return degree


@python_or_compiled
def _inverse(curve: int, degree: float, a: float, b: float) -> float:
    """The value at which a monotone term has this degree."""
    if curve == 3:
        return a - math.log(1 / degree - 1) / b
    if curve == 9:
        return (a - b) / degree + 2 * b - a
    along = _hedge(2, degree, 0.0) if curve <= 1 else degree
    return a + (b - a) * along if curve == 0 or curve == 11 else b + (a - b) * along


@python_or_compiled
def _hedge(hedge: int, degree: float, power: float) -> float:
    if hedge == 0:
        return np.sqrt(degree)
    if hedge == 1:
        return _s_curve(degree, 0.0, 1.0)
    if hedge == 2:
        return np.sqrt(degree / 2) if degree <= 0.5 else 1 - np.sqrt((1 - degree) / 2)
    return degree**power


@python_or_compiled
def _function(function: int, a: float, b: float) -> float:
    """The function at that position in FUNCTIONS."""
    if function < 3:
        return abs(a) if function == 0 else math.sqrt(a) if function == 1 else math.exp(a)
    if function < 5:
        return math.log(a) if function == 3 else math.log10(a)
    if function < 7:
        return np.floor(a) if function == 5 else np.ceil(a)
    if function < 10:
        return math.sin(a) if function == 7 else math.cos(a) if function == 8 else math.tan(a)
    if function < 13:
        return math.asin(a) if function == 10 else math.acos(a) if function == 11 else math.atan(a)
    if function < 16:
        return math.sinh(a) if function == 13 else math.cosh(a) if function == 14 else math.tanh(a)
    if function < 18:
        return a**b if function == 16 else math.atan2(a, b)
    return a if (a < b) == (function == 18) else b
