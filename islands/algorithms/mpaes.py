"""(2+2)M-PAES (Cococcioni, Ducange, Lazzerini and Marcelloni, 2007)."""

import moocore
import numpy as np

from islands.algorithms.evolution import Mating, Strategy

_DIVISIONS = 8


class Mpaes(Strategy):
    """The population is an archive of non-dominated members, truncated on an adaptive grid. Random pairs mate.

    The paper updates the archive after each pair's two children. Here a generation's pairs breed at once.
    """

    def survive(self, points: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
        archive = np.flatnonzero(moocore.is_nondominated(points))
        if len(archive) <= size:
            return archive
        archive = rng.permutation(archive)
        # The extreme members define the grid, so they come first in their cells and survive.
        ends = np.isin(np.arange(len(archive)), points[archive].argmin(axis=0))
        archive = archive[np.argsort(~ends, kind="stable")]
        seen: dict[bytes, int] = {}
        crowd = []
        for cell in np.minimum(points[archive] * _DIVISIONS, _DIVISIONS - 1).astype(np.uint8):
            crowd.append(seen.setdefault(cell.tobytes(), 0))
            seen[cell.tobytes()] += 1
        return archive[np.argsort(crowd, kind="stable")[:size]]

    def mate(self, points: np.ndarray, count: int, rng: np.random.Generator) -> Mating:
        pairs = rng.integers(len(points), size=(-(-count // 2), 2))
        return Mating(pairs.ravel()[:count], pairs[:, ::-1].ravel()[:count])
