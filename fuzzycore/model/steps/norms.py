"""T-norms and s-norms, which join conditions, cut conclusions and aggregate them."""

import numpy as np

from fuzzycore.model.steps.dispatch import each, python_or_compiled, where

NORMS = (
    *("minimum", "maximum", "product", "sum", "probabilistic sum"),
    *("bounded difference", "bounded sum", "einstein product", "einstein sum"),
    *("hamacher product", "hamacher sum", "drastic product", "drastic sum"),
    *("nilpotent minimum", "nilpotent maximum"),
)
RARE_NORMS = NORMS.index("bounded difference")


@python_or_compiled
def join(norm: int, into: np.ndarray, other: np.ndarray, start: int, end: int, expert: bool | None) -> None:
    """Replace `into` by the norm of it and `other`, from `start` to `end`."""
    # Unsigned, or the check for negative indices stops vectorising.
    span = each(np.uint64(start), np.uint64(end))
    if norm == 0:
        for at in span:
            into[at] = where(into[at] < other[at], into[at], other[at])
    elif norm == 1:
        for at in span:
            into[at] = where(into[at] > other[at], into[at], other[at])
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


@python_or_compiled
def _join_rarely(norm: int, into: np.ndarray, other: np.ndarray, start: int, end: int) -> None:
    span = each(np.uint64(start), np.uint64(end))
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
            into[at] = where(a + b > 0, a * b / (a + b - a * b), 0.0)
    elif norm == 10:
        for at in span:
            a, b = into[at], other[at]
            into[at] = where(a * b < 1, 1 - (1 - a) * (1 - b) / (1 - a * b), 1.0)
    else:
        for at in span:
            a, b = into[at], other[at]
            low, high = where(a < b, a, b), where(a < b, b, a)
            if norm == 5:
                into[at] = where(a + b > 1, a + b - 1, 0.0)
            elif norm == 6:
                into[at] = where(a + b < 1, a + b, 1.0)
            elif norm == 11:
                into[at] = where(high == 1, low, 0.0)
            elif norm == 12:
                into[at] = where(low == 0, high, 1.0)
            elif norm == 13:
                into[at] = where(a + b > 1, low, 0.0)
            else:
                into[at] = where(a + b < 1, high, 1.0)
