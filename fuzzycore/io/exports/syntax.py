"""Print an expression in a programming language. All code exports share this."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from math import isinf, isnan

from fuzzycore.io.exports.formula import REDUCTIONS
from fuzzycore.model.formula import Expression
from fuzzycore.model.model import Model
from fuzzycore.quoting import printable

_ARITHMETIC = {operator: operator for operator in ("+", "-", "*", "/", "<", "<=", "==")}


@dataclass(frozen=True)
class Syntax:
    """How one language spells the operators of a formula."""

    infix: Mapping[str, str]  # the operators that are not spelled as in ordinary arithmetic
    calls: Mapping[str, str]  # a format string for each function
    # makes a choice from (test, value) pairs and a last value
    case: Callable[[list[tuple[str, str]], str], str]
    missing: str
    infinity: str
    number: Callable[[float], str] = repr

    def text(self, expression: Expression, is_operand: bool = False) -> str:
        if isinstance(expression, str):
            return expression
        if not isinstance(expression, tuple):
            if isnan(expression):
                return self.missing
            text = (
                "-" * (expression < 0) + self.infinity
                if isinf(expression)
                else self.number(float(expression) + 0.0)
            )
            return f"({text})" if is_operand and expression < 0 else text
        operator, *operands = expression
        if operator in self.calls:
            return self.calls[operator].format(*map(self.text, operands))
        if operator == "case":
            parts = [self.text(each, isinstance(each, tuple) and each[0] == "case") for each in operands]
            text = self.case(list(zip(parts[:-1:2], parts[1::2], strict=True)), parts[-1])
        else:
            mark = {**_ARITHMETIC, **self.infix}[operator]
            text = f" {mark} ".join(self.text(each, is_operand=True) for each in operands)
        return f"({text})" if is_operand else text


def reduction(expression: Expression) -> tuple[str, str, Expression] | None:
    """If this is a loop over a table: its operator, the table and the expression for each row."""
    if isinstance(expression, tuple) and expression[0] in REDUCTIONS:
        return expression[0], expression[1][1], expression[2]
    return None


def model_lines(model: Model) -> list[str]:
    """The model's text, for a comment. No name in it can start a new line."""
    return str(printable(model)).split("\n")


def bounds_meaning(coverage: float | None) -> str:
    if coverage is None:
        return "the least and the greatest value of each score"
    return f"the ends of an interval that holds {coverage:g} of outcomes"
