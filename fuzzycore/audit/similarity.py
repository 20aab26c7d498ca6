"""Distinguishability: the similarity of neighbouring membership functions."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from fuzzycore.audit.grids import grid_of, similarities
from fuzzycore.model.degrees import term_degrees
from fuzzycore.model.model import Model
from fuzzycore.model.term import CRISP
from fuzzycore.model.variable import Variable

# Evenly spaced triangles have a similarity of 1/7. Two that cross at a degree of 0.1 have one of 0.005.
BOUNDS = (0.005, 0.5)


class Neighbours(NamedTuple):
    """Two neighbouring terms of a variable.

    Attributes
    ----------
    variable : str
        The variable's name.
    first, second : str
        The terms' names, the lower one first.
    similarity : float
        The area of their intersection over that of their union, from 0 to 1.
    """

    variable: str
    first: str
    second: str
    similarity: float


def fuzzy_variables(model: Model, outputs: bool) -> list[Variable]:
    """The inputs whose terms are all fuzzy sets, and with `outputs` the Mamdani outputs too."""
    every = {each.name: each for each in model.inputs + model.variables}
    every |= {each.name: each.variable for each in model.outputs if outputs and each.is_sampled}
    return [
        variable
        for variable in every.values()
        if variable.terms
        # A learned rule that adds up has a term of its own, and those need not describe every value.
        and not (
            model.adds_up and variable.notation and not (variable.is_partition and len(variable.terms) > 2)
        )
        and all(term.shape not in CRISP or set(term.reads) == {"x"} for term in variable.terms)
    ]


def neighbours(model: Model) -> list[Neighbours]:
    """Measure the similarity of each two terms whose centroids are next to each other.

    Parameters
    ----------
    model : Model
        The model whose inputs and Mamdani outputs are measured.

    Returns
    -------
    list of Neighbours
    """
    found = []
    for variable in fuzzy_variables(model, outputs=True):
        # The membership functions of an ordered variable also extend over the numbers between its levels.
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
