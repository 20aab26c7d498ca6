"""Evaluate a model on a table in memory."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import polars as pl

from fuzzycore.data.columns.values import variable_columns
from fuzzycore.data.frames import as_frame, as_series
from fuzzycore.errors import InputError
from fuzzycore.evaluation.evaluator import Evaluation, Evaluator, Request
from fuzzycore.model.model import BATCH_ROWS, Model

NO_REFERENCE = "The model holds no summary of its training rows, so drift is not measured. {} supplies them."


def evaluate_frame(
    model: Model, X: Any, y: Any, by: Any, sample_weight: Any, costs: Mapping[Any, Any] | None, reference: Any
) -> Evaluation:
    frame, roles = as_frame(X, model.columns), dict[str, Any]()
    given = _outcome_columns(model, y)
    for role, name, values in (("by", "group", by), ("weights", "row weight", sample_weight)):
        if values is None or isinstance(values, str):
            roles[role] = values
            continue
        while name in (*frame.columns, *given):
            name += "'"
        roles[role], given[name] = name, as_series(values, name)
    for name, column in given.items():
        if len(column) != frame.height:
            raise InputError(f"X has {frame.height} rows, but {name} has {len(column)}.")
    frame = frame.with_columns(column.alias(name) for name, column in given.items())
    summary, words = model.summary, "the training rows"
    if reference is not None:
        earlier = Evaluator(model, Request(), None, makes_bins=True)
        summary, words = (
            earlier.read([(0, as_frame(reference, model.columns))]).summary(),
            "the reference rows",
        )
    evaluator = Evaluator(model, Request(costs=costs, **roles), summary)
    evaluator.read(_batches(model, frame)).unusual.warn()
    return evaluator.evaluation(words, [] if summary else [NO_REFERENCE.format("`reference`")])


def _outcome_columns(model: Model, y: Any) -> dict[str, pl.Series]:
    """`y` under the names that the model has for its outcome."""
    if y is None:
        return {}
    names = [*filter(None, [model.outcome.event]), *model.targets, *filter(None, [model.outcome.exposure])]
    if fields := getattr(getattr(y, "dtype", None), "names", None):
        columns = [y[field] for field in fields]
    else:
        columns = as_frame(y).get_columns() if np.ndim(y) == 2 else [y]
    # An exposure may be a column of X.
    if len(columns) not in (len(names), len(names) - bool(model.outcome.exposure)):
        raise InputError(
            f"y needs a column for each of {', '.join(map(repr, names))}, and has {len(columns)}."
        )
    return {name: as_series(column, name) for name, column in zip(names, columns, strict=False)}


def _batches(model: Model, frame: pl.DataFrame) -> Iterator[tuple[int, pl.DataFrame]]:
    """Text is converted first, since any row may settle the decimal mark or the order of day and month."""
    converted = variable_columns(model.variables, frame)
    frame = frame.with_columns(column.alias(name) for name, column in converted.items())
    for start in range(0, frame.height, 2 * BATCH_ROWS):
        yield start, frame.slice(start, 2 * BATCH_ROWS)
