"""Run a program over a table in one compiled loop. This is the fast way, once numba has been loaded."""

from collections.abc import Callable
from functools import cache
from math import inf
from typing import Any, cast

import numpy as np
from numba import boolean, float64, int64, types

from fuzzycore.compilation import exact_entry
from fuzzycore.model.inference import run
from fuzzycore.model.program import FAR, USUAL, Program


@exact_entry
def _infer(
    program: Program,
    results: np.ndarray,
    table: np.ndarray,
    columns: np.ndarray,
    usual: np.ndarray,
    registers: np.ndarray,
    scratch: np.ndarray,
    scores: np.ndarray,
    firing: np.ndarray,
    covers: np.ndarray,
) -> int:
    """Fill `scores` (outputs, rows) and `covers` (rules,), and `firing` (rules, rows) unless it is empty.

    `results` lists the registers of the scores and then of the rules' firing strengths. `table` is (rows,
    columns), and `columns` gives each variable's position in it. `usual` has each variable's usual range.

    Returns the position of the first variable with an infinite value. If there is none, returns FAR if any
    value lies outside its usual range, and otherwise USUAL.
    """
    width, status = registers.shape[1], USUAL
    for start in range(0, len(table), width):
        rows = width if start + width < len(table) else len(table) - start
        for variable in range(len(columns)):
            far, column, low, high = False, columns[variable], usual[variable, 0], usual[variable, 1]
            for row in range(rows):
                value = registers[variable, row] = table[np.uint64(start + row), column]
                far |= (value < low) | (value > high)
            if far:
                status = FAR
                for row in range(rows):
                    if abs(registers[variable, row]) == inf:
                        return variable
        run(program, registers, scratch, rows)
        for at in range(len(scores) + (len(firing) if firing.size else 0)):
            into, register = scores[at] if at < len(scores) else firing[at - len(scores)], results[at]
            for row in range(rows):
                into[np.uint64(start + row)] = registers[register, row]
        for rule in range(len(covers)):
            register, covered = results[len(scores) + rule], 0
            for row in range(rows):
                covered += registers[register, row] >= 0.5
            covers[rule] += covered
    return status


@cache
def inference_kernel(
    averages: bool | None = None, sets: bool | None = None, expert: bool | None = None
) -> Callable[..., int]:
    """`_infer` compiled for these tiers of steps. One signature serves tables of any layout, read-only or not."""
    whole, real = int64[::1], float64[::1]
    wholes, reals = int64[:, ::1], float64[:, ::1]
    tiers = (boolean if tier else types.none for tier in (averages, sets, expert))
    program = types.NamedTuple((wholes, whole, real, reals, *tiers), Program)
    table = types.Array(float64, 2, "A", readonly=True)
    return cast(Any, _infer).compile((program, whole, table, whole, reals, reals, reals, reals, reals, whole))
