"""The neuro-fuzzy methods: first rules from a grid, then the shared descent on their sets.

That descent takes damped Gauss-Newton steps, not the papers' fixed steps down the gradient. It keeps terms in order.
"""

import numpy as np

from fuzzycore.methods.conclusions import RIDGES, constants, firing_means, with_lines
from fuzzycore.methods.direct import wang_mendel
from fuzzycore.methods.grid import Grid, check_size
from fuzzycore.methods.rows import Rows
from fuzzycore.model.model import Model
from fuzzycore.tasks.tuning.fitting import Sample, refine_model

# A gradient costs an inference for each number, so the descent takes fewer rules and rows than the rest.
_MOST_RULES, _MOST_ROWS = 400, 2000


def refined(rows: Rows, model: Model, passes: int, frozen: tuple[str, ...] = ()) -> Model:
    check_size(model.n_rules, _MOST_RULES)
    sample = Sample(rows.values[:, rows.positions(model)], rows.truth[None], rows.weight)
    return refine_model(model, sample.take(slice(_MOST_ROWS)), frozen, passes=passes)


def anfis(rows: Rows, labels: int = 5, ridge: int = 1) -> Model:
    """Least squares for linear conclusions and descent for Gaussian terms, in turn.

    As in frbs, only the cells that hold a row get a rule. Jang's least squares has no `ridge`, but then a
    rule with few rows can be wildly wrong on new ones.
    """
    grid = Grid.even(rows, labels, "gaussian")
    cells = grid.cells()[0]
    check_size(len(cells), _MOST_RULES)
    ridges = RIDGES if ridge else np.array([1e-6])
    model = with_lines(rows, grid.premises(cells), ridges)
    for _ in range(2):
        rules = refined(rows, model, 2, ("conclusions",)).rules
        model = with_lines(rows, [rule.conditions for rule in rules], ridges)
    return model


def hyfis(rows: Rows, labels: int = 5) -> Model:
    """Wang and Mendel's rules, then descent on the terms of inputs and output. The output's are triangles."""
    return refined(rows, wang_mendel(rows, labels), 4)


def fir_dm(rows: Rows, labels: int = 5) -> Model:
    """Descent on triangles and constants, for the cells that hold a row. A triangle need not stay symmetric."""
    grid = Grid.even(rows, labels, "triangle")
    premises = grid.premises(grid.cells()[0])
    means = firing_means(rows, rows.firing(premises))
    return refined(rows, rows.regressor(premises, constants(rows, means)), 4)
