"""A model as a list of steps over arrays, which is what inference runs.

A *register* is one row of a work array, with a value for each row of data in the current block. The first
registers hold the variables. Each step fills one more register from earlier ones, its *operands*, and from
its own parameters.
"""

from collections.abc import Hashable, Iterable
from typing import NamedTuple

import numpy as np

# The operations come in four tiers, and a model compiles only those up to the highest that it uses.
# Each tier is a module of the package `steps`, which says what its operations do.
TRAPEZOID, CATEGORIES, FILL, WHERE_MISSING, MULTIPLY, ADD = range(6)
GAUSSIAN, JOIN, DOT, DIVIDE, CUT_OFF, REDUCE = range(AVERAGES := 10, 16)
DEFUZZIFY = SETS = 20
CURVE, POINTS, INVERSE, HEDGE, FUNCTION, CLIP, HOLD = range(EXPERT := 30, 37)

# The columns of `steps`. VARIANT tells apart the norms, curves, hedges or functions of one operation.
OPERATION, VARIANT, FIRST, COUNT, AT = range(5)


# The status of a run over a table with no infinite value: all values are usual, or some are far out of range.
USUAL, FAR = -1, -2


class Program(NamedTuple):
    """The steps as plain arrays, which compiled code can take. The last three fields say which tiers are needed."""

    steps: np.ndarray  # (steps, 5)
    operands: np.ndarray  # A step reads COUNT of these registers, from the position FIRST on.
    numbers: np.ndarray  # A step's parameters begin at the position AT.
    # (terms, resolution + 2): the sampled membership function of each Mamdani term, then the start and the end of
    # its support.
    samples: np.ndarray
    # True or None. numba compiles for the types of arguments, and leaves out a branch that tests for None.
    averages: bool | None
    sets: bool | None
    expert: bool | None


class Builder:
    """Collects the steps of a program.

    `inputs` is the number of variables. The steps' parameters are appended to `numbers`, and `places` records
    the slice of it that belongs to each step with a name.
    """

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
        """Add a step, and return the register of its result. An equal earlier step is reused."""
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
        """Add a step for the constant plus each factor times its register. `parts` are (factor, register) pairs."""
        parts = list(parts)
        return self.step(ADD, (at for _, at in parts), (constant, *(factor for factor, _ in parts)), 0, name)

    def program(self, tier: int) -> Program:
        """The steps so far, as a program that compiles the tiers up to that of the operation `tier`."""
        return Program(
            np.array(self.steps, np.int64).reshape(-1, 5),
            np.array(self.operands, np.int64),
            np.array(self.numbers, np.float64),
            np.empty((0, 0)),
            *(tier >= first or None for first in (AVERAGES, SETS, EXPERT)),
        )
