"""The words that join and shade conditions: and, or, not, hedges, and the operators behind them."""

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

# The OR that goes with each AND, by De Morgan's laws.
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
    """The words before a term, each with a space after it."""
    return "".join(f"{hedge} " if isinstance(hedge, str) else f"power {hedge:.15g} " for hedge in hedges)


@dataclass(frozen=True)
class Logic:
    """How a rule works out AND and OR, and how its strength shapes a fuzzy conclusion.

    A strength below `threshold` counts as 0.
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
    """Parts joined by one word. A number stands for the rule's condition at that position.

    An "and" of no parts always holds.
    """

    word: Literal["and", "or"]
    parts: "tuple[int | Clause, ...]"
    negated: bool = False

    @property
    def positions(self) -> list[int]:
        return [at for part in self.parts for at in ([part] if isinstance(part, int) else part.positions)]

    def text(self, conditions: Sequence[str], nested: bool = False) -> str:
        parts = [
            conditions[part] if isinstance(part, int) else part.text(conditions, True) for part in self.parts
        ]
        text = f" {self.word.upper()} ".join(parts) or ("always" if self.word == "and" else "never")
        if self.negated:
            return f"NOT ({text})"
        return f"({text})" if nested and len(parts) > 1 else text
