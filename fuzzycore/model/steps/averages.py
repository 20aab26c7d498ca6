"""The second tier of steps, for weighted averages, single winners, Gaussian terms and type-2 terms.

- JOIN: a t-norm or an s-norm of the operands.
- GAUSSIAN: a Gaussian membership function.
- CUT_OFF: the operand, or 0 where it is below a threshold.
- DIVIDE: the first operand over the second.
- DOT: the first operand, plus strength times value for each pair of operands after it.
- REDUCE: type reduction, which gives one end of a type-2 weighted average.
"""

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
    registers: np.ndarray,
    out: int,
    rows: int,
    expert: bool | None,
) -> None:
    operation, first, end = step[OPERATION], step[FIRST], step[FIRST] + step[COUNT]
    source = operands[first]
    if operation == JOIN:
        for row in each(rows):
            registers[out, row] = registers[source, row]
        for part in range(first + 1, end):
            join(step[VARIANT], registers[out], registers[operands[part]], 0, rows, expert)
    elif operation == GAUSSIAN:
        centre, width = numbers[step[AT]], numbers[step[AT] + 1]
        for row in range(rows):
            distance = (registers[source, row] - centre) / width
            registers[out, row] = exp(-0.5 * distance * distance) if distance == distance else 0.0
    elif operation == CUT_OFF:
        least = numbers[step[AT]]
        for row in each(rows):
            registers[out, row] = where(registers[source, row] >= least, registers[source, row], 0.0)
    elif operation == DIVIDE:
        other = operands[first + 1]
        for row in each(rows):
            registers[out, row] = registers[source, row] / registers[other, row]
    elif operation == DOT:
        for row in each(rows):
            registers[out, row] = registers[source, row]
        for part in range(first + 1, end, 2):
            strength, value = operands[part], operands[part + 1]
            for row in each(rows):
                # The consequent of a rule that does not fire may be NaN or infinite, and must not count.
                share = registers[strength, row] * registers[value, row]
                registers[out, row] += where(registers[strength, row] > 0, share, 0.0)
    else:
        for row in range(rows):
            registers[out, row] = _reduce(operands, first, end, registers, row, numbers[step[AT]])


@python_or_compiled
def _reduce(
    operands: np.ndarray, first: int, end: int, registers: np.ndarray, row: int, side: float
) -> float:
    """The greatest (`side` 1) or least (-1) weighted average that strengths within their bounds allow.

    The operands are triples: lower strength, upper strength, value. This is Karnik and Mendel's iteration, in
    a form that needs no sorting. Rules whose value lies beyond the average so far take their upper strength,
    and the others their lower one. Once that no longer improves the average, it is exact.
    """
    best = nan
    while True:
        total = weight = np.float64(0)
        for part in range(first, end, 3):
            value = registers[operands[part + 2], row]
            strength = registers[operands[part if side * value < side * best else part + 1], row]
            if strength > 0:
                total += strength * value
                weight += strength
        average = total / weight
        if average != average or side * average <= side * best:
            return best
        best = average
