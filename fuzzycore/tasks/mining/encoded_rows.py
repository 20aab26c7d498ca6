"""A set of rows in the form that the kernels take, and the quality measures of rules on it."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from fuzzycore.tasks.mining import kernels as k
from fuzzycore.tasks.mining.catalogue import Catalogue
from fuzzycore.tasks.mining.extensions import best_extensions, draw_samples

# Extensions are proposed from a sample of this many positive and negative rows each, or this share of a large table.
_LEAST_SAMPLE, _SAMPLE_SHARE = 500, 1 / 32
# Extensions maximise support times a power of confidence. A low power favours general rules, a high one pure ones.
_POWERS = (0.3, 60.0)
_BATCH = 32


class Measures(NamedTuple):
    """The quality of some rules. Support, confidence and lift are fuzzy; unusualness is KEEL's crisp WRAcc."""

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
    def z_score(self) -> np.ndarray:
        """How clearly the least useful condition raises the share of positives, in standard deviations."""
        return self.sums[:, k.LEAST_Z]

    @property
    def promising(self) -> np.ndarray:
        """Whether each rule is worth a test on the held-out rows."""
        return (self.z_score >= k.PROMISING_Z) & (self.lift > 1)

    def take(self, chosen: np.ndarray) -> "Measures":
        return Measures(self.sums[chosen], self.rows)


def lengths(rules: np.ndarray) -> np.ndarray:
    """Each rule's number of conditions, with its conclusion."""
    return np.count_nonzero(rules, axis=1)


def in_order(rules: np.ndarray) -> np.ndarray:
    """The canonical form of each rule: its conditions in falling order, so that empty slots come last."""
    ordered = rules.copy()
    ordered[:, :0:-1].sort()
    return ordered


def distinct(rules: np.ndarray) -> np.ndarray:
    ordered = in_order(rules)
    ordered, is_new = ordered[np.lexsort(ordered.T[::-1])], np.ones(len(rules), bool)
    is_new[1:] = (ordered[1:] != ordered[:-1]).any(axis=1)
    return ordered[is_new]


@dataclass(frozen=True)
class EncodedRows:
    """Rows as their positions on each attribute. Rules and positions are as in `kernels`."""

    catalogue: Catalogue
    positions: np.ndarray  # (attributes, rows), in float32
    _shares: dict[int, float] = field(default_factory=dict)

    @property
    def count(self) -> int:
        return self.positions.shape[1]

    def where(self, chosen: np.ndarray) -> "EncodedRows":
        return EncodedRows(self.catalogue, self.positions.take(np.flatnonzero(chosen), axis=1))

    def measure(self, rules: np.ndarray) -> Measures:
        sums, catalogue = np.zeros((len(rules), k.SUMS)), self.catalogue
        excluded, rules = np.zeros((*rules.shape, 2)), np.ascontiguousarray(rules)
        k.measure(
            self.positions, catalogue.table, catalogue.thresholds, rules, _workspace(rules), excluded, sums
        )
        return Measures(sums, self.count)

    def degrees(self, rules: np.ndarray) -> np.ndarray:
        """The firing strength of each rule on each row, as (rules, rows)."""
        out = np.empty((len(rules), self.count), np.float32)
        k.fire(self.positions, self.catalogue.table, np.ascontiguousarray(rules), _workspace(rules), out)
        return out

    def covered(self, rules: np.ndarray) -> np.ndarray:
        return self.degrees(rules) > k.HALF

    def extended(
        self, rules: np.ndarray, usable: np.ndarray, unusual: int, balanced: int, rng: np.random.Generator
    ) -> np.ndarray:
        """The best ways to fill the empty last slot of these rules with a selector that is `usable`.

        Each rule gives its `unusual` extensions of the highest unusualness, on different attributes, and its best
        extension for each of `balanced` trade-offs between support and confidence.
        """
        found = [rules[:0]]
        for begin in range(0, len(rules), _BATCH):
            batch = np.ascontiguousarray(rules[begin : begin + _BATCH])
            best, merits = self._best_extensions(batch, usable, balanced, rng)
            attributes = len(self.positions)
            leading = np.argsort(-merits[:, :attributes], axis=1, kind="stable")[:, :unusual]
            selectors = np.hstack([best[np.arange(len(batch))[:, None], leading], best[:, attributes:]])
            children = batch.repeat(selectors.shape[1], axis=0)
            children[:, -1] = selectors.ravel()
            found.append(children[children[:, -1] > 0])
        return distinct(np.concatenate(found))

    def _positive_shares(self, conclusions: np.ndarray) -> list[float]:
        if new := sorted(set(conclusions.tolist()) - self._shares.keys()):
            positives = self.measure(np.array(new)[:, None]).sums[:, k.POSITIVES]
            self._shares.update(zip(new, (positives / self.count).tolist(), strict=True))
        return [self._shares[selector] for selector in conclusions.tolist()]

    def _best_extensions(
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
        draw_samples(
            self.positions, catalogue.table, catalogue.thresholds, rules, offsets, _workspace(rules), *sample
        )
        criteria = np.empty((count, 1 + balanced))
        criteria[:, 0] = self._positive_shares(rules[:, 0])
        steps = (np.arange(balanced) + rng.random((count, balanced))) / max(balanced, 1)
        criteria[:, 1:] = _POWERS[0] * (_POWERS[1] / _POWERS[0]) ** steps
        bins = np.empty((2, 2 * catalogue.extents[:, 2].max(), 8), np.float32)
        best = np.zeros((count, len(self.positions) + balanced), np.int64)
        merits = np.full(best.shape, -1e30)
        best_extensions(
            self.positions,
            catalogue.table,
            catalogue.extents,
            usable,
            rules,
            sample,
            criteria,
            bins,
            best,
            merits,
        )
        return best, merits


def _workspace(rules: np.ndarray) -> np.ndarray:
    return np.empty((rules.shape[1] + 2, k.BLOCK), np.float32)
