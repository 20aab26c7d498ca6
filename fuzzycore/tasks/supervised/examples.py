"""From a table and the user's settings to the rows that a search learns from."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import polars as pl

from fuzzycore.data.columns.cells import with_safe_name
from fuzzycore.data.columns.interpretation import Table
from fuzzycore.data.columns.lags import lag_name, with_lags
from fuzzycore.data.columns.leaks import point_out_leaks
from fuzzycore.data.columns.ordering import content_order
from fuzzycore.data.columns.values import variable_matrix, variable_values
from fuzzycore.data.columns.variables import choose_variables
from fuzzycore.data.dependence import repeated_rows, subject_column, subjects
from fuzzycore.data.folds import (
    BLOCKS,
    default_folds,
    grouped_folds,
    latest_fold,
    ranks,
    stratified_folds,
    time_blocks,
    time_ranks,
)
from fuzzycore.data.readers.chunks import Chunks
from fuzzycore.errors import InputError, unknown
from fuzzycore.model.model import Model
from fuzzycore.model.notation import Notation
from fuzzycore.model.notes import held_notes
from fuzzycore.model.plan import Inference
from fuzzycore.model.variable import Variable
from fuzzycore.tasks.supervised.options import SupervisedOptions
from fuzzycore.tasks.supervised.outcomes import outcome_of, suggest_loss
from fuzzycore.tasks.supervised.positive import with_positive
from fuzzycore.tasks.supervised.target import Target, class_weights, make_target, refuse_extreme
from fuzzycore.training.measures import as_measured

log = logging.getLogger(__name__)

_HANDFUL = 10


class Drawn(NamedTuple):
    """How the rows of a sample were drawn from a larger table."""

    boost: np.ndarray  # how many rows each stands for
    surprise: np.ndarray
    target: Target


@dataclass(frozen=True)
class Reader:
    """Reads the target and the weights of any part of a table."""

    target: Target
    weights: str | None
    class_weights: np.ndarray | None

    @property
    def columns(self) -> list[str]:
        return [*self.target.columns, *filter(None, [self.weights])]

    def read(self, frame: pl.DataFrame) -> tuple[pl.DataFrame, np.ndarray, np.ndarray, np.ndarray]:
        """The rows that count, and their truth, weight and training weight."""
        frame, weight = _rows_that_count(frame, self.target.name, self.weights)
        truth = self.target.truth(frame)
        return (
            frame,
            truth,
            weight,
            weight if self.class_weights is None else weight * self.class_weights[truth],
        )


@dataclass(frozen=True)
class Examples:
    """Rows in a shuffled order, so that the first of them are a fair sample."""

    target: Target
    columns: tuple[str, ...]  # the table's inputs, usable or not
    variables: tuple[Variable, ...]
    values: np.ndarray  # (rows, variables)
    truth: np.ndarray  # as `Target.truth` gives it
    weight: np.ndarray  # the user's, which scores are weighted by
    training_weight: np.ndarray  # that times the class's weight, which training is weighted by
    fold: np.ndarray
    block: np.ndarray  # for standard errors: rows of different blocks are independent
    surprise: np.ndarray  # what each row's chance to be sampled was in proportion to
    chunks: Chunks | None = None  # the whole table, if these rows are a sample of it
    # Each date column, if validation is still free to go by one.
    dates: dict[str, np.ndarray] = field(default_factory=dict)
    is_dependent: bool = False  # whether the folds follow a dependence that the user did not declare
    boost: np.ndarray | None = None  # in a sample, how many rows of the table each stands for

    @property
    def worth(self) -> float:
        """How many plain rows of the table each of these tells as much as."""
        if not self.chunks:
            return 1.0
        noise = self.weight * self.surprise**2
        return max(1.0, float(noise.sum() / (noise * self.weight).sum() * self.weight.mean()))

    def take(self, rows: np.ndarray, boost: np.ndarray | float = 1.0) -> "Examples":
        return replace(
            self,
            values=self.values.T.take(rows, axis=1).T,
            truth=self.truth[rows],
            weight=self.weight[rows] * boost,
            training_weight=self.training_weight[rows] * boost,
            fold=self.fold[rows],
            block=self.block[rows],
            dates={},
            boost=None,
            surprise=self.surprise[rows],
        )

    def infer(self, model: Model, firing: bool = False) -> Inference:
        return infer_on(model, self.variables, self.values, firing)

    def reader(self, settings: SupervisedOptions) -> Reader:
        if not self.target.classes:
            return Reader(self.target, settings.weights, None)
        shares = np.bincount(self.truth, self.weight)
        return Reader(self.target, settings.weights, class_weights(self.target, shares, settings))


def positions_among(variables: Sequence[Variable], model: Model) -> np.ndarray:
    """Where each of the model's variables stands among these."""
    position = {variable.name: at for at, variable in enumerate(variables)}
    return np.array([position[each.name] for each in model.variables], np.int64)


def infer_on(
    model: Model, variables: Sequence[Variable], values: np.ndarray, firing: bool = False
) -> Inference:
    """A model's inference from the values of these variables, as (rows, variables)."""
    found = model.infer_values(values, positions_among(variables, model), firing)
    return found._replace(scores=as_measured(model, found.scores))


def with_series(table: Table, settings: SupervisedOptions) -> Table:
    """The table with the lags that the settings ask for. They count rows, so those must be in time order."""
    frame, times = table.frame, settings.ordered_by
    target = check_columns(frame.columns, settings)
    if not settings.lags:
        return table
    if times and (np.diff(time_ranks(frame, times).astype(np.int64)) <= 0).any():
        raise InputError(
            f"Lags need one row for each time, oldest first, but {times!r} does not rise row by row."
        )
    notation = table.notations.get(target, Notation())
    lagged = {lag_name(target, lag): notation for lag in range(1, settings.lags + 1)}
    return Table(with_lags(frame, target, settings.lags), {**table.notations, **lagged})


def make_examples(
    table: Table, settings: SupervisedOptions, inputs: Sequence[str] | None = None, drawn: Drawn | None = None
) -> Examples:
    frame = table.frame
    name = check_columns(frame.columns, settings)
    no_inputs = (name, settings.weights, settings.exposure, settings.event)
    columns = inputs or [column for column in frame.columns if column not in no_inputs]
    if missing := int((~_is_known(frame[name])).sum()):
        log.warning("Leaving out %d row%s with no %r.", missing, "s" * (missing != 1), name)
    known = frame.height - missing
    frame, weight = _rows_that_count(frame, name, settings.weights)
    if known and not frame.height:
        raise InputError("All row weights are zero. At least one weight must be a non-zero number.")
    if frame.height < 2:
        raise InputError(
            f"The table has {frame.height} sample{'s' * (not frame.height)} with a target, too few to learn from."
        )
    target = make_target(frame[name], settings.settled_task, drawn and drawn.target)
    target = replace(target, outcome=outcome_of(settings))
    keep = {*settings.require, *settings.monotone, *settings.terms}
    is_declared = bool(settings.groups or settings.ordered_by or settings.lags)
    subject = None if is_declared else subject_column(frame, no_inputs)
    unused = {*settings.exclude, settings.exposure, settings.groups, settings.ordered_by, *({subject} - keep)}
    candidates = pl.DataFrame([frame[column] for column in columns if column not in unused])
    if not candidates.width:
        raise InputError("The table has no usable column besides the target.")
    variables = choose_variables(Table(candidates, table.notations), keep)
    # A date's weekday, month and time of day come round again, so a prediction that used them would fall back.
    variables = [
        each for each in variables if each.column not in settings.monotone or each.name == each.column
    ]
    point_out_leaks(variables, frame, frame[name], bool(target.classes))
    if settings.event:
        point_out_leaks(variables, frame, frame[settings.event], True)
    rng = np.random.default_rng(settings.seed)
    order = rng.permutation(frame.height)
    truth, weight = target.truth(frame)[order], (weight * drawn.boost if drawn else weight)[order]
    shares = np.bincount(truth, weight).tolist() if target.classes else []
    target = with_positive(target, frame[name], shares, settings)
    training_weight, surprise = weight, drawn.surprise[order] if drawn else np.ones(len(order))
    if target.classes:
        _point_out_rare_classes(target, truth)
        training_weight = weight * class_weights(target, np.bincount(truth, weight), settings)[truth]
    elif settings.class_weight or settings.costs:
        raise InputError(f"Class weights and costs need classes, but {name!r} is predicted as a number.")
    elif settings.event:
        _point_out_few_events(truth)
    elif not settings.keep_extremes and settings.loss != "huber":
        refuse_extreme(name, truth[:, 0] if settings.exposure else truth)
    if _may_take_a_loss(settings, target) and frame[name].dtype.is_numeric():
        suggest_loss(name, frame[name].cast(pl.Float64).to_numpy(), bool(target.classes))
    # Folds are stratified by one number for each row.
    strata = truth if truth.ndim == 1 else np.unique(truth, axis=0, return_inverse=True)[1]
    values = variable_matrix(variables, frame).T
    places = content_order(variables, values)
    variables, values = [variables[at] for at in places], values[np.ix_(np.array(places), order)].T
    is_default_kind = not settings.method and (settings.kind or "vote").lower() in ("vote", "additive")
    folds, groups = settings.folds or default_folds(frame.height, is_default_kind), None
    if settings.groups:
        groups = ranks(frame, settings.groups)[order]
    elif subject:
        log.warning(
            "Validation keeps the rows of each %r together. Set --groups to choose otherwise.", subject
        )
        groups = subjects(frame, subject)[order]
    elif not is_declared and (groups := repeated_rows(values, strata)) is not None:
        log.warning("Many rows are repeats of others. All count, and validation keeps equal rows together.")
    dates = {}
    if groups is not None:
        fold = grouped_folds(groups, strata, folds, rng)
        block = _dealt(groups, fold)
    elif is_declared:
        times = time_ranks(frame, settings.ordered_by)[order] if settings.ordered_by else order
        block = time_blocks(times, fold := latest_fold(times))
    else:
        fold = stratified_folds(strata, bool(target.classes), folds)
        block = _dealt(np.arange(len(fold)), fold)
        if (settings.folds or 1) == 1:
            dates = {name: times[order] for name, times in _dates(frame, variables).items()}
    return Examples(
        target=target,
        columns=tuple(columns),
        variables=tuple(variables),
        values=values,
        truth=truth,
        weight=weight,
        training_weight=training_weight,
        fold=fold,
        block=block,
        surprise=surprise,
        boost=drawn.boost[order] if drawn else None,
        dates=dates,
        is_dependent=groups is not None and not is_declared,
    )


def _may_take_a_loss(settings: SupervisedOptions, target: Target) -> bool:
    """Whether the user has chosen no loss, and nothing that would rule one out."""
    is_open = target.outcome.loss == "squared" and not (settings.loss or settings.kind or settings.method)
    return is_open and settings.task != "classification"


def check_outcomes(frame: pl.DataFrame, settings: SupervisedOptions) -> None:
    """Refuse an outcome that the loss cannot take, while the table is whole and so its row can be named."""
    name, outcome = check_columns(frame.columns, settings), outcome_of(settings)
    if outcome.loss == "squared":
        return
    counts = _is_known(frame[name])
    with held_notes():
        if settings.weights:
            counts = counts & (variable_values(Variable(settings.weights, settings.weights), frame) > 0)
        target = replace(make_target(frame[name], "regression"), outcome=outcome)
        own = pl.DataFrame([frame[column] for column in target.columns])
        target.truth(own.filter(counts), np.flatnonzero(counts))


def _dealt(groups: np.ndarray, fold: np.ndarray) -> np.ndarray:
    """The validated rows' groups, dealt out to the blocks in turn."""
    return np.searchsorted(np.unique(groups[fold >= 0]), groups) % BLOCKS


def _dates(frame: pl.DataFrame, variables: Sequence[Variable]) -> dict[str, np.ndarray]:
    """The columns of dates by name, also those that no rule may use, and serial numbers that are read as dates."""
    dates = {
        name: Variable(name, name, "date")
        for name, kind in frame.schema.items()
        if kind in (pl.Date, pl.Datetime)
    }
    dates |= {each.column: each for each in variables if each.reading == "date"}
    return {name: variable_values(dates[name], frame) for name in sorted(dates)}


def check_columns(columns: list[str], settings: SupervisedOptions) -> str:
    """Returns the target's name."""
    if settings.target is None:
        raise InputError("Name the column to predict as the target.")
    if settings.groups and (settings.ordered_by or settings.lags):
        raise InputError("Validation goes by groups or by time, not both.")
    if (settings.folds or 1) > 1 and (settings.ordered_by or settings.lags):
        raise InputError(
            "Validation in time order holds out the latest fifth of the rows. Leave folds unset."
        )
    if settings.target in (settings.weights, settings.groups, settings.ordered_by):
        raise InputError(f"The target {settings.target!r} cannot also weigh, group or order the rows.")
    for role, name in (("exposure", settings.exposure), ("event", settings.event)):
        if name and name in (settings.target, *settings.require, *settings.monotone):
            raise InputError(f"The {role} {name!r} cannot also be the target, or a column for rules to test.")
    roles = (
        settings.target,
        settings.weights,
        settings.groups,
        settings.ordered_by,
        settings.exposure,
        settings.event,
    )
    lagged = [lag_name(settings.target, lag) for lag in range(1, settings.lags + 1)]
    for name in (*roles, *settings.exclude, *settings.require, *settings.monotone):
        if name is not None and name not in columns + lagged:
            raise unknown("column", name, columns)
    return settings.target


def _is_known(column: pl.Series) -> np.ndarray:
    column = with_safe_name(column)
    return (column.fill_nan(None) if column.dtype.is_float() else column).is_not_null().to_numpy()


def _rows_that_count(
    frame: pl.DataFrame, target: str, weights: str | None
) -> tuple[pl.DataFrame, np.ndarray]:
    known = _is_known(frame[target])
    weight = variable_values(Variable(weights, weights), frame) if weights else np.ones(frame.height)
    if weights and not (weight[known] >= 0).all():
        raise InputError(f"The row weights {weights!r} hold a missing value or a negative number.")
    counts = known & (weight > 0)
    return (frame, weight) if counts.all() else (frame.filter(counts), weight[counts])


def _point_out_few_events(truth: np.ndarray) -> None:
    if 0 < (events := int(truth[:, 0].sum())) < _HANDFUL:
        log.warning("The table has only %d event%s, so its hazards are rough.", events, "s" * (events != 1))


def _point_out_rare_classes(target: Target, truth: np.ndarray) -> None:
    counts = np.bincount(truth)
    if rare := [
        f"{label!r} ({count})"
        for label, count in zip(target.classes, counts, strict=True)
        if count < _HANDFUL
    ]:
        log.warning("Classes with only a handful of rows: %s. Their scores are rough.", ", ".join(rare))
