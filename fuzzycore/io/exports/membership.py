"""Membership functions, hedges, t-norms and s-norms as expressions, in the notation that `formula` describes.

`fuzzycore.model.steps` has the same functions as loops. These differ in that a term's parameters are
constants here, and that they avoid any overflow or division by zero, which Python and databases raise errors
for. The tests compare the two for every shape, hedge and norm.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise
from math import inf, pi

from fuzzycore.model.formula import Expression

_LARGEST_EXPONENT = 700.0  # exp overflows soon above this


def joined(operator: str, operands: Sequence, empty: float = 0) -> Expression:
    """The operator applied to the operands. One operand stands alone, and none gives `empty`."""
    return (operator, *operands) if len(operands) > 1 else next(iter(operands), empty)


def trapezoid(x: str, start: float, full: float, fading: float, end: float) -> Expression:
    rising = (("<=", x, start), 0, ("<", x, full), ("/", ("-", x, start), ("-", full, start)))
    falling = (("<=", end, x), 0, ("<", fading, x), ("/", ("-", end, x), ("-", end, fading)))
    branches: tuple = (rising if start < full else (("<", x, start), 0)) * (start > -inf)
    branches += (falling if fading < end else (("<", end, x), 0)) * (end < inf)
    return ("case", *branches, 1) if branches else 1


def points(x: str, numbers: Sequence[float]) -> Expression:
    pairs = list(zip(numbers[::2], numbers[1::2], strict=True))
    branches: list = [("<", x, pairs[0][0]), pairs[0][1]]
    for (left, low), (right, high) in pairwise(pairs):
        if left == right:
            branches += [("==", x, left), max(degree for value, degree in pairs if value == left)]
        else:
            branches += [("<", x, right), ("+", low, ("*", ("/", ("-", x, left), right - left), high - low))]
    return ("case", *branches, pairs[-1][1])


def gaussian(x: Expression, centre: float, width: float) -> Expression:
    distance = ("/", ("-", x, centre), width)
    return ("exp", ("*", -0.5, distance, distance))


def curve(shape: str, x: str, numbers: Sequence[float]) -> Expression:
    a, b, c, d = [*numbers, 0.0, 0.0][:4]
    distance = ("abs", ("/", ("-", x, a), b))
    return {
        "s": _s_curve(x, a, b),
        "z": _s_curve(("-", 0, x), -b, -a),
        "pi": ("*", _s_curve(x, a, b), _s_curve(("-", 0, x), -d, -c)),
        "sigmoid": _sigmoid(x, a, b),
        "sigmoid difference": ("abs", ("-", _sigmoid(x, a, b), _sigmoid(x, c, d))),
        "sigmoid excess": ("max", ("-", _sigmoid(x, a, b), _sigmoid(x, c, d)), 0),
        "sigmoid product": ("*", _sigmoid(x, a, b), _sigmoid(x, c, d)),
        "two gaussians": ("*", gaussian(("min", x, a), a, b), gaussian(("max", x, c), c, d)),
        "bell": ("/", 1, ("+", 1, ("pow", distance, 2 * c))),
        "cosine": ("case", ("<", distance, 0.5), ("+", 0.5, ("*", 0.5, ("cos", ("*", 2 * pi, distance)))), 0),
        "concave": ("case", ("<", x, b) if a < b else ("<", b, x), ("/", b - a, ("-", 2 * b - a, x)), 1),
        "spike": ("exp", ("*", -10, distance)),
    }[shape]


def inverse(shape: str, degree: str, a: float, b: float) -> Expression:
    """The value at which a monotone term has this degree (Tsukamoto). The result for a degree of 0 is never used."""
    if shape == "sigmoid":
        inside = ("-", a, ("/", ("log", ("-", ("/", 1, degree), 1)), b))
        return ("case", ("<=", degree, 0), 0, ("<=", ("/", 1, ("max", degree, 0.5)), 1), inf * b, inside)
    if shape == "concave":
        return ("case", ("<=", degree, 0), 0, ("+", ("/", a - b, degree), 2 * b - a))
    along = hedge("seldom", degree, 0) if shape in ("s", "z") else degree
    return ("+", a, ("*", b - a, along)) if shape in ("s", "rising") else ("+", b, ("*", a - b, along))


def hedge(name: str, degree: str, power: float) -> Expression:
    lower, upper = ("sqrt", ("/", degree, 2)), ("-", 1, ("sqrt", ("/", ("-", 1, degree), 2)))
    return {
        "somewhat": ("sqrt", degree),
        "extremely": _s_curve(degree, 0, 1),
        "seldom": ("case", ("<=", degree, 0.5), lower, upper),
        "power": ("pow", degree, power),
    }[name]


def norm(name: str, a: Expression, b: Expression) -> Expression:
    low, high, total, product = ("min", a, b), ("max", a, b), ("+", a, b), ("*", a, b)
    neither = ("*", ("-", 1, a), ("-", 1, b))
    return {
        "minimum": low,
        "maximum": high,
        "product": product,
        "sum": total,
        "probabilistic sum": ("-", total, product),
        "bounded difference": ("max", ("-", total, 1), 0),
        "bounded sum": ("min", total, 1),
        "einstein product": ("/", product, ("+", 1, neither)),
        "einstein sum": ("/", total, ("+", 1, product)),
        "hamacher product": ("case", ("<", 0, total), ("/", product, ("-", total, product)), 0),
        "hamacher sum": ("case", ("<", product, 1), ("-", 1, ("/", neither, ("-", 1, product))), 1),
        "drastic product": ("case", ("==", high, 1), low, 0),
        "drastic sum": ("case", ("==", low, 0), high, 1),
        "nilpotent minimum": ("case", ("<", 1, total), low, 0),
        "nilpotent maximum": ("case", ("<", total, 1), high, 1),
    }[name]


def folded(name: str, parts: Sequence[Expression], keep: Callable[[Expression], Expression]) -> Expression:
    """The norm of many degrees. It is nested by halves, so that it stays shallow. `keep` may name each half."""
    if len(parts) == 1:
        return parts[0]
    halves = parts[: len(parts) // 2], parts[len(parts) // 2 :]
    return norm(name, *(keep(folded(name, half, keep)) for half in halves))


def _s_curve(x: Expression, start: float, full: float) -> Expression:
    along = ("/", ("-", x, start), full - start)
    rest = ("-", 1, along)
    bend = (("<=", along, 0.5), ("*", 2, along, along), ("-", 1, ("*", 2, rest, rest)))
    return ("case", ("<=", full, x), 1, *((("<=", x, start), 0, *bend) if start < full else (0,)))


def _sigmoid(x: str, centre: float, slope: float) -> Expression:
    return ("/", 1, ("+", 1, ("exp", ("min", ("*", -slope, ("-", x, centre)), _LARGEST_EXPONENT))))
