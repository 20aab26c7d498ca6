"""The t-norms and s-norms, which serve as AND, OR, implication and aggregation.

The code exports trace these formulas too (`fuzzycore.io.exports.tracing`), so choices are made with `where`.
"""

import numpy as np

from fuzzycore.model.steps.dispatch import each, python_or_compiled, where

NORMS = (
    *("minimum", "maximum", "product", "sum", "probabilistic sum"),
    *("bounded difference", "bounded sum", "einstein product", "einstein sum"),
    *("hamacher product", "hamacher sum", "drastic product", "drastic sum"),
    *("nilpotent minimum", "nilpotent maximum"),
)
MINIMUM, MAXIMUM, PRODUCT, SUM, PROBABILISTIC_SUM = range(5)
BOUNDED_DIFFERENCE, BOUNDED_SUM, EINSTEIN_PRODUCT, EINSTEIN_SUM = range(5, 9)
HAMACHER_PRODUCT, HAMACHER_SUM, DRASTIC_PRODUCT, DRASTIC_SUM = range(9, 13)
NILPOTENT_MINIMUM, NILPOTENT_MAXIMUM = range(13, 15)
# The norms from this one on are compiled only with the last tier of steps.
RARE_NORMS = BOUNDED_DIFFERENCE


@python_or_compiled
def join(norm: int, into: np.ndarray, other: np.ndarray, start: int, end: int, expert: bool | None) -> None:
    """Replace `into[start:end]` by the norm of it and `other[start:end]`. `norm` is a position in NORMS."""
    # The indices are unsigned, because numba's check for negative ones would stop the loop from vectorising.
    span = each(np.uint64(start), np.uint64(end))
    if norm == MINIMUM:
        for at in span:
            into[at] = where(into[at] < other[at], into[at], other[at])
    elif norm == MAXIMUM:
        for at in span:
            into[at] = where(into[at] > other[at], into[at], other[at])
    elif norm == PRODUCT:
        for at in span:
            into[at] *= other[at]
    elif norm == SUM:
        for at in span:
            into[at] += other[at]
    elif norm == PROBABILISTIC_SUM:
        for at in span:
            into[at] += other[at] - into[at] * other[at]
    elif expert is not None:
        _join_by_rare_norm(norm, into, other, start, end)


@python_or_compiled
def _join_by_rare_norm(norm: int, into: np.ndarray, other: np.ndarray, start: int, end: int) -> None:
    span = each(np.uint64(start), np.uint64(end))
    if norm == EINSTEIN_PRODUCT:
        for at in span:
            a, b = into[at], other[at]
            into[at] = a * b / (2 - (a + b - a * b))
    elif norm == EINSTEIN_SUM:
        for at in span:
            a, b = into[at], other[at]
            into[at] = (a + b) / (1 + a * b)
    elif norm == HAMACHER_PRODUCT:
        for at in span:
            a, b = into[at], other[at]
            into[at] = where(a + b > 0, a * b / (a + b - a * b), 0.0)
    elif norm == HAMACHER_SUM:
        for at in span:
            a, b = into[at], other[at]
            into[at] = where(a * b < 1, 1 - (1 - a) * (1 - b) / (1 - a * b), 1.0)
    else:
        for at in span:
            a, b = into[at], other[at]
            low, high = where(a < b, a, b), where(a < b, b, a)
            if norm == BOUNDED_DIFFERENCE:
                into[at] = where(a + b > 1, a + b - 1, 0.0)
            elif norm == BOUNDED_SUM:
                into[at] = where(a + b < 1, a + b, 1.0)
            elif norm == DRASTIC_PRODUCT:
                into[at] = where(high == 1, low, 0.0)
            elif norm == DRASTIC_SUM:
                into[at] = where(low == 0, high, 1.0)
            elif norm == NILPOTENT_MINIMUM:
                into[at] = where(a + b > 1, low, 0.0)
            else:
                into[at] = where(a + b < 1, high, 1.0)
