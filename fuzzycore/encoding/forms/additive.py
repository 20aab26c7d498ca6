"""Additive rules: each adds an amount to the prediction or, under a log link, multiplies it by a factor."""

from math import exp, log

import numpy as np

from fuzzycore.encoding.forms.form import Form
from fuzzycore.encoding.layout import CONDITIONS, WEIGHT, split
from fuzzycore.hyperparameters import PEAK_ROUNDING
from fuzzycore.model.model import Model
from fuzzycore.model.rounding import round_to
from fuzzycore.model.rule import Rule


class Additive(Form):
    for_classes = False

    def model(self, genome: np.ndarray, error: float) -> Model:
        (bias,), slots, partitions = split(self.space, genome)
        loss, target = self.loss, self.problem.target
        variables, rules = self._variables(partitions, min(PEAK_ROUNDING, error / 10)), []
        for slot in sorted(slots[slots[:, CONDITIONS] > 0].tolist(), key=lambda slot: -abs(slot[WEIGHT])):
            weight = self.rounded_weight(slot[WEIGHT] * loss.scale, error)
            rules.append(Rule(self._conditions(slot, variables), target, None, weight, link=loss.link))
        default = self.rounded(loss.centre + loss.scale * float(bias), error)
        return Model(target, (), (default,), tuple(rules), self.problem.columns, link=loss.link)

    def rounded(self, amount: float, error: float) -> float:
        """Under a log link it is the factor that is printed, and so the factor that is rounded."""
        if self.loss.link == "log":
            return log(round_to(exp(amount), exp(amount) * min(error, 1) / 100))
        return round_to(amount, self.loss.scale * error / 25)
