"""Gauss-Newton tuning of any model on some rows, and backward elimination of its rules."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fuzzycore.audit.readability import FIRING_LEVEL
from fuzzycore.model.model import Model
from fuzzycore.model.plan import Inference
from fuzzycore.tasks.tuning.options import Tuning
from fuzzycore.tasks.tuning.tuner import TableTuner
from fuzzycore.training.quasi_newton import minimise

_DIFFERENCE_STEP = 1e-4
# The precisions of the normal priors on a gene, which keep a term and a conclusion near where they were given.
_TERM_PRECISION, _CONCLUSION_PRECISION = 2.0, 0.3


class Sample(NamedTuple):
    """The rows that a model is tuned or scored on."""

    values: np.ndarray  # (rows, variables), in the order of the model's `variables`
    truth: np.ndarray  # (outputs, rows); for a classifier (1, rows), with the index of each row's class
    weight: np.ndarray

    def take(self, rows: np.ndarray | slice) -> "Sample":
        return Sample(self.values[rows], self.truth[:, rows], self.weight[rows])


@dataclass(frozen=True)
class Loss:
    """A model's RMSE or log loss. A row that gets no prediction counts as an error of the target's whole range."""

    model: Model
    sample: Sample

    @property
    def units(self) -> np.ndarray:
        """What errors are divided by: 1 for a single output, or else each output's standard deviation."""
        truth = self.sample.truth
        return (
            truth.std(axis=1, keepdims=True) + 1e-12 * np.abs(truth).max(axis=1, keepdims=True) + 1e-300
            if len(truth) > 1
            else np.ones((1, 1))
        )

    @cached_property
    def negligible(self) -> float:
        """An error this small counts as none."""
        return 1e-12 * float(np.abs(self.sample.truth / self.units).max() or 1)

    def row_values(self, scores: np.ndarray) -> np.ndarray:
        """Each row's residuals, or for a classifier the log probability of each class."""
        model, truth = self.model, self.sample.truth
        if model.classes:
            scores = np.log(scores + 1e-6) if model.single_winner else scores
            return scores - np.logaddexp.reduce(scores, axis=0)
        return np.where(np.isnan(scores), np.ptp(truth, axis=1, keepdims=True), scores - truth) / self.units

    def of(self, row_values: np.ndarray) -> float:
        """The loss over all rows, from their `row_values`."""
        weight = self.sample.weight
        if self.model.classes:
            return float(
                -(np.take_along_axis(row_values, self.sample.truth, 0) * weight).sum() / weight.sum()
            )
        return float(np.sqrt((row_values * row_values * weight).sum() / weight.sum() / len(row_values)))


class Fitting:
    """A tuner and the rows that it is fitted to. `point` and `kept` are as for `TermTuner`."""

    def __init__(self, tuner: TableTuner, sample: Sample) -> None:
        self.tuner, self.sample = tuner, sample._replace(weight=sample.weight / sample.weight.mean())
        self.loss = Loss(tuner.original, self.sample)
        self._precisions = np.where(tuner.moves_term, _TERM_PRECISION, _CONCLUSION_PRECISION)

    def infer(self, point: np.ndarray, kept: np.ndarray, firing: bool = False) -> Inference:
        values = self.sample.values
        return self.tuner.infer(point, kept, values, np.arange(values.shape[1]), firing)

    def error(self, point: np.ndarray, kept: np.ndarray) -> float:
        return self.loss.of(self._row_values(point, kept))

    def refined(self, point: np.ndarray, kept: np.ndarray, passes: int, freedom: float = 1.0) -> np.ndarray:
        """The point after up to `passes` Gauss-Newton steps. Terms move within the share `freedom` of their ranges."""
        tuner, weight, is_classifier = self.tuner, self.sample.weight, bool(self.tuner.original.classes)
        reach = np.where(tuner.moves_term, freedom, 1.0)
        lower, upper = reach * tuner.lower, reach * tuner.upper

        def cost(at: np.ndarray) -> float:
            error = self.error(at, kept)
            return (
                len(weight) * (error if is_classifier else np.log(error + self.loss.negligible))
                + (self._precisions * at * at).sum() / 2
            )

        def derivatives(at: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            row_values = self._row_values(at, kept)
            slopes = np.array(
                [
                    self._row_values(at + step, kept) - row_values
                    for step in _DIFFERENCE_STEP * np.eye(len(at))
                ]
            )
            # The prediction jumps where a row's last rule stops firing, and a jump is no derivative.
            slopes = np.where(
                np.abs(slopes) < 0.1 * (self.loss.of(row_values) + np.ptp(row_values)),
                slopes / _DIFFERENCE_STEP,
                0,
            )
            if is_classifier:
                curvature = weight * np.exp(row_values)
                residuals = -weight * (np.arange(len(row_values))[:, None] == self.sample.truth)
            else:
                curvature = weight / (
                    len(row_values) * self.loss.of(row_values) ** 2 + self.loss.negligible**2
                )
                residuals = curvature * row_values
            scaled = (slopes * np.sqrt(curvature)).reshape(len(at), -1)
            hessian = np.einsum("ar,br->ab", scaled, scaled) + np.diag(self._precisions)
            return (slopes * residuals).sum(axis=(1, 2)) + self._precisions * at, hessian

        limits = lower, upper, np.where(tuner.moves_term, 0.4, 4.0)
        return minimise(cost, derivatives, point.clip(lower, upper), limits, passes) if len(point) else point

    def pruned(self, point: np.ndarray, kept: np.ndarray, tries: int = 40) -> list[np.ndarray]:
        """Backward elimination: each selection of rules drops from the one before the rule that matters least.

        What dropping a rule costs is measured again only for the `tries` rules that were cheapest last time.
        """
        selections, rises = [kept], np.full(len(kept), -np.inf)
        while len(droppable := np.flatnonzero(selections[-1] & self.tuner.optional)):
            last = selections[-1]
            tried = droppable[
                rises[droppable].argsort(kind="stable")[: tries if len(selections) > 1 else None]
            ]
            without = [last & (np.arange(len(last)) != rule) for rule in tried]
            rises[tried] = np.array([self.error(point, each) for each in without]) - self.error(point, last)
            selections.append(without[rises[tried].argmin()])
        return selections

    def freeze_untested(self, rules: bool) -> None:
        """Freeze each parameter that no row's prediction depends on, and with `rules` each rule that no row fires."""
        tuner = self.tuner
        origin, every = np.zeros(len(tuner.lower)), np.ones(len(tuner.optional), bool)
        found = self.infer(origin, every, firing=True)
        if rules:
            tuner.optional &= (found.firing > FIRING_LEVEL * found.firing.max(axis=0)).any(axis=1)
        for at, axis in enumerate(np.eye(len(origin))):
            moved = (self.infer(axis * end, every).scores for end in (tuner.lower[at], tuner.upper[at]))
            if all(np.array_equal(scores, found.scores, equal_nan=True) for scores in moved):
                tuner.lower[at] = tuner.upper[at] = 0

    def _row_values(self, point: np.ndarray, kept: np.ndarray) -> np.ndarray:
        return self.loss.row_values(self.infer(point, kept).scores)


def make_tuner(
    model: Model, sample: Sample, tuning: Tuning = "free", frozen: Collection[str] = ()
) -> TableTuner:
    """The model's tuner, with the ranges of its conclusions taken from these rows."""
    columns = dict(zip((each.name for each in model.variables), sample.values.T, strict=True))
    columns |= dict(zip(model.targets, sample.truth, strict=True))
    known = {name: each[~np.isnan(each)] for name, each in columns.items()}
    deviations = {name: float(each.size and each.std()) or 1.0 for name, each in known.items()}
    return TableTuner(model, tuning, frozen, deviations)


def refine_model(
    model: Model, sample: Sample, frozen: Collection[str] = (), tuning: Tuning = "free", passes: int = 20
) -> Model:
    """The model with its terms and conclusions fitted to the rows. `frozen` is as for `TableTuner`."""
    tuner, kept = make_tuner(model, sample, tuning, frozen), np.ones(model.n_rules, bool)
    return tuner.model(Fitting(tuner, sample).refined(np.zeros(len(tuner.lower)), kept, passes), kept)
