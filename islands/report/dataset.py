"""The rows behind a report, and whether they are the ones that the models learned from."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from math import isclose
from pathlib import PurePath
from typing import Any

import numpy as np
import polars as pl

from fuzzycore.data.columns.spellings import UNSEEN, category_positions
from fuzzycore.data.columns.values import variable_matrix, variable_values
from fuzzycore.data.options import ReadOptions
from fuzzycore.data.readers.batches import read_batches
from fuzzycore.errors import InputError, checked, unknown
from fuzzycore.model.model import Inference, Model
from fuzzycore.model.notes import row_offset
from fuzzycore.model.variable import Variable
from fuzzycore.training.measures import MEASURES
from islands.report.run import Run

MOST_ROWS = 50_000


class NoDataset(Exception):
    """The run's own table cannot be used. The message says why."""


@dataclass(frozen=True)
class Dataset:
    """Rows of a table: the values of the models' variables, the target and the sample weights."""

    values: dict[str, np.ndarray]  # by variable
    truth: np.ndarray  # numbers, or the positions of classes
    weight: np.ndarray
    n_classes: int
    # By variable, the categories of all models together. A categorical variable's `values` are positions in them.
    categories: dict[str, tuple[str, ...]]
    source: str = ""  # which rows these are, to follow the word "on"

    @property
    def groups(self) -> np.ndarray:
        """Each row's class, or one group for all the rows of a regression."""
        return self.truth if self.n_classes else np.zeros(len(self.truth), np.int64)

    def infer(self, model: Model, firing: bool = False) -> Inference:
        columns = list(map(self._values_of, model.variables))
        values = np.reshape(columns, (len(columns), len(self.truth))).T
        found = model.infer_values(values, np.arange(len(columns)), firing)
        return found._replace(scores=model.responses(found.scores))

    def _values_of(self, variable: Variable) -> np.ndarray:
        """The values as one model's variable codes them: a model has only those rare categories that it uses."""
        values, shared = self.values[variable.name], self.categories[variable.name]
        if shared == variable.categories:
            return values
        own = np.array([*category_positions(variable.categories, shared), UNSEEN])
        return np.where(np.isnan(values), np.nan, own[np.nan_to_num(values).astype(int)])

    def take(self, rows: np.ndarray) -> "Dataset":
        values = {name: column[rows] for name, column in self.values.items()}
        return replace(self, values=values, truth=self.truth[rows], weight=self.weight[rows])

    def joined(self, other: "Dataset") -> "Dataset":
        values = {name: np.append(column, other.values[name]) for name, column in self.values.items()}
        truth, weight = np.append(self.truth, other.truth), np.append(self.weight, other.weight)
        return replace(self, values=values, truth=truth, weight=weight)


class _TrainingCheck:
    """Adds up a model's rule coverage and score over batches, to compare them with those it stored in training."""

    def __init__(self, model: Model) -> None:
        self.model, self.measure = model, model.score and MEASURES.get(model.score.measure)
        self.covers: Any = 0
        self.tally: Any = 0

    def add(self, batch: Dataset) -> None:
        if self.model.score:
            scores, _, covers, _ = batch.infer(self.model)
            self.covers += covers
            if self.measure:
                scores = np.log(scores + 1e-30) if self.model.single_winner else scores
                self.tally += self.measure.tally(scores, batch.truth, batch.weight)

    @property
    def are_as_in_training(self) -> bool:
        score, recorded = self.model.score, [rule.covers for rule in self.model.rules]
        return (
            score is not None
            and np.allclose(self.covers, recorded, rtol=1e-4, atol=0)
            and (not self.measure or isclose(self.measure.value(self.tally), score.training, rel_tol=1e-5))
        )


def load_dataset(run: Run) -> Dataset:
    """The rows to show, from the table that the user names or else from the job's.

    An unreadable table of the user's raises InputError. If the job's is gone or has changed, NoDataset is raised.
    """
    path = run.table or (run.job and run.job.table)
    if not path:
        raise NoDataset("No table is known for these models.")
    if len(run.front[0].targets) > 1:
        raise NoDataset("The model has several outputs, and the page shows the data of one target only.")
    name = PurePath(path.partition("?")[0]).name
    checks = [
        _TrainingCheck(run.front[0]),
        _TrainingCheck(max(run.front, key=lambda model: model.n_conditions)),
    ]
    try:
        dataset, count = _sampled(path, run, checks)
    except InputError as error:
        if run.table:
            raise
        raise NoDataset(f"The training table cannot be used. {str(error).replace(path, name)}") from None
    is_training = all(each.are_as_in_training for each in checks)
    if not (is_training or run.table):
        raise NoDataset(f"The table {name} has changed since training.")
    source = f"the {count:,} training rows" if is_training else f"the {count:,} given rows of {name}"
    if count > MOST_ROWS:
        source = f"a random {MOST_ROWS:,} of {source}"
    return replace(dataset, source=source)


def _sampled(path: str, run: Run, checks: list[_TrainingCheck]) -> tuple[Dataset, int]:
    """A reservoir sample of at most MOST_ROWS rows (those with the lowest random keys), and the count of all rows."""
    random, kept, keys, count = np.random.default_rng(0), None, np.empty(0), 0
    for batch in _batches(path, run):
        for each in checks:
            each.add(batch)
        drawn, count = random.random(len(batch.truth)), count + len(batch.truth)
        low = np.flatnonzero(drawn < (keys.max() if len(keys) == MOST_ROWS else 1))
        kept, keys = kept.joined(batch.take(low)) if kept else batch, np.append(keys, drawn[low])
        if len(keys) > MOST_ROWS:
            lowest = np.sort(keys.argpartition(MOST_ROWS)[:MOST_ROWS])
            kept, keys = kept.take(lowest), keys[lowest]
    if kept is None:
        raise InputError(f"{path} has no row with a value of {run.front[0].target!r}.")
    return kept, count


def _variables_of_all(models: Iterable[Model]) -> list[Variable]:
    found: dict[str, Variable] = {}
    for variable in (each for model in models for each in model.variables):
        earlier = found.get(variable.name, variable).categories
        found[variable.name] = replace(
            variable, categories=tuple(dict.fromkeys(earlier + variable.categories))
        )
    return list(found.values())


def _batches(path: str, run: Run) -> Iterator[Dataset]:
    first: Model = run.front[0]
    variables = _variables_of_all(run.front)
    labels = tuple(map(str, first.classes))
    column = (run.job and run.job.target) or first.target
    target = Variable(first.target, column, "category" if labels else "number", categories=labels)
    weights = [Variable(name, name) for name in [run.job and run.job.weights] if name]
    given = {name: value for name, value in run.reading.items() if value is not None}
    learned = run.job.read.model_dump() if run.job else {}
    if run.job and PurePath(path).suffix != PurePath(run.job.table or "").suffix:
        # How the training file was laid out says nothing about a file of another format.
        learned = {name: learned[name] for name in ("decimal", "date_order", "gaps")}
    options = checked(ReadOptions, learned | given)
    for done, frame in read_batches(path, options, [*variables, target, *weights]):
        with row_offset(done):
            batch = _dataset(frame, variables, target, weights)
        if len(batch.truth):
            yield batch


def _dataset(
    frame: pl.DataFrame, variables: list[Variable], target: Variable, weights: list[Variable]
) -> Dataset:
    """The rows that have a target and a weight."""
    labels, truth, weight = target.categories, variable_values(target, frame), np.ones(frame.height)
    if weights and weights[0].column in frame.columns:
        weight = variable_values(weights[0], frame)
    counts = ~np.isnan(truth) & (weight > 0)
    if labels and (strange := counts & (truth == UNSEEN)).any():
        raise unknown("class", str(frame[target.column][int(strange.argmax())]), labels)
    matrix = variable_matrix(variables, frame if counts.all() else frame.filter(pl.Series(counts)))
    values = {variable.name: each for variable, each in zip(variables, matrix.T, strict=True)}
    truth, categories = truth[counts], {variable.name: variable.categories for variable in variables}
    return Dataset(
        values, truth.astype(np.int64 if labels else float), weight[counts], len(labels), categories
    )
