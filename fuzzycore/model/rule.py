"""Conditions and rules, and the sentences that they print as."""

from dataclasses import dataclass
from decimal import Decimal
from math import ceil, floor, inf

import numpy as np

from fuzzycore.errors import InputError
from fuzzycore.model.variable import Variable

Label = str | bool | int | float
CATEGORIES_PER_CONDITION = 4


def number_text(value: float, sign: bool = False) -> str:
    """The shortest digits that read back as exactly this number."""
    write = (
        np.format_float_positional if value == 0 or 1e-6 <= abs(value) < 1e15 else np.format_float_scientific
    )
    return write(value + 0.0, trim="-", sign=sign)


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


@dataclass(frozen=True)
class Condition:
    """A variable and a run of its terms, or a few of its categories.

    `members` are positions among the terms or categories. With `missing`, a gap satisfies the condition.
    """

    variable: Variable
    members: tuple[int, ...] = ()
    missing: bool = False
    negated: bool = False

    def __post_init__(self) -> None:
        members, name = self.members, self.variable.name
        if not (members or self.missing):
            raise InputError(f"A condition on {name!r} names no term or category.")
        if self.variable.is_category or not members:
            return
        if members != tuple(range(members[0], members[0] + len(members))):
            raise InputError(f"A condition on {name!r} names terms that are not neighbours in rising order.")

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
        if self.negated and len(names) > 1:
            return f"{self.variable.name} is neither {' nor '.join(names)}"
        return f"{self.variable.name} is {'not ' * self.negated}{' or '.join(names)}"

    def __str__(self) -> str:
        if self.variable.is_category or not self.members:
            return self.words
        start, full, fading, end = (
            None if abs(corner) == inf else value_text(self.variable, corner) for corner in self.corners
        )
        if start is None:
            degrees = f"1 up to {fading}, 0 from {end}"
        elif end is None:
            degrees = f"0 up to {start}, 1 from {full}"
        else:
            top = f"at {full}" if full == fading else f"from {full} to {fading}"
            degrees = f"0 up to {start}, 1 {top}, 0 from {end}"
        return f"{self.words} ({degrees})"


@dataclass(frozen=True)
class Rule:
    """Adds `weight` times its firing to the score of the class `label`, or to the target if there is none.

    `covers` counts the training rows on which it fires at one half or more.
    """

    conditions: tuple[Condition, ...]
    target: str
    label: Label | None
    weight: float
    covers: int = 0

    @property
    def n_conditions(self) -> int:
        return sum(condition.size for condition in self.conditions)

    @property
    def conclusion(self) -> str:
        amount = number_text(self.weight, sign=True)
        return (
            f"{self.target} {amount}" if self.label is None else f"{self.target} is {self.label} ({amount})"
        )

    def __str__(self) -> str:
        premise = " AND ".join(map(str, self.conditions))
        return f"IF {premise} THEN {self.conclusion} [covers {self.covers} row{'s' * (self.covers != 1)}]"
