"""The consensus: the mean score of the models of many resamples.

One search fits the accidents of its rows, and the mean of many does not (bagging: Breiman, 1996). That mean has
hundreds of conditions. Small models keep most of its accuracy if they are fitted to its predictions in place of the
outcomes (distillation).
"""

from collections import Counter
from collections.abc import Iterable
from itertools import product

import numpy as np

from fuzzycore.encoding.layout import split
from fuzzycore.encoding.residual import Residual
from fuzzycore.hyperparameters import (
    CONSENSUS_SCALES,
    EXPLAINED_POWER,
    EXTRA_PENALTIES,
    MOST_CONSENSUS_SHARE,
    PENALTY_MIXTURES,
)
from fuzzycore.tasks.supervised.learner import Learner, SoftTargets
from fuzzycore.tasks.supervised.resamples import folds_left_out

# A resample has chosen the variables of its model under this one of the extra penalties. Larger models have noise too.
CHOSEN_AT = 2


class Consensus:
    """A search that leaves out a fold gets the consensus of the resamples that left that fold out too."""

    def __init__(self, learner: Learner, resamples: Iterable[np.ndarray]) -> None:
        """`resamples` has the genomes that `search_resample` gave, in the order of their numbers."""
        self.learner, self.examples, self.loss = learner, learner.examples, learner.loss
        variation, rows = learner.variation(None), len(self.examples.fold)
        # By search, then by extra penalty, output and row.
        self.means = np.zeros((learner.searches, len(EXTRA_PENALTIES), self.loss.outputs, rows), np.float32)
        counts, dispersions = np.zeros(learner.searches), []
        names, chosen = [each.variable.name for each in learner.features.each], Counter[str]()
        for number, genomes in enumerate(resamples):
            residuals: list[Residual] = [variation.residual(genome, variation.rows) for genome in genomes]
            searches = [0, *1 + folds_left_out(learner, number)][: learner.searches]
            self.means[searches] += [
                each.scores.reshape(self.loss.outputs, -1)[:, :rows] for each in residuals
            ]
            counts[searches] += 1
            chosen.update(
                {names[at] for at in np.flatnonzero(split(learner.space, genomes[CHOSEN_AT])[2][:, 0])}
            )
            dispersions.append(min(each.dispersion[0] for each in residuals))
        self.means /= counts[:, None, None, None]
        self.chosen = {name: chosen[name] / float(counts[0]) for name in names}
        self.dispersion = float(np.median(dispersions))
        self.choices = list(product(PENALTY_MIXTURES, CONSENSUS_SCALES))
        self.tallies = self._tally_choices()

    def targets(self, search: int) -> SoftTargets:
        """What a search is fitted to. The more of the outcome the consensus explains, the less noise there is to
        remove and the more its own misfit would limit a model, so the more the outcomes themselves count.
        """
        losses = self._losses(search)
        explained = max(0.0, 1 - self.loss.mean_loss(losses.min()))
        share = round(MOST_CONSENSUS_SHARE * (1 - explained**EXPLAINED_POWER), 3)
        outcomes = self.loss.targets(self.examples.truth)
        scores = self._chosen(search)
        # No resample of a hold-out has seen the held-out rows, so those keep their outcomes.
        shares = np.where(self.learner.held_out(search), 0, share)
        return SoftTargets(self.loss.blended(outcomes, scores, shares), share, self.dispersion)

    def held_out_scores(self) -> np.ndarray:
        """The validated rows' scores, each from the resamples that left its fold out, as measures take them."""
        searches = np.maximum(self.examples.fold + 1, 0) * (self.learner.searches > 1)
        scores = np.empty(self.means.shape[2:])
        for search in np.unique(searches):
            scores[:, searches == search] = self._chosen(search)[:, searches == search]
        return self.loss.answers(scores[:, self.learner.validated])

    def _chosen(self, search: int) -> np.ndarray:
        scores = self._mixed(self.means[search], *self.choices[self._losses(search).argmin()])
        return scores + self._level(scores, self.learner.held_out(search))

    def _level(self, scores: np.ndarray, held: np.ndarray) -> float:
        return self.loss.level(scores, self.examples.truth, self.examples.training_weight * ~held)

    def _mixed(self, means: np.ndarray, mixture: tuple[float, ...], scale: float) -> np.ndarray:
        centre, distances = self._centred(means, mixture)
        return centre + scale * distances

    def _centred(self, means: np.ndarray, mixture: tuple[float, ...]) -> tuple[np.ndarray, np.ndarray]:
        """A mixture's mean score, and each row's distance from it."""
        scores = np.tensordot(np.array(mixture) / sum(mixture), means, 1)
        centre = np.average(scores, axis=1, weights=self.examples.training_weight)[:, None]
        return centre, scores - centre

    def _tally_choices(self) -> np.ndarray:
        """For each fold, the tally of its held-out loss under each choice, and lastly with no rules."""
        examples, learner, tallies = self.examples, self.learner, []
        for fold in range(learner.folds):
            means, held = self.means[fold + (learner.searches > 1)], examples.fold == fold
            truth, weight, own = examples.truth[held], examples.training_weight[held], []
            for mixture in PENALTY_MIXTURES:
                centre, distances = self._centred(means, mixture)
                own += [centre + scale * distances[:, held] for scale in CONSENSUS_SCALES]
            own.append(np.broadcast_to(learner.without_rules, own[0].shape))
            tallies.append([self.loss.measure.tally(self.loss.answers(each), truth, weight) for each in own])
        return np.array(tallies)

    def _losses(self, search: int) -> np.ndarray:
        """Each choice's held-out loss over that with no rules, on all folds but the one that will score this search.

        They are rounded, so that the target's unit cannot break a tie.
        """
        others = np.delete(self.tallies, search - 1, axis=0) if search else self.tallies
        *losses, without_rules = (self.loss.measure.value(tally) for tally in others.sum(axis=0))
        return np.round(np.array(losses) / (without_rules or 1), 6)
