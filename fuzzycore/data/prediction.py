"""Read a frame for a model to predict. This is apart from the model, which prints and exports without polars."""

from collections.abc import Callable
from typing import Any

import numpy as np
import polars as pl

from fuzzycore.data.columns.cells import is_text
from fuzzycore.data.columns.values import variable_matrix, variable_values
from fuzzycore.data.frames import as_frame, as_series
from fuzzycore.errors import InputError
from fuzzycore.model.model import Model
from fuzzycore.model.notes import row_number, row_offset
from fuzzycore.model.unusual import UnusualValues
from fuzzycore.model.variable import Variable


def frame_values(model: Model, X: Any) -> np.ndarray:
    """The values of the model's variables in any kind of table, as (rows, variables)."""
    return variable_matrix(model.variables, as_frame(X, model.columns))


def exposures(model: Model, X: Any, given: Any, rows: int) -> np.ndarray:
    """Each row's exposure, from numbers or from the name of a column of `X`. A missing one gives NaN."""
    if (name := model.outcome.exposure) is None:
        raise InputError("This model was fitted without exposures, so it takes none.")
    if isinstance(given, str):
        name, frame = given, as_frame(X, model.columns)
    else:
        frame = as_series(np.full(rows, given) if np.isscalar(given) else given, name).alias(name).to_frame()
    values = variable_values(Variable(name, name), frame)
    if len(values) != rows:
        raise InputError(f"X has {rows} rows, but the exposure has {len(values)}.")
    if (negative := values < 0).any():
        row = int(negative.argmax())
        raise InputError(
            f"The exposure {name!r} is {values[row]:g} in row {row_number(row)}. It cannot be negative."
        )
    return values


def in_batches(
    model: Model, X: Any, answer: Callable[[np.ndarray], np.ndarray], size: int, unusual: UnusualValues
) -> np.ndarray:
    """Apply `answer` to the scores of each batch of `size` rows, and join the results along their first axis."""
    shape: tuple[int, ...] = getattr(X, "shape", ())
    if len(shape) != 2 or shape[0] <= size or not _can_split(model, X):
        return answer(model.infer_counting(X, unusual).scores)
    rows = getattr(X, "iloc", X)
    for start in range(0, len(X), size):
        with row_offset(start):
            scores = model.infer_counting(rows[start : start + size], unusual).scores
        model, some = model.continued(scores), answer(scores)
        if not start:
            answers = np.empty((len(X), *some.shape[1:]), some.dtype)
        answers[start : start + size] = some
    return answers


def _can_split(model: Model, X: Any) -> bool:
    """Whether the table can be read in batches.

    Numbers and dates in text cannot, since any row may show the decimal mark or the order of day and month.
    """
    if isinstance(X, np.ndarray):
        return X.dtype.kind in "biuf"
    parsed = {each.column for each in model.variables if each.is_calendar or not each.categories}
    if isinstance(X, pl.DataFrame):
        return not any(is_text(column) for column in X if column.name in parsed)
    if not hasattr(X, "iloc"):
        return False
    # Labels that are not text may be matched by position, so any of those columns may be parsed.
    return all(
        dtype.kind != "O" for name, dtype in X.dtypes.items() if name in parsed or not isinstance(name, str)
    )
