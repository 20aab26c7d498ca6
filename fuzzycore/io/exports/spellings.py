"""List the spellings of a cell one by one, for SQL and C, which can only trim spaces and lower ASCII letters."""

import string
import unicodedata

from fuzzycore.data.columns.spellings import category_codes, category_key
from fuzzycore.io.exports.steps import Input

# Besides the space itself: the tab, the line feed, and the no-break, narrow and ideographic spaces.
SPACES = "\t\n\u00a0\u202f\u3000"
_ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)


def with_single_spaces(text: str) -> str:
    return " ".join(filter(None, text.translate(dict.fromkeys(map(ord, SPACES), " ")).split(" ")))


def missing_spellings(cell: Input) -> list[str]:
    """The user's codes for a missing value, in lower case."""
    numbers = [form for number in cell.notation.missing_numbers for form in (repr(number), f"{number:.15g}")]
    return list(dict.fromkeys(_lowered(code) for code in (*cell.notation.missing, *numbers)))


def loose_spellings(cell: Input) -> dict[str, int]:
    """The position of the category that each other spelling stands for, in lower case."""
    found: dict[str, int] = {}
    for key, code in category_codes(cell.categories).items():
        name = cell.categories[code]
        forms = [name, name.upper(), name.lower(), name.title(), name.capitalize(), key, "true", "false"]
        forms += [unicodedata.normalize("NFD", form) for form in forms]
        for form in (*forms, *(key + end for end in (".", ".0", ".00", ",0", ",00"))):
            if category_key(form) == key:
                found.setdefault(_lowered(form), code)
    return found


def unpadded_spellings(cell: Input) -> dict[str, int]:
    """The position of each category of digits, by its spelling without leading zeros."""
    codes = category_codes(cell.categories).items()
    return {key.lstrip("0"): code for key, code in codes if key.isdecimal() and (key == "0" or key[0] != "0")}


def _lowered(text: str) -> str:
    return with_single_spaces(text).translate(_ASCII_LOWER)
