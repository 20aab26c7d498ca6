"""Control as a task. Search 0 makes fuzzy controllers, and the others tune the plant's baselines."""

from collections.abc import Callable, Sequence
from typing import Any

import moocore
import numpy as np
from scipy.spatial.distance import cdist

from fuzzycore.decision.front import Front
from fuzzycore.decision.preferences import MAX_OBJECTIVES, excess
from fuzzycore.errors import InputError
from fuzzycore.model.storage import from_json
from fuzzycore.tasks.control.bench import SIZES, Bench
from fuzzycore.tasks.control.design import Design, FuzzyDesign
from fuzzycore.tasks.control.learning import Learning
from fuzzycore.tasks.control.options import ControlOptions
from fuzzycore.tasks.control.results import Entrant, Jury
from fuzzycore.tasks.control.tuning import Tuning
from fuzzycore.tasks.task import BREACH, Members, Parents, Stage, Task, breached

_MAX_RULES, _MOST_RULES = 9, 100
# On an unstable plant most first controllers diverge, so an island may draw this many times as many.
_ROUNDS = 40
_CHARGE = 0.002
_LINEAR = 4
_EFFORTS = ("effort", "energy", "travel", "chatter", "overshoot")


class Control(Task):
    population = 24
    front_size = 120

    def __init__(
        self, settings: ControlOptions, islands: int | None = None, front_size: int | None = None
    ) -> None:
        """`islands` and `front_size` are the search's, if the user has set them. The baselines get the same."""
        self.bench = bench = Bench(settings, settings.seed)
        self.design = self._design(settings)
        self.baseline = bench.plant.baselines(self.design.inputs, bench.wiring)
        self.objectives = bench.measures(
            settings.objectives or ("error", "effort", "rules")[: 2 if settings.tune else 3]
        )
        if not 2 <= len(self.objectives) <= MAX_OBJECTIVES:
            raise InputError(f"Name 2 to {MAX_OBJECTIVES} objectives, not {len(self.objectives)}.")
        self.limits = {
            each: most for name, most in settings.limits.items() for each in bench.measures([name])
        }
        self.needed = tuple(dict.fromkeys([*self.objectives, *self.limits]))
        self.genes = max(self.design.genes, self.baseline.genes)
        self.least_gain, self.generations = bench.plant.least_gain, bench.plant.generations
        if len(self.objectives) > 3:
            self.line_up, self.generations = ("nsga3",) * 3, 8
            self.front_size, self.least_gain = 72, Task.least_gain
        else:
            self.line_up = (
                ("pygmo.moead", "pygmo.nsga2", "nsga2") if settings.tune else ("spea2", "cmaes", "cmaes")
            )
        # The baselines get as many islands as the fuzzy controllers have, and so the same budget.
        self.searches = 1 + (islands or len(self.line_up))
        self.front_size = front_size or self.front_size
        self.floors, self.scales = self._sizes()
        # Islands that kept a front for every size would leave none of them well tuned. So by default they
        # pay for each rule in effort, and it is the archive that holds the small controllers.
        self.size_is_a_charge = not (settings.objectives or settings.tune or settings.has_preference)

    def bounds(self) -> tuple[np.ndarray, np.ndarray]:
        return np.zeros(self.genes), np.ones(self.genes)

    def start(self, count: int, stage: Stage, rng: np.random.Generator) -> Members:
        maker, rounds = self._maker(stage), list[Members]()
        while len(rounds) < 4 or (len(rounds) < _ROUNDS and _scored(rounds) < count):
            genomes = np.zeros((count, self.genes))
            genomes[:, : maker.genes] = [maker.start(rng) for _ in genomes]
            if isinstance(maker, Tuning):
                genomes[0] = maker.UNTOUCHED
            rounds.append(self.score(genomes, stage))
        members = Members.join(rounds)
        if not _scored(rounds):
            if not stage.search:
                raise InputError(
                    f"The loop diverged with each of {members.size} first controllers. Widen the saturation, "
                    "sample faster, give the controller other inputs, or give one to tune."
                )
            members.objectives[0] = BREACH * 1e20  # that no baseline holds the plant is no reason to stop
        return members

    def vary(self, parents: Parents, rivals: np.ndarray, stage: Stage, rng: np.random.Generator) -> Members:
        maker, children = self._maker(stage), parents.genomes.copy()
        mates = _alike(parents, rng)[:, : maker.genes]
        for child, mate, strength in zip(children[:, : maker.genes], mates, parents.strengths, strict=True):
            child[:] = maker.reshape(child, rng) if strength == 1 else maker.vary(child, mate, rng)
        return self.score(children, stage)

    def score(self, genomes: np.ndarray, stage: Stage) -> Members:
        objectives, over = np.full((len(genomes), len(self.objectives)), np.nan), np.zeros(len(genomes))
        bench, maker = self.bench, self._maker(stage)
        for at, controller in enumerate(map(maker.controller, genomes[:, : maker.genes])):
            if controller and (figures := bench.figures(controller, bench.training, self.needed)):
                objectives[at] = [figures[name] for name in self.objectives]
                over[at] = excess(figures, self.limits) if self.limits else 0
        return Members(genomes, breached(objectives, over))

    def numbers(self, genome: np.ndarray, stage: Stage) -> tuple[np.ndarray, Callable[..., np.ndarray]]:
        maker = self._maker(stage)
        numbers, genes_of = maker.numbers(genome[: maker.genes])
        return numbers, lambda changed: np.append(genes_of(changed), genome[maker.genes :])

    def spread(self, objectives: np.ndarray) -> np.ndarray:
        """Errors and efforts span powers of ten. The small ones matter most, and the large hold most volume."""
        spread = np.log(objectives + self.floors) + np.minimum(objectives / self.scales, 2 * _LINEAR)
        if self.size_is_a_charge:
            spread[:, 1] += _CHARGE * objectives[:, 2]
            spread[:, 2] = 0
        return spread

    def indispensable(self, objectives: np.ndarray) -> np.ndarray:
        """The ends of the front, the best controller of each size, and those that hold most of its area."""
        ends = super().indispensable(objectives)
        if self.objectives[2:] != ("rules",):
            return ends
        order = np.lexsort(objectives.T[1::-1])
        sizes = order[np.unique(objectives[order, 2], return_index=True)[1][: _MAX_RULES + 1]]
        return np.unique(np.r_[ends, sizes, _widest(objectives[:, :2], self.front_size * 2 // 3)])

    def conclude(self, archives: Sequence[Members], sample: int) -> Front:
        bench, design, baseline = self.bench, self.design, self.baseline
        sound = [each.take(each.objectives[:, 0] < BREACH) for each in archives]
        ours, theirs = sound[0].genomes, _merged(sound[1:], self.front_size)
        made = [(design.controller(genes), design.model(genes)) for genes in ours[:, : design.genes]]
        tuned = map(baseline.controller, theirs[:, : baseline.genes])
        return Jury(bench, self.objectives, self.limits, self.spread, design.tunes_filter).front(
            [Entrant(controller, model) for controller, model in made if controller],
            [Entrant(controller) for controller in tuned if controller],
            [Entrant(controller) for controller in (*baseline.fixed, *design.fixed)],
        )

    def resolved(self) -> dict[str, Any]:
        return {"task": "control", "objectives": self.objectives, "scenarios": self.bench.plant.options}

    def _maker(self, stage: Stage) -> Design:
        return self.baseline if stage.search else self.design

    def _sizes(self) -> tuple[np.ndarray, np.ndarray]:
        """For each objective, a size below which differences stop mattering, and one above which they count evenly."""
        rng, genomes = np.random.default_rng(0), np.zeros((16, self.genes))
        genomes[:, : self.design.genes] = [self.design.start(rng) for _ in genomes]
        scores = self.score(genomes, Stage()).objectives.T
        small, large = np.transpose(
            [
                np.quantile(each[(each > 0) & (each < BREACH)].tolist() or [1e-3], [0.25, 0.75])
                for each in scores
            ]
        )
        is_effort, is_size = np.isin(self.objectives, _EFFORTS), np.isin(self.objectives, SIZES)
        floors = np.where(is_size, 10, small * np.where(is_effort, 0.2, 1e-4))
        return floors, np.where(is_effort | is_size, np.inf, large / _LINEAR)

    def _design(self, settings: ControlOptions) -> FuzzyDesign:
        bench, plant, controller = self.bench, self.bench.plant, settings.controller
        if controller.symmetric and not plant.parity:
            raise InputError(f"controller.symmetric does not apply to {plant.title}, which has no symmetry.")
        inputs = bench.inputs(controller.inputs) if controller.inputs else None
        if settings.tune:
            return Tuning(
                from_json(settings.tune.encode(), "tune"),
                plant,
                bench.wiring,
                inputs,
                bool(controller.symmetric),
            )
        if (rules := settings.max_rules or _MAX_RULES * len(plant.commands)) > _MOST_RULES:
            raise InputError(f"A learned controller has at most {_MOST_RULES} rules, not {rules}.")
        inputs = inputs or bench.inputs(plant.inputs)
        return Learning(plant, bench.wiring, inputs, controller, rules, settings.longest_rule)


def _merged(archives: Sequence[Members], size: int) -> np.ndarray:
    """The baselines' genomes as one front, of the size that ours may have. The ends always stay."""
    pool = Members.join(archives)
    return pool.genomes[_widest(pool.objectives, size)] if pool.size else pool.genomes


def _widest(objectives: np.ndarray, size: int) -> np.ndarray:
    """The positions of the front. In two dimensions, only of the `size` that hold most area, with both ends."""
    kept = np.flatnonzero(moocore.is_nondominated(objectives))
    varied = np.ptp(objectives[kept], axis=0) > 0
    while len(kept) > max(size, 2) and varied.sum() == 2:
        points = objectives[kept][:, varied]
        shares = moocore.hv_contributions(points, ref=points.max(axis=0) + np.ptp(points, axis=0))
        shares[points.argmin(axis=0)] = np.inf
        kept = np.delete(kept, shares.argmin())
    return kept


def _alike(parents: Parents, rng: np.random.Generator) -> np.ndarray:
    """Mates, most of them swapped for a near relative: the line to one runs along the front."""
    pool = np.concatenate([parents.genomes, parents.mates])
    apart = cdist(parents.genomes, pool, "cityblock")
    near = np.where(apart > 0, apart * rng.uniform(1, 3, apart.shape), np.inf).argmin(axis=1)
    return np.where(rng.random((len(near), 1)) < 0.7, pool[near], parents.mates)


def _scored(rounds: Sequence[Members]) -> int:
    return sum(int(np.isfinite(members.objectives[:, 0]).sum()) for members in rounds)
