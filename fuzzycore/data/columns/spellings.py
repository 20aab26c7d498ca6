"""How missing values, numbers, dates and categories may be spelled.

The code exports share these rules, and the Python export copies some functions whole. So this module uses
only the standard library.
"""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

MISSING_CELLS = ("", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NaT", "NULL", "null")
# A spreadsheet's serial dates count days from 1899-12-30. The range taken here is 1908 to 2119, so that year
# numbers and small counts are not taken for dates.
SERIALS, SERIAL_1970 = (3000, 80_000), 25_569
UNSEEN = -1.0  # the position of a category that a variable does not have
# These are results of `category_key`, which turns TRUE and FALSE into 1 and 0.
YES, NO = ("1", "yes", "y", "t"), ("0", "no", "n", "f")


def name_key(name: str) -> str:
    """A key that is equal for all spellings of a column's name. It ignores letter case, spaces and underscores."""
    return re.sub(r"[\s_]", "", unicodedata.normalize("NFKC", name).casefold())


def category_key(text: str) -> str:
    """A key that is equal for all spellings of a category. It ignores letter case, spacing and a final . or .0."""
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
    if (text := cell.strip()) in exact or text in MISSING_CELLS:
        return exact.get(text, math.nan)
    key = category_key(text)
    return loose.get(key, loose.get(key.lstrip("0") or "0", -1) if key.isdecimal() else -1)


def category_positions(categories: Sequence[str], cells: Iterable[str]) -> list[float]:
    exact, loose = {name: at for at, name in enumerate(categories)}, category_codes(categories)
    return [float(category_position(cell, exact, loose)) for cell in cells]


def truth_values(span: tuple[float, float] | None) -> dict[str, float]:
    """The lower-case words that stand for 1 and 0 in a column of numbers. Yes and no need a range of 0 to 1."""
    words = {"true": 1.0, "false": 0.0}
    return words | (dict.fromkeys(YES[1:], 1.0) | dict.fromkeys(NO[1:], 0.0) if span == (0, 1) else {})


def number_pattern(decimal: str) -> str:
    """A regular expression for a number with this decimal mark, whose thousands may be grouped."""
    grouping = "," if decimal == "." else "."
    grouped = rf"[1-9]\d{{0,2}}([{grouping}' ]\d{{2,3}})*[{grouping}' ]\d{{3}}"
    return (
        rf"^[-+]?((\d+|{grouped})([{decimal}]\d*)?|[{decimal}]\d+)([eE][-+]?\d+)?$|^[-+]?(?i:inf|infinity)$"
    )
