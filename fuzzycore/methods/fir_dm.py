"""FIR.DM: a singleton system that is tuned by gradient descent."""

from fuzzycore.methods.components.conclusions import constants, firing_means
from fuzzycore.methods.components.descent import refined
from fuzzycore.methods.components.grid import Grid
from fuzzycore.methods.components.training_set import TrainingSet
from fuzzycore.model.model import Model


def fir_dm(rows: TrainingSet, labels: int = 5) -> Model:
    """Descent on triangles and constants, for the cells that hold a row. A triangle need not stay symmetric."""
    grid = Grid.even(rows, labels, "triangle")
    premises = grid.premises(grid.occupied_cells()[0])
    means = firing_means(rows, rows.firing(premises))
    return refined(rows, rows.regressor(premises, constants(rows, means)), 4)
