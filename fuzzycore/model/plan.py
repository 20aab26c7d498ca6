"""A program with what it takes to run it: its room, and where its results and parameters stand."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from sys import float_info
from typing import NamedTuple

import numpy as np

from fuzzycore.errors import InputError
from fuzzycore.model import uncompiled
from fuzzycore.model.program import FAR, HOLD, OPERATION, Program

_BLOCK = 256
_ROOM = 1 << 20  # numbers; a model with thousands of rules takes fewer rows at a time
_NOTHING = np.empty((0, 0))


class Inference(NamedTuple):
    scores: np.ndarray  # (outputs, rows)
    firing: np.ndarray  # (rules, rows), or empty if it was not asked for
    covers: np.ndarray  # (rules,): how many rows each rule fires on at one half or more
    has_far_values: bool = False  # whether any value lay outside its variable's usual range


class Sampling(NamedTuple):
    """How to work out the degrees of the outputs' terms on their grids."""

    plan: "Plan"
    grids: np.ndarray  # (samples, outputs), padded with gaps


@dataclass(frozen=True, eq=False)
class Plan:
    """`outputs`, `rules` and `bounds` are registers: of each score, of each rule's firing, and of the lower
    and upper end of each score and then of each firing. `places` are slices of `program.numbers`.
    """

    program: Program
    columns: tuple[str, ...]
    outputs: tuple[int, ...]
    rules: tuple[int, ...]
    places: dict[Hashable, slice]
    bounds: tuple[int, ...] = ()
    sampling: Sampling | None = None
    usual: tuple[tuple[float, float], ...] = ()  # each variable's usual range

    def room(self, rows: int = 1) -> tuple[np.ndarray, np.ndarray]:
        """Fresh `room` and `scratch` for `inference.run`."""
        registers, holds, samples = self._needs
        room = np.full((registers, rows), np.nan) if holds else np.empty((registers, rows))
        return room, np.empty((2, samples)) if samples else _NOTHING

    def with_numbers(self, numbers: np.ndarray) -> "Plan":
        """The same steps with other parameters. The outputs' terms are sampled again."""
        samples = self.program.samples
        if self.sampling:
            plan, grids = self.sampling
            degrees = plan.with_numbers(numbers).infer(grids, np.arange(grids.shape[1])).scores
            inside = degrees > 0
            ends = (len(grids) - inside[:, ::-1].argmax(axis=1)) * inside.any(axis=1)
            samples = np.column_stack([degrees, inside.argmax(axis=1), ends])
        return replace(self, program=self.program._replace(numbers=numbers, samples=samples))

    def infer(self, values: np.ndarray, positions: np.ndarray, firing: bool = False) -> Inference:
        rows, rules = len(values), len(self.rules)
        if uncompiled.takes(self.program, rows):
            kernel, shown, width = self._call_of(uncompiled.infer, uncompiled.ROWS)
        else:
            kernel, shown, width = self._call
        scores, covers = np.empty((len(self.outputs), rows)), np.zeros(rules, np.int64)
        fired = np.empty((rules, rows * firing))
        room, scratch = self.room(rows if 0 < rows < width else width)
        verdict = kernel(
            self.program, shown, values, positions, self._usual, room, scratch, scores, fired, covers
        )
        if verdict >= 0:
            raise InputError(f"The column {self.columns[verdict]!r} holds an infinite value.")
        return Inference(scores, fired, covers, verdict == FAR)

    def __getstate__(self) -> dict:
        """Compiled code cannot be pickled."""
        return {name: value for name, value in vars(self).items() if name != "_call"}

    @cached_property
    def _usual(self) -> np.ndarray:
        return np.array(self.usual or [(-float_info.max, float_info.max)] * len(self.columns)).reshape(-1, 2)

    @cached_property
    def _needs(self) -> tuple[int, bool, int]:
        steps = self.program.steps
        return len(self.columns) + len(steps), HOLD in steps[:, OPERATION], self.program.samples.shape[1]

    @cached_property
    def _call(self) -> tuple[Callable[..., int], np.ndarray, int]:
        from fuzzycore.model.compiled import inference_kernel

        return self._call_of(inference_kernel(*self.program[-3:]), _BLOCK)

    def _call_of(self, kernel: Callable[..., int], rows: int) -> tuple[Callable[..., int], np.ndarray, int]:
        width = max(min(rows, _ROOM // max(self._needs[0], 1)), 16)
        return kernel, np.array(self.outputs + self.rules, np.int64), width
