"""The model that users hold: it predicts, prints and saves, and knows nothing of training."""

from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from fuzzycore.batching import batched
from fuzzycore.errors import InputError
from fuzzycore.explain import Explanation, explain
from fuzzycore.exports import export
from fuzzycore.model.inference import Plan, inference_kernel, make_plan, softmax
from fuzzycore.model.rule import Label, Rule
from fuzzycore.model.text import model_text
from fuzzycore.model.variable import Variable
from fuzzycore.tables.frames import as_frame
from fuzzycore.tables.values import variable_matrix


@dataclass(frozen=True)
class Score:
    """How well a model does by one measure: estimated for new rows, and on the rows that it learned from."""

    measure: str
    expected: float | None
    training: float


class Inference(NamedTuple):
    scores: np.ndarray  # (outputs, rows)
    firing: np.ndarray  # (rules, rows), or empty if it was not asked for
    covers: np.ndarray  # (rules,): how many rows each rule fires on at one half or more


@dataclass(frozen=True, repr=False)
class Model:
    """Rules that add to a default: one score for each of `classes`, or the target itself if there are none.

    `columns` are the training table's inputs in order, which is how an array's columns are named.
    """

    target: str
    classes: tuple[Label, ...]
    default: tuple[float, ...]
    rules: tuple[Rule, ...]
    columns: tuple[str, ...]
    score: Score | None = None

    @property
    def n_rules(self) -> int:
        return len(self.rules)

    @property
    def n_conditions(self) -> int:
        return sum(rule.n_conditions for rule in self.rules)

    @cached_property
    def variables(self) -> tuple[Variable, ...]:
        """The variables that the rules test, in order of first use."""
        used = {each.variable.name: each.variable for rule in self.rules for each in rule.conditions}
        return tuple(used.values())

    @batched
    def predict(self, X: Any) -> np.ndarray:
        """A label or a number for each row of an array, or of a pandas or polars frame."""
        scores = self.infer(X).scores
        return self._labels[scores.argmax(axis=0)] if self.classes else scores[0]

    @batched
    def predict_proba(self, X: Any) -> np.ndarray:
        """The probability of each of `classes`, for each row."""
        if not self.classes:
            raise InputError(f"This model predicts the number {self.target!r}, so it has no probabilities.")
        return softmax(self.infer(X).scores).T

    def infer(self, X: Any, firing: bool = False) -> Inference:
        """The scores behind the predictions. A frame's columns are matched by name, an array's by position."""
        positions = self._positions
        is_plain = isinstance(X, np.ndarray) and X.dtype == np.float64 and X.shape[1:] == (len(self.columns),)
        if positions is None or not is_plain:
            X = variable_matrix(self.variables, as_frame(X, self.columns))
            positions = np.arange(len(self.variables))
        return self.infer_values(X, positions, firing)

    def infer_values(self, values: np.ndarray, positions: np.ndarray, firing: bool = False) -> Inference:
        """The same from a float64 matrix in which each of `variables` is the column at its position."""
        result = Inference(
            np.empty((len(self.default), len(values))),
            np.empty((len(self.rules), len(values) * firing)),
            np.zeros(len(self.rules), np.int64),
        )
        infinite = inference_kernel()(self._plan, values, positions, *result)
        if infinite >= 0:
            raise InputError(f"The column {self.variables[infinite].column!r} holds an infinite value.")
        return result

    def explain(self, X: Any) -> Explanation:
        """For each row, the rules that fired, what each added, and anything odd about the row."""
        return explain(self, X)

    def export(self, format: str, **options: Any) -> str:
        """The model as "sql", "python", "c" or "markdown"."""
        return export(self, format, **options)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model as JSON, which `fuzzycore.load` reads."""
        from fuzzycore.model.storage import to_json

        Path(path).write_text(to_json(self), encoding="utf-8")

    def __str__(self) -> str:
        return model_text(self)

    def __repr__(self) -> str:
        return f"<Model of {self.target!r}: {self.n_rules} rules, {self.n_conditions} conditions>"

    @cached_property
    def _plan(self) -> Plan:
        return make_plan(self.variables, self.rules, self.classes, self.default)

    @cached_property
    def _labels(self) -> np.ndarray:
        return np.array(self.classes)

    @cached_property
    def _positions(self) -> np.ndarray | None:
        """Where the variables stand in a numeric array, if they can all be taken from it as they are."""
        if any(variable.reading != "number" for variable in self.variables):
            return None
        return np.array([self.columns.index(variable.column) for variable in self.variables], np.int64)
