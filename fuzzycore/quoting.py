"""Escape users' names and labels, so that no terminal or spreadsheet takes them for commands or formulas."""

import re
from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeVar

Thing = TypeVar("Thing")

# Control characters, line separators, and the marks that reorder the text around them.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_NO_FORMULA = re.compile(r"[-+]((\d+[.,]?\d*|\.\d+)([eE][-+]?\d+)?%?|[-+/]*)")
# A spreadsheet that is set to semicolons or tabs starts a new cell after each of them.
_FORMULA_START = re.compile(r"^(?=\s*[-+=@]|[\t\r])|(?<=[;\t\r\n])(?=[\s\"]*(?:=|[-+@][^;]*[(|!]))")


def printable(thing: Thing) -> Thing:
    """Escape the control characters in a string, or in every string of a tuple or a dataclass such as a model."""
    found: Any = thing
    if isinstance(found, str):
        found = _UNPRINTABLE.sub(lambda match: repr(match[0])[1:-1], found)
    elif type(found) is tuple:
        found = tuple(map(printable, found))
    elif is_dataclass(found) and not isinstance(found, type):
        parts = {field.name: printable(getattr(found, field.name)) for field in fields(found) if field.init}
        found = replace(found, **parts)
    return found


def spreadsheet_text(text: str) -> str:
    """A CSV cell that no spreadsheet takes for a formula. Labels such as -1 and + stay as they are."""
    return text if _NO_FORMULA.fullmatch(text) else _FORMULA_START.sub("'", text)


def typed_text(cell: str) -> str:
    """Undo `spreadsheet_text`: the original text of a cell that it escaped."""
    bare = re.sub("(?<![^;\t\r\n])'", "", cell)
    return bare if spreadsheet_text(bare) == cell else cell
