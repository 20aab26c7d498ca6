"""A model names no value that only a few rows have, such as a person's name, unless one of its rules does."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from fuzzycore.data.columns.spellings import UNSEEN, category_positions
from fuzzycore.model.model import Model
from fuzzycore.model.summary import LEAST_ROWS
from fuzzycore.model.variable import Variable
from fuzzycore.tasks.supervised.examples import Examples


def rare_categories(examples: Examples) -> dict[str, set[str]]:
    """The categories of each variable that fewer than LEAST_ROWS rows have."""
    rare = {}
    for variable, codes in zip(examples.variables, examples.values.T, strict=True):
        if variable.reading == "category":
            counts = np.bincount(codes[codes >= 0].astype(int), minlength=len(variable.categories))
            rare[variable.name] = {variable.categories[at] for at in np.flatnonzero(counts < LEAST_ROWS)}
    return rare


def without_categories(model: Model, rare: dict[str, set[str]]) -> Model:
    """The same predictions, since an unseen category is treated like any that no rule names."""
    named = defaultdict[str, set[str]](set)
    for condition in (
        each for rule in model.rules for each in rule.conditions if rare.get(each.variable.name)
    ):
        named[condition.variable.name].update(condition.variable.categories[at] for at in condition.members)
    if model.intervals and (spread := model.intervals.spread):
        # The rules for the spread keep the same categories, so that an export reads each column in one way.
        spread = without_categories(spread, {name: rare[name] - named.get(name, set()) for name in rare})
        model = replace(model, intervals=replace(model.intervals, spread=spread))
    shorter = {
        each.name: _without(each, rare[each.name] - named[each.name])
        for each in model.variables
        if each.name in named
    }
    rules = []
    for rule in model.rules:
        conditions = list(rule.conditions)
        for at, each in enumerate(conditions):
            if variable := shorter.get(each.variable.name):
                members = tuple(variable.member(each.variable.categories[member]) for member in each.members)
                conditions[at] = replace(each, variable=variable, members=members)
        rules.append(replace(rule, conditions=tuple(conditions)))
    return replace(model, rules=tuple(rules)) if shorter else model


def _without(variable: Variable, unwanted: set[str]) -> Variable:
    """A category stays if it would then be read as another one, as Aa beside AA would, or as missing."""
    kept = [name for name in variable.categories if name not in unwanted]
    positions = dict(zip(unwanted, category_positions(kept, list(unwanted)), strict=True))
    categories = tuple(name for name in variable.categories if positions.get(name) != UNSEEN)
    return replace(variable, categories=categories or ("(any category)",))
