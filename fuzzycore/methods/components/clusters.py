"""Cluster centres among scaled rows, and the rule premises that describe them."""

from dataclasses import replace

import numpy as np

from fuzzycore.errors import InputError
from fuzzycore.methods.components.training_set import TrainingSet, extent, rounded
from fuzzycore.model.rule import Condition
from fuzzycore.model.term import Term
from fuzzycore.model.variable import Variable

# The time for potentials grows with the square of the rows, so only the first rows count. They are in random order.
_CANDIDATES, _MOST_CENTRES = 1000, 200
_ACCEPT, _REJECT, _SQUASH = 0.5, 0.15, 1.5  # Chiu's values


def squared_distances(some: np.ndarray, others: np.ndarray) -> np.ndarray:
    return np.maximum((some**2).sum(axis=1)[:, None] + (others**2).sum(axis=1) - 2 * some @ others.T, 0)


def subtractive_centres(points: np.ndarray, weight: np.ndarray, radius: float) -> np.ndarray:
    """Chiu's subtractive clustering: the points of highest potential, each lowering that of its neighbours."""
    points, weight = points[:_CANDIDATES], weight[:_CANDIDATES]
    apart = squared_distances(points, points) / radius**2
    potential, chosen = np.exp(-4 * apart) @ weight, list[int]()
    first = potential.max()
    while (share := potential[best := int(potential.argmax())] / first) >= _REJECT:
        if share > _ACCEPT or np.sqrt(apart[best, chosen].min()) + share >= 1:
            chosen.append(best)
            _check_count(len(chosen))
            potential -= potential[best] * np.exp(-4 * apart[best] / _SQUASH**2)
        potential[best] = 0
    return points[chosen]


def fuzzy_c_means(
    points: np.ndarray, weight: np.ndarray, centres: np.ndarray, passes: int = 10
) -> np.ndarray:
    """Fuzzy c-means with the usual exponent of 2."""
    for _ in range(passes):
        nearness = 1 / (squared_distances(centres, points) + 1e-6)
        pull = (nearness / nearness.sum(axis=0)) ** 2 * weight + 1e-300
        centres = pull @ points / pull.sum(axis=1, keepdims=True)
    return centres


def evolving_centres(points: np.ndarray, threshold: float) -> np.ndarray:
    """Kasabov and Song's evolving clustering, in one pass. No radius, as a root mean square, passes `threshold`."""
    centres, radii = points[:1].copy(), np.zeros(1)
    for point in points[1:]:
        distances = np.sqrt(((centres - point) ** 2).sum(axis=1) / len(point))
        if (distances <= radii).any():
            continue
        nearest = (distances + radii).argmin()
        if (radius := (distances[nearest] + radii[nearest]) / 2) > threshold:
            centres, radii = np.vstack([centres, point]), np.append(radii, 0.0)
            _check_count(len(radii))
        else:
            centres[nearest] = point + (centres[nearest] - point) * radius / distances[nearest]
            radii[nearest] = radius
    return centres


def scatter_premises(
    rows: TrainingSet, centres: np.ndarray, widths: np.ndarray, share: bool = True
) -> list[list[Condition]]:
    """A premise for each centre, with a Gaussian on each numeric variable unless its width is infinite.

    Centres and widths are shares of each variable's range.
    """
    if categories := [repr(each.name) for each in rows.variables if each.is_category]:
        raise InputError(
            f"The method clusters numbers, and cannot use the categories of {', '.join(categories[:5])}. "
            "Exclude them, or use wang-mendel, anfis or the default search."
        )
    premises: list[list[Condition]] = [[] for _ in centres]
    for at, variable in enumerate(rows.numbers):
        tested = np.flatnonzero(np.isfinite(widths[:, at]))
        terms, members = scatter_terms(variable, centres[tested, at], widths[tested, at], share)
        variable = replace(variable, terms=terms)
        for rule, member in zip(tested, members, strict=True):
            premises[rule].append(Condition(variable, (member,)))
    return premises


def scatter_terms(
    variable: Variable, centres: np.ndarray, widths: np.ndarray, share: bool = True
) -> tuple[tuple[Term, ...], list[int]]:
    """Gaussians, and the index of each rule's own. If rules `share` equal sets, these are in rising order."""
    low, width = extent(variable)
    sets = [rounded(variable, each) for each in zip(low + width * centres, width * widths, strict=True)]
    listed = sorted(set(sets)) if share else sets
    terms = tuple(Term(f"set {at + 1}", "gaussian", each) for at, each in enumerate(listed))
    return terms, [listed.index(each) if share else at for at, each in enumerate(sets)]


def _check_count(centres: int) -> None:
    if centres > _MOST_CENTRES:
        raise InputError(
            f"The rows fall into more than {_MOST_CENTRES} clusters. Raise the method's radius, or use imofm."
        )
