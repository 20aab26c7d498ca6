"""Fuzzy rules and the conditions of their antecedents, with the sentences that they print as."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from math import ceil, exp
from typing import Literal

from fuzzycore.errors import InputError
from fuzzycore.model.logic import PRODUCT, Clause, Hedge, Logic, hedge_text
from fuzzycore.model.number_text import degrees_text, factor_text, number_text, short_text, value_text
from fuzzycore.model.output import Conclusion
from fuzzycore.model.term import CRISP, STRAIGHT, Term
from fuzzycore.model.variable import Variable

Link = Literal["identity", "log"]
Label = str | bool | int | float
CATEGORIES_PER_CONDITION = 4
# The terms of a column of 0 and 1. They print without their numbers.
NO, YES = Term("no", "falling", (0.0, 1.0)), Term("yes", "rising", (0.0, 1.0))


@dataclass(frozen=True)
class Condition:
    """One test in a rule's antecedent, such as "age is at least medium" or "ward is east or west".

    Parameters
    ----------
    variable : Variable
        The variable that is tested.
    members : tuple of int, default=()
        The positions of the variable's terms or categories that satisfy the condition. Several terms must be
        a run of neighbours with straight membership functions, which act as one trapezoid.
    missing : bool, default=False
        Whether a missing value satisfies the condition.
    negated : bool, default=False
        Whether NOT applies to the condition, after any hedges.
    hedges : tuple of str or float, default=()
        Hedges on its degree, outermost first: "not", "very", "somewhat", "extremely", "seldom" or a power.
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
        """The terms that the condition names. It is empty for categories."""
        return () if self.variable.is_category else tuple(self.variable.terms[at] for at in self.members)

    @property
    def all_hedges(self) -> tuple[Hedge, ...]:
        """The hedges, with "not" in front if the condition is negated."""
        return ("not", *self.hedges) if self.negated else self.hedges

    @property
    def size(self) -> int:
        """What the condition adds to a model's size: 1, or 1 for every four categories that it names."""
        named = len(self.members) + self.missing
        return ceil(named / CATEGORIES_PER_CONDITION) if self.variable.is_category else 1

    @property
    def corners(self) -> tuple[float, ...]:
        """The corners of the trapezoid that the condition's run of terms adds up to."""
        terms = self.variable.terms
        return terms[self.members[0]].corners[:2] + terms[self.members[-1]].corners[2:]

    @property
    def shows_negated_degrees(self) -> bool:
        """Whether the printed degrees are those after NOT, as in a learned rule, and not the term's own."""
        is_plain = all(term.shape in STRAIGHT and term.height == 1 and not term.lower for term in self.terms)
        return self.negated and is_plain and not self.hedges and self.variable.notation is not None

    @property
    def words(self) -> str:
        """The condition as text, without the numbers of its membership function."""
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
        if not self.terms or (self.variable.notation and self.terms in ((NO,), (YES,))):
            return self.words
        show = partial(value_text, self.variable)
        return f"{self.words} ({degrees_text(self.terms, show, self.shows_negated_degrees)})"


@dataclass(frozen=True)
class Rule:
    """A fuzzy rule: IF an antecedent THEN a consequent. Its firing strength is the degree of its antecedent.

    A rule without `conclusions` adds its weight times its firing strength to a score. `Rule.concluding` makes
    the rules of a model with outputs.

    Parameters
    ----------
    conditions : tuple of Condition
        The conditions of the antecedent. They are all joined by AND, unless `premise` is given.
    target : str
        The name of what the rule predicts.
    label : str, bool, int, float or None
        The class that the rule votes for. It is None for a regressor.
    weight : float
        The amount that the rule adds, or its certainty in a single-winner classifier. With `conclusions`, it
        is a factor on the firing strength.
    covers : int, default=0
        The number of training rows on which the firing strength is at least 0.5.
    conclusions : tuple of Conclusion, default=()
        The consequents, in a model with outputs.
    premise : Clause, optional
        How the conditions are joined, if the antecedent has OR, NOT or brackets.
    logic : Logic, default=PRODUCT
        The t-norm for AND, the s-norm for OR, and the implication.
    link : {"identity", "log"}, default="identity"
        The link of the rule's model. With "log", the rule prints as multiplying by exp(weight).
    signed : bool, default=False
        Whether the rule's model is `signed`. The rule then prints as making its class more or less likely.
    interval : (float, float), optional
        A 95% interval for `weight`, given the model's rules.
    adjusts : str, optional
        If the rule goes against the plain relation between its rows and the target, the column whose rules
        it corrects.
    """

    conditions: tuple[Condition, ...]
    target: str
    label: Label | None
    weight: float
    covers: int = 0
    conclusions: tuple[Conclusion, ...] = ()
    premise: Clause | None = None
    logic: Logic = PRODUCT
    link: Link = "identity"
    signed: bool = False
    interval: tuple[float, float] | None = None
    adjusts: str | None = None

    @classmethod
    def concluding(
        cls,
        conditions: Sequence[Condition],
        *conclusions: Conclusion,
        weight: float = 1.0,
        premise: Clause | None = None,
        logic: Logic = PRODUCT,
    ) -> "Rule":
        """Make a rule for a model with outputs, such as a Mamdani or Takagi-Sugeno system.

        Parameters
        ----------
        conditions : sequence of Condition
            The conditions of the antecedent.
        *conclusions : Conclusion
            One or more consequents.
        weight : float, default=1.0
            A factor on the firing strength.
        premise : Clause, optional
            How the conditions are joined, if not all by AND.
        logic : Logic, default=PRODUCT
            The t-norm for AND, the s-norm for OR, and the implication.

        Returns
        -------
        Rule
        """
        return cls(tuple(conditions), conclusions[0].target, None, weight, 0, conclusions, premise, logic)

    @property
    def clause(self) -> Clause:
        """The antecedent as a clause: `premise`, or else all conditions joined by AND."""
        return self.premise or Clause("and", tuple(range(len(self.conditions))))

    @property
    def n_conditions(self) -> int:
        """The rule's size: that of its conditions, plus 1 for each slope of a linear consequent that is not 0."""
        if not self.conclusions:
            return sum(condition.size for condition in self.conditions)
        tested = {condition.variable.name: condition.size for condition in self.conditions}
        slopes = (
            slope for each in self.conclusions if each.term.inputs for slope in each.term.parameters[1:]
        )
        return sum(tested.values()) + sum(slope != 0 for slope in slopes)

    @property
    def conclusion(self) -> str:
        """The consequent as text."""
        return self._conclusion(numbers=True)

    @property
    def words(self) -> str:
        """The rule as text, without the numbers of its membership functions."""
        return f"IF {self.premise_text(lambda each: each.words)} THEN {self._conclusion(numbers=False)}"

    def _conclusion(self, numbers: bool) -> str:
        if self.conclusions:
            weight = f" WITH {number_text(self.weight)}" * (self.weight != 1)
            return " AND ".join(_conclusion_text(each, numbers) for each in self.conclusions) + weight
        if self.link == "log":
            return f"{self.target} \N{MULTIPLICATION SIGN} {factor_text(self.weight)}"
        amount = number_text(self.weight, sign=True)
        if self.signed:
            return f"{self.target} is {'less' if self.weight < 0 else 'more'} likely {self.label} ({amount})"
        return (
            f"{self.target} {amount}" if self.label is None else f"{self.target} is {self.label} ({amount})"
        )

    def premise_text(self, write: Callable[[Condition], str] = str) -> str:
        """The antecedent as text.

        Parameters
        ----------
        write : callable, default=str
            Gives the text of one condition. By default that includes the numbers of its membership function.

        Returns
        -------
        str
        """
        return self.clause.text([write(condition) for condition in self.conditions])

    @property
    def is_product(self) -> bool:
        """Whether the firing strength is just the product of the conditions' degrees."""
        return self.logic == PRODUCT and not self.premise

    @property
    def interval_text(self) -> str:
        """The `interval` as amounts, or as factors under a log link. It is empty if there is none."""
        return " to ".join(
            short_text(exp(end), 3) if self.link == "log" else number_text(end, sign=True)
            for end in self.interval or ()
        )

    @property
    def remarks(self) -> list[str]:
        """What the training rows said about the rule: its coverage, its interval and what it adjusts for."""
        return [
            *[f"covers {self.covers} row{'s' * (self.covers != 1)}"] * (self.covers > 0),
            *[f"95% interval {self.interval_text}"] * bool(self.interval),
            *[f"an adjustment for {self.adjusts}"] * bool(self.adjusts),
        ]

    def __str__(self) -> str:
        remarks = "".join(f" [{remark}]" for remark in self.remarks)
        return f"IF {self.premise_text()} THEN {self.conclusion}{remarks}"


def _conclusion_text(conclusion: Conclusion, numbers: bool) -> str:
    term, start = conclusion.term, f"{conclusion.target} is {hedge_text(conclusion.hedges)}"
    if not term.name:
        return start + degrees_text([term])
    return start + term.name + f" ({degrees_text([term])})" * (numbers or term.shape in CRISP)
