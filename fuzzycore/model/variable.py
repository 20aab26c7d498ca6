"""Variables and their terms."""

from dataclasses import dataclass
from itertools import pairwise
from math import inf
from typing import Literal

from fuzzycore.errors import InputError

Shape = Literal["falling", "triangle", "rising"]
Reading = Literal["number", "category", "ordered", "date", "hour", "weekday", "month"]

CALENDAR_NAMES = {
    "weekday": ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"),
    "month": (
        *("January", "February", "March", "April", "May", "June"),
        *("July", "August", "September", "October", "November", "December"),
    ),
}

TERM_NAMES = {
    2: ("low", "high"),
    3: ("low", "medium", "high"),
    4: ("low", "fairly low", "fairly high", "high"),
    5: ("very low", "low", "medium", "high", "very high"),
    6: ("very low", "low", "fairly low", "fairly high", "high", "very high"),
    7: ("very low", "low", "fairly low", "medium", "fairly high", "high", "very high"),
}


@dataclass(frozen=True)
class Term:
    """A named fuzzy set. Its parameters are in the column's own units."""

    name: str
    shape: Shape
    parameters: tuple[float, ...]

    def __post_init__(self) -> None:
        count = 3 if self.shape == "triangle" else 2
        if len(self.parameters) != count or not all(a < b for a, b in pairwise(self.parameters)):
            raise InputError(f"The term {self.name!r} needs {count} rising numbers, not {self.parameters}.")

    @property
    def corners(self) -> tuple[float, ...]:
        """Where membership leaves 0, reaches 1, leaves 1 and is back at 0. Open ends are infinite."""
        if self.shape == "falling":
            return (-inf, -inf, *self.parameters)
        if self.shape == "rising":
            return (*self.parameters, inf, inf)
        left, peak, right = self.parameters
        return (left, peak, peak, right)

    @property
    def peak(self) -> float:
        return self.parameters[0 if self.shape == "falling" else 1]


@dataclass(frozen=True)
class Variable:
    """One way to read one column: as a number with terms, or as categories with no order.

    An "ordered" variable is the position of a level in `categories`, from 0. From a date come "date",
    the days since 1970-01-01, and "hour", the hours since midnight, both with their fraction, and the
    categories "weekday" and "month".

    A gap in a number counts as `fill`, the training median, in every term. `span` is the range seen
    in training.
    """

    name: str
    column: str
    reading: Reading = "number"
    terms: tuple[Term, ...] = ()
    categories: tuple[str, ...] = ()
    fill: float = 0.0
    span: tuple[float, float] | None = None

    @property
    def is_category(self) -> bool:
        return self.reading in ("category", "weekday", "month")

    @property
    def is_calendar(self) -> bool:
        """Whether the column holds dates or times."""
        return self.reading in ("date", "hour", "weekday", "month")

    def term_names(self, count: int) -> tuple[str, ...]:
        """The usual names for `count` terms. Times are early or late, where numbers are low or high."""
        if not self.is_calendar:
            return TERM_NAMES[count]
        return tuple(
            name.replace("low", "early").replace("medium", "midway").replace("high", "late")
            for name in TERM_NAMES[count]
        )

    @property
    def member_names(self) -> tuple[str, ...]:
        """The words that a condition on this variable can name."""
        return self.categories if self.is_category else tuple(term.name for term in self.terms)


def partition(peaks: list[float], names: tuple[str, ...]) -> tuple[Term, ...]:
    """Terms that each fade out where the next one peaks, so that memberships sum to 1."""
    inner = [Term(names[at], "triangle", tuple(peaks[at - 1 : at + 2])) for at in range(1, len(peaks) - 1)]
    return (Term(names[0], "falling", tuple(peaks[:2])), *inner, Term(names[-1], "rising", tuple(peaks[-2:])))
