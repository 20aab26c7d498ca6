"""Evolution of rules that each have their own Gaussian sets, which MOGUL and IMOFM share.

For each rule a genome has a gene that says whether the rule is in use, the centres of its input sets and its output
set, and then their widths. Centres and widths are shares of each variable's range.
"""

import numpy as np

from fuzzycore.methods.components.clusters import scatter_premises, scatter_terms
from fuzzycore.methods.components.conclusions import constants
from fuzzycore.methods.components.evolutionary import EvolutionaryMethod
from fuzzycore.methods.components.training_set import TrainingSet, extent
from fuzzycore.model.combination import make_plan
from fuzzycore.model.model import Model
from fuzzycore.model.plan import Inference

# An input set of this width is the universal set, and so no condition.
UNIVERSAL_WIDTH = 1.0
_LEAST_WIDTH, _WIDEST_OUTPUT = 0.03, 0.25


class ScatterSearch(EvolutionaryMethod):
    """The centroid of scaled and summed Gaussians is the mean of their centres, weighted by strength times width.

    So the search runs a Mamdani model as singletons with those weights, and samples no sets.
    """

    mamdani = True

    def __init__(self, rows: TrainingSet, rules: int) -> None:
        self.rows, self.points, self.count = rows, rows.scaled(), rules
        ones = np.ones((rules, self.points.shape[1]))
        self.lower = self._joined(0, -0.5 * ones, _LEAST_WIDTH * ones)
        self.upper = self._joined(
            1, 1.5 * ones, np.column_stack([UNIVERSAL_WIDTH * ones[:, 1:], _WIDEST_OUTPUT * ones[:, 0]])
        )
        self.lows, self.widths = np.array([extent(each) for each in (*rows.numbers, rows.output)]).T
        template = self._singletons(ones, ones, share=False)
        self.plan, self.positions = make_plan(template, tunable=True), rows.positions(template)
        places = self.plan.places
        # Where each rule's input sets, conclusion and weight stand among the plan's numbers.
        self.input_sets = np.array(
            [
                [places["term", each.variable.name, each.terms[0].name].start for each in rule.conditions]
                for rule in template.rules
            ]
        )
        self.conclusions = np.array([places["conclusion", at, rows.name].start for at in range(rules)])
        self.weights = np.array([places["weight", at].start for at in range(rules)])

    def fitness(self, genome: np.ndarray) -> tuple[float, int]:
        used, _, widths = self._split(genome)
        size = np.count_nonzero(widths[used > 0.5, :-1] < UNIVERSAL_WIDTH)
        return float(self.rows.errors(self._infer(genome).scores[0])), int(size)

    def model(self, genome: np.ndarray) -> Model:
        used, centres, widths = self._split(genome)
        centres, widths = centres[used > 0.5], np.where(widths < UNIVERSAL_WIDTH, widths, np.inf)[used > 0.5]
        if not self.mamdani:
            return self._singletons(centres, widths)
        output_terms, concluded = scatter_terms(self.rows.output, centres[:, -1], widths[:, -1])
        return self.rows.regressor(
            scatter_premises(self.rows, centres, widths), [output_terms[at] for at in concluded], output_terms
        )

    def _singletons(self, centres: np.ndarray, widths: np.ndarray, share: bool = True) -> Model:
        concluded = constants(self.rows, self.lows[-1] + self.widths[-1] * centres[:, -1])
        return self.rows.regressor(scatter_premises(self.rows, centres, widths, share), concluded)

    def _split(self, genome: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Views of a genome's genes: whether each rule is used, its centres, and its widths."""
        rules, end = genome.reshape(self.count, -1), 1 + self.points.shape[1]
        return rules[:, 0], rules[:, 1:end], rules[:, end:]

    def _joined(self, used: np.ndarray | float, centres: np.ndarray, widths: np.ndarray) -> np.ndarray:
        return np.column_stack([np.broadcast_to(used, len(centres)), centres, widths]).ravel()

    def _strengths(self, genome: np.ndarray) -> np.ndarray:
        used, _, widths = self._split(genome)
        return (used > 0.5) * (widths[:, -1] if self.mamdani else 1.0)

    def _infer(self, genome: np.ndarray, firing: bool = False) -> Inference:
        """The genome's numbers are written into one plan of inference, which is quicker than making a new plan."""
        (_, centres, widths), numbers = self._split(genome), self.plan.program.numbers
        centres = self.lows + self.widths * centres
        numbers[self.input_sets], numbers[self.conclusions] = centres[:, :-1], centres[:, -1]
        numbers[self.input_sets + 1] = (self.widths * np.where(widths < UNIVERSAL_WIDTH, widths, 1e9))[:, :-1]
        numbers[self.weights] = self._strengths(genome)
        return self.plan.infer(self.rows.values, self.positions, firing)
