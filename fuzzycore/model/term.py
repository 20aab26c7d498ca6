"""Linguistic terms: a name with a membership function, or a crisp value for a rule's consequent."""

from dataclasses import dataclass
from itertools import pairwise
from math import inf, isfinite
from typing import Literal

from fuzzycore.errors import InputError, unknown
from fuzzycore.model.formula import formula_names

Shape = Literal[
    "falling", "triangle", "rising", "trapezoid", "points", "gaussian", "two gaussians", "bell", "sigmoid",
    "sigmoid difference", "sigmoid excess", "sigmoid product", "s", "z", "pi", "cosine", "concave", "spike",
    "constant", "linear", "formula",
]  # fmt: skip

# What each shape's parameters are. "points" takes any number of pairs, "linear" a slope for each input.
PARAMETERS: dict[str, tuple[str, ...]] = {
    "falling": ("full", "end"),
    "triangle": ("start", "peak", "end"),
    "rising": ("start", "full"),
    "trapezoid": ("start", "full", "fading", "end"),
    "points": ("value", "degree"),
    "gaussian": ("centre", "width"),
    "two gaussians": ("left centre", "left width", "right centre", "right width"),
    "bell": ("centre", "width", "slope"),
    "sigmoid": ("centre", "slope"),
    "sigmoid difference": ("left centre", "left slope", "right centre", "right slope"),
    "sigmoid excess": ("left centre", "left slope", "right centre", "right slope"),
    "sigmoid product": ("left centre", "left slope", "right centre", "right slope"),
    "s": ("start", "full"),
    "z": ("full", "end"),
    "pi": ("start", "full", "fading", "end"),
    "cosine": ("centre", "width"),
    "concave": ("half", "full"),
    "spike": ("centre", "width"),
    "constant": ("value",),
    "linear": ("constant",),
    "formula": (),
}
# Piecewise linear membership functions, those that Tsukamoto's method can invert, and terms that are numbers.
STRAIGHT = ("falling", "triangle", "rising", "trapezoid")
MONOTONE = ("falling", "rising", "sigmoid", "s", "z", "concave")
CRISP = ("constant", "linear", "formula")
# How many widths, or inverse slopes, a curve reaches from its centre.
_TAILS = {"gaussian": 4, "two gaussians": 4, "bell": 4, "cosine": 0.5, "spike": 1}
_TAILS |= dict.fromkeys(("sigmoid", "sigmoid difference", "sigmoid excess", "sigmoid product"), 8)


@dataclass(frozen=True)
class Term:
    """A linguistic term, such as "low": a name with a membership function. A crisp consequent is a term too.

    Parameters
    ----------
    name : str
        The word that rules use. A crisp consequent needs none.
    shape : str
        The type of membership function, such as "triangle", "trapezoid", "falling", "rising" or "gaussian".
        For a crisp consequent it is "constant", "linear" or "formula". `PARAMETERS` in this module lists all
        shapes.
    parameters : tuple of float, default=()
        The shape's numbers in the column's own units, in the order that `PARAMETERS` gives. "points" takes
        any number of pairs of a value and a degree. "linear" takes a constant, then a slope for each of
        `inputs`.
    height : float, default=1.0
        A factor on the membership function, above 0 and at most 1.
    lower : Term, optional
        The lower membership function of an interval type-2 term. The term itself is then the upper one.
    inputs : tuple of str, default=()
        The names of the variables in a "linear" term.
    formula : str, default=""
        The arithmetic of a "formula" term, such as "2 * sin(x)".
    """

    name: str
    shape: Shape
    parameters: tuple[float, ...] = ()
    height: float = 1.0
    lower: "Term | None" = None
    inputs: tuple[str, ...] = ()
    formula: str = ""

    def __post_init__(self) -> None:
        if self.shape not in PARAMETERS:
            raise unknown("shape", self.shape, PARAMETERS)
        if need := self._unmet_requirement():
            raise InputError(f"The term {self.name!r} ({self.shape}) needs {need}.")
        if self.lower and not self._encloses(self.lower):
            raise InputError(
                f"The type-2 term {self.name!r} needs a lower bound that nowhere passes its upper one. "
                "Both are straight, or both are Gaussian with one centre."
            )

    def _unmet_requirement(self) -> str | None:
        """What the shape needs and this term lacks, in words for an error message, or None."""
        shape, numbers, names = self.shape, self.parameters, PARAMETERS[self.shape] + self.inputs
        given = ", ".join(f"{number:g}" for number in numbers[:12]) or "none"
        if not all(map(isfinite, numbers)):
            return f"finite numbers, not {given}"
        if not 0 < self.height <= 1:
            return f"a height above 0 and at most 1, not {self.height:g}"
        if (self.inputs and shape != "linear") or bool(self.formula) != (shape == "formula"):
            return "inputs only if it is linear, and a formula only if it is one"
        if shape == "points":
            fits = numbers and len(numbers) % 2 == 0 and all(0 <= degree <= 1 for degree in numbers[1::2])
            if not fits or any(a > b for a, b in pairwise(numbers[::2])):
                return f"pairs of a value and a degree from 0 to 1, in rising order of value, not {given}"
            return None
        if len(numbers) != len(names):
            return f"{len(names)} numbers ({', '.join(names)}), not {given}"
        if shape in (*STRAIGHT, "s", "z", "pi"):
            ordered = numbers if shape != "pi" else (*numbers[:2], *numbers[3:])
            is_flat = len(numbers) == 2 and numbers[0] == numbers[1]
            if is_flat or any(a > b for a, b in pairwise(ordered)) or numbers[-2] > numbers[-1]:
                return f"rising numbers, not {given}"
        if any(number <= 0 for name, number in zip(names, numbers, strict=True) if name.endswith("width")):
            return None if shape == "linear" else f"a width above 0, not {given}"
        if shape == "concave" and numbers[0] == numbers[1]:
            return f"two different numbers, not {given}"
        if shape == "formula":
            formula_names(self.formula)
        return None

    def _encloses(self, lower: "Term") -> bool:
        """Whether the membership function `lower` lies nowhere above this one."""
        if lower.lower or lower.height > self.height:
            return False
        if self.shape == lower.shape == "gaussian":
            return lower.peak == self.peak and lower.parameters[1] <= self.parameters[1]
        if self.shape not in STRAIGHT or lower.shape not in STRAIGHT:
            return False
        (start, full, fading, end), (first, top, last_top, last) = self.corners, lower.corners
        share = lower.height / self.height - 1e-9
        rises = start <= first and (top >= full or top - start >= share * (full - start))
        return rises and end >= last and (last_top <= fading or end - last_top >= share * (end - fading))

    @property
    def corners(self) -> tuple[float, ...]:
        """Where a straight term's membership leaves 0, reaches 1, leaves 1 and is back at 0. Open
        ends are infinite.
        """
        if self.shape == "falling":
            return (-inf, -inf, *self.parameters)
        if self.shape == "rising":
            return (*self.parameters, inf, inf)
        if self.shape == "trapezoid":
            return self.parameters
        left, peak, right = self.parameters
        return (left, peak, peak, right)

    @property
    def peak(self) -> float:
        """The value at which a falling, triangular, rising or Gaussian term has full membership."""
        return self.parameters[1 if self.shape in ("triangle", "rising") else 0]

    @property
    def reach(self) -> tuple[float, float] | None:
        """The interval over which the membership changes, without a curve's thin tails. None if it is not known."""
        shape, numbers = self.shape, self.parameters
        if shape in ("linear", "formula"):
            return None
        if shape == "points":
            return numbers[0], numbers[-2]
        if shape == "concave":
            numbers = (numbers[1], numbers[1] + 10 * (numbers[0] - numbers[1]))
        elif shape in _TAILS:
            pairs = zip(numbers[:3:2], numbers[1::2], strict=False)
            sides = [(centre, 1 / (size or 1) if "sigmoid" in shape else size) for centre, size in pairs]
            numbers = tuple(
                centre + sign * _TAILS[shape] * size for centre, size in sides for sign in (-1, 1)
            )
        return min(numbers), max(numbers)

    @property
    def reads(self) -> tuple[str, ...]:
        """The names of the variables that a linear term or a formula uses."""
        return formula_names(self.formula) if self.formula else self.inputs
