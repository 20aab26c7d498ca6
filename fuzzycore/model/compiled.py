"""A program run over a table by one compiled loop, which is the fast way once numba is loaded."""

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
    shown: np.ndarray,
    table: np.ndarray,
    columns: np.ndarray,
    usual: np.ndarray,
    room: np.ndarray,
    scratch: np.ndarray,
    scores: np.ndarray,
    firing: np.ndarray,
    covers: np.ndarray,
) -> int:
    """Fill `scores` (outputs, rows) and `covers` (rules,), and `firing` (rules, rows) unless it is empty.

    `shown` holds the registers of the outputs and then of the rules. `table` is (rows, columns), and
    `columns` says where each variable stands in it. Returns the first variable with an infinite value, or else
    FAR if any value lies outside its variable's row of `usual`, or else USUAL.
    """
    width, verdict = room.shape[1], USUAL
    for start in range(0, len(table), width):
        rows = width if start + width < len(table) else len(table) - start
        for variable in range(len(columns)):
            far, column, low, high = False, columns[variable], usual[variable, 0], usual[variable, 1]
            for row in range(rows):
                value = room[variable, row] = table[np.uint64(start + row), column]
                far |= (value < low) | (value > high)
            if far:
                verdict = FAR
                for row in range(rows):
                    if abs(room[variable, row]) == inf:
                        return variable
        run(program, room, scratch, rows)
        for at in range(len(scores) + (len(firing) if firing.size else 0)):
            into, register = scores[at] if at < len(scores) else firing[at - len(scores)], shown[at]
            for row in range(rows):
                into[np.uint64(start + row)] = room[register, row]
        for rule in range(len(covers)):
            register, covered = shown[len(scores) + rule], 0
            for row in range(rows):
                covered += room[register, row] >= 0.5
            covers[rule] += covered
    return verdict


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
    return cast(Any, _infer).compile((program, whole, table, whole, reals, reals, reals, reals, reals, whole))
