"""Where the seven peaks of a controller's input may stand.

A signed input has its middle peak at 0 and three on each side, on a logarithmic scale, since small errors matter as
much as large ones. Any other input has its peaks anywhere in its range. A genome holds a peak as a rank from 0 to 1.
"""

from collections.abc import Iterable

import numpy as np

from fuzzycore.encoding.layout import HIGH, KNOTS, LOW, MAX_TERMS, SPACING

ZERO, LAST = MAX_TERMS // 2, MAX_TERMS - 1  # the indices of the middle and the last peak
# In powers of ten: the innermost signed peak as a share of the input's range, how far outwards each peak may move,
# and the least distance between two.
INNERMOST, DECADES, LEAST_DECADES = -2.7, 3.0, 0.04
LEAST_SHARE = (
    0.005  # the least distance between the peaks of an input that is not signed, as a share of its range
)
_ALL_DECADES = DECADES + (ZERO - 1) * LEAST_DECADES


def knots_of(least: float, most: float) -> np.ndarray:
    """The values of an input with this range at evenly spaced ranks."""
    if least != -most:
        return np.linspace(least, most, KNOTS)
    sizes = most * np.logspace(INNERMOST, INNERMOST + _ALL_DECADES, KNOTS // 2)
    return np.r_[-sizes[::-1], 0, sizes]


def peak_bounds_of(is_signed: bool) -> np.ndarray:
    """(peaks, 4): the bounds on the ranks of an input's peaks, with the columns that `layout` names."""
    bounds = np.zeros((MAX_TERMS, 4))
    if is_signed:
        innermost = 0.5 + 1 / (KNOTS - 1)
        decade = (1 - innermost) / _ALL_DECADES
        low = innermost + decade * LEAST_DECADES * np.arange(ZERO)
        high = low + decade * DECADES
        bounds[:, LOW], bounds[:, HIGH] = np.r_[1 - high[::-1], 0.5, low], np.r_[1 - low[::-1], 0.5, high]
        bounds[:, SPACING] = decade * LEAST_DECADES * np.arange(MAX_TERMS)
    else:
        bounds[:, LOW] = bounds[:, SPACING] = LEAST_SHARE * np.arange(MAX_TERMS)
        bounds[:, HIGH] = bounds[:, LOW] + 1 - LEAST_SHARE * LAST
    return bounds


def needed_peaks(runs: Iterable[tuple[int, int]]) -> set[int]:
    """The peaks at which the membership in these runs of terms starts or stops changing."""
    needed = set[int]()
    for first, last in runs:
        needed.update((first - 1, first) if first else (), (last, last + 1) if last < LAST else ())
    return needed
