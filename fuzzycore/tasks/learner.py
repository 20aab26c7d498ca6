"""Examples in the kernel's form, and the rows that each stage of a search sees."""

from typing import Any

import numpy as np

from fuzzycore.genome.breeding import Breeder
from fuzzycore.genome.decoding import Decoder
from fuzzycore.genome.features import make_features
from fuzzycore.genome.residual import scores_of
from fuzzycore.kernel.rows import Rows, make_rows
from fuzzycore.tasks.examples import Examples
from fuzzycore.tasks.settings import Settings
from fuzzycore.tasks.space import make_space
from fuzzycore.tasks.task import Stage


class Learner:
    def __init__(self, examples: Examples, settings: Settings) -> None:
        self.examples = examples
        self.features = make_features(examples.variables, examples.values, examples.weight)
        self.space = make_space(self.features, examples.target, settings)
        target, truth = examples.target, examples.truth
        centre, scale = 0.0, 1.0
        if not target.classes:
            centre = float(np.average(truth, weights=examples.weight))
            scale = float(np.sqrt(np.average((truth - centre) ** 2, weights=examples.weight)))
            scale = scale if scale > 1e-12 * abs(centre) else 1e-3 * abs(centre) or 1.0
        self.decoder = Decoder(
            self.space,
            self.features.each,
            target.name,
            target.classes,
            examples.columns,
            centre,
            scale,
            settings.terms,
        )
        self.folds = int(examples.fold.max()) + 1
        self._breeders: dict[Stage | None, Breeder] = {}

    @property
    def searches(self) -> int:
        """With one fold, the search that gives the results leaves it out and so validates itself."""
        return 1 + self.folds * (self.folds > 1)

    def held_out(self, search: int) -> np.ndarray:
        """Which rows a search never sees."""
        if search == 0 and self.folds > 1:
            return np.zeros(len(self.examples.fold), bool)
        return self.examples.fold == max(search - 1, 0)

    def breeder(self, stage: Stage | None) -> Breeder:
        """For the rows of a stage, or with None for all rows."""
        if stage not in self._breeders:
            seen = ~self.held_out(stage.search) if stage else np.ones(len(self.examples.fold), bool)
            self._breeders[stage] = Breeder(self.space, self._rows(np.flatnonzero(seen)))
        return self._breeders[stage]

    def scores(self, genomes: np.ndarray, chosen: np.ndarray) -> list[np.ndarray]:
        """What each genome gives the chosen rows, as (outputs, rows) in the target's units."""
        rows, room, decoder = self._rows(chosen), self.breeder(None).room, self.decoder
        each = (scores_of(self.space, genome, rows, room)[:, : len(chosen)] for genome in genomes)
        return [decoder.centre + decoder.scale * scores.astype(float) for scores in each]

    def _rows(self, chosen: np.ndarray) -> Rows:
        """Weights are scaled to sum to Kish's effective number of rows, so that their unit does not matter."""
        examples, weight = self.examples, self.examples.emphasis[chosen]
        target = (examples.truth[chosen] - self.decoder.centre) / self.decoder.scale
        weight = weight / examples.emphasis.max() + 1e-12
        weight *= weight.sum() / (weight * weight).sum()
        return make_rows(
            self.features.encode(examples.values, chosen), len(self.features.each), target, weight
        )

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_breeders": {}}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Arrays reach a Ray worker read-only, which numba would compile everything again for."""
        vars(self).update(state)
        self.space = self.space._replace(features=self.space.features.copy(), boxes=self.space.boxes.copy())
