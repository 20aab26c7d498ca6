"""Read and write membership functions in FuzzyLite's words, which .fll and .fcl files both use."""

from collections.abc import Sequence
from itertools import pairwise
from math import inf

from fuzzycore.errors import Inexpressible
from fuzzycore.io.formats.arithmetic import infix
from fuzzycore.io.formats.shapes import linear_numbers, linear_term, make_term, unsigned_widths
from fuzzycore.io.formats.syntax import choice, numbers, spelling
from fuzzycore.model.formula import BINARY, UNARY, parse_formula
from fuzzycore.model.rule import number_text
from fuzzycore.model.term import PARAMETERS, Term

FUZZYLITE = {
    "Triangle": "triangle", "Trapezoid": "trapezoid", "Ramp": "ramp", "Rectangle": "rectangle",
    "Binary": "step", "Discrete": "points", "Gaussian": "gaussian", "GaussianProduct": "two gaussians",
    "Bell": "bell", "Sigmoid": "sigmoid", "SigmoidDifference": "sigmoid difference",
    "SigmoidProduct": "sigmoid product", "SShape": "s", "ZShape": "z", "PiShape": "pi", "Cosine": "cosine",
    "Concave": "concave", "Spike": "spike", "Constant": "constant", "Linear": "linear", "Function": "formula",
}  # fmt: skip
_FUZZYLITE_FUNCTIONS = {name: name for name in UNARY + BINARY} | {"abs": "fabs"}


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
        name,
        shape,
        unsigned_widths(shape, _swapped_for_fuzzylite(shape, given)),
        1.0 if height is None else height,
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
    given = (
        linear_numbers(term, inputs)
        if term.shape == "linear"
        else _swapped_for_fuzzylite(term.shape, term.parameters)
    )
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


def _swapped_for_fuzzylite(shape: str, given: tuple[float, ...]) -> tuple[float, ...]:
    """Convert between our order of parameters and FuzzyLite's, which has the right sigmoid's slope
    before its centre.
    """
    return (*given[:2], *given[:1:-1]) if shape in ("sigmoid difference", "sigmoid product") else given
