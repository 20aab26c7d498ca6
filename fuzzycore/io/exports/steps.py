"""The inputs and steps of a `Formula`, and the steps that get a model's variables from its columns."""

from collections import defaultdict
from math import nan
from typing import Literal, NamedTuple

from fuzzycore.io.exports.membership import joined
from fuzzycore.model.formula import Expression
from fuzzycore.model.notation import Notation
from fuzzycore.model.variable import Variable

_HOUR = 3_600_000_000  # in microseconds
_DAY = 24 * _HOUR


class Input(NamedTuple):
    """One column, as the number that each language's own reader makes of its cell.

    A "category" is its position in `categories`, or -1 if it is not there. A "moment" is microseconds since
    1970-01-01 in UTC, or since midnight for a time of day.
    """

    name: str
    column: str
    kind: Literal["number", "category", "moment"]
    categories: tuple[str, ...]
    notation: Notation
    span: tuple[float, float] | None

    @property
    def is_written_plainly(self) -> bool:
        """Whether the training table had its numbers as a program writes them."""
        return not (self.notation.unit or self.notation.grouped or self.notation.decimal == ",")


class Step(NamedTuple):
    name: str
    expression: Expression
    note: str = ""


class Steps:
    """Collects the inputs and the named steps of a formula."""

    def __init__(self) -> None:
        self.inputs: dict[tuple, Input] = {}
        self.steps: list[Step] = []
        self._names: dict[Expression, str] = {}
        self._counts: dict[str, int] = defaultdict(int)

    def step(self, stem: str, expression: Expression, note: str = "", is_new: bool = False) -> str:
        """Add a step named `stem` plus a number, and return its name. An equal earlier step is reused, unless
        `is_new`.
        """
        if is_new or expression not in self._names:
            self._counts[stem] += 1
            self._names[expression] = name = f"{stem}{self._counts[stem]}"
            self.steps.append(Step(name, expression, note))
        return self._names[expression]

    def value(self, variable: Variable) -> str:
        """The name of the variable's value. A weekday or a month counts from 0 for Monday or January."""
        categories = () if variable.is_calendar else variable.categories
        about = (
            variable.column,
            "moment" if variable.is_calendar else "category" if categories else "number",
        )
        notation = variable.notation or Notation()
        new = Input(f"x{len(self.inputs) + 1}", *about, categories, notation, variable.span)  # type: ignore[arg-type]
        cell = self.inputs.setdefault((*about, categories), new).name
        if new.kind == "number" and notation.missing_numbers:
            is_code = joined("or", [("==", cell, code) for code in notation.missing_numbers])
            return self.step(
                "value", ("case", is_code, nan, cell), f"{variable.name}, unless it is a code for missing"
            )
        if not variable.is_calendar:
            return cell
        if variable.reading == "date":
            return self.step("value", ("/", cell, _DAY), f"{variable.name}, in days since 1970")
        day = self.step("day", _quotient(cell, _DAY), "whole days since 1970")
        if variable.reading == "hour":
            return self.step("value", ("/", ("-", cell, ("*", day, _DAY)), _HOUR), variable.name)
        if variable.reading == "weekday":
            return self.step("value", _remainder(("+", day, 3), 7), f"{variable.name}, from 0 for Monday")
        return self.step("value", self._month(day), f"{variable.name}, from 0 for January")

    def known(self, variable: Variable) -> str:
        """The variable's value as inference takes it, with an unseen level of an ordered variable as missing."""
        value = self.value(variable)
        if variable.reading != "ordered":
            return value
        return self.step("level", ("case", ("<", value, 0), nan, value), f"{variable.name}, if it is known")

    def _month(self, day: str) -> Expression:
        """Years start in March here, so that the leap day comes last. The calendar repeats in 400 years."""
        days = self.step("day", _remainder(("+", day, 719468), 146097), "days into the 400-year cycle")
        plain = ("-", ("+", days, _quotient(days, 36524)), _quotient(days, 1460), _quotient(days, 146096))
        year = self.step("year", _quotient(plain, 365), "years into that cycle")
        within = ("-", ("+", days, _quotient(year, 100)), ("*", year, 365), _quotient(year, 4))
        month = self.step("month", _quotient(("+", ("*", within, 5), 2), 153), "months since March")
        return ("case", ("<", month, 10), ("+", month, 2), ("-", month, 10))


def _quotient(number: Expression, divisor: int) -> Expression:
    return ("floor", ("/", number, divisor))


def _remainder(number: Expression, divisor: int) -> Expression:
    return ("-", number, ("*", _quotient(number, divisor), divisor))
