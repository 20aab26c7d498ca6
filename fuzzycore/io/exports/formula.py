"""A model's inference as a list of named expressions, which the code exports print and the report's page runs.

It is translated from the model's own program, step for step. An expression is a number, the name of an input
or of an earlier step, or a tuple of an operator and its operands:

    + - * /  and  or        two or more operands, from left to right
    <  <=  ==               two operands; false if either is missing
    is_missing              whether the operand is a missing value
    floor exp min max ...   the functions of FUNCTIONS
    case                    test, value, test, value, ..., then the value if no test holds
    sum  least  greatest    only as a whole step: ("table", name), then an expression to take over its rows
    sample                  in that expression, a column of the table

A new operator needs a spelling in each `Syntax`, in the ONNX export and in the report's formula.js.
"""

from collections.abc import Iterable, Sequence
from math import inf, nan
from typing import NamedTuple

import numpy as np

from fuzzycore.errors import Inexpressible
from fuzzycore.io.exports import membership
from fuzzycore.io.exports.defuzzification import Table, defuzzified
from fuzzycore.io.exports.membership import joined
from fuzzycore.io.exports.outcomes import interval_steps, survival_steps
from fuzzycore.io.exports.steps import Input, Step, Steps
from fuzzycore.model import program as p
from fuzzycore.model.formula import Expression
from fuzzycore.model.model import Model
from fuzzycore.model.steps.expert import FUNCTIONS
from fuzzycore.model.steps.norms import NORMS
from fuzzycore.model.uncompiled import numpy_first
from fuzzycore.model.variable import CALENDAR_NAMES

# For each loop over a table: the operator that takes in one more row, and the value to start from.
REDUCTIONS = {"sum": ("+", 0.0), "least": ("min", inf), "greatest": ("max", -inf)}
_TERMS = (p.TRAPEZOID, p.GAUSSIAN, p.CURVE, p.POINTS)


class Formula(NamedTuple):
    """The steps of a model's inference, and the names of the steps that hold its results."""

    inputs: list[Input]
    steps: list[Step]
    tables: dict[str, Table]
    values: list[str]  # each variable's value, before missing values are filled in
    firing: list[str]  # each rule's firing strength
    amounts: list[Expression]  # what each rule adds, or its strength
    scores: list[str]  # for each class or output, or the prediction alone
    bounds: list[str]  # each score's lower and upper end: of a prediction interval, or else by type-2 terms
    survival: dict[str, str]  # at each time that was asked for, by the name of its column

    @property
    def results(self) -> list[str]:
        return [*self.scores, *self.bounds, *self.survival.values()]

    def inputs_of(self, names: Iterable[str]) -> list[Input]:
        """The inputs that these named steps depend on."""
        used = set().union(*(names_in(step.expression) for step in self.needed(names)))
        return [cell for cell in self.inputs if cell.name in used]

    def needed(self, names: Iterable[str]) -> list[Step]:
        """The steps that these named steps depend on, with themselves, in order."""
        wanted, found = set(names), []
        for step in reversed(self.steps):
            if step.name in wanted:
                wanted |= names_in(step.expression)
                found.append(step)
        return found[::-1]


@numpy_first()
def formula(model: Model, interval: float | None = None, times: Sequence[float] | None = None) -> Formula:
    """With a coverage as `interval`, or with `times`, it also has the prediction interval, or survival."""
    for output in model.outputs:
        if output.holds:
            raise Inexpressible(f"it keeps no state, so it cannot hold {output.name!r} at its last value.")
    made, plan = _Translation(model), model.plan
    firing, scores = ([made.names[at] for at in registers] for registers in (plan.rules, plan.outputs))
    scores = (
        [made.step("prediction", ("exp", scores[0]), model.predicted[0])] if model.link == "log" else scores
    )
    amounts: list[Expression] = [
        ("*", rule.weight, name) for rule, name in zip(model.rules, firing, strict=True)
    ]
    bounds = [made.names[at] for at in plan.bounds[: 2 * len(scores)] if model.is_type2 and not model.classes]
    values = [made.value(variable) for variable in model.variables]
    if interval is not None:
        spread = model.intervals and model.intervals.spread
        factors: list[Expression] = (
            [("exp", made.translate(spread)[spread.plan.outputs[0]])] if spread else []
        )
        bounds = interval_steps(made, model, scores[0], factors, interval)
    survival = {} if times is None else survival_steps(made, model, scores[0], times)
    return Formula(
        list(made.inputs.values()),
        made.steps,
        made.tables,
        values,
        firing,
        amounts,
        scores,
        bounds,
        survival,
    )


def has_formula_terms(model: Model) -> bool:
    """Whether any term is a formula that has to be worked out for each row."""
    said = [term for output in model.outputs if not output.is_sampled for term in model.concluded(output)]
    tested = [term for rule in model.rules for condition in rule.conditions for term in condition.terms]
    return any(term.formula for term in said + tested)


def names_in(expression: Expression) -> set[str]:
    if isinstance(expression, tuple):
        return set().union(*map(names_in, expression[1:]))
    return {expression} if isinstance(expression, str) else set()


def operators_in(expression: Expression) -> set[str]:
    if isinstance(expression, tuple):
        return {expression[0]}.union(*map(operators_in, expression[1:]))
    return set()


class _Translation(Steps):
    """Translates a model's program into expressions. `names` has the name of the step for each register."""

    def __init__(self, model: Model) -> None:
        super().__init__()
        self.tables, self._filled = dict[str, Table](), set[str]()
        self.translate(model)

    def translate(self, model: Model) -> list[str]:
        """Add a model's steps, and return `names`. A further model shares the inputs of those before it."""
        self.model, self.program = model, model.plan.program
        self.names = [self.known(variable) for variable in model.variables]
        self._divides_by_zero = has_formula_terms(model)
        titles = self._titles()
        for operation, variant, first, count, at in self.program.steps.tolist():
            registers = self.program.operands[first : first + count].tolist()
            stem, note = titles.get(len(self.names), ("part", ""))
            expression = self._expression(operation, variant, registers, self.program.numbers[at:])
            source = self.names[registers[0]] if registers else ""
            if operation in _TERMS and source not in self._filled:
                expression = ("case", ("is_missing", source), 0, expression)
            self.names.append(self.step(stem, expression, note, is_new=True))
            if operation == p.FILL:
                self._filled.add(self.names[-1])
        return self.names

    def _titles(self) -> dict[int, tuple[str, str]]:
        """For the registers that a reader will look for: the start of the step's name, and a comment on it."""
        model, plan, titles = self.model, self.model.plan, {}
        terms = {
            place.start: key
            for key, place in plan.places.items()
            if isinstance(key, tuple) and key[0] in ("term", "lower")
        }
        for register, (operation, _, first, _, at) in enumerate(self.program.steps.tolist(), len(self.names)):
            if operation in _TERMS:
                bound, variable, *words = terms[at]
                note = f"{variable} is {' to '.join(dict.fromkeys([words[0], words[-1]]))}"
                titles[register] = "degree", note + ", at its lower bound" * (bound == "lower")
            elif operation == p.FILL and (source := self.program.operands[first]) < len(model.variables):
                titles[register] = "filled", f"{model.variables[source].name}, with a missing value filled in"
        for number, rule in reversed(list(enumerate(model.rules))):
            titles[plan.rules[number]] = "rule", f"{number + 1}. {rule.words}"
        notes = [f"{model.target} is {label}" for label in model.classes] or model.targets
        return titles | {
            register: ("score", note) for register, note in zip(plan.outputs, notes, strict=True)
        }

    def _expression(self, operation: int, variant: int, registers: list[int], rest: np.ndarray) -> Expression:
        parts = [self.names[at] for at in registers]
        numbers = rest[: max(4, len(parts) + 1, 2 * variant)].tolist()
        x, last = (parts[0], parts[-1]) if parts else ("", "")
        match operation:
            case p.ADD:
                terms = [
                    name if by == 1 else ("*", by, name) for by, name in zip(numbers[1:], parts, strict=False)
                ]
                return joined("+", numbers[:1] * bool(numbers[0]) + terms)
            case p.MULTIPLY:
                return joined("*", parts)
            case p.FILL | p.WHERE_MISSING:
                return ("case", ("is_missing", x), numbers[0], last)
            case p.CATEGORIES:
                variable = self.model.variables[registers[0]]
                names = CALENDAR_NAMES.get(variable.reading, variable.categories)
                return ("case", ("==", x, names.index(variable.categories[int(numbers[0])])), 1, 0)
            case p.TRAPEZOID:
                return membership.trapezoid(x, *numbers[:4])
            case p.GAUSSIAN:
                return membership.gaussian(x, *numbers[:2])
            case p.CURVE:
                return membership.curve(variant, x, numbers)
            case p.POINTS:
                return membership.points(x, numbers[: 2 * variant])
            case p.INVERSE:
                return membership.inverse(variant, x, *numbers[:2])
            case p.HEDGE:
                return membership.hedge(variant, x, numbers[0])
            case p.JOIN:
                return membership.folded(NORMS[variant], parts, self._named)
            case p.CUT_OFF:
                return ("case", ("<", x, numbers[0]), 0, x)
            case p.CLIP:
                return ("case", ("<", x, numbers[0]), numbers[0], ("<", numbers[1], x), numbers[1], x)
            case p.DIVIDE:
                return (
                    "case",
                    ("==", last, 0),
                    ("*", x, inf) if self._divides_by_zero else nan,
                    ("/", x, last),
                )
            case p.DOT:
                return ("+", x, *map(_weighted_value, parts[1::2], parts[2::2]))
            case p.REDUCE:
                return self._reduced(list(zip(parts[::3], parts[1::3], parts[2::3], strict=True)), numbers[0])
            case p.DEFUZZIFY:
                return defuzzified(self, self.tables, variant, parts, rest, self.program.samples)
        return (FUNCTIONS[variant], *parts)

    def _named(self, expression: Expression) -> Expression:
        return self.step("part", expression) if isinstance(expression, tuple) else expression

    def _reduced(self, rules: list[tuple[str, str, str]], side: float) -> Expression:
        """Type reduction without a loop: the best weighted average over every possible switch point."""
        averages: list[Expression] = []
        for _, _, split in rules:
            strengths = [
                self._named(("case", ("<", value, split) if side > 0 else ("<", split, value), lower, upper))
                for lower, upper, value in rules
            ]
            total = self._named(
                joined(
                    "+", [_weighted_value(each, rule[2]) for each, rule in zip(strengths, rules, strict=True)]
                )
            )
            weight = self._named(joined("+", strengths))
            averages.append(self._named(("case", ("<", 0, weight), ("/", total, weight), -side * inf)))
        best = self._named(membership.folded("maximum" if side > 0 else "minimum", averages, self._named))
        return ("case", ("==", best, -side * inf), nan, best)


def _weighted_value(strength: Expression, value: str) -> Expression:
    return ("case", ("<", 0, strength), ("*", strength, value), 0)
