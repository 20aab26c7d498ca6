"""The class and the certainty grade of rules on a grid, and single-winner classification with them.

These loops multiply memberships that the grid has worked out once. The model's own inference would need a new model
for each rule set, which takes longer than classifying a small table with it.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from fuzzycore.compilation import Function
from fuzzycore.compilation.private_api import cached
from fuzzycore.methods.components.grid import Grid


def _kernel(function: Function) -> Function:
    return cached(njit(nogil=True, fastmath=True)(function))


@_kernel
def _fire(degrees: np.ndarray, items: np.ndarray, firing: np.ndarray) -> None:
    firing[:] = 1.0
    for item in items:
        if item:
            for row in range(len(firing)):
                firing[row] *= degrees[item, row]


@_kernel
def _class_sums(degrees: np.ndarray, antecedents: np.ndarray, class_weights: np.ndarray) -> np.ndarray:
    sums, firing = np.zeros((len(antecedents), len(class_weights))), np.empty(degrees.shape[1])
    for rule in range(len(antecedents)):
        _fire(degrees, antecedents[rule], firing)
        for label in range(len(class_weights)):
            total = 0.0
            for row in range(len(firing)):
                total += firing[row] * class_weights[label, row]
            sums[rule, label] = total
    return sums


@_kernel
def _winners(degrees: np.ndarray, antecedents: np.ndarray, grades: np.ndarray) -> np.ndarray:
    rows = degrees.shape[1]
    winner, best, firing = np.full(rows, -1), np.zeros(rows), np.empty(rows)
    for rule in range(len(antecedents)):
        grade = grades[rule]
        if grade > 0:
            _fire(degrees, antecedents[rule], firing)
            for row in range(rows):
                winner[row] = rule if firing[row] * grade > best[row] else winner[row]
                best[row] = max(best[row], firing[row] * grade)
    return winner


class Classification(NamedTuple):
    """How a rule set classifies the training rows."""

    labels: np.ndarray  # each rule's class
    grades: np.ndarray  # each rule's weight; a rule with 0 takes no part
    winner: np.ndarray  # each row's winning rule, or -1 if none fires
    correct: np.ndarray  # whether that rule has the row's class

    def correct_weight(self, weight: np.ndarray) -> np.ndarray:
        """The weight of the rows that each rule classifies correctly."""
        return np.bincount(self.winner + 1, weight * self.correct, len(self.labels) + 1)[1:]


class RuleEvaluator:
    """Evaluates antecedents on a grid's training rows."""

    def __init__(self, grid: Grid) -> None:
        self.grid, rows = grid, grid.rows
        self.class_weights = (rows.truth == np.arange(len(rows.classes))[:, None]) * rows.weight

    def sums(self, antecedents: np.ndarray, weight: np.ndarray | float = 1.0) -> np.ndarray:
        """(rules, classes): each rule's firing, summed over each class's rows."""
        return _class_sums(self.grid.degrees, antecedents, self.class_weights * weight)

    def classes_and_grades(
        self, antecedents: np.ndarray, penalised: bool = False
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each rule's dominant class, and its grade.

        The grade is the confidence of that class less the mean confidence of the others or, if `penalised`, their sum.
        """
        sums = self.sums(antecedents)
        own, total = sums.max(axis=1), sums.sum(axis=1)
        rivals = (total - own) / (1 if penalised else max(sums.shape[1] - 1, 1))
        return sums.argmax(axis=1), np.maximum(own - rivals, 0) / (total + 1e-300)

    def classify(self, antecedents: np.ndarray) -> Classification:
        """Classify the rows by the single winner. A rule with no condition takes no part."""
        labels, grades = self.classes_and_grades(antecedents)
        grades *= antecedents.any(axis=1)
        winner = _winners(self.grid.degrees, antecedents, grades)
        return Classification(
            labels, grades, winner, (winner >= 0) & (labels[winner] == self.grid.rows.truth)
        )
