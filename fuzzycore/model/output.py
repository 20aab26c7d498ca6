"""Outputs whose rules are averaged or defuzzified, and what those rules conclude."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from fuzzycore.errors import InputError
from fuzzycore.model.logic import Hedge, SNorm, check_choice
from fuzzycore.model.term import CRISP, MONOTONE, Term
from fuzzycore.model.variable import Variable

Defuzzifier = Literal[
    "centroid", "bisector", "smallest of maximum", "mean of maximum", "largest of maximum",
    "middle of first maximum", "weighted average", "weighted sum",
]  # fmt: skip
RESOLUTION = 1000
FINEST = 100_000


@dataclass(frozen=True)
class Conclusion:
    """The output `target` is `term`. Hedges, outermost first, act on the rule's strength."""

    target: str
    term: Term
    hedges: tuple[Hedge, ...] = ()


@dataclass(frozen=True)
class Output:
    """How the conclusions about one variable become a number.

    A weighted defuzzifier takes crisp terms, or monotone ones, which it inverts (Tsukamoto). Strengths of
    rules with the same term are first joined by `aggregation`. The others take fuzzy sets, which they
    sample at the middles of `resolution` equal parts of the variable's span.

    With `default_strength` the model's default always takes part, as if a rule of that strength concluded
    it, or concluded `default_term` if there is one. Otherwise it is the answer only where no rule fires,
    and with `holds` only if there is no row before to take the answer from.
    """

    variable: Variable
    defuzzifier: Defuzzifier = "weighted average"
    aggregation: SNorm = "sum"
    resolution: int = RESOLUTION
    default_strength: float = 0.0
    default_term: Term | None = None
    holds: bool = False

    def __post_init__(self) -> None:
        check_choice("defuzzifier", self.defuzzifier, Defuzzifier)
        check_choice("aggregation", self.aggregation, SNorm)
        if not 1 <= self.resolution <= FINEST:
            raise InputError(f"The resolution of {self.name!r} is {self.resolution}; use 1 to {FINEST}.")
        if not 0 <= self.default_strength <= 1:
            raise InputError(f"The default of {self.name!r} needs a strength from 0 to 1.")
        if self.is_sampled and not (self.variable.span and self.variable.span[0] < self.variable.span[1]):
            raise InputError(f"The output {self.name!r} needs a range, to take its {self.defuzzifier} over.")
        if self.is_sampled and self.default_strength and not self.default_term:
            raise InputError(f"The default of {self.name!r} has a strength, so it needs a term.")

    @property
    def name(self) -> str:
        return self.variable.name

    @property
    def is_sampled(self) -> bool:
        return not self.defuzzifier.startswith("weighted")

    def kind(self, concluded: Sequence[Term]) -> str:
        shapes = {term.shape for term in concluded}
        if self.is_sampled:
            return "mamdani"
        return "singleton" if shapes <= {"constant"} else "tsk" if shapes <= set(CRISP) else "tsukamoto"

    def check(self, term: Term) -> None:
        """Refuse a term that this output's defuzzifier cannot take."""
        if term.lower:
            raise InputError(f"The conclusion {term.name!r} is type-2, which only conditions can be.")
        if self.is_sampled and not self.variable.has(term):
            raise InputError(f"The conclusion {term.name!r} is not a term of {self.name!r}.")
        if self.is_sampled:
            fits = term.shape not in ("constant", "linear") and set(term.reads) <= {"x"}
        else:
            fits = term.shape in CRISP + MONOTONE
        if not fits:
            needs = "fuzzy sets" if self.is_sampled else "constant, linear, formula or monotone terms"
            raise InputError(
                f"The {self.defuzzifier} of {self.name!r} needs {needs}, not {term.name!r} ({term.shape})."
            )
