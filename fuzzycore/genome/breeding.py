"""From a parent to a refined child."""

from typing import NamedTuple

import numpy as np

from fuzzycore.genome.candidates import make_scan
from fuzzycore.genome.layout import CONDITIONS, REQUIRED, Space, split
from fuzzycore.genome.moves import Move, make_move
from fuzzycore.genome.refinement import refine
from fuzzycore.genome.residual import make_residual, take_residual
from fuzzycore.genome.wiring import room_for
from fuzzycore.kernel.rows import Rows


class Child(NamedTuple):
    genome: np.ndarray
    size: int  # its number of conditions
    cost: float  # infinite if it lacks a required feature


class Breeder:
    """Varies and refines genomes on one set of rows. It holds the memory for that, and no other state."""

    def __init__(self, space: Space, rows: Rows) -> None:
        self.space, self.rows, self.room = space, rows, room_for(space)
        self.scan = make_scan(space, rows, make_residual(space, rows))
        self.required = np.flatnonzero(space.features[:, REQUIRED])
        t = space.tuning
        self.moves = [
            [Move.EXTEND],
            [Move.SHRINK],
            [Move.SHRINK, Move.EXTEND],
            [Move.REPLACE],
            [Move.REGRAIN],
            [Move.CROSS],
        ]
        self.cum = np.cumsum(t[20:25])

    def refined(self, genome: np.ndarray, passes: int) -> Child:
        """Any vector within the bounds, repaired and refined."""
        genome = genome.copy()
        self._move(genome, genome, Move.NONE, 0)
        return self._refine(genome, passes, self._residual(genome), np.inf)

    def grown(self, parent: Child, rng: np.random.Generator) -> Child:
        """The parent with the conditions added that promise most."""
        genome, curvature = parent.genome.copy(), self._residual(parent.genome)
        self._move(genome, genome, Move.EXTEND, int(rng.integers(2**31)), int(self.space.tuning[26]))
        return self._refine(genome, int(self.space.tuning[32]), curvature, parent.cost)

    def child(
        self,
        parent: np.ndarray,
        mate: np.ndarray,
        strength: float,
        bars: list[float],
        rng: np.random.Generator,
    ) -> Child:
        """The best of a few tries, each from the last one that beat `bars`, the cost to beat at each size.

        `strength` is the chance of each further move before a try is judged.
        """
        t = self.space.tuning
        tries, curvature = [], None
        for _ in range(int(t[29])):
            genome = parent.copy()
            moves = list(self.moves[self.cum.searchsorted(rng.random())])
            while rng.random() < 0.6 * strength:
                moves += self.moves[self.cum.searchsorted(rng.random())]
            curvature = self._residual(genome) if curvature is None else curvature
            for number, move in enumerate(moves):
                if number:
                    self._refine(genome, int(t[19]), curvature, np.inf)
                    curvature = self._residual(genome)
                size = self._move(genome, mate, move, int(rng.random() * 2**31), int(t[27]))
            tries.append(child := self._refine(genome, int(t[33]), curvature, bars[size] + t[28]))
            if child.cost < bars[child.size] and child is min(
                tries, key=lambda each: each.cost - bars[each.size]
            ):
                parent, curvature = genome, None
            elif len(moves) > 1:
                curvature = None
        return min(tries, key=lambda each: each.cost - bars[each.size])

    def _residual(self, genome: np.ndarray) -> float:
        return take_residual(self.space, genome, self.rows, self.scan.residual, self.room)

    def _move(self, genome: np.ndarray, mate: np.ndarray, move: Move, seed: int, proposals: int = 1) -> int:
        return make_move(
            self.space, genome, mate, self.rows, self.scan, self.room, move.value, proposals, seed
        )

    def _refine(self, genome: np.ndarray, passes: int, curvature: float, bar: float) -> Child:
        """Rules that end with no weight are dropped, and the rest refined again."""
        self.space.tuning[30] += 1
        while True:
            cost, size, idle = refine(self.space, genome, self.rows, self.room, passes, curvature, bar)
            if not idle:
                break
            self._move(genome, genome, Move.NONE, 0)
        if size and len(self.required):
            used = split(self.space, genome)[1][:, CONDITIONS::2] - 1
            cost = cost if np.isin(self.required, used).all() else np.inf
        return Child(genome, size, cost)
