"""Single-winner rules: a class scores as its strongest rule, which is its firing strength times its certainty."""

import numpy as np

from fuzzycore.encoding.forms.aggregating import AggregatingForm, Premise, Slot, scaled_strengths
from fuzzycore.encoding.forms.variation import AggregatingVariation
from fuzzycore.encoding.layout import CONDITIONS, OUTPUT, WEIGHT, split
from fuzzycore.encoding.mutation import Mutation, mutate
from fuzzycore.encoding.variation import Child, Variation
from fuzzycore.model.model import Model
from fuzzycore.model.rule import Rule
from fuzzycore.training.blocks import Rows

_STEP_TRIES = 4
_WON = 1.0  # a rule has won a row once it lifts its class's score by this much


class Winner(AggregatingForm):
    for_classes, most_rules, lead = True, 40, 0.0

    def variation(self, rows: Rows) -> Variation:
        return _WinnerVariation(self.space, rows, self.tail)

    def _concluding(
        self, biases: list[float], slots: list[Slot], premises: list[Premise], error: float, fineness: float
    ) -> Model:
        target, classes = self.problem.target, self.problem.classes
        logs = [biases[int(slot[OUTPUT])] + slot[WEIGHT] + self.lead for slot in slots]
        certainties = scaled_strengths(logs + biases, 0.01)
        rules = tuple(
            Rule(premise, target, classes[int(slot[OUTPUT])], certainty)
            for slot, premise, certainty in zip(slots, premises, certainties, strict=False)
        )
        default = tuple(certainties[len(slots) :])
        return Model(target, classes, default, rules, self.problem.columns, single_winner=True)


class _WinnerVariation(AggregatingVariation):
    """The score test assumes that rules add up, so it would favour rows that a stronger rule already wins."""

    def grown(self, parent: Child, rng: np.random.Generator) -> Child:
        """The score test only approximates a condition's gain, so refine a few and keep the best."""
        grow = super().grown
        return min((grow(parent, rng) for _ in range(_STEP_TRIES)), key=lambda child: child.cost)

    def _mutate(
        self, genome: np.ndarray, mate: np.ndarray, mutation: Mutation, proposals: int, seed: int
    ) -> int:
        space, score_test = self.space, self.score_test
        biases, rules, _ = split(space, genome)
        count = int(np.count_nonzero(rules[:, CONDITIONS]))
        if mutation != Mutation.EXTEND or not count:
            return super()._mutate(genome, mate, mutation, proposals, seed)
        genes = np.arange(len(genome))
        if seed % 2:
            # With no free slot, the only way to grow is to lengthen a rule.
            genes = np.delete(genes, split(space, genes)[1][count:].ravel())
            space = space._replace(max_rules=count)
        else:
            residual = score_test.residual
            unwon = residual.scores < biases.repeat(len(self.rows.values))[:, None] + _WON
            score_test = score_test._replace(
                residual=residual._replace(
                    slopes=residual.slopes * unwon, curvatures=residual.curvatures * unwon
                )
            )
        part = genome[genes]
        size = mutate(
            space, part, part, self.rows, score_test, self.workspace, mutation.value, proposals, seed
        )
        genome[genes] = part
        return size
