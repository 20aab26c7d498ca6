"""The last tier of steps, which only systems written by an expert need.

- CURVE: one of the membership functions in `curves`.
- POINTS: a membership function of straight lines between points.
- INVERSE: the value at which a monotone membership function has a given degree (Tsukamoto).
- HEDGE: one of the hedges in `curves`, or a power.
- FUNCTION: one of FUNCTIONS, for a formula.
- CLIP: the operand, kept within a range.
- HOLD: the operand, or its value on the row before where it is missing.
"""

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
from fuzzycore.model.steps.curves import curve_degree, curve_inverse, hedged
from fuzzycore.model.steps.dispatch import each, python_or_compiled, where

FUNCTIONS = UNARY + BINARY
_ABS, _SQRT, _EXP, _LOG, _LOG10, _FLOOR, _CEIL, _SIN, _COS, _TAN = range(10)
_ASIN, _ACOS, _ATAN, _SINH, _COSH, _TANH, _POW, _ATAN2, _MIN, _MAX = range(10, len(FUNCTIONS))


@python_or_compiled
def expert_step(
    step: np.ndarray, operands: np.ndarray, numbers: np.ndarray, registers: np.ndarray, out: int, rows: int
) -> None:
    operation, variant, at = step[OPERATION], step[VARIANT], step[AT]
    source, last = operands[step[FIRST]], operands[step[FIRST] + step[COUNT] - 1]
    if operation == CURVE:
        for row in each(rows):
            value = registers[source, row]
            degree = curve_degree(variant, value, numbers, at)
            registers[out, row] = where((degree > 0) & (value == value), degree, 0.0)
    elif operation == POINTS:
        for row in range(rows):
            registers[out, row] = _between_points(registers[source, row], numbers, at, at + 2 * variant - 2)
    elif operation == INVERSE:
        for row in each(rows):
            registers[out, row] = curve_inverse(variant, registers[source, row], numbers[at], numbers[at + 1])
    elif operation == HEDGE:
        for row in each(rows):
            registers[out, row] = hedged(variant, registers[source, row], numbers[at])
    elif operation == CLIP:
        low, high = numbers[at], numbers[at + 1]
        for row in each(rows):
            value = registers[source, row]
            registers[out, row] = where(value < low, low, where(value > high, high, value))
    elif operation == HOLD:
        for row in range(rows):
            # For a block's first row, -1 is the last row of the block before.
            value = registers[source, row]
            registers[out, row] = value if value == value else registers[out, row - 1]
    else:
        for row in range(rows):
            registers[out, row] = _function(variant, registers[source, row], registers[last, row])


@python_or_compiled
def _between_points(value: float, numbers: np.ndarray, first: int, last: int) -> float:
    """Membership by straight lines between points, level beyond the ends. On a vertical edge it is the highest."""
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
def _function(function: int, a: float, b: float) -> float:
    """The function at that position in FUNCTIONS."""
    if function <= _EXP:
        return abs(a) if function == _ABS else math.sqrt(a) if function == _SQRT else math.exp(a)
    if function <= _LOG10:
        return math.log(a) if function == _LOG else math.log10(a)
    if function <= _CEIL:
        return np.floor(a) if function == _FLOOR else np.ceil(a)
    if function <= _TAN:
        return math.sin(a) if function == _SIN else math.cos(a) if function == _COS else math.tan(a)
    if function <= _ATAN:
        return math.asin(a) if function == _ASIN else math.acos(a) if function == _ACOS else math.atan(a)
    if function <= _TANH:
        return math.sinh(a) if function == _SINH else math.cosh(a) if function == _COSH else math.tanh(a)
    if function <= _ATAN2:
        return a**b if function == _POW else math.atan2(a, b)
    return a if (a < b) == (function == _MIN) else b
