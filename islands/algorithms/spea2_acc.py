"""SPEA2-Acc (Alcala, Gacto, Herrera and Alcala-Fdez, 2007): SPEA2 that favours the accurate end of the front."""

import numpy as np

from islands.algorithms.evolution import Mating
from islands.algorithms.spea2 import Spea2

_HALF = 4  # generations between the start and the restart


class Spea2Acc(Spea2):
    """Mating narrows from all members to the more accurate half. Then the search restarts from the most accurate.

    The paper restarts once, at half the budget, and empties the archive. No schedule here may read the budget,
    and migrants would refill an archive, so it restarts in each epoch and the new members compete with the old.
    """

    generation = 0

    def mate(self, points: np.ndarray, count: int, rng: np.random.Generator) -> Mating:
        halves, step = divmod(self.generation, _HALF)
        self.generation += 1
        by_error = points[:, 0].argsort(kind="stable")
        if halves % 2 and not step:
            best = np.full(count, by_error[0])
            return Mating(best, best, 1.0)
        allowed = np.sort(by_error[: max(1, round(len(points) * (1 - 0.5 * step / (_HALF - 1))))])
        parents, mates, _ = super().mate(points[allowed], count, rng)
        return Mating(allowed[parents], allowed[mates])
