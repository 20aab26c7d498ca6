"""Read and write the membership function after `TERM name :=`, in each tool's own words."""

import re
from collections.abc import Sequence
from itertools import pairwise

from fuzzycore.errors import Inexpressible, InputError, unknown
from fuzzycore.io.formats.arithmetic import arithmetic_term, infix
from fuzzycore.io.formats.fcl.dialects import FUNCTIONS, FUZZYLITE, JFUZZYLOGIC, SHAPES, Dialects, undecided
from fuzzycore.io.formats.fuzzylite_terms import read_fuzzylite, write_fuzzylite
from fuzzycore.io.formats.shapes import FAR, make_term, never_negative, unsigned_widths
from fuzzycore.io.formats.syntax import expected, number, numbers, shown
from fuzzycore.model.formula import Expression, parse_formula
from fuzzycore.model.rule import number_text
from fuzzycore.model.term import CRISP, STRAIGHT, Term

_CALL = re.compile(r"\b[A-Za-z]\w*(?= ?\()")


def read_term(entry: str, inputs: Sequence[str], is_input: bool, dialects: Dialects) -> Term:
    name, mark, text = (part.strip() for part in entry.partition(":="))
    if not (name and mark and text):
        raise expected("TERM name := shape", entry)
    if text.startswith("("):
        if not re.fullmatch(r"(?:\([^(),]+,[^(),]+\)[ ,]*)+", text):
            raise expected("points such as (0, 1) (4, 0)", text)
        return make_term(name, "points", numbers(re.sub("[(),]", " ", text)))
    kind = re.split(r"[ (]", text, maxsplit=1)[0]
    rest = text.removeprefix(kind).strip()
    if kind.upper() == "FUNCTION":
        return _read_function(name, kind, rest, is_input, dialects)
    if kind.upper() in SHAPES and not (kind == "Cosine" and _is_fuzzylites(text, dialects)):
        shape, order = SHAPES[kind.upper()]
        given = numbers(rest, len(order))
        ours = [given[at] for at in order]
        return make_term(
            name, shape, (ours[0], 2 * ours[1]) if shape == "cosine" else unsigned_widths(shape, ours)
        )
    if text[0].isalpha():
        return read_fuzzylite(name, text, inputs)
    if rest:
        raise InputError(f"Expected one number for the singleton {name!r}, but found {shown(text)}.")
    return make_term(name, *(("triangle", [number(text)] * 3) if is_input else ("constant", [number(text)])))


def _is_fuzzylites(text: str, dialects: Dialects) -> bool:
    """Whether a term that the two tools read differently is meant for FuzzyLite. Refuses it if that is not known."""
    if (FUZZYLITE in dialects) == (JFUZZYLOGIC in dialects):
        raise undecided(shown(text))
    return FUZZYLITE in dialects


def _read_function(name: str, kind: str, formula: str, is_input: bool, dialects: Dialects) -> Term:
    """A term given by a formula. In FuzzyLite it may be a membership function, in jFuzzyLogic only a consequent."""
    is_disputed = is_input or "log" in _CALL.findall(formula)
    is_jfuzzylogics = dialects == {JFUZZYLOGIC} or (kind != "Function" and FUZZYLITE not in dialects)
    if not is_jfuzzylogics and (not is_disputed or _is_fuzzylites(f"{kind} {formula}", dialects)):
        return read_fuzzylite(name, f"Function {formula}", ())
    if is_input:
        raise InputError(f"A singleton that moves with the inputs, as {name!r} does, is not supported.")
    ours = {theirs: our for our, theirs in FUNCTIONS.items()}
    for function in _CALL.findall(formula):
        if function.lower() not in ours:
            raise unknown("function of jFuzzyLogic named", function[:60], ours)
    term = arithmetic_term(name, _CALL.sub(lambda found: ours[found[0].lower()], formula))
    _check_powers(formula)
    return term


def _check_powers(formula: str) -> None:
    """Refuse powers that jFuzzyLogic reads in an unusual way: a^b^c as (a^b)^c, and -2^b as (-2)^b."""
    flat, count = formula.replace(" ", ""), 1
    while count:
        if re.search(r"\^[-+]?[\w.]+\^|(?<![\w.)])-\d[\w.]*\^", flat):
            raise InputError(f"Tools disagree on the order of the powers in {shown(formula)}. Add brackets.")
        flat, count = re.subn(r"\([^()]*\)", "_", flat)


def extent(term: Term) -> tuple[float, ...]:
    """The ends of the stretch that jFuzzyLogic samples for this term, where a variable has no RANGE."""
    given = term.parameters
    if term.shape.startswith("sigmoid") and all(given[1::2]):
        curves = zip(given[::2], given[1::2], strict=True)
        return tuple(centre + side / slope for centre, slope in curves for side in (-9, 9))
    if term.shape == "two gaussians":
        return given[0] - 4 * given[1], given[2] + 4 * given[3]
    if term.shape == "bell" and given[2] > 0.1:
        # Up to where the degree is 0.001.
        return tuple(given[0] + side * given[1] * 999 ** (0.5 / given[2]) for side in (-1, 1))
    return term.reach or ()


def term_text(term: Term, tool: str, inputs: Sequence[str], is_set: bool) -> str:
    """The standard's points and singletons where they say it exactly, or else the tool's own shape."""
    if term.shape == "constant":
        return number_text(term.parameters[0])
    points = _points(term)
    if points and is_set and all(left[0] < right[0] for left, right in pairwise(points)):
        return " ".join(f"({number_text(x)}, {number_text(degree * term.height)})" for x, degree in points)
    if tool == FUZZYLITE:
        return write_fuzzylite(term, inputs, is_set)
    if term.shape in CRISP and not is_set and set(term.reads) <= set(inputs):
        return f"Function {infix(_expression(term), FUNCTIONS)}"
    if not is_set:
        raise Inexpressible(f"it concludes only numbers and functions of the inputs, unlike {term.name!r}.")
    if term.height != 1:
        raise Inexpressible(f"it has no term with a height, as {term.name!r} is.")
    return _jfuzzylogic_shape(term)


def _expression(term: Term) -> Expression:
    if term.formula:
        return parse_formula(term.formula)
    products = (("*", slope, name) for slope, name in zip(term.parameters[1:], term.inputs, strict=True))
    return ("+", term.parameters[0], *products) if term.inputs else term.parameters[0]


def _points(term: Term) -> list[tuple[float, float]]:
    if term.shape in STRAIGHT:
        corners = dict.fromkeys(zip(term.corners, (0.0, 1.0, 1.0, 0.0), strict=True))
        return [point for point in corners if abs(point[0]) < FAR]
    given = term.parameters if term.shape == "points" else ()
    return list(zip(given[::2], given[1::2], strict=True))


def _jfuzzylogic_shape(term: Term) -> str:
    shape: str = term.shape
    given = (term.parameters[0], term.parameters[1] / 2) if shape == "cosine" else term.parameters
    if shape == "sigmoid difference" and never_negative(given):
        shape = "sigmoid excess"
    is_refused = (shape == "two gaussians" and given[0] > given[2]) or (shape == "bell" and given[2] < 0)
    for name, (other, order) in SHAPES.items():
        if other == shape and not is_refused:
            return " ".join([name, *(number_text(given[order.index(at)]) for at in range(len(order)))])
    raise Inexpressible(f"it has no shape like that of the term {term.name!r} ({term.shape}).")
