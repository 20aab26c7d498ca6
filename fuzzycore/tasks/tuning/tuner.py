"""Which parameters of a model are tuned on a table, after the user has frozen some parts of it."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

import numpy as np

from fuzzycore.audit.readability import gm3m
from fuzzycore.data.wording import is_literal
from fuzzycore.encoding.term_tuning.parameters import DEFAULT_RULE, ModelParameters
from fuzzycore.encoding.term_tuning.shifts import (
    Shift,
    equivalent_triangle,
    free_shifts,
    lateral_shifts,
    peak_shifts,
)
from fuzzycore.encoding.term_tuning.tuner import TermTuner
from fuzzycore.errors import unknown
from fuzzycore.model.model import Model
from fuzzycore.model.term import CRISP, Term
from fuzzycore.model.variable import Variable
from fuzzycore.tasks.tuning.options import Tuning

PARTS = ("terms", "conclusions", "rules")
# A conclusion moves by at most this many standard deviations of what it predicts.
_CONCLUSION_REACH = 8.0


class TableTuner(TermTuner):
    """The term tuner for a model that is fitted to a table. `optional` says which rules may be dropped.

    Parameters
    ----------
    model : The model as given.
    tuning : Whether terms shift as a whole, or each of their parameters moves.
    frozen : What stays as it is: any of `PARTS`, a variable, a term as "VARIABLE is TERM", or a rule as "rule 1".
    deviations : The standard deviation of each input and output, which sets how far conclusions move.
    """

    def __init__(
        self, model: Model, tuning: Tuning, frozen: Collection[str], deviations: Mapping[str, float]
    ) -> None:
        self.parameters, self.original, self._frozen = ModelParameters(model), model, set(frozen)
        self._check_frozen()
        variables = [each for each in self.parameters.variables.values() if _has_fuzzy_sets(model, each)]
        shifts = [shift for each in variables for shift in self._term_shifts(each, tuning)]
        if "conclusions" not in self._frozen:
            shifts += (
                self._conclusion_shifts(deviations) if model.outputs else self._weight_shifts(deviations)
            )
        super().__init__(self.parameters, shifts)
        # A hedge such as "not" gives a rule a say even where it does not fire, so such a rule is never dropped.
        self.optional = np.array(
            [
                not (
                    self._is_frozen("rules", f"rule {number}")
                    or any(each.hedges for each in rule.conclusions)
                )
                for number, rule in enumerate(model.rules, 1)
            ],
            bool,
        )
        self._terms = [
            (replace(term, lower=None), self.parameters.term(each.name, term))
            for each in variables
            for term in each.terms
            if term.reach
        ]
        self._given_triangles = self._triangles(self.parameters.given)

    def gm3m(self, point: np.ndarray) -> float:
        """The GM3M index of the terms at a point, which is 1 where none has moved."""
        return gm3m(self._given_triangles, self._triangles(self.values(point)))

    def _triangles(self, values: np.ndarray) -> np.ndarray:
        numbers = values.tolist()
        terms = (replace(term, parameters=tuple(numbers[at.start : at.stop])) for term, at in self._terms)
        return np.array([equivalent_triangle(term) for term in terms])

    def _check_frozen(self) -> None:
        variables = self.parameters.variables
        known = [*PARTS, *variables, *(f"rule {at + 1}" for at in range(self.original.n_rules))]
        known += [f"{name} is {term.name}" for name, each in variables.items() for term in each.terms]
        for name in sorted(self._frozen.difference(known)):
            raise unknown("part to freeze named", name, known)

    def _is_frozen(self, *names: str) -> bool:
        return not self._frozen.isdisjoint(names)

    def _term_shifts(self, variable: Variable, tuning: Tuning) -> list[Shift]:
        name, terms = variable.name, variable.terms
        frozen = [
            self._is_frozen("terms", name, f"{name} is {term.name}") or is_literal(term) for term in terms
        ]
        conditions = (each for rule in self.original.rules for each in rule.conditions)
        if any(len(each.terms) > 1 and each.variable.name == name for each in conditions):
            # A condition such as "at least warm" is one trapezoid over several terms, so they must not come apart.
            tuning = "lateral"
        if variable.is_partition and tuning == "lateral":
            # A peak takes its neighbours' feet along, so a frozen neighbour holds it too.
            peaks = enumerate(peak_shifts(self.parameters, variable))
            return [shift for at, shift in peaks if not any(frozen[max(at - 1, 0) : at + 2])]
        shifts_of = lateral_shifts if tuning == "lateral" else free_shifts
        return [
            shift
            for term, is_frozen in zip(terms, frozen, strict=True)
            if not is_frozen
            for shift in shifts_of(self.parameters, variable, term)
        ]

    def _conclusion_shifts(self, deviations: Mapping[str, float]) -> Iterator[Shift]:
        """The constants and slopes of singleton and TSK rules. A slope of 0 stays 0, or the model would grow."""
        shared: dict[range, tuple[str, Term, list[str]]] = {}
        for rule, output, term in self.parameters.conclusions():
            if term.shape in CRISP and term.parameters and rule != DEFAULT_RULE:
                indices = self.parameters.conclusion(rule, output, term)
                shared.setdefault(indices, (output, term, []))[2].append(f"rule {rule + 1}")
        for indices, (output, term, rules) in shared.items():
            if not self._is_frozen(output, f"{output} is {term.name}", *rules):
                yield _conclusion_shift(indices[0], deviations[output])
                for at, name in zip(indices[1:], term.inputs, strict=True):
                    if self.parameters.given[at]:
                        yield _conclusion_shift(at, deviations[output] / deviations[name])

    def _weight_shifts(self, deviations: Mapping[str, float]) -> Iterator[Shift]:
        """The rule weights and the defaults of an additive, voting or single-winner model."""
        model = self.original
        if self._is_frozen(model.target):
            return
        unit = 1.0 if model.classes else deviations[model.target]
        for number, (rule, at) in enumerate(zip(model.rules, self.parameters.weights, strict=True), 1):
            if self._is_frozen(f"rule {number}"):
                continue
            if model.single_winner:
                yield Shift([at], -0.9 * rule.weight, max(1 - rule.weight, 0), rule.weight or 1.0)
            elif model.classes and rule.weight > 0:
                yield _conclusion_shift(at, unit)._replace(least=-rule.weight)
            else:
                yield _conclusion_shift(at, unit)
        if model.signed and model.positive is not None:
            yield _conclusion_shift(self.parameters.defaults[model.positive_at], unit)
        elif not model.single_winner:
            yield from (_conclusion_shift(at, unit) for at in self.parameters.defaults)


def _conclusion_shift(index: int, unit: float) -> Shift:
    return Shift([index], -_CONCLUSION_REACH * unit, _CONCLUSION_REACH * unit, unit)


def _has_fuzzy_sets(model: Model, variable: Variable) -> bool:
    """Whether its terms are tuned as membership functions: those of an input, or of a Mamdani output."""
    return all(output.is_sampled for output in model.outputs if output.name == variable.name)
