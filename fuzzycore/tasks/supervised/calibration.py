"""Make a classifier that votes no surer than its held-out rows allow, and keep a regressor at its outcomes' level."""

import numpy as np

from fuzzycore.encoding.layout import WEIGHT, split
from fuzzycore.hyperparameters import LEAST_STRENGTH, STRENGTH_PRECISION
from fuzzycore.model.inference import softmax
from fuzzycore.tasks.supervised.learner import Learner


class Calibration:
    """Other kinds' scores are no sums of weights, and a table in chunks is refined otherwise. Both are left alone."""

    def __init__(self, learner: Learner) -> None:
        self.learner, self.examples, self.space = learner, learner.examples, learner.space
        self.applies = (
            bool(self.examples.target.classes) and learner.form.adds_up and not self.examples.chunks
        )

    def share(self, held: np.ndarray) -> float:
        """Rules look surer on the rows that chose them. Held-out scores say how much holds (Copas, 1983)."""
        return self._best_share(held, self._base(), self.learner.validated) if self.applies else 1.0

    def shrunk_scores(self, scores: np.ndarray, share: float) -> np.ndarray:
        return scores if share == 1 else (1 - share) * self._base()[:, None] + share * scores

    def shrunk(self, genome: np.ndarray, share: float) -> np.ndarray:
        return genome if share == 1 else self._drawn(genome, self._base(), share)

    def levelled(self, genome: np.ndarray) -> np.ndarray:
        """Soft targets have a large model's quantile, which is not a small one's. So the outcomes set the default."""
        if self.examples.target.classes:
            return genome
        variation, examples = self.learner.variation(None), self.examples
        scores = variation.scores(genome := genome.copy(), variation.rows)[:, : len(examples.weight)].astype(
            float
        )
        split(self.space, genome)[0][:] += self.learner.loss.level(scores, examples.truth, examples.weight)
        return genome

    def _base(self) -> np.ndarray:
        """The scores of the model with no rules."""
        odds = np.log(np.bincount(self.examples.truth, self.examples.training_weight) + 1e-300)
        return np.maximum(odds - odds.max(), -30)

    def _best_share(self, scores: np.ndarray, base: np.ndarray, rows: np.ndarray) -> float:
        """The share of their distance from the base that gives these rows' scores the least log loss."""
        truth, weight = self.examples.truth[rows], self.examples.training_weight[rows]
        weight = weight * weight.sum() / ((weight * weight).sum() + 1e-300)
        apart, share = scores - base[:, None], 0.7
        apart -= apart[truth, np.arange(len(truth))]
        for _ in range(4):
            chances = softmax(base[:, None] + share * apart)
            mean, square = (chances * apart).sum(axis=0), (chances * apart * apart).sum(axis=0)
            slope = (mean * weight).sum() + STRENGTH_PRECISION * (share - 1)
            curvature = ((square - mean * mean) * weight).sum() + STRENGTH_PRECISION
            share = float(np.clip(share - slope / curvature, max(LEAST_STRENGTH, share / 2), 1))
        return share

    def _drawn(self, genome: np.ndarray, base: np.ndarray, share: float) -> np.ndarray:
        biases, rules, _ = split(self.space, genome := genome.copy())
        biases[:] = (1 - share) * (base if self.space.outputs > 1 else np.diff(base)) + share * biases
        rules[:, WEIGHT] *= share
        return genome
