"""The similarity of two rules' consequents, from 0 to 1, whichever kinds of model they come from."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fuzzycore.audit.grids import grid_of, similarities
from fuzzycore.audit.regions import Regions
from fuzzycore.model.degrees import condition_degrees
from fuzzycore.model.model import Model
from fuzzycore.model.output import Conclusion
from fuzzycore.model.rule import Condition, Rule
from fuzzycore.model.term import CRISP
from fuzzycore.model.variable import Variable

_APART = 0.2  # two numbers have nothing in common once they are this share of the output's range apart


class _Consequent(NamedTuple):
    """A consequent as one of: a class, an amount to add, a number, or a fuzzy set. The last two have an `output`."""

    label: str | None = None
    amount: float | None = None
    value: float | None = None
    set: Condition | None = None
    output: Variable | None = None


class Agreement:
    """Compares the consequents of the rules that own two boxes of `regions`."""

    def __init__(self, regions: Regions, *models: Model) -> None:
        self._regions, self._models = regions, models
        self._known: dict[tuple, float] = {}
        self._ranges = {
            each.name: output_range(model, each.variable) for model in models[::-1] for each in model.outputs
        }

    def of(self, first: int, second: int) -> tuple[float, str] | None:
        """The least similarity of two boxes' consequents on any target that both have, and that target."""
        said = [self._consequents(box, (first, second)) for box in (first, second)]
        found = [
            (self._between(one, other, target), target)
            for target, one in said[0]
            for name, other in said[1]
            if name == target
        ]
        return min(found, default=None)

    def _consequents(self, box: int, pair: tuple[int, int]) -> list[tuple[str, _Consequent]]:
        source, number = self._regions.owners[box]
        model = self._models[source]
        rule = model.rules[number]
        if rule.conclusions:
            return [(each.target, self._concluded(model, each, pair)) for each in rule.conclusions]
        return [(model.target, _Consequent(None if rule.label is None else str(rule.label), rule.weight))]

    def _concluded(self, model: Model, said: Conclusion, pair: tuple[int, int]) -> _Consequent:
        output = next(each for each in model.outputs if each.name == said.target)
        term, variable = said.term, output.variable
        if output.is_sampled or term.shape not in CRISP:
            alone = replace(variable, terms=(term,))
            return _Consequent(
                set=Condition(alone, (0,), negated=said.hedges.count("not") % 2 == 1), output=variable
            )
        if term.shape == "constant":
            value = term.parameters[0]
        elif set(term.reads) <= {each.name for each in model.variables}:
            # A conclusion that depends on the inputs is taken where the two rules overlap most.
            always = Rule.concluding((), Conclusion(said.target, term))
            plain = replace(output, default_strength=0.0, holds=False)
            probe = Model("", (), (0.0,), (always,), model.columns, outputs=(plain,), inputs=model.variables)
            row = np.array([[self._regions.centre(pair, each) for each in probe.variables]])
            value = probe.infer_values(row, np.arange(row.size)).scores.item()
        else:
            return _Consequent(label=term.formula)
        return _Consequent(value=value, output=variable)

    def _between(self, one: _Consequent, other: _Consequent, target: str) -> float:
        if one.label is not None or other.label is not None:
            if (one.amount or 1) * (other.amount or 1) < 0:
                return float(one.label != other.label)  # a vote for a class, and one against
            return float(one.label == other.label)
        if one.amount is not None or other.amount is not None:
            return float(self._direction(one) * self._direction(other) >= 0)
        if one.value is not None and other.value is not None:
            low, high = self._ranges[target]
            return max(0.0, 1 - abs(one.value - other.value) / (_APART * (high - low) or 1))
        key = (one.set, one.value, other.set, other.value)
        if key not in self._known:
            self._known[key] = _with_set(one, other) if one.set else _with_set(other, one)
        return self._known[key]

    def _direction(self, consequent: _Consequent) -> float:
        """Whether a rule pushes the target up or down, or puts it above or below the middle of its range."""
        if consequent.output is None:
            return consequent.amount or 0.0
        low, high = self._ranges[consequent.output.name]
        value = consequent.value or 0.0
        if consequent.set:
            values, weights = grid_of(consequent.output)
            weights = weights * condition_degrees([consequent.set], values)[0]
            value = values @ weights / (weights.sum() or 1)
        return round((value - (low + high) / 2) / (high - low or 1), 2)


def output_range(model: Model, variable: Variable) -> tuple[float, float]:
    """An output's range, or without one the range of the constants that its rules conclude."""
    said = [each.term for rule in model.rules for each in rule.conclusions if each.target == variable.name]
    constants = [term.parameters[0] for term in said if term.parameters]
    return variable.reach or (min(constants, default=0.0), max(constants, default=0.0))


def _with_set(one: _Consequent, other: _Consequent) -> float:
    """The similarity of a fuzzy set, `one`, to another set or to a number."""
    assert one.set and one.output
    if other.set is None:
        return condition_degrees([one.set], np.array([other.value])).item() / one.set.terms[0].height
    grid = grid_of(one.output, other.set.terms)
    return similarities(
        condition_degrees([one.set], grid.values), condition_degrees([other.set], grid.values), grid
    ).item()
