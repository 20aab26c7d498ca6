"""The steps that every model needs, and all that an additive one does."""

import numpy as np

from fuzzycore.model.program import ADD, AT, CATEGORIES, COUNT, FILL, FIRST, MULTIPLY, OPERATION, TRAPEZOID
from fuzzycore.model.steps.dispatch import each, python_or_compiled, where


@python_or_compiled
def sum_step(
    step: np.ndarray, operands: np.ndarray, numbers: np.ndarray, room: np.ndarray, out: int, rows: int
) -> None:
    operation, first, count, at = step[OPERATION], step[FIRST], step[COUNT], step[AT]
    if operation == ADD:
        constant = numbers[at]
        for row in each(rows):
            room[out, row] = constant
        for part in range(count):
            source, factor = operands[first + part], numbers[at + 1 + part]
            for row in each(rows):
                room[out, row] += factor * room[source, row]
        return
    source = operands[first]
    if operation == MULTIPLY:
        other = operands[first + 1]
        for row in each(rows):
            room[out, row] = room[source, row] * room[other, row]
        for part in range(2, count):
            other = operands[first + part]
            for row in each(rows):
                room[out, row] *= room[other, row]
    elif operation == TRAPEZOID:
        start, full, fading, end = numbers[at], numbers[at + 1], numbers[at + 2], numbers[at + 3]
        for row in each(rows):
            value = room[source, row]
            rises = value < full
            degree = where(rises, value - start, end - value) / where(rises, full - start, end - fading)
            room[out, row] = where((value >= full) & (value <= fading), 1.0, where(degree > 0, degree, 0.0))
    elif operation == CATEGORIES:
        code = numbers[at]
        for row in each(rows):
            room[out, row] = room[source, row] == code
    else:
        # WHERE_GAP takes what is no gap from a second register, and FILL from the same one.
        other, fill = source if operation == FILL else operands[first + 1], numbers[at]
        for row in each(rows):
            value, kept = room[source, row], room[other, row]
            room[out, row] = where(value != value, fill, kept)
