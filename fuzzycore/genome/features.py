"""Variables as the kernel sees them: standardised, with no gaps."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fuzzycore.genome.boxes import make_boxes, quantiles
from fuzzycore.genome.layout import CATEGORIES, GRANULARITIES, HOME, MAX_TERMS
from fuzzycore.model.rounding import round_to
from fuzzycore.model.variable import Variable

_FARTHEST = 1e9  # in units of a variable's spread


@dataclass(frozen=True)
class Feature:
    """A number with gaps has two features: its value, and whether it is missing.

    `members` lists what a categorical feature's codes stand for: a category's position, or None for a gap.
    The second feature of a number has the members (0, None).
    """

    variable: Variable
    position: int  # of the variable
    members: tuple[int | None, ...] = ()
    scale: float = 1.0

    def encode(self, values: np.ndarray) -> np.ndarray:
        gaps = np.isnan(values)
        if not self.members:
            return np.where(
                gaps, 0, np.clip((values - self.variable.fill) / self.scale, -_FARTHEST, _FARTHEST)
            )
        if not self.variable.is_category:
            return gaps
        return np.where(gaps | (values < 0), len(self.members) - 1, values)


@dataclass(frozen=True)
class Features:
    each: tuple[Feature, ...]
    table: np.ndarray  # `Space.features`, with no constraints yet
    boxes: np.ndarray

    def encode(self, values: np.ndarray) -> Iterator[np.ndarray]:
        """Each feature's column, from the variables' values as (rows, variables)."""
        return (feature.encode(values[:, feature.position]) for feature in self.each)


def make_features(variables: Sequence[Variable], values: np.ndarray, weight: np.ndarray) -> Features:
    features, found, distinct = [], [], []
    nothing = np.zeros((MAX_TERMS + 1, MAX_TERMS, 3))

    def add(feature: Feature, standardised: np.ndarray = nothing, count: int = 0) -> None:
        features.append(feature)
        found.append(standardised)
        distinct.append(count)

    for position, variable in enumerate(variables):
        column = values[:, position]
        present = ~np.isnan(column)
        has_gaps = not present.all()
        if variable.is_category:
            members = (*range(len(variable.categories)), *[None] * has_gaps)
            if len(members) > 1:
                add(Feature(variable, position, members))
            continue
        known, known_weight = (column[present], weight[present]) if has_gaps else (column, weight)
        if len(known) and (span := (float(known.min()), float(known.max())))[0] < span[1]:
            peaks, count = quantiles(known, known_weight)
            scale = float(peaks[2, 1, HOME] - peaks[2, 0, HOME])
            fill = round_to(_median(known, known_weight), scale / 200, span)
            variable = replace(variable, fill=fill, span=span)
            add(
                Feature(variable, position, (), scale),
                np.clip((peaks - fill) / scale, -_FARTHEST, _FARTHEST),
                count,
            )
        if has_gaps and len(known):
            add(Feature(variable, position, (0, None)))
    table = np.zeros((len(features), 4), np.int64)
    table[:, CATEGORIES] = [len(feature.members) for feature in features]
    boxes, table[:, GRANULARITIES] = make_boxes(np.reshape(found, (-1, *nothing.shape)), np.array(distinct))
    return Features(tuple(features), table, boxes)


def _median(values: np.ndarray, weight: np.ndarray) -> float:
    order = np.argsort(values)
    shares = np.cumsum(weight[order])
    return float(values[order[np.searchsorted(shares, shares[-1] / 2)]])
