"""A table's predictions as CSV, with warnings about values that the model has not seen."""

import logging
from collections.abc import Iterator, Sequence
from typing import Any

import polars as pl

from fuzzycore.data.columns.names import as_typed, own_name
from fuzzycore.errors import InputError, unknown
from fuzzycore.explain.row_reasons import Reasons
from fuzzycore.model.model import Model
from fuzzycore.model.notes import held_notes, row_offset
from fuzzycore.model.uncompiled import numpy_first
from fuzzycore.model.unusual import UnusualValues
from fuzzycore.quoting import printable
from islands.cli.outcome_columns import OutcomeColumns
from islands.cli.streams import csv_printer, model_batches

log = logging.getLogger(__name__)


def print_predictions(
    model: Model,
    table: str,
    reading: dict[str, Any],
    reasons: int = 0,
    coverage: float | None = None,
    times: list[float] | None = None,
    keep: Sequence[str] = (),
) -> None:
    """Predictions are held back until every column has had a readable value, so a refused table prints none."""
    print_csv, unusual, held = csv_printer(), UnusualValues(model), list[tuple[pl.DataFrame, list[str]]]()
    outcome = OutcomeColumns(model, coverage, times)
    batches = model_batches(model, table, reading, [*as_typed(keep), *outcome.variables])
    with unusual.counting():
        for predictions in _predictions(model, outcome, batches, unusual, reasons, keep):
            held.append(predictions)
            while held and unusual.knows_every_column:
                print_csv(*held.pop(0))
    unusual.refuse_unknown_columns()
    for predictions in held:
        print_csv(*predictions)
    for line in dict.fromkeys(unusual.lines() + outcome.notes()):
        log.warning("%s", printable(line))


def _predictions(
    model: Model,
    outcome: OutcomeColumns,
    batches: Iterator[tuple[int, pl.DataFrame]],
    unusual: UnusualValues,
    reasons: int,
    keep: Sequence[str],
) -> Iterator[tuple[pl.DataFrame, list[str]]]:
    """Each batch's columns, and their names, which need not differ."""
    for done, frame in batches:
        with row_offset(done):
            scores = model.infer_counting(frame, unusual).scores
            if model.classes:
                header = [model.target, *(f"p({label})" for label in model.classes)]
                columns = [
                    pl.Series(model.classes).gather(model.decisions(scores)),
                    *model.probabilities(scores),
                ]
            else:
                header, columns = map(list, zip(*outcome.columns(frame, scores), strict=True))
        if reasons:
            header += [f"{name}_{rank + 1}" for rank in range(reasons) for name in ("reason", "amount")]
            with held_notes(), numpy_first():
                columns += Reasons(model, model.values(frame)).to_frame(reasons).get_columns()
        header += keep
        columns += [_kept(name, frame) for name in keep]
        model = model.continued(scores)
        yield pl.DataFrame({str(at): column for at, column in enumerate(columns)}), header


def _kept(name: str, frame: pl.DataFrame) -> pl.Series:
    if own_name(name, frame.columns) not in frame.columns:
        raise unknown("column", name, frame.columns)
    column = frame[own_name(name, frame.columns)]
    if column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Duration, pl.Object):
        raise InputError(f"The column {name!r} holds {column.dtype} values, which CSV cannot. Keep another.")
    return column.cast(pl.String) if column.dtype in (pl.Categorical, pl.Enum) else column
