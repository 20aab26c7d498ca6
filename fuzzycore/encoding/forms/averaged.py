"""Averaged rules: the prediction is the mean of the rules' conclusions, weighted by their firing strengths.

A singleton rule concludes a number. A Mamdani rule concludes one of seven words.
"""

import numpy as np

from fuzzycore.encoding.forms.aggregating import AggregatingForm, Premise, Slot, scaled_strengths
from fuzzycore.encoding.forms.form import Problem
from fuzzycore.encoding.forms.tail import STRAIGHT, WORDS
from fuzzycore.encoding.layout import CONDITIONS, WEIGHT, Space
from fuzzycore.model.model import Model
from fuzzycore.model.output import Conclusion, Output
from fuzzycore.model.rounding import round_to
from fuzzycore.model.rule import Rule
from fuzzycore.model.term import Term
from fuzzycore.model.variable import TERM_NAMES, Variable

# Each side of a word is sampled evenly, so the sampled centroid is the exact one.
_RESOLUTION = 25 * (WORDS + 1)
# A centroid is always diluted, so the outer words must peak beyond the target's range for it to reach the ends.
_WORDS_REACH = 1.3


class Singleton(AggregatingForm):
    for_classes, most_rules, lead = False, 10, 0.5

    def _concluding(
        self, biases: list[float], slots: list[Slot], premises: list[Premise], error: float, fineness: float
    ) -> Model:
        target, step = self.problem.target, self.loss.scale * error / 25
        logs = [slot[CONDITIONS + 2 * self.space.longest_rule + 1] + self.lead for slot in slots]
        *weights, strength = scaled_strengths([*logs, 0.0], 2 * fineness)
        terms = [self._term(biases[0], slot, step) for slot in slots]
        rules = tuple(
            Rule.concluding(premise, Conclusion(target, term), weight=weight)
            for premise, term, weight in zip(premises, terms, weights, strict=True)
        )
        untested = {name for term in terms for name in term.inputs}
        untested -= {each.variable.name for premise in premises for each in premise}
        inputs = tuple(
            each.variable for each in self.features if each.variable.name in untested and not each.members
        )
        output, default = self._output(biases[0], strength, step)
        return Model(target, (), (default,), rules, self.problem.columns, outputs=(output,), inputs=inputs)

    def _term(self, bias: float, slot: Slot, step: float) -> Term:
        return Term(
            "", "constant", (round_to(self.loss.centre + self.loss.scale * (bias + slot[WEIGHT]), step),)
        )

    def _output(self, bias: float, strength: float, step: float) -> tuple[Output, float]:
        """The output and its default, which takes part as a rule of this strength that always fires."""
        target, low, high = (
            self.problem.target,
            float(self.problem.truth.min()),
            float(self.problem.truth.max()),
        )
        output = Output(
            Variable(target, target, span=(low, high) if low < high else None), default_strength=strength
        )
        return output, round_to(self.loss.centre + self.loss.scale * bias, step)


class Mamdani(Singleton):
    most_rules = 15

    def __init__(self, space: Space, problem: Problem, sets: int = STRAIGHT) -> None:
        """The words peak at round, even steps over the target's range, leaving out a stray value or two."""
        super().__init__(space, problem, sets)
        (low, high), scale = np.quantile(problem.truth, [0.002, 0.998]).tolist(), self.loss.scale
        exact = _WORDS_REACH * max(high - low, scale) / (WORDS - 1)
        step, middle = round_to(exact, exact / 10), round_to((low + high) / 2, exact / 10)
        peaks = tuple(round_to(middle + step * (at - WORDS // 2), exact / 10) for at in range(-1, WORDS + 1))
        self.words = tuple(
            Term(name, "triangle", peaks[at : at + 3]) for at, name in enumerate(TERM_NAMES[WORDS])
        )
        self.tail = self.tail._replace(
            first_word=(peaks[1] - self.loss.centre) / scale, word_step=(peaks[2] - peaks[1]) / scale
        )

    def _term(self, bias: float, slot: Slot, step: float) -> Term:
        return self._word(bias + slot[WEIGHT])

    def _output(self, bias: float, strength: float, step: float) -> tuple[Output, float]:
        target, span = self.problem.target, (self.words[0].parameters[0], self.words[-1].parameters[-1])
        variable, usual = Variable(target, target, terms=self.words, span=span), self._word(bias)
        return Output(variable, "centroid", "sum", _RESOLUTION, strength, usual), usual.peak

    def _word(self, score: float) -> Term:
        return self.words[round((score - self.tail.first_word) / self.tail.word_step)]
