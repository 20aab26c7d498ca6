"""Evolution of rules that have their own Gaussian sets.

A genome is (rules, 1 + 2 * (numbers + 1)): whether the rule is in use, the centres of its inputs and output,
and then their widths, all as shares of each range. An input's set of the greatest width is no condition.
"""

import numpy as np
from scipy.cluster.vq import kmeans

from fuzzycore.methods.clusters import scatter_premises, scatter_terms, squared_distances
from fuzzycore.methods.conclusions import constants, ridge, shares_of
from fuzzycore.methods.gradient import refined
from fuzzycore.methods.grid import check_size
from fuzzycore.methods.recipe import Recipe
from fuzzycore.methods.rows import Rows, extent
from fuzzycore.model.combination import make_plan
from fuzzycore.model.model import Model
from fuzzycore.model.plan import Inference
from fuzzycore.tasks.real_coded import vary_reals
from fuzzycore.tasks.task import Parents

_NARROWEST, _UNIVERSAL, _WIDEST_OUTPUT = 0.03, 1.0, 0.25


class _Scatter(Recipe):
    """The centroid of scaled and summed Gaussians is the mean of their centres, weighted by strength times width.

    So the search runs a Mamdani model as singletons with those weights, and samples no sets.
    """

    mamdani = True

    def __init__(self, rows: Rows, rules: int) -> None:
        self.rows, self.points, self.count = rows, rows.scaled(), rules
        ones = np.ones((rules, self.points.shape[1]))
        self.lower = self._joined(0, -0.5 * ones, _NARROWEST * ones)
        self.upper = self._joined(
            1, 1.5 * ones, np.column_stack([_UNIVERSAL * ones[:, 1:], _WIDEST_OUTPUT * ones[:, 0]])
        )
        self.lows, self.widths = np.array([extent(each) for each in (*rows.numbers, rows.output)]).T
        template = self._singletons(ones, ones, share=False)
        self.plan, self.positions = make_plan(template, tunable=True), rows.positions(template)
        places = self.plan.places
        self.sets = np.array(
            [
                [places["term", each.variable.name, each.terms[0].name].start for each in rule.conditions]
                for rule in template.rules
            ]
        )
        self.said = np.array([places["conclusion", at, rows.name].start for at in range(rules)])
        self.weights = np.array([places["weight", at].start for at in range(rules)])

    def fitness(self, genome: np.ndarray) -> tuple[float, int]:
        used, _, widths = self._split(genome)
        size = np.count_nonzero(widths[used > 0.5, :-1] < _UNIVERSAL)
        return float(self.rows.errors(self._infer(genome).scores[0])), int(size)

    def model(self, genome: np.ndarray) -> Model:
        used, centres, widths = self._split(genome)
        centres, widths = centres[used > 0.5], np.where(widths < _UNIVERSAL, widths, np.inf)[used > 0.5]
        if not self.mamdani:
            return self._singletons(centres, widths)
        words, said = scatter_terms(self.rows.output, centres[:, -1], widths[:, -1])
        return self.rows.regressor(
            scatter_premises(self.rows, centres, widths), [words[at] for at in said], words
        )

    def _singletons(self, centres: np.ndarray, widths: np.ndarray, share: bool = True) -> Model:
        said = constants(self.rows, self.lows[-1] + self.widths[-1] * centres[:, -1])
        return self.rows.regressor(scatter_premises(self.rows, centres, widths, share), said)

    def _split(self, genome: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Views, through which the genome can be changed."""
        rules, end = genome.reshape(self.count, -1), 1 + self.points.shape[1]
        return rules[:, 0], rules[:, 1:end], rules[:, end:]

    def _joined(self, used: np.ndarray | float, centres: np.ndarray, widths: np.ndarray) -> np.ndarray:
        return np.column_stack([np.broadcast_to(used, len(centres)), centres, widths]).ravel()

    def _strengths(self, genome: np.ndarray) -> np.ndarray:
        used, _, widths = self._split(genome)
        return (used > 0.5) * (widths[:, -1] if self.mamdani else 1.0)

    def _infer(self, genome: np.ndarray, firing: bool = False) -> Inference:
        """It writes over the plan's numbers, which is quicker than making a new plan."""
        (_, centres, widths), numbers = self._split(genome), self.plan.program.numbers
        centres = self.lows + self.widths * centres
        numbers[self.sets], numbers[self.said] = centres[:, :-1], centres[:, -1]
        numbers[self.sets + 1] = (self.widths * np.where(widths < _UNIVERSAL, widths, 1e9))[:, :-1]
        numbers[self.weights] = self._strengths(genome)
        return self.plan.infer(self.rows.values, self.positions, firing)


class Mogul(_Scatter):
    """Mamdani rules are added one at a time until the rows are covered, then selected and tuned genetically.

    Each new rule is the best of a random brood around uncovered rows, not of a genetic run. Sets are Gaussians,
    not triangles, and selection and tuning are one search.
    """

    population, generations = 16, 15
    _COVERED = 0.3

    def __init__(self, rows: Rows, rules: int = 20) -> None:
        super().__init__(rows, rules)

    def first(self, count: int, rng: np.random.Generator) -> np.ndarray:
        return np.array([self._covering(rng) for _ in range(count // 2)])

    def child(
        self, genome: np.ndarray, mate: np.ndarray, strength: float, rng: np.random.Generator
    ) -> np.ndarray:
        child = vary_reals(Parents(genome[None], mate[None], np.ones(1)), self.lower, self.upper, rng)[0]
        used = self._split(child)[0]
        used[:] = (self._split(genome)[0] > 0.5) ^ (rng.random(self.count) < 0.3 / self.count)
        used[0] = used[0] or not used.any()
        return child

    def _covering(self, rng: np.random.Generator) -> np.ndarray:
        points, weight = self.points, self.rows.weight
        rules, covered = self.lower.reshape(self.count, -1).copy(), np.zeros(len(points))
        for rule in rules:
            if not (uncovered := covered < self._COVERED).any():
                break
            centres = points[rng.choice(np.flatnonzero(uncovered), self.count)]
            widths = rng.uniform(0.04, 0.12, centres.shape) * np.sqrt(points.shape[1] - 1)
            widths[:, -1] = 0.1
            brood = self._joined(1, centres, widths).clip(self.lower, self.upper)
            firing = self._infer(brood, firing=True).firing
            agreeing = firing * np.exp(-0.5 * ((points[:, -1] - centres[:, -1:]) / 0.1) ** 2)
            best = (
                agreeing @ (weight * uncovered) * ((agreeing @ weight) / (firing @ weight + 1e-300)) ** 2
            ).argmax()
            rule[:], covered = brood.reshape(self.count, -1)[best], np.maximum(covered, agreeing[best])
        return rules.ravel()


class Imofm(_Scatter):
    """Chen and Mahfouf's three stages: k-means, descent, and the immune search with simplification by similarity.

    The k-means is the best of several starts, not evolved. A clone matures rule by rule, as far as each is from
    the nearest rule of the active model, which is the distance between models of different length; affinity
    itself goes by the objectives. A clone's conclusions are then fitted by least squares.
    """

    algorithm, trades, mamdani = "immune", True, False
    population, generations = 16, 6
    _ALIKE = 0.95  # sets are merged from this similarity on, which is 1 / (1 + the distance of their numbers)

    def __init__(self, rows: Rows, rules: int = 10) -> None:
        points = rows.scaled()
        check_size(2 * rules * len(rows.numbers), 1000, "numbers in its sets")
        centres = kmeans(points, min(rules, len(points)), 5, rng=np.random.default_rng(0))[0]
        super().__init__(rows, len(centres))
        nearest = squared_distances(centres, points).argmin(axis=0) == np.arange(self.count)[:, None]
        spreads = (
            nearest @ points**2 - 2 * centres * (nearest @ points) + nearest.sum(axis=1)[:, None] * centres**2
        )
        widths = 0.1 + 1.5 * np.sqrt(np.maximum(spreads, 0) / (nearest.sum(axis=1)[:, None] + 1))
        model = refined(rows, self._singletons(centres, widths, share=False), 6)
        sets = np.array([[each.terms[0].parameters for each in rule.conditions] for rule in model.rules])
        centres[:, :-1], widths[:, :-1] = (
            (sets[..., 0] - self.lows[:-1]) / self.widths[:-1],
            sets[..., 1] / self.widths[:-1],
        )
        widths[:, -1] = 0.1
        self.vaccine = self._concluded(self._joined(1, centres, widths))

    def first(self, count: int, rng: np.random.Generator) -> np.ndarray:
        genomes = [self.vaccine]
        while len(genomes) < count:
            genomes.append(self._concluded(self._simplified(genomes[-1].copy(), rng)))
        return np.array(genomes)

    def child(
        self, genome: np.ndarray, mate: np.ndarray, strength: float, rng: np.random.Generator
    ) -> np.ndarray:
        child, others = genome.copy(), mate.reshape(self.count, -1)
        rules, others = child.reshape(self.count, -1)[:, 1:], others[others[:, 0] > 0.5, 1:]
        apart = np.abs(others[squared_distances(rules, others).argmin(axis=1)] - rules).mean(
            axis=1, keepdims=True
        )
        moves = (rng.random(rules.shape) < 0.2) & (rules != _UNIVERSAL)
        rules += moves * rng.normal(size=rules.shape) * (0.02 + 0.05 * strength + apart / 2)
        return self._concluded(self._simplified(child, rng) if rng.random() < 0.4 else child)

    def _simplified(self, genome: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Merge similar sets. Then drop a nearly universal set, merge the two most similar rules, or drop a rule."""
        (used, centres, widths), draw = self._split(genome), rng.random()
        live = np.flatnonzero(used > 0.5)
        for at in range(centres.shape[1] - 1):
            sets = np.column_stack([centres[live, at], widths[live, at]])
            alike = (1 / (1 + np.sqrt(squared_distances(sets, sets))) >= self._ALIKE).argmax(axis=1)
            centres[live, at], widths[live, at] = sets[alike].T
        if draw < 0.6 or len(live) < 2:
            inputs = widths[live, :-1]
            wide = inputs * (inputs < _UNIVERSAL) * rng.uniform(0.3, 1, inputs.shape)
            rule, at = np.unravel_index(wide.argmax(), wide.shape)
            widths[live[rule], at] = _UNIVERSAL
        elif draw < 0.8:
            rules = genome.reshape(self.count, -1)
            distances = squared_distances(rules[live], rules[live]) + np.diag(np.full(len(live), np.inf))
            kept, merged = live[list(np.unravel_index(distances.argmin(), distances.shape))]
            rules[kept], used[merged] = (rules[kept] + rules[merged]) / 2, 0
        else:
            used[rng.choice(live)] = 0
        return genome

    def _concluded(self, genome: np.ndarray) -> np.ndarray:
        genome = genome.clip(self.lower, self.upper)
        shares = shares_of(self._infer(genome, firing=True).firing * self._strengths(genome)[:, None])
        self._split(genome)[1][:, -1] = 0.5 + ridge(shares, self.points[:, -1] - 0.5, self.rows.weight)
        return genome


class MamdaniImofm(Imofm):
    """The same with a Gaussian set as each conclusion. The sets start equally wide, and the search widens them."""

    mamdani = True
