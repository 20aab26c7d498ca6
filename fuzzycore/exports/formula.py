"""A model's arithmetic as a list of named steps, which the code exports print and the report's page runs.

A new kind of model is added here alone. An expression is a number, the name of an input or an earlier
step, or a tuple of an operator and its operands:

    + - * /  and  or        two or more operands, from left to right
    <  <=  ==               two operands; false if either is a gap
    gap                     whether the operand is a gap
    floor  exp              a gap stays a gap
    case                    test, value, test, value, ..., then the value if no test holds

A new operator needs a spelling in each `Syntax`, and one in the report's formula.js.
"""

from collections import defaultdict
from math import inf
from typing import Literal, NamedTuple

from fuzzycore.model.model import Model
from fuzzycore.model.rule import Condition
from fuzzycore.model.variable import CALENDAR_NAMES, Variable

Expression = float | str | tuple
_HOUR = 3_600_000_000  # in microseconds
_DAY = 24 * _HOUR


class Input(NamedTuple):
    """A column as a number, which each language reads in its own way.

    A "category" is its position in `categories`, or -1 if it is not there. A "moment" is microseconds
    since 1970-01-01 in UTC, or since midnight for a time of day.
    """

    name: str
    column: str
    kind: Literal["number", "category", "moment"]
    categories: tuple[str, ...]


class Step(NamedTuple):
    name: str
    expression: Expression
    note: str = ""


class Formula(NamedTuple):
    inputs: list[Input]
    steps: list[Step]
    values: list[str]  # for each of the model's variables, before gaps are filled
    firing: list[str]  # for each rule
    amounts: list[Expression]  # what each rule adds
    scores: list[str]  # for each class, or the prediction alone


def formula(model: Model) -> Formula:
    made = _Builder()
    values = {variable.name: made.value(variable) for variable in model.variables}
    firing, amounts, by_label = [], list[Expression](), defaultdict(list)
    for number, rule in enumerate(model.rules, 1):
        degrees = [made.degree(condition, values[condition.variable.name]) for condition in rule.conditions]
        firing.append(made.step("rule", joined("*", degrees, 1), f"{number}. THEN {rule.conclusion}", True))
        amounts.append(("*", rule.weight, firing[-1]))
        by_label[rule.label].append(amounts[-1])
    scores = [
        made.step("score", joined("+", [start, *by_label[label]]), _score_note(model, label), True)
        for label, start in zip(model.classes or [None], model.default, strict=True)
    ]
    return Formula(list(made.inputs.values()), made.steps, list(values.values()), firing, amounts, scores)


def joined(operator: str, operands: list, empty: float = 0) -> Expression:
    return (operator, *operands) if len(operands) > 1 else next(iter(operands), empty)


def names_in(expression: Expression) -> set[str]:
    if isinstance(expression, tuple):
        return set().union(*map(names_in, expression[1:]))
    return {expression} if isinstance(expression, str) else set()


def _score_note(model: Model, label: object) -> str:
    return f"{model.target} is {label}" if model.classes else model.target


class _Builder:
    def __init__(self) -> None:
        self.inputs: dict[tuple, Input] = {}
        self.steps: list[Step] = []
        self._names: dict[Expression, str] = {}
        self._counts: dict[str, int] = defaultdict(int)

    def step(self, stem: str, expression: Expression, note: str = "", is_own: bool = False) -> str:
        """The name of a step with this expression: an earlier one, unless it must be its own."""
        if is_own or expression not in self._names:
            self._counts[stem] += 1
            self._names[expression] = name = f"{stem}{self._counts[stem]}"
            self.steps.append(Step(name, expression, note))
        return self._names[expression]

    def value(self, variable: Variable) -> str:
        """The variable's number. A weekday or a month counts from 0 for Monday or January."""
        categories = () if variable.is_calendar else variable.categories
        about = (
            variable.column,
            "moment" if variable.is_calendar else "category" if categories else "number",
        )
        new = Input(f"x{len(self.inputs) + 1}", *about, categories)  # type: ignore[arg-type]
        cell = self.inputs.setdefault(new[1:], new).name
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

    def degree(self, condition: Condition, value: str) -> str:
        variable = condition.variable
        degree: Expression = 0
        if variable.is_category and condition.members:
            names = CALENDAR_NAMES.get(variable.reading, variable.categories)
            tests = [("==", value, names.index(variable.categories[at])) for at in condition.members]
            degree = ("case", joined("or", tests), 1, 0)
        elif condition.members:
            filled = ("case", _is_gap(variable, value), variable.fill, value)
            name = self.step("filled", filled, f"{variable.name}, with its usual value for a gap")
            degree = _trapezoid(name, *condition.corners)
        if condition.missing:
            degree = ("case", _is_gap(variable, value), 1, degree)
        return self.step("degree", ("-", 1, degree) if condition.negated else degree, condition.words)

    def _month(self, day: str) -> Expression:
        """Years start in March here, so that the leap day comes last. The calendar repeats in 400 years."""
        days = self.step("day", _remainder(("+", day, 719468), 146097), "days into the 400-year cycle")
        plain = ("-", ("+", days, _quotient(days, 36524)), _quotient(days, 1460), _quotient(days, 146096))
        year = self.step("year", _quotient(plain, 365), "years into that cycle")
        within = ("-", ("+", days, _quotient(year, 100)), ("*", year, 365), _quotient(year, 4))
        month = self.step("month", _quotient(("+", ("*", within, 5), 2), 153), "months since March")
        return ("case", ("<", month, 10), ("+", month, 2), ("-", month, 10))


def _is_gap(variable: Variable, value: str) -> Expression:
    """An unknown level has no place in an order, so it is a gap too."""
    return ("or", ("gap", value), ("<", value, 0)) if variable.reading == "ordered" else ("gap", value)


def _trapezoid(x: str, start: float, full: float, fading: float, end: float) -> Expression:
    rising = (("<=", x, start), 0, ("<", x, full), ("/", ("-", x, start), ("-", full, start)))
    falling = (("<=", end, x), 0, ("<", fading, x), ("/", ("-", end, x), ("-", end, fading)))
    branches = rising * (start > -inf) + falling * (end < inf)
    return ("case", *branches, 1) if branches else 1


def _quotient(number: Expression, divisor: int) -> Expression:
    return ("floor", ("/", number, divisor))


def _remainder(number: Expression, divisor: int) -> Expression:
    return ("-", number, ("*", _quotient(number, divisor), divisor))
