"""DENFIS: one TSK rule for each cluster of the evolving clustering method."""

import numpy as np

from fuzzycore.methods.components.clusters import evolving_centres, scatter_premises
from fuzzycore.methods.components.conclusions import with_linear_conclusions
from fuzzycore.methods.components.training_set import TrainingSet
from fuzzycore.model.model import Model


def denfis(rows: TrainingSet, radius: float = 0.15) -> Model:
    """One pass of evolving clustering, then linear conclusions: the offline form of Kasabov and Song's method.

    Sets are Gaussians of deviation `radius`, not triangles, and all rules answer, not the nearest few.
    """
    centres = evolving_centres(rows.scaled(), radius)
    return with_linear_conclusions(rows, scatter_premises(rows, centres, np.full_like(centres, radius)))
