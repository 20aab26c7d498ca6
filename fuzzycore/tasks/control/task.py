"""Control as a task. Search 0 makes fuzzy controllers, and the others tune the plant's baselines."""

from collections.abc import Sequence
from copy import copy
from typing import Any, Self

import moocore
import numpy as np

from fuzzycore.decision.front import Front
from fuzzycore.decision.preferences import MAX_OBJECTIVES, signs
from fuzzycore.errors import InputError
from fuzzycore.model.storage import from_json
from fuzzycore.tasks.composite import CompositeTask
from fuzzycore.tasks.control.learning.task import RuleLearning
from fuzzycore.tasks.control.options import ControlOptions
from fuzzycore.tasks.control.problem import SIZES, ControlProblem, TrainingEvaluator, measure_of
from fuzzycore.tasks.control.results import FinalEvaluation, Results
from fuzzycore.tasks.control.search import Controller
from fuzzycore.tasks.control.trials import Trial
from fuzzycore.tasks.control.tuning.task import ControllerTuning
from fuzzycore.tasks.simulated import CallEach, Simulate, Simulated, SimulatedTask, SimulatorError
from fuzzycore.tasks.task import BREACH, Members, Stage, Task

_MAX_RULES, _MOST_RULES = 9, 100
# An island draws this many populations of first controllers. On an unstable plant most of them diverge.
_LEAST_ROUNDS, _MOST_ROUNDS = 4, 40
# This many first controllers give the objectives their scales. If the simulator fails on all, more are tried.
_TYPICAL, _MOST_TYPICAL = 16, 64
_SLOW_FRONT_SIZE = 32  # The final tests run each controller of the archive in over a hundred scenarios.
_RULE_PENALTY = 0.002  # for each rule, as a share of the effort
_LINEAR_WEIGHT = 4  # what the linear part of an error's scale adds for a poor first controller
_EFFORTS = ("effort", "energy", "travel", "chatter", "overshoot")


class Control(CompositeTask, SimulatedTask):
    """`fuzzy` is the search for fuzzy controllers, and `baseline` that for the plant's classical ones."""

    population = 24
    front_size = 120
    no_candidate = (
        "The loop diverged with each of the first controllers. Widen the saturation, sample faster, "
        "give the controller other inputs, or give one to tune."
    )

    def __init__(
        self, settings: ControlOptions, islands: int | None = None, front_size: int | None = None
    ) -> None:
        """`islands` and `front_size` are the search's, if the user has set them. The baselines get the same."""
        self.problem = problem = ControlProblem(settings, settings.seed)
        plant = problem.plant
        usual = (*plant.objectives, "effort" if settings.tune else "rules")
        self.evaluator = TrainingEvaluator(problem, settings.objectives or usual, settings.limits)
        if not 2 <= (count := len(self.evaluator.objectives)) <= MAX_OBJECTIVES:
            raise InputError(f"Name 2 to {MAX_OBJECTIVES} objectives, not {count}.")
        self.fuzzy = self._fuzzy_search(settings)
        self.baseline = plant.baselines(self.evaluator, self.fuzzy.inputs, problem.loop)
        self.least_gain, self.generations = plant.least_gain, plant.generations
        self.budget, self.usual_budget = settings.evaluations, plant.budget
        if plant.is_bang_bang:
            self.population, self.local_steps = 16, (0.05, 0.25)
        if count > 3:
            self.line_up, self.generations = ("nsga3",) * 3, 8
            self.front_size, self.least_gain = 72, Task.least_gain
        elif settings.tune:
            # pygmo's MOEA/D evaluates one candidate at a time, which would leave workers idle.
            self.line_up = ("moead" if plant.is_slow else "pygmo.moead", "pygmo.nsga2", "nsga2")
        else:
            self.line_up = ("spea2", "cmaes", "cmaes")
        # As a rule the baselines get as many islands as the fuzzy controllers have, and so the same budget.
        baseline_islands = islands or plant.baseline_islands or len(self.line_up)
        super().__init__([self.fuzzy, *[self.baseline] * baseline_islands], overlapping=False)
        self.front_size = front_size or (_SLOW_FRONT_SIZE if plant.is_slow else self.front_size)
        self.floors, self.scales = self._typical_values()
        # Islands that kept a front for every number of rules would tune none of them well. So by default they see
        # each rule as a penalty on effort, and only the archive keeps the small controllers.
        self.penalises_rules = not (settings.objectives or settings.tune or settings.has_preference)
        self.final = FinalEvaluation(problem, self.objectives, self.evaluator.limits, self.fuzzy.tunes_filter)
        self._results: tuple[list[bytes], Results] | None = None  # with the genomes that they are for

    def simulate(self, genomes: np.ndarray, stage: Stage) -> Simulated:
        """The genomes are those of the stage's own search, with no padding."""
        return (self.baseline if stage.search else self.fuzzy).simulate(genomes, stage)

    def using(self, simulate: Simulate) -> Self:
        task = copy(self)
        task.subtasks = [self.fuzzy.using(simulate), *[self.baseline.using(simulate)] * (self.searches - 1)]
        return task

    def start(self, count: int, stage: Stage, rng: np.random.Generator) -> Members:
        rounds = list[Members]()
        while len(rounds) < _LEAST_ROUNDS or (len(rounds) < _MOST_ROUNDS and _count_stable(rounds) < count):
            rounds.append(super().start(count, stage, rng))
        return Members.join(rounds)

    def spread(self, objectives: np.ndarray) -> np.ndarray:
        """Errors and efforts span powers of ten, so the scale is logarithmic, and nearly linear for large errors."""
        logarithms = np.sign(objectives) * np.log1p(np.abs(objectives) / self.floors)
        spread = logarithms + np.minimum(objectives / self.scales, 2 * _LINEAR_WEIGHT)
        if self.penalises_rules:
            spread[:, -2] += _RULE_PENALTY * objectives[:, -1]
            spread[:, -1] = 0
        return spread

    def indispensable(self, objectives: np.ndarray) -> np.ndarray:
        """The ends of the front, the best controller of each size, and those that hold most of its hypervolume."""
        ends = super().indispensable(objectives)
        if self.objectives[2:] != ("rules",):
            return ends
        order = np.lexsort(objectives.T[1::-1])
        sizes = order[np.unique(objectives[order, 2], return_index=True)[1][: _MAX_RULES + 1]]
        return np.unique(np.r_[ends, sizes, _thinned(objectives[:, :2], self.front_size * 2 // 3)])

    def trial(self, controller: Controller, is_test: bool) -> Trial:
        return self.final.trial(controller, is_test)

    def run_final_tests(self, archives: Sequence[Members], call_each: CallEach) -> None:
        """The baselines' archives are merged into one front, of the size that the fuzzy controllers' may have."""
        genomes = [each.genomes.tobytes() for each in archives]
        if self._results and self._results[0] == genomes:
            return
        fuzzy, *others = (each.take(each.objectives[:, 0] < BREACH) for each in archives)
        baselines = Members.join(others)
        if baselines.size:
            baselines = baselines.take(_thinned(baselines.objectives, self.front_size))
        self._results = (
            genomes,
            self.final.results(
                self.front_of(0, fuzzy),
                self.front_of(1, baselines),
                (*self.baseline.references, *self.fuzzy.references),
                lambda controllers, is_test: call_each("trial", [(each, is_test) for each in controllers]),
            ),
        )

    def conclude(self, archives: Sequence[Members], sample: int) -> Front:
        self.run_final_tests(archives, self.call_each)
        assert self._results
        return self.final.front(self._results[1], self.spread)

    @property
    def test_runs(self) -> int:
        return self._results[1].runs if self._results else 0

    def resolved(self) -> dict[str, Any]:
        return {"task": "control", "objectives": self.objectives, "scenarios": self.problem.plant.options}

    def _typical_values(self) -> tuple[np.ndarray, np.ndarray]:
        """For each objective, the value below which differences stop mattering, and the unit of its linear part.

        Both come from the scores of a few first controllers.
        """
        outcomes, rng, self.setup_evaluations = (
            list[Simulated](),
            np.random.default_rng(0),
            self.problem.plant.probes,
        )

        def recorded(genomes: np.ndarray, stage: Stage) -> Simulated:
            outcomes.append(self.fuzzy.simulate(genomes, stage))
            return outcomes[-1]

        while not outcomes or (outcomes[-1].error and np.isnan(outcomes[-1].values).all()):
            self.setup_evaluations += _TYPICAL
            is_spent = self.budget and self.budget <= self.setup_evaluations
            if outcomes and (is_spent or len(outcomes) * _TYPICAL == _MOST_TYPICAL):
                raise SimulatorError(f"Every candidate failed. {outcomes[0].error}")
            if is_spent:
                raise InputError(
                    f"Setting up this search takes {self.setup_evaluations} evaluations, so give it more than that."
                )
            self.fuzzy.using(recorded).start(_TYPICAL, Stage(), rng)
        self.setup_error = next((each.error for each in outcomes if each.error), None)
        small, large = np.transpose(
            [
                np.quantile(each[(each > 0) & (each < BREACH)].tolist() or [1e-3], [0.25, 0.75])
                for each in np.abs(outcomes[-1].values.T)
            ]
        )
        measures = [measure_of(name) for name in self.objectives]
        is_effort, is_size = np.isin(measures, _EFFORTS), np.isin(measures, SIZES)
        floors = np.where(is_size, 10, small * np.where(is_effort, 0.2, 1e-4))
        # A return may have either sign, and its 0 is no ideal.
        floors = np.where(signs(measures) < 0, large, floors)
        return floors, np.where(is_effort | is_size, np.inf, large / _LINEAR_WEIGHT)

    def _fuzzy_search(self, settings: ControlOptions) -> RuleLearning | ControllerTuning:
        problem, plant, controller = self.problem, self.problem.plant, settings.controller
        if controller.symmetric and not plant.parity:
            raise InputError(f"controller.symmetric does not apply to {plant.title}, which has no symmetry.")
        inputs = problem.inputs(controller.inputs) if controller.inputs else None
        if settings.tune:
            given = from_json(settings.tune.encode(), "tune")
            return ControllerTuning(
                self.evaluator, given, plant, problem.loop, inputs, bool(controller.symmetric)
            )
        usual = _MAX_RULES * (1 if plant.choices else len(plant.commands))
        if (rules := settings.max_rules or min(usual, _MOST_RULES)) > _MOST_RULES:
            raise InputError(f"A learned controller has at most {_MOST_RULES} rules, not {rules}.")
        inputs = inputs or problem.inputs(plant.inputs)
        return RuleLearning(
            self.evaluator, plant, problem.loop, inputs, controller, rules, settings.longest_rule
        )


def _thinned(objectives: np.ndarray, size: int) -> np.ndarray:
    """The indices of the non-dominated points. In two dimensions, those that add least area go until `size` stay."""
    kept = np.flatnonzero(moocore.is_nondominated(objectives))
    varied = np.ptp(objectives[kept], axis=0) > 0
    while len(kept) > max(size, 2) and varied.sum() == 2:
        points = objectives[kept][:, varied]
        shares = moocore.hv_contributions(points, ref=points.max(axis=0) + np.ptp(points, axis=0))
        shares[points.argmin(axis=0)] = np.inf
        kept = np.delete(kept, shares.argmin())
    return kept


def _count_stable(rounds: Sequence[Members]) -> int:
    return sum(int(np.isfinite(members.objectives[:, 0]).sum()) for members in rounds)
