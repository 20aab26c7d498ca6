"""Plants whose outputs follow a step in their targets, through a step in the load."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from fuzzycore.errors import InputError
from fuzzycore.tasks.control import measures
from fuzzycore.tasks.control.baselines import Pid, constant_law
from fuzzycore.tasks.control.loop import LoopSettings, Trajectory
from fuzzycore.tasks.control.options import ScenarioOptions
from fuzzycore.tasks.control.plant import Plant
from fuzzycore.tasks.control.sampling import Sampler
from fuzzycore.tasks.control.search import Controller, ControllerSearch, Evaluator

# The loop diverges if an error is so many times the step: the first if it is still growing, the second at any time.
_GROWING, _LOST = 3, 1000


class Tracking(Plant):
    """A plant with step responses as its measures, and PIDs as its baselines."""

    title = "this plant"
    parity = -1
    generations = 28
    reported = ("overshoot", "settling_time", "steady_state_error")
    states: int

    def __init__(self, options: ScenarioOptions, usual: dict[str, Any] | None = None) -> None:
        self.defaults = usual or _defaults(options)
        super().__init__(options)
        if twice := [name for name, count in Counter(self.feedback + self.commands).items() if count > 1]:
            raise InputError(f"Two of the plant's signals are named {twice[0]!r}. Rename one.")
        self.noisy, self.shown, self.inputs = len(self.signals), self.signals[: self.tracked], ("pid",)
        self.loads = self.for_each("disturbance", len(self.commands), "input")
        self.onset = round((self.options.disturbance_time or 0) / self.sample_time)
        if self.loads.any() and self.onset >= self.samples - 1:
            raise InputError("scenarios.disturbance_time is past the duration, so the load would never come.")
        until = self.onset + 1 if self.loads.any() and self.onset else self.samples
        steps = (measures.overshoot, measures.rise_time, measures.settling_time)
        plain = (measures.iae, measures.ise, measures.itae, measures.steady_state_error)
        self.measures = {
            "error": measures.iae,
            "effort": measures.travel,
            **{each.__name__: each for each in (*plain, measures.energy, measures.chatter)},
            **{each.__name__: partial(each, until=until) for each in steps},
        }
        self._find_ranges()

    @abstractmethod
    def constants(self, parameters: dict[str, np.ndarray], count: int) -> np.ndarray:
        """What the plant's equations get as their parameters, from those drawn for `count` scenarios."""

    def draw_conditions(self, sampler: Sampler) -> tuple[np.ndarray, ...]:
        loaded = np.arange(self.samples)[:, None, None] >= self.onset
        return (
            sampler.across(self.for_each("initial", self.states, "state")),
            loaded * sampler.across(self.loads),
            self.constants(self.parameters(sampler), sampler.count),
            sampler.across(self.for_each("target", self.tracked, "output")),
        )

    def baselines(self, evaluator: Evaluator, inputs: Sequence[str], loop: LoopSettings) -> ControllerSearch:
        reach = [np.abs(self.ranges[name]).max() for name in inputs]
        return Pid(
            evaluator, inputs, self.indices(inputs), np.ptp(self.saturation, axis=1)[:, None] / reach, loop
        )

    def diverges(self, trajectory: Trajectory) -> bool:
        if super().diverges(trajectory):
            return True
        sizes, tail = np.abs(measures.errors(trajectory)), self.samples // 5
        early, late = sizes[:-tail].max(axis=0), sizes[-tail:].max(axis=0)
        runs_away = (late > _GROWING * self.steps) & (late > 1.05 * early)
        return bool((runs_away | (early > _LOST * self.steps)).any())

    def _find_ranges(self) -> None:
        """Estimate each signal's range from the step, or else from the open-loop response to the load."""
        probes = self.draw(Sampler(4, 0))
        loop = LoopSettings(self.sample_time, self.substeps(probes), 0, self.saturation, 0.0, False)
        trajectory = self.respond(Controller(constant_law(len(self.commands), 0.0), loop), probes)
        sizes = np.nan_to_num(np.abs(measures.errors(trajectory)), posinf=0)
        loaded = sizes[: self.onset + self.samples // 10].max(axis=(0, 2))
        steps = np.where(sizes[0].any(axis=1), sizes[0].max(axis=1), loaded)
        if not steps.any():
            raise InputError(
                "The plant starts on its target and nothing moves it. Give a target, initial or disturbance."
            )
        self.steps = np.where(steps > 0, steps, steps.max())[:, None]
        levels = np.abs(np.nan_to_num(trajectory.signals[0])).max(axis=1) + self.steps.max()
        derived = self.steps * [1, 1, self.duration / 8, 16 / self.duration]
        derived[:, 0] += np.abs(probes.targets).max(axis=1)
        reaches = [*levels.tolist(), *derived.ravel().tolist()]
        self.ranges = {name: (-reach, reach) for name, reach in zip(self.feedback, reaches, strict=True)}


def _defaults(options: ScenarioOptions) -> dict[str, Any]:
    if options.duration is None or options.saturation is None:
        raise InputError("Your own plant needs scenarios.duration, in seconds, and scenarios.saturation.")
    return {
        "count": 12,
        "duration": None,
        "saturation": None,
        "sample_time": options.duration / 400,
        "target": 1.0,
        "initial": 0.0,
        "disturbance": 0.0,
        "disturbance_time": options.duration / 2,
        "parameters": {},
    }


def numbered(stem: str, count: int, given: tuple[str, ...] | None, what: str) -> tuple[str, ...]:
    if given and len(given) != count:
        raise InputError(f"plant.{what} has {len(given)} names, but the plant has {count}.")
    return given or ((stem,) if count == 1 else tuple(f"{stem}{at + 1}" for at in range(count)))
