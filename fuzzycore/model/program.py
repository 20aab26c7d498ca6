"""A model as a list of steps over arrays, which is what inference runs.

Each step fills one register, a row of `room`, from earlier registers, for a block of the table's rows.
The first registers hold the variables.
"""

from collections.abc import Hashable, Iterable
from typing import NamedTuple

import numpy as np

# Steps come in four tiers, and a model compiles only those up to the highest that it uses.
TRAPEZOID, CATEGORIES, FILL, WHERE_GAP, MULTIPLY, ADD = range(6)
GAUSSIAN, JOIN, DOT, DIVIDE, CUT_OFF, REDUCE = range(AVERAGES := 10, 16)
DEFUZZIFY = SETS = 20
CURVE, POINTS, INVERSE, HEDGE, FUNCTION, CLIP, HOLD = range(EXPERT := 30, 37)

# The columns of `steps`. VARIANT tells apart the norms, curves, hedges or functions of one operation.
OPERATION, VARIANT, FIRST, COUNT, AT = range(5)


# What running a program over a table returns if no value is infinite.
USUAL, FAR = -1, -2


class Program(NamedTuple):
    steps: np.ndarray  # (steps, 5)
    operands: np.ndarray  # registers: a step reads COUNT of them, from FIRST
    numbers: np.ndarray  # parameters: a step's begin at AT
    samples: np.ndarray  # (terms, 2 + resolution): an output term's degrees, then where they start and end
    # True or None. numba compiles for the types of arguments, and leaves out a branch that tests for None.
    averages: bool | None
    sets: bool | None
    expert: bool | None


class Builder:
    """Collects steps. `places` says where the numbers that were given a name stand."""

    def __init__(self, inputs: int, numbers: list[float], places: dict[Hashable, slice]) -> None:
        self.inputs, self.numbers, self.places = inputs, numbers, places
        self.steps: list[tuple[int, ...]] = []
        self.operands: list[int] = []
        self.tier = 0
        self._made: dict[tuple, int] = {}

    def step(
        self,
        operation: int,
        operands: Iterable[int] = (),
        numbers: Iterable[float] = (),
        variant: int = 0,
        name: Hashable = None,
    ) -> int:
        """The register that holds the result. A step that has been asked for before is not done again."""
        operands, numbers = tuple(operands), tuple(numbers)
        key = (operation, variant, operands, numbers, name)
        if key not in self._made:
            self._made[key] = self.inputs + len(self.steps)
            place = slice(len(self.numbers), len(self.numbers) + len(numbers))
            if name is None or self.places.setdefault(name, place) is place:
                self.numbers += numbers
            at = self.places.get(name, place).start
            self.steps.append((operation, variant, len(self.operands), len(operands), at))
            self.operands += operands
            self.tier = max(self.tier, operation)
        return self._made[key]

    def add(self, constant: float, parts: Iterable[tuple[float, int]] = (), name: Hashable = None) -> int:
        """The constant plus each factor times its register."""
        parts = list(parts)
        return self.step(ADD, (at for _, at in parts), (constant, *(factor for factor, _ in parts)), 0, name)

    def program(self, tier: int) -> Program:
        return Program(
            np.array(self.steps, np.int64).reshape(-1, 5),
            np.array(self.operands, np.int64),
            np.array(self.numbers, np.float64),
            np.empty((0, 0)),
            *(tier >= first or None for first in (AVERAGES, SETS, EXPERT)),
        )
