"""Prediction in flat memory: beyond its answers, a long table needs only the room of one batch."""

from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any, TypeVar, cast

import numpy as np
import polars as pl

from fuzzycore.tables.notes import further_on
from fuzzycore.tables.values import is_text

if TYPE_CHECKING:
    from fuzzycore.model.model import Model

Method = TypeVar("Method", bound=Callable[..., np.ndarray])

BATCH_ROWS = 1 << 16


def batched(method: Method) -> Method:
    """Make a model's method, which gives an array with a line for each row, work through batches."""

    @wraps(method)
    def in_batches(model: "Model", X: Any) -> np.ndarray:
        shape: tuple[int, ...] = getattr(X, "shape", ())
        if len(shape) != 2 or shape[0] <= BATCH_ROWS or not _can_split(model, X):
            return method(model, X)
        rows = getattr(X, "iloc", X)
        first = method(model, rows[:BATCH_ROWS])
        answers = np.empty((shape[0], *first.shape[1:]), first.dtype)
        answers[:BATCH_ROWS] = first
        for start in range(BATCH_ROWS, shape[0], BATCH_ROWS):
            with further_on(start):
                answers[start : start + BATCH_ROWS] = method(model, rows[start : start + BATCH_ROWS])
        return answers

    return cast(Method, in_batches)


def _can_split(model: "Model", X: Any) -> bool:
    """Numbers and dates in text are read whole: any row may show the decimal mark or the order of a date."""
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
