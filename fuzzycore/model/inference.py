"""Fuzzy inference in float64: membership degrees, firing strengths, aggregation and defuzzification.

These steps define what a model means. The code exports are tested against them.
"""

import numpy as np

from fuzzycore.model.program import AVERAGES, EXPERT, OPERATION, SETS, Program
from fuzzycore.model.steps.averages import average_step
from fuzzycore.model.steps.defuzzification import defuzzification_step
from fuzzycore.model.steps.dispatch import python_or_compiled
from fuzzycore.model.steps.expert import expert_step
from fuzzycore.model.steps.sums import sum_step


@python_or_compiled
def run(program: Program, registers: np.ndarray, scratch: np.ndarray, rows: int) -> None:
    """Carry out a program's steps on a block of rows. Python and numba code can both call this.

    Compiled, it allocates nothing.

    Parameters
    ----------
    program : Program
        The steps, as in `plan.program`.
    registers : ndarray of shape (n_registers, block_size)
        The first array of `plan.room()`. Put the values of `model.variables` into its first rows. The call
        fills the others, and `plan.outputs` says which of them hold the scores.
    scratch : ndarray
        The second array of `plan.room()`, in which fuzzy sets are aggregated.
    rows : int
        How many columns of `registers` are in use: one for each row of data.
    """
    _run(program, registers, scratch, rows, program.averages, program.sets, program.expert)


@python_or_compiled
def _run(
    program: Program,
    registers: np.ndarray,
    scratch: np.ndarray,
    rows: int,
    averages: bool | None,
    sets: bool | None,
    expert: bool | None,
) -> None:
    """The tiers are arguments of their own, because numba drops a branch only if it tests an argument for None."""
    steps, operands, numbers = program.steps, program.operands, program.numbers
    for at in range(len(steps)):
        step, out = steps[at], len(registers) - len(steps) + at
        if step[OPERATION] < AVERAGES:
            sum_step(step, operands, numbers, registers, out, rows)
        elif step[OPERATION] < SETS:
            if averages is not None:
                average_step(step, operands, numbers, registers, out, rows, expert)
        elif step[OPERATION] < EXPERT:
            if sets is not None:
                defuzzification_step(
                    step, operands, numbers, program.samples, registers, scratch, out, rows, expert
                )
        elif expert is not None:
            expert_step(step, operands, numbers, registers, out, rows)


def softmax(scores: np.ndarray) -> np.ndarray:
    """Probabilities from scores, both as (classes, rows)."""
    shares = np.exp(scores - scores.max(axis=0))
    shares /= shares.sum(axis=0)
    return shares
