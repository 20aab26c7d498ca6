"""Test rows: setting one fold of a table aside before the search, and scoring the final models on it."""

import logging
import re
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from fuzzycore.data.columns.cells import with_safe_name
from fuzzycore.data.columns.interpretation import Table
from fuzzycore.data.columns.values import variable_values
from fuzzycore.data.folds import grouped_folds, ranks, stratified_folds
from fuzzycore.data.readers.encodings import decode
from fuzzycore.data.readers.files import file_content, reading_errors
from fuzzycore.data.readers.tables import read_table
from fuzzycore.decision.front import Front
from fuzzycore.errors import InputError, UnusualValuesWarning, unknown
from fuzzycore.model.model import Model
from fuzzycore.model.notes import held_notes
from fuzzycore.model.variable import Variable
from fuzzycore.tasks.supervised.examples import check_outcomes
from fuzzycore.tasks.supervised.scoring import measures_of
from fuzzycore.tasks.supervised.target import Target
from fuzzycore.training.measures import MEASURES
from islands.service.runs.csv_rows import csv_text
from islands.service.runs.folder import TEST_SCORES
from islands.service.tasks.supervised_options import DEFAULT_TEST_FOLDS, SupervisedJobOptions

log = logging.getLogger(__name__)

# A class that a model rules out costs this probability's log loss, and not infinity.
_LEAST_PROBABILITY = 1e-15


def split_table(path: str, options: SupervisedJobOptions) -> tuple[Table, pl.DataFrame]:
    """The table to learn from, and the test fold's rows that have a target and a weight."""
    if "://" not in path and Path(path).is_fifo():
        raise InputError(f"A table with a test fold is read twice, and {path} is a pipe. Save it as a file.")
    table = read_table(path, options.read, options.target)
    frame, options = table.frame, options.matched_to(table.frame.columns)
    if options.target is None:
        raise InputError("Name the column to predict as the target.")
    for name in filter(None, (options.target, options.groups, options.weights, options.test_fold_column)):
        if name not in frame.columns:
            raise unknown("column", name, frame.columns)
    check_outcomes(frame, options)
    target = with_safe_name(frame[options.target])
    target = target.fill_nan(None) if target.dtype.is_float() else target
    is_test = _folds(frame, target, options) == options.test_fold
    weight = _weights(frame, options)
    if not (weight[(scored := is_test & target.is_not_null().to_numpy())] >= 0).all():
        raise InputError(f"The row weights {options.weights!r} hold a missing value or a negative number.")
    if not (scored := scored & (weight > 0)).any() or is_test.all():
        raise InputError(
            f"The test fold {options.test_fold} has {'every' if is_test.all() else 'no'} row of {path}."
        )
    frame = pl.DataFrame([column for column in frame if column.name != options.test_fold_column])
    return replace(table, frame=frame.filter(~is_test)), frame.filter(scored)


def with_test_scores(front: Front, path: str, options: SupervisedJobOptions) -> Front:
    """The front with the file test.csv. The pick has been made, and the front's own rows stay as they are."""
    # The notes on the table were logged when it was first read.
    with held_notes(), warnings.catch_warnings(action="ignore", category=UnusualValuesWarning):
        rows = split_table(path, options)[1]
        weight = _weights(rows, options.matched_to(rows.columns))
        scores = [_scores(model, rows, weight) for model in front]
    figures = ", ".join(f"{name} {value:.4g}" for name, value in scores[front.pick].items())
    log.info("On the %d rows of test fold %d, the pick has %s.", rows.height, options.test_fold, figures)
    lines = [
        {"model": at, "test_rows": rows.height} | {f"test_{name}": value for name, value in each.items()}
        for at, each in enumerate(scores)
    ]
    return replace(front, files={**front.files, TEST_SCORES: csv_text(lines)})


def _folds(frame: pl.DataFrame, target: pl.Series, options: SupervisedJobOptions) -> np.ndarray:
    """Each row's test fold. The job's seed has no say in it, so that runs with all seeds meet the same test rows."""
    if options.test_fold_file:
        return _folds_in_file(options.test_fold_file, frame.height)
    if name := options.test_fold_column:
        if not frame[name].dtype.is_numeric():
            raise InputError(
                f"The test folds in {name!r} must be whole numbers, not such as {frame[name][0]!r}."
            )
        return frame[name].to_numpy()
    count, rng = options.test_folds or DEFAULT_TEST_FOLDS, np.random.default_rng(0)
    outcomes = target.rank("dense").fill_null(0).to_numpy()
    if options.groups:
        return grouped_folds(ranks(frame, options.groups), outcomes, count, rng)
    order, folds = rng.permutation(frame.height), np.empty(frame.height, np.int64)
    folds[order] = stratified_folds(outcomes[order], False, count)
    return folds


def _folds_in_file(path: str, rows: int) -> np.ndarray:
    with reading_errors(path):
        words = decode(file_content(path)[0], None).split()
        if bad := [word for word in words if not re.fullmatch(r"-?\d{1,9}(\.0*)?", word)]:
            raise InputError(
                f"it holds {bad[0][:40]!r}. Write one whole number on each line, with no header."
            )
    if len(words) != rows:
        raise InputError(f"{path} gives the test folds of {len(words):,} rows, and the table has {rows:,}.")
    return np.array(words, float)


def _weights(frame: pl.DataFrame, options: SupervisedJobOptions) -> np.ndarray:
    name = options.weights
    return variable_values(Variable(name, name), frame) if name else np.ones(frame.height)


def _scores(model: Model, rows: pl.DataFrame, weight: np.ndarray) -> dict[str, float]:
    predicted = model.predict(rows)
    if not model.classes:
        truth = Target.of(model).truth(rows)
        return {name: measure(predicted[None], truth, weight) for name, measure in measures_of(model).items()}
    # A class that only the test rows have is one more that the model never predicts.
    labels = rows[model.target].to_list()
    position = {label: at for at, label in enumerate(dict.fromkeys([*model.classes, *labels]))}
    truth, chosen = (np.array([position[label] for label in each]) for each in (labels, predicted.tolist()))
    probabilities = np.zeros((len(position), rows.height))
    probabilities[: len(model.classes)] = model.predict_proba(rows).T
    odds, decisions = np.log(probabilities.clip(_LEAST_PROBABILITY)), np.eye(len(position))[:, chosen]
    by_decision = dict.fromkeys(("accuracy", "balanced_accuracy", "g_mean", "f1"), decisions)
    return {
        name: MEASURES[name](scores, truth, weight)
        for name, scores in (by_decision | {"auc": odds, "log_loss": odds}).items()
    }
