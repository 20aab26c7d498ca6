"""What all forms of rule share: from a genome's conditions and partitions to those that users read."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise
from typing import ClassVar, NamedTuple

import numpy as np

from fuzzycore.encoding.features import Feature
from fuzzycore.encoding.forms.tail import STRAIGHT
from fuzzycore.encoding.layout import (
    CONDITIONS,
    DIGIT_BITS,
    GRANULARITIES,
    HIGH,
    INITIAL,
    LOW,
    MAX_TERMS,
    Space,
    genome_length,
)
from fuzzycore.encoding.peak_bounds import values_at
from fuzzycore.encoding.variation import Variation
from fuzzycore.hyperparameters import PEAK_ROUNDING
from fuzzycore.model.model import Model
from fuzzycore.model.rounding import round_to
from fuzzycore.model.rule import Condition, Label
from fuzzycore.model.variable import Variable, partition
from fuzzycore.training.blocks import Rows
from fuzzycore.training.losses.loss import Loss


class Problem(NamedTuple):
    """What the models predict, and from what."""

    target: str
    classes: tuple[Label, ...]
    columns: tuple[str, ...]
    features: tuple[Feature, ...]
    loss: Loss
    term_names: Mapping[str, tuple[str, ...]]  # the user's own, by variable
    truth: np.ndarray


class Form(ABC):
    """A form of rule says which genes a rule has, how they vary, and which model they stand for."""

    for_classes: ClassVar[bool]
    adds_up: ClassVar[bool] = True
    most_rules: ClassVar[int | None] = None  # unless the user says otherwise
    most_slopes: ClassVar[int] = 0  # in one conclusion
    tail_features: tuple[int, ...] = ()  # the genes after a rule's conditions that name a feature

    def __init__(self, space: Space, problem: Problem, sets: int = STRAIGHT) -> None:
        """`sets` says which membership functions the terms have. A form may extend the `space`."""
        self.space, self.problem, self.features, self.loss = space, problem, problem.features, problem.loss

    def variation(self, rows: Rows) -> Variation:
        return Variation(self.space, rows)

    @abstractmethod
    def model(self, genome: np.ndarray, error: float) -> Model:
        """The model, rounded to the digits that are printed. A smaller `error` of the search earns more digits."""

    def rounded(self, amount: float, error: float) -> float:
        """Where rules add up, a default or a rule's amount with the digits that are printed."""
        raise NotImplementedError

    def rounded_weight(self, amount: float, error: float) -> float:
        """The same, but with more digits for an amount that would be printed as 0."""
        return self.rounded(amount, error) or round_to(amount, abs(amount) / 10 or 1)

    def initial_peaks(self, variable: Variable) -> list[float]:
        """Where a variable's peaks stood before tuning."""
        at, terms = [each.variable.name for each in self.features].index(variable.name), len(variable.terms)
        return self._values(at, self.space.peak_bounds[at, terms, :terms, INITIAL]).tolist()

    def vocabulary(self, terms: int) -> Model:
        """A model with no rules that has every variable, each with this many terms, untuned, if it allows them."""
        variables = {each.variable.name: each.variable for each in self.features}
        for at, feature in enumerate(self.features):
            if not feature.members:
                allowed = [
                    count
                    for count in range(2, MAX_TERMS + 1)
                    if self.space.features[at, GRANULARITIES] >> count & 1
                ]
                count = min(allowed, key=lambda count: abs(count - terms))
                genes = np.append(count, self.space.peak_bounds[at, count, :, INITIAL])
                variables[feature.variable.name] = self._variable(at, genes, PEAK_ROUNDING)
        return replace(self.model(np.zeros(genome_length(self.space)), 1.0), inputs=tuple(variables.values()))

    def _conditions(self, slot: list[float], variables: dict[int, Variable]) -> tuple[Condition, ...]:
        return tuple(self._condition(at, code, variables) for at, code in self._tests(slot))

    def _tests(self, slot: list[float]) -> list[tuple[int, int]]:
        """The feature and the code of each of a rule's conditions, in the order of their names."""
        genes = slot[CONDITIONS : CONDITIONS + 2 * self.space.longest_rule]
        tests = [(int(at) - 1, int(code)) for at, code in zip(genes[::2], genes[1::2], strict=True) if at]
        return sorted(tests, key=lambda test: self.features[test[0]].variable.name)

    def _variables(self, partitions: np.ndarray, fineness: float) -> dict[int, Variable]:
        """Those that have terms, by position."""
        used = np.flatnonzero(partitions[:, 0] > 1).tolist()
        return {self.features[at].position: self._variable(at, partitions[at], fineness) for at in used}

    def _values(self, at: int, ranks: np.ndarray) -> np.ndarray:
        """What ranks of a feature stand for in its column's own units."""
        return self.features[at].centre + self.features[at].scale * values_at(self.space.knots[at], ranks)

    def _variable(self, at: int, genes: np.ndarray, fineness: float) -> Variable:
        feature, terms = self.features[at], int(genes[0])
        variable = feature.variable
        exact = self._values(at, genes[1 : 1 + terms]).tolist()
        distances = [np.inf, *(b - a for a, b in pairwise(exact)), np.inf]
        steps = [fineness * min(pair) for pair in pairwise(distances)]
        # Rounding keeps a peak within its bounds, unless those are narrower than a step, and always in the range.
        peak_bounds = self._values(at, self.space.peak_bounds[at, terms, :terms, LOW : HIGH + 1])
        peaks = [
            round_to(
                round_to(peak, step, (low, high) if high - low > 2 * step else None), step, variable.span
            )
            for peak, step, (low, high) in zip(exact, steps, peak_bounds.tolist(), strict=True)
        ]
        return replace(
            variable,
            terms=partition(peaks, self.problem.term_names.get(variable.name, variable.term_names(terms))),
        )

    def _condition(self, at: int, code: int, variables: dict[int, Variable]) -> Condition:
        feature = self.features[at]
        variable = variables.get(feature.position, feature.variable)
        if not feature.members:
            return Condition(variable, tuple(range(code // 8, code % 8 + 1)))
        digits = [(code >> (1 + DIGIT_BITS * place)) % (1 << DIGIT_BITS) for place in range(4)]
        named = [feature.members[digit - 1] for digit in digits if digit]
        if not variable.is_category:
            return Condition(variable, missing=True, negated=None not in named)
        members = tuple(member for member in named if member is not None)
        return Condition(variable, members, None in named, bool(code & 1))
