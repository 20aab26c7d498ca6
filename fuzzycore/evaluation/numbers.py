"""The measures and calibration of a model that predicts a number or a risk, added up over batches of rows."""

from math import nan, sqrt
from typing import Any

import numpy as np

from fuzzycore.model.model import Model
from fuzzycore.statistics.intervals import (
    Estimate,
    Means,
    above_zero,
    between_zero_and_one,
    proportion,
    symmetric,
)
from fuzzycore.statistics.ranking import Ranking, calibration_rows
from fuzzycore.training.losses import loss_for_numbers

_JACKKNIFE_BLOCKS = 50


class NumberTally:
    """`truth` is as `Target.truth` gives it, and `most` is how many distinct predictions are kept apart."""

    def __init__(self, model: Model, most: int) -> None:
        self.model, self.outcome, self.means, self.ranking = model, model.outcome, Means(), Ranking(most)
        self.own = loss_for_numbers(self.outcome.loss).reported(self.outcome)
        self.centre, self.unit = 0.0, 1.0
        self.below = np.zeros(3)  # the arguments of `proportion`, for the rows at or below their prediction

    def add(self, predicted: np.ndarray, truth: np.ndarray, weight: np.ndarray) -> None:
        expected, observed = (predicted * truth[:, 1], truth[:, 0]) if truth.ndim == 2 else (predicted, truth)
        if not self.means.rows:
            # In this unit no square overflows or vanishes.
            self.centre = float(observed.mean())
            self.unit = float(np.abs([observed - self.centre, observed - expected]).max()) or 1.0
        misses, deviations = (expected - observed) / self.unit, (observed - self.centre) / self.unit
        figures = {"square": misses**2, "size": np.abs(misses), "miss": misses}
        figures |= {
            "deviation": deviations,
            "spread": deviations**2,
            "observed": observed,
            "expected": expected,
        }
        if self.own.of_rows and self.own.name != "mae":
            figures["own"] = self.own.of_rows(predicted[None], truth)
        self.means.add(figures, weight)
        self.below += weight @ (observed <= expected), weight.sum(), weight @ weight
        self.ranking.add(*calibration_rows(self.model, predicted, truth, weight))

    def figures(self) -> dict[str, Any]:
        means, unit, measures = self.means, self.unit, {}
        if self.own.of_rows and self.own.name != "mae":
            measures[self.own.name] = means.estimate("own")
        if self.outcome.quantile:
            measures["share_below"] = proportion(*self.below)
        else:
            measures |= {
                "rmse": Estimate(*(unit * sqrt(each) for each in means.estimate("square"))),
                "mae": Estimate(*(unit * each for each in means.estimate("size"))),
                "r2": self._r2(),
                "bias": Estimate(*(unit * each for each in means.estimate("miss", symmetric))),
            }
        if self.model.link == "log":
            measures["observed_over_expected"] = means.ratio("observed", "expected")
        return {"measures": measures, "calibration": self.ranking.calibration(bool(self.outcome.quantile))}

    def _r2(self) -> Estimate:
        square, deviation, spread = map(self.means.mean, ("square", "deviation", "spread"))
        if (variance := spread - deviation**2) <= 1e-12 * spread:
            return Estimate(nan)
        share = square / variance
        error = self.means.error(square=1, spread=-share, deviation=2 * share * deviation) / variance
        value, low, high = above_zero(share, error)
        return Estimate(1 - value, 1 - high, 1 - low)


class SurvivalTally:
    """Concordance compares pairs of rows, so it is that of a random sample of at most `most` rows."""

    def __init__(self, model: Model, most: int) -> None:
        self.model, self.most, self.means, self.ranking = model, most, Means(), Ranking(most)
        self.sample, self.random = np.empty((0, 5)), np.random.default_rng(0)

    def add(self, risks: np.ndarray, truth: np.ndarray, weight: np.ndarray) -> None:
        _, rates, exposed = calibration_rows(self.model, risks, truth, np.ones(len(risks)))
        self.means.add({"observed": rates * exposed, "expected": risks * exposed}, weight)
        self.ranking.add(risks, rates, weight * exposed)
        self.sample = np.vstack([self.sample, np.c_[self.random.random(len(risks)), risks, truth, weight]])
        if len(self.sample) > self.most:
            self.sample = self.sample[self.sample[:, 0].argpartition(self.most)[: self.most]]

    def figures(self) -> dict[str, Any]:
        measures = {
            "concordance": self._concordance(),
            "observed_over_expected": self.means.ratio("observed", "expected"),
        }
        return {"measures": measures, "calibration": self.ranking.calibration(is_share=False)}

    def _concordance(self) -> Estimate:
        from fuzzycore.training.survival import CONCORDANCE

        keys, risks, events, times, weight = self.sample.T
        if not (events.any() and times[events > 0].min() < times.max()):
            return Estimate(nan)
        blocks = np.array_split(keys.argsort(), min(_JACKKNIFE_BLOCKS, len(keys)))
        found = CONCORDANCE.with_standard_error(risks[None], self.sample[:, 2:4], weight, blocks)
        return between_zero_and_one(*found, events.sum())
