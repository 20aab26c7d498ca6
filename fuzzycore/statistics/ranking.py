"""Outcomes in the order of their predictions, from which come calibration and the areas under curves."""

from math import nan, sqrt

import numpy as np

from fuzzycore.model.model import Model
from fuzzycore.model.summary import LEAST_ROWS, CalibrationBin
from fuzzycore.statistics.intervals import Estimate, between_zero_and_one, proportion, symmetric

# The sums for each prediction. A miss is the outcome less the prediction, and w is a row's weight.
_ROWS, _W, _W_OUTCOME, _W_PREDICTION, _WW, _WW_OUTCOME, _WW_MISS, _WW_MISS_SQUARED = range(8)
_MOST_BINS, _ROWS_FOR_A_BIN = 10, 20


def calibration_rows(
    model: Model, predicted: np.ndarray, truth: np.ndarray, weight: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A regressor's rows as `Ranking.add` takes them. `truth` is as `Target.truth` gives it.

    A count becomes a rate, weighted by its exposure. A time to an event is the same, with the baseline's cumulative
    hazard as its exposure. For a quantile, the outcome is whether the row lies at or below its prediction.
    """
    if model.baseline:
        end = model.baseline.times[-1]
        exposures = model.baseline.at(truth[:, 1].clip(0, end)).clip(1e-12)
        return predicted, truth[:, 0] * (truth[:, 1] <= end) / exposures, weight * exposures
    if model.outcome.exposure:
        return predicted, truth[:, 0] / truth[:, 1], weight * truth[:, 1]
    return predicted, truth <= predicted if model.outcome.quantile else truth, weight


def calibration_words(model: Model) -> str:
    """What the bins of this model's calibration compare."""
    if len(model.classes) == 2:
        return (
            f"the probability that {model.target} is {model.positive}, and the share of rows in which it is"
        )
    if model.classes:
        return "the probability of the predicted class, and the share of rows in which it is right"
    if model.baseline:
        return "the risk, and the events as a multiple of those at a risk of 1"
    if quantile := model.outcome.quantile:
        return f"the prediction, and the share of rows at or below it, which should be {quantile:g}"
    return f"the prediction, and the mean of {model.predicted[0]}"


class Ranking:
    """Sums of the rows for each distinct prediction, in rising order.

    Beyond `most` distinct predictions, neighbours are merged, so memory does not grow with the rows. That moves an
    AUC by about 1 / `most`.
    """

    def __init__(self, most: int) -> None:
        self.most, self.predictions, self.sums = most, np.empty(0), np.empty((8, 0))
        self._unit = 0.0  # of the misses, so that their squares neither overflow nor vanish

    def add(self, predicted: np.ndarray, outcome: np.ndarray, weight: np.ndarray) -> None:
        self._unit = self._unit or float(np.abs(outcome - predicted).max(initial=0))
        miss, square = (outcome - predicted) / (self._unit or 1), weight * weight
        new = [np.ones(len(weight)), weight, weight * outcome, weight * predicted]
        new += [square, square * outcome, square * miss, square * miss * miss]
        self.predictions, places = np.unique(np.append(self.predictions, predicted), return_inverse=True)
        self.sums = np.array(
            [np.bincount(places, np.append(*pair)) for pair in zip(self.sums, new, strict=True)]
        )
        if len(self.predictions) > self.most:
            rows, size = self.sums[_ROWS], 4 * self.sums[_ROWS].sum() / self.most
            # A prediction that many rows share stays apart, so that later rows still tie with it.
            starts = np.flatnonzero(np.diff((rows.cumsum() - rows) // size, prepend=-1) + (rows >= size))
            self.predictions = self.predictions[(starts + np.append(starts[1:], len(rows))) // 2]
            self.sums = np.add.reduceat(self.sums, starts, axis=1)

    def calibration(self, is_share: bool) -> list[CalibrationBin]:
        """Up to ten bins of about equal rows. With `is_share`, the outcomes are 0 or 1."""
        rows = self.sums[_ROWS].cumsum()
        if (total := int(rows[-1]) if len(rows) else 0) < LEAST_ROWS:
            return []
        count, starts, done = min(_MOST_BINS, total // _ROWS_FOR_A_BIN), [0], 0
        for last in np.searchsorted(rows, total * np.arange(1, count) / max(count, 1)).tolist():
            if rows[last] - done >= LEAST_ROWS and total - rows[last] >= LEAST_ROWS:
                starts.append(last + 1)
                done = rows[last]
        return [self._bin(sums, is_share) for sums in np.add.reduceat(self.sums, starts, axis=1).T.tolist()]

    def _bin(self, sums: list[float], is_share: bool) -> CalibrationBin:
        rows, predicted, observed = sums[_ROWS], sums[_W_PREDICTION] / sums[_W], sums[_W_OUTCOME] / sums[_W]
        if is_share:
            return CalibrationBin(int(rows), predicted, *proportion(sums[_W_OUTCOME], sums[_W], sums[_WW]))
        miss = (observed - predicted) / (self._unit or 1)
        spread = max(sums[_WW_MISS_SQUARED] - 2 * miss * sums[_WW_MISS] + miss * miss * sums[_WW], 0)
        error = self._unit * sqrt(spread * rows / (rows - 1)) / sums[_W]
        return CalibrationBin(int(rows), predicted, *symmetric(observed, error))

    def auc(self) -> Estimate:
        """The area under the ROC curve, with DeLong's standard error."""
        from sklearn.metrics import roc_auc_score

        weights, squares = self._by_class()
        if not (totals := weights.sum(axis=1)).all():
            return Estimate(nan)
        if len(self.predictions) == 1:
            return Estimate(0.5, 0.5, 0.5)
        value = float(roc_auc_score(*self._as_rows(), sample_weight=weights.ravel()))
        below = (weights.cumsum(axis=1) - weights / 2) / totals[:, None]
        # Each row's share of the other class that it is ranked rightly against.
        placements = np.array([1 - below[1], below[0]])
        variance = ((squares * (placements - value) ** 2).sum(axis=1) / totals**2).sum()
        return between_zero_and_one(value, sqrt(variance), float((totals**2 / squares.sum(axis=1)).min()))

    def average_precision(self) -> Estimate:
        """Its interval is that of a share of the positive rows (Boyd, Eng and Page, 2013)."""
        from sklearn.metrics import average_precision_score

        weights, squares = self._by_class()
        if not weights.any(axis=1).all():
            return Estimate(nan)
        value = float(average_precision_score(*self._as_rows(), sample_weight=weights.ravel()))
        return proportion(value * weights[1].sum(), weights[1].sum(), squares[1].sum())

    def calibration_slope(self) -> Estimate:
        """The slope of a logistic regression of the outcome on the predicted log odds (Cox, 1958)."""
        (weights, squares), chances = self._by_class(), self.predictions.clip(1e-15, 1 - 1e-15)
        if not weights.any(axis=1).all():
            return Estimate(nan)
        negative, positive = (chances[each > 0] for each in weights)
        # If the classes do not overlap, no finite slope fits best.
        if negative[-1] <= positive[0] or positive[-1] <= negative[0]:
            return Estimate(nan)
        terms, line = np.array([np.ones(len(chances)), np.log(chances / (1 - chances))]), np.zeros(2)
        for _ in range(50):
            fitted = (1 + np.tanh(line @ terms / 2)) / 2
            inverse = np.linalg.pinv(terms * (self.sums[_W] * fitted * (1 - fitted)) @ terms.T)
            line += (step := inverse @ (terms @ (weights[1] - self.sums[_W] * fitted)))
            if np.abs(step).max() < 1e-8:
                spread = terms * (squares[1] * (1 - fitted) ** 2 + squares[0] * fitted**2) @ terms.T
                return symmetric(float(line[1]), sqrt((inverse @ spread @ inverse)[1, 1]))
        return Estimate(nan)

    def _by_class(self) -> tuple[np.ndarray, np.ndarray]:
        """The weights and the squared weights of outcomes 0 and 1 at each prediction."""
        weights = np.array([self.sums[_W] - self.sums[_W_OUTCOME], self.sums[_W_OUTCOME]])
        squares = np.array([self.sums[_WW] - self.sums[_WW_OUTCOME], self.sums[_WW_OUTCOME]])
        return weights.clip(0), squares.clip(0)

    def _as_rows(self) -> tuple[np.ndarray, np.ndarray]:
        """An outcome and a prediction for each of the weights of `_by_class`."""
        return np.repeat([0, 1], len(self.predictions)), np.tile(self.predictions, 2)
