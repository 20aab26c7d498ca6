"""A classifier's measures, calibration and thresholds, added up over batches of rows."""

from math import nan
from typing import Any

import numpy as np

from fuzzycore.model.model import Model
from fuzzycore.statistics.costs import rounded_threshold
from fuzzycore.statistics.intervals import Estimate, Means, mean_of_independent, proportion
from fuzzycore.statistics.ranking import Ranking

_USUAL_THRESHOLDS = (0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95)
# The cheapest threshold is sought among these, which are even steps in the log odds.
_FINE_THRESHOLDS = tuple(rounded_threshold(each, 2) for each in 1 / (1 + np.exp(np.arange(-160, 161) / 20)))
_LEAST_PROBABILITY = np.finfo(float).eps  # as in scikit-learn's log loss


class ClassTally:
    """`most` is how many distinct probabilities are kept apart."""

    def __init__(self, model: Model, costs: np.ndarray, most: int) -> None:
        self.model, self.costs, self.means = model, costs, Means()
        count = len(model.classes)
        # The weights and the squared weights, by true and predicted class.
        self.confusion = np.zeros((2, count, count))
        ranked = [model.positive_at] if count == 2 else range(count)
        self.rankings = {at: Ranking(max(most // len(ranked), 2000)) for at in ranked}
        self.confidence = Ranking(most)
        self.own = model.threshold or 0.5
        self.thresholds = np.unique([self.own, *_USUAL_THRESHOLDS, *_FINE_THRESHOLDS])
        # The weight of each true class that reaches just so many of the thresholds.
        self.steps = np.zeros((2, len(self.thresholds) + 1))

    def add(self, scores: np.ndarray, truth: np.ndarray, weight: np.ndarray) -> None:
        model, rows, truth = self.model, np.arange(len(truth)), truth.astype(np.int64)
        chances, decisions, count = model.probabilities(scores), model.decisions(scores), len(model.classes)
        for power in (0, 1):
            cells = np.bincount(truth * count + decisions, weight ** (power + 1), count * count)
            self.confusion[power] += cells.reshape(count, count)
        for at, ranking in self.rankings.items():
            ranking.add(chances[at], truth == at, weight)
        own = chances[truth, rows]
        figures = {
            "log_loss": -np.log(own.clip(_LEAST_PROBABILITY)),
            "brier": (1 - own) ** 2 if count == 2 else (chances**2).sum(axis=0) - 2 * own + 1,
            "cost": self.costs[truth, decisions],
        }
        if count == 2:
            figures |= {"observed": truth == model.positive_at, "expected": chances[model.positive_at]}
            steps = truth * self.steps.shape[1] + self.thresholds.searchsorted(figures["expected"], "right")
            self.steps += np.bincount(steps, weight, self.steps.size).reshape(2, -1)
        else:
            self.confidence.add(chances[decisions, rows], truth == decisions, weight)
        self.means.add(figures, weight)

    def figures(self) -> dict[str, Any]:
        counts, labels = self.confusion[0], self.model.classes
        aucs = {at: ranking.auc() for at, ranking in self.rankings.items()}
        present = np.flatnonzero(counts.any(axis=1)).tolist()
        measures = {
            "auc": _mean_auc(list(aucs.values())),
            "log_loss": self.means.estimate("log_loss"),
            "brier": self.means.estimate("brier"),
            "accuracy": proportion(counts.trace(), *self.confusion.sum(axis=(1, 2))),
            "balanced_accuracy": mean_of_independent([self._recall(at) for at in present]),
        }
        found: dict[str, Any] = {"measures": measures}
        if len(labels) == 2:
            measures |= self._of_the_positive_class()
            found["calibration"] = self.rankings[self.model.positive_at].calibration(is_share=True)
            found["thresholds"] = self._thresholds()
        else:
            found["calibration"] = self.confidence.calibration(is_share=True)
            found["classes"] = {
                str(label): {"recall": self._recall(at), "precision": self._precision(at), "auc": aucs[at]}
                for at, label in enumerate(labels)
            }
        if (self.costs != 1 - np.eye(len(labels))).any():
            measures["cost"] = self.means.estimate("cost")
        return found | {"confusion": counts.tolist()}

    def _recall(self, at: int) -> Estimate:
        return proportion(self.confusion[0, at, at], *self.confusion[:, at].sum(axis=1))

    def _precision(self, at: int) -> Estimate:
        return proportion(self.confusion[0, at, at], *self.confusion[:, :, at].sum(axis=1))

    def _of_the_positive_class(self) -> dict[str, Estimate]:
        at = self.model.positive_at
        # F1 rises with the share of true positives among all rows but the true negatives.
        share = proportion(
            self.confusion[0, at, at], *self.confusion.sum(axis=(1, 2)) - self.confusion[:, 1 - at, 1 - at]
        )
        return {
            "recall": self._recall(at),
            "specificity": self._recall(1 - at),
            "precision": self._precision(at),
            "f1": Estimate(*(2 * each / (1 + each) for each in share)),
            "average_precision": self.rankings[at].average_precision(),
            "observed_over_expected": self.means.ratio("observed", "expected"),
            "calibration_slope": self.rankings[at].calibration_slope(),
        }

    def _thresholds(self) -> list[dict[str, Any]]:
        """The errors at the usual thresholds, at the model's own, and at the cheapest on these rows."""
        at, totals = self.model.positive_at, self.steps.sum(axis=1)
        # By true class, then by predicted class, then by threshold.
        counts = np.empty((2, 2, len(self.thresholds)))
        counts[:, 1 - at] = self.steps.cumsum(axis=1)[:, :-1]
        counts[:, at] = self.steps[:, ::-1].cumsum(axis=1)[:, -2::-1]
        own = int(self.thresholds.searchsorted(self.own))
        # Without a threshold the first class wins a tie, so the model's row is that of its real decisions.
        counts[:, :, own] = self.confusion[0]
        costs = np.tensordot(self.costs, counts) / totals.sum()
        ties = np.flatnonzero(costs <= costs.min() * (1 + 1e-12))
        cheapest = int(ties[np.abs(ties - own).argmin()])
        shown = sorted({own, cheapest, *self.thresholds.searchsorted(_USUAL_THRESHOLDS).tolist()})
        return [
            {
                "threshold": float(self.thresholds[step]),
                "positive_rate": (hits + false_alarms) / totals.sum(),
                "true_positives": hits,
                "false_positives": false_alarms,
                "false_negatives": misses,
                "true_negatives": counts[1 - at, 1 - at, step],
                "recall": hits / totals[at] if totals[at] else nan,
                "specificity": 1 - false_alarms / totals[1 - at] if totals[1 - at] else nan,
                "precision": hits / (hits + false_alarms) if hits + false_alarms else nan,
                "cost": costs[step],
                "is_used": step == own,
                "is_cheapest": step == cheapest,
            }
            for step in shown
            for hits, false_alarms, misses in [counts[[at, 1 - at, at], [at, at, 1 - at], step]]
        ]


def _mean_auc(aucs: list[Estimate]) -> Estimate:
    """The mean over classes. They share their rows, so the ends are averaged too, which errs on the wide side."""
    known = [each for each in aucs if not np.isnan(each.value)]
    return Estimate(*np.mean(known, axis=0).tolist()) if known else Estimate(nan)
