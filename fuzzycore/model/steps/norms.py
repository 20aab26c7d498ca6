"""T-norms and s-norms, which join conditions, cut conclusions and aggregate them."""

import numpy as np
from numba import uint64

from fuzzycore.compilation import exact

NORMS = (
    *("minimum", "maximum", "product", "sum", "probabilistic sum"),
    *("bounded difference", "bounded sum", "einstein product", "einstein sum"),
    *("hamacher product", "hamacher sum", "drastic product", "drastic sum"),
    *("nilpotent minimum", "nilpotent maximum"),
)
RARE_NORMS = NORMS.index("bounded difference")


@exact
def join(norm: int, into: np.ndarray, other: np.ndarray, start: int, end: int, expert: bool | None) -> None:
    """Replace `into` by the norm of it and `other`, from `start` to `end`."""
    span = range(uint64(start), uint64(end))  # unsigned, or the check for negative indices stops vectorising
    if norm == 0:
        for at in span:
            into[at] = into[at] if into[at] < other[at] else other[at]
    elif norm == 1:
        for at in span:
            into[at] = into[at] if into[at] > other[at] else other[at]
    elif norm == 2:
        for at in span:
            into[at] *= other[at]
    elif norm == 3:
        for at in span:
            into[at] += other[at]
    elif norm == 4:
        for at in span:
            into[at] += other[at] - into[at] * other[at]
    elif expert is not None:
        _join_rarely(norm, into, other, start, end)


@exact
def _join_rarely(norm: int, into: np.ndarray, other: np.ndarray, start: int, end: int) -> None:
    span = range(uint64(start), uint64(end))
    if norm == 7:
        for at in span:
            a, b = into[at], other[at]
            into[at] = a * b / (2 - (a + b - a * b))
    elif norm == 8:
        for at in span:
            a, b = into[at], other[at]
            into[at] = (a + b) / (1 + a * b)
    elif norm == 9:
        for at in span:
            a, b = into[at], other[at]
            into[at] = a * b / (a + b - a * b) if a + b > 0 else 0.0
    elif norm == 10:
        for at in span:
            a, b = into[at], other[at]
            into[at] = 1 - (1 - a) * (1 - b) / (1 - a * b) if a * b < 1 else 1.0
    else:
        for at in span:
            a, b = into[at], other[at]
            low, high = (a, b) if a < b else (b, a)
            if norm == 5:
                into[at] = a + b - 1 if a + b > 1 else 0.0
            elif norm == 6:
                into[at] = a + b if a + b < 1 else 1.0
            elif norm == 11:
                into[at] = low if high == 1 else 0.0
            elif norm == 12:
                into[at] = high if low == 0 else 1.0
            elif norm == 13:
                into[at] = low if a + b > 1 else 0.0
            else:
                into[at] = high if a + b < 1 else 1.0
