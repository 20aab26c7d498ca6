"""Translate a model into a plan: the steps that aggregate its rules and defuzzify the result into scores."""

from collections.abc import Hashable
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from fuzzycore.model import program as p
from fuzzycore.model.firing import Bounds, Concluded, Firing
from fuzzycore.model.membership import inverse_steps, join_steps, norm_code, term_steps
from fuzzycore.model.output import Output
from fuzzycore.model.plan import Plan, Sampling
from fuzzycore.model.program import Builder
from fuzzycore.model.steps.defuzzification import DEFUZZIFIERS, SET_NUMBERS
from fuzzycore.model.term import CRISP, Term

if TYPE_CHECKING:
    from fuzzycore.model.model import Model


def make_plan(model: "Model", tunable: bool = False) -> Plan:
    """Translate a model into steps over arrays, which `fuzzycore.model.inference.run` carries out.

    Parameters
    ----------
    model : Model
        The model to translate.
    tunable : bool, default=False
        Whether to give every rule's weight and consequent an entry in `plan.places`, so that it can be
        changed.

    Returns
    -------
    Plan
        The steps, and where their parameters and results are.
    """
    return _Combination(model, tunable).plan()


def conclusion_plan(model: "Model") -> Plan:
    """A plan that gives three scores for each consequent, in order of output and then of rule.

    They are the lower and the upper bound of its strength, and its value. The value is NaN for a fuzzy set
    that is to be defuzzified.
    """
    made, registers = _Combination(model, False), list[int]()
    for output in model.outputs:
        for each in made.firing.concluded[output.name]:
            registers += [
                *each.strength,
                made.build.add(np.nan) if output.is_sampled else made.value(output, each),
            ]
    return replace(made.plan(), outputs=tuple(registers), rules=())


class _Combination:
    """Builds the steps of one model. Its methods return registers, which are described in `program`.

    `scores` has, for each score, its register and the registers of its lower and upper bound.
    """

    def __init__(self, model: "Model", tunable: bool) -> None:
        self.model, self.tunable = model, tunable
        self.build = Builder(len(model.variables), [], {})
        self.firing = Firing(self.build, model, tunable)
        self.sampled = [output for output in model.outputs if output.is_sampled]
        self.sampler = Builder(len(self.sampled), self.build.numbers, self.build.places)
        self.samples: list[int] = []
        self.answers: dict[str, int] = {}
        combine = self._output if model.outputs else self._winner if model.single_winner else self._sum
        self.scores = list(map(combine, range(len(model.default))))

    def plan(self) -> Plan:
        model, build = self.model, self.build
        scores, bounds = zip(*self.scores, strict=True)
        rules = tuple(map(self._middle, self.firing.rules))
        tier = max(build.tier, self.sampler.tier)
        ends = tuple(end for pair in (*bounds, *self.firing.rules) for end in pair)
        columns = tuple(variable.column for variable in model.variables)
        # A weight's step is 0 + weight * firing strength. Its place leaves out that 0.
        weights = {("weight", number) for number in range(len(rules))} & build.places.keys()
        places = build.places | {
            name: slice(build.places[name].stop - 1, build.places[name].stop) for name in weights
        }
        usual = tuple(variable.usual_range for variable in model.variables)
        plan = Plan(build.program(tier), columns, scores, rules, places, ends, self._sampling(tier), usual)
        return plan.with_numbers(plan.program.numbers)

    def _middle(self, ends: Bounds) -> int:
        """The middle of a type-2 interval."""
        return ends.lower if ends.lower == ends.upper else self.build.add(0.0, [(0.5, end) for end in ends])

    def _votes(self, score: int) -> list[tuple[int, float, Bounds]]:
        """The position, weight and firing strength of each rule that counts towards this score."""
        label = self.model.classes[score] if self.model.classes else None
        rules = enumerate(self.model.rules)
        return [(at, rule.weight, self.firing.rules[at]) for at, rule in rules if rule.label == label]

    def _sum(self, score: int) -> tuple[int, Bounds]:
        """The score of an additive model or a vote: the default plus each weight times its firing strength."""
        votes, start, name = self._votes(score), self.model.default[score], ("sum", score)
        ends = Bounds(
            self.build.add(start, [(weight, fired[weight < 0]) for _, weight, fired in votes], name),
            self.build.add(start, [(weight, fired[weight >= 0]) for _, weight, fired in votes], name),
        )
        for offset, (number, _, _) in enumerate(votes, 1):
            self._name(("weight", number), ends.lower, offset)
        return self._middle(ends), ends

    def _winner(self, score: int) -> tuple[int, Bounds]:
        """A class's score in a single-winner classifier: its strongest rule, or its default if that is more."""
        build = self.build
        votes = [
            build.add(0.0, [(weight, self._middle(fired))], ("weight", number))
            for number, weight, fired in self._votes(score)
        ]
        best = join_steps(build, "maximum", [build.add(self.model.default[score]), *votes], 0.0)
        return best, Bounds(best, best)

    def _output(self, score: int) -> tuple[int, Bounds]:
        """An output's value, by type reduction, defuzzification or a weighted average."""
        output, default, build = self.model.outputs[score], self.model.default[score], self.build
        concluded = self._grouped(output, self.firing.concluded[output.name])
        if output.default_strength:
            term, always = (
                output.default_term or Term("", "constant", (default,)),
                build.add(output.default_strength),
            )
            implication = concluded[0].implication if concluded else "product"
            concluded.append(Concluded(-1, term, implication, Bounds(always, always)))
        if any(each.strength.lower != each.strength.upper for each in concluded):
            triples = [at for each in concluded for at in (*each.strength, self.value(output, each))]
            raw = [build.step(p.REDUCE, triples, [side]) for side in (-1.0, 1.0)]
        else:
            raw = [(self._defuzzified if output.is_sampled else self._weighted)(output, concluded)] * 2
        ends = Bounds(*(self._finished(output, end, default) for end in raw))
        self.answers[output.name] = self._middle(ends)
        return self.answers[output.name], ends

    def _grouped(self, output: Output, concluded: list[Concluded]) -> list[Concluded]:
        """Aggregate the strengths of the rules that conclude the same term, where that is required or saves work."""
        aggregation = output.aggregation
        if output.is_sampled:
            is_linear = aggregation == "sum" and all(each.implication == "product" for each in concluded)
            groups_them = (is_linear or aggregation == "maximum") and not self.tunable
        else:
            groups_them = aggregation != "sum"
        if not groups_them:
            return list(concluded)
        groups: dict[tuple, list[Concluded]] = {}
        for each in concluded:
            groups.setdefault((each.term, output.is_sampled and each.implication), []).append(each)
        grouped = []
        for group in groups.values():
            sides = zip(*(each.strength for each in group), strict=True)
            strength = Bounds(*(join_steps(self.build, aggregation, side, 0.0) for side in sides))
            grouped.append(group[0]._replace(strength=strength))
        return grouped

    def value(self, output: Output, concluded: Concluded) -> int:
        """A crisp consequent's value, or the value at which a Tsukamoto term's membership equals
        the rule's strength.
        """
        name = ("conclusion", concluded.rule, output.name) if self.tunable else None
        if concluded.term.shape not in CRISP:
            return inverse_steps(self.build, concluded.term, concluded.strength.upper, name)
        return term_steps(self.build, [concluded.term], -1, name, self._lookup)

    def _lookup(self, name: str) -> int:
        return self.answers[name] if name in self.answers else self.firing.value(name)

    def _weighted(self, output: Output, concluded: list[Concluded]) -> int:
        """The weighted average or weighted sum of crisp consequents (Takagi-Sugeno)."""
        build = self.build
        constants = [each for each in concluded if each.term.shape == "constant"]
        parts = [(each.term.parameters[0], each.strength.upper) for each in constants]
        total = build.add(0.0, parts, ("constants", output.name))
        for offset, each in enumerate(constants, 1):
            self._name(("conclusion", each.rule, output.name), total, offset)
        if others := [each for each in concluded if each.term.shape != "constant"]:
            pairs = [at for each in others for at in (each.strength.upper, self.value(output, each))]
            total = build.step(p.DOT, [total, *pairs])
        weight = join_steps(build, "sum", [each.strength.upper for each in concluded], 0.0)
        average = build.step(p.DIVIDE, [total, weight])  # NaN where no rule fires
        if output.defuzzifier == "weighted average":
            return average
        return build.step(p.WHERE_MISSING, [average, total], [np.nan])

    def _defuzzified(self, output: Output, concluded: list[Concluded]) -> int:
        """Mamdani inference: implication, aggregation and defuzzification of the consequents' fuzzy sets."""
        build, terms, grid = self.build, output.variable.terms, self.sampled.index(output)
        low, high = output.variable.span or (0.0, 0.0)
        numbers = [low, (high - low) / output.resolution, output.resolution]
        numbers += [norm_code(build, output.aggregation), len(self.samples)]
        positions = {term: at for at, term in enumerate(terms)}
        for each in concluded:
            numbers += [positions[each.term], norm_code(build, each.implication)]
        for term in terms:
            degree = term_steps(self.sampler, [term], grid, ("term", output.name, term.name), lambda _: grid)
            if term.shape == "formula":
                degree = self.sampler.step(p.FILL, [self.sampler.step(p.CLIP, [degree], (0.0, 1.0))], [0.0])
            self.samples.append(self.sampler.step(p.WHERE_MISSING, [grid, degree], [0.0]))
        variant = DEFUZZIFIERS.index(output.defuzzifier)
        build.tier = max(build.tier, p.EXPERT * (variant > 0))
        answer = build.step(p.DEFUZZIFY, [each.strength.upper for each in concluded], numbers, variant)
        for at, each in enumerate(concluded if self.tunable else ()):
            self._name(("conclusion", each.rule, output.name), answer, SET_NUMBERS + 2 * at)
        return answer

    def _finished(self, output: Output, answer: int, default: float) -> int:
        """The answer with the last value or the default where no rule fires, and clipped if the
        output asks for it.
        """
        build, variable = self.build, output.variable
        answer = build.step(p.HOLD, [answer]) if output.holds else answer
        answer = build.step(p.FILL, [answer], [default], name=("default", output.name))
        return build.step(p.CLIP, [answer], variable.span) if variable.clipped and variable.span else answer

    def _name(self, name: Hashable, register: int, offset: int) -> None:
        """Record under `name` where one parameter of the step that fills `register` is."""
        at = self.build.steps[register - self.build.inputs][p.AT] + offset
        self.build.places[name] = slice(at, at + 1)

    def _sampling(self, tier: int) -> Sampling | None:
        """The plan that samples the membership functions of the Mamdani outputs, if there are any."""
        if not self.sampled:
            return None
        grids = np.full((max(output.resolution for output in self.sampled), len(self.sampled)), np.nan)
        for at, output in enumerate(self.sampled):
            (low, high), count = output.variable.span or (0.0, 0.0), output.resolution
            grids[:count, at] = low + (np.arange(count) + 0.5) * ((high - low) / count)
        names = tuple(output.name for output in self.sampled)
        return Sampling(Plan(self.sampler.program(tier), names, tuple(self.samples), (), {}), grids)
