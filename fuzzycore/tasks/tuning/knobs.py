"""A model's tunable numbers as one vector, the point. At 0 it is the model as given."""

from collections.abc import Collection, Hashable, Iterator
from dataclasses import replace

import numpy as np

from fuzzycore.audit.readability import gm3m
from fuzzycore.errors import unknown
from fuzzycore.model.combination import make_plan
from fuzzycore.model.model import Model
from fuzzycore.model.output import Output
from fuzzycore.model.plan import Plan
from fuzzycore.model.rounding import round_to
from fuzzycore.model.rule import Rule
from fuzzycore.model.term import CRISP, STRAIGHT, Term
from fuzzycore.model.variable import Variable
from fuzzycore.tasks.tuning.ranges import Tuning, peak_plays, plays, triangle

PARTS = ("terms", "conclusions", "rules")
# A conclusion moves by at most this many times the spread of what it predicts.
_REACH = 8.0
# A search takes so many samples of a centroid's narrowest term. Its results keep the model's own resolution.
_SAMPLES = 40
_CORNERS = {
    "falling": (-1, -1, 0, 1),
    "rising": (0, 1, -1, -1),
    "triangle": (0, 1, 1, 2),
    "trapezoid": (0, 1, 2, 3),
}


class Knobs:
    """`frozen` names PARTS, variables, terms as "variable is term", and rules as "rule 1".

    `spreads` holds that of each variable's and output's values, which sets the scale of conclusions.
    """

    def __init__(
        self, model: Model, tuning: Tuning, frozen: Collection[str], spreads: dict[str, float]
    ) -> None:
        self.original, self.frozen = model, set(frozen)
        self.variables = {each.name: each for each in model.variables}
        self.variables |= {each.name: each.variable for each in model.outputs}
        self._check_frozen()
        # Each number has a start, and the knob that moves it, or -1. A group is a term, a weight or a default.
        self._groups: dict[Hashable, range] = {}
        self._start: list[float] = []
        self._knob: list[int] = []
        self._knobs: list[tuple[float, float, float, bool]] = []
        self._sets: list[tuple[str, Term]] = []
        concluded = {(each.target, each.term) for rule in model.rules for each in rule.conclusions}
        for variable in self.variables.values():
            is_sampled = any(each.name == variable.name and each.is_sampled for each in model.outputs)
            if is_sampled or variable.name not in model.targets or not concluded:
                self._add_sets(variable, tuning)
        self._add_conclusions(spreads)
        least, most, self.unit, is_set = np.array(self._knobs).reshape(-1, 4).T
        self.lower, self.upper, self.is_set = least / self.unit, most / self.unit, is_set > 0
        # A hedge such as "not" can give a rule that does not fire a say, so such a rule is never dropped.
        self.optional = np.array(
            [
                not (
                    {"rules", f"rule {number}"} & self.frozen or any(each.hedges for each in rule.conclusions)
                )
                for number, rule in enumerate(model.rules, 1)
            ],
            bool,
        )
        self._plan = make_plan(replace(model, outputs=tuple(map(_coarse, model.outputs))), tunable=True)
        self._to, self._from = np.array(list(self._wires()), np.int64).reshape(-1, 2).T
        self._weights = np.array(
            [self._plan.places["weight", at].start for at in range(model.n_rules)], np.int64
        )
        self._starts, self._movers = np.array(self._start), np.array(self._knob, np.int64)
        self._triangles = np.array([triangle(term) for _, term in self._sets])

    def plan(self, point: np.ndarray, kept: np.ndarray) -> Plan:
        """Inference at a point, with only the rules that are `kept`."""
        numbers = self._plan.program.numbers.copy()
        numbers[self._to] = self._numbers(point)[self._from]
        numbers[self._weights[~kept]] = 0
        return self._plan.with_numbers(numbers)

    def gm3m(self, point: np.ndarray) -> float:
        numbers = self._numbers(point).tolist()
        tuned = [triangle(self._term(("term", name, term.name), term, numbers)) for name, term in self._sets]
        return gm3m(self._triangles, np.array(tuned))

    def model(self, point: np.ndarray, kept: np.ndarray) -> Model:
        """Numbers that moved are rounded to a thousandth of their knob's unit, or less."""
        model, steps = self.original, np.append(self.unit, 1.0)[self._movers] / 1000
        numbers = [
            round_to(value, step) if value != start else start
            for value, start, step in zip(
                self._numbers(point).tolist(), self._start, steps.tolist(), strict=True
            )
        ]
        variables = {
            name: replace(
                each, terms=tuple(self._term(("term", name, t.name), t, numbers) for t in each.terms)
            )
            for name, each in self.variables.items()
        }
        outputs = tuple(
            replace(
                each,
                variable=variables[each.name],
                default_term=each.default_term
                and self._term(("term", each.name, each.default_term.name), each.default_term, numbers),
            )
            for each in model.outputs
        )
        return replace(
            model,
            rules=tuple(self._rule(at, variables, numbers) for at in np.flatnonzero(kept).tolist()),
            default=tuple(
                self._number(("default", at), each, numbers) for at, each in enumerate(model.default)
            ),
            outputs=outputs,
            inputs=tuple(
                (
                    {each.name: each for each in model.inputs}
                    | {each.name: variables[each.name] for each in model.variables}
                ).values()
            ),
            score=None,
        )

    def _rule(self, at: int, variables: dict[str, Variable], numbers: list[float]) -> Rule:
        rule = self.original.rules[at]
        return replace(
            rule,
            conditions=tuple(
                replace(each, variable=variables[each.variable.name]) for each in rule.conditions
            ),
            conclusions=tuple(
                replace(each, term=self._term(_group(at, each.target, each.term), each.term, numbers))
                for each in rule.conclusions
            ),
            weight=self._number(("weight", at), rule.weight, numbers),
            covers=0,
        )

    def _term(self, group: tuple, term: Term, numbers: list[float]) -> Term:
        if group not in self._groups:
            return term
        lower = term.lower and self._term(("lower", *group[1:]), term.lower, numbers)
        return replace(term, parameters=tuple(numbers[at] for at in self._groups[group]), lower=lower)

    def _number(self, group: Hashable, given: float, numbers: list[float]) -> float:
        return numbers[self._groups[group][0]] if group in self._groups else given

    def _numbers(self, point: np.ndarray) -> np.ndarray:
        return self._starts + np.append(point * self.unit, 0.0)[self._movers]

    def _check_frozen(self) -> None:
        known = [*PARTS, *self.variables, *(f"rule {at + 1}" for at in range(self.original.n_rules))]
        known += [f"{name} is {term.name}" for name, each in self.variables.items() for term in each.terms]
        for name in sorted(self.frozen.difference(known)):
            raise unknown("part to freeze named", name, known)

    def _is_free(self, part: str, variable: str, term: Term) -> bool:
        return not {part, variable, f"{variable} is {term.name}"} & self.frozen

    def _add_group(self, group: Hashable, numbers: tuple[float, ...]) -> range:
        self._groups[group] = range(len(self._start), len(self._start) + len(numbers))
        self._start += numbers
        self._knob += [-1] * len(numbers)
        return self._groups[group]

    def _add_knob(self, numbers: list[int], least: float, most: float, unit: float = 0.0) -> None:
        """A fuzzy set's knob has its longer way as its unit, so it runs within -1 and 1."""
        if least < most:
            for at in numbers:
                self._knob[at] = len(self._knobs)
            self._knobs.append((least, most, unit or max(-least, most), not unit))

    def _add_sets(self, variable: Variable, tuning: Tuning) -> None:
        name, terms = variable.name, variable.terms
        groups = [self._add_group(("term", name, term.name), term.parameters) for term in terms]
        free = [self._is_free("terms", name, term) for term in terms]
        self._sets += [(name, term) for term in terms if term.reach]
        conditions = (each for rule in self.original.rules for each in rule.conditions)
        if any(len(each.terms) > 1 and each.variable.name == name for each in conditions):
            # A run such as "at least warm" has no corners between its terms, so they must not come apart.
            tuning = "lateral"
        if variable.is_partition and tuning == "lateral":
            # Its terms have to go on adding up to 1, so each peak takes its neighbours' feet along.
            for at, (term, ends) in enumerate(zip(terms, peak_plays(variable), strict=True)):
                if all(free[max(at - 1, 0) : at + 2]):
                    self._add_knob(
                        [each for group in groups for each in group if self._start[each] == term.peak], *ends
                    )
            return
        for term, group, is_free in zip(terms, groups, free, strict=True):
            lower = (
                self._add_group(("lower", name, term.name), term.lower.parameters) if term.lower else range(0)
            )
            along = list(lower if term.shape in STRAIGHT else lower[:1])
            for play in plays(variable, term, tuning) if is_free else ():
                self._add_knob([group[at] for at in play.parameters] + along, play.least, play.most)

    def _add_conclusions(self, spreads: dict[str, float]) -> None:
        model = self.original
        if "conclusions" in self.frozen:
            return
        for at, rule in enumerate(model.rules):
            for each in rule.conclusions:
                group, term = _group(at, each.target, each.term), each.term
                if term.shape not in CRISP or group in self._groups:
                    continue
                sharers = {
                    f"rule {number + 1}"
                    for number, other in enumerate(model.rules if term.name else ())
                    if each in other.conclusions
                }
                numbers = self._add_group(group, term.parameters)
                if self._is_free(f"rule {at + 1}", each.target, term) and not sharers & self.frozen:
                    units = [1.0, *(spreads[name] for name in term.inputs)]
                    for number, (place, spread) in enumerate(zip(numbers, units, strict=False)):
                        # A slope of 0 stays 0, or the model would grow.
                        if not number or self._start[place]:
                            unit = spreads[each.target] / spread
                            self._add_knob([place], -_REACH * unit, _REACH * unit, unit)
        if model.outputs or model.target in self.frozen:
            return
        unit = 1.0 if model.classes else spreads[model.target]
        for at, rule in enumerate(model.rules):
            if f"rule {at + 1}" not in self.frozen:
                least, most = -_REACH * unit, _REACH * unit
                if model.single_winner:
                    least, most, unit = -0.9 * rule.weight, max(1 - rule.weight, 0), rule.weight or 1.0
                elif model.classes and rule.weight > 0:
                    least = -rule.weight
                self._add_knob(list(self._add_group(("weight", at), (rule.weight,))), least, most, unit)
        for at, default in enumerate(() if model.single_winner else model.default):
            self._add_knob(
                list(self._add_group(("default", at), (default,))), -_REACH * unit, _REACH * unit, unit
            )

    def _wires(self) -> Iterator[tuple[int, int]]:
        """For each of the plan's numbers that may change, its position and that of ours which it takes."""
        for key, place in self._plan.places.items():
            assert isinstance(key, tuple)
            sources: list[int] = []
            if key[0] in ("term", "lower") and key[:3] in self._groups:
                first, last = (self._corners(key[0], key[1], name) for name in (key[2], key[-1]))
                sources = first if len(key) == 3 else first[:2] + last[2:]
            elif key[0] == "conclusion" and key[1] >= 0:
                said = next(each for each in self.original.rules[key[1]].conclusions if each.target == key[2])
                if said.term.shape in CRISP:
                    sources = list(self._groups.get(_group(key[1], key[2], said.term), ()))
            elif key[0] in ("weight", "sum"):
                sources = list(self._groups.get(("default" if key[0] == "sum" else "weight", key[1]), ()))
            yield from ((place.start + at, source) for at, source in enumerate(sources) if source >= 0)

    def _corners(self, bound: str, variable: str, name: str) -> list[int]:
        """Our numbers in the order of a term's in a plan, with -1 at an open end."""
        term, group = self.variables[variable].term(name), self._groups[bound, variable, name]
        shape = (term.lower if bound == "lower" and term.lower else term).shape
        return [group[at] if at >= 0 else -1 for at in _CORNERS.get(shape, range(len(group)))]


def _group(rule: int, output: str, term: Term) -> tuple:
    """Rules that conclude one named term go on sharing it."""
    return ("term", output, term.name) if term.name else ("conclusion", rule, output)


def _coarse(output: Output) -> Output:
    reaches = [term.reach or (0, 0) for term in output.variable.terms]
    narrowest = min((end - start for start, end in reaches), default=0)
    if output.defuzzifier != "centroid" or not narrowest or not output.variable.span:
        return output
    low, high = output.variable.span
    return replace(
        output, resolution=min(output.resolution, round(_SAMPLES * max((high - low) / narrowest, 3)))
    )
