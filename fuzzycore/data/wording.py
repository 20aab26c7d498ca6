"""Name a variable's terms by the share of the rows that they hold for."""

import re
from collections.abc import Iterable
from itertools import combinations
from math import ceil, inf, log

import numpy as np

from fuzzycore.data.column_values import ColumnValues, Corners, degrees_at, is_one_sided, opposite
from fuzzycore.model.number_text import value_text
from fuzzycore.model.rule import NO, YES
from fuzzycore.model.term import Term

# Each word before "low" or "high", with the share of the rows that suits it best and the most that it may hold for.
_WORDS = (("extremely ", 0.02, 0.1), ("very ", 0.1, 0.25), ("", 0.3, 0.5), ("fairly ", 0.9, 0.5))
# A user's first term with such a name peaks at 0, if the column starts there.
NAMES_OF_ZERO = ("none", "no", "zero", "never", "nil", "nothing")
_SUPERLATIVES = {"low": "lowest", "high": "highest", "early": "earliest", "late": "latest"}


def named_terms(
    column: ColumnValues, shapes: Iterable[Corners], is_plain: bool = False
) -> dict[Corners, Term]:
    """A term for each trapezoid, from the lowest up. No two have the same name.

    A word such as "low" is for the rarer side, so a trapezoid that holds for most rows is "not high". With
    `is_plain`, a side that has only one term is just low or high, however few rows it holds for.
    """
    shapes = sorted(set(shapes), key=lambda corners: (corners[0] > -inf, corners[3] == inf, corners))
    names = {corners: _literal_name(corners, column) for corners in shapes}
    rarer = {corners: _rarer_side(corners, column) for corners in shapes if not names[corners]}
    for word, open_corner in zip(column.variable.term_names(2), (0, 3), strict=True):
        side = sorted({each for each in rarer.values() if abs(each[open_corner]) == inf})
        side.sort(key=column.share)
        shares = [max(column.share(each), _WORDS[2][1] * (is_plain and len(side) == 1)) for each in side]
        words = dict(zip(side, _names_by_share(shares, word), strict=True))
        names |= {own: "not " * (own != each) + words[each] for own, each in rarer.items() if each in words}
    terms, taken = {}, set[str]()
    for corners in shapes:
        name = names[corners]
        while name in taken:
            name += "'"
        taken.add(name)
        terms[corners] = trapezoid(name, corners)
    return terms


def trapezoid(name: str, corners: Corners) -> Term:
    """The term with these corners, in the simplest shape that has them."""
    start, full, fading, end = corners
    if start == -inf:
        return Term(name, "falling", (fading, end))
    if end == inf:
        return Term(name, "rising", (start, full))
    return Term(name, "triangle", (start, full, end)) if full == fading else Term(name, "trapezoid", corners)


def is_sharp(corners: Corners, column: ColumnValues) -> bool:
    """Whether each side is one step of the column's digits wide, so that every value has the degree 0 or 1."""
    sides = (corners[:2], corners[2:])
    return column.power is not None and all(abs(a) == inf or column.in_steps(b - a) == 1 for a, b in sides)


def is_literal(term: Term) -> bool:
    """Whether the term's name states its limits, so that it would be untrue if they moved."""
    return term in (NO, YES) or bool(
        re.match(r"around |exactly |from |.+ or (less|more|below|above)$", term.name)
    )


def _rarer_side(corners: Corners, column: ColumnValues) -> Corners:
    other = opposite(corners)
    return corners if column.share(corners) <= max(column.share(other), 0.5) else other


def _literal_name(corners: Corners, column: ColumnValues) -> str:
    """A name made of the limits, for a middle range or a sharp step. Otherwise nothing."""
    variable, (start, full, fading, _) = column.variable, corners
    first, last = (value_text(variable, each) if abs(each) < inf else "" for each in (full, fading))
    if not is_one_sided(corners):
        word = "around" if not is_sharp(corners, column) else "exactly" if first == last else "from"
        return f"{word} {first}" if first == last else f"{word} {first} to {last}"
    less, more = ("less", "more") if variable.reading == "number" else ("below", "above")
    name = f"{last} or {less}" if start == -inf else f"{first} or {more}"
    if not is_sharp(corners, column):
        # Many rows may have a degree of just one half. Then neither side is the rarer, and their value is the name.
        if min(column.share(corners), column.share(opposite(corners))) <= 0.5 + 1e-9:
            return ""
        middle = value_text(
            variable, float(column.distinct[np.abs(degrees_at(corners, column.distinct) - 0.5).argmin()])
        )
        return f"about {middle} or {less if start == -inf else more}"
    if variable.reading == "number" and variable.span == (0, 1) and column.power == 0:
        return (NO if start == -inf else YES).name
    is_zero = variable.reading == "number" and start == -inf and fading == 0 == (variable.span or (1,))[0]
    return "exactly 0" if is_zero else name


def _names_by_share(shares: list[float], word: str) -> list[str]:
    """The words that suit these rising shares best, in order. Where none are left, the shares themselves."""
    fitting = [
        chosen
        for chosen in combinations(_WORDS, len(shares))
        if all(share <= most + 1e-9 for share, (_, _, most) in zip(shares, chosen, strict=True))
    ]
    if not fitting:
        *rest, widest = shares
        return [*_names_by_share(rest, word), f"in the {_SUPERLATIVES[word]} {ceil(round(100 * widest, 6))}%"]
    best = min(
        fitting,
        key=lambda chosen: sum(
            log((share + 1e-3) / suits) ** 2 for share, (_, suits, _) in zip(shares, chosen, strict=True)
        ),
    )
    return [prefix + word for prefix, _, _ in best]
