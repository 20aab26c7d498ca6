"""The numbers that a variable takes on a table's rows."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from fuzzycore.errors import InputError, unknown
from fuzzycore.model.variable import Variable

UNSEEN = -1.0


def variable_values(variable: Variable, frame: pl.DataFrame) -> np.ndarray:
    """Float64 values with NaN for gaps. A category is its position in `variable.categories`, or UNSEEN."""
    column = frame.get_column(variable.column, default=None)
    if column is None:
        raise unknown("column", variable.column, frame.columns)
    if variable.is_category:
        text = column.cast(pl.String)
        codes = text.cast(pl.Enum(variable.categories), strict=False).to_physical().cast(pl.Float64)
        return np.where(text.is_null().to_numpy(), np.nan, codes.fill_null(UNSEEN).to_numpy())
    values = column.cast(pl.Float64).to_numpy()
    if np.isinf(values).any():
        raise InputError(f"The column {variable.column!r} holds an infinite value.")
    return values


def variable_matrix(variables: Sequence[Variable], frame: pl.DataFrame) -> np.ndarray:
    """The values of several variables, as (rows, variables)."""
    matrix = np.empty((frame.height, len(variables)), order="F")
    for at, variable in enumerate(variables):
        matrix[:, at] = variable_values(variable, frame)
    return matrix
