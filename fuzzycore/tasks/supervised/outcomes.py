"""Counts, amounts and times to an event: which outcome the settings ask for, and which values it can have."""

import logging

import numpy as np
import polars as pl

from fuzzycore.data.columns.cells import with_safe_name
from fuzzycore.data.columns.spellings import NO, YES, category_key
from fuzzycore.data.columns.values import variable_values
from fuzzycore.errors import InputError
from fuzzycore.model.notes import held_notes, row_number
from fuzzycore.model.outcome import Outcome
from fuzzycore.model.variable import Variable
from fuzzycore.tasks.supervised.options import SupervisedOptions

log = logging.getLogger(__name__)

# A target plainly calls for another loss if it has this many rows, and if it is this skewed as counts or as amounts.
_ROWS_TO_SUGGEST, _SKEW_OF_COUNTS, _SKEW_OF_AMOUNTS = 50, 0.8, 1.5


def outcome_of(settings: SupervisedOptions) -> Outcome:
    """`event`, `exposure` and `quantile` each imply a loss."""
    implied = {"event": "cox", "exposure": "poisson", "quantile": "quantile"}
    given = [name for name in implied if getattr(settings, name) is not None]
    if len(given) > 1:
        raise InputError(f"The options {given[0]} and {given[1]} ask for different losses. Give one of them.")
    loss = implied[given[0]] if given else settings.loss or "squared"
    if settings.loss not in (None, loss):
        raise InputError(
            f"The option {given[0]} goes with {loss} loss, not {settings.loss}. Leave the loss unset."
        )
    if settings.event and settings.lags:
        raise InputError(
            "Lags are earlier values of a series, and times to an event are none. Leave lags unset."
        )
    quantile = settings.quantile or (0.5 if loss == "quantile" else None)
    return Outcome(loss, quantile, settings.exposure, settings.event)


def read_outcomes(name: str, outcome: Outcome, frame: pl.DataFrame, rows: np.ndarray | None) -> np.ndarray:
    """The target's numbers or, as (rows, 2), each count with its exposure, or each event with its time.

    A value that the loss cannot take is refused. `rows` are the frame's positions in the user's table, if known.
    """

    def refuse(what: str, column: str, is_wrong: np.ndarray, advice: str) -> None:
        if is_wrong.any():
            at, more = int(is_wrong.argmax()), int(is_wrong.sum()) - 1
            cell = frame[column][at]
            value = f"{cell:.15g}" if isinstance(cell, float) else repr(cell)
            where = "a row" if rows is None else f"row {row_number(rows[at])}"
            others = f", the first of {more + 1:,} such rows" * (more > 0 and rows is not None)
            shown = "missing" if cell is None or cell != cell else value
            raise InputError(f"The {what} {column!r} is {shown} in {where}{others}. {advice}")

    values = variable_values(Variable(name, name), frame)
    if outcome.loss == "poisson":
        refuse("count", name, values < 0, "Poisson loss needs counts of 0 or more.")
    if outcome.loss == "gamma":
        refuse("amount", name, values <= 0, "Gamma loss needs amounts above 0. Poisson loss also takes 0.")
    if column := outcome.exposure:
        with held_notes():
            exposures = variable_values(Variable(column, column), frame)
        refuse("exposure", column, ~(exposures > 0), "It must be a number above 0. Mend or drop such rows.")
        return np.column_stack([values, exposures])
    if column := outcome.event:
        refuse("time", name, values < 0, "A time to an event is 0 or more.")
        events = _events(frame[column])
        advice = "Write 1, true or yes for an event, and 0, false or no for a censored time."
        refuse("event", column, np.isnan(events), advice)
        return np.column_stack([events, values])
    return values


def _events(column: pl.Series) -> np.ndarray:
    """1, 0, or NaN for anything else. Codes such as 1 and 2 do not say which of them is the event."""
    if column.dtype.is_nested() or column.dtype == pl.Object:
        return np.full(len(column), np.nan)
    cells, meanings = with_safe_name(column).cast(pl.String), dict.fromkeys(YES, 1.0) | dict.fromkeys(NO, 0.0)
    known = {cell: meanings.get(category_key(cell), np.nan) for cell in cells.drop_nulls().unique()}
    return cells.replace_strict(known, default=np.nan, return_dtype=pl.Float64).to_numpy()


def suggest_loss(name: str, values: np.ndarray, are_classes: bool) -> None:
    """Say so if a numeric target, for which the user chose no loss, plainly holds counts or skewed amounts."""
    distinct = np.unique(values)
    if len(values) < _ROWS_TO_SUGGEST or len(distinct) < 4 or distinct[0] < 0:
        return
    deviations = values / distinct[-1] - np.mean(values / distinct[-1])
    skew = np.mean(deviations**3) / np.mean(deviations**2) ** 1.5
    # Classes are often numbered from 1, and counts start at 0.
    is_count = (
        not (distinct % 1).any() and distinct[0] <= (not are_classes) and distinct[3] <= distinct[0] + 4
    )
    if is_count and skew > _SKEW_OF_COUNTS:
        log.info(
            "%r looks like counts. If so, --loss poisson suits it, and each rule then gives a factor.", name
        )
    elif not are_classes and distinct[0] > 0 and skew > _SKEW_OF_AMOUNTS:
        log.info(
            "%r is positive and skewed. --loss gamma may suit it, and each rule then gives a factor.", name
        )
