"""Chi's method: one weighted class rule for each occupied cell of a grid."""

from fuzzycore.methods.components.certainty_grades import RuleEvaluator
from fuzzycore.methods.components.grid import Grid
from fuzzycore.methods.components.training_set import TrainingSet
from fuzzycore.model.model import Model


def chi(rows: TrainingSet, labels: int = 9) -> Model:
    """A rule for each cell that holds a row, with the penalised certainty factor. Terms are Gaussian, as in frbs."""
    return weighted_cells(rows, labels, penalised=True)


def weighted_cells(rows: TrainingSet, labels: int, penalised: bool) -> Model:
    """A single-winner classifier with a rule for each occupied cell whose certainty grade is above 0."""
    grid = Grid.even(rows, labels, "gaussian")
    cells = grid.occupied_cells()[0]
    classes, grades = RuleEvaluator(grid).classes_and_grades(cells, penalised)
    kept = grades > 0
    return rows.classifier(grid.premises(cells[kept]), classes[kept], grades[kept], winner=True)
