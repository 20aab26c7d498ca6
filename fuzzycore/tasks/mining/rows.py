"""Some of the rows, and what rules measure on them."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from fuzzycore.tasks.mining import kernels as k
from fuzzycore.tasks.mining.catalogue import Catalogue
from fuzzycore.tasks.mining.sweeps import draw, sweep

# A sweep proposes from a sample of about this many rows of either kind, or of this share of a large table.
_LEAST_SAMPLE, _SAMPLE_SHARE = 500, 1 / 32
# From powers of confidence that favour broad rules to those that favour pure ones.
_POWERS = (0.3, 60.0)
_BATCH = 32


class Measures(NamedTuple):
    """Support, confidence and lift are fuzzy. Unusualness counts a row as covered or not, as KEEL does."""

    sums: np.ndarray
    rows: int

    @property
    def support(self) -> np.ndarray:
        return self.sums[:, k.SUM_AC] / self.rows

    @property
    def confidence(self) -> np.ndarray:
        return self.sums[:, k.SUM_AC] / np.maximum(self.sums[:, k.SUM_A], 1e-30)

    @property
    def lift(self) -> np.ndarray:
        return self.confidence * self.rows / np.maximum(self.sums[:, k.SUM_C], 1e-30)

    @property
    def unusualness(self) -> np.ndarray:
        return (self.sums[:, k.COVERED_C] - self.covers * self.sums[:, k.SUM_C] / self.rows) / self.rows

    @property
    def covers(self) -> np.ndarray:
        return self.sums[:, k.COVERED]

    @property
    def surprise(self) -> np.ndarray:
        """How clearly the least useful condition raises the share of hits, in standard deviations."""
        return self.sums[:, k.WEAKEST]

    @property
    def promising(self) -> np.ndarray:
        return (self.surprise >= k.LEAST_SURPRISE) & (self.lift > 1)

    def take(self, chosen: np.ndarray) -> "Measures":
        return Measures(self.sums[chosen], self.rows)


def lengths(rules: np.ndarray) -> np.ndarray:
    """The conditions on both sides."""
    return np.count_nonzero(rules, axis=1)


def in_order(rules: np.ndarray) -> np.ndarray:
    """One spelling for each rule: its conditions in falling order, so that empty slots come last."""
    ordered = rules.copy()
    ordered[:, :0:-1].sort()
    return ordered


def distinct(rules: np.ndarray) -> np.ndarray:
    ordered = in_order(rules)
    ordered, is_new = ordered[np.lexsort(ordered.T[::-1])], np.ones(len(rules), bool)
    is_new[1:] = (ordered[1:] != ordered[:-1]).any(axis=1)
    return ordered[is_new]


@dataclass(frozen=True)
class Rows:
    catalogue: Catalogue
    positions: np.ndarray  # (axes, rows), in float32
    _shares: dict[int, float] = field(default_factory=dict)

    @property
    def count(self) -> int:
        return self.positions.shape[1]

    def where(self, chosen: np.ndarray) -> "Rows":
        return Rows(self.catalogue, self.positions.take(np.flatnonzero(chosen), axis=1))

    def measure(self, rules: np.ndarray) -> Measures:
        sums, catalogue = np.zeros((len(rules), k.SUMS)), self.catalogue
        shut_out, rules = np.zeros((*rules.shape, 2)), np.ascontiguousarray(rules)
        k.measure(self.positions, catalogue.table, catalogue.cuts, rules, _room(rules), shut_out, sums)
        return Measures(sums, self.count)

    def degrees(self, rules: np.ndarray) -> np.ndarray:
        """How far each rule's conditions hold, as (rules, rows)."""
        out = np.empty((len(rules), self.count), np.float32)
        k.fire(self.positions, self.catalogue.table, np.ascontiguousarray(rules), _room(rules), out)
        return out

    def covered(self, rules: np.ndarray) -> np.ndarray:
        return self.degrees(rules) > k.HALF

    def extended(
        self, rules: np.ndarray, usable: np.ndarray, unusual: int, balanced: int, rng: np.random.Generator
    ) -> np.ndarray:
        """Rules with their empty last slot filled.

        Each gives its `unusual` most unusual extensions, on different axes, and the best one for each of
        `balanced` balances of support and confidence.
        """
        found = [rules[:0]]
        for begin in range(0, len(rules), _BATCH):
            batch = np.ascontiguousarray(rules[begin : begin + _BATCH])
            best, merits = self._sweep(batch, usable, balanced, rng)
            axes = len(self.positions)
            leading = np.argsort(-merits[:, :axes], axis=1, kind="stable")[:, :unusual]
            lines = np.hstack([best[np.arange(len(batch))[:, None], leading], best[:, axes:]])
            children = batch.repeat(lines.shape[1], axis=0)
            children[:, -1] = lines.ravel()
            found.append(children[children[:, -1] > 0])
        return distinct(np.concatenate(found))

    def _hit_shares(self, conclusions: np.ndarray) -> list[float]:
        if new := sorted(set(conclusions.tolist()) - self._shares.keys()):
            hits = self.measure(np.array(new)[:, None]).sums[:, k.HITS]
            self._shares.update(zip(new, (hits / self.count).tolist(), strict=True))
        return [self._shares[line] for line in conclusions.tolist()]

    def _sweep(
        self, rules: np.ndarray, usable: np.ndarray, balanced: int, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        catalogue, count = self.catalogue, len(rules)
        shape = (count, 2, max(_LEAST_SAMPLE, int(self.count * _SAMPLE_SHARE)) + k.BLOCK)
        sample = (
            np.empty(shape, np.int32),
            np.empty((*shape, 4), np.float32),
            np.zeros((count, 2, 2), np.int64),
        )
        offsets = rng.integers(self.count, size=count)
        draw(self.positions, catalogue.table, catalogue.cuts, rules, offsets, _room(rules), *sample)
        aims = np.empty((count, 1 + balanced))
        aims[:, 0] = self._hit_shares(rules[:, 0])
        steps = (np.arange(balanced) + rng.random((count, balanced))) / max(balanced, 1)
        aims[:, 1:] = _POWERS[0] * (_POWERS[1] / _POWERS[0]) ** steps
        bins = np.empty((2, 2 * catalogue.spans[:, 2].max(), 8), np.float32)
        best = np.zeros((count, len(self.positions) + balanced), np.int64)
        merits = np.full(best.shape, -1e30)
        sweep(
            self.positions, catalogue.table, catalogue.spans, usable, rules, sample, aims, bins, best, merits
        )
        return best, merits


def _room(rules: np.ndarray) -> np.ndarray:
    return np.empty((rules.shape[1] + 2, k.BLOCK), np.float32)
