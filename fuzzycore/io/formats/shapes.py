"""Terms as people and other tools write them: FuzzyLite's shapes, which .fcl shares, and our own words."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from math import inf
from typing import cast

import numpy as np

from fuzzycore.errors import Inexpressible, InputError
from fuzzycore.io.formats.syntax import choice, expected, number, numbers, spelling
from fuzzycore.model.formula import BINARY, MAX_LENGTH, UNARY, Expression, parse_formula
from fuzzycore.model.rule import number_text
from fuzzycore.model.term import PARAMETERS, Shape, Term

FAR = 1e30  # a corner this far out is an open end, for formats that cannot write one
FUZZYLITE = {
    "Triangle": "triangle", "Trapezoid": "trapezoid", "Ramp": "ramp", "Rectangle": "rectangle",
    "Binary": "step", "Discrete": "points", "Gaussian": "gaussian", "GaussianProduct": "two gaussians",
    "Bell": "bell", "Sigmoid": "sigmoid", "SigmoidDifference": "sigmoid difference",
    "SigmoidProduct": "sigmoid product", "SShape": "s", "ZShape": "z", "PiShape": "pi", "Cosine": "cosine",
    "Concave": "concave", "Spike": "spike", "Constant": "constant", "Linear": "linear", "Function": "formula",
}  # fmt: skip
_FUZZYLITE_FUNCTIONS = {name: name for name in UNARY + BINARY} | {"abs": "fabs"}
_OWN = {shape: shape for shape in (*PARAMETERS, "rectangle") if shape not in ("linear", "formula")}


def make_term(name: str, shape: str, given: Sequence[float], height: float = 1.0) -> Term:
    """A term from our parameters, or from a ramp, a rectangle, a step or corners that lie at infinity."""
    given = tuple(given)
    if shape in ("ramp", "rectangle", "step"):
        if len(given) != 2:
            raise InputError(f"The term {name!r} ({shape}) needs 2 numbers, not {len(given)}.")
        low, high = min(given), max(given)
        if shape == "ramp":
            shape, given = "rising" if given[0] < given[1] else "falling", (low, high)
        elif shape == "rectangle":
            shape, given = "trapezoid", (low, low, high, high)
        else:
            ends = (given[0], inf) if given[1] > given[0] else (-inf, given[0])
            return make_term(name, "rectangle", ends, height)
    if shape == "sigmoid excess" and len(given) == 4 and never_negative(given):
        shape = "sigmoid difference"  # the same curve, and every format has it
    if (shape, len(given)) in (("triangle", 3), ("trapezoid", 4)):
        opens_left, opens_right = given[0] <= -FAR, given[-1] >= FAR
        if opens_left and opens_right:
            shape, given = "points", (0.0, 1.0)
        elif opens_left or opens_right:
            shape, given = ("falling", given[-2:]) if opens_left else ("rising", given[:2])
            if given[0] == given[1]:
                shape, given = "points", (given[0], float(opens_left), given[0], float(opens_right))
    return Term(name, cast(Shape, shape), given, height)


def never_negative(sigmoids: Sequence[float]) -> bool:
    """Whether the left of two sigmoids, each a centre and a slope, lies nowhere below the right one."""
    return sigmoids[1] == sigmoids[3] and sigmoids[1] * (sigmoids[2] - sigmoids[0]) >= 0


def unsigned_widths(shape: str, given: Sequence[float]) -> tuple[float, ...]:
    """Training by gradient, as in ANFIS, can turn a width negative. These curves are the same either way."""
    widths = {"gaussian": (1,), "two gaussians": (1, 3), "bell": (1,), "spike": (1,)}.get(shape, ())
    return tuple(abs(value) if at in widths else value for at, value in enumerate(given))


def straightened(term: Term) -> Term:
    """A term of points as the ramp, triangle or trapezoid that it is, if it is one."""
    if term.shape != "points":
        return term
    points = list(zip(term.parameters[::2], term.parameters[1::2], strict=True))
    for _ in range(2):  # drop the level stretch at each end
        while len(points) > 2 and points[-1][1] == points[-2][1]:
            del points[-1]
        points.reverse()
    values, degrees = zip(*points, strict=True)
    shapes = {(0, 1): "rising", (1, 0): "falling", (0, 1, 0): "triangle", (0, 1, 1, 0): "trapezoid"}
    if degrees not in shapes or (len(values) == 2 and values[0] == values[1]):
        return term
    return replace(term, shape=cast(Shape, shapes[degrees]), parameters=values)


def read_fuzzylite(name: str, text: str, inputs: Sequence[str]) -> Term:
    """A term such as "Triangle 0 1 2". One number more than the shape takes is its height."""
    kind, rest = [*text.split(None, 1), "", ""][:2]
    shape = choice("shape", kind, FUZZYLITE)
    if shape == "formula":
        return Term(name, "formula", formula=rest.replace("~", "-") or " ")
    given = numbers(rest)
    if shape == "linear":
        return linear_term(name, (*given, 0.0) if len(given) == len(inputs) else given, inputs)
    count = len(given) // 2 * 2 if shape == "points" else len(PARAMETERS.get(shape, "ab"))
    height = given[-1] if len(given) == count + 1 and shape != "constant" else None
    given = given if height is None else given[:-1]
    return make_term(
        name, shape, unsigned_widths(shape, _turned(shape, given)), 1.0 if height is None else height
    )


def write_fuzzylite(term: Term, inputs: Sequence[str], is_set: bool) -> str:
    if term.formula and "x" in term.reads and not is_set:
        # In a conclusion, FuzzyLite takes x for the rule's strength.
        raise Inexpressible("its formulas cannot use an input named 'x'.")
    if term.shape == "sigmoid excess":
        curves = "{0} * max(1 / (1 + exp({2} * ({1} - x))) - 1 / (1 + exp({4} * ({3} - x))), 0)"
        term = Term(term.name, "formula", formula=curves.format(term.height, *term.parameters))
    if term.formula:
        return f"Function {infix(parse_formula(term.formula), _FUZZYLITE_FUNCTIONS)}"
    given = linear_numbers(term, inputs) if term.shape == "linear" else _turned(term.shape, term.parameters)
    if term.shape in ("rising", "falling"):
        kind, given = "Ramp", given[:: 1 if term.shape == "rising" else -1]
    elif term.shape == "points" and any(a == b for a, b in pairwise(given[::2])):
        # FuzzyLite takes another degree than we do on a vertical edge between points.
        if given[::2] != given[:1] * 2 or {*given[1::2]} != {0, 1}:
            raise Inexpressible(f"it has no vertical edge between points, as in the term {term.name!r}.")
        kind, given = "Binary", (given[0], inf if given[-1] else -inf)
    else:
        kind = spelling("shape", term.shape, FUZZYLITE)
    return " ".join([kind, *map(number_text, (*given, *[term.height] * (term.height != 1)))])


def linear_term(name: str, given: Sequence[float], inputs: Collection[str]) -> Term:
    """From a slope for every input, and then the constant."""
    if len(given) != len(inputs) + 1:
        raise InputError(
            f"Expected {len(inputs) + 1} numbers in the linear term {name!r}, "
            f"one for each input and a constant, but found {len(given)}."
        )
    used = {variable: slope for variable, slope in zip(inputs, given, strict=False) if slope}
    return Term(name, "linear", (given[-1], *used.values()), inputs=tuple(used))


def linear_numbers(term: Term, inputs: Sequence[str]) -> tuple[float, ...]:
    slopes = dict.fromkeys(inputs, 0.0)
    for name, slope in zip(term.inputs, term.parameters[1:], strict=True):
        if name not in slopes:
            raise Inexpressible(f"it has no linear term in an output, as {term.name!r} is in {name!r}.")
        slopes[name] += slope
    return (*slopes.values(), term.parameters[0])


def read_own(name: str, text: str, variables: frozenset[str] = frozenset()) -> Term:
    """A term such as "triangle 0 1 2 height 0.8", with perhaps "lower" and a second one, or arithmetic."""
    words = re.fullmatch(r"([A-Za-z]+(?: [A-Za-z]+)?) ([-+.\d].*)", " ".join(text.split()))
    # A variable may share its name with a shape, and "z -1" is then arithmetic.
    if not words or (words[1] in variables and not re.search(r"[\d.] +,? *[-+]?[\d.]|,", words[2])):
        return arithmetic_term(name, text, variables)
    upper, _, lower = words[2].lower().partition(" lower ")
    given, _, height = upper.replace(",", " ").partition(" height ")
    term = make_term(name, choice("shape", words[1], _OWN), numbers(given), number(height or "1"))
    if " lower " in lower:
        raise expected("one lower bound", text)
    return replace(term, lower=read_own("", lower)) if lower else term


def _turned(shape: str, given: tuple[float, ...]) -> tuple[float, ...]:
    """FuzzyLite puts the right sigmoid's slope before its centre."""
    return (*given[:2], *given[:1:-1]) if shape in ("sigmoid difference", "sigmoid product") else given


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

    line = _line(
        parse_formula(_odd_names(variables).sub(stand_in, text) if len(text) <= MAX_LENGTH else text)
    )
    if line is None:
        return Term(name, "formula", formula=text.strip())
    constant = line.pop("", 0.0)
    names = {plain: variable for variable, plain in stand_ins.items()}
    inputs = tuple(names.get(variable, variable) for variable in line)
    return Term(name, "linear" if line else "constant", (constant, *line.values()), inputs=inputs)


@lru_cache(maxsize=4)
def _odd_names(variables: frozenset[str]) -> re.Pattern[str]:
    """Finds the names that are no identifiers, such as "air flow", with any quotes around them."""
    names = sorted((each for each in variables if not each.isidentifier()), key=len, reverse=True)
    return re.compile(f'("?)({"|".join(map(re.escape, names)) or "(?!)"})\\1')


def _line(part: Expression) -> dict[str, float] | None:
    """The slope for each name, and the constant under "", if the expression is linear."""
    if not isinstance(part, tuple):
        return {part: 1.0} if isinstance(part, str) else {"": part}
    if part[0] not in "+-*/" or (left := _line(part[1])) is None or (right := _line(part[2])) is None:
        return None
    if part[0] in "+-":
        sign = 1 if part[0] == "+" else -1
        return {name: left.get(name, 0.0) + sign * right.get(name, 0.0) for name in left | right}
    if part[0] == "*" and set(left) == {""}:
        left, right = right, left
    if set(right) != {""} or (part[0] == "/" and not right[""]):
        return None
    return {name: slope * right[""] if part[0] == "*" else slope / right[""] for name, slope in left.items()}
