"""Voting rules: each adds an amount to the score of its class."""

import numpy as np

from fuzzycore.encoding.forms.form import Form
from fuzzycore.encoding.layout import CONDITIONS, OUTPUT, WEIGHT, split
from fuzzycore.hyperparameters import PEAK_ROUNDING, VOTE_ROUNDING
from fuzzycore.model.model import Model
from fuzzycore.model.rounding import round_to
from fuzzycore.model.rule import Rule


class Vote(Form):
    for_classes = True

    def model(self, genome: np.ndarray, error: float) -> Model:
        biases, slots, partitions = split(self.space, genome)
        target, classes, variables = (
            self.problem.target,
            self.problem.classes,
            self._variables(partitions, PEAK_ROUNDING),
        )
        used, rules = slots[slots[:, CONDITIONS] > 0].tolist(), []
        for slot in sorted(used, key=lambda slot: (self._class_of(slot), -abs(slot[WEIGHT]))):
            weight = abs(self.rounded_weight(slot[WEIGHT], error))
            rules.append(
                Rule(self._conditions(slot, variables), target, classes[self._class_of(slot)], weight)
            )
        default = [0.0] * (len(classes) == 2) + [self.rounded(bias, error) for bias in biases.tolist()]
        return Model(target, classes, tuple(default), tuple(rules), self.problem.columns)

    def rounded(self, amount: float, error: float) -> float:
        return round_to(amount, VOTE_ROUNDING)

    def _class_of(self, slot: list[float]) -> int:
        """Two classes share one score, so the sign of a rule's weight says which one it speaks for."""
        return int(slot[WEIGHT] > 0) if self.space.outputs == 1 else int(slot[OUTPUT])
