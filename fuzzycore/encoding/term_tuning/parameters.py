"""The real numbers of a model as one vector, and the way back from such a vector to a model."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import Literal

import numpy as np

from fuzzycore.model.model import Model
from fuzzycore.model.rule import Rule
from fuzzycore.model.term import PARAMETERS, Term
from fuzzycore.model.variable import Variable

Role = Literal["location", "width", "slope", "other"]
# Stands for a rule's number where an output's default term is meant, as it does in a plan of inference.
DEFAULT_RULE = -1


def parameter_roles(term: Term) -> list[Role]:
    """What each parameter is: a value of the variable, a width in its unit, a slope per unit, or none of those."""
    if term.shape == "points":
        return ["other" if at % 2 else "location" for at in range(len(term.parameters))]
    if term.shape == "bell":
        return ["location", "width", "other"]  # its "slope" is an exponent, which has no unit
    return [
        "width" if name.endswith("width") else "slope" if name.endswith("slope") else "location"
        for name in PARAMETERS[term.shape]
    ] + ["other" for _ in term.inputs]


class ModelParameters:
    """The parameters of a model's terms, its variables' ranges, its rule weights and its defaults.

    `given` holds their values in the model. The methods named after a part of the model return the indices of that
    part in `given`. `variables` has the inputs that the rules use and the outputs, by name.
    """

    def __init__(self, model: Model) -> None:
        self.model = model
        self.variables = {each.name: each for each in model.variables}
        self.variables |= {each.name: each.variable for each in model.outputs}
        self._indices: dict[Hashable, range] = {}
        values: list[float] = []

        def add(key: Hashable, numbers: Iterable[float]) -> None:
            if key not in self._indices:
                first = len(values)
                values.extend(numbers)
                self._indices[key] = range(first, len(values))

        for name, variable in self.variables.items():
            add(("span", name), variable.span or ())
            for term in variable.terms:
                add(("term", name, term.name), term.parameters)
                add(("lower", name, term.name), term.lower.parameters if term.lower else ())
        for rule, output, term in self.conclusions():
            add(_conclusion_key(rule, output, term), term.parameters)
        add("weights", (rule.weight for rule in model.rules))
        add("defaults", model.default)
        self.given = np.array(values, float)
        self.weights, self.defaults = self._indices["weights"], self._indices["defaults"]

    def conclusions(self) -> list[tuple[int, str, Term]]:
        """The rule's number, the output's name and the term of every conclusion, default terms included."""
        model = self.model
        return [
            (at, each.target, each.term) for at, rule in enumerate(model.rules) for each in rule.conclusions
        ] + [(DEFAULT_RULE, each.name, each.default_term) for each in model.outputs if each.default_term]

    def span(self, variable: str) -> range:
        return self._indices["span", variable]

    def term(self, variable: str, term: Term) -> range:
        return self._indices["term", variable, term.name]

    def lower_bound(self, variable: str, term: Term) -> range:
        """The lower membership function of a type-2 term. It is empty for any other term."""
        return self._indices["lower", variable, term.name]

    def conclusion(self, rule: int, output: str, term: Term) -> range:
        return self._indices[_conclusion_key(rule, output, term)]

    def model_with(self, values: list[float], kept: Iterable[int]) -> Model:
        """The model with `values` in place of `given`, and with only the rules whose numbers are in `kept`."""
        model = self.model
        variables = {name: self._variable_with(each, values) for name, each in self.variables.items()}
        outputs = tuple(
            replace(
                each,
                variable=variables[each.name],
                default_term=each.default_term
                and _term_with(
                    each.default_term, self.conclusion(DEFAULT_RULE, each.name, each.default_term), values
                ),
            )
            for each in model.outputs
        )
        # A variable stays an input even if all the rules that test it are dropped.
        inputs = {each.name: each for each in model.inputs}
        inputs |= {each.name: variables[each.name] for each in model.variables}
        return replace(
            model,
            rules=tuple(self._rule_with(at, variables, values) for at in kept),
            default=tuple(values[at] for at in self.defaults),
            outputs=outputs,
            inputs=tuple(inputs.values()),
            evidence=(),
        ).without_evidence()

    def _variable_with(self, variable: Variable, values: list[float]) -> Variable:
        name, terms = variable.name, []
        for term in variable.terms:
            lower = term.lower and _term_with(term.lower, self.lower_bound(name, term), values)
            terms.append(_term_with(term, self.term(name, term), values, lower))
        span = self.span(name)
        return replace(
            variable, terms=tuple(terms), span=(values[span[0]], values[span[1]]) if span else None
        )

    def _rule_with(self, at: int, variables: dict[str, Variable], values: list[float]) -> Rule:
        rule = self.model.rules[at]
        return replace(
            rule,
            conditions=tuple(
                replace(each, variable=variables[each.variable.name]) for each in rule.conditions
            ),
            conclusions=tuple(
                replace(each, term=_term_with(each.term, self.conclusion(at, each.target, each.term), values))
                for each in rule.conclusions
            ),
            weight=values[self.weights[at]],
        )


def _term_with(term: Term, indices: range, values: list[float], lower: Term | None = None) -> Term:
    return replace(term, parameters=tuple(values[indices.start : indices.stop]), lower=lower)


def _conclusion_key(rule: int, output: str, term: Term) -> tuple:
    """Rules that conclude the same named term share its parameters."""
    return ("term", output, term.name) if term.name else ("conclusion", rule, output)
