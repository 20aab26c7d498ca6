"""The rows behind a report, and whether they are the ones that the models learned from."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import PurePath

import numpy as np
import polars as pl

from fuzzycore.data.columns.spellings import UNSEEN, category_positions
from fuzzycore.data.columns.values import variable_matrix, variable_values
from fuzzycore.data.options import ReadOptions
from fuzzycore.data.readers.batches import read_batches
from fuzzycore.errors import InputError, checked
from fuzzycore.evaluation.outcomes import TrainingCheck, outcome_variables, read_truth
from fuzzycore.model.model import Inference, Model
from fuzzycore.model.notes import row_offset, silenced_notes
from fuzzycore.model.variable import Variable
from islands.report.run import Run
from islands.service.table_evaluation import file_name
from islands.service.tasks.testing import split_table

MOST_ROWS = 50_000


class NoDataset(Exception):
    """The run's own table cannot be used. The message says why."""


@dataclass(frozen=True)
class Dataset:
    """Rows of a table: the values of the models' variables, the target and the sample weights."""

    values: dict[str, np.ndarray]  # by variable
    truth: np.ndarray  # as `Target.truth` gives it
    weight: np.ndarray
    n_classes: int
    # By variable, the categories of all models together. A categorical variable's `values` are positions in them.
    categories: dict[str, tuple[str, ...]]
    source: str = ""  # which rows these are, to follow the word "on"
    is_training: bool = False

    @property
    def groups(self) -> np.ndarray:
        """Each row's class, or one group for all the rows of a regression."""
        return self.truth if self.n_classes else np.zeros(len(self.truth), np.int64)

    def infer(self, model: Model, firing: bool = False) -> Inference:
        columns = list(map(self._values_of, model.variables))
        values = np.reshape(columns, (len(columns), len(self.truth))).T
        return model.infer_values(values, np.arange(len(columns)), firing)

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
        truth, weight = np.concatenate([self.truth, other.truth]), np.append(self.weight, other.weight)
        return replace(self, values=values, truth=truth, weight=weight)


def load_dataset(run: Run) -> Dataset:
    """The rows to show, from the table that the user names or else from the job's.

    An unreadable table of the user's raises InputError. If the job's is gone or has changed, NoDataset is raised.
    """
    path = run.table or (run.job and run.job.table)
    if not path:
        raise NoDataset("No table is known for these models.")
    if len(run.front[0].targets) > 1:
        raise NoDataset("The model has several outputs, and the page shows the data of one target only.")
    name = file_name(path)
    checks = [
        TrainingCheck(run.front[0]),
        TrainingCheck(max(run.front, key=lambda model: model.n_conditions)),
    ]
    try:
        dataset, count = _sampled(path, run, checks)
    except InputError as error:
        if run.table:
            raise
        raise NoDataset(f"The training table cannot be used. {str(error).replace(path, name)}") from None
    is_training = all(each.may_be_training_rows for each in checks)
    if not (is_training or run.table):
        raise NoDataset(f"The table {name} has changed since training.")
    source = f"the {count:,} training rows" if is_training else f"the {count:,} given rows of {name}"
    if count > MOST_ROWS:
        source = f"a random {MOST_ROWS:,} of {source}"
    return replace(dataset, source=source, is_training=is_training)


def training_path(run: Run, dataset: Dataset | None) -> str | None:
    """Where the rows that the models learned from are now, if they are known to be anywhere."""
    if dataset and dataset.is_training:
        return run.table or (run.job.table if run.job else None)
    if run.table:
        own = replace(run, table=None, reading={})
        with suppress(NoDataset), silenced_notes():
            return training_path(own, load_dataset(own))
    return None


def _sampled(path: str, run: Run, checks: list[TrainingCheck]) -> tuple[Dataset, int]:
    """A reservoir sample of at most MOST_ROWS rows (those with the lowest random keys), and the count of all rows."""
    random, kept, keys, count = np.random.default_rng(0), None, np.empty(0), 0
    for batch in _batches(path, run):
        for each in checks:
            each.add(batch.infer(each.model), batch.truth, batch.weight)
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
    target, weights = (run.job and run.job.target) or first.target, run.job.weights if run.job else None
    outcomes = outcome_variables(first, [target]) + [Variable(name, name) for name in filter(None, [weights])]
    given = {name: value for name, value in run.reading.items() if value is not None}
    learned = run.job.read.model_dump() if run.job else {}
    if run.job and PurePath(path).suffix != PurePath(run.job.table or "").suffix:
        # How the training file was laid out says nothing about a file of another format.
        learned = {name: learned[name] for name in ("decimal", "date_order", "gaps")}
    options = checked(ReadOptions, learned | given)
    frames: Iterable[tuple[int, pl.DataFrame]] = read_batches(path, options, [*variables, *outcomes])
    if run.job and run.job.test_fold is not None and not run.table:
        frames = [(0, split_table(path, run.job.task_options)[0].frame)]
    for done, frame in frames:
        with row_offset(done):
            batch = _dataset(frame, variables, first, target, weights)
        if len(batch.truth):
            yield batch


def _dataset(
    frame: pl.DataFrame, variables: list[Variable], model: Model, target: str, weights: str | None
) -> Dataset:
    """The rows that have a target and a weight."""
    weight = (
        variable_values(Variable(weights, weights), frame)
        if weights and weights in frame.columns
        else np.ones(frame.height)
    )
    counts, truth = read_truth(model, target, frame, weight)
    matrix = variable_matrix(variables, frame if counts.all() else frame.filter(pl.Series(counts)))
    values = {variable.name: each for variable, each in zip(variables, matrix.T, strict=True)}
    categories = {variable.name: variable.categories for variable in variables}
    return Dataset(values, truth, weight[counts], len(model.classes), categories)
