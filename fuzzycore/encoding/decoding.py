"""From a genome to the model that users read, with every number rounded to the digits that are printed."""

from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from fuzzycore.encoding.features import Feature
from fuzzycore.encoding.layout import (
    CONDITIONS,
    DIGIT_BITS,
    GRANULARITIES,
    HIGH,
    HOME,
    LOW,
    MAX_TERMS,
    OUTPUT,
    WEIGHT,
    Space,
    genome_length,
    split,
)
from fuzzycore.encoding.peak_bounds import values_at
from fuzzycore.model.model import Model
from fuzzycore.model.rounding import round_to
from fuzzycore.model.rule import Condition, Label, Rule
from fuzzycore.model.variable import Variable, partition


@dataclass(frozen=True)
class Decoder:
    space: Space
    features: tuple[Feature, ...]
    target: str
    classes: tuple[Label, ...]
    columns: tuple[str, ...]
    centre: float = 0.0  # of a numeric target
    scale: float = 1.0
    term_names: dict[str, tuple[str, ...]] = field(default_factory=dict)

    def model(self, genome: np.ndarray, error: float) -> Model:
        """`error` is the model's cost for each row. A closer fit to a number earns more digits."""
        biases, slots, partitions = split(self.space, genome)
        slots = slots[slots[:, CONDITIONS] > 0]
        fineness = 0.05 if self.classes else min(0.05, error / 10)
        step = 0.01 if self.classes else self.scale * error / 25
        variables = self._variables(partitions, fineness)
        rules = []
        for slot in sorted(slots.tolist(), key=lambda slot: (self._class_of(slot), -abs(slot[WEIGHT]))):
            conditions = tuple(self._condition(at, code, variables) for at, code in self._tests(slot))
            weight = round_to(slot[WEIGHT] * self.scale, step) or round_to(
                slot[WEIGHT] * self.scale, step / 1e4
            )
            label = self.classes[self._class_of(slot)] if self.classes else None
            rules.append(Rule(conditions, self.target, label, abs(weight) if self.classes else weight))
        default = [round_to(self.centre + self.scale * bias, step) for bias in biases.tolist()]
        default = [0.0] * (len(self.classes) == 2) + default
        return Model(self.target, self.classes, tuple(default), tuple(rules), self.columns)

    def home_peaks(self, variable: Variable) -> list[float]:
        """Where a variable's peaks stood before tuning."""
        at, terms = [each.variable.name for each in self.features].index(variable.name), len(variable.terms)
        return self._values(at, self.space.boxes[at, terms, :terms, HOME]).tolist()

    def vocabulary(self, terms: int) -> Model:
        """A model with no rules that has every variable, each with this many terms at home if it allows them."""
        variables = {each.variable.name: each.variable for each in self.features}
        for at, feature in enumerate(self.features):
            if not feature.members:
                allowed = [
                    count
                    for count in range(2, MAX_TERMS + 1)
                    if self.space.features[at, GRANULARITIES] >> count & 1
                ]
                count = min(allowed, key=lambda count: abs(count - terms))
                genes = np.append(count, self.space.boxes[at, count, :, HOME])
                variables[feature.variable.name] = self._variable(at, genes, 0.05)
        return replace(self.model(np.zeros(genome_length(self.space)), 1.0), inputs=tuple(variables.values()))

    def _class_of(self, slot: list[float]) -> int:
        """Two classes share one score, so the sign of a rule's weight says which one it speaks for."""
        return int(slot[WEIGHT] > 0) if len(self.classes) == 2 else int(slot[OUTPUT])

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
        # Rounding keeps a peak in its box, unless that is narrower than a step, and always in the range.
        boxes = self._values(at, self.space.boxes[at, terms, :terms, LOW : HIGH + 1])
        peaks = [
            round_to(
                round_to(peak, step, (low, high) if high - low > 2 * step else None), step, variable.span
            )
            for peak, step, (low, high) in zip(exact, steps, boxes.tolist(), strict=True)
        ]
        return replace(
            variable, terms=partition(peaks, self.term_names.get(variable.name, variable.term_names(terms)))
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
