"""Linguistic variables, and the fuzzy partitions that give them their terms."""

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
    """A linguistic variable: one column, read as a number with terms or as categories.

    Parameters
    ----------
    name : str
        The name that rules use.
    column : str
        The table's column. One column of dates can give several variables.
    reading : str, default="number"
        How a cell becomes a value. "number" takes it as it is, and "category" has no order. "ordered" is the
        position of a level in `categories`, from 0. A date gives "date" (days since 1970-01-01), "hour"
        (hours since midnight), and the categories "weekday" and "month".
    terms : tuple of Term, default=()
        The linguistic terms with their membership functions. Categories have none.
    categories : tuple of str, default=()
        The categories, or the levels of an ordered variable from the lowest up.
    fill : float, default=0.0
        The number that a missing value counts as. In a learned model it is the training median.
    span : (float, float), optional
        The range, or universe of discourse: as seen in training, or as declared.
    fills_gaps : bool, default=True
        Whether a missing value counts as `fill`. If not, no condition holds on it but "is missing".
    clipped : bool, default=False
        Whether a value outside `span` counts as its nearer end.
    notation : Notation, optional
        How the training table wrote the column. A variable has none if it was not learned from a table, or
        was stored in format version 1.
    commonest : str, optional
        The commonest category of the training rows. It is "" if a missing value is the commonest, also of a number.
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
    commonest: str | None = None

    @property
    def is_category(self) -> bool:
        """Whether conditions on the variable name categories, and not terms."""
        return self.reading in ("category", "weekday", "month")

    @property
    def is_calendar(self) -> bool:
        """Whether the column holds dates or times."""
        return self.reading in ("date", "hour", "weekday", "month")

    @property
    def missing_codes(self) -> tuple[str, ...]:
        """The user's own codes for a missing value in this column."""
        return self.notation.missing if self.notation else ()

    @cached_property
    def usual_range(self) -> tuple[float, float]:
        """The range outside which a value is far from all that training saw, as after a change of unit.

        It extends `span` by half its width at each end. If `span` keeps well away from 0, the range also
        stops at a tenth of the end that is nearer to 0.
        """
        if not self.span or self.clipped or self.categories or self.span[0] == self.span[1]:
            return -float_info.max, float_info.max
        (low, high), margin = self.span, self.span[1] / 2 - self.span[0] / 2
        least, most = max(low - margin, -float_info.max), min(high + margin, float_info.max)
        # If the training values come close to 0, new values may well pass it.
        if self.notation and not self.is_calendar and min(abs(low), abs(high)) > margin / 20:
            return max(least, low / 10) if low > 0 else least, min(most, high / 10) if high < 0 else most
        return least, most

    @property
    def is_partition(self) -> bool:
        """Whether the terms are a strong fuzzy partition, as `partition` makes one from their peaks."""
        shapes = ["falling", *["triangle"] * (len(self.terms) - 2), "rising"]
        if [term.shape for term in self.terms] != shapes:
            return False
        peaks = [term.peak for term in self.terms]
        return peaks == sorted(set(peaks)) and self.terms == partition(peaks, self.member_names)

    def term_names(self, count: int) -> tuple[str, ...]:
        """The usual names for the terms of a partition. Numbers are low or high, and times are early or late.

        Parameters
        ----------
        count : int
            The number of terms, from 2 to 7.

        Returns
        -------
        tuple of str
        """
        if not self.is_calendar:
            return TERM_NAMES[count]
        return tuple(
            name.replace("low", "early").replace("medium", "midway").replace("high", "late")
            for name in TERM_NAMES[count]
        )

    @cached_property
    def member_names(self) -> tuple[str, ...]:
        """The names of the variable's terms or categories, which are what a condition can name."""
        return self.categories if self.is_category else tuple(term.name for term in self.terms)

    def has(self, term: Term) -> bool:
        """Whether a term is one of the variable's.

        Parameters
        ----------
        term : Term
            Its name and its membership function must both match.

        Returns
        -------
        bool
        """
        return term.name in self.positions and self.term(term.name) == term

    @cached_property
    def positions(self) -> dict[str, int]:
        """The position of each term or category, by its name."""
        return {name: at for at, name in enumerate(self.member_names)}

    @property
    def reach(self) -> tuple[float, float] | None:
        """The variable's `span`, or if it has none the interval that its membership functions extend over."""
        ends = [] if self.span else [end for term in self.terms for end in term.reach or ()]
        return (min(ends), max(ends)) if ends else self.span

    def member(self, name: str) -> int:
        """The position of a term or category.

        Parameters
        ----------
        name : str
            Its name. An unknown one raises `InputError`.

        Returns
        -------
        int
        """
        if name not in self.positions:
            raise unknown(f"term or category of {self.name!r} named", name, self.member_names)
        return self.positions[name]

    def term(self, name: str) -> Term:
        """Look up one of the variable's terms.

        Parameters
        ----------
        name : str
            Its name. An unknown one raises `InputError`.

        Returns
        -------
        Term
        """
        if self.is_category:
            raise InputError(f"{self.name!r} has categories, and no term {name!r}.")
        return self.terms[self.member(name)]


def partition(peaks: list[float], names: tuple[str, ...]) -> tuple[Term, ...]:
    """A strong fuzzy partition: triangular membership functions that sum to 1 at every value.

    Each term falls to 0 at the peaks of its neighbours. The first and the last stay at 1 beyond their peaks.

    Parameters
    ----------
    peaks : list of float
        Two or more rising values, at which the terms have full membership.
    names : tuple of str
        A name for each term.

    Returns
    -------
    tuple of Term
    """
    inner = [Term(names[at], "triangle", tuple(peaks[at - 1 : at + 2])) for at in range(1, len(peaks) - 1)]
    return (Term(names[0], "falling", tuple(peaks[:2])), *inner, Term(names[-1], "rising", tuple(peaks[-2:])))
