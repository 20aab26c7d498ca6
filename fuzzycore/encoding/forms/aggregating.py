"""What the forms share whose rules do not add up: a tail of genes, and scatter or type-2 membership functions."""

from abc import abstractmethod
from dataclasses import replace
from math import exp
from typing import ClassVar

import numpy as np

from fuzzycore.encoding.forms.form import Form, Problem
from fuzzycore.encoding.forms.tail import (
    FIRST,
    OWNER,
    SCATTER,
    SECOND,
    SET_GENES,
    STRAIGHT,
    Tail,
    tail_length,
)
from fuzzycore.encoding.forms.variation import AggregatingVariation
from fuzzycore.encoding.layout import CONDITIONS, OUTPUT, WEIGHT, Space, split
from fuzzycore.encoding.variation import Variation
from fuzzycore.model.model import Model
from fuzzycore.model.rounding import round_to
from fuzzycore.model.rule import Condition, value_text
from fuzzycore.model.term import Term
from fuzzycore.model.variable import Variable
from fuzzycore.training.aggregation import WIDTH_UNIT
from fuzzycore.training.blocks import Rows

Slot = list[float]
Premise = tuple[Condition, ...]
Set = tuple[int, float, float]  # a feature and its two genes


class AggregatingForm(Form):
    adds_up = False
    lead: ClassVar[float]  # see `Tail`

    def __init__(self, space: Space, problem: Problem, sets: int = STRAIGHT) -> None:
        numbers, longest = sum(not feature.members for feature in problem.features), space.longest_rule
        self.tail = Tail(min(self.most_slopes, numbers), sets, self.lead)
        super().__init__(space._replace(tail=tail_length(self.tail, longest)), problem)
        slopes = CONDITIONS + 2 * longest + 2
        owners = slopes + 2 * self.tail.slopes
        self.tail_features = (
            *range(slopes, owners, 2),
            *range(owners, slopes - 2 + self.space.tail, SET_GENES),
        )

    def variation(self, rows: Rows) -> Variation:
        return AggregatingVariation(self.space, rows, self.tail)

    def model(self, genome: np.ndarray, error: float) -> Model:
        biases, rules, partitions = split(self.space, genome)
        slots = sorted(
            rules[rules[:, CONDITIONS] > 0].tolist(), key=lambda slot: (slot[OUTPUT], -slot[WEIGHT])
        )
        # Strengths differ by hundreds of times, so the foot of a ramp matters more than it does in a sum.
        fineness = 0.01 if self.for_classes else min(0.01, error / 20)
        return self._concluding(
            biases.tolist(), slots, self._premises(slots, partitions, fineness), error, fineness
        )

    @abstractmethod
    def _concluding(
        self, biases: list[float], slots: list[Slot], premises: list[Premise], error: float, fineness: float
    ) -> Model:
        """The model with these premises, one for each rule slot."""

    def _premises(self, slots: list[Slot], partitions: np.ndarray, fineness: float) -> list[Premise]:
        sets = [self._sets(slot) for slot in slots]
        every = sorted({each for owned in sets for each in owned.values()})
        variables, members = {}, dict[Set, tuple[int]]()
        if self.tail.sets == SCATTER:
            for at in {each[0] for each in every}:
                own = [each for each in every if each[0] == at]
                variables[self.features[at].position] = self._scattered(own, fineness)
                members |= {each: (member,) for member, each in enumerate(own)}
        else:
            variables = self._variables(partitions, fineness)
            for at, blur in {at: blur for at, blur, _ in every}.items():
                position = self.features[at].position
                variables[position] = _blurred(variables[position], blur, fineness)
        return [
            tuple(
                Condition(variables[self.features[at].position], members[owned[at]])
                if owned.get(at) in members
                else self._condition(at, code, variables)
                for at, code in self._tests(slot)
            )
            for slot, owned in zip(slots, sets, strict=True)
        ]

    def _sets(self, slot: Slot) -> dict[int, Set]:
        """A rule's sets, by feature."""
        count = self.space.longest_rule * (self.tail.sets != STRAIGHT)
        starts = [at for at in range(len(slot) - SET_GENES * count, len(slot), SET_GENES) if slot[at + OWNER]]
        sets = [(int(slot[at + OWNER]) - 1, slot[at + FIRST], slot[at + SECOND]) for at in starts]
        return {each[0]: each for each in sets}

    def _scattered(self, sets: list[Set], fineness: float) -> Variable:
        """Each Gaussian is named for its centre."""
        feature, terms = self.features[sets[0][0]], dict[str, Term]()
        variable = feature.variable
        for _, middle, log_width in sets:
            centre = feature.centre + feature.scale * middle
            width = feature.scale * WIDTH_UNIT * exp(log_width)
            name = f"about {value_text(variable, round_to(centre, width / 2, variable.span))}"
            while name in terms:
                name += " too"
            numbers = round_to(centre, fineness * width, variable.span), round_to(width, fineness * width)
            terms[name] = Term(name, "gaussian", numbers)
        return replace(variable, terms=tuple(terms.values()))


def scaled_strengths(logs: list[float], fineness: float) -> list[float]:
    """Strengths from their logs, with the greatest at 1."""
    shares = [exp(each - max(logs)) for each in logs]
    return [round_to(share, fineness * share) for share in shares]


def _blurred(variable: Variable, blur: float, fineness: float) -> Variable:
    """Each term gets a lower bound with the same peak, whose feet are nearer to it."""

    def lower(term: Term) -> Term:
        peak = term.peak
        corners = (
            round_to(corner + blur * (peak - corner), fineness * abs(peak - corner))
            if corner != peak
            else peak
            for corner in term.parameters
        )
        return replace(term, parameters=tuple(corners))

    return replace(variable, terms=tuple(replace(term, lower=lower(term)) for term in variable.terms))
