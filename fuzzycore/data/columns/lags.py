"""Earlier values of the target as inputs, for forecasting a series whose rows are in time order."""

import re
from collections.abc import Sequence

import polars as pl

from fuzzycore.data.columns.cells import with_safe_name
from fuzzycore.data.frames import check_width
from fuzzycore.errors import InputError, unknown
from fuzzycore.model.variable import Variable


def lag_name(target: str, lag: int) -> str:
    return f"{target} (t-{lag})"


def lag_of(column: str) -> tuple[str, int]:
    """The series and the lag that a name such as "y (t-2)" stands for. Any other name gives itself and 0."""
    found = re.fullmatch(r"(.*) \(t-([1-9]\d*)\)", column, re.DOTALL)
    return (found[1], int(found[2])) if found else (column, 0)


def with_lags(frame: pl.DataFrame, target: str, lags: int) -> pl.DataFrame:
    """The frame with the target's values from 1 to `lags` rows earlier. The first rows have missing values there.

    Call it before rows without a target are left out, so that a lag is always the same step in time.
    """
    if not 0 <= lags < max(frame.height, 1):
        raise InputError(
            f"The table has {frame.height} rows, so lags must be from 0 to {frame.height - 1}, not {lags}."
        )
    check_width(frame.width + lags)
    if taken := [name for lag in range(1, lags + 1) if (name := lag_name(target, lag)) in frame.columns]:
        raise InputError(f"The table already has a column {taken[0]!r}. Rename it, or leave out --lags.")
    return _shifted(frame, target, list(range(1, lags + 1)))


def with_lacking_lags(frame: pl.DataFrame, variables: Sequence[Variable]) -> pl.DataFrame:
    """The frame with any lag columns that the variables need and that it does not have yet."""
    for series, lag in sorted(map(lag_of, {each.column for each in variables} - set(frame.columns))):
        frame = _shifted(frame, series, [lag]) if lag else frame
    return frame


def _shifted(frame: pl.DataFrame, target: str, lags: list[int]) -> pl.DataFrame:
    if lags and target not in frame.columns:
        raise unknown("column", target, frame.columns)
    return frame.hstack(
        [with_safe_name(frame[target]).shift(lag).alias(lag_name(target, lag)) for lag in lags]
    )
