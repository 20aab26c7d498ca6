"""Turn the functions that inference runs into expressions, by calling them on a symbol in place of an array."""

from math import inf
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from fuzzycore.model.formula import Expression

_OPERATORS = {
    "add": "+", "subtract": "-", "multiply": "*", "divide": "/", "power": "pow", "absolute": "abs",
    "less": "<", "less_equal": "<=", "equal": "==", "sqrt": "sqrt", "cos": "cos",
}  # fmt: skip
_LARGEST_EXPONENT = 700.0  # exp overflows soon above this


class Symbol(NDArrayOperatorsMixin):
    """Stands for an array of values. Arithmetic and `np.where` on it give the symbol of their `expression`.

    Databases raise an error where NumPy gives infinity, so `exp` and `log` get a guard.
    """

    def __init__(self, expression: Expression) -> None:
        self.expression = expression

    def __getitem__(self, rows: slice) -> "Symbol":
        return Symbol(self.expression)

    def __setitem__(self, rows: slice, value: "Symbol") -> None:
        self.expression = value.expression

    def __bool__(self) -> bool:
        raise TypeError("A choice that depends on a symbol must be made with `where`.")

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *operands: Any, **options: Any) -> "Symbol":
        name, (first, *others) = ufunc.__name__, map(_expression, operands)
        match name:
            case "negative":
                return Symbol(("-", 0, first))
            case "greater" | "greater_equal":
                return Symbol((_OPERATORS[name.replace("greater", "less")], *others, first))
            case "exp":
                return Symbol(("exp", ("min", first, _LARGEST_EXPONENT)))
            case "log":
                return Symbol(("case", ("<=", first, 0), -inf, ("log", first)))
        return Symbol((_OPERATORS[name], first, *others))

    def __array_function__(self, function: Any, types: Any, arguments: tuple, options: dict) -> "Symbol":
        if function is not np.where:
            return NotImplemented
        test, chosen, otherwise = map(_expression, arguments)
        # A minimum or a maximum names its operands once, which keeps nested norms from doubling in length.
        if test == ("<", chosen, otherwise):
            return Symbol(("min", chosen, otherwise))
        if test == ("<", otherwise, chosen):
            return Symbol(("max", chosen, otherwise))
        if isinstance(otherwise, tuple) and otherwise[0] == "case":
            return Symbol(("case", test, chosen, *otherwise[1:]))
        return Symbol(("case", test, chosen, otherwise))


def _expression(operand: Symbol | float) -> Expression:
    return operand.expression if isinstance(operand, Symbol) else float(operand)
