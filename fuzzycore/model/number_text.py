"""Write a model's numbers as text: plain numbers, a variable's values, and the parameters of membership functions."""

from collections.abc import Callable, Sequence
from decimal import Decimal
from math import exp, floor, inf

import numpy as np

from fuzzycore.model.term import CRISP, PARAMETERS, STRAIGHT, Term
from fuzzycore.model.variable import Variable


def number_text(value: float, sign: bool = False) -> str:
    """The shortest digits that read back as exactly this number."""
    write = (
        np.format_float_positional if value == 0 or 1e-6 <= abs(value) < 1e15 else np.format_float_scientific
    )
    return write(value + 0.0, trim="-", sign=sign)


def significant(value: float, digits: int) -> float:
    """The number rounded to this many significant digits."""
    return float(f"{value:.{digits}g}")


def short_text(value: float, digits: int = 6, sign: bool = False) -> str:
    """The number rounded to this many significant digits, and written out: 33240, and not 3.324e+04."""
    return number_text(significant(value, digits), sign)


def factor_text(score: float) -> str:
    """The factor exp(score) of a model with a log link, rounded to drop the noise that taking its log left."""
    return short_text(exp(score), 13)


def value_text(variable: Variable, value: float) -> str:
    """A value of the variable as its column would show it: a number, a level, a date or a time of day."""
    if variable.reading == "ordered":
        level = min(max(floor(value), 0), len(variable.categories) - 1)
        rest, name = round(value - level, 12), variable.categories[level]
        return f"{number_text(rest)} past {name}" if rest else name
    if variable.reading not in ("date", "hour"):
        return number_text(value)
    microseconds = round(
        Decimal(str(float(value))) * 3_600_000_000 * (24 if variable.reading == "date" else 1)
    )
    day, clock = str(np.datetime64(microseconds, "us")).split("T")
    clock = clock.rstrip("0").removesuffix(".").removesuffix(":00")
    if variable.reading == "hour":
        return "24:00" if value == 24 else clock
    return day if clock == "00:00" else f"{day} {clock}"


def crisp_text(term: Term) -> str:
    """The arithmetic of a constant, linear or formula term."""
    if term.formula:
        return term.formula
    constant, *slopes = term.parameters
    parts = (
        f" {'-' if slope < 0 else '+'} {number_text(abs(slope))} * {name}"
        for slope, name in zip(slopes, term.inputs, strict=True)
    )
    return number_text(constant) + "".join(parts)


def degrees_text(
    terms: Sequence[Term], show: Callable[[float], str] = number_text, negated: bool = False
) -> str:
    """The membership function of one term, or of a run of straight ones, which may be `negated`.

    `show` writes a value of their variable.
    """
    term = terms[0]
    top, bottom = ("0", "1") if negated else (number_text(term.height), "0")
    if term.shape in STRAIGHT:
        corners = term.corners[:2] + terms[-1].corners[2:]
        start, full, fading, end = (None if abs(corner) == inf else show(corner) for corner in corners)
        before, after = "below" if start == full else "up to", "above" if fading == end else "from"
        if start is None:
            text = f"{top} up to {fading}, {bottom} {after} {end}" if end else f"{top} everywhere"
        elif end is None:
            text = f"{bottom} {before} {start}, {top} from {full}"
        else:
            middle = f"at {full}" if full == fading else f"from {full} to {fading}"
            text = f"{bottom} {before} {start}, {top} {middle}, {bottom} {after} {end}"
    else:
        if term.shape == "points":
            points = zip(term.parameters[::2], term.parameters[1::2], strict=True)
            text = ", ".join(f"{number_text(degree)} at {show(value)}" for value, degree in points)
        elif term.shape in CRISP:
            text = crisp_text(term)
        else:
            named = zip(PARAMETERS[term.shape], term.parameters, strict=True)
            text = f"{term.shape}: " + ", ".join(
                f"{name} {(number_text if name.endswith(('width', 'slope')) else show)(number)}"
                for name, number in named
            )
        text += f"; times {top}" * (term.height != 1)
    if term.lower:
        return f"upper: {text}; lower: {degrees_text([each.lower or each for each in terms], show)}"
    return text
