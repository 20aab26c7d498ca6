"""Ishibuchi's method: class rules on a grid, weighted by their certainty grade."""

from fuzzycore.methods.chi import weighted_cells
from fuzzycore.methods.components.training_set import TrainingSet
from fuzzycore.model.model import Model


def ishibuchi_weights(rows: TrainingSet, labels: int = 9) -> Model:
    """Each cell takes its dominant class, classes_and_grades against the other classes' mean.

    As in frbs, terms are Gaussian and only the cells that hold a row get a rule.
    """
    return weighted_cells(rows, labels, penalised=False)
