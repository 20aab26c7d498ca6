"""Run a program over a table with NumPy. A small job is done this way before numba would even have loaded."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from math import inf

import numpy as np

from fuzzycore.model import program as p
from fuzzycore.model.inference import run

ROWS = 4096  # in a block

# Rough seconds for one row and one operand. Costs are estimated and not timed, so that equal commands always take
# the same way and give the same last digits.
_BY_NUMPY, _BY_PYTHON = 4e-9, 1e-6
_COSTS = dict.fromkeys((p.GAUSSIAN, p.REDUCE, p.POINTS, p.HOLD), _BY_PYTHON)
# Python's math module raises errors where a formula must give NaN, so formulas always run compiled.
_COSTS[p.FUNCTION] = inf
_COSTS[p.DEFUZZIFY] = 10 * _BY_PYTHON
_COSTS |= dict.fromkeys((p.CURVE, p.INVERSE, p.HEDGE), 10 * _BY_NUMPY)
_FIXED_ROWS = 1000  # a call of NumPy costs as much as this many rows

_is_allowed = ContextVar("is_allowed", default=False)
_seconds_left = 0.7  # about what it should_run to import numba and load a kernel


@contextmanager
def numpy_first() -> Iterator[None]:
    """While the block runs, infer with NumPy until that has cost about as much time as loading numba would.

    Outside such a block, as in every search, inference always runs compiled.
    """
    token = _is_allowed.set(True)
    try:
        yield
    finally:
        _is_allowed.reset(token)


def should_run(program: p.Program, rows: int) -> bool:
    """Whether NumPy is to run the program on this many rows. If so, their cost is taken from the time left."""
    global _seconds_left
    if not _is_allowed.get() or "fuzzycore.model.compiled" in sys.modules:
        return False
    seconds = 0.0
    for operation, variant, _, count, _ in program.steps.tolist():
        seconds += (_COSTS.get(operation, _BY_NUMPY) * (rows or 1) + _BY_NUMPY * _FIXED_ROWS) * (count or 1)
        if operation == p.DEFUZZIFY and variant:  # all but the centroid look at one sample after another
            seconds += _BY_PYTHON * rows * program.samples.shape[1]
    if seconds > _seconds_left:
        return False
    _seconds_left -= seconds
    return True


@np.errstate(all="ignore")
def infer(
    program: p.Program,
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
    """Takes and returns the same as the compiled loop, `compiled._infer`."""
    status = p.USUAL
    for start in range(0, len(table), registers.shape[1]):
        block = table[start : start + registers.shape[1], columns].T
        if (infinite := np.isinf(block).any(axis=1)).any():
            return int(infinite.argmax())
        rows = block.shape[1]
        status = p.FAR if ((block < usual[:, :1]) | (block > usual[:, 1:])).any() else status
        registers[: len(columns), :rows] = block
        run(program, registers, scratch, rows)
        scores[:, start : start + rows], fired = np.split(registers[results, :rows], [len(scores)])
        covers += np.count_nonzero(fired >= 0.5, axis=1)
        if firing.size:
            firing[:, start : start + rows] = fired
    return status
