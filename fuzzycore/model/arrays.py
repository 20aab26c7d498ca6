"""Read a few rows of an array directly. Building a frame would take most of the time of a single prediction."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from math import nan

import numpy as np

from fuzzycore.model.variable import CALENDAR_NAMES, Variable

_MOST_ROWS = 32
_START, _DAY, _HOUR = datetime(1970, 1, 1), timedelta(days=1), timedelta(hours=1)


def plain_values(variables: Sequence[Variable], columns: Sequence[str], X: object) -> np.ndarray | None:
    """The variables' values as (rows, variables), or None if `X` needs the full reader, `variable_matrix`.

    This takes a short array whose cells are all numbers, datetimes, missing values or known categories.
    """
    if type(X) is not np.ndarray or X.dtype.kind not in "iufOU":
        return None
    if X.shape[1:] != (len(columns),) or not 0 < len(X) <= _MOST_ROWS:
        return None
    places = [(variable, columns.index(variable.column)) for variable in variables]
    try:
        return np.array([[_value(variable, row[at]) for variable, at in places] for row in X.tolist()], float)
    except ValueError:
        return None


def _value(variable: Variable, cell: object) -> float:
    """One cell as a number. Raises ValueError if the cell needs the full reader."""
    if cell is None or (isinstance(cell, float | datetime) and cell != cell):
        return nan
    if variable.reading == "number" and isinstance(cell, int | float):
        return nan if variable.notation and cell in variable.notation.missing_numbers else cell
    if variable.is_calendar and isinstance(cell, datetime) and cell.tzinfo is None:
        return _calendar(variable, cell)
    if variable.is_calendar or variable.missing_codes or not isinstance(cell, str | int | float):
        raise ValueError
    is_whole = isinstance(cell, float) and cell.is_integer() and str(cell) not in variable.categories
    return variable.categories.index(str(cell).removesuffix(".0" * is_whole))


def _calendar(variable: Variable, moment: datetime) -> float:
    if variable.reading == "date":
        return (moment - _START) / _DAY
    if variable.reading == "hour":
        return (moment - _START) % _DAY / _HOUR
    name = CALENDAR_NAMES[variable.reading][
        moment.month - 1 if variable.reading == "month" else moment.weekday()
    ]
    return variable.categories.index(name)
