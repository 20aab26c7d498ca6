"""Control as a task. Search 0 makes fuzzy controllers, and the others tune the plant's baselines."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any, NamedTuple

import moocore
import numpy as np
from scipy.spatial.distance import cdist

from fuzzycore.control.baselines import Rival
from fuzzycore.control.bench import SIZES, Bench
from fuzzycore.control.design import Design, nudged
from fuzzycore.control.learning import Learning
from fuzzycore.control.options import ControlSettings
from fuzzycore.control.results import Entrant, Jury
from fuzzycore.control.tuning import Tuning
from fuzzycore.errors import InputError
from fuzzycore.model.storage import from_json
from fuzzycore.tasks.front import Front
from fuzzycore.tasks.preference import MAX_OBJECTIVES, excess
from fuzzycore.tasks.task import BREACH, Members, Parents, Stage, Task, breached

_MAX_RULES, _MOST_RULES = 9, 100
# On an unstable plant most first controllers diverge, so an island may draw this many times as many.
_ROUNDS = 40
_CHARGE = 0.002
_EFFORTS = ("effort", "energy", "travel", "chatter", "overshoot")


class Asked(NamedTuple):
    """What the task reads of a job besides its `ControlSettings`."""

    seed: int
    objectives: tuple[str, ...] | None
    max_rules: int | None
    longest_rule: int


class Control(Task):
    population = 24
    front_size = 120

    def __init__(self, settings: ControlSettings, asked: Asked) -> None:
        self.bench = bench = Bench(settings, asked.seed)
        self.design = self._design(settings, asked)
        self.baseline = bench.plant.baselines(self.design.inputs, bench.wiring)
        self.objectives = bench.measures(
            asked.objectives or ("error", "effort", "rules")[: 2 if settings.tune else 3]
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
                ("pygmo.moead", "pygmo.nsga2", "nsga2") if settings.tune else ("nsga2", "moead", "spea2")
            )
        self.match(len(self.line_up))
        self.floors = self._floors()
        # Islands that kept a front for every size would leave none of them well tuned. So by default they
        # pay for each rule in effort, and it is the archive that holds the small controllers.
        self.size_is_a_charge = not (asked.objectives or settings.tune or settings.has_preference)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A worker is handed read-only arrays, which the compiled parts do not take."""
        vars(self).update(deepcopy(state))

    def match(self, islands: int) -> None:
        """Give the baselines as many islands as the fuzzy controllers have, and so the same budget."""
        self.searches = 1 + islands

    def bounds(self) -> tuple[np.ndarray, np.ndarray]:
        return np.zeros(self.genes), np.ones(self.genes)

    def start(self, count: int, stage: Stage, rng: np.random.Generator) -> Members:
        maker, rounds = self.baseline if stage.search else self.design, list[Members]()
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
        vary, genes = (nudged, self.baseline.genes) if stage.search else (self.design.vary, self.design.genes)
        children = parents.genomes.copy()
        for child, mate in zip(children[:, :genes], _alike(parents, rng)[:, :genes], strict=True):
            child[:] = vary(child, mate, rng)
        return self.score(children, stage)

    def score(self, genomes: np.ndarray, stage: Stage) -> Members:
        objectives, over = np.full((len(genomes), len(self.objectives)), np.nan), np.zeros(len(genomes))
        bench = self.bench
        for at, genome in enumerate(genomes):
            if stage.search:
                rival, sizes = self.baseline.rival(genome[: self.baseline.genes]), [0, 0]
            elif made := self.design.law(genome[: self.design.genes]):
                rival, sizes = Rival("", made[0], bench.wiring), [made[1], made[2]]
            else:
                continue
            if (figures := bench.figures(bench.respond(rival, bench.training), self.needed)) is not None:
                figures |= {"rules": sizes[0], "conditions": sizes[1]}
                objectives[at] = [figures[name] for name in self.objectives]
                over[at] = excess(figures, self.limits) if self.limits else 0
        return Members(genomes, breached(objectives, over))

    def spread(self, objectives: np.ndarray) -> np.ndarray:
        """Errors and efforts span powers of ten, and the small ones are those that matter."""
        spread = np.log(objectives + self.floors)
        if self.size_is_a_charge:
            spread[:, 1] += _CHARGE * objectives[:, 2]
            spread[:, 2] = 0
        return spread

    def indispensable(self, objectives: np.ndarray) -> np.ndarray:
        """The ends of the front, and the best controller of each size."""
        ends = super().indispensable(objectives)
        if self.objectives[-1] != "rules":
            return ends
        order = objectives[:, 0].argsort(kind="stable")
        return np.union1d(
            ends, order[np.unique(objectives[order, -1], return_index=True)[1][: _MAX_RULES + 1]]
        )

    def conclude(self, archives: Sequence[Members], sample: int) -> Front:
        bench, design, baseline = self.bench, self.design, self.baseline
        sound = [each.take(each.objectives[:, 0] < BREACH) for each in archives]
        ours, theirs = sound[0].genomes, _merged(sound[1:], max(self.front_size, archives[0].size))
        models = dict.fromkeys(design.model(genome[: design.genes]) for genome in ours)
        tuned = [baseline.rival(genome[: baseline.genes]) for genome in theirs]
        fixed = [Entrant(rival) for rival in baseline.fixed]
        if isinstance(design, Tuning):
            fixed.append(Entrant(bench.rival(design.given)._replace(text="as given"), design.given))
        return Jury(bench, self.objectives, self.limits, self.spread).front(
            [Entrant(bench.rival(model), model) for model in models],
            [Entrant(rival) for rival in tuned],
            fixed,
        )

    def resolved(self) -> dict[str, Any]:
        return {"task": "control", "objectives": self.objectives, "scenarios": self.bench.plant.options}

    def _floors(self) -> np.ndarray:
        """For each objective, a size below which differences stop mattering."""
        rng, genomes = np.random.default_rng(0), np.zeros((16, self.genes))
        genomes[:, : self.design.genes] = [self.design.start(rng) for _ in genomes]
        usual = self.score(genomes, Stage()).objectives
        floors = [np.median(each[(each > 0) & (each < BREACH)].tolist() or [1e-3]) for each in usual.T]
        shares = np.where(np.isin(self.objectives, _EFFORTS), 0.2, 0.05)
        return np.where(np.isin(self.objectives, SIZES), 10, np.multiply(floors, shares))

    def _design(self, settings: ControlSettings, asked: Asked) -> Design:
        bench, plant, controller = self.bench, self.bench.plant, settings.controller
        if controller.symmetric and not plant.parity:
            raise InputError(f"controller.symmetric does not apply to {plant.title}, which has no symmetry.")
        inputs = bench.inputs(controller.inputs) if controller.inputs else None
        if settings.tune:
            return Tuning(
                from_json(settings.tune.encode(), "tune"), plant, inputs, bool(controller.symmetric)
            )
        if (rules := asked.max_rules or _MAX_RULES * len(plant.commands)) > _MOST_RULES:
            raise InputError(f"A learned controller has at most {_MOST_RULES} rules, not {rules}.")
        symmetric = plant.symmetric if controller.symmetric is None else controller.symmetric
        return Learning(plant, inputs or bench.inputs(plant.inputs), symmetric, rules, asked.longest_rule)


def _merged(archives: Sequence[Members], size: int) -> np.ndarray:
    """The baselines' genomes as one front, of the size that ours may have. The ends always stay."""
    pool = Members.join(archives)
    if pool.size:
        pool = pool.take(moocore.is_nondominated(pool.objectives))
    while pool.size > size and (varied := np.ptp(pool.objectives, axis=0) > 0).sum() == 2:
        points = pool.objectives[:, varied]
        shares = moocore.hv_contributions(points, ref=points.max(axis=0) + np.ptp(points, axis=0))
        shares[points.argmin(axis=0)] = np.inf
        pool = pool.take(np.arange(pool.size) != shares.argmin())
    return pool.genomes


def _alike(parents: Parents, rng: np.random.Generator) -> np.ndarray:
    """Mates, most of them swapped for a near relative: the line to one runs along the front."""
    pool = np.concatenate([parents.genomes, parents.mates])
    apart = cdist(parents.genomes, pool, "cityblock")
    near = np.where(apart > 0, apart * rng.uniform(1, 3, apart.shape), np.inf).argmin(axis=1)
    return np.where(rng.random((len(near), 1)) < 0.7, pool[near], parents.mates)


def _scored(rounds: Sequence[Members]) -> int:
    return sum(int(np.isfinite(members.objectives[:, 0]).sum()) for members in rounds)
