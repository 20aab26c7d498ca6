"""The operators of fuzzy logic: t-norms for AND, s-norms (t-conorms) for OR, NOT and hedges."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from fuzzycore.errors import InputError, unknown

TNorm = Literal[
    "minimum", "product", "bounded difference", "drastic product", "einstein product", "hamacher product",
    "nilpotent minimum",
]  # fmt: skip
SNorm = Literal[
    "maximum", "sum", "probabilistic sum", "bounded sum", "drastic sum", "einstein sum", "hamacher sum",
    "nilpotent maximum",
]  # fmt: skip
HedgeWord = Literal["not", "very", "somewhat", "extremely", "seldom"]
Hedge = HedgeWord | float  # a number is a power

# The s-norm that is dual to each t-norm, by De Morgan's laws.
DUALS: dict[TNorm, SNorm] = {
    "minimum": "maximum",
    "product": "probabilistic sum",
    "bounded difference": "bounded sum",
    "drastic product": "drastic sum",
    "einstein product": "einstein sum",
    "hamacher product": "hamacher sum",
    "nilpotent minimum": "nilpotent maximum",
}


def check_choice(what: str, name: str, choices: object) -> None:
    """Refuse a name that is not in the Literal `choices`."""
    if name not in get_args(choices):
        raise unknown(what, name, get_args(choices))


def hedge_text(hedges: Sequence[Hedge]) -> str:
    """The hedges as they are written before a term, each with a space after it."""
    return "".join(f"{hedge} " if isinstance(hedge, str) else f"power {hedge:.15g} " for hedge in hedges)


@dataclass(frozen=True)
class Logic:
    """The operators with which a rule works out its firing strength and shapes a fuzzy consequent.

    Parameters
    ----------
    conjunction : str, default="product"
        The t-norm for AND: "minimum", "product", "bounded difference", "drastic product", "einstein product",
        "hamacher product" or "nilpotent minimum".
    disjunction : str, default="probabilistic sum"
        The s-norm for OR: "maximum", "sum", "probabilistic sum", "bounded sum", "drastic sum", "einstein
        sum", "hamacher sum" or "nilpotent maximum".
    implication : str, default="product"
        The t-norm of the rule's strength and the membership function of its consequent, in a Mamdani output.
    threshold : float, default=0.0
        A consequent's strength below this counts as 0.
    """

    conjunction: TNorm = "product"
    disjunction: SNorm = "probabilistic sum"
    implication: TNorm = "product"
    threshold: float = 0.0

    def __post_init__(self) -> None:
        check_choice("conjunction", self.conjunction, TNorm)
        check_choice("disjunction", self.disjunction, SNorm)
        check_choice("implication", self.implication, TNorm)
        if not 0 <= self.threshold <= 1:
            raise InputError(f"A threshold on strengths is from 0 to 1, not {self.threshold:g}.")


PRODUCT = Logic()
MIN_MAX = Logic("minimum", "maximum", "minimum")


@dataclass(frozen=True)
class Clause:
    """An antecedent, or a bracket in one: conditions and other clauses joined by AND or by OR.

    Parameters
    ----------
    word : {"and", "or"}
        What joins the parts. An "and" of no parts always holds.
    parts : tuple of int or Clause
        A number stands for the rule's condition at that position.
    negated : bool, default=False
        Whether NOT stands before the clause.
    """

    word: Literal["and", "or"]
    parts: "tuple[int | Clause, ...]"
    negated: bool = False

    @property
    def positions(self) -> list[int]:
        """The positions of all conditions in the clause, at any depth."""
        return [at for part in self.parts for at in ([part] if isinstance(part, int) else part.positions)]

    def text(self, conditions: Sequence[str], nested: bool = False) -> str:
        """The clause in words.

        Parameters
        ----------
        conditions : sequence of str
            The text of each of the rule's conditions.
        nested : bool, default=False
            Whether the clause is inside another, and so needs brackets.

        Returns
        -------
        str
        """
        parts = [
            conditions[part] if isinstance(part, int) else part.text(conditions, True) for part in self.parts
        ]
        text = f" {self.word.upper()} ".join(parts) or ("always" if self.word == "and" else "never")
        if self.negated:
            return f"NOT ({text})"
        return f"({text})" if nested and len(parts) > 1 else text
