"""A table's predictions as CSV, with warnings about values that the model has not seen."""

import logging
from collections.abc import Iterator
from typing import Any

import polars as pl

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
) -> None:
    """Predictions are held back until every column has had a readable value, so a refused table prints none."""
    print_csv, unusual, held = csv_printer(), UnusualValues(model), list[tuple[pl.DataFrame, list[str]]]()
    outcome = OutcomeColumns(model, coverage, times)
    batches = model_batches(model, table, reading, outcome.variables)
    with unusual.counting():
        for predictions in _predictions(model, outcome, batches, unusual, reasons):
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
        model = model.continued(scores)
        yield pl.DataFrame({str(at): column for at, column in enumerate(columns)}), header
