"""From genes to a tuned model."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fuzzycore.encoding.term_tuning.inference import TunableInference
from fuzzycore.encoding.term_tuning.parameters import ModelParameters
from fuzzycore.encoding.term_tuning.shifts import Shift
from fuzzycore.model.model import Model
from fuzzycore.model.plan import Inference
from fuzzycore.model.rounding import round_to


class ScalingFactor(NamedTuple):
    """One gene from -1 to 1, which gives a factor from 1 / `most` to `most`. It is applied after all shifts."""

    multiplied: Sequence[int]
    divided: Sequence[int]
    most: float


class TermTuner:
    """Tunes the parameters of a model, and selects among its rules.

    A *point* has a gene for each shift and then one for each scaling factor, between `lower` and `upper`. At the
    point 0 the model is as given. For rule selection, a *genome* has a gene for each rule before the point, and the
    rule is kept where that gene is above one half.

    Parameters
    ----------
    parameters : The model's parameters.
    shifts : The shifts to search. A parameter belongs to at most one, and a shift with no range gets no gene.
    factors : The scaling factors to search.
    precision : A tuned model's parameters are rounded to this share of their shift's unit, or finer.
    """

    def __init__(
        self,
        parameters: ModelParameters,
        shifts: Iterable[Shift],
        factors: Sequence[ScalingFactor] = (),
        precision: float = 0.001,
    ) -> None:
        self.parameters, self.original, self._precision = parameters, parameters.model, precision
        self.shifts = [shift for shift in shifts if shift.least < shift.most]
        self.units = np.array([shift.unit or max(-shift.least, shift.most) for shift in self.shifts])
        ends = np.array([(shift.least, shift.most) for shift in self.shifts]).reshape(-1, 2).T / self.units
        self.lower, self.upper = (
            np.append(ends[0], [-1] * len(factors)),
            np.append(ends[1], [1] * len(factors)),
        )
        self.moves_term = np.array([not shift.unit for shift in self.shifts] + [False] * len(factors), bool)
        # For each parameter that some shift moves: its index, that shift's gene, and what a gene of 1 adds to it.
        moves = [
            (at, gene, sign * self.units[gene])
            for gene, shift in enumerate(self.shifts)
            for sign, indices in ((1, shift.indices), (-1, shift.mirrored))
            for at in indices
        ]
        indices, genes, self._amounts = np.reshape(moves, (-1, 3)).T
        self._moved, self._genes = indices.astype(np.int64), genes.astype(np.int64)
        self._log_factors = np.zeros((len(factors), len(parameters.given)))
        for row, factor in zip(self._log_factors, factors, strict=True):
            row[list(factor.multiplied)], row[list(factor.divided)] = (
                np.log(factor.most),
                -np.log(factor.most),
            )

    def genome_bounds(self) -> tuple[np.ndarray, np.ndarray]:
        rules = self.original.n_rules
        return np.append(np.zeros(rules), self.lower), np.append(np.ones(rules), self.upper)

    def split(self, genome: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The point of a genome, as a view, and whether each rule is kept."""
        rules = self.original.n_rules
        return genome[rules : rules + len(self.lower)], genome[:rules] > 0.5

    def values(self, point: np.ndarray) -> np.ndarray:
        """The model's parameters at a point, before rounding."""
        values = self.parameters.given.copy()
        values[self._moved] += point[self._genes] * self._amounts
        return values * self._factors(point) if len(self._log_factors) else values

    def infer(
        self,
        point: np.ndarray,
        kept: np.ndarray,
        table: np.ndarray,
        columns: np.ndarray,
        firing: bool = False,
    ) -> Inference:
        """What `model(point, kept)` infers but for rounding, at far less cost. It is for tuners without factors.

        `columns` gives the column of `table` for each of the given model's variables.
        """
        return self._inference.infer(self.values(point), kept, table, columns, firing)

    def model(self, point: np.ndarray, kept: np.ndarray | None = None) -> Model:
        """The tuned model, with the rules that are `kept` or else with all."""
        exact = self.values(point)
        # A parameter that is only scaled has no unit, and is rounded in proportion to its size.
        sizes = np.abs(self.parameters.given)
        sizes[self._moved] = np.abs(self._amounts)
        steps, values = (sizes * self._factors(point) * self._precision).tolist(), exact.tolist()
        for at in np.flatnonzero(np.abs(exact - self.parameters.given) > 0).tolist():
            values[at] = round_to(values[at], steps[at])
        rules = range(self.original.n_rules) if kept is None else np.flatnonzero(kept).tolist()
        return self.parameters.model_with(values, rules)

    def _factors(self, point: np.ndarray) -> np.ndarray:
        return np.exp(point[len(self.shifts) :] @ self._log_factors)

    @cached_property
    def _inference(self) -> TunableInference:
        return TunableInference(self.parameters)
