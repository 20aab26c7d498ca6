"""The terms that a numeric variable is divided into, and their names, given where the terms peak."""

from collections.abc import Sequence
from itertools import pairwise
from math import inf, log, sqrt
from typing import Literal

import numpy as np

from fuzzycore.model.rounding import round_to
from fuzzycore.model.term import Term
from fuzzycore.model.variable import TERM_NAMES, Variable, partition

# A "partition" is triangles with a shoulder at each end. The other shapes are symmetric at the ends too.
Shape = Literal["partition", "triangle", "gaussian"]
_WIDTH_AT_HALF_HEIGHT = sqrt(8 * log(2))  # of a Gaussian, in standard deviations
_SIZES = ((), ("",), (" small", " large"), (" small", " medium", " large"))


def term_names(variable: Variable, count: int) -> tuple[str, ...]:
    """The usual words from low to high, or numbered levels where there are too many terms for those."""
    return (
        variable.term_names(count) if count in TERM_NAMES else tuple(f"level {at + 1}" for at in range(count))
    )


def signed_names(below: int, above: int) -> tuple[str, ...]:
    """Words such as "negative large", "zero" and "positive small", for up to three terms on each side of zero."""
    negative = (f"negative{size}" for size in reversed(_SIZES[below]))
    return (*negative, "zero", *(f"positive{size}" for size in _SIZES[above]))


def rounding_steps(peaks: Sequence[float], share: float) -> list[float]:
    """For each of some rising peaks, this share of the way to its nearer neighbour."""
    distances = [inf, *(b - a for a, b in pairwise(peaks)), inf]
    return [share * min(pair) for pair in pairwise(distances)]


def terms_at(variable: Variable, peaks: Sequence[float], names: tuple[str, ...] = ()) -> tuple[Term, ...]:
    """The partition with these rising peaks. Without `names` its terms get the usual ones."""
    return partition(list(peaks), names or term_names(variable, len(peaks)))


def symmetric_triangle(name: str, centre: float, half_width: float, step: float) -> Term:
    """Its corners are rounded to `step`."""
    return Term(name, "triangle", tuple(round_to(centre + side * half_width, step) for side in (-1, 0, 1)))


def even_terms(variable: Variable, count: int, shape: Shape, step: float) -> tuple[Term, ...]:
    """Terms whose peaks divide the variable's range evenly, rounded to `step`. Neighbours cross at one half."""
    low, high = variable.span or (0.0, 1.0)
    spacing, peaks = (
        (high - low) / (count - 1),
        (low + np.arange(count) * (high - low) / (count - 1)).tolist(),
    )
    if shape == "partition":
        return terms_at(variable, [round_to(peak, step) for peak in peaks])
    named = zip(term_names(variable, count), peaks, strict=True)
    if shape == "triangle":
        return tuple(symmetric_triangle(name, peak, spacing, step) for name, peak in named)
    width = round_to(spacing / _WIDTH_AT_HALF_HEIGHT, step)
    return tuple(Term(name, shape, (round_to(peak, step), width)) for name, peak in named)
