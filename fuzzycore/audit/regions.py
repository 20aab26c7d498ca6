"""The regions of the input space in which rules fire.

An antecedent is one or more *boxes*, one for each side of an OR. A box has one fuzzy set on every variable.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, product
from math import prod

import numpy as np

from fuzzycore.audit.grids import Grid, grid_of, overlaps
from fuzzycore.errors import InputError
from fuzzycore.model.degrees import condition_degrees
from fuzzycore.model.logic import Clause
from fuzzycore.model.model import Model
from fuzzycore.model.rule import Condition, Rule
from fuzzycore.model.variable import Variable

MOST_BOXES = 3000

Key = tuple[str, str]


def key_of(variable: Variable) -> Key:
    """What identifies a variable across models: its column, and how that is read."""
    return variable.column, variable.reading


class Regions:
    """The boxes of the rules of one or more models, sampled on shared grids.

    `owners` has the positions of each box's model and rule. For each variable, `sets` has the distinct
    membership functions on its grid, of which the first is 1 everywhere. `choices` says which of them each
    box has.
    """

    def __init__(self, *models: Model) -> None:
        self.owners: list[tuple[int, int]] = []
        self._outputs = {each.name for model in models for each in model.outputs}
        tested: dict[Key, dict[int, list[Condition]]] = {}
        for source, model in enumerate(models):
            for number, rule in enumerate(model.rules):
                for box in _boxes(rule, rule.clause, False):
                    for condition in box:
                        tested.setdefault(key_of(condition.variable), {}).setdefault(
                            len(self.owners), []
                        ).append(condition)
                    self.owners.append((source, number))
                _check_count(len(self.owners))
        self.grids: dict[Key, Grid] = {}
        self.sets: dict[Key, np.ndarray] = {}
        self.choices: dict[Key, np.ndarray] = {}
        for key, boxes in tested.items():
            self._add(key, boxes)

    def _add(self, key: Key, boxes: dict[int, list[Condition]]) -> None:
        forms: dict[int, dict[tuple, Condition]] = {}
        for condition in chain(*boxes.values()):
            forms.setdefault(id(condition.variable), {}).setdefault(_identity(condition), condition)
        variables = [self._as_input(next(iter(form.values()))).variable for form in forms.values()]
        tests_missing = any(each.missing for form in forms.values() for each in form.values())
        grid = grid_of(variables[0], [term for other in variables[1:] for term in other.terms], tests_missing)
        degrees: dict[tuple, np.ndarray] = {}
        for variable, form in zip(variables, forms.values(), strict=True):
            values = grid.values
            if variable.categories:
                names = variables[0].categories
                codes = [
                    variable.categories.index(name) if name in variable.categories else -1 for name in names
                ]
                values = np.array([*codes, *values[len(codes) :]], float)
            degrees |= zip(
                form, condition_degrees([self._as_input(each) for each in form.values()], values), strict=True
            )
        distinct: dict[frozenset, int] = {frozenset(): 0}
        self.grids[key], self.choices[key] = grid, np.zeros(len(self.owners), np.int64)
        for box, conditions in boxes.items():
            self.choices[key][box] = distinct.setdefault(frozenset(map(_identity, conditions)), len(distinct))
        whole = np.ones(len(grid.values))
        self.sets[key] = np.array(
            [np.min([whole, *(degrees[each] for each in parts)], axis=0) for parts in distinct]
        )

    def _as_input(self, condition: Condition) -> Condition:
        """A condition on an output as one on categories, since it tests which term was concluded. Others are
        unchanged.
        """
        variable = condition.variable
        if variable.name not in self._outputs:
            return condition
        named = Variable(variable.name, variable.column, "category", categories=variable.member_names)
        return replace(condition, variable=named)

    def similarity(self, first: Sequence[int], second: Sequence[int], nested: bool = False) -> np.ndarray:
        """For each box in `first` and each in `second`, their least Jaccard similarity on any variable.

        With `nested`, it is instead the degree to which one of the two lies within the other.
        """
        least = np.ones((1 + nested, len(first), len(second)))
        for key, sets in self.sets.items():
            shared, areas = overlaps(sets, sets, self.grids[key]), sets @ self.grids[key].weights
            wholes = [areas[:, None], areas[None, :]] if nested else [areas[:, None] + areas - shared]
            pairs = np.ix_(self.choices[key][list(first)], self.choices[key][list(second)])
            for side, whole in zip(least, wholes, strict=True):
                np.minimum(side, (shared / np.where(whole > 0, whole, 1))[pairs], out=side)
        return least.max(axis=0)

    def centre(self, boxes: Sequence[int], variable: Variable) -> float:
        """The middle of where all these boxes overlap on a variable."""
        key = key_of(variable)
        if key not in self.sets:
            return sum(variable.reach or ()) / 2
        values, weights = self.grids[key]
        weights = weights * self.sets[key][self.choices[key][list(boxes)]].min(axis=0) * ~np.isnan(values)
        return float(np.nansum(values * weights) / weights.sum()) if weights.any() else variable.fill


def _identity(condition: Condition) -> tuple:
    return id(condition.variable), condition.members, condition.missing, condition.all_hedges


def _check_count(count: int) -> None:
    if count > MOST_BOXES:
        raise InputError(f"An audit takes up to {MOST_BOXES:,} rules, and each side of an OR counts as one.")


def _boxes(rule: Rule, part: int | Clause, negated: bool) -> list[tuple[Condition, ...]]:
    """Part of an antecedent in disjunctive normal form: the conditions of each box."""
    if isinstance(part, int):
        condition = rule.conditions[part]
        return [(replace(condition, negated=not condition.negated) if negated else condition,)]
    negated ^= part.negated
    sides = [_boxes(rule, each, negated) for each in part.parts]
    if (part.word == "or") != negated:
        _check_count(sum(map(len, sides)))
        return list(chain(*sides))
    _check_count(prod(map(len, sides)))
    return [tuple(chain(*choice)) for choice in product(*sides)]
