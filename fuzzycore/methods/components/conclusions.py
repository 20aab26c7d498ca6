"""Crisp conclusions for given premises, by least squares."""

from collections.abc import Sequence

import numpy as np

from fuzzycore.methods.components.grid import check_size
from fuzzycore.methods.components.training_set import TrainingSet, extent, rounded
from fuzzycore.model.model import Model
from fuzzycore.model.rounding import round_to
from fuzzycore.model.rule import Condition
from fuzzycore.model.term import Term

_MOST_COEFFICIENTS = 3000
RIDGES = np.logspace(-4, 2, 13)


def constants(rows: TrainingSet, values: np.ndarray) -> list[Term]:
    return [Term("", "constant", (value,)) for value in rounded(rows.output, values)]


def firing_means(rows: TrainingSet, firing: np.ndarray) -> np.ndarray:
    """Each rule's mean of the target, weighted by its firing."""
    return (firing @ (rows.weight * rows.truth) + 1e-300 * rows.mean) / (firing @ rows.weight + 1e-300)


def with_constants(rows: TrainingSet, premises: Sequence[Sequence[Condition]], power: float = 1.0) -> Model:
    """A singleton model. Its constants start as means weighted by this power of the firing, and take a ridge step."""
    firing = rows.firing(premises)
    start, shares = firing_means(rows, firing**power), normalised_firing(firing)
    residuals = (rows.truth - shares @ start) * firing.any(axis=0)
    return rows.regressor(premises, constants(rows, start + ridge(shares, residuals, rows.weight)))


def with_linear_conclusions(
    rows: TrainingSet, premises: Sequence[Sequence[Condition]], ridges: np.ndarray = RIDGES
) -> Model:
    """A TSK model. Each rule's linear function is shrunk towards the least-squares fit to all rows."""
    check_size(len(premises) * (len(rows.numbers) + 1), _MOST_COEFFICIENTS, "coefficients")
    inputs = np.column_stack([np.ones(len(rows.truth)), rows.scaled()[:, :-1] - 0.5])
    line = ridge(inputs, rows.truth - rows.mean, rows.weight)
    line[0] += rows.mean
    design = (normalised_firing(rows.firing(premises))[:, :, None] * inputs[:, None]).reshape(len(inputs), -1)
    lines = line + ridge(design, rows.truth - inputs @ line, rows.weight, ridges).reshape(len(premises), -1)
    lows, widths = np.array([extent(each) for each in rows.numbers]).reshape(-1, 2).T
    step, names, terms = extent(rows.output)[1] / 2000, tuple(each.name for each in rows.numbers), []
    for middle, *rises in lines.tolist():
        slopes = [
            round_to(rise / width, step / width) for rise, width in zip(rises, widths.tolist(), strict=True)
        ]
        constant = rounded(rows.output, [middle - (lows + widths / 2) @ slopes])
        terms.append(Term("", "linear", (*constant, *slopes), inputs=names))
    return rows.regressor(premises, terms)


def normalised_firing(firing: np.ndarray) -> np.ndarray:
    """(rows, rules): each rule's share of a row's total firing."""
    return (firing / (firing.sum(axis=0) + 1e-300)).T


def ridge(
    design: np.ndarray, target: np.ndarray, weight: np.ndarray, ridges: np.ndarray = RIDGES
) -> np.ndarray:
    """Ridge regression, with that one of `ridges` which has the highest marginal likelihood.

    Plain least squares would leave the coefficients of a rule with few rows undetermined.
    """
    design, target = design * np.sqrt(weight)[:, None], target * np.sqrt(weight)
    design[np.abs(design) < 1e-12] = 0
    eigenvalues, axes = np.linalg.eigh(design.T @ design)
    along, eigenvalues = axes.T @ (design.T @ target), np.maximum(eigenvalues, 0) + ridges[:, None]
    left = np.maximum(target @ target - (along**2 / eigenvalues).sum(axis=1), 1e-300)
    costs = len(target) * np.log(left) + np.log(eigenvalues / ridges[:, None]).sum(axis=1)
    return axes @ (along / eigenvalues[costs.argmin()])
