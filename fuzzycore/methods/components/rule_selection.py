"""Selection and lateral tuning of mined class rules, which FARC-HD and granularity learning share."""

import numpy as np

from fuzzycore.encoding.term_tuning.parameters import ModelParameters
from fuzzycore.encoding.term_tuning.shifts import lateral_shifts
from fuzzycore.encoding.term_tuning.tuner import TermTuner
from fuzzycore.methods.components.class_associations import mine_rules
from fuzzycore.methods.components.evolutionary import EvolutionaryMethod
from fuzzycore.methods.components.grid import Grid
from fuzzycore.model.model import Model
from fuzzycore.tasks.task import Members, Parents, Stage

# Tuned terms are rounded to this share of their greatest shift.
_PRECISION = 0.004


class RuleSelection(EvolutionaryMethod):
    """The genome is that of `TermTuner`: a bit for each mined rule, then a lateral shift for each term in use."""

    most_rows = 4000

    def __init__(self, grid: Grid) -> None:
        rows, mined = grid.rows, mine_rules(grid)
        self.rows, self.labels, self.count = rows, mined.labels, len(mined.labels)
        self.sizes = np.count_nonzero(mined.antecedents, axis=1)
        model = rows.classifier(
            grid.premises(mined.antecedents), mined.labels, mined.confidences, winner=False
        )
        used = {
            (each.variable.name, term)
            for rule in model.rules
            for each in rule.conditions
            for term in each.terms
        }
        parameters = ModelParameters(model)
        shifts = [
            shift
            for variable in model.variables
            for term in variable.terms
            if (variable.name, term) in used
            for shift in lateral_shifts(parameters, variable, term)
        ]
        self.tuner, self.positions = (
            TermTuner(parameters, shifts, precision=_PRECISION),
            rows.positions(model),
        )
        # The last gene is spare, so that there is one even where nothing was mined.
        lower, upper = self.tuner.genome_bounds()
        self.lower, self.upper = np.append(lower, -1.0), np.append(upper, 1.0)

    def start(self, count: int, stage: Stage, rng: np.random.Generator) -> Members:
        """From each class's best rule alone to all rules, on terms that are hardly shifted."""
        labels = self.labels
        ranks = (np.arange(self.count) - labels.searchsorted(labels)) / np.bincount(labels)[labels]
        genomes = rng.normal(0, 0.2, (count, len(self.lower))) * (np.arange(count)[:, None] % 2)
        genomes[:, : self.count] = (
            ranks * rng.uniform(0.3, 1, (count, self.count)) <= np.linspace(0, 1, count)[:, None] ** 2
        )
        return self.score(genomes, stage)

    def vary(self, parents: Parents, rivals: np.ndarray, stage: Stage, rng: np.random.Generator) -> Members:
        """Uniform crossover. Then a child drops and gains about half a rule each, and about three of its terms move."""
        crossed, mutated = rng.random((2, *parents.genomes.shape))
        children, count = np.where(crossed < 0.5, parents.genomes, parents.mates), self.count
        bits, shifts = children[:, :count], children[:, count:]
        kept = bits.sum(axis=1, keepdims=True)
        flipped = mutated[:, :count] < np.where(bits, 0.7 / (kept + 1), 0.5 / (count - kept + 1))
        bits[flipped] = 1 - bits[flipped]
        shifts += (mutated[:, count:] < 3 / shifts.shape[1]) * rng.normal(0, 0.4, shifts.shape)
        return self.score(children, stage)

    def fitness(self, genome: np.ndarray) -> tuple[float, int]:
        point, kept = self.tuner.split(genome)
        scores = self.tuner.infer(point, kept, self.rows.values, self.positions).scores
        best = scores[1] > scores[0] if len(scores) == 2 else scores.argmax(axis=0)
        return float(self.rows.errors(best)), int(self.sizes @ kept)

    def model(self, genome: np.ndarray) -> Model:
        return self.tuner.model(*self.tuner.split(genome))
