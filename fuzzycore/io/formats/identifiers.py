"""Make the names of variables and terms fit the file formats of other tools."""

import re
import unicodedata
from collections.abc import Collection

from fuzzycore.model.formula import BINARY, UNARY

# The keywords of the formats, and FuzzyLite's functions, which it also looks for in rules.
_RESERVED = frozenset((
    "if", "is", "then", "and", "or", "with", "not", "any", "very", "somewhat", "seldom", "extremely",
    "always", "term", "rule", "range", "method", "default", "accu", "act", "real", "nc", "nan", "inf", "var",
    "fuzzify", "defuzzify", "ruleblock", "fabs", "round", "log1p", "acosh", "asinh", "atanh", "fmod",
    "gt", "ge", "eq", "neq", "le", "lt", *UNARY, *BINARY,
))  # fmt: skip


def simple_name(name: str, taken: set[str], keywords: Collection[str] = ()) -> str:
    """A name of ASCII letters, digits and underscores that is no keyword and not in `taken`. It is
    added to `taken`.
    """
    letters = unicodedata.normalize("NFKD", re.sub(r"(?<!\w)-(?=\d)", "minus ", name))
    stem = "_".join(re.findall("[A-Za-z0-9_]+", letters.encode("ascii", "ignore").decode())) or "unnamed"
    stem = stem if stem[0].isalpha() else f"n{stem}"
    stem += "_" * (stem.lower() in _RESERVED or stem.lower() in keywords)
    simple, count = stem, 1
    while simple.lower() in taken:
        count += 1
        simple = f"{stem}_{count}"
    taken.add(simple.lower())
    return simple
