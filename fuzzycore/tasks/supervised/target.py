"""The column to predict, and how much each row counts."""

import logging
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np
import polars as pl

from fuzzycore.data.columns.cells import refuse_sheet_errors, unreadable_rows, with_safe_name
from fuzzycore.data.columns.numbers import split_units, word_among_numbers
from fuzzycore.errors import InputError
from fuzzycore.model.model import Model
from fuzzycore.model.outcome import Outcome
from fuzzycore.model.rule import Label
from fuzzycore.statistics.costs import class_position, cost_matrix
from fuzzycore.tasks.supervised.options import SupervisedOptions
from fuzzycore.tasks.supervised.outcomes import read_outcomes

log = logging.getLogger(__name__)
Value = TypeVar("Value")

MAX_CLASSES = 200
_MOST_NUMBERED_CLASSES = 20
# Up to this many values of a target are extreme if they lie this many times further out than all the rest.
_MOST_EXTREMES, _TIMES_FURTHER = 3, 10


@dataclass(frozen=True)
class Target:
    name: str
    classes: tuple[Label, ...]  # none for a number
    outcome: Outcome = field(default_factory=Outcome)
    positive: Label | None = None  # of two classes

    @classmethod
    def of(cls, model: Model) -> "Target":
        return cls(model.target, model.classes, model.outcome, model.positive)

    @property
    def columns(self) -> list[str]:
        """The target's own, and any of exposures or of events."""
        return [self.name, *filter(None, [self.outcome.exposure, self.outcome.event])]

    @property
    def positive_at(self) -> int:
        """The position of `positive` among two classes."""
        return int(self.classes[1] == self.positive)

    def truth(self, frame: pl.DataFrame, rows: np.ndarray | None = None) -> np.ndarray:
        """The position of each row's class, or what `read_outcomes` gives for a number."""
        if not self.classes:
            return read_outcomes(self.name, self.outcome, frame, rows)
        labels = _plain(frame[self.name])
        if not labels.len():
            return np.zeros(0, np.int64)
        return labels.replace_strict(list(self.classes), range(len(self.classes))).to_numpy().astype(np.int64)

    def by_class(self, given: Mapping[Label, Value], default: Value) -> list[Value]:
        """A value for each class."""
        values = [default] * len(self.classes)
        for label, value in given.items():
            values[class_position(self.classes, label)] = value
        return values


def _plain(column: pl.Series) -> pl.Series:
    column = with_safe_name(column)
    return column if column.dtype.is_numeric() or column.dtype == pl.Boolean else column.cast(pl.String)


def make_target(column: pl.Series, task: str | None, pilot: Target | None = None) -> Target:
    """A `pilot` from other rows of the same table settles the task."""
    name = column.name
    if column.dtype == pl.Duration or column.dtype.is_nested():
        kind = "durations" if column.dtype == pl.Duration else "lists or records"
        raise InputError(
            f"The target {name!r} holds {kind}. Give it as plain numbers, such as days, or as labels."
        )
    refuse_sheet_errors(column)
    values = _plain(column).unique().sort()
    if values.dtype.is_float() and values.is_infinite().any():
        raise InputError(f"The target {name!r} holds an infinite value.")
    if task is None:
        if (
            values.dtype == pl.String
            and len(values) > _MOST_NUMBERED_CLASSES
            and (word := word_among_numbers(values))
        ):
            raise InputError(
                f"The target {name!r} holds numbers, but also {word!r}. Mend that, or name it with --gaps."
            )
        task, reason = infer_task(values, len(column))
        task = task if pilot is None else "classification" if pilot.classes else "regression"
        log.info("Task: %s, since %r holds %s. Set --task to choose otherwise.", task, name, reason)
    if task == "regression":
        if values.dtype == pl.String and len(
            words := unreadable_rows(values, split_units(values).numbers("."))
        ):
            raise InputError(
                f"The target {name!r} holds {values[words[0]]!r}, which is not a number. "
                "Mend that, or name it with --gaps."
            )
        return Target(name, ())
    if len(values) == 1:
        raise InputError(
            f"The target {name!r} has one class only, {values[0]!r}. A classifier needs two or more."
        )
    if len(values) > MAX_CLASSES:
        raise InputError(f"The target {name!r} has {len(values)} classes, and the limit is {MAX_CLASSES}.")
    return Target(name, tuple(values))


def infer_task(values: pl.Series, rows: int) -> tuple[str, str]:
    count = len(values)
    if not values.dtype.is_numeric() or count <= 2:
        return "classification", f"{count} label{'s' * (count != 1)}"
    if (values.cast(pl.Float64) % 1 != 0).any():
        return "regression", "numbers with fractions"
    if count <= min(_MOST_NUMBERED_CLASSES, rows / 3):
        return "classification", f"only {count} different whole numbers"
    return "regression", f"{count} different whole numbers"


def refuse_extreme(name: str, truth: np.ndarray) -> None:
    """Refuse a target with a value so far out that it alone would decide the model, such as a code or a typing slip.

    A skewed target has wide steps between its largest values. So the longer the tail of the other values is beside
    a normal distribution's, the further out a value may lie.
    """
    values, median = np.unique(truth), np.quantile(truth, 0.5, method="lower")
    distances = np.abs(values / 2 - median / 2)
    order = np.argsort(distances)
    for count in range(1, _MOST_EXTREMES + 1):
        extremes, rest = values[order[-count:]], order[:-count]
        if len(rest) < 4 or np.isin(truth, values[rest]).sum() < 20:
            return
        furthest, usual = distances[rest[-1]], np.quantile(distances[rest], 0.9)
        if distances[order[-count]] / furthest > _TIMES_FURTHER * max(1, furthest / usual / 3):
            value, others = f"{extremes[-1]:.15g}", values[rest]
            rows = int((truth == extremes[-1]).sum())
            raise InputError(
                f"The target {name!r} holds {value} in {rows} row{'s' * (rows != 1)}, far outside its usual "
                f"{others.min():.4g} to {others.max():.4g}. If that stands for a missing value, say so with "
                f"--gaps {shlex.quote(f'{name}={value}')} (in Python, gaps={{{name!r}: {value}}}). "
                "If it is real, give --keep-extremes (keep_extremes=True)."
            )


def costs_are_weights(target: Target, settings: SupervisedOptions) -> bool:
    """Between two classes, costs choose a threshold. More classes have none, so costs weigh them in training."""
    if settings.class_weight == "costs" and not settings.costs:
        raise InputError("The class weight 'costs' needs costs. Give them, or choose another class weight.")
    return settings.class_weight == "costs" or bool(
        settings.costs and not settings.class_weight and len(target.classes) > 2
    )


def class_weights(target: Target, shares: np.ndarray, settings: SupervisedOptions) -> np.ndarray:
    """What a row of each class counts for in training. Unless they are given, they follow from the measure."""
    if isinstance(settings.class_weight, dict):
        weights = np.array(target.by_class(settings.class_weight, 1.0))
    elif costs_are_weights(target, settings):
        costs = cost_matrix(target.classes, settings.costs)
        weights = costs.sum(axis=1) - len(costs) * costs.diagonal()
    elif settings.class_weight or (
        settings.scoring in ("balanced_accuracy", "g_mean") and not settings.threshold
    ):
        weights = 1 / shares
    else:
        weights = np.ones(len(shares))
    if weights.max() <= 0 or weights.min() < 0:
        raise InputError("The class weights or costs leave nothing to gain from a right prediction.")
    return weights


def check_magnitude(truth: np.ndarray, what: str) -> None:
    """The default search takes a target in any unit. Others square its errors as they are."""
    if not 1e-40 < (largest := float(np.abs(truth).max())) < 1e40 and largest:
        raise InputError(
            f"{what} needs a target between 1e-40 and 1e40, and this one reaches {largest:.0e}. Change its unit."
        )
