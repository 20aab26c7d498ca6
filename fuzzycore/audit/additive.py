"""The audit of rules that add up, which are judged by what they do on rows.

Such rules may well pull in opposite directions on the same row, as a high loan and a high income do. So their
antecedents' similarity says nothing.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fuzzycore.audit.coverage import latin_hypercube
from fuzzycore.audit.grids import grid_of
from fuzzycore.audit.overlap import LEAST_LOG_ODDS, LEAST_SHARE, Likeness, Overlap, floor_of
from fuzzycore.model.amounts import amounts_of
from fuzzycore.model.degrees import condition_degrees
from fuzzycore.model.model import Model
from fuzzycore.model.rule import Condition

_ON_ROWS = Likeness(cancelling=0.9, repeating=0.99)
# Points that are spread over the ranges are unlike real rows, so only what holds on nearly all of them counts.
_ON_RANGES = Likeness(cancelling=0.9999, repeating=0.9999)
_POINTS, _MOST_CELLS = 4096, 20_000_000


class Alike(NamedTuple):
    """Two rules, by position, that hold for nearly the same rows."""

    first: int
    second: int
    likeness: float
    apart: int | None  # the rows that tell them apart, if those are a handful


class AdditiveRules:
    """`values` are rows as `Model.values` gives them. Without any, the rules' own counts of rows are used."""

    def __init__(self, model: Model, values: np.ndarray | None = None) -> None:
        self.model, self.has_rows = model, values is not None
        values = latin_hypercube(model.variables, _POINTS) if values is None else values
        values = values[:: 1 + len(values) * model.n_rules // _MOST_CELLS]
        scores, firing, *_ = model.infer_values(values, np.arange(len(model.variables)), firing=True)
        _, outputs, _, amounts = amounts_of(model)
        unit = 1.0 if model.classes else np.abs(amounts).max(initial=0) or 1.0
        self.amounts, self.overlap = amounts / unit, Overlap(firing, outputs)
        self.likeness = _ON_ROWS if self.has_rows else _ON_RANGES
        self.least = LEAST_LOG_ODDS if model.classes else LEAST_SHARE * (scores / unit).std()
        # A rule's own count is from the training rows, of which these may be a small sample, or none.
        self.stored = np.array([rule.covers for rule in model.rules])
        self.rows = len(values) if self.has_rows else self.stored.max(initial=0)
        self.floors = floor_of(self.rows, np.full(len(outputs), np.inf))
        if model.classes:
            classes = (amounts > 0).astype(int) if len(model.classes) == 2 else outputs
            # Without rows a class may be as rare as the rule that speaks for it.
            rows = model.probabilities(scores).sum(axis=1) * 0.8 if self.has_rows else np.full(len(scores), 4)
            self.floors = floor_of(self.rows, rows[classes])

    def cancelling(self) -> list[Alike]:
        """The pairs that undo each other. Those that measure a difference between two columns are not among them."""
        opposed = self.overlap.cancelling(self.amounts, self.likeness)
        found = {pair[:2]: pair for pair in self._pairs(opposed) if not self._are_a_difference(pair)}
        return sorted((found | {pair[:2]: pair for pair in self._singling_out()}).values())

    def differences(self) -> list[Alike]:
        return list(
            filter(self._are_a_difference, self._pairs(self.overlap.cancelling(self.amounts, self.likeness)))
        )

    def repeating(self) -> list[Alike]:
        return self._pairs(self.overlap.repeating(self.amounts, self.likeness) & self._are_common)

    def idle(self) -> list[int]:
        """The rules that have no effect to speak of, wherever they fire."""
        # On points that no table has, a regressor's scores may spread far more widely than on rows.
        least = self.least / (1 if self.has_rows or self.model.classes else 20)
        return np.flatnonzero(np.abs(self.amounts) < least).tolist()

    def never_firing(self) -> list[int]:
        """The rules with a condition that holds for no value in its variable's range."""
        silent = np.flatnonzero(self.overlap.reach == 0).tolist()
        return [
            at
            for at in silent
            if not self.model.rules[at].premise and any(map(_never_holds, self.model.rules[at].conditions))
        ]

    def handfuls(self) -> Iterator[tuple[int, int, bool]]:
        """Each rule that singles out a handful of rows, their number, and whether it holds for all but those."""
        covers = self.overlap.covers.astype(int) if self.has_rows else self.stored
        for at, (count, stored, floor) in enumerate(
            zip(covers.tolist(), self.stored, self.floors, strict=True)
        ):
            if count < floor and (0 < stored < floor or (self.has_rows and not stored)):
                yield at, count, False
            elif self.has_rows and self.rows - count < floor and self.model.rules[at].conditions:
                yield at, self.rows - count, True

    @property
    def _are_common(self) -> np.ndarray:
        """The pairs that hold for enough rows to be compared. In a small table, any two rare rules look alike."""
        covers = self.overlap.covers
        return (np.minimum(covers, covers[:, None]) >= 2 * self.floors) | (not self.has_rows)

    def _pairs(self, chosen: np.ndarray) -> list[Alike]:
        overlap = self.overlap
        alike = np.maximum(np.abs(overlap.correlation), overlap.jaccard)
        return [Alike(a, b, min(float(alike[a, b]), 1.0), None) for a, b in np.argwhere(chosen).tolist()]

    def _singling_out(self) -> Iterator[Alike]:
        """Opposed pairs that differ on a handful of rows. Stored counts show that for nested antecedents."""
        overlap, floors = self.overlap, self.floors
        if self.has_rows:
            pairs = overlap.singling_out(floors) & overlap.are_opposed(self.amounts) & self._are_common
            yield from (pair._replace(apart=int(overlap.apart[pair[:2]])) for pair in self._pairs(pairs))
            return
        apart = np.abs(self.stored - self.stored[:, None])
        pairs = (
            (apart < floors)
            & (self.stored > 0)
            & overlap.are_pairs
            & (np.outer(self.amounts, self.amounts) < 0)
        )
        for pair in self._pairs(pairs):
            one, other = (set(map(str, self.model.rules[at].conditions)) for at in pair[:2])
            if one <= other or other <= one:
                yield pair._replace(apart=int(apart[pair[:2]]))

    def _are_a_difference(self, pair: Alike) -> bool:
        one, other = ({each.variable.column for each in self.model.rules[at].conditions} for at in pair[:2])
        return one.isdisjoint(other) and self.overlap.apart[pair[:2]] >= self.floors[pair.first]


def _never_holds(condition: Condition) -> bool:
    if not condition.terms or condition.missing:
        return False
    return not condition_degrees([condition], grid_of(condition.variable).values).any()
