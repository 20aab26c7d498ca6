"""Warn of target leakage: columns from which the target follows almost exactly.

If the target follows from a column, it hardly changes between neighbouring rows once they are sorted by that
column. This one test finds copies, recodings and smooth functions, monotone or not.
"""

from collections.abc import Sequence

import numpy as np
import polars as pl

from fuzzycore.data.columns.cells import listed, with_safe_name
from fuzzycore.data.columns.lags import lag_of
from fuzzycore.data.columns.values import variable_values
from fuzzycore.model.notes import log
from fuzzycore.model.variable import Variable

_SAMPLE = 2000
# The most change between neighbouring rows that a leak leaves, as a share of that in random order.
_LABELS_LEFT = 0.025
_NUMBERS_LEFT = 0.002
# If random order would give fewer changes of label than this, a clean split may be luck.
_EVIDENCE = 12


def point_out_leaks(
    variables: Sequence[Variable], frame: pl.DataFrame, target: pl.Series, classify: bool
) -> None:
    """Log the columns from which the target can be read off. `target` has a value for each row."""
    # The random order also keeps a table that is sorted by its target from looking like a leak.
    rows = np.random.default_rng(0).choice(len(target), min(len(target), _SAMPLE), replace=False)
    some = with_safe_name(target).gather(rows)
    known = (some.fill_nan(None) if some.dtype.is_float() else some).is_not_null()
    rows, some = rows[known.to_numpy()], some.filter(known)
    if len(rows) < 2 * _EVIDENCE:
        return
    is_number = some.dtype.is_numeric()
    ranks = (some if is_number else some.cast(pl.String)).rank().to_numpy()
    sampled, leaks = frame[rows], {}
    for variable in variables:
        if lag_of(variable.column)[1]:
            continue
        values = np.nan_to_num(variable_values(variable, sampled), nan=np.inf)
        follows = _labels_follow if classify else _numbers_follow
        # A column of bands that were cut from the target leaks too. There the column follows from the target.
        if follows(ranks, values, variable.is_category) or (is_number and _is_banded(values, ranks)):
            leaks[variable.column] = True
    if leaks:
        log.warning(
            "%s %s the target %r away almost exactly. Exclude what is not known when a prediction is needed.",
            listed(list(leaks)),
            "gives" if len(leaks) == 1 else "each give",
            target.name,
        )


def _neighbours(values: np.ndarray, by: np.ndarray, equal_only: bool) -> tuple[np.ndarray, np.ndarray]:
    """The values of each two rows that are neighbours in the order of `by`. Categories pair only with equal ones."""
    order = np.argsort(by, kind="stable")
    before, after = order[:-1], order[1:]
    if equal_only:
        same = by[before] == by[after]
        before, after = before[same], after[same]
    return values[before], values[after]


def _labels_follow(labels: np.ndarray, by: np.ndarray, equal_only: bool) -> bool:
    before, after = _neighbours(labels, by, equal_only)
    by_chance = np.mean(labels[1:] != labels[:-1]) * len(before)
    unavoidable = 0 if equal_only else len(np.unique(labels)) - 1
    changes = np.count_nonzero(before != after) - unavoidable
    enough = by_chance - unavoidable >= _EVIDENCE and len(before) * 2 > len(labels)
    return bool(enough and changes <= _LABELS_LEFT * (by_chance - unavoidable))


def _numbers_follow(ranks: np.ndarray, by: np.ndarray, equal_only: bool) -> bool:
    before, after = _neighbours(ranks, by, equal_only)
    unavoidable = 0 if equal_only else np.square(np.diff(np.sort(ranks))).sum()
    left = np.square(after - before).sum() - unavoidable
    return bool(len(before) * 2 > len(ranks) and left < _NUMBERS_LEFT * 2 * ranks.var() * len(before))


def _is_banded(values: np.ndarray, ranks: np.ndarray) -> bool:
    return len(np.unique(values)) <= 20 and _labels_follow(values, ranks, False)
