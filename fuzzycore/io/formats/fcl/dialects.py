"""The names that each tool has for operators and membership functions, and how to tell which tool a file is for."""

import re
from collections.abc import Iterator
from typing import Any

from fuzzycore.errors import InputError
from fuzzycore.io.formats import fll
from fuzzycore.io.formats.fuzzylite_terms import FUZZYLITE as FUZZYLITE_SHAPES
from fuzzycore.io.formats.syntax import Block
from fuzzycore.model.logic import DUALS, SNorm, TNorm

STANDARD, FUZZYLITE, JFUZZYLOGIC = "IEC 61131-7", "FuzzyLite", "jFuzzyLogic"
Dialects = frozenset[str]

_T_NORMS = {"MIN": "minimum", "PROD": "product", "BDIF": "bounded difference"}
_S_NORMS = {"MAX": "maximum", "ASUM": "probabilistic sum", "BSUM": "bounded sum"}
_METHODS = {
    "COG": "centroid", "COA": "bisector", "COGS": "weighted average",
    "LM": "smallest of maximum", "MM": "mean of maximum", "RM": "largest of maximum",
}  # fmt: skip
_FUZZYLITE_T_NORMS = _T_NORMS | {
    "DPROD": "drastic product", "EPROD": "einstein product", "HPROD": "hamacher product",
    "NMIN": "nilpotent minimum", **fll.T_NORMS,
}  # fmt: skip
# Both tools take NSUM for (a + b) / max(1, a + b), which is the bounded sum.
_FUZZYLITE_S_NORMS = _S_NORMS | {
    "NSUM": "bounded sum", "DSUM": "drastic sum", "ESUM": "einstein sum", "HSUM": "hamacher sum",
    "NMAX": "nilpotent maximum", **fll.S_NORMS,
}  # fmt: skip
# For each tool and each setting, what its words mean.
NAMES: dict[str, dict[str, dict[str, Any]]] = {
    FUZZYLITE: {
        "AND": _FUZZYLITE_T_NORMS, "OR": _FUZZYLITE_S_NORMS, "ACT": _FUZZYLITE_T_NORMS,
        "ACCU": _FUZZYLITE_S_NORMS, "METHOD": _METHODS | {"COGSS": "weighted sum"},
    },
    JFUZZYLOGIC: {
        "AND": _T_NORMS | {"DMIN": "drastic product", "NIPMIN": "nilpotent minimum", "HAMACHER": "hamacher product"},
        "OR": _S_NORMS | {"DMAX": "drastic sum", "NIPMAX": "nilpotent maximum", "EINSTEIN": "einstein sum"},
        "ACT": {"MIN": "minimum", "PROD": "product"},
        "ACCU": {
            "MAX": "maximum", "BSUM": "bounded sum", "NSUM": "bounded sum", "PROBOR": "probabilistic sum",
            "SUM": "sum",
        },
        "METHOD": _METHODS | {"COGF": "weighted average"},
    },
}  # fmt: skip
# jFuzzyLogic sets AND and OR together, whichever of them a line names. One of its pairs is not dual.
PAIRS: dict[TNorm, SNorm] = {each: DUALS[each] for each in NAMES[JFUZZYLOGIC]["AND"].values()}
PAIRS["hamacher product"] = "einstein sum"
# jFuzzyLogic's shapes, each with our name and the position of each of our parameters among its own. Its cosine
# takes half of our width.
SHAPES = {
    "TRIAN": ("triangle", (0, 1, 2)), "TRAPE": ("trapezoid", (0, 1, 2, 3)), "GAUSS": ("gaussian", (0, 1)),
    "GAUSS2": ("two gaussians", (0, 1, 2, 3)), "GBELL": ("bell", (2, 0, 1)), "SIGM": ("sigmoid", (1, 0)),
    "DSIGM": ("sigmoid excess", (1, 0, 3, 2)), "COSINE": ("cosine", (1, 0)),
}  # fmt: skip
# jFuzzyLogic's functions, by our names.
FUNCTIONS = {"log": "ln", "log10": "log"} | {name: name for name in ("abs", "exp", "sin", "cos", "tan")}

_WORDS = {tool: {word for meanings in NAMES[tool].values() for word in meanings} for tool in NAMES}
_WORDS[FUZZYLITE] |= {*FUZZYLITE_SHAPES, "nan"}
_WORDS[JFUZZYLOGIC] |= {*SHAPES, "FUNCTION"}
_STANDARD_WORDS = {*_T_NORMS, *_S_NORMS, *_METHODS, "NSUM"}
_BY_COMMENT = {
    "(*": {STANDARD, JFUZZYLOGIC},
    "/*": {JFUZZYLOGIC},
    "//": {FUZZYLITE, JFUZZYLOGIC},
    "#": {FUZZYLITE},
}
_SIGNATURE = re.compile("(?:generated with|written for) (?:(fuzzylite)|jfuzzylogic)", re.I)


def dialects_of(code: str, comments: list[str], blocks: list[Block]) -> Dialects:
    """The dialects that the file can be in. A file that mixes them is in none.

    A comment such as "written for FuzzyLite" settles it.
    """
    if signed := _SIGNATURE.search("\n".join(comments)):
        return frozenset({FUZZYLITE if signed[1] else JFUZZYLOGIC})
    return frozenset({STANDARD, FUZZYLITE, JFUZZYLOGIC}).intersection(*_signs(code, comments, blocks))


def undecided(subject: str) -> InputError:
    """The error for a text that the tools read differently, in a file that could be for either."""
    return InputError(
        f"Tools disagree on {subject}. The file does not show which it is for, so add the comment "
        "'// written for FuzzyLite' or '// written for jFuzzyLogic'."
    )


def _signs(code: str, comments: list[str], blocks: list[Block]) -> Iterator[set[str]]:
    """For each trait of the file, the dialects that allow it."""
    yield from (
        tools for mark, tools in _BY_COMMENT.items() if any(each.startswith(mark) for each in comments)
    )
    for word in set(re.findall(r":=?\s*([A-Za-z]\w*)", code)):
        # FuzzyLite knows each word in one letter case only.
        tools = {FUZZYLITE} if word in _WORDS[FUZZYLITE] or word == "if" else set()
        if word.upper() in _STANDARD_WORDS or word.upper() == "IF":
            yield tools | {STANDARD, JFUZZYLOGIC}
        elif word.upper() in _WORDS[JFUZZYLOGIC]:
            yield tools | {JFUZZYLOGIC}
        elif tools:
            yield tools
    for block in blocks:
        if block.kind == "RULEBLOCK":
            yield {STANDARD, JFUZZYLOGIC} if "ACCU" in block.settings else {FUZZYLITE, JFUZZYLOGIC}
        elif "ACCU" in block.settings or (block.kind == "FUZZIFY" and "RANGE" in block.settings):
            yield {FUZZYLITE}
