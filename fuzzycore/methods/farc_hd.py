"""FARC-HD: a classifier from fuzzy association rules, with rule selection and lateral tuning."""

import numpy as np

from fuzzycore.methods.components.grid import Grid
from fuzzycore.methods.components.rule_selection import RuleSelection
from fuzzycore.methods.components.training_set import TrainingSet


class FarcHd(RuleSelection):
    """Alcalá-Fdez, Alcalá and Herrera's method, with KEEL's defaults for mining and prescreening.

    Only the best itemsets of each length go on. The islands' elitist search takes the place of CHC, with
    fewer evaluations, and so starts from the best prescreened rules. Uncovered rows get the majority class.
    """

    population, generations = 24, 25

    def __init__(self, rows: TrainingSet, labels: int = 5) -> None:
        super().__init__(Grid.even(rows, labels))

    def fitness(self, genome: np.ndarray) -> tuple[float, int]:
        error, size = super().fitness(genome)
        # A class with no rule could still be predicted as the default, but no rule would explain that.
        kept = np.bincount(self.labels, self.tuner.split(genome)[1])
        error += 0.02 * (len(kept) - np.count_nonzero(kept))
        return float(error + 0.0015 * self.count / (self.count - kept.sum() + 1)), size
