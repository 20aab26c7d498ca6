"""Membership, then firing, then combination, in float64. These steps define what a model means."""

from collections.abc import Callable
from functools import cache
from math import inf
from typing import Any, cast

import numpy as np
from numba import boolean, float64, int64, types

from fuzzycore.compilation import exact, exact_entry
from fuzzycore.model.program import AVERAGES, EXPERT, OPERATION, SETS, Program
from fuzzycore.model.steps.averages import average_step
from fuzzycore.model.steps.expert import expert_step
from fuzzycore.model.steps.sets import set_step
from fuzzycore.model.steps.sums import sum_step


@exact
def run(program: Program, room: np.ndarray, scratch: np.ndarray, rows: int) -> None:
    """Fill `room` (registers, rows) from its first registers, the variables. For compiled callers only."""
    _run(program, room, scratch, rows, program.averages, program.sets, program.expert)


@exact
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


@exact_entry
def _infer(
    program: Program,
    shown: np.ndarray,
    table: np.ndarray,
    columns: np.ndarray,
    room: np.ndarray,
    scratch: np.ndarray,
    scores: np.ndarray,
    firing: np.ndarray,
    covers: np.ndarray,
) -> int:
    """Fill `scores` (outputs, rows) and `covers` (rules,), and `firing` (rules, rows) unless it is empty.

    `shown` holds the registers of the outputs and then of the rules. `table` is (rows, columns), and
    `columns` says where each variable stands in it. Returns the first variable with an infinite value, or -1.
    """
    width = room.shape[1]
    for start in range(0, len(table), width):
        rows = width if start + width < len(table) else len(table) - start
        for variable in range(len(columns)):
            infinite, column = False, columns[variable]
            for row in range(rows):
                value = room[variable, row] = table[np.uint64(start + row), column]
                infinite |= abs(value) == inf
            if infinite:
                return variable
        _run(program, room, scratch, rows, program.averages, program.sets, program.expert)
        for at in range(len(scores) + (len(firing) if firing.size else 0)):
            into, register = scores[at] if at < len(scores) else firing[at - len(scores)], shown[at]
            for row in range(rows):
                into[np.uint64(start + row)] = room[register, row]
        for rule in range(len(covers)):
            register, covered = shown[len(scores) + rule], 0
            for row in range(rows):
                covered += room[register, row] >= 0.5
            covers[rule] += covered
    return -1


@cache
def inference_kernel(
    averages: bool | None = None, sets: bool | None = None, expert: bool | None = None
) -> Callable[..., int]:
    """`_infer` for these tiers, under one signature for tables of any layout, read-only or not."""
    whole, real = int64[::1], float64[::1]
    wholes, reals = int64[:, ::1], float64[:, ::1]
    tiers = (boolean if tier else types.none for tier in (averages, sets, expert))
    program = types.NamedTuple((wholes, whole, real, reals, *tiers), Program)
    table = types.Array(float64, 2, "A", readonly=True)
    return cast(Any, _infer).compile((program, whole, table, whole, reals, reals, reals, reals, whole))


def softmax(scores: np.ndarray) -> np.ndarray:
    """Probabilities from scores, both as (classes, rows)."""
    shares = np.exp(scores - scores.max(axis=0))
    shares /= shares.sum(axis=0)
    return shares
