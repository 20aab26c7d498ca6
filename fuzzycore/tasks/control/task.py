"""Control as a task. Search 0 makes fuzzy controllers, and the others tune the plant's baselines."""

from collections.abc import Sequence
from typing import Any

import moocore
import numpy as np

from fuzzycore.decision.front import Front
from fuzzycore.decision.preferences import MAX_OBJECTIVES
from fuzzycore.errors import InputError
from fuzzycore.model.storage import from_json
from fuzzycore.tasks.composite import CompositeTask
from fuzzycore.tasks.control.learning.task import RuleLearning
from fuzzycore.tasks.control.options import ControlOptions
from fuzzycore.tasks.control.problem import SIZES, ControlProblem, TrainingEvaluator
from fuzzycore.tasks.control.results import FinalEvaluation
from fuzzycore.tasks.control.tuning.task import ControllerTuning
from fuzzycore.tasks.task import BREACH, Members, Stage, Task

_MAX_RULES, _MOST_RULES = 9, 100
# An island draws this many populations of first controllers. On an unstable plant most of them diverge.
_LEAST_ROUNDS, _MOST_ROUNDS = 4, 40
_RULE_PENALTY = 0.002  # for each rule, as a share of the effort
_LINEAR_WEIGHT = 4  # what the linear part of an error's scale adds for a poor first controller
_EFFORTS = ("effort", "energy", "travel", "chatter", "overshoot")


class Control(CompositeTask):
    """`fuzzy` is the search for fuzzy controllers, and `baseline` that for the plant's classical ones."""

    population = 24
    front_size = 120

    def __init__(
        self, settings: ControlOptions, islands: int | None = None, front_size: int | None = None
    ) -> None:
        """`islands` and `front_size` are the search's, if the user has set them. The baselines get the same."""
        self.problem = problem = ControlProblem(settings, settings.seed)
        objectives = settings.objectives or ("error", "effort", "rules")[: 2 if settings.tune else 3]
        self.evaluator = TrainingEvaluator(problem, objectives, settings.limits)
        if not 2 <= (count := len(self.evaluator.objectives)) <= MAX_OBJECTIVES:
            raise InputError(f"Name 2 to {MAX_OBJECTIVES} objectives, not {count}.")
        self.fuzzy = self._fuzzy_search(settings)
        self.baseline = problem.plant.baselines(self.evaluator, self.fuzzy.inputs, problem.loop)
        self.least_gain, self.generations = problem.plant.least_gain, problem.plant.generations
        if count > 3:
            self.line_up, self.generations = ("nsga3",) * 3, 8
            self.front_size, self.least_gain = 72, Task.least_gain
        else:
            self.line_up = (
                ("pygmo.moead", "pygmo.nsga2", "nsga2") if settings.tune else ("spea2", "cmaes", "cmaes")
            )
        # The baselines get as many islands as the fuzzy controllers have, and so the same budget.
        super().__init__([self.fuzzy, *[self.baseline] * (islands or len(self.line_up))], overlapping=False)
        self.front_size = front_size or self.front_size
        self.floors, self.scales = self._typical_values()
        # Islands that kept a front for every number of rules would tune none of them well. So by default they see
        # each rule as a penalty on effort, and only the archive keeps the small controllers.
        self.penalises_rules = not (settings.objectives or settings.tune or settings.has_preference)

    def start(self, count: int, stage: Stage, rng: np.random.Generator) -> Members:
        rounds = list[Members]()
        while len(rounds) < _LEAST_ROUNDS or (len(rounds) < _MOST_ROUNDS and _count_stable(rounds) < count):
            rounds.append(super().start(count, stage, rng))
        members = Members.join(rounds)
        if not _count_stable(rounds):
            if not stage.search:
                raise InputError(
                    f"The loop diverged with each of {members.size} first controllers. Widen the saturation, "
                    "sample faster, give the controller other inputs, or give one to tune."
                )
            # The search goes on even if no baseline is stable, so their island needs one member that has a score.
            members.objectives[0] = BREACH * 1e20
        return members

    def spread(self, objectives: np.ndarray) -> np.ndarray:
        """Errors and efforts span powers of ten, so the scale is logarithmic, and nearly linear for large errors."""
        spread = np.log(objectives + self.floors) + np.minimum(objectives / self.scales, 2 * _LINEAR_WEIGHT)
        if self.penalises_rules:
            spread[:, 1] += _RULE_PENALTY * objectives[:, 2]
            spread[:, 2] = 0
        return spread

    def indispensable(self, objectives: np.ndarray) -> np.ndarray:
        """The ends of the front, the best controller of each size, and those that hold most of its hypervolume."""
        ends = super().indispensable(objectives)
        if self.objectives[2:] != ("rules",):
            return ends
        order = np.lexsort(objectives.T[1::-1])
        sizes = order[np.unique(objectives[order, 2], return_index=True)[1][: _MAX_RULES + 1]]
        return np.unique(np.r_[ends, sizes, _thinned(objectives[:, :2], self.front_size * 2 // 3)])

    def conclude(self, archives: Sequence[Members], sample: int) -> Front:
        """The baselines' archives are merged into one front, of the size that the fuzzy controllers' may have."""
        fuzzy, *others = (each.take(each.objectives[:, 0] < BREACH) for each in archives)
        baselines = Members.join(others)
        if baselines.size:
            baselines = baselines.take(_thinned(baselines.objectives, self.front_size))
        final = FinalEvaluation(
            self.problem, self.objectives, self.evaluator.limits, self.spread, self.fuzzy.tunes_filter
        )
        references = (*self.baseline.references, *self.fuzzy.references)
        return final.front(self.front_of(0, fuzzy), self.front_of(1, baselines), references)

    def resolved(self) -> dict[str, Any]:
        return {"task": "control", "objectives": self.objectives, "scenarios": self.problem.plant.options}

    def _typical_values(self) -> tuple[np.ndarray, np.ndarray]:
        """For each objective, the value below which differences stop mattering, and the unit of its linear part.

        Both come from the scores of a few first controllers.
        """
        scores = self.fuzzy.start(16, Stage(), np.random.default_rng(0)).objectives.T
        small, large = np.transpose(
            [
                np.quantile(each[(each > 0) & (each < BREACH)].tolist() or [1e-3], [0.25, 0.75])
                for each in scores
            ]
        )
        is_effort, is_size = np.isin(self.objectives, _EFFORTS), np.isin(self.objectives, SIZES)
        floors = np.where(is_size, 10, small * np.where(is_effort, 0.2, 1e-4))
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
        if (rules := settings.max_rules or _MAX_RULES * len(plant.commands)) > _MOST_RULES:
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
