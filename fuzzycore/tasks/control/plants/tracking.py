"""Plants whose outputs follow their targets, through a step in the load."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any, Literal

import numpy as np
from scipy.optimize import least_squares

from fuzzycore.errors import InputError
from fuzzycore.tasks.control import measures
from fuzzycore.tasks.control.baselines import Pid, constant_law
from fuzzycore.tasks.control.equation_plant import EquationPlant
from fuzzycore.tasks.control.genes import rounded
from fuzzycore.tasks.control.loop import LoopSettings, Trajectory
from fuzzycore.tasks.control.options import Profile, ScenarioOptions
from fuzzycore.tasks.control.profiles import draw_targets, holds_of
from fuzzycore.tasks.control.sampling import Middle, Sampler
from fuzzycore.tasks.control.search import Controller, ControllerSearch, Evaluator
from fuzzycore.tasks.simulated import SimulatorError

# The loop diverges if an error is so many times the step: the first if it is still growing, the second at any time.
_GROWING, _LOST = 3, 1000


class Tracking(EquationPlant):
    """A plant with step responses as its measures, and PIDs as its baselines. `dt` is as in `PlantOptions`."""

    title = "this plant"
    parity = -1
    generations = 28
    reported = ("overshoot", "settling_time", "steady_state_error")
    states: int

    def __init__(
        self, options: ScenarioOptions, dt: Literal[True] | float | None, usual: dict[str, Any] | None = None
    ) -> None:
        self.defaults = {"profile": None, "initial_command": None} | (usual or _defaults(options, dt))
        super().__init__(options)
        self.period = self.sample_time if dt is True else dt
        if twice := [name for name, count in Counter(self.feedback + self.commands).items() if count > 1]:
            raise InputError(f"Two of the plant's signals are named {twice[0]!r}. Rename one.")
        self.noisy, self.shown, self.inputs = len(self.signals), self.signals[: self.tracked], ("pid",)
        self.loads = self.for_each("disturbance", len(self.commands), "input")
        self.onset = round((self.options.disturbance_time or 0) / self.sample_time)
        if self.loads.any() and self.onset >= self.samples - 1:
            raise InputError("scenarios.disturbance_time is past the duration, so the load would never come.")
        self.profiles, load = self._profiles(), self.onset if self.loads.any() else 0
        self.holds = holds_of(self.profiles, self.sample_time, self.samples, load)
        steps = (measures.overshoot, measures.rise_time, measures.settling_time)
        plain = (measures.iae, measures.ise, measures.itae, measures.steady_state_error)
        self.measures = {
            "error": measures.iae,
            "effort": measures.travel,
            **{each.__name__: each for each in (*plain, measures.energy, measures.chatter)},
            **{each.__name__: partial(measures.worst_hold, measure=each, holds=self.holds) for each in steps},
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
            draw_targets(self.profiles, self.sample_time, self.samples, sampler),
        )

    @cached_property
    def initial_command(self) -> np.ndarray:
        """Unless the job gives it, the command that comes nearest to holding the middle scenario's initial state.

        It moves with the actuator's zero point, so nothing that is measured from it depends on that point.
        """
        if self.options.initial_command:
            return self.for_each("initial_command", len(self.commands), "input")
        middle, centres, widths = (
            self.draw(Middle()),
            self.saturation.mean(axis=1),
            np.ptp(self.saturation, axis=1),
        )
        middle = middle._replace(disturbances=0 * middle.disturbances[:1])

        def movement(shares: np.ndarray) -> np.ndarray:
            rates = self.rates(middle.initial, centres + widths * shares, middle)
            return np.nan_to_num(rates - middle.initial * bool(self.period))[: self.states, 0]

        try:
            unit = np.abs(movement(shares := np.zeros(len(widths)))).max()
            if unit:
                shares = least_squares(lambda each: movement(each) / unit, shares, bounds=(-0.5, 0.5)).x
        except SimulatorError:  # The simulator fails on some commands, so the middle of the range has to do.
            shares = np.zeros(len(widths))
        return rounded(centres + widths * shares, widths / 10).clip(*self.saturation.T) + 0.0

    def baselines(self, evaluator: Evaluator, inputs: Sequence[str], loop: LoopSettings) -> ControllerSearch:
        reaches = np.abs([self.ranges[name] for name in inputs]).max(axis=1)
        return Pid(evaluator, inputs, self.indices(inputs), reaches, loop)

    def diverges(self, trajectory: Trajectory) -> bool:
        if super().diverges(trajectory):
            return True
        sizes, tail = np.abs(measures.errors(trajectory)), len(trajectory.signals) // 5
        early, late = sizes[:-tail].max(axis=0), sizes[-tail:].max(axis=0)
        runs_away = (late > _GROWING * self.steps) & (late > 1.05 * early)
        return bool((runs_away | (early > _LOST * self.steps)).any())

    def shortfall(self, trajectory: Trajectory) -> np.ndarray:
        """The error over the last tenth, as a share of the mean step, of the output that is furthest off."""
        late = np.abs(measures.errors(trajectory)[-(self.samples // 10) :]).mean(axis=0)
        steps = self._step_sizes(trajectory).mean(axis=1, keepdims=True)
        return (late / np.where(steps > 0, steps, self.steps)).max(axis=0)

    def _step_sizes(self, trajectory: Trajectory) -> np.ndarray:
        """The initial error or the whole movement of the target, whichever is more, as (outputs, scenarios)."""
        first = trajectory.targets[0] - trajectory.signals[0, : self.tracked]
        return np.maximum(np.abs(np.nan_to_num(first)), np.ptp(trajectory.targets, axis=0))

    def _profiles(self) -> tuple[Profile, ...]:
        """One for each output. A plain target is a profile with one set point."""
        if not (given := self.options.profile):
            targets = self.for_each("target", self.tracked, "output").tolist()
            return tuple(Profile(times=(0,), targets=(each,), ramps=False) for each in targets)
        if len(given) not in (1, self.tracked):
            raise InputError(
                f"scenarios.profile has {len(given)} tables, but the plant has {self.tracked} outputs."
            )
        if (last := max(each.times[-1] for each in given)) > self.duration:
            raise InputError(f"scenarios.profile goes on to {last:g} s, past the duration.")
        return given * (self.tracked // len(given))

    def _find_ranges(self) -> None:
        """Estimate each signal's range from the step, or else from the open-loop response to the load."""
        probes = self.draw(Sampler(4, 0))
        loop = self.loop(self.substeps(probes))
        resting = Controller(constant_law(loop.rest), loop)
        start = self.respond(resting, probes.at_samples(np.arange(1)))
        steps = self._step_sizes(start._replace(targets=probes.targets)).max(axis=1)
        if not steps.all():
            self.probes += 1
            loaded = self.respond(
                resting, probes.at_samples(np.arange(self.samples)[: self.onset + self.samples // 10])
            )
            sizes = np.nan_to_num(np.abs(measures.errors(loaded)), posinf=0).max(axis=(0, 2))
            steps = np.where(steps > 0, steps, sizes)
        if not steps.any():
            raise InputError(
                "The plant starts on its target and nothing moves it. Give a target, initial or disturbance."
            )
        self.steps = np.where(steps > 0, steps, steps.max())[:, None]
        levels = np.abs(np.nan_to_num(start.signals[0])).max(axis=1) + self.steps.max()
        derived = self.steps * [1, 1, self.duration / 8, 16 / self.duration]
        derived[:, 0] += np.abs(probes.targets).max(axis=(0, 2))
        reaches = [*levels.tolist(), *derived.ravel().tolist()]
        self.ranges = {name: (-reach, reach) for name, reach in zip(self.feedback, reaches, strict=True)}


def _defaults(options: ScenarioOptions, dt: Literal[True] | float | None) -> dict[str, Any]:
    if options.duration is None or options.saturation is None:
        raise InputError("Your own plant needs scenarios.duration, in seconds, and scenarios.saturation.")
    return {
        "count": 12,
        "duration": None,
        "saturation": None,
        "sample_time": float(dt or options.duration / 400),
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
