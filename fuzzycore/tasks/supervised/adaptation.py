"""Fit a loss's own unknowns before the search: Cox's baseline hazard, or the size of error for Huber's loss."""

import numpy as np

from fuzzycore.encoding.variation import Variation
from fuzzycore.hyperparameters import (
    ADAPTING_PENALTY,
    ADAPTING_ROUNDS,
    ADAPTING_SELECTIONS,
    FINAL_PASSES,
    PILOT_ROWS,
)
from fuzzycore.tasks.supervised.learner import Learner


def adapt_loss(learner: Learner) -> None:
    """A quick pilot model and the loss are fitted to each other in turn. The pilot's rules are then dropped."""
    examples, rng = learner.examples, np.random.default_rng(learner.random_seed)
    everyone = np.arange(len(examples.truth))
    some, genome = examples.take(everyone[:PILOT_ROWS]), None

    def variation() -> Variation:
        return learner.form.variation(learner.rows(some))

    variation().prepare()
    for _ in range(ADAPTING_SELECTIONS):
        steps = learner.forward_selection(variation(), genome, rng)
        genome = min(steps, key=lambda step: step.cost + ADAPTING_PENALTY * step.size).genome
        for _ in range(ADAPTING_ROUNDS):
            answers = learner.loss.answers(variation().scores(genome, learner.rows(examples)).astype(float))
            learner.loss.adapt(answers[:, everyone], examples.truth, examples.weight)
            genome = variation().refined(genome, FINAL_PASSES).genome
