"""Membership, then firing, then combination, in float64. These steps define what a model means."""

import numpy as np

from fuzzycore.model.program import AVERAGES, EXPERT, OPERATION, SETS, Program
from fuzzycore.model.steps.averages import average_step
from fuzzycore.model.steps.dispatch import python_or_compiled
from fuzzycore.model.steps.expert import expert_step
from fuzzycore.model.steps.sets import set_step
from fuzzycore.model.steps.sums import sum_step


@python_or_compiled
def run(program: Program, room: np.ndarray, scratch: np.ndarray, rows: int) -> None:
    """Fill `room` (registers, rows) from its first registers, the variables."""
    _run(program, room, scratch, rows, program.averages, program.sets, program.expert)


@python_or_compiled
def _run(
    program: Program,
    room: np.ndarray,
    scratch: np.ndarray,
    rows: int,
    averages: bool | None,
    sets: bool | None,
    expert: bool | None,
) -> None:
    steps, operands, numbers = program.steps, program.operands, program.numbers
    for at in range(len(steps)):
        step, out = steps[at], len(room) - len(steps) + at
        if step[OPERATION] < AVERAGES:
            sum_step(step, operands, numbers, room, out, rows)
        elif step[OPERATION] < SETS:
            if averages is not None:
                average_step(step, operands, numbers, room, out, rows, expert)
        elif step[OPERATION] < EXPERT:
            if sets is not None:
                set_step(step, operands, numbers, program.samples, room, scratch, out, rows, expert)
        elif expert is not None:
            expert_step(step, operands, numbers, room, out, rows)


def softmax(scores: np.ndarray) -> np.ndarray:
    """Probabilities from scores, both as (classes, rows)."""
    shares = np.exp(scores - scores.max(axis=0))
    shares /= shares.sum(axis=0)
    return shares
