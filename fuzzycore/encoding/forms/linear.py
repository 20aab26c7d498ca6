"""Linear rules (Takagi, Sugeno and Kang): averaged rules that each conclude a linear function of a few inputs."""

from collections.abc import Sequence

import numpy as np

from fuzzycore.encoding.forms.aggregating import Slot
from fuzzycore.encoding.forms.averaged import Singleton
from fuzzycore.encoding.forms.tail import Tail
from fuzzycore.encoding.forms.variation import AggregatingVariation
from fuzzycore.encoding.layout import CATEGORIES, CONDITIONS, WEIGHT, Space, split
from fuzzycore.encoding.variation import Variation
from fuzzycore.model.rounding import round_to
from fuzzycore.model.term import Term
from fuzzycore.training.aggregation import SLOPE_UNIT
from fuzzycore.training.blocks import Rows

# In forward selection, a slope must gain this many nats for each row, over the number of conditions so far.
_SELECTION_PRICE = 0.15


class Linear(Singleton):
    lead, most_slopes = 1.5, 8

    def variation(self, rows: Rows) -> Variation:
        return _SlopeVariation(self.space, rows, self.tail) if self.tail.slopes else super().variation(rows)

    def _term(self, bias: float, slot: Slot, step: float) -> Term:
        """The constant makes up for the slopes' rounding at the features' centres."""
        scale, slopes = self.loss.scale, dict[str, float]()
        constant, first = (
            self.loss.centre + scale * (bias + slot[WEIGHT]),
            CONDITIONS + 2 * self.space.longest_rule + 2,
        )
        genes = slot[first : first + 2 * self.tail.slopes]
        for at, gene in sorted(zip(genes[::2], genes[1::2], strict=True)):
            if at:
                feature = self.features[int(at) - 1]
                slope = round_to(scale * SLOPE_UNIT * gene / feature.scale, step / feature.scale)
                constant -= slope * feature.centre
                slopes |= {feature.variable.name: slope} if slope else {}
        numbers = (round_to(constant, step), *slopes.values())
        return Term("", "linear" if slopes else "constant", numbers, inputs=tuple(slopes))


class _SlopeVariation(AggregatingVariation):
    """After each mutation, stepwise regression adds the slopes that pay and drops those that do not."""

    def __init__(self, space: Space, rows: Rows, tail: Tail) -> None:
        super().__init__(space, rows, tail)
        self.numbers = np.flatnonzero(space.features[:, CATEGORIES] == 0)
        self.slope_genes = CONDITIONS + 2 * space.longest_rule + 2 + 2 * np.arange(tail.slopes)

    def _begin(self, parent: np.ndarray, costs_to_beat: Sequence[float], rng: np.random.Generator) -> None:
        """A slope has to gain about what a condition gains on the parent's stretch of the front."""
        rules = split(self.space, parent)[1]
        conditions = rules[:, CONDITIONS : CONDITIONS + 2 * self.space.longest_rule : 2]
        size = int(np.count_nonzero(conditions) + np.count_nonzero(rules[:, self.slope_genes]))
        low, high = size * 3 // 5, min(size * 3 // 2 + 1, len(costs_to_beat) - 1)
        gain = (costs_to_beat[low] - costs_to_beat[high]) / (high - low) if costs_to_beat else 0.0
        price = gain or _SELECTION_PRICE * self.rows.total / (1 + size)
        self.price = price * rng.lognormal(0, 0.8 if costs_to_beat else 0.5)

    def _offered(self, genome: np.ndarray, seed: int) -> np.ndarray:
        """Slopes to try, as (rule, feature) in random order. Features that the model uses tend to come first."""
        _, rules, partitions = split(self.space, genome)
        favour = self.score_test.chances * (1 + 2 * (partitions[:, 0] > 0))
        sloped = rules[:, self.slope_genes].astype(np.int64)
        favour[sloped[sloped > 0] - 1] = 3
        count = np.count_nonzero(rules[:, CONDITIONS])
        draws = (
            np.random.default_rng(seed).exponential(size=(count, len(self.numbers))) / favour[self.numbers]
        )
        rule, number = np.divmod(draws.ravel().argsort()[: len(self.table)], len(self.numbers))
        return np.column_stack([rule, self.numbers[number]])

    def _descend(
        self, genome: np.ndarray, passes: int, curvature: float, cost_to_beat: float
    ) -> tuple[float, int, bool]:
        cost, size, changed = super()._descend(genome, passes, curvature, cost_to_beat)
        # The same conditions with more or fewer slopes are another model, so the size goes into the fingerprint.
        genome[0] = (np.floor(genome[0] * 2**30) + size / 1024) / 2**30
        return cost, size, changed
