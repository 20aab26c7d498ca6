"""A program run over a table by NumPy. For a small job that is done before numba would have loaded."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from math import inf

import numpy as np

from fuzzycore.model import program as p
from fuzzycore.model.inference import run

ROWS = 4096  # at a time

# Rough seconds for one row and one operand. They are counted, not timed, so that equal commands run alike.
_BY_NUMPY, _BY_PYTHON = 4e-9, 1e-6
_COSTS = dict.fromkeys((p.GAUSSIAN, p.REDUCE, p.CURVE, p.POINTS, p.HEDGE, p.HOLD), _BY_PYTHON)
# Python's math raises errors where a formula must give a gap.
_COSTS |= {p.DEFUZZIFY: 10 * _BY_PYTHON, p.INVERSE: inf, p.FUNCTION: inf}
_FIXED_ROWS = 1000  # a call of NumPy costs as much as this many rows

_is_allowed = ContextVar("is_allowed", default=False)
_seconds_left = 0.7  # about what it takes to import numba and load a kernel


@contextmanager
def numpy_first() -> Iterator[None]:
    """Run without numba until that has cost about as much as loading it. Searches never do."""
    token = _is_allowed.set(True)
    try:
        yield
    finally:
        _is_allowed.reset(token)


def takes(program: p.Program, rows: int) -> bool:
    """Whether these rows are to run here. If so, their cost is booked."""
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
    """The same call as that of `compiled.inference_kernel`."""
    verdict = p.USUAL
    for start in range(0, len(table), room.shape[1]):
        block = table[start : start + room.shape[1], columns].T
        if (infinite := np.isinf(block).any(axis=1)).any():
            return int(infinite.argmax())
        rows = block.shape[1]
        verdict = p.FAR if ((block < usual[:, :1]) | (block > usual[:, 1:])).any() else verdict
        room[: len(columns), :rows] = block
        run(program, room, scratch, rows)
        scores[:, start : start + rows], fired = np.split(room[shown, :rows], [len(scores)])
        covers += np.count_nonzero(fired >= 0.5, axis=1)
        if firing.size:
            firing[:, start : start + rows] = fired
    return verdict
