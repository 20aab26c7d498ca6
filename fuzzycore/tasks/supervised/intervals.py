"""Prediction intervals from held-out errors, each divided by the size that is usual for its row.

This is cross-conformal prediction with normalised errors (Vovk, 2015; Papadopoulos and others, 2008). The errors come
from models that saw four fifths of the rows, so the intervals lean to the wide side.
"""

from math import floor
from statistics import NormalDist

import numpy as np

from fuzzycore.hyperparameters import LOWER_TAIL_SHARES, ROWS_FOR_ERROR_SIZES, ROWS_FOR_FIVE_KNOTS, SHORTLIST
from fuzzycore.model.intervals import Intervals
from fuzzycore.model.model import Model
from fuzzycore.model.number_text import significant
from fuzzycore.model.rounding import round_to
from fuzzycore.model.rule import Rule
from fuzzycore.tasks.supervised.error_sizes import Candidate, candidates, fit_sizes, pieces, select_conditions
from fuzzycore.tasks.supervised.learner import Learner
from fuzzycore.training.losses.poisson import counts_and_exposures

_COVERAGES = (0, 0.25, 0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.925, 0.95, 0.975, 0.99, 0.995, 0.999)
# The split between the two tails is the one that makes the intervals of these coverages shortest.
_USUAL_COVERAGES = np.array([0.8, 0.9, 0.95])
# Rows are shuffled, so the first are a fair sample. A few are enough to compare mean widths.
_SOME, _FEW = slice(ROWS_FOR_ERROR_SIZES), slice(500)


class IntervalFitter:
    """The conditions that widen or narrow intervals are chosen once, by the pick's errors, for the whole front."""

    def __init__(self, learner: Learner, models: list[Model], held_by_pick: np.ndarray) -> None:
        """`held_by_pick` is as `intervals` takes it."""
        examples = learner.examples
        self.rows, self.power = examples.take(learner.validated), learner.loss.error_power
        self.outcomes, self.exposures = counts_and_exposures(self.rows.truth)
        self.is_nonnegative = bool(examples.truth.min() >= 0)
        # Where most counts are 0, the errors say next to nothing about the rows that expect a few. Poisson's law does.
        self.is_sparse = (
            examples.target.outcome.loss == "poisson"
            and not (self.outcomes % 1).any()
            and np.average(self.outcomes == 0, weights=self.rows.weight) > 0.5
        )
        self.weight, self.some_weight = _as_rows(self.rows.weight), _as_rows(self.rows.weight[_SOME])
        predictions, errors, unit = self._errors(held_by_pick)
        values, base = self.rows.values[_SOME], pieces(predictions[_SOME], self._knots(predictions, unit))
        options = [] if self.is_sparse else self._candidates(learner, models, values)
        self.conditions = select_conditions(options, values, base, np.abs(errors[_SOME]), self.some_weight)
        self.degrees = [each.degrees(self.rows.values) for each in self.conditions]

    def intervals(self, held: np.ndarray) -> Intervals:
        """From a model's answers for the validated rows, which took no part in choosing its rules."""
        predictions, errors, unit = self._errors(held)
        knots = self._knots(predictions, unit)
        design = np.array([*pieces(predictions[_SOME], knots), *(each[_SOME] for each in self.degrees)])
        logs = fit_sizes(design, len(knots), np.abs(errors[_SOME]), self.some_weight)
        at_knots, factors = np.exp(logs[: len(knots)]), _rounded(np.exp(logs[len(knots) :]))
        sizes = np.interp(predictions, knots, at_knots)
        for factor, degrees in zip(factors, self.degrees, strict=True):
            sizes *= factor**degrees
        ratios = _Ratios(errors / sizes, self.weight)
        lower_share = self._best_lower_share(ratios, predictions[_FEW], unit * sizes[_FEW])
        coverages = (*(each for each in _COVERAGES if each < ratios.most_coverage), ratios.most_coverage)
        lower, upper = ratios.ends(np.array(coverages), lower_share)
        if self.is_sparse:
            least = np.array([NormalDist().inv_cdf((1 + each) / 2) for each in coverages]) / (unit * at_knots)
            lower, upper = np.minimum(lower, -least), np.maximum(upper, least)
        return Intervals(
            tuple(map(float, coverages)),
            _rounded(lower),
            _rounded(upper),
            tuple(knots.tolist()),
            _rounded(unit * at_knots),
            self.power,
            self.is_nonnegative,
            self._spread(factors),
        )

    def _errors(self, held: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
        """The predictions, and their errors in a unit that gives them a mean size of 1."""
        predictions = held[0] * self.exposures
        errors = (self.outcomes - predictions) / predictions**self.power
        unit = float(np.abs(errors) @ (self.weight / self.weight.sum()))
        return predictions, errors / (unit or 1), unit

    def _knots(self, predictions: np.ndarray, unit: float) -> np.ndarray:
        """Round predictions at which to estimate the size. Where they hardly differ, one is enough."""
        shares = (
            [0.02, 0.25, 0.5, 0.75, 0.98] if len(predictions) >= ROWS_FOR_FIVE_KNOTS else [0.05, 0.5, 0.95]
        )
        knots = np.quantile(predictions[_SOME], shares)
        if (span := knots[-1] - knots[0]) <= unit * knots[-1] ** self.power / 4 or self.is_sparse:
            return np.zeros(1)
        return np.unique([round_to(knot, span / 50) for knot in knots.tolist()])

    def _candidates(self, learner: Learner, models: list[Model], values: np.ndarray) -> list[Candidate]:
        """A date is none, since new rows are later. On a wide table, only what some model's rules test is."""
        used = {variable.name for model in models for variable in model.variables}
        features = [each for each in learner.features.each if each.variable.is_category or not each.members]
        return [
            candidate
            for each in features
            if each.variable.reading != "date" and (len(features) <= SHORTLIST or each.variable.name in used)
            for candidate in candidates(each.variable, each.position, values)
        ]

    def _best_lower_share(self, ratios: "_Ratios", predictions: np.ndarray, sizes: np.ndarray) -> float:
        """Skewed errors need a shorter interval if more of the misses fall on their long side."""
        coverages = np.minimum(_USUAL_COVERAGES, ratios.most_coverage)
        multiples = ratios.ends(coverages, np.array(LOWER_TAIL_SHARES)[:, None])
        ends = predictions + sizes * predictions**self.power * multiples[..., None]
        lower, upper = np.maximum(ends, 0) if self.is_nonnegative else ends
        widths = np.average(upper - lower, axis=2, weights=self.weight[_FEW]).mean(axis=1)
        return LOWER_TAIL_SHARES[int(np.argmin(widths))]

    def _spread(self, factors: tuple[float, ...]) -> Model | None:
        name = "size of error"
        rules = tuple(
            Rule((each.condition,), name, None, float(np.log(factor)), link="log")
            for each, factor in zip(self.conditions, factors, strict=True)
        )
        return Model(name, (), (0.0,), rules, self.rows.columns, link="log") if rules else None


class _Ratios:
    """The distribution of errors over their sizes. n rows cut it into n + 1 equally likely parts."""

    def __init__(self, ratios: np.ndarray, weight: np.ndarray) -> None:
        order, self.part = np.argsort(ratios), 1 / (weight.sum() + 1)
        self.sorted = ratios[order]
        self.levels = (np.cumsum(weight[order]) - weight[order] / 2 + 0.5) * self.part
        self.most_coverage = max(0, min(floor(1000 * (1 - 2 * self.part) + 1e-6) / 1000, _COVERAGES[-1]))

    def ends(self, coverages: np.ndarray, lower_share: np.ndarray | float) -> np.ndarray:
        """The lower and the upper ends, along a new first axis, with this share of the misses below the lower."""
        misses = 1 - coverages
        below = np.minimum(np.maximum(lower_share * misses, self.part), misses - self.part)
        return np.interp([below, below + coverages], self.levels, self.sorted)


def _as_rows(weight: np.ndarray) -> np.ndarray:
    """Weights that add up to Kish's effective number of rows."""
    weight = weight / weight.max()
    return weight * weight.sum() / (weight @ weight)


def _rounded(values: np.ndarray) -> tuple[float, ...]:
    return tuple(significant(value, 3) for value in values)
