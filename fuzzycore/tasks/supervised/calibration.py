"""The last touches to a classifier that votes: aim it at right answers, and make it no surer than it should be."""

from copy import copy

import numpy as np

from fuzzycore.encoding.layout import WEIGHT, split
from fuzzycore.model.inference import softmax
from fuzzycore.tasks.supervised.learner import Learner
from fuzzycore.training.blocks import blocked

# In each round a row counts by this power of the probability that it got for its own class.
_ROUNDS, _POWER = 3, 0.6
# The prior on the share of its strength that a model keeps: normal around 1, with this precision.
_PRECISION = 10.0
_LEAST_SHARE = 0.1


class Calibration:
    """Other kinds' scores are no sums of weights, and a table in chunks is refined otherwise. Both are left alone."""

    def __init__(self, learner: Learner) -> None:
        self.learner, self.examples, self.space = learner, learner.examples, learner.space
        self.applies = (
            bool(self.examples.target.classes) and learner.form.adds_up and not self.examples.chunks
        )

    def aimed(self, genome: np.ndarray) -> np.ndarray:
        """Log loss bends a small model towards rows that it gets wrong anyway, so those count for less here.

        That minimises the generalised cross entropy of Zhang and Sabuncu (2018). It also inflates the scores,
        which are scaled back without changing any prediction.
        """
        # Where class weights make a few rows decide, none of them can be spared.
        if not self.applies or (self.examples.training_weight != self.examples.weight).any():
            return genome
        variation, count = copy(self.learner.variation(None)), len(self.examples.truth)
        rows = variation.rows
        for _ in range(_ROUNDS):
            chances = softmax(self.learner.loss.answers(variation.scores(genome, rows)))
            right = blocked([chances[self.examples.truth, np.arange(count)]], 1, count)[:, 0]
            variation.rows = rows._replace(weight=rows.weight * right**_POWER)
            genome = variation.refined(genome, 5).genome
        level = np.zeros(len(self.examples.target.classes))
        scores = self.learner.loss.answers(variation.scores(genome, rows)[:, :count])
        return self._drawn(genome, level, self._best_share(scores, level, np.arange(count)))

    def share(self, held: np.ndarray) -> float:
        """Rules look surer on the rows that chose them. Held-out scores say how much holds (Copas, 1983)."""
        return self._best_share(held, self._base(), self.learner.validated) if self.applies else 1.0

    def shrunk_scores(self, scores: np.ndarray, share: float) -> np.ndarray:
        return scores if share == 1 else (1 - share) * self._base()[:, None] + share * scores

    def shrunk(self, genome: np.ndarray, share: float) -> np.ndarray:
        return genome if share == 1 else self._drawn(genome, self._base(), share)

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
            slope = (mean * weight).sum() + _PRECISION * (share - 1)
            curvature = ((square - mean * mean) * weight).sum() + _PRECISION
            share = float(np.clip(share - slope / curvature, max(_LEAST_SHARE, share / 2), 1))
        return share

    def _drawn(self, genome: np.ndarray, base: np.ndarray, share: float) -> np.ndarray:
        biases, rules, _ = split(self.space, genome := genome.copy())
        biases[:] = (1 - share) * (base if self.space.outputs > 1 else np.diff(base)) + share * biases
        rules[:, WEIGHT] *= share
        return genome
