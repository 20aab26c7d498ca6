"""The steps of weighted averages, single winners, Gaussian terms and type reduction."""

from math import exp, nan

import numpy as np

from fuzzycore.model.program import AT, COUNT, CUT_OFF, DIVIDE, DOT, FIRST, GAUSSIAN, JOIN, OPERATION, VARIANT
from fuzzycore.model.steps.dispatch import each, python_or_compiled, where
from fuzzycore.model.steps.norms import join


@python_or_compiled
def average_step(
    step: np.ndarray,
    operands: np.ndarray,
    numbers: np.ndarray,
    room: np.ndarray,
    out: int,
    rows: int,
    expert: bool | None,
) -> None:
    operation, first, end = step[OPERATION], step[FIRST], step[FIRST] + step[COUNT]
    source = operands[first]
    if operation == JOIN:
        for row in each(rows):
            room[out, row] = room[source, row]
        for part in range(first + 1, end):
            join(step[VARIANT], room[out], room[operands[part]], 0, rows, expert)
    elif operation == GAUSSIAN:
        centre, width = numbers[step[AT]], numbers[step[AT] + 1]
        for row in range(rows):
            distance = (room[source, row] - centre) / width
            room[out, row] = exp(-0.5 * distance * distance) if distance == distance else 0.0
    elif operation == CUT_OFF:
        least = numbers[step[AT]]
        for row in each(rows):
            room[out, row] = where(room[source, row] >= least, room[source, row], 0.0)
    elif operation == DIVIDE:
        other = operands[first + 1]
        for row in each(rows):
            room[out, row] = room[source, row] / room[other, row]
    elif operation == DOT:
        for row in each(rows):
            room[out, row] = room[source, row]
        for part in range(first + 1, end, 2):
            strength, value = operands[part], operands[part + 1]
            for row in each(rows):
                # A rule that does not fire may conclude something that is no number.
                share = room[strength, row] * room[value, row]
                room[out, row] += where(room[strength, row] > 0, share, 0.0)
    else:
        for row in range(rows):
            room[out, row] = _reduce(operands, first, end, room, row, numbers[step[AT]])


@python_or_compiled
def _reduce(operands: np.ndarray, first: int, end: int, room: np.ndarray, row: int, side: float) -> float:
    """The greatest (`side` 1) or least (-1) weighted average that strengths within their bounds allow.

    The operands are triples: lower strength, upper strength, value. This is Karnik and Mendel's iteration,
    which needs no sorting. It improves until the split of the rules repeats, and is then exact.
    """
    best = nan
    while True:
        total = weight = np.float64(0)
        for part in range(first, end, 3):
            value = room[operands[part + 2], row]
            strength = room[operands[part if side * value < side * best else part + 1], row]
            if strength > 0:
                total += strength * value
                weight += strength
        average = total / weight
        if average != average or side * average <= side * best:
            return best
        best = average
