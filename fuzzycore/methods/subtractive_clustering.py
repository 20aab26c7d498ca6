"""Subtractive clustering: one TSK rule for each of Chiu's cluster centres."""

import numpy as np

from fuzzycore.methods.components.clusters import fuzzy_c_means, scatter_premises, subtractive_centres
from fuzzycore.methods.components.conclusions import with_linear_conclusions
from fuzzycore.methods.components.training_set import TrainingSet
from fuzzycore.model.model import Model


def subtractive_clustering(rows: TrainingSet, radius: float = 0.3) -> Model:
    """Chiu's centres, moved by fuzzy c-means. Conclusions are Chiu's linear ones, where frbs has constants."""
    points = rows.scaled()
    centres = fuzzy_c_means(points, rows.weight, subtractive_centres(points, rows.weight, radius))
    return with_linear_conclusions(
        rows, scatter_premises(rows, centres, np.full_like(centres, radius / np.sqrt(8)))
    )
