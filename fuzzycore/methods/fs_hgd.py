"""FS.HGD: singleton rules on a full grid, from a heuristic start and gradient descent."""

from fuzzycore.methods.components.conclusions import with_constants
from fuzzycore.methods.components.grid import Grid
from fuzzycore.methods.components.training_set import TrainingSet
from fuzzycore.model.model import Model


def fs_hgd(rows: TrainingSet, labels: int = 5, power: float = 1.0) -> Model:
    """A full grid whose constants start as the means weighted by a power of the firing.

    The error is quadratic in the constants, so one ridge step takes the place of the paper's gradient steps.
    """
    grid = Grid.even(rows, labels)
    return with_constants(rows, grid.premises(grid.fired_cells()), power)
