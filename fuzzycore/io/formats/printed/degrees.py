"""Read back what `number_text` writes: a variable's values, and the degrees of a straight term."""

import re
from contextlib import suppress
from math import inf

import numpy as np

from fuzzycore.data.column_values import Corners
from fuzzycore.errors import InputError, unknown
from fuzzycore.io.formats.syntax import expected, number
from fuzzycore.model.variable import Variable

_DEGREES = re.compile(
    r"([01]) (?:up to|below) (.+?), (?!\1)[01] (?:"
    r"(?:at (.+?)|from (.+?) to (.+?)), \1 (?:from|above) (.+)|(?:from|above) (.+))",
    re.I,
)
_LONGEST = 1000


def read_degrees(text: str, variable: Variable) -> tuple[Corners, bool]:
    """The corners of the trapezoid, and whether the degrees are 1 less its own."""
    if len(text) > _LONGEST or not (found := _DEGREES.fullmatch(text.strip())):
        raise expected(
            "degrees such as '0 up to 10, 1 from 20' or '0 up to 1, 1 from 2 to 3, 0 from 4'", text
        )
    starts_full = found[1] == "1"
    values = [read_value(each, variable) for each in found.groups()[1:] if each]
    if values != sorted(values):
        raise InputError(f"The values in '{text}' must rise.")
    if len(values) == 2:
        return ((-inf, -inf, *values) if starts_full else (*values, inf, inf)), False
    return (values[0], values[1], values[-2], values[-1]), starts_full


def read_value(text: str, variable: Variable) -> float:
    text, is_date = text.strip(), variable.reading == "date"
    if variable.reading == "ordered":
        past, _, level = ("0", "", text) if text in variable.categories else text.partition(" past ")
        if level not in variable.categories:
            raise unknown(f"level of {variable.name!r} named", level or text, variable.categories)
        return round(variable.categories.index(level) + number(past), 12)
    if not (is_date or variable.reading == "hour"):
        return number(text)
    if not is_date and text == "24:00":
        return 24.0
    moment = text.replace(" ", "T") if is_date else f"1970-01-01T{text.zfill(5)}"
    if re.fullmatch(r"\d{4}-\d\d-\d\d(T[\d:.]+)?", moment):
        with suppress(ValueError):
            hours = int(np.datetime64(moment, "us").astype(np.int64)) / 3_600_000_000
            return round(hours / 24 if is_date else hours, 10)
    raise expected("a date such as 2020-12-31" if is_date else "a time such as 18:30", text)
