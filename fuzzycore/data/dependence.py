"""Find rows that are not independent of each other, so that validation does not score a row by its own near copy."""

from collections.abc import Collection

import numpy as np
import polars as pl

from fuzzycore.data.columns.cells import with_safe_name
from fuzzycore.data.columns.identifiers import is_named_as_id

# An id names subjects that were measured repeatedly if it has this many values, with this many rows each on average.
_LEAST_SUBJECTS, _ROWS_OF_A_SUBJECT = 30, (2, 20)
# Repeats count if they are this many times as many as by chance, plus this share of the rows.
_TIMES_CHANCE, _LEAST_REPEATS = 2, 0.02
# Neighbours in time are alike if their correlation exceeds this, and this many standard errors.
_LEAST_CORRELATION, _STANDARD_ERRORS = 0.2, 3.5


def subject_column(frame: pl.DataFrame, others: Collection[str | None]) -> str | None:
    """The id column, besides these others, whose values each have a few rows. Of several, the coarsest."""
    counts = {}
    for name in frame.columns:
        if name not in others and is_named_as_id(name) and not frame[name].dtype.is_nested():
            values = with_safe_name(frame[name]).drop_nulls()
            count = values.n_unique() if values.dtype != pl.Object else 0
            if (
                count >= _LEAST_SUBJECTS
                and _ROWS_OF_A_SUBJECT[0] <= len(values) / count <= _ROWS_OF_A_SUBJECT[1]
            ):
                counts[name] = count
    return min(counts, key=lambda name: (counts[name], name), default=None)


def subjects(frame: pl.DataFrame, name: str) -> np.ndarray:
    """A number for each row's subject. A row with no id is a subject of its own."""
    ranks = with_safe_name(frame[name]).rank("dense").cast(pl.Int64).fill_null(0).to_numpy()
    return np.where(ranks > 0, ranks, -np.arange(len(ranks)))


def repeated_rows(values: np.ndarray, truth: np.ndarray) -> np.ndarray | None:
    """If whole rows repeat far more often than chance explains, a number for each row that equal inputs share.

    Chance is the same table with each column shuffled. A table of a few categories has many repeats by chance, and
    each of those is evidence of its own.
    """
    rng = np.random.default_rng(0)
    columns = np.ascontiguousarray(np.vstack([values.T, truth]) + 0.0).view(np.uint64)
    # A hash of each cell, whose sums tell rows apart.
    columns ^= columns >> np.uint64(32)
    columns *= rng.integers(2**63, size=(len(columns), 1), dtype=np.uint64) | np.uint64(1)
    columns ^= columns >> np.uint64(29)
    repeats = _repeats(columns) - _LEAST_REPEATS * len(truth)
    if repeats <= 0 or repeats <= _TIMES_CHANCE * _repeats(rng.permuted(columns, axis=1)):
        return None
    _, first, group = np.unique(columns[:-1].sum(axis=0), return_index=True, return_inverse=True)
    return first[group] if len(first) > 1 else None


def _repeats(hashes: np.ndarray) -> int:
    return hashes.shape[1] - len(np.unique(hashes.sum(axis=0)))


def neighbours_agree(times: np.ndarray, values: np.ndarray) -> bool:
    """Whether rows that follow each other in time have like values, which are given as (outputs, rows).

    Rows of one time must be in random order. Extreme values are clipped, so that a few outliers do not decide.
    """
    known = np.flatnonzero(~np.isnan(times))
    order = known[np.argsort(times[known], kind="stable")]
    if len(order) < 2:
        return False
    values = np.clip(values[:, order], *np.quantile(values, [0.01, 0.99], axis=1, keepdims=True))
    values -= values.mean(axis=1, keepdims=True)
    values /= np.abs(values).max() + 1e-300
    correlation = (values[:, 1:] * values[:, :-1]).sum() / (np.square(values).sum() + 1e-300)
    return bool(correlation > max(_LEAST_CORRELATION, _STANDARD_ERRORS / np.sqrt(len(order))))
