"""Variables and their terms."""

from dataclasses import dataclass
from functools import cached_property
from sys import float_info
from typing import Literal

from fuzzycore.errors import InputError, unknown
from fuzzycore.model.notation import Notation
from fuzzycore.model.term import Term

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
class Variable:
    """One way to read one column: as a number with terms, or as categories with no order.

    An "ordered" variable is the position of a level in `categories`, from 0. From a date come "date",
    the days since 1970-01-01, and "hour", the hours since midnight, both with their fraction, and the
    categories "weekday" and "month".

    A gap in a number counts as `fill`, the training median, in every term. `span` is the range seen
    in training, or declared. Without `fills_gaps`, no condition holds on a gap. With `clipped`, a value
    outside the span counts as the span's nearer end.

    A variable that was not learned from a table, or was stored in format version 1, has no `notation`.
    """

    name: str
    column: str
    reading: Reading = "number"
    terms: tuple[Term, ...] = ()
    categories: tuple[str, ...] = ()
    fill: float = 0.0
    span: tuple[float, float] | None = None
    fills_gaps: bool = True
    clipped: bool = False
    notation: Notation | None = None

    @property
    def is_category(self) -> bool:
        return self.reading in ("category", "weekday", "month")

    @property
    def is_calendar(self) -> bool:
        """Whether the column holds dates or times."""
        return self.reading in ("date", "hour", "weekday", "month")

    @property
    def missing_codes(self) -> tuple[str, ...]:
        return self.notation.missing if self.notation else ()

    @cached_property
    def usual_range(self) -> tuple[float, float]:
        """Values outside this are far from all that training saw, as after a change of unit or of coding.

        It reaches half the span beyond each end, but no nearer to 0 than a tenth of a span that keeps away from 0.
        """
        if not self.span or self.clipped or self.categories or self.span[0] == self.span[1]:
            return -float_info.max, float_info.max
        (low, high), margin = self.span, self.span[1] / 2 - self.span[0] / 2
        least, most = max(low - margin, -float_info.max), min(high + margin, float_info.max)
        # A column that comes this close to 0 by chance may well pass it.
        if self.notation and not self.is_calendar and min(abs(low), abs(high)) > margin / 20:
            return max(least, low / 10) if low > 0 else least, min(most, high / 10) if high < 0 else most
        return least, most

    @property
    def is_partition(self) -> bool:
        """Whether each term fades out where the next one peaks, so that the peaks say everything."""
        shapes = ["falling", *["triangle"] * (len(self.terms) - 2), "rising"]
        if [term.shape for term in self.terms] != shapes:
            return False
        peaks = [term.peak for term in self.terms]
        return peaks == sorted(set(peaks)) and self.terms == partition(peaks, self.member_names)

    def term_names(self, count: int) -> tuple[str, ...]:
        """The usual names for `count` terms. Times are early or late, where numbers are low or high."""
        if not self.is_calendar:
            return TERM_NAMES[count]
        return tuple(
            name.replace("low", "early").replace("medium", "midway").replace("high", "late")
            for name in TERM_NAMES[count]
        )

    @cached_property
    def member_names(self) -> tuple[str, ...]:
        """The words that a condition on this variable can name."""
        return self.categories if self.is_category else tuple(term.name for term in self.terms)

    def has(self, term: Term) -> bool:
        return term.name in self.positions and self.term(term.name) == term

    @cached_property
    def positions(self) -> dict[str, int]:
        return {name: at for at, name in enumerate(self.member_names)}

    @property
    def reach(self) -> tuple[float, float] | None:
        """The span, or without one the stretch that the terms reach over."""
        ends = [] if self.span else [end for term in self.terms for end in term.reach or ()]
        return (min(ends), max(ends)) if ends else self.span

    def member(self, name: str) -> int:
        """The position of the term or category with this name."""
        if name not in self.positions:
            raise unknown(f"term or category of {self.name!r} named", name, self.member_names)
        return self.positions[name]

    def term(self, name: str) -> Term:
        if self.is_category:
            raise InputError(f"{self.name!r} has categories, and no term {name!r}.")
        return self.terms[self.member(name)]


def partition(peaks: list[float], names: tuple[str, ...]) -> tuple[Term, ...]:
    """Terms that each fade out where the next one peaks, so that memberships sum to 1."""
    inner = [Term(names[at], "triangle", tuple(peaks[at - 1 : at + 2])) for at in range(1, len(peaks) - 1)]
    return (Term(names[0], "falling", tuple(peaks[:2])), *inner, Term(names[-1], "rising", tuple(peaks[-2:])))
