"""The numbers that a variable takes on a table's rows."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from fuzzycore.data.columns.cells import cell_in_row, name_of, note_unreadable, tidy, unreadable_rows
from fuzzycore.data.columns.conversion import Source, converted
from fuzzycore.data.columns.names import own_name
from fuzzycore.data.columns.spellings import UNSEEN, category_positions
from fuzzycore.errors import InputError, unknown
from fuzzycore.model.notes import grouped_notes, row_number
from fuzzycore.model.unusual import count_unusual
from fuzzycore.model.variable import CALENDAR_NAMES, Variable

_DAY = 86_400_000_000  # in microseconds


def variable_values(variable: Variable, frame: pl.DataFrame) -> np.ndarray:
    """Float64 values, with NaN where one is missing. A category is its position in the variable's, or UNSEEN."""
    return _values(variable, variable_columns([variable], frame)[variable.column])


@grouped_notes()
def variable_matrix(variables: Sequence[Variable], frame: pl.DataFrame) -> np.ndarray:
    """The values of several variables, as (rows, variables)."""
    matrix, columns = np.empty((frame.height, len(variables)), order="F"), variable_columns(variables, frame)
    for at, variable in enumerate(variables):
        matrix[:, at] = _values(variable, columns[variable.column])
    return matrix


def variable_columns(variables: Sequence[Variable], frame: pl.DataFrame) -> dict[str, pl.Series]:
    """The columns that the variables read, with any numbers and dates in text converted."""
    used, columns = {variable.column: variable for variable in variables}, {}
    for name in used:
        if (column := frame.get_column(name, default=None)) is None:
            if (other := own_name(name, frame.columns)) not in frame.columns or other in used:
                raise unknown("column", name, frame.columns)
            column = frame[other].alias(name)
        columns[name] = column
    # Numeric columns skip the conversion, which would take most of the time for a few rows.
    others = {
        name: column
        for name, column in columns.items()
        if not (column.dtype.is_numeric() and used[name].reading == "number")
        or used[name].missing_codes
        or name.startswith("^")
    }
    return columns | (converted(others, used, Source()) if others else {})


def _values(variable: Variable, column: pl.Series) -> np.ndarray:
    _check_type(variable, column.dtype)
    if variable.is_calendar:
        return _calendar(variable, column)
    if variable.categories:
        return _positions(variable, column.cast(pl.String))
    if column.dtype == pl.Duration:
        column = column.dt.total_microseconds() / 1e6
    values = (column if column.dtype == pl.Float64 else column.cast(pl.Float64)).to_numpy()
    if (infinite := np.isinf(values)).any():
        raise InputError(
            f"The column {variable.column!r} holds an infinite value in row {row_number(int(infinite.argmax()))}. "
            "Put a number there, or leave the cell empty."
        )
    return values


def _check_type(variable: Variable, dtype: pl.DataType) -> None:
    if variable.is_calendar:
        kind, fits = (
            "dates",
            dtype in (pl.Date, pl.Datetime) or (dtype, variable.reading) == (pl.Time, "hour"),
        )
    elif variable.categories:
        kind, fits = "categories", not (dtype.is_nested() or dtype in (pl.Object, pl.Binary))
    else:
        kind, fits = "numbers", dtype.is_numeric() or dtype in (pl.Boolean, pl.Duration, pl.Null)
    if not fits:
        raise InputError(f"The column {variable.column!r} holds {dtype} values, but the model needs {kind}.")


def _positions(variable: Variable, text: pl.Series) -> np.ndarray:
    """Each cell's position among the categories. An unseen level of an ordered variable is taken as missing."""
    categories = variable.categories
    codes = text.cast(pl.Enum(categories), strict=False).to_physical().cast(pl.Float64)
    if codes.count() == text.count():
        return codes.to_numpy()
    cells = text.filter(codes.is_null()).drop_nulls().unique().to_list()
    others = dict(zip(cells, category_positions(categories, cells), strict=True))
    codes = codes.fill_null(text.replace_strict(others, default=None, return_dtype=pl.Float64))
    if len(unseen := (codes == UNSEEN).arg_true()):
        if not variable.is_category:
            note_unreadable(
                text, unreadable_rows(tidy(text), codes := codes.scatter(unseen, None)), "one of its levels"
            )
        else:
            count_unusual(
                name_of(text),
                "of a category that the model does not know",
                len(unseen),
                cell_in_row(text, unseen[0]),
            )
    return codes.to_numpy()


def _calendar(variable: Variable, column: pl.Series) -> np.ndarray:
    if column.dtype == pl.Time:
        return (column.to_physical() // 1000 / (_DAY / 24)).to_numpy()
    ticks = column.dt.epoch("us")
    if variable.reading == "date":
        return (ticks / _DAY).to_numpy()
    if variable.reading == "hour":
        return (ticks % _DAY / (_DAY / 24)).to_numpy()
    seen = variable.categories
    codes = [seen.index(name) if name in seen else UNSEEN for name in CALENDAR_NAMES[variable.reading]]
    found = pl.Series(codes, dtype=pl.Float64, strict=False).gather(calendar_unit(column, variable.reading))
    if len(unseen := (found == UNSEEN).arg_true()):
        what = f"in a {variable.reading} that training did not see"
        count_unusual(variable.column, what, len(unseen), f"row {row_number(unseen[0])}")
    return found.to_numpy()


def calendar_unit(column: pl.Series, reading: str) -> pl.Series:
    """Each date's month or weekday, counted from 0 for January or Monday."""
    moments = column.dt.epoch("us").cast(pl.Datetime("us"))
    return (moments.dt.month() if reading == "month" else moments.dt.weekday()) - 1
