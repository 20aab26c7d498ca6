"""Arrays, lists and pandas frames become polars frames here, once."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from fuzzycore.errors import InputError


def as_frame(X: Any, names: Sequence[str] | None = None) -> pl.DataFrame:
    """`X` as a polars frame. Columns without names of their own take `names`, or x0, x1 and so on."""
    if isinstance(X, pl.DataFrame):
        return X
    if hasattr(X, "iloc") and X.ndim == 2 and all(isinstance(name, str) for name in X.columns):
        return pl.DataFrame([as_series(X.iloc[:, at], name) for at, name in enumerate(X.columns)])
    array = X if isinstance(X, np.ndarray) else np.asarray(X, dtype=object)
    if array.ndim != 2:
        raise InputError(
            f"A table has rows and columns, but this has the shape {array.shape}. Reshape your data."
        )
    names = [f"x{at}" for at in range(array.shape[1])] if names is None else names
    if len(names) != array.shape[1]:
        raise InputError(f"The table has {array.shape[1]} unnamed columns, but {len(names)} are expected.")
    return pl.DataFrame([as_series(array[:, at], name) for at, name in enumerate(names)])


def as_series(values: Any, name: str) -> pl.Series:
    if hasattr(values, "iloc") and values.dtype != object:
        return pl.from_pandas(values).alias(name)
    values = np.asarray(values)
    if values.dtype != object:
        return pl.Series(name, values)
    return pl.Series(name, [None if value != value else value for value in values], strict=False)
