"""Distinguishability: how alike neighbouring terms are."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from fuzzycore.audit.grids import grid_of, similarities
from fuzzycore.model.degrees import term_degrees
from fuzzycore.model.model import Model
from fuzzycore.model.term import CRISP
from fuzzycore.model.variable import Variable

BOUNDS = (0.005, 0.5)  # even triangles score 1/7, and two that cross at a degree of 0.1 score 0.005


class Neighbours(NamedTuple):
    variable: str
    first: str
    second: str
    similarity: float


def fuzzy_variables(model: Model, outputs: bool) -> list[Variable]:
    """Those whose terms are all fuzzy sets: the inputs, and with `outputs` the Mamdani outputs too."""
    every = {each.name: each for each in model.inputs + model.variables}
    every |= {each.name: each.variable for each in model.outputs if outputs and each.is_sampled}
    return [
        variable
        for variable in every.values()
        if variable.terms
        and all(term.shape not in CRISP or set(term.reads) == {"x"} for term in variable.terms)
    ]


def neighbours(model: Model) -> list[Neighbours]:
    """Each pair of terms that are next to each other by their centres, with its similarity over the range."""
    found = []
    for variable in fuzzy_variables(model, outputs=True):
        # Ordered levels are few, but their terms are drawn over the numbers between them.
        grid = grid_of(variable, between_levels=True)
        degrees = term_degrees(variable, grid.values)
        areas = degrees @ grid.weights
        present = np.flatnonzero(degrees.any(axis=1))
        centres = degrees[present] @ (grid.weights * grid.values) / areas[present]
        for first, second in pairwise(present[centres.argsort(kind="stable")]):
            alike = similarities(degrees[[first]], degrees[[second]], grid).item()
            found.append(
                Neighbours(variable.name, variable.terms[first].name, variable.terms[second].name, alike)
            )
    return found
