"""The consequents of rules, and the outputs that aggregate and defuzzify them."""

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
MAX_RESOLUTION = 100_000


@dataclass(frozen=True)
class Conclusion:
    """A rule's consequent, such as "tip is generous".

    Parameters
    ----------
    target : str
        The name of the output.
    term : Term
        A fuzzy set of that output, or a constant, linear or formula term.
    hedges : tuple of str or float, default=()
        Hedges such as "very", outermost first. A number is a power. They act on the rule's strength.
    """

    target: str
    term: Term
    hedges: tuple[Hedge, ...] = ()


@dataclass(frozen=True)
class Output:
    """An output variable, with the aggregation and defuzzification that turn its consequents into a number.

    Parameters
    ----------
    variable : Variable
        The output's name, range and terms.
    defuzzifier : str, default="weighted average"
        "weighted average" and "weighted sum" take crisp terms (Takagi-Sugeno), or monotone terms, which they
        invert (Tsukamoto). "centroid", "bisector", "smallest of maximum", "mean of maximum", "largest of
        maximum" and "middle of first maximum" take fuzzy sets (Mamdani).
    aggregation : str, default="sum"
        The s-norm that joins the consequents' fuzzy sets. With a weighted defuzzifier, it joins the strengths
        of the rules that conclude the same term.
    resolution : int, default=1000
        Fuzzy sets are sampled at the middles of this many equal parts of the variable's range.
    default_strength : float, default=0.0
        If it is above 0, the model's default always takes part, like a rule of this strength. Otherwise the
        default is the answer only where no rule fires.
    default_term : Term, optional
        The term that takes part with `default_strength`, in place of the default's number. A Mamdani output
        needs one.
    holds : bool, default=False
        Whether a row on which no rule fires repeats the answer of the row before. The first row takes the
        default.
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
        if not 1 <= self.resolution <= MAX_RESOLUTION:
            raise InputError(
                f"The resolution of {self.name!r} is {self.resolution}; use 1 to {MAX_RESOLUTION}."
            )
        if not 0 <= self.default_strength <= 1:
            raise InputError(f"The default of {self.name!r} needs a strength from 0 to 1.")
        if self.is_sampled and not (self.variable.span and self.variable.span[0] < self.variable.span[1]):
            raise InputError(f"The output {self.name!r} needs a range, to take its {self.defuzzifier} over.")
        if self.is_sampled and self.default_strength and not self.default_term:
            raise InputError(f"The default of {self.name!r} has a strength, so it needs a term.")

    @property
    def name(self) -> str:
        """The name of the output's variable."""
        return self.variable.name

    @property
    def is_sampled(self) -> bool:
        """Whether the output defuzzifies sampled fuzzy sets (Mamdani), and is no weighted average or sum."""
        return not self.defuzzifier.startswith("weighted")

    def kind(self, concluded: Sequence[Term]) -> str:
        """The kind of inference that this output has.

        Parameters
        ----------
        concluded : sequence of Term
            The terms that the rules conclude about it.

        Returns
        -------
        {"mamdani", "singleton", "tsk", "tsukamoto"}
        """
        shapes = {term.shape for term in concluded}
        if self.is_sampled:
            return "mamdani"
        return "singleton" if shapes <= {"constant"} else "tsk" if shapes <= set(CRISP) else "tsukamoto"

    def check(self, term: Term) -> None:
        """Raise `InputError` if this output's defuzzifier cannot take a consequent.

        Parameters
        ----------
        term : Term
            The consequent's term.
        """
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
