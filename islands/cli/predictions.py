"""A table's predictions as CSV, with warnings about values that the model has not seen."""

import logging
from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from fuzzycore.explain.row_reasons import Reasons
from fuzzycore.model.model import Model
from fuzzycore.model.notes import held_notes, row_offset
from fuzzycore.model.uncompiled import numpy_first
from fuzzycore.model.unusual import UnusualValues
from fuzzycore.quoting import printable
from islands.cli.streams import csv_printer, model_batches

log = logging.getLogger(__name__)


def print_predictions(model: Model, table: str, reading: dict[str, Any], reasons: int = 0) -> None:
    """Predictions are held back until every column has had a readable value, so a refused table prints none."""
    print_csv, unusual, held = csv_printer(), UnusualValues(model), list[pl.DataFrame]()
    header = [*model.targets, *(f"p({label})" for label in model.classes)]
    header += [f"{end}({name})" for name in model.targets for end in ("lower", "upper")] * _has_interval(
        model
    )
    header += [f"{name}_{rank + 1}" for rank in range(reasons) for name in ("reason", "amount")]
    with unusual.counting():
        for predictions in _predictions(model, model_batches(model, table, reading), unusual, reasons):
            held.append(predictions)
            while held and unusual.knows_every_column:
                print_csv(held.pop(0), header)
    unusual.refuse_unknown_columns()
    for predictions in held:
        print_csv(predictions, header)
    for line in unusual.lines():
        log.warning("%s", printable(line))


def _has_interval(model: Model) -> bool:
    return model.is_type2 and not model.classes


def _predictions(
    model: Model, batches: Iterator[tuple[int, pl.DataFrame]], unusual: UnusualValues, reasons: int
) -> Iterator[pl.DataFrame]:
    for done, frame in batches:
        with row_offset(done):
            scores = model.infer_counting(frame, unusual).scores
        columns = [*model.responses(scores)]
        if model.classes:
            columns = [pl.Series(model.classes).gather(model.decisions(scores)), *model.probabilities(scores)]
        elif _has_interval(model):
            with held_notes(), numpy_first():
                ends = model.infer_bounds(model.values(frame), np.arange(len(model.variables)))
            columns += [*ends[: len(scores)].reshape(2 * len(scores), len(frame))]
        if reasons:
            with held_notes(), numpy_first():
                columns += Reasons(model, model.values(frame)).to_frame(reasons).get_columns()
        model = model.continued(scores)
        yield pl.DataFrame({str(at): column for at, column in enumerate(columns)})
