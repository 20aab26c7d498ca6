"""What the code exports share: printing a formula, and the spellings that a category goes by."""

import string
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from fuzzycore.exports.formula import Expression, Input
from fuzzycore.model.model import Model
from fuzzycore.quoting import printable
from fuzzycore.tables.categories import category_key

_ARITHMETIC = {operator: operator for operator in ("+", "-", "*", "/", "<", "<=", "==")}
_ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)


@dataclass(frozen=True)
class Syntax:
    """How one language spells the operators of a formula."""

    infix: Mapping[str, str]  # where it differs from ordinary arithmetic
    calls: Mapping[str, str]  # format strings
    case: Callable[[list[tuple[str, str]], str], str]  # from tests with their values, and the last value
    number: Callable[[float], str] = repr

    def text(self, expression: Expression, is_operand: bool = False) -> str:
        if isinstance(expression, str):
            return expression
        if not isinstance(expression, tuple):
            text = self.number(float(expression) + 0.0)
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


def model_lines(model: Model) -> list[str]:
    """The model's text, for a comment. No name in it can start a new line."""
    return str(printable(model)).split("\n")


def loose_spellings(cell: Input) -> dict[str, int]:
    """Other spellings of the categories, for languages that can only trim text and lower ASCII letters."""
    found: dict[str, int] = {}
    for code, name in enumerate(cell.categories):
        key = category_key(name)
        forms = [name, name.upper(), name.lower(), name.title(), name.capitalize(), key, key + "."]
        forms += [key + ".0", "true", "false"]
        for form in forms:
            if category_key(form) == key:
                found.setdefault(form.translate(_ASCII_LOWER), code)
    return found
