"""The first tier of steps, which every model needs and which is all that an additive model does.

- ADD: a constant plus each operand times its factor.
- MULTIPLY: the product of the operands.
- TRAPEZOID: a piecewise linear membership function, given by its four corners.
- CATEGORIES: 1 where the operand is a given category, and otherwise 0.
- FILL: the operand, or a constant where it is missing.
- WHERE_MISSING: the second operand, or a constant where the first is missing.
"""

import numpy as np

from fuzzycore.model.program import ADD, AT, CATEGORIES, COUNT, FILL, FIRST, MULTIPLY, OPERATION, TRAPEZOID
from fuzzycore.model.steps.dispatch import each, python_or_compiled, where


@python_or_compiled
def sum_step(
    step: np.ndarray, operands: np.ndarray, numbers: np.ndarray, registers: np.ndarray, out: int, rows: int
) -> None:
    operation, first, count, at = step[OPERATION], step[FIRST], step[COUNT], step[AT]
    if operation == ADD:
        constant = numbers[at]
        for row in each(rows):
            registers[out, row] = constant
        for part in range(count):
            source, factor = operands[first + part], numbers[at + 1 + part]
            for row in each(rows):
                registers[out, row] += factor * registers[source, row]
        return
    source = operands[first]
    if operation == MULTIPLY:
        other = operands[first + 1]
        for row in each(rows):
            registers[out, row] = registers[source, row] * registers[other, row]
        for part in range(2, count):
            other = operands[first + part]
            for row in each(rows):
                registers[out, row] *= registers[other, row]
    elif operation == TRAPEZOID:
        start, full, fading, end = numbers[at], numbers[at + 1], numbers[at + 2], numbers[at + 3]
        for row in each(rows):
            value = registers[source, row]
            rises = value < full
            degree = where(rises, value - start, end - value) / where(rises, full - start, end - fading)
            registers[out, row] = where(
                (value >= full) & (value <= fading), 1.0, where(degree > 0, degree, 0.0)
            )
    elif operation == CATEGORIES:
        code = numbers[at]
        for row in each(rows):
            registers[out, row] = registers[source, row] == code
    else:
        # Where the first operand is not missing, FILL keeps it and WHERE_MISSING takes the second.
        other, fill = source if operation == FILL else operands[first + 1], numbers[at]
        for row in each(rows):
            value, kept = registers[source, row], registers[other, row]
            registers[out, row] = where(value != value, fill, kept)
