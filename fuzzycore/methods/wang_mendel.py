"""Wang and Mendel's method: one Mamdani rule for each occupied cell of a grid."""

import numpy as np

from fuzzycore.methods.components.grid import Grid, grid_terms
from fuzzycore.methods.components.training_set import TrainingSet
from fuzzycore.model.degrees import term_degrees
from fuzzycore.model.logic import Logic
from fuzzycore.model.model import Model
from fuzzycore.model.variable import Variable


def wang_mendel(rows: TrainingSet, labels: int = 15) -> Model:
    """Each row proposes its best terms, and each cell keeps the proposal of the highest degree.

    Inputs have Gaussian terms joined by minimum, as in frbs's comparison. The output's sets are symmetric
    triangles that are scaled and summed, so their centroid is frbs's weighted average of peaks.
    """
    grid, output_terms = Grid.even(rows, labels, "gaussian"), grid_terms(rows.output, labels, "triangle")
    cells, cell, degree = grid.occupied_cells()
    memberships = term_degrees(Variable(rows.name, rows.name, terms=output_terms), rows.truth)
    order = np.lexsort((-degree * memberships.max(axis=0) * rows.weight, cell))
    best = order[cell[order].searchsorted(np.arange(len(cells)))]
    terms = [output_terms[at] for at in memberships.argmax(axis=0)[best]]
    return rows.regressor(grid.premises(cells), terms, output_terms, Logic("minimum", "maximum", "product"))
