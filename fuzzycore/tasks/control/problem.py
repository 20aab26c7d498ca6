"""A control problem: the plant, the loop around it, and the scenarios that controllers are judged in."""

from collections.abc import Iterable, Mapping, Sequence
from fnmatch import filter as matching
from math import isfinite

import numpy as np

from fuzzycore.decision.preferences import excess, signs
from fuzzycore.errors import InputError, unknown
from fuzzycore.model.model import Model
from fuzzycore.tasks.control.loop import DERIVED, Scenarios, Trajectory
from fuzzycore.tasks.control.options import ControlOptions
from fuzzycore.tasks.control.own_measures import OwnMeasure
from fuzzycore.tasks.control.plants import make_plant
from fuzzycore.tasks.control.sampling import Sampler
from fuzzycore.tasks.control.search import Controller
from fuzzycore.tasks.simulated import Simulated, each_simulated
from fuzzycore.tasks.task import breached

SIZES = ("rules", "conditions")
_HELD_OUT = 64
_LEAST_FOR_CORNERS = 8  # with fewer scenarios than this, none are added at the ends of the ranges
_LETTERS = dict(zip("pid", DERIVED[1:], strict=True))
_PREFIXES = ("worst_", "mean_")


def measure_of(name: str) -> str:
    """A measure's name without the prefix that says how the scenarios are summed up."""
    return next((name.removeprefix(prefix) for prefix in _PREFIXES if name.startswith(prefix)), name)


class ControlProblem:
    """The search sees the `training` scenarios, `validation` decides the front and the pick, and `test` is reported."""

    def __init__(self, settings: ControlOptions, seed: int = 0) -> None:
        if settings.plant is None:
            raise InputError('Name a plant, such as plant = "dc-motor", or describe one in a table [plant].')
        self.plant = plant = make_plant(settings.plant, settings.scenarios, settings.timeout)
        self.known_measures = plant.measures | {
            name: each for name, each in plant.peaks.items() if name not in plant.measures
        }
        controller = settings.controller
        for name, (least, most) in (controller.ranges or {}).items():
            if least == most:
                raise InputError(f"The range of {name!r} needs two different numbers.")
            plant.ranges[self.inputs([name])[0]] = (least, most)
        if plant.clips_model and controller.incremental:
            raise InputError(f"controller.incremental does not apply to {plant.title}. Leave it out.")
        corners = plant.has_corners and plant.count >= _LEAST_FOR_CORNERS
        self.training = plant.for_search(plant.draw(Sampler(plant.count, [seed, 0], corners)))
        self.loop = plant.loop(
            plant.substeps(self.training),
            plant.sample_time if controller.filter is None else controller.filter,
            bool(controller.incremental),
        )
        self.validation = plant.draw(Sampler(max(_HELD_OUT, plant.count), [seed, 1], corners))
        self.test = plant.draw(Sampler(max(_HELD_OUT, plant.count), [seed, 2]))

    def inputs(self, names: Sequence[str]) -> tuple[str, ...]:
        """Signals by name, where "pid" and the like stand for those of every tracked output."""
        feedback, found = self.plant.feedback, []
        for name in names:
            if self.plant.tracked and name.lower() in ("p", "pd", "pi", "pid"):
                kinds = tuple(_LETTERS[letter] for letter in name.lower())
                found += [each for each in feedback[len(self.plant.signals) :] if each.endswith(kinds)]
            elif name in feedback:
                found.append(name)
            else:
                raise unknown(f"signal of {self.plant.title} named", name, feedback)
        return tuple(dict.fromkeys(found))

    def measures(self, names: Iterable[str]) -> tuple[str, ...]:
        """Measures by name, where * stands for any text. A name with a colon is a user's function."""
        found = []
        for name in names:
            own = measure_of(name)
            if ":" in name and own not in self.known_measures:
                self.known_measures[own] = OwnMeasure(own, self.plant)
            known = [name.removesuffix(own) + each for each in self.known_measures] + [*SIZES]
            if not (matched := matching(known, name)):
                raise unknown(f"measure of {self.plant.title} named", name, known)
            found += matched
        return tuple(dict.fromkeys(found))

    def limits(self, given: Mapping[str, float]) -> dict[str, float]:
        """Limits by the figure that each is on. A plain one holds in every scenario, and `mean_NAME` on the mean."""
        limits: dict[str, float] = {}
        for pattern, limit in given.items():
            for name in self.measures([pattern]):
                is_mean = name in SIZES or name.startswith("mean_")
                figure, (sign,) = measure_of(name) if is_mean else f"worst_{measure_of(name)}", signs([name])
                limits[figure] = sign * min(sign * limit, sign * limits.get(figure, limit))
        return limits

    def respond(
        self, model: Model, scenarios: Scenarios | None = None, filter: float | None = None
    ) -> Trajectory:
        """A model's response, by default on the scenarios that front.csv reports. `filter` is as in that file."""
        self.inputs([variable.column for variable in model.variables])
        loop = self.loop if filter is None else self.loop._replace(filter=filter)
        return self.plant.respond(self.plant.controller(model, loop), scenarios or self.test)

    def figures(
        self, controller: Controller, trajectory: Trajectory, weights: np.ndarray, names: Iterable[str]
    ) -> dict[str, float] | None:
        """The controller's size, and each named measure over the scenarios. None if the loop diverges in any."""
        found: dict[str, float] = {"rules": controller.rules, "conditions": controller.conditions}
        values: dict[str, np.ndarray] = {}
        with np.errstate(all="ignore"):
            if self.plant.diverges(trajectory):
                return None
            for name in names:
                if name in SIZES:
                    continue
                if (own := measure_of(name)) not in values:
                    values[own] = self.known_measures[own](trajectory)
                if name.startswith("worst_"):
                    found[name] = float(values[own].max() if signs([own])[0] > 0 else values[own].min())
                else:
                    found[name] = float(values[own] @ weights)
        return found if all(map(isfinite, found.values())) else None


class TrainingEvaluator:
    """The `Evaluator` of a search: it simulates each controller in the problem's training scenarios."""

    def __init__(
        self, problem: ControlProblem, objectives: Iterable[str], limits: Mapping[str, float]
    ) -> None:
        self.problem, self.objectives, self.limits = (
            problem,
            problem.measures(objectives),
            problem.limits(limits),
        )
        self._needed, self._signs = (
            tuple(dict.fromkeys([*self.objectives, *self.limits])),
            signs(self.objectives),
        )

    def evaluate(self, controllers: Iterable[Controller | None]) -> Simulated:
        values, error = each_simulated(self._objectives_and_excess, controllers, len(self.objectives) + 1)
        return Simulated(breached(values[:, :-1], values[:, -1]), error)

    def _objectives_and_excess(self, controller: Controller | None) -> np.ndarray | None:
        if controller is None:
            return None
        plant, scenarios = self.problem.plant, self.problem.training
        trajectory = plant.respond(controller, scenarios)
        if not (figures := self.problem.figures(controller, trajectory, scenarios.weights, self._needed)):
            return None
        objectives = self._signs * [figures[name] for name in self.objectives]
        objectives[0] += 0 if self.objectives[0] in SIZES else plant.tie_break(trajectory)
        return np.append(objectives, excess(figures, self.limits) if self.limits else 0.0)
