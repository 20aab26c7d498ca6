"""The points at which membership functions are drawn. matplotlib and the report's page share this."""

from itertools import cycle

import numpy as np

from fuzzycore.model.degrees import term_degrees
from fuzzycore.model.term import PARAMETERS, Term
from fuzzycore.model.variable import Variable


def label_position(term: Term) -> float:
    """The value at which a term is labelled. For most shapes it is the first with full membership."""
    places = _places(term)
    if not places:
        return 0.0
    if term.shape == "points":
        return places[int(np.argmax(term.parameters[1::2]))]
    return places[int(PARAMETERS[term.shape][0] in ("start", "half"))]


def _places(term: Term) -> list[float]:
    """Those of a term's parameters that are values of its variable."""
    named = zip(cycle(PARAMETERS[term.shape]), term.parameters)
    return [number for name, number in named if not name.endswith(("width", "slope", "degree"))]


def _breakpoints(variable: Variable) -> list[float]:
    return [place for term in variable.terms for place in _places(term)]


def extent(variable: Variable, bulk: tuple[float, float] | None = None) -> tuple[float, float]:
    """The interval to draw: the `bulk` of the data or else the variable's range, widened to the
    terms' breakpoints.
    """
    breakpoints = _breakpoints(variable)
    low, high = bulk or variable.reach or (0.0, 1.0)
    inside = [
        point for point in breakpoints if not variable.span or variable.span[0] <= point <= variable.span[1]
    ]
    low, high = min([low, *inside]), max([high, *inside])
    return (low, high) if low < high else (low - 1, high + 1)


def term_curves(variable: Variable, low: float, high: float) -> list[np.ndarray]:
    """Each membership function as an array of (value, degree) points, without those inside a straight stretch."""
    breakpoints = [point for point in _breakpoints(variable) if low < point < high]
    x = np.union1d(np.linspace(low, high, 61), breakpoints)
    degrees = term_degrees(variable, x)
    slopes = np.diff(degrees) / np.diff(x) * (high - low)
    kept = np.ones(degrees.shape, bool)
    kept[:, 1:-1] = np.abs(np.diff(slopes)) > 1e-4
    return [np.column_stack([x[keep], line[keep]]) for line, keep in zip(degrees, kept, strict=True)]
