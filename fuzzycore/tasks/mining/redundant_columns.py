"""Columns that restate each other, such as one temperature in two units. A rule between them is trivial."""

from collections.abc import Sequence

import numpy as np

from fuzzycore.model.variable import Variable
from fuzzycore.tasks.mining.records import Records

_LEAST_CORRELATION = 0.9995
_SAMPLE = 500
_BLOCK = 1000


def equivalent_columns(
    records: Records, variables: Sequence[Variable], rows: np.ndarray
) -> list[tuple[str, str]]:
    """Pairs of a column and a later one whose ranks on these rows are almost perfectly correlated with it.

    All pairs are screened on a sample, and those that pass are checked on all the rows.
    """
    sample = np.array([_standardised(each, records.values(each)[rows[:_SAMPLE]]) for each in variables])
    found: dict[str, str] = {}
    for begin in range(0, len(sample), _BLOCK):
        alike = np.abs(sample[begin : begin + _BLOCK] @ sample[: begin + _BLOCK].T) > _LEAST_CORRELATION
        for later, earlier in np.argwhere(np.tril(alike, begin - 1)).tolist():
            first, second = variables[earlier], variables[begin + later]
            if first.column != second.column and second.column not in found:
                one, other = (_standardised(each, records.values(each)[rows]) for each in (first, second))
                if abs(one @ other) > _LEAST_CORRELATION:
                    found[second.column] = found.get(first.column, first.column)
    return [(first, second) for second, first in found.items()]


def _standardised(variable: Variable, values: np.ndarray) -> np.ndarray:
    """Ranks with mean 0 and length 1. Categories rank by where they first occur, so their names do not matter."""
    _, firsts, ranks = np.unique(values, return_index=True, return_inverse=True)
    if variable.is_category:
        ranks = firsts.argsort().argsort()[ranks]
    centred = ranks - ranks.mean()
    return centred / (np.linalg.norm(centred) or 1)
