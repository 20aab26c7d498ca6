"""A control problem: the plant, the loop around it, and the scenarios that controllers are judged in."""

from collections.abc import Iterable, Mapping, Sequence
from fnmatch import filter as matching
from math import isfinite

import numpy as np

from fuzzycore.decision.preferences import excess
from fuzzycore.errors import InputError, unknown
from fuzzycore.model.model import Model
from fuzzycore.tasks.control.loop import DERIVED, LoopSettings, Scenarios, Trajectory
from fuzzycore.tasks.control.options import ControlOptions
from fuzzycore.tasks.control.plants import make_plant
from fuzzycore.tasks.control.sampling import Sampler
from fuzzycore.tasks.control.search import Controller
from fuzzycore.tasks.task import breached

SIZES = ("rules", "conditions")
_HELD_OUT = 64
_LEAST_FOR_CORNERS = 8  # with fewer scenarios than this, none are added at the ends of the ranges
_LETTERS = dict(zip("pid", DERIVED[1:], strict=True))


class ControlProblem:
    """The search sees the `training` scenarios, `validation` decides the front and the pick, and `test` is reported."""

    def __init__(self, settings: ControlOptions, seed: int = 0) -> None:
        if settings.plant is None:
            raise InputError('Name a plant, such as plant = "dc-motor", or describe one in a table [plant].')
        self.plant = plant = make_plant(settings.plant, settings.scenarios)
        controller = settings.controller
        for name, (least, most) in (controller.ranges or {}).items():
            if least == most:
                raise InputError(f"The range of {name!r} needs two different numbers.")
            plant.ranges[self.inputs([name])[0]] = (least, most)
        corners = plant.has_corners and plant.count >= _LEAST_FOR_CORNERS
        self.training = plant.draw(Sampler(plant.count, [seed, 0], corners))
        self.loop = LoopSettings(
            plant.sample_time,
            plant.substeps(self.training),
            plant.delay,
            plant.saturation,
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
        """Measures by name, where * stands for any text."""
        known, found = [*self.plant.measures, *SIZES], []
        for name in names:
            worst = [f"worst_{each}" for each in self.plant.measures] * name.startswith("worst_")
            if not (matched := matching(known + worst, name)):
                raise unknown(f"measure of {self.plant.title} named", name, known + worst)
            found += matched
        return tuple(dict.fromkeys(found))

    def respond(
        self, model: Model, scenarios: Scenarios | None = None, filter: float | None = None
    ) -> Trajectory:
        """A model's response, by default on the scenarios that front.csv reports. `filter` is as in that file."""
        self.inputs([variable.column for variable in model.variables])
        loop = self.loop if filter is None else self.loop._replace(filter=filter)
        return self.plant.respond(self.plant.controller(model, loop), scenarios or self.test)

    def evaluate(
        self, controller: Controller, scenarios: Scenarios, names: Iterable[str]
    ) -> dict[str, float] | None:
        """The controller's size, and each named measure over the scenarios. None if the loop diverges in any."""
        trajectory = self.plant.respond(controller, scenarios)
        found: dict[str, float] = {"rules": controller.rules, "conditions": controller.conditions}
        with np.errstate(all="ignore"):
            if self.plant.diverges(trajectory):
                return None
            for name in names:
                if name not in SIZES:
                    values = self.plant.measures[name.removeprefix("worst_")](trajectory)
                    found[name] = float(
                        values.max() if name.startswith("worst_") else values @ scenarios.weights
                    )
        return found if all(map(isfinite, found.values())) else None


class TrainingEvaluator:
    """The `Evaluator` of a search: it simulates each controller in the problem's training scenarios."""

    def __init__(
        self, problem: ControlProblem, objectives: Iterable[str], limits: Mapping[str, float]
    ) -> None:
        self.problem, self.objectives = problem, problem.measures(objectives)
        self.limits = {each: most for name, most in limits.items() for each in problem.measures([name])}
        self._needed = tuple(dict.fromkeys([*self.objectives, *self.limits]))

    def evaluate(self, controllers: Iterable[Controller | None]) -> np.ndarray:
        objectives, violations = [], []
        for controller in controllers:
            figures = controller and self.problem.evaluate(controller, self.problem.training, self._needed)
            objectives.append([figures[name] if figures else np.nan for name in self.objectives])
            violations.append(excess(figures, self.limits) if figures and self.limits else 0.0)
        return breached(np.array(objectives, float).reshape(-1, len(self.objectives)), np.array(violations))
