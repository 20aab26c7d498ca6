"""Conditions and rules, and the sentences that they print as."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from math import ceil, exp, floor, inf
from typing import Literal

import numpy as np

from fuzzycore.errors import InputError
from fuzzycore.model.logic import PRODUCT, Clause, Hedge, Logic, hedge_text
from fuzzycore.model.output import Conclusion
from fuzzycore.model.term import CRISP, PARAMETERS, STRAIGHT, Term
from fuzzycore.model.variable import Variable

Link = Literal["identity", "log"]
Label = str | bool | int | float
CATEGORIES_PER_CONDITION = 4


def number_text(value: float, sign: bool = False) -> str:
    """The shortest digits that read back as exactly this number."""
    write = (
        np.format_float_positional if value == 0 or 1e-6 <= abs(value) < 1e15 else np.format_float_scientific
    )
    return write(value + 0.0, trim="-", sign=sign)


def factor_text(score: float) -> str:
    """What a score stands for under a log link, without the noise that taking its log has left."""
    return number_text(float(f"{exp(score):.13g}"))


def value_text(variable: Variable, value: float) -> str:
    """A value of the variable as its column would show it: a number, a level, a date or a time of day."""
    if variable.reading == "ordered":
        level = min(max(floor(value), 0), len(variable.categories) - 1)
        rest, name = round(value - level, 12), variable.categories[level]
        return f"{number_text(rest)} past {name}" if rest else name
    if variable.reading not in ("date", "hour"):
        return number_text(value)
    microseconds = round(
        Decimal(str(float(value))) * 3_600_000_000 * (24 if variable.reading == "date" else 1)
    )
    day, clock = str(np.datetime64(microseconds, "us")).split("T")
    clock = clock.rstrip("0").removesuffix(".").removesuffix(":00")
    if variable.reading == "hour":
        return "24:00" if value == 24 else clock
    return day if clock == "00:00" else f"{day} {clock}"


def crisp_text(term: Term) -> str:
    """What a constant, linear or formula term works out to."""
    if term.formula:
        return term.formula
    constant, *slopes = term.parameters
    parts = (
        f" {'-' if slope < 0 else '+'} {number_text(abs(slope))} * {name}"
        for slope, name in zip(slopes, term.inputs, strict=True)
    )
    return number_text(constant) + "".join(parts)


def degrees_text(terms: Sequence[Term], show: Callable[[float], str] = number_text) -> str:
    """The numbers of one term, or of a run of straight ones. `show` writes a value of their variable."""
    term, top = terms[0], number_text(terms[0].height)
    if term.shape in STRAIGHT:
        corners = term.corners[:2] + terms[-1].corners[2:]
        start, full, fading, end = (None if abs(corner) == inf else show(corner) for corner in corners)
        before, after = "below" if start == full else "up to", "above" if fading == end else "from"
        if start is None:
            text = f"{top} up to {fading}, 0 {after} {end}" if end else f"{top} everywhere"
        elif end is None:
            text = f"0 {before} {start}, {top} from {full}"
        else:
            middle = f"at {full}" if full == fading else f"from {full} to {fading}"
            text = f"0 {before} {start}, {top} {middle}, 0 {after} {end}"
    else:
        if term.shape == "points":
            points = zip(term.parameters[::2], term.parameters[1::2], strict=True)
            text = ", ".join(f"{number_text(degree)} at {show(value)}" for value, degree in points)
        elif term.shape in CRISP:
            text = crisp_text(term)
        else:
            named = zip(PARAMETERS[term.shape], term.parameters, strict=True)
            text = f"{term.shape}: " + ", ".join(
                f"{name} {(number_text if name.endswith(('width', 'slope')) else show)(number)}"
                for name, number in named
            )
        text += f"; times {top}" * (term.height != 1)
    if term.lower:
        return f"upper: {text}; lower: {degrees_text([each.lower or each for each in terms], show)}"
    return text


@dataclass(frozen=True)
class Condition:
    """A variable and a run of its terms, or a few of its categories.

    `members` are positions among the terms or categories. With `missing`, a gap satisfies the condition.
    `hedges` shade its degree, outermost first, and `negated` comes on top of them.
    """

    variable: Variable
    members: tuple[int, ...] = ()
    missing: bool = False
    negated: bool = False
    hedges: tuple[Hedge, ...] = ()

    def __post_init__(self) -> None:
        members, name = self.members, self.variable.name
        if not (members or self.missing):
            raise InputError(f"A condition on {name!r} names no term or category.")
        if self.variable.is_category or not members:
            return
        if members != tuple(range(members[0], members[0] + len(members))):
            raise InputError(f"A condition on {name!r} names terms that are not neighbours in rising order.")
        if len(members) > 1 and not all(term.shape in STRAIGHT for term in self.terms):
            raise InputError(f"A condition on {name!r} names several terms, which must then be straight.")

    @property
    def terms(self) -> tuple[Term, ...]:
        return () if self.variable.is_category else tuple(self.variable.terms[at] for at in self.members)

    @property
    def all_hedges(self) -> tuple[Hedge, ...]:
        return ("not", *self.hedges) if self.negated else self.hedges

    @property
    def size(self) -> int:
        named = len(self.members) + self.missing
        return ceil(named / CATEGORIES_PER_CONDITION) if self.variable.is_category else 1

    @property
    def corners(self) -> tuple[float, ...]:
        """The trapezoid that a run of terms adds up to."""
        terms = self.variable.terms
        return terms[self.members[0]].corners[:2] + terms[self.members[-1]].corners[2:]

    @property
    def words(self) -> str:
        """The condition without its numbers."""
        names = [self.variable.member_names[member] for member in self.members]
        if not self.variable.is_category and len(names) > 1:
            if self.members[0] == 0:
                names = [f"at most {names[-1]}"]
            elif self.members[-1] == len(self.variable.terms) - 1:
                names = [f"at least {names[0]}"]
            else:
                names = [f"{names[0]} to {names[-1]}"]
        names += ["missing"] * self.missing
        if self.negated and len(names) > 1 and not self.hedges:
            return f"{self.variable.name} is neither {' nor '.join(names)}"
        return f"{self.variable.name} is {hedge_text(self.all_hedges)}{' or '.join(names)}"

    def __str__(self) -> str:
        if not self.terms:
            return self.words
        return f"{self.words} ({degrees_text(self.terms, lambda value: value_text(self.variable, value))})"


@dataclass(frozen=True)
class Rule:
    """If its conditions hold, a rule votes with `weight` for the class `label`, or adds it to the target.

    A rule with `conclusions` says instead what outputs are, as strongly as its firing times its `weight`.
    The conditions are all joined by AND, unless `premise` arranges them. `covers` counts the training rows
    on which the rule fires at one half or more.
    """

    conditions: tuple[Condition, ...]
    target: str
    label: Label | None
    weight: float
    covers: int = 0
    conclusions: tuple[Conclusion, ...] = ()
    premise: Clause | None = None
    logic: Logic = PRODUCT
    link: Link = "identity"  # the model's

    @classmethod
    def concluding(
        cls,
        conditions: Sequence[Condition],
        *conclusions: Conclusion,
        weight: float = 1.0,
        premise: Clause | None = None,
        logic: Logic = PRODUCT,
    ) -> "Rule":
        return cls(tuple(conditions), conclusions[0].target, None, weight, 0, conclusions, premise, logic)

    @property
    def clause(self) -> Clause:
        return self.premise or Clause("and", tuple(range(len(self.conditions))))

    @property
    def n_conditions(self) -> int:
        if not self.conclusions:
            return sum(condition.size for condition in self.conditions)
        tested = {condition.variable.name: condition.size for condition in self.conditions}
        slopes = (
            slope for each in self.conclusions if each.term.inputs for slope in each.term.parameters[1:]
        )
        return sum(tested.values()) + sum(slope != 0 for slope in slopes)

    @property
    def conclusion(self) -> str:
        return self._conclusion(numbers=True)

    @property
    def words(self) -> str:
        """The rule without the numbers behind its words."""
        return f"IF {self.premise_text(lambda each: each.words)} THEN {self._conclusion(numbers=False)}"

    def _conclusion(self, numbers: bool) -> str:
        if self.conclusions:
            weight = f" WITH {number_text(self.weight)}" * (self.weight != 1)
            return " AND ".join(_conclusion_text(each, numbers) for each in self.conclusions) + weight
        if self.link == "log":
            return f"{self.target} \N{MULTIPLICATION SIGN} {factor_text(self.weight)}"
        amount = number_text(self.weight, sign=True)
        return (
            f"{self.target} {amount}" if self.label is None else f"{self.target} is {self.label} ({amount})"
        )

    def premise_text(self, write: Callable[[Condition], str] = str) -> str:
        return self.clause.text([write(condition) for condition in self.conditions])

    def __str__(self) -> str:
        covers = f" [covers {self.covers} row{'s' * (self.covers != 1)}]"
        return f"IF {self.premise_text()} THEN {self.conclusion}{covers * (self.covers > 0)}"


def _conclusion_text(conclusion: Conclusion, numbers: bool) -> str:
    term, start = conclusion.term, f"{conclusion.target} is {hedge_text(conclusion.hedges)}"
    if not term.name:
        return start + degrees_text([term])
    return start + term.name + f" ({degrees_text([term])})" * (numbers or term.shape in CRISP)
