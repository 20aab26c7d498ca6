"""The rows behind a report, and whether they are the ones that the models learned from."""

from dataclasses import dataclass, replace
from math import isclose
from pathlib import PurePath

import numpy as np
import polars as pl

from fuzzycore.errors import InputError, checked, unknown
from fuzzycore.model.model import Inference, Model
from fuzzycore.model.variable import Variable
from fuzzycore.tables.lags import with_model_lags
from fuzzycore.tables.options import ReadOptions
from fuzzycore.tables.reading import read_table
from fuzzycore.tables.values import UNSEEN, variable_matrix, variable_values
from fuzzycore.tasks.measures import MEASURES
from islands.report.run import Run

MOST_ROWS = 50_000


class NoEvidence(Exception):
    """Says why the run's own table cannot be used."""


@dataclass(frozen=True)
class Evidence:
    values: dict[str, np.ndarray]  # by variable
    truth: np.ndarray  # numbers, or the positions of classes
    weight: np.ndarray
    n_classes: int
    source: str = ""  # which rows these are, to follow the word "on"

    @property
    def groups(self) -> np.ndarray:
        """Each row's class, or one group for all the rows of a regression."""
        return self.truth if self.n_classes else np.zeros(len(self.truth), np.int64)

    def infer(self, model: Model, firing: bool = False) -> Inference:
        columns = [self.values[variable.name] for variable in model.variables]
        values = np.reshape(columns, (len(columns), len(self.truth))).T
        return model.infer_values(values, np.arange(len(columns)), firing)

    def take(self, rows: np.ndarray) -> "Evidence":
        values = {name: column[rows] for name, column in self.values.items()}
        return replace(self, values=values, truth=self.truth[rows], weight=self.weight[rows])


def find_evidence(run: Run) -> Evidence:
    """A table that the user names must be readable. The job's own may be gone, or may have changed."""
    path = run.table or (run.job and run.job.table)
    if not path:
        raise NoEvidence("No table is known for these models.")
    if len(run.front[0].targets) > 1:
        raise NoEvidence("The model has several outputs, and the page shows the data of one target only.")
    name = PurePath(path.partition("?")[0]).name
    try:
        evidence = _read(path, run)
    except InputError as error:
        if run.table:
            raise
        raise NoEvidence(f"The training table cannot be used. {str(error).replace(path, name)}") from None
    largest = max(run.front, key=lambda model: model.n_conditions)
    is_training = all(_gives_recorded_figures(model, evidence) for model in (run.front[0], largest))
    if not (is_training or run.table):
        raise NoEvidence(f"The table {name} has changed since training.")
    count = len(evidence.truth)
    source = f"the {count:,} training rows" if is_training else f"the {count:,} given rows of {name}"
    if count > MOST_ROWS:
        evidence = evidence.take(np.sort(np.random.default_rng(0).choice(count, MOST_ROWS, replace=False)))
        source = f"a random {MOST_ROWS:,} of {source}"
    return replace(evidence, source=source)


def _read(path: str, run: Run) -> Evidence:
    first: Model = run.front[0]
    variables = list({each.name: each for model in run.front for each in model.variables}.values())
    labels = tuple(map(str, first.classes))
    column = (run.job and run.job.target) or first.target
    target = Variable(first.target, column, "category" if labels else "number", categories=labels)
    weights = [Variable(name, name) for name in [run.job and run.job.weights] if name]
    given = {name: value for name, value in run.reading.items() if value is not None}
    options = checked(ReadOptions, (run.job.read.model_dump() if run.job else {}) | given)
    frame = read_table(path, options, [*variables, target, *weights])
    for model in run.front:
        frame = with_model_lags(frame, model)
    truth, weight = variable_values(target, frame), np.ones(frame.height)
    if weights and weights[0].column in frame.columns:
        weight = variable_values(weights[0], frame)
    counts = ~np.isnan(truth) & (weight > 0)
    if labels and (strange := counts & (truth == UNSEEN)).any():
        raise unknown("class", str(frame[column][int(strange.argmax())]), labels)
    if not counts.any():
        raise InputError(f"{path} has no row with a value of {first.target!r}.")
    matrix = variable_matrix(variables, frame if counts.all() else frame.filter(pl.Series(counts)))
    values = {variable.name: each for variable, each in zip(variables, matrix.T, strict=True)}
    return Evidence(values, truth[counts].astype(np.int64 if labels else float), weight[counts], len(labels))


def _gives_recorded_figures(model: Model, evidence: Evidence) -> bool:
    """Whether the rules cover as many rows, and score as well, as they did in training."""
    if model.score is None:
        return False
    scores, _, covers = evidence.infer(model)
    scores = np.log(scores + 1e-30) if model.single_winner else scores
    measure = MEASURES.get(model.score.measure)
    return np.allclose(covers, [rule.covers for rule in model.rules], rtol=1e-4, atol=0) and (
        measure is None
        or isclose(measure(scores, evidence.truth, evidence.weight), model.score.training, rel_tol=1e-5)
    )
