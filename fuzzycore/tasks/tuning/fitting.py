"""Refine any model on some rows, and prune its rules. Both run on the model's own inference."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fuzzycore.audit.readability import FIRING_LEVEL
from fuzzycore.model.model import Model
from fuzzycore.model.plan import Inference
from fuzzycore.tasks.tuning.knobs import Knobs
from fuzzycore.tasks.tuning.ranges import Tuning
from fuzzycore.training.quasi_newton import minimise

_NUDGE = 1e-4
# The precisions of the priors that hold a fuzzy set and a conclusion where they were, in nats at one unit.
_SET_STIFFNESS, _CONCLUSION_STIFFNESS = 2.0, 0.3


class Sample(NamedTuple):
    values: np.ndarray  # (rows, variables), in the order of the model's `variables`
    truth: np.ndarray  # (outputs, rows); of a classifier (1, rows), each class's position
    weight: np.ndarray

    def take(self, rows: np.ndarray | slice) -> "Sample":
        return Sample(self.values[rows], self.truth[:, rows], self.weight[rows])


@dataclass(frozen=True)
class Loss:
    """A model's RMSE or log loss. A row that it leaves without an answer counts as missed by the whole range."""

    model: Model
    sample: Sample

    @property
    def units(self) -> np.ndarray:
        """Several outputs are each measured in their own spread."""
        truth = self.sample.truth
        return (
            truth.std(axis=1, keepdims=True) + 1e-12 * np.abs(truth).max(axis=1, keepdims=True) + 1e-300
            if len(truth) > 1
            else np.ones((1, 1))
        )

    @cached_property
    def least(self) -> float:
        """An error this small counts as none."""
        return 1e-12 * float(np.abs(self.sample.truth / self.units).max() or 1)

    def levels(self, scores: np.ndarray) -> np.ndarray:
        """Each row's misses, or the logs of its classes' probabilities."""
        model, truth = self.model, self.sample.truth
        if model.classes:
            scores = np.log(scores + 1e-6) if model.single_winner else scores
            return scores - np.logaddexp.reduce(scores, axis=0)
        return np.where(np.isnan(scores), np.ptp(truth, axis=1, keepdims=True), scores - truth) / self.units

    def of(self, levels: np.ndarray) -> float:
        weight = self.sample.weight
        if self.model.classes:
            return float(-(np.take_along_axis(levels, self.sample.truth, 0) * weight).sum() / weight.sum())
        return float(np.sqrt((levels * levels * weight).sum() / weight.sum() / len(levels)))


class Fitting:
    """A model's knobs on some rows."""

    def __init__(self, knobs: Knobs, sample: Sample) -> None:
        self.knobs, self.sample = knobs, sample._replace(weight=sample.weight / sample.weight.mean())
        self.loss = Loss(knobs.original, self.sample)
        self._stiffness = np.where(knobs.is_set, _SET_STIFFNESS, _CONCLUSION_STIFFNESS)

    def infer(self, point: np.ndarray, kept: np.ndarray, firing: bool = False) -> Inference:
        values = self.sample.values
        return self.knobs.plan(point, kept).infer(values, np.arange(values.shape[1]), firing)

    def error(self, point: np.ndarray, kept: np.ndarray) -> float:
        return self.loss.of(self._levels(point, kept))

    def refined(self, point: np.ndarray, kept: np.ndarray, passes: int, freedom: float = 1.0) -> np.ndarray:
        """Gauss-Newton steps. The fuzzy sets use at most the share `freedom` of their ranges."""
        knobs, weight, is_classifier = self.knobs, self.sample.weight, bool(self.knobs.original.classes)
        reach = np.where(knobs.is_set, freedom, 1.0)
        lower, upper = reach * knobs.lower, reach * knobs.upper

        def cost(at: np.ndarray) -> float:
            error = self.error(at, kept)
            return (
                len(weight) * (error if is_classifier else np.log(error + self.loss.least))
                + (self._stiffness * at * at).sum() / 2
            )

        def derivatives(at: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            levels = self._levels(at, kept)
            slopes = np.array([self._levels(at + nudge, kept) - levels for nudge in _NUDGE * np.eye(len(at))])
            # A row at the edge of all rules' reach jumps, and a jump says nothing of the slope.
            slopes = np.where(
                np.abs(slopes) < 0.1 * (self.loss.of(levels) + np.ptp(levels)), slopes / _NUDGE, 0
            )
            if is_classifier:
                curvature = weight * np.exp(levels)
                pull = -weight * (np.arange(len(levels))[:, None] == self.sample.truth)
            else:
                curvature = weight / (len(levels) * self.loss.of(levels) ** 2 + self.loss.least**2)
                pull = curvature * levels
            scaled = (slopes * np.sqrt(curvature)).reshape(len(at), -1)
            hessian = np.einsum("ar,br->ab", scaled, scaled) + np.diag(self._stiffness)
            return (slopes * pull).sum(axis=(1, 2)) + self._stiffness * at, hessian

        limits = lower, upper, np.where(knobs.is_set, 0.4, 4.0)
        return minimise(cost, derivatives, point.clip(lower, upper), limits, passes) if len(point) else point

    def pruned(self, point: np.ndarray, kept: np.ndarray, tries: int = 40) -> list[np.ndarray]:
        """Ever fewer rules: each selection lacks the rule that the one before would miss least.

        What dropping a rule costs is measured again only for the `tries` rules that were cheapest last time.
        """
        selections, rises = [kept], np.full(len(kept), -np.inf)
        while len(open_ := np.flatnonzero(selections[-1] & self.knobs.optional)):
            last = selections[-1]
            tried = open_[rises[open_].argsort(kind="stable")[: tries if len(selections) > 1 else None]]
            without = [last & (np.arange(len(last)) != rule) for rule in tried]
            rises[tried] = np.array([self.error(point, each) for each in without]) - self.error(point, last)
            selections.append(without[rises[tried].argmin()])
        return selections

    def hold_unseen(self, rules: bool) -> None:
        """The rows cannot judge a number that none depends on, nor `rules` that none fires, so those stay."""
        knobs = self.knobs
        origin, every = np.zeros(len(knobs.unit)), np.ones(len(knobs.optional), bool)
        found = self.infer(origin, every, firing=True)
        if rules:
            knobs.optional &= (found.firing > FIRING_LEVEL * found.firing.max(axis=0)).any(axis=1)
        for at, axis in enumerate(np.eye(len(origin))):
            moved = (self.infer(axis * end, every).scores for end in (knobs.lower[at], knobs.upper[at]))
            if all(np.array_equal(scores, found.scores, equal_nan=True) for scores in moved):
                knobs.lower[at] = knobs.upper[at] = 0

    def _levels(self, point: np.ndarray, kept: np.ndarray) -> np.ndarray:
        return self.loss.levels(self.infer(point, kept).scores)


def make_knobs(model: Model, sample: Sample, tuning: Tuning = "free", frozen: Collection[str] = ()) -> Knobs:
    columns = dict(zip((each.name for each in model.variables), sample.values.T, strict=True))
    columns |= dict(zip(model.targets, sample.truth, strict=True))
    known = {name: each[~np.isnan(each)] for name, each in columns.items()}
    spreads = {name: float(each.size and each.std()) or 1.0 for name, each in known.items()}
    return Knobs(model, tuning, frozen, spreads)


def refine_model(
    model: Model, sample: Sample, frozen: Collection[str] = (), tuning: Tuning = "free", passes: int = 20
) -> Model:
    """The model with its terms and conclusions fitted to the rows. `frozen` is as for `Knobs`."""
    knobs, kept = make_knobs(model, sample, tuning, frozen), np.ones(model.n_rules, bool)
    return knobs.model(Fitting(knobs, sample).refined(np.zeros(len(knobs.unit)), kept, passes), kept)
