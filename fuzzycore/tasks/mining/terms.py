"""The terms of a numeric variable in mined rules, with peaks at evenly spaced quantiles."""

from dataclasses import replace

import numpy as np

from fuzzycore.data.column_values import ColumnValues
from fuzzycore.data.partitions import rounding_steps, terms_at
from fuzzycore.data.round_limits import round_peaks
from fuzzycore.data.wording import NAMES_OF_ZERO
from fuzzycore.encoding.layout import INITIAL
from fuzzycore.encoding.peak_bounds import distribution
from fuzzycore.errors import InputError
from fuzzycore.model.rounding import round_to
from fuzzycore.model.variable import Variable

_SAMPLE = 5000


def peak_ranges(known: np.ndarray, wanted: int) -> np.ndarray:
    """Each peak's initial, least and greatest value, for `wanted` terms or as many as the values can tell apart."""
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
    exact = peak_ranges(known, len(names) or wanted)[:, INITIAL].tolist()
    if len(set(names)) < len(names):
        raise InputError(f"The terms of {variable.name!r} need names that differ, not {list(names)}.")
    if len(exact) < len(names):
        raise InputError(f"The column {variable.name!r} has too few different values for {len(names)} terms.")
    if not exact:
        return variable
    span = float(known.min()), float(known.max())
    peaks = [round_to(peak, step, span) for peak, step in zip(exact, rounding_steps(exact, 0.1), strict=True)]
    if names and names[0].casefold() in NAMES_OF_ZERO and span[0] == 0:
        peaks[0] = 0.0
    peaks = round_peaks(peaks, ColumnValues(variable, sample := known[:_SAMPLE], np.ones(len(sample))), 0.05)
    return replace(variable, terms=terms_at(variable, peaks, names), span=span, fills_gaps=False)
