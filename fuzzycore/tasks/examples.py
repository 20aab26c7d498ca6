"""From a table and the user's settings to the rows that a search learns from."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from fuzzycore.errors import InputError, unknown
from fuzzycore.model.variable import Variable
from fuzzycore.tables.inputs import choose_variables
from fuzzycore.tables.lags import lag_name, with_lags
from fuzzycore.tables.leaks import point_out_leaks
from fuzzycore.tables.values import variable_matrix, variable_values
from fuzzycore.tasks.folds import default_folds, grouped_folds, latest_fold, stratified_folds
from fuzzycore.tasks.settings import Settings
from fuzzycore.tasks.target import Target, class_weights, make_target

log = logging.getLogger(__name__)

_HANDFUL = 10


@dataclass(frozen=True)
class Examples:
    """Rows in a shuffled order, so that the first of them are a fair sample."""

    target: Target
    columns: tuple[str, ...]  # the table's inputs, usable or not
    variables: tuple[Variable, ...]
    values: np.ndarray  # (rows, variables)
    truth: np.ndarray
    weight: np.ndarray  # the user's, which scores are weighted by
    emphasis: np.ndarray  # that times the class's weight, which training is weighted by
    fold: np.ndarray


def make_examples(frame: pl.DataFrame, settings: Settings, inputs: Sequence[str] | None = None) -> Examples:
    name = _checked_target(frame, settings)
    if settings.lags:
        frame = with_lags(_in_time_order(frame, settings.ordered_by), name, settings.lags)
    columns = inputs or [column for column in frame.columns if column not in (name, settings.weights)]
    frame, weight = _rows_that_count(frame, name, settings.weights)
    target = make_target(frame[name], settings.task)
    unused = {*settings.exclude, settings.groups, settings.ordered_by}
    candidates = pl.DataFrame([frame[column] for column in columns if column not in unused])
    if not candidates.width:
        raise InputError("The table has no usable column besides the target.")
    variables = choose_variables(candidates, keep={*settings.require, *settings.monotone, *settings.terms})
    point_out_leaks(variables, frame, frame[name], bool(target.classes))
    rng = np.random.default_rng(settings.seed)
    order = rng.permutation(frame.height)
    truth, weight = target.truth(frame)[order], weight[order]
    emphasis = weight
    if target.classes:
        _point_out_rare_classes(target, truth)
        emphasis = weight * class_weights(target, np.bincount(truth, weight), settings)[truth]
    elif settings.class_weight or settings.costs:
        raise InputError(f"Class weights and costs need classes, but {name!r} is predicted as a number.")
    folds = settings.folds or default_folds(frame.height)
    if settings.ordered_by or settings.lags:
        fold = latest_fold(_ranks(frame, settings.ordered_by)[order] if settings.ordered_by else order)
    elif settings.groups:
        fold = grouped_folds(_ranks(frame, settings.groups)[order], folds, rng)
    else:
        fold = stratified_folds(truth, bool(target.classes), folds)
    values = variable_matrix(variables, frame).T.take(order, axis=1).T
    return Examples(target, tuple(columns), tuple(variables), values, truth, weight, emphasis, fold)


def _checked_target(frame: pl.DataFrame, settings: Settings) -> str:
    if settings.target is None:
        raise InputError("Name the column to predict as the target.")
    if settings.groups and (settings.ordered_by or settings.lags):
        raise InputError("Validation goes by groups or by time, not both.")
    roles = (settings.target, settings.weights, settings.groups, settings.ordered_by)
    lagged = [lag_name(settings.target, lag) for lag in range(1, settings.lags + 1)]
    for name in (*roles, *settings.exclude, *settings.require, *settings.monotone):
        if name is not None and name not in frame.columns + lagged:
            raise unknown("column", name, frame.columns)
    return settings.target


def _rows_that_count(
    frame: pl.DataFrame, target: str, weights: str | None
) -> tuple[pl.DataFrame, np.ndarray]:
    column = frame[target]
    known = (column.fill_nan(None) if column.dtype.is_float() else column).is_not_null().to_numpy()
    if gaps := int((~known).sum()):
        log.warning("Leaving out %d row%s with no %r.", gaps, "s" * (gaps != 1), target)
    weight = variable_values(Variable(weights, weights), frame) if weights else np.ones(frame.height)
    if not (weight[known] >= 0).all():
        raise InputError(f"The row weights {weights!r} hold a gap or a negative number.")
    if known.any() and not weight[known].any():
        raise InputError("All row weights are zero. At least one weight must be a non-zero number.")
    counts = known & (weight > 0)
    if (rows := counts.sum()) < 2:
        raise InputError(
            f"The table has {rows} sample{'s' * (rows != 1)} with a target, and learning needs more."
        )
    return (frame, weight) if counts.all() else (frame.filter(counts), weight[counts])


def _in_time_order(frame: pl.DataFrame, times: str | None) -> pl.DataFrame:
    """Lags count rows, in training and in prediction alike, so the rows must already be in order."""
    if times and (np.diff(_ranks(frame, times).astype(np.int64)) <= 0).any():
        raise InputError(
            f"Lags need one row for each time, oldest first, but {times!r} does not rise row by row."
        )
    return frame


def _ranks(frame: pl.DataFrame, name: str) -> np.ndarray:
    if frame[name].has_nulls():
        raise InputError(
            f"Validation goes by the column {name!r}, which has gaps. Fill them in or drop those rows."
        )
    return frame[name].rank("dense").to_numpy()


def _point_out_rare_classes(target: Target, truth: np.ndarray) -> None:
    counts = np.bincount(truth)
    if rare := [
        f"{label!r} ({count})"
        for label, count in zip(target.classes, counts, strict=True)
        if count < _HANDFUL
    ]:
        log.warning("Classes with only a handful of rows: %s. Their scores are rough.", ", ".join(rare))
