"""A grid of even partitions, with the membership of each training row in each condition."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fuzzycore.data.partitions import Shape, even_terms
from fuzzycore.errors import InputError
from fuzzycore.methods.components.training_set import TrainingSet, rounding_step
from fuzzycore.model.degrees import condition_degrees
from fuzzycore.model.rule import Condition
from fuzzycore.model.term import Term
from fuzzycore.model.variable import Variable

GRANULARITIES = (2, 3, 4, 5)
MOST_RULES = 3000


def grid_terms(variable: Variable, count: int, shape: Shape = "partition") -> tuple[Term, ...]:
    """Evenly spaced terms, rounded as the methods round all their numbers."""
    return even_terms(variable, count, shape, rounding_step(variable))


def mixed_terms(variable: Variable) -> tuple[Term, ...]:
    """The terms of the partitions of all `GRANULARITIES` together, which makes fourteen."""
    return tuple(
        replace(term, name=f"{term.name} of {count}")
        for count in GRANULARITIES
        for term in grid_terms(variable, count)
    )


def check_size(size: int, most: int = MOST_RULES, what: str = "rules") -> None:
    if size > most:
        raise InputError(
            f"On this table the method needs more than {most:,} {what}. Use fewer labels or columns, or a method "
            "that builds no grid: farc-hd for classes, subtractive-clustering for numbers, or the default search."
        )


class Grid:
    """The conditions that rules may use, numbered from 1 as *items*. Item 0 is "don't care".

    An antecedent is an array of items. `terms` has the terms of each variable. With `runs`, every run of neighbouring
    terms is an item too. `degrees` is (items, rows). A variable's items are the `counts` from its `first_item` on, and
    `variable_of` gives each item's variable.
    """

    def __init__(self, rows: TrainingSet, terms: Sequence[tuple[Term, ...]], runs: bool = False) -> None:
        self.rows, self.conditions = rows, list[Condition]()
        degrees, counts = [np.ones((1, len(rows.truth)))], []
        for variable, column, own in zip(rows.variables, rows.values.T, terms, strict=True):
            variable = variable if variable.is_category else replace(variable, terms=own)
            count = len(variable.member_names)
            conditions = [
                Condition(variable, tuple(range(first, first + length)))
                for length in range(1, count if runs and not variable.is_category else 2)
                for first in range(count - length + 1)
            ]
            self.conditions += conditions
            counts.append(len(conditions))
            degrees.append(condition_degrees(conditions, np.ascontiguousarray(column)))
        self.degrees, self.counts = np.vstack(degrees), np.array(counts)
        self.first_item = 1 + np.cumsum(counts) - self.counts
        self.variable_of = np.repeat(np.arange(-1, len(counts)), [1, *counts])

    @classmethod
    def even(cls, rows: TrainingSet, labels: int, shape: Shape = "partition", runs: bool = False) -> "Grid":
        return cls(rows, [grid_terms(each, labels, shape) for each in rows.variables], runs)

    def premises(self, antecedents: np.ndarray) -> list[list[Condition]]:
        return [[self.conditions[item - 1] for item in items if item] for items in antecedents.tolist()]

    def occupied_cells(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The cells where some row's memberships are highest: their antecedents, each row's cell and its firing."""
        blocks = np.split(self.degrees, self.first_item)[1:]
        best = np.column_stack(
            [
                (block.argmax(axis=0) + first) * block.any(axis=0)
                for block, first in zip(blocks, self.first_item, strict=True)
            ]
        )
        cells, cell = np.unique(best, axis=0, return_inverse=True)
        check_size(len(cells))
        return cells, cell.ravel(), np.take_along_axis(self.degrees, best.T, 0).prod(axis=0)

    def fired_cells(self) -> np.ndarray:
        """The antecedents of all cells that fire on some row."""
        check_size(int(np.prod(self.counts, dtype=object)))
        cells = np.indices(tuple(self.counts)).reshape(len(self.counts), -1).T + self.first_item
        return cells[self.rows.firing(self.premises(cells)).any(axis=1)]
