"""The defuzzification of a Mamdani output, as steps that loop over its sampled membership functions."""

from collections.abc import Sequence
from math import nan

import numpy as np

from fuzzycore.errors import Inexpressible
from fuzzycore.io.exports.membership import folded, norm
from fuzzycore.io.exports.steps import Steps
from fuzzycore.model.formula import Expression
from fuzzycore.model.steps.defuzzification import DEFUZZIFIERS, SET_NUMBERS, TIE
from fuzzycore.model.steps.norms import NORMS

Table = dict[str, list[float]]
# A loop's expression is written out whole. Most norms repeat their operands, so it grows fast with more sets.
_MOST_CUTS = 64


def defuzzified(
    made: Steps,
    tables: dict[str, Table],
    variant: int,
    strengths: Sequence[str],
    numbers: np.ndarray,
    samples: np.ndarray,
) -> Expression:
    """The expression for a DEFUZZIFY step. Adds a table with each sample's number and each term's
    membership there.
    """
    start, width, count, aggregation, first = numbers[:SET_NUMBERS].tolist()
    said = numbers[SET_NUMBERS : SET_NUMBERS + 2 * len(strengths)].reshape(-1, 2).astype(int).tolist()
    if not strengths:
        return nan
    if len(strengths) > _MOST_CUTS and NORMS[int(aggregation)] != "sum":
        raise Inexpressible(f"it takes the {NORMS[int(aggregation)]} of at most {_MOST_CUTS} concluded sets.")
    name = f"sets{len(tables) + 1}"
    table = tables[name] = {f"{name}_at": list(map(float, range(int(count))))}
    table |= {f"{name}_{term + 1}": samples[int(first) + term, : int(count)].tolist() for term, _ in said}
    cuts = [
        norm(NORMS[implication], strength, ("sample", f"{name}_{term + 1}"))
        for strength, (term, implication) in zip(strengths, said, strict=True)
    ]
    loops = _Loops(made, name, int(count), folded(NORMS[int(aggregation)], cuts, lambda half: half))
    area = loops.over("sum", loops.degree, "the area of the aggregated sets")
    defuzzifier = DEFUZZIFIERS[variant]
    if defuzzifier == "centroid":
        place: Expression = ("/", loops.over("sum", ("*", loops.degree, loops.at), "their moment"), area)
    else:
        place = loops.bisector(area) if defuzzifier == "bisector" else loops.of_maximum(defuzzifier)
    return ("case", ("<", 0, area), ("+", start, ("*", width, ("+", place, 0.5))), nan)


class _Loops:
    """Adds steps that loop over a table of samples. `degree` is the aggregated membership at one sample."""

    def __init__(self, made: Steps, table: str, count: int, degree: Expression) -> None:
        self.made, self.table, self.count, self.degree = made, table, count, degree
        self.at = ("sample", f"{table}_at")

    def over(self, reduction: str, expression: Expression, note: str = "") -> str:
        return self.made.step("over", (reduction, ("table", self.table), expression), note)

    def of_maximum(self, defuzzifier: str) -> Expression:
        """The position, in samples, that one of the defuzzifiers of the maximum gives."""
        height = self.over("greatest", self.degree, "their height")
        is_top = ("<", ("*", height, TIE), self.degree)
        if defuzzifier == "largest of maximum":
            return self.over("greatest", ("case", is_top, self.at, 0))
        if defuzzifier == "mean of maximum":
            return ("/", *(self.over("sum", ("case", is_top, each, 0)) for each in (self.at, 1)))
        first = self.over("least", ("case", is_top, self.at, self.count))
        if defuzzifier == "smallest of maximum":
            return first
        after = self.over("least", ("case", ("or", is_top, ("<", self.at, first)), self.count, self.at))
        return ("/", ("-", ("+", first, after), 1), 2)

    def bisector(self, area: str) -> Expression:
        """The middle of the first and the last place with half of the area on each side."""
        half, places = ("/", area, 2), []
        for test in (
            lambda passed: ("<", passed, ("*", half, TIE)),
            lambda passed: ("<=", ("*", passed, TIE), half),
        ):
            # A binary search for the sample in which the running area passes half.
            sample: Expression = 0
            for bit in reversed(range(self.count.bit_length())):
                further = ("+", sample, 2**bit)
                sample = self.made.step("sample", ("case", test(self._before(further)), further, sample))
            degree = self.over("sum", ("case", ("==", self.at, sample), self.degree, 0))
            places.append(("+", sample, -0.5, ("/", ("-", half, self._before(sample)), degree)))
        return ("/", ("+", *places), 2)

    def _before(self, sample: Expression) -> str:
        """The area to the left of a sample."""
        return self.over("sum", ("case", ("<", self.at, sample), self.degree, 0))
