"""A model's program, with its work arrays and the positions of its results and parameters."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from sys import float_info
from typing import NamedTuple

import numpy as np

from fuzzycore.errors import InputError
from fuzzycore.model import uncompiled
from fuzzycore.model.program import FAR, HOLD, OPERATION, Program

_BLOCK_ROWS = 256
# A model with thousands of rules takes fewer rows at a time, to stay within this.
_MOST_REGISTER_CELLS = 1 << 20
_NO_SCRATCH = np.empty((0, 0))


class Inference(NamedTuple):
    """What inference gives for a table.

    Attributes
    ----------
    scores : ndarray of shape (n_scores, n_rows)
        A score for each class or output. A regressor's scores are its predictions.
    firing : ndarray of shape (n_rules, n_rows)
        The rules' firing strengths. It has no columns unless they were asked for.
    covers : ndarray of shape (n_rules,)
        The number of rows on which each rule has a firing strength of at least 0.5.
    has_far_values : bool
        Whether any value lay outside its variable's `usual_range`.
    """

    scores: np.ndarray
    firing: np.ndarray
    covers: np.ndarray
    has_far_values: bool = False


class Sampling(NamedTuple):
    """The plan that samples the membership functions of Mamdani outputs, and the points at which it does so."""

    plan: "Plan"
    grids: np.ndarray  # (samples, outputs), padded with NaN


@dataclass(frozen=True, eq=False)
class Plan:
    """A model as steps over arrays. `make_plan` and `Model.plan` give one.

    Each step fills a *register*, which is a row of the first array of `room()`.

    Attributes
    ----------
    program : Program
        The steps and their parameters.
    columns : tuple of str
        The column of each of the model's variables. The first registers hold their values.
    outputs : tuple of int
        The register of each score.
    rules : tuple of int
        The register of each rule's firing strength.
    places : dict
        The slice of `program.numbers` that holds each named parameter, under a key such as ("weight", 0) or
        ("term", "age", "low"). docs/models.md lists the keys.
    bounds : tuple of int
        The registers of the lower and the upper bound of each score, and then of each firing strength. The
        two differ only in a type-2 model.
    sampling : Sampling or None
        How to sample the terms of the Mamdani outputs, if there are any.
    usual : tuple of (float, float)
        Each variable's `usual_range`.
    """

    program: Program
    columns: tuple[str, ...]
    outputs: tuple[int, ...]
    rules: tuple[int, ...]
    places: dict[Hashable, slice]
    bounds: tuple[int, ...] = ()
    sampling: Sampling | None = None
    usual: tuple[tuple[float, float], ...] = ()

    def room(self, rows: int = 1) -> tuple[np.ndarray, np.ndarray]:
        """Allocate the work arrays that `fuzzycore.model.inference.run` needs.

        Parameters
        ----------
        rows : int, default=1
            The number of rows of data that one call of `run` may take.

        Returns
        -------
        registers : ndarray of shape (n_registers, rows)
        scratch : ndarray
        """
        count, holds, samples = self._needs
        registers = np.full((count, rows), np.nan) if holds else np.empty((count, rows))
        return registers, np.empty((2, samples)) if samples else _NO_SCRATCH

    def with_numbers(self, numbers: np.ndarray) -> "Plan":
        """The same steps with other parameters. The terms of Mamdani outputs are sampled again.

        Parameters
        ----------
        numbers : ndarray
            A changed copy of `program.numbers`.

        Returns
        -------
        Plan
        """
        samples = self.program.samples
        if self.sampling:
            plan, grids = self.sampling
            degrees = plan.with_numbers(numbers).infer(grids, np.arange(grids.shape[1])).scores
            inside = degrees > 0
            ends = (len(grids) - inside[:, ::-1].argmax(axis=1)) * inside.any(axis=1)
            samples = np.column_stack([degrees, inside.argmax(axis=1), ends])
        return replace(self, program=self.program._replace(numbers=numbers, samples=samples))

    def infer(self, values: np.ndarray, positions: np.ndarray, firing: bool = False) -> Inference:
        """Run the steps over a table of numbers.

        Parameters
        ----------
        values : ndarray of shape (n_rows, n_columns)
            Float64 values, with NaN for a missing one. A category is its position in the variable's
            categories.
        positions : ndarray of shape (n_variables,)
            The column of `values` that holds each variable.
        firing : bool, default=False
            Whether to keep the rules' firing strengths.

        Returns
        -------
        Inference
        """
        rows, rules = len(values), len(self.rules)
        if uncompiled.should_run(self.program, rows):
            kernel, results, width = self._call_of(uncompiled.infer, uncompiled.ROWS)
        else:
            kernel, results, width = self._call
        scores, covers = np.empty((len(self.outputs), rows)), np.zeros(rules, np.int64)
        fired = np.empty((rules, rows * firing))
        registers, scratch = self.room(rows if 0 < rows < width else width)
        status = kernel(
            self.program, results, values, positions, self._usual, registers, scratch, scores, fired, covers
        )
        if status >= 0:
            raise InputError(f"The column {self.columns[status]!r} holds an infinite value.")
        return Inference(scores, fired, covers, status == FAR)

    def __getstate__(self) -> dict:
        """Compiled code cannot be pickled."""
        return {name: value for name, value in vars(self).items() if name != "_call"}

    @cached_property
    def _usual(self) -> np.ndarray:
        return np.array(self.usual or [(-float_info.max, float_info.max)] * len(self.columns)).reshape(-1, 2)

    @cached_property
    def _needs(self) -> tuple[int, bool, int]:
        """The number of registers, whether any output holds its last value, and the length of a sampled term."""
        steps = self.program.steps
        return len(self.columns) + len(steps), HOLD in steps[:, OPERATION], self.program.samples.shape[1]

    @cached_property
    def _call(self) -> tuple[Callable[..., int], np.ndarray, int]:
        from fuzzycore.model.compiled import inference_kernel

        return self._call_of(inference_kernel(*self.program[-3:]), _BLOCK_ROWS)

    def _call_of(self, kernel: Callable[..., int], rows: int) -> tuple[Callable[..., int], np.ndarray, int]:
        """The kernel, the registers of the results, and the number of rows in a block."""
        width = max(min(rows, _MOST_REGISTER_CELLS // max(self._needs[0], 1)), 16)
        return kernel, np.array(self.outputs + self.rules, np.int64), width
