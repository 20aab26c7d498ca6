"""Parse the arithmetic of a formula term, such as sin(x) / x. It is never run as Python."""

import ast
import warnings
from functools import lru_cache
from math import isfinite

from fuzzycore.errors import InputError, unknown

MAX_LENGTH = 2000
_MAX_DEPTH = 100

# A number, a name, or a function followed by its arguments.
Expression = float | str | tuple

UNARY = (
    *("abs", "sqrt", "exp", "log", "log10", "floor", "ceil"),
    *("sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh"),
)
BINARY = ("pow", "atan2", "min", "max")
_OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "pow"}


@lru_cache(maxsize=256)
def parse_formula(text: str) -> Expression:
    """The formula as an `Expression`. Anything but numbers, names, arithmetic and known functions is refused."""
    if len(text) > MAX_LENGTH:
        raise InputError(f"A formula has {len(text)} characters, and the limit is {MAX_LENGTH}.")
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text.strip().replace("^", "**"), mode="eval")
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise InputError(f"Expected arithmetic such as 2 * sin(x), not {text[:60]!r}.") from None
    return _expression(tree.body, 0)


def formula_names(text: str) -> tuple[str, ...]:
    """The variables that a formula uses, in order of first use."""

    def names(part: Expression) -> list[str]:
        if isinstance(part, tuple):
            return [name for argument in part[1:] for name in names(argument)]
        return [part] if isinstance(part, str) else []

    return tuple(dict.fromkeys(names(parse_formula(text))))


def _expression(node: ast.expr, depth: int) -> Expression:
    if depth > _MAX_DEPTH:
        raise InputError(f"A formula is nested more than {_MAX_DEPTH} deep.")
    match node:
        case ast.Constant(int() | float() as value) if abs(value) < 1e308 and isfinite(value):
            return float(value)
        case ast.Name(name):
            return name
        case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, operand):
            return ("-" if isinstance(sign, ast.USub) else "+", 0.0, _expression(operand, depth + 1))
        case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
            return (_OPERATORS[type(operator)], _expression(left, depth + 1), _expression(right, depth + 1))
        case ast.Call(ast.Name(name), arguments, []):
            name = "abs" if name == "fabs" else name
            if name not in UNARY + BINARY:
                raise unknown("function", name, UNARY + BINARY)
            if len(arguments) != 1 + (name in BINARY):
                raise InputError(f"{name} takes {'two arguments' if name in BINARY else 'one argument'}.")
            return (name, *(_expression(argument, depth + 1) for argument in arguments))
    raise InputError(f"A formula holds numbers, names, + - * / ^ and functions, not {type(node).__name__}.")
