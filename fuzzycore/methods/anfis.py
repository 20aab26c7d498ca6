"""ANFIS: Jang's hybrid learning of a TSK system."""

import numpy as np

from fuzzycore.methods.components.conclusions import (
    RIDGES,
    with_linear_conclusions,
)
from fuzzycore.methods.components.descent import MOST_RULES, refined
from fuzzycore.methods.components.grid import Grid, check_size
from fuzzycore.methods.components.training_set import TrainingSet
from fuzzycore.model.model import Model


def anfis(rows: TrainingSet, labels: int = 5, ridge: int = 1) -> Model:
    """Least squares for linear conclusions and descent for Gaussian terms, in turn.

    As in frbs, only the cells that hold a row get a rule. Jang's least squares has no `ridge`, but then a
    rule with few rows can be wildly wrong on new ones.
    """
    grid = Grid.even(rows, labels, "gaussian")
    cells = grid.occupied_cells()[0]
    check_size(len(cells), MOST_RULES)
    ridges = RIDGES if ridge else np.array([1e-6])
    model = with_linear_conclusions(rows, grid.premises(cells), ridges)
    for _ in range(2):
        rules = refined(rows, model, 2, ("conclusions",)).rules
        model = with_linear_conclusions(rows, [rule.conditions for rule in rules], ridges)
    return model
