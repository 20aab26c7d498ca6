"""From a genome of another kind than the default to its model, rounded to the digits that are printed."""

from dataclasses import dataclass, replace
from math import exp

import numpy as np

from fuzzycore.encoding.decoding import Decoder
from fuzzycore.encoding.forms.tail import FIRST, OWNER, SCATTER, SECOND, SET_GENES, STRAIGHT, WORDS, Form
from fuzzycore.encoding.layout import CONDITIONS, OUTPUT, WEIGHT, split
from fuzzycore.model.model import Model
from fuzzycore.model.output import Conclusion, Output
from fuzzycore.model.rounding import round_to
from fuzzycore.model.rule import Condition, Rule, value_text
from fuzzycore.model.term import Term
from fuzzycore.model.variable import TERM_NAMES, Variable
from fuzzycore.training.aggregation import SLOPE_UNIT, WIDTH_UNIT

Slot = list[float]
Set = tuple[int, float, float]  # a feature and its two genes
# Each side of a word is sampled evenly, so the sampled centroid is the exact one.
_RESOLUTION = 25 * (WORDS + 1)


@dataclass(frozen=True, kw_only=True)
class KindDecoder(Decoder):
    form: Form
    span: tuple[float, float] | None  # of a numeric target
    words: tuple[float, ...] = ()  # a Mamdani output's peaks, with a foot beyond each end

    def model(self, genome: np.ndarray, error: float) -> Model:
        biases, rules, partitions = split(self.space, genome)
        slots = sorted(
            rules[rules[:, CONDITIONS] > 0].tolist(), key=lambda slot: (slot[OUTPUT], -slot[WEIGHT])
        )
        # Strengths differ by hundreds of times, so the foot of a ramp matters more than it does in a sum.
        fineness = 0.01 if self.classes else min(0.01, error / 20)
        premises = self._premises(slots, partitions, fineness)
        if self.classes:
            return self._winner(biases.tolist(), slots, premises)
        return self._average(float(biases[0]), slots, premises, error, fineness)

    def _winner(self, biases: list[float], slots: list[Slot], premises: list[tuple[Condition, ...]]) -> Model:
        logs = [biases[int(slot[OUTPUT])] + slot[WEIGHT] + self.form.lead for slot in slots]
        certainties = _scaled(logs + biases, 0.01)
        rules = tuple(
            Rule(conditions, self.target, self.classes[int(slot[OUTPUT])], certainty)
            for slot, conditions, certainty in zip(slots, premises, certainties, strict=False)
        )
        default = tuple(certainties[len(slots) :])
        return Model(self.target, self.classes, default, rules, self.columns, single_winner=True)

    def _average(
        self,
        bias: float,
        slots: list[Slot],
        premises: list[tuple[Condition, ...]],
        error: float,
        fineness: float,
    ) -> Model:
        step, gene = self.scale * error / 25, CONDITIONS + 2 * self.space.longest_rule + 1
        *weights, strength = _scaled([slot[gene] + self.form.lead for slot in slots] + [0.0], 2 * fineness)
        if self.words:
            words = tuple(
                Term(name, "triangle", self.words[at : at + 3]) for at, name in enumerate(TERM_NAMES[WORDS])
            )
            usual, *terms = (
                words[round((bias + beyond - self.form.first_word) / self.form.word_step)]
                for beyond in [0.0] + [slot[WEIGHT] for slot in slots]
            )
            variable = Variable(self.target, self.target, terms=words, span=(self.words[0], self.words[-1]))
            output, default = Output(variable, "centroid", "sum", _RESOLUTION, strength, usual), usual.peak
        else:
            terms = [self._conclusion(bias, slot, gene + 1, step) for slot in slots]
            output = Output(Variable(self.target, self.target, span=self.span), default_strength=strength)
            default = round_to(self.centre + self.scale * bias, step)
        rules = tuple(
            Rule.concluding(conditions, Conclusion(self.target, term), weight=weight)
            for conditions, term, weight in zip(premises, terms, weights, strict=True)
        )
        untested = {name for term in terms for name in term.inputs}
        untested -= {each.variable.name for conditions in premises for each in conditions}
        inputs = tuple(
            each.variable for each in self.features if each.variable.name in untested and not each.members
        )
        return Model(self.target, (), (default,), rules, self.columns, outputs=(output,), inputs=inputs)

    def _conclusion(self, bias: float, slot: Slot, first: int, step: float) -> Term:
        """The constant makes up for the slopes' rounding at the features' centres."""
        constant, slopes = self.centre + self.scale * (bias + slot[WEIGHT]), dict[str, float]()
        genes = slot[first : first + 2 * self.form.slopes]
        for at, gene in sorted(zip(genes[::2], genes[1::2], strict=True)):
            if at:
                feature = self.features[int(at) - 1]
                slope = round_to(self.scale * SLOPE_UNIT * gene / feature.scale, step / feature.scale)
                constant -= slope * feature.centre
                slopes |= {feature.variable.name: slope} if slope else {}
        numbers = (round_to(constant, step), *slopes.values())
        return Term("", "linear" if slopes else "constant", numbers, inputs=tuple(slopes))

    def _premises(
        self, slots: list[Slot], partitions: np.ndarray, fineness: float
    ) -> list[tuple[Condition, ...]]:
        sets = [self._sets(slot) for slot in slots]
        every = sorted({each for owned in sets for each in owned.values()})
        variables, members = {}, dict[Set, tuple[int]]()
        if self.form.sets == SCATTER:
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
        count = self.space.longest_rule * (self.form.sets != STRAIGHT)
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


def _scaled(logs: list[float], fineness: float) -> list[float]:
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
