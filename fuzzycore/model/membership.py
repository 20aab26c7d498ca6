"""Build the steps that work out membership functions, hedges, t-norms, s-norms and formulas.

Each function adds steps to a `Builder`, and returns the register of the result. Values and degrees are passed
as registers too.
"""

from collections.abc import Callable, Hashable, Sequence

from fuzzycore.model import program as p
from fuzzycore.model.formula import Expression, parse_formula
from fuzzycore.model.logic import Hedge
from fuzzycore.model.program import Builder
from fuzzycore.model.steps.curves import CURVES, HEDGES
from fuzzycore.model.steps.expert import FUNCTIONS
from fuzzycore.model.steps.norms import NORMS, RARE_NORMS
from fuzzycore.model.term import STRAIGHT, Term

Lookup = Callable[[str], int]


def term_steps(build: Builder, terms: Sequence[Term], value: int, name: Hashable, lookup: Lookup) -> int:
    """The membership of `value` in one term or in a run of straight terms, or the value of a crisp term.

    `name` is the key under which the parameters are recorded. `lookup` gives the register of a variable that
    a linear term or a formula uses.
    """
    term = terms[0]
    if term.shape in STRAIGHT:
        result = build.step(p.TRAPEZOID, [value], term.corners[:2] + terms[-1].corners[2:], name=name)
    elif term.shape == "gaussian":
        result = build.step(p.GAUSSIAN, [value], term.parameters, name=name)
    elif term.shape == "points":
        result = build.step(p.POINTS, [value], term.parameters, len(term.parameters) // 2, name)
    elif term.shape == "formula":
        result = _formula(build, parse_formula(term.formula), lookup)
    elif term.shape in CURVES:
        result = build.step(p.CURVE, [value], term.parameters, CURVES.index(term.shape), name)
    else:
        constant, *slopes = term.parameters
        result = build.add(constant, zip(slopes, map(lookup, term.inputs), strict=True), name)
    return result if term.height == 1 else build.add(0.0, [(term.height, result)])


def inverse_steps(build: Builder, term: Term, degree: int, name: Hashable) -> int:
    """The value at which a monotone term has this membership degree, as Tsukamoto's method needs it."""
    degree = degree if term.height == 1 else build.add(0.0, [(1 / term.height, degree)])
    degree = build.step(p.CLIP, [degree], (0.0, 1.0))
    return build.step(p.INVERSE, [degree], term.parameters, CURVES.index(term.shape), name)


def hedge_steps(build: Builder, hedges: Sequence[Hedge], degree: int) -> int:
    """The degree after the hedges, which are listed outermost first."""
    for hedge in reversed(hedges):
        if hedge == "not":
            degree = build.add(1.0, [(-1.0, degree)])
        elif hedge == "very":
            degree = build.step(p.MULTIPLY, [degree, degree])
        elif isinstance(hedge, str):
            degree = build.step(p.HEDGE, [degree], [0.0], HEDGES.index(hedge))
        else:
            degree = build.step(p.HEDGE, [degree], [hedge], len(HEDGES))
    return degree


def norm_code(build: Builder, norm: str) -> int:
    """The norm's position in NORMS. A rare norm also makes the program compile the tier that has it."""
    code = NORMS.index(norm)
    build.tier = max(build.tier, p.EXPERT * (code >= RARE_NORMS))
    return code


def join_steps(build: Builder, norm: str, degrees: Sequence[int], empty: float) -> int:
    """The t-norm or s-norm of the degrees, or the constant `empty` if there are none."""
    if len(degrees) < 2:
        return degrees[0] if degrees else build.add(empty)
    if norm == "product":
        return build.step(p.MULTIPLY, degrees)
    if norm == "sum":
        return build.add(0.0, [(1.0, degree) for degree in degrees])
    return build.step(p.JOIN, degrees, variant=norm_code(build, norm))


def _formula(build: Builder, part: Expression, lookup: Lookup) -> int:
    if not isinstance(part, tuple):
        return lookup(part) if isinstance(part, str) else build.add(part)
    function, arguments = part[0], [_formula(build, argument, lookup) for argument in part[1:]]
    if function in ("+", "-"):
        return build.add(0.0, zip((1.0, 1.0 if function == "+" else -1.0), arguments, strict=True))
    if function in ("*", "/"):
        return build.step(p.MULTIPLY if function == "*" else p.DIVIDE, arguments)
    return build.step(p.FUNCTION, arguments, variant=FUNCTIONS.index(function))
