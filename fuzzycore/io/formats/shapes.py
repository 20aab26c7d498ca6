"""Make terms from the ways in which people and other tools write membership functions."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from math import inf
from typing import cast

from fuzzycore.errors import Inexpressible, InputError
from fuzzycore.io.formats.arithmetic import arithmetic_term
from fuzzycore.io.formats.syntax import choice, expected, number, numbers
from fuzzycore.model.term import PARAMETERS, Shape, Term

FAR = 1e30  # Formats that cannot write infinity put the open end of a term this far out.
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
    """A term given by points as a ramp, a triangle or a trapezoid, if it is one. Otherwise the term as it is."""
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


def linear_term(name: str, given: Sequence[float], inputs: Collection[str]) -> Term:
    """A linear term from a slope for every input and then the constant, as other tools list them."""
    if len(given) != len(inputs) + 1:
        raise InputError(
            f"Expected {len(inputs) + 1} numbers in the linear term {name!r}, "
            f"one for each input and a constant, but found {len(given)}."
        )
    used = {variable: slope for variable, slope in zip(inputs, given, strict=False) if slope}
    return Term(name, "linear", (given[-1], *used.values()), inputs=tuple(used))


def linear_numbers(term: Term, inputs: Sequence[str]) -> tuple[float, ...]:
    """The numbers that `linear_term` takes."""
    slopes = dict.fromkeys(inputs, 0.0)
    for name, slope in zip(term.inputs, term.parameters[1:], strict=True):
        if name not in slopes:
            raise Inexpressible(f"it has no linear term in an output, as {term.name!r} is in {name!r}.")
        slopes[name] += slope
    return (*slopes.values(), term.parameters[0])


def parse_term(name: str, text: str, variables: frozenset[str] = frozenset()) -> Term:
    """A term from our own text: arithmetic, or a shape such as "triangle 0 1 2 height 0.8".

    For a type-2 term, "lower" and a second shape follow. `variables` are the names that arithmetic may use.
    """
    words = re.fullmatch(r"([A-Za-z]+(?: [A-Za-z]+)?) ([-+.\d].*)", " ".join(text.split()))
    # A variable may share its name with a shape, and "z -1" is then arithmetic.
    if not words or (words[1] in variables and not re.search(r"[\d.] +,? *[-+]?[\d.]|,", words[2])):
        return arithmetic_term(name, text, variables)
    upper, _, lower = words[2].lower().partition(" lower ")
    given, _, height = upper.replace(",", " ").partition(" height ")
    term = make_term(name, choice("shape", words[1], _OWN), numbers(given), number(height or "1"))
    if " lower " in lower:
        raise expected("one lower bound", text)
    return replace(term, lower=parse_term("", lower)) if lower else term
