"""Read the true outcomes beside a model's inputs, and tell whether the rows are those that it learned from."""

from collections.abc import Iterable
from math import isclose
from typing import Any

import numpy as np
import polars as pl

from fuzzycore.data.columns.names import as_typed, own_name
from fuzzycore.data.columns.spellings import UNSEEN
from fuzzycore.data.columns.values import variable_values
from fuzzycore.errors import InputError, unknown
from fuzzycore.model.model import Inference, Model
from fuzzycore.model.notes import held_notes, row_number
from fuzzycore.model.variable import Variable
from fuzzycore.tasks.supervised.outcomes import read_outcomes
from fuzzycore.tasks.supervised.scoring import measures_of
from fuzzycore.training.measures import MEASURES, as_measured

# Another table is all but sure to differ in the coverage of this many rules.
_RULES_TO_TELL = 3


def outcome_variables(model: Model, targets: Iterable[str]) -> list[Variable]:
    """Variables for the columns of the outcome. `targets` are the table's names for the model's."""
    labels, outcome = tuple(map(str, model.classes)), model.outcome
    own = [Variable(name, name, "category" if labels else "number", categories=labels) for name in targets]
    exposures = [Variable(name, name) for name in filter(None, [outcome.exposure])]
    return own + exposures + as_typed(filter(None, [outcome.event]))


def read_weights(name: str | None, frame: pl.DataFrame) -> np.ndarray:
    if name is None:
        return np.ones(frame.height)
    weight = variable_values(Variable(name, name), frame)
    if (wrong := ~(weight >= 0)).any():
        raise InputError(
            f"The row weight {name!r} is missing or negative in row {row_number(int(wrong.argmax()))}."
        )
    return weight


def read_truth(
    model: Model, target: str, frame: pl.DataFrame, weight: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Which rows have an outcome and a weight, and their truth as `Target.truth` gives it."""
    variable, *others = outcome_variables(model, [target])
    with held_notes():
        values = variable_values(variable, frame)
    counts = ~np.isnan(values) & (weight > 0)
    if model.classes:
        if (strange := counts & (values == UNSEEN)).any():
            cell = frame[own_name(target, frame.columns)][int(strange.argmax())]
            raise unknown("class", str(cell), variable.categories)
        return counts, values[counts].astype(np.int64)
    for each in others:
        if own_name(each.column, frame.columns) not in frame.columns:
            raise unknown("column", each.column, frame.columns)
    columns = {target: values} | {each.column: frame[own_name(each.column, frame.columns)] for each in others}
    return counts, read_outcomes(
        target, model.outcome, pl.DataFrame(columns).filter(counts), np.flatnonzero(counts)
    )


class TrainingCheck:
    """Adds up a model's rule coverage and score over batches, to compare them with those it stored in training."""

    def __init__(self, model: Model) -> None:
        measures = MEASURES if model.classes else measures_of(model)
        self.model, self.measure, self.rows = model, model.score and measures.get(model.score.measure), 0
        self.covers: Any = 0
        self.tally: Any = None

    def add(self, found: Inference, truth: np.ndarray | None, weight: np.ndarray) -> None:
        self.rows, self.covers = self.rows + len(weight), self.covers + found.covers
        if self.measure and truth is not None and len(truth):
            scores = self.measure.scores_for(self.model, as_measured(self.model, found.scores))
            tally = self.measure.tally(scores, truth, weight)
            self.tally = tally if self.tally is None else self.tally + tally

    @property
    def may_be_training_rows(self) -> bool:
        """Whether all that the model recorded in training holds on these rows."""
        model, recorded = self.model, [rule.covers for rule in self.model.rules]
        if model.score and self.measure and self.tally is not None:
            if not isclose(self.measure.value(self.tally), model.score.training, rel_tol=1e-5):
                return False
        elif not (model.score or any(recorded)):
            return False
        return self._recorded_rows in (None, self.rows) and np.allclose(
            self.covers, recorded, rtol=1e-4, atol=0
        )

    @property
    def are_training_rows(self) -> bool:
        """Whether enough holds to tell them from other rows of the same kind."""
        needed = 0 if self.tally is not None else 1 if self._recorded_rows else _RULES_TO_TELL
        return self.may_be_training_rows and self.model.n_rules >= needed

    @property
    def _recorded_rows(self) -> int | None:
        return self.model.summary.rows if self.model.summary else None
