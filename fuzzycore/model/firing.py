"""Build the steps that work out each rule's firing strength: the degree to which its antecedent holds."""

from typing import TYPE_CHECKING, NamedTuple

from fuzzycore.model import program as p
from fuzzycore.model.logic import Clause
from fuzzycore.model.membership import hedge_steps, join_steps, term_steps
from fuzzycore.model.program import Builder
from fuzzycore.model.rule import Condition, Rule
from fuzzycore.model.term import Term

if TYPE_CHECKING:
    from fuzzycore.model.model import Model


class Bounds(NamedTuple):
    """The registers of an interval's lower and upper bound. They are the same register unless a term is type-2."""

    lower: int
    upper: int


class Concluded(NamedTuple):
    """One consequent of one rule. `strength` is the firing strength after the rule's weight and hedges."""

    rule: int
    term: Term
    implication: str
    strength: Bounds


class Firing:
    """Adds the steps for all antecedents to `build`.

    `rules` then holds each rule's firing strength, and `concluded` the consequents for each output.
    """

    def __init__(self, build: Builder, model: "Model", tunable: bool) -> None:
        self.build = build
        self._variables = {variable.name: (at, variable) for at, variable in enumerate(model.variables)}
        self._outputs = {output.name: output for output in model.outputs}
        self.concluded: dict[str, list[Concluded]] = {name: [] for name in self._outputs}
        self.rules: list[Bounds] = []
        for number, rule in enumerate(model.rules):
            fired = Bounds(*(self._clause(rule, rule.clause, upper) for upper in (False, True)))
            self.rules.append(fired)
            if rule.conclusions and (tunable or rule.weight != 1):
                fired = Bounds(*(build.add(0.0, [(rule.weight, end)], ("weight", number)) for end in fired))
            if rule.conclusions and rule.logic.threshold:
                fired = Bounds(*(build.step(p.CUT_OFF, [end], [rule.logic.threshold]) for end in fired))
            for each in rule.conclusions:
                ends = fired[::-1] if each.hedges.count("not") % 2 else fired
                strength = Bounds(*(hedge_steps(build, each.hedges, end) for end in ends))
                self.concluded[each.target].append(
                    Concluded(number, each.term, rule.logic.implication, strength)
                )

    def value(self, name: str) -> int:
        """The register of a variable's value, with missing values filled in and clipped, if the
        variable asks for it.
        """
        value, variable = self._variables[name]
        if variable.fills_gaps:
            value = self.build.step(p.FILL, [value], [variable.fill])
        return (
            self.build.step(p.CLIP, [value], variable.span) if variable.clipped and variable.span else value
        )

    def _clause(self, rule: Rule, clause: Clause, upper: bool) -> int:
        """The degree of part of an antecedent. `upper` chooses the upper or the lower bound, which NOT swaps."""
        upper ^= clause.negated
        degrees = [
            self._condition(rule.conditions[part], upper)
            if isinstance(part, int)
            else self._clause(rule, part, upper)
            for part in clause.parts
        ]
        norm = rule.logic.conjunction if clause.word == "and" else rule.logic.disjunction
        degree = join_steps(self.build, norm, degrees, float(clause.word == "and"))
        return hedge_steps(self.build, ["not"], degree) if clause.negated else degree

    def _condition(self, condition: Condition, upper: bool) -> int:
        build, variable, hedges = self.build, condition.variable, condition.all_hedges
        upper ^= hedges.count("not") % 2 == 1
        if variable.name in self._outputs:
            # A condition on an output holds as strongly as the rules so far have concluded its term.
            said = [
                each.strength[upper] for each in self.concluded[variable.name] if each.term in condition.terms
            ]
            return hedge_steps(
                build, hedges, join_steps(build, self._outputs[variable.name].aggregation, said, 0)
            )
        raw = self._variables[variable.name][0]
        if variable.is_category or not condition.members:
            matches = [build.step(p.CATEGORIES, [raw], [code]) for code in condition.members]
            degree = join_steps(build, "sum", matches, 0.0)
        else:
            degree = self._terms(condition, upper)
        if condition.missing:
            return hedge_steps(build, hedges, build.step(p.WHERE_MISSING, [raw, degree], [1.0]))
        degree = hedge_steps(build, hedges, degree)
        if variable.fills_gaps or "not" not in hedges:
            return degree
        return build.step(p.WHERE_MISSING, [raw, degree], [0.0])

    def _terms(self, condition: Condition, upper: bool) -> int:
        """The membership in the condition's term, or in its run of neighbouring terms."""
        terms, name = condition.terms, condition.variable.name
        is_lower = not upper and terms[0].lower is not None
        place = ("lower" if is_lower else "term", name, *(term.name for term in terms))
        bounds = [term.lower or term for term in terms] if is_lower else terms
        value = self.value(name)
        degree = term_steps(self.build, bounds, value, place, lambda _: value)
        if terms[0].shape != "formula":
            return degree
        return self.build.step(p.FILL, [self.build.step(p.CLIP, [degree], (0.0, 1.0))], [0.0])
