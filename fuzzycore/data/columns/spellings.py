"""The spellings of missing values, dates and categories that the code exports share. Nothing here needs polars."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

GAPS = ("", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NaT", "NULL", "null")
# Spreadsheets count days from 1899-12-30. These reach from 1908 to 2119, and leave out years and small counts.
SERIALS, SERIAL_1970 = (3000, 80_000), 25_569
UNSEEN = -1.0  # the position of a category that a variable does not have
# As `category_key` spells them, so TRUE and FALSE are among them.
YES, NO = ("1", "yes", "y", "t"), ("0", "no", "n", "f")


def name_key(name: str) -> str:
    """What spellings of one column's name share: letter case, spaces and underscores are left out."""
    return re.sub(r"[\s_]", "", unicodedata.normalize("NFKC", name).casefold())


def category_key(text: str) -> str:
    """What spellings of one category share: letter case, spacing, a full stop and 1 or 1.0 are left out."""
    key = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    key = re.sub(r"^([-+]?\d+)[.,]0*$", r"\1", key)
    return {"true": "1", "false": "0"}.get(key, key.removesuffix(".") or key)


def category_codes(categories: Sequence[str]) -> dict[str, int]:
    """The position of the category that each `category_key` stands for.

    Where the categories are yes and no, any spelling of those fits. A code of digits also fits without its
    leading zeros, which a spreadsheet drops, unless two codes would then be the same.
    """
    codes = {category_key(name): at for at, name in reversed(list(enumerate(categories)))}
    bare = {key: key.lstrip("0") or "0" for key in codes if key.isdecimal()}
    claims = Counter(bare.values())
    others = {short: codes[key] for key, short in bare.items() if claims[short] == 1}
    yes, no = ([key for key in codes if key in words] for words in (YES, NO))
    # Beside a third category, 0 and 1 are codes like any other, and so are the letters.
    is_pair = len(yes) == len(no) == 1 and (len(codes) == 2 or (*yes, *no) in (("yes", "no"), ("y", "n")))
    if is_pair or (len(codes) == 1 and yes):
        others |= dict.fromkeys(YES, codes[yes[0]]) | dict.fromkeys(NO if no else (), codes[(no or yes)[0]])
    return others | codes


def category_position(cell: str, exact: Mapping[str, int], loose: Mapping[str, int]) -> float:
    """The position of the category that a cell spells, or -1 for an unseen one, or NaN for a missing value."""
    if (text := cell.strip()) in exact or text in GAPS:
        return exact.get(text, math.nan)
    key = category_key(text)
    return loose.get(key, loose.get(key.lstrip("0") or "0", -1) if key.isdecimal() else -1)


def category_positions(categories: Sequence[str], cells: Iterable[str]) -> list[float]:
    exact, loose = {name: at for at, name in enumerate(categories)}, category_codes(categories)
    return [float(category_position(cell, exact, loose)) for cell in cells]


def truth_values(span: tuple[float, float] | None) -> dict[str, float]:
    """The words that a column of numbers may hold, in lower case. Only one of 0 and 1 takes yes and no."""
    words = {"true": 1.0, "false": 0.0}
    return words | (dict.fromkeys(YES[1:], 1.0) | dict.fromkeys(NO[1:], 0.0) if span == (0, 1) else {})


def number_pattern(decimal: str) -> str:
    """A regular expression for a number with this decimal mark, whose thousands may be grouped."""
    grouping = "," if decimal == "." else "."
    grouped = rf"[1-9]\d{{0,2}}([{grouping}' ]\d{{2,3}})*[{grouping}' ]\d{{3}}"
    return (
        rf"^[-+]?((\d+|{grouped})([{decimal}]\d*)?|[{decimal}]\d+)([eE][-+]?\d+)?$|^[-+]?(?i:inf|infinity)$"
    )
