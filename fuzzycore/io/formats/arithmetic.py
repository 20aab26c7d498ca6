"""Make a term from arithmetic, and write a formula for another tool."""

import re
from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from fuzzycore.errors import Inexpressible
from fuzzycore.model.formula import MAX_LENGTH, Expression, parse_formula
from fuzzycore.model.term import Term


def infix(part: Expression, functions: Mapping[str, str]) -> str:
    """The expression with every operation in brackets. `functions` has the tool's name for each that it knows."""
    if not isinstance(part, tuple):
        return part if isinstance(part, str) else np.format_float_positional(part, trim="-")
    function, *arguments = part[0], *(infix(each, functions) for each in part[1:])
    if function in functions:
        return f"{functions[function]}({', '.join(arguments)})"
    if function == "sqrt":
        function, arguments = "pow", [*arguments, "0.5"]
    if function not in ("+", "-", "*", "/", "pow"):
        raise Inexpressible(f"it has no function {function!r}.")
    return f"({f' {function} '.replace('pow', '^').join(arguments)})"


def arithmetic_term(name: str, text: str, variables: frozenset[str] = frozenset()) -> Term:
    """A constant or linear term where the arithmetic is one, and otherwise a formula."""
    stand_ins: dict[str, str] = {}

    def stand_in(found: re.Match[str]) -> str:
        return stand_ins.setdefault(found[2], f"_{len(stand_ins)}_")

    line = _linear_coefficients(
        parse_formula(
            _names_with_spaces_or_signs(variables).sub(stand_in, text) if len(text) <= MAX_LENGTH else text
        )
    )
    if line is None:
        return Term(name, "formula", formula=text.strip())
    constant = line.pop("", 0.0)
    names = {plain: variable for variable, plain in stand_ins.items()}
    inputs = tuple(names.get(variable, variable) for variable in line)
    return Term(name, "linear" if line else "constant", (constant, *line.values()), inputs=inputs)


@lru_cache(maxsize=4)
def _names_with_spaces_or_signs(variables: frozenset[str]) -> re.Pattern[str]:
    """Finds the names that are no identifiers, such as "air flow", with any quotes around them."""
    names = sorted((each for each in variables if not each.isidentifier()), key=len, reverse=True)
    return re.compile(f'("?)({"|".join(map(re.escape, names)) or "(?!)"})\\1')


def _linear_coefficients(part: Expression) -> dict[str, float] | None:
    """The slope for each name, and the constant under "", if the expression is linear."""
    if not isinstance(part, tuple):
        return {part: 1.0} if isinstance(part, str) else {"": part}
    if (
        part[0] not in "+-*/"
        or (left := _linear_coefficients(part[1])) is None
        or (right := _linear_coefficients(part[2])) is None
    ):
        return None
    if part[0] in "+-":
        sign = 1 if part[0] == "+" else -1
        return {name: left.get(name, 0.0) + sign * right.get(name, 0.0) for name in left | right}
    if part[0] == "*" and set(left) == {""}:
        left, right = right, left
    if set(right) != {""} or (part[0] == "/" and not right[""]):
        return None
    return {name: slope * right[""] if part[0] == "*" else slope / right[""] for name, slope in left.items()}
