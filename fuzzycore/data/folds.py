"""Assign rows to folds for cross-validation: stratified, by group, or in time order.

Each function gives every row its fold, or NEVER_HELD_OUT. With `folds=1`, a fifth of the rows is held out
once.
"""

import numpy as np
import polars as pl

from fuzzycore.data.columns.cells import is_text, with_safe_name
from fuzzycore.errors import InputError

NEVER_HELD_OUT = -1
# From this many rows on, a fifth of them gives a steady estimate, and the search can do without it.
# The default kinds of model are quick enough to cross-validate for longer, which gives a steadier pick.
_ENOUGH_TO_HOLD_OUT, _ENOUGH_FOR_DEFAULT_KINDS = 3000, 10_000
_PARTS = 5
# A standard error compares this many blocks of the validated rows.
BLOCKS = 20


def default_folds(rows: int, is_default_kind: bool) -> int:
    return 1 if rows >= (_ENOUGH_FOR_DEFAULT_KINDS if is_default_kind else _ENOUGH_TO_HOLD_OUT) else _PARTS


def ranks(frame: pl.DataFrame, name: str) -> np.ndarray:
    """The dense rank of each value in a column. Equal values share a rank."""
    if frame[name].has_nulls():
        raise InputError(
            f"Validation goes by the column {name!r}, which has missing values. Fill them in or drop those rows."
        )
    return with_safe_name(frame[name]).rank("dense").to_numpy()


def time_ranks(frame: pl.DataFrame, name: str) -> np.ndarray:
    """`ranks` in time order. Text must be quarters, or numbers of one width with the year first."""
    column = with_safe_name(frame[name])
    if not is_text(column) or column.dtype == pl.Enum or column.has_nulls():
        return ranks(frame, name)
    text = column.cast(pl.String).str.replace(r"(?i)^([QH][1-4])\W*(\d{4})$", "${2}${1}").str.to_lowercase()
    has_one_form = text.str.replace_all(r"\d", "0").n_unique() == 1
    if not (has_one_form and text.str.contains(r"^\D*(\d+\D*$|(19|20)\d\d(\D+\d\d?)+$)").all()):
        raise InputError(
            f"The column {name!r} holds text such as {column[0]!r}, whose order in time is not known. "
            "Give dates, numbers or quarters such as Q1 2012."
        )
    return text.rank("dense").to_numpy()


def stratified_folds(truth: np.ndarray, classify: bool, folds: int) -> np.ndarray:
    """The fold of each row, for rows that are already shuffled. Each fold gets a like share of every target value."""
    fold = np.empty(len(truth), np.int64)
    fold[np.argsort(truth, kind="stable")] = np.arange(len(truth)) % (_PARTS if folds == 1 else folds)
    if classify and folds == 1:
        fold[np.bincount(truth)[truth] < 3] = NEVER_HELD_OUT
    return _kept(fold, folds)


def grouped_folds(groups: np.ndarray, truth: np.ndarray, folds: int, rng: np.random.Generator) -> np.ndarray:
    """The fold of each row. Whole groups, largest first, each go to the fold that has the fewest rows so far.

    Groups of one size are dealt in order of their mean outcome, so that each fold gets a like share of every outcome.
    """
    _, group, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    if len(sizes) < 2:
        raise InputError("Validation by groups needs two groups or more, but all rows are in one.")
    order = rng.permutation(len(sizes))
    order = order[np.lexsort([np.bincount(group, truth)[order], -sizes[order]])]
    filled, fold = [0] * min(len(sizes), _PARTS if folds == 1 else folds), np.empty(len(sizes), np.int64)
    for at, size in zip(order.tolist(), sizes[order].tolist(), strict=True):
        fold[at] = emptiest = filled.index(min(filled))
        filled[emptiest] += size
    # With one fold, only fold 0 is held out. Reversing the numbers keeps the largest group in training.
    return _kept(len(filled) - 1 - fold[group], folds)


def latest_fold(times: np.ndarray) -> np.ndarray:
    """Hold out the latest fifth of the rows. Rows with the same time stay together."""
    cut = min(np.sort(times)[len(times) * (_PARTS - 1) // _PARTS], times.max())
    late = times >= cut if cut > times.min() else times > cut
    if not late.any():
        raise InputError("Validation in time order needs two different times or more.")
    return np.where(late, 0, NEVER_HELD_OUT)


def time_blocks(times: np.ndarray, fold: np.ndarray) -> np.ndarray:
    """Each held-out row's block of neighbours in time."""
    held = np.sort(times[fold >= 0])
    return np.searchsorted(held, times) * BLOCKS // len(held)


def _kept(fold: np.ndarray, folds: int) -> np.ndarray:
    return np.where(fold < folds, fold, NEVER_HELD_OUT)
