"""The terms that mined rules give a number."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from fuzzycore.encoding.layout import INITIAL
from fuzzycore.encoding.peak_bounds import distribution
from fuzzycore.errors import InputError
from fuzzycore.model.rounding import round_to
from fuzzycore.model.variable import Variable, partition

_SAMPLE = 5000


def peak_boxes(known: np.ndarray, wanted: int) -> np.ndarray:
    """Each peak's home, least and greatest value: for `wanted` terms, or as many as the values can tell apart."""
    sample = known[:_SAMPLE] if len(known) > _SAMPLE and np.ptp(known[:_SAMPLE]) else known
    if not len(sample) or not np.ptp(sample):
        return np.empty((0, 3))
    spread = distribution(sample, np.ones(len(sample)))
    ranges = spread.peak_ranges
    counts = range(min(wanted, len(spread.values)), 1, -1)
    count = next(count for count in counts if (np.diff(ranges[count, :count, INITIAL]) > 0).all())
    return ranges[count, :count]


def with_terms(variable: Variable, values: np.ndarray, wanted: int, names: tuple[str, ...] = ()) -> Variable:
    """The variable with peaks at quantiles of the shuffled `values`, or with no terms if they are all equal."""
    known = values[~np.isnan(values)]
    exact = peak_boxes(known, len(names) or wanted)[:, INITIAL].tolist()
    if len(set(names)) < len(names):
        raise InputError(f"The terms of {variable.name!r} need names that differ, not {list(names)}.")
    if len(exact) < len(names):
        raise InputError(f"The column {variable.name!r} has too few different values for {len(names)} terms.")
    if not exact:
        return variable
    span = float(known.min()), float(known.max())
    distances = pairwise([np.inf, *np.diff(exact).tolist(), np.inf])
    peaks = [round_to(peak, min(pair) / 10, span) for peak, pair in zip(exact, distances, strict=True)]
    terms = partition(peaks, names or variable.term_names(len(peaks)))
    return replace(variable, terms=terms, span=span, fills_gaps=False)
