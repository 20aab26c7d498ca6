"""What every plant has: signals, commands, scenarios, measures and baselines."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from math import ceil
from typing import Any

import numpy as np

from fuzzycore.errors import InputError, unknown
from fuzzycore.model.model import Model
from fuzzycore.tasks.control.loop import (
    DERIVED,
    Callback,
    ControlLaw,
    LoopSettings,
    Scenarios,
    Trajectory,
    address,
    simulate,
)
from fuzzycore.tasks.control.measures import Measure
from fuzzycore.tasks.control.options import ScenarioOptions
from fuzzycore.tasks.control.sampling import Sampler
from fuzzycore.tasks.control.search import Controller, ControllerSearch, Evaluator

MOST_SAMPLES = 100_000
_MOST_SUBSTEPS = 1000
_MOST_NUMBERS = 50_000_000  # in one trajectory
# The integrator's step times the fastest pole. At the first a step errs by 0.1%; soon after the second it is unstable.
_FINE, _COARSE = 0.6, 1.5


class Plant(ABC):
    """A system to control. A subclass sets the attributes below, and `defaults` before it calls `__init__`."""

    title: str  # as messages name it
    signals: tuple[str, ...]  # what is measured; the outputs that follow a target come first
    commands: tuple[str, ...]
    inputs: tuple[str, ...]  # what a controller reads, unless the job says otherwise
    # Where each input's terms may lie. An input whose range is symmetric about 0 is called signed.
    ranges: dict[str, tuple[float, float]]
    measures: dict[str, Measure]
    reported: tuple[str, ...] = ()  # the measures that the front shows besides error and effort
    shown: tuple[str, ...]  # the signals whose response the report draws
    tracked = 0  # how many outputs follow a target
    noisy = 1  # how many of the first signals are measured with noise
    copies = 1  # of the controller, each with its own signals
    first_copy = ""  # what the report appends to a signal's name, since it shows only the first copy
    # If every signed input changes its sign, a good command changes its sign too (-1) or stays (1). 0 is for neither.
    parity = 0
    symmetric = False  # whether learned rules have that symmetry, unless the job says otherwise
    least_gain, generations = 0.0015, 24  # see `Task`
    may_raise = False  # whether the state equation may raise an exception
    has_corners = True  # whether the hardest scenarios lie at the ends of the ranges
    # The scenario options that apply, with their defaults.
    defaults: dict[str, Any]

    def __init__(self, options: ScenarioOptions) -> None:
        defaults: dict[str, Any] = {"step": None, "delay": 0.0, "noise": 0.0} | self.defaults
        if unused := [name for name in options.given if name not in defaults]:
            raise InputError(f"scenarios.{unused[0]} does not apply to {self.title}. Leave it out.")
        given = options.given
        if usual := defaults.get("parameters"):
            for name in given.get("parameters", {}).keys() - usual.keys():
                raise unknown(f"parameter of {self.title} named", name, usual)
            given["parameters"] = usual | given.get("parameters", {})
        self.options = ScenarioOptions(**defaults | given)
        settled: dict[str, Any] = dict(self.options)
        self.sample_time: float = settled["sample_time"]
        self.duration: float = settled["duration"]
        self.samples, self.count = round(self.duration / self.sample_time) + 1, settled["count"]
        self.delay = round(settled["delay"] / self.sample_time)
        self.saturation = self.for_each("saturation", len(self.commands), "input")
        self._check_timing(settled["delay"])

    @property
    @abstractmethod
    def equations(self) -> tuple[Callback, Callback]:
        """The state equation and the output equation. Both take (state, command, disturbances, parameters, out)."""

    @abstractmethod
    def draw_conditions(self, sampler: Sampler) -> tuple[np.ndarray, ...]:
        """The initial states, disturbances, parameters and targets of some scenarios, as `Scenarios` has them."""

    @abstractmethod
    def baselines(self, evaluator: Evaluator, inputs: Sequence[str], loop: LoopSettings) -> ControllerSearch:
        """The search for the classical controllers to compare with. `inputs` are those of the fuzzy ones."""

    @cached_property
    def feedback(self) -> tuple[str, ...]:
        """The names of all the signals that a controller can read."""
        prefixes = [f"{name}_" * (self.tracked > 1) for name in self.signals[: self.tracked]]
        return (*self.signals, *(prefix + name for prefix in prefixes for name in DERIVED))

    def indices(self, names: Sequence[str]) -> np.ndarray:
        """Where these signals stand in `feedback`."""
        return np.array([self.feedback.index(name) for name in names], np.int64)

    def is_signed(self, name: str) -> bool:
        return self.ranges[name][0] == -self.ranges[name][1]

    def draw(self, sampler: Sampler) -> Scenarios:
        count = sampler.count
        if self.samples * len(self.feedback) * count * self.copies > _MOST_NUMBERS:
            raise InputError(
                f"{count} scenarios of {self.samples:,} samples pass the limit of {_MOST_NUMBERS:,} recorded "
                "numbers. Shorten the duration, lengthen the sample_time or lower the count."
            )
        drawn = [np.ascontiguousarray(each, float) for each in self.draw_conditions(sampler)]
        shape = (self.samples, self.noisy * bool(self.options.noise), self.copies * count)
        return Scenarios._make(
            [*drawn, sampler.rng.normal(0, self.options.noise or 0, shape), sampler.weights]
        )

    def controller(self, model: Model, loop: LoopSettings) -> Controller:
        plan = model.plan
        law = ControlLaw(plan.program, self.indices(plan.columns), np.array(plan.outputs, np.int64))
        return Controller(law, loop, rules=model.n_rules, conditions=model.n_conditions, model=model)

    def respond(
        self, controller: Controller, scenarios: Scenarios, with_feedback: bool = False
    ) -> Trajectory:
        """Simulate the closed loop. With `with_feedback`, the trajectory also has what the controller read."""
        derivative, observe = self.equations
        callbacks = (
            derivative if self.may_raise else address(derivative),
            address(observe),
            address(controller.callback or observe),
        )
        return simulate(
            callbacks, controller.law, controller.loop, scenarios, len(self.signals), with_feedback
        )

    def diverges(self, trajectory: Trajectory) -> bool:
        return not (np.isfinite(trajectory.signals[-1]).all() and np.isfinite(trajectory.commands[-1]).all())

    def for_each(self, option: str, count: int, what: str) -> np.ndarray:
        """An option's range for each of `count` channels, as (count, 2)."""
        ranges = getattr(self.options, option)
        if len(ranges) not in (1, count):
            raise InputError(
                f"scenarios.{option} has {len(ranges)} ranges, but the plant has {count} {what}{'s' * (count != 1)}."
            )
        return np.broadcast_to(ranges, (count, 2)).copy()

    def parameters(self, sampler: Sampler) -> dict[str, np.ndarray]:
        ranges = self.options.parameters or {}
        return dict(zip(ranges, sampler.across(list(ranges.values())), strict=True))

    def substeps(self, scenarios: Scenarios) -> int:
        """How many steps of the integrator a sample needs, by the plant's poles where its scenarios start."""
        rates, dt = np.abs(self._poles(scenarios)), self.sample_time
        fastest, slowest = rates.max(), rates.min()
        if slowest * dt > np.pi or fastest * dt > _FINE * _MOST_SUBSTEPS:
            which, rate = ("slowest", slowest) if slowest * dt > np.pi else ("fastest", fastest)
            raise InputError(
                f"A sample_time of {dt:g} s is too coarse for the plant, whose {which} time constant is "
                f"{1 / rate:.3g} s. Sample faster."
            )
        if self.options.step is None:
            return max(ceil(fastest * dt / _FINE), 1)
        substeps = ceil(dt / self.options.step - 1e-9)
        if fastest * dt / substeps > _COARSE:
            raise InputError(
                f"A step of {self.options.step:g} s is too coarse for the plant, whose fastest time constant is "
                f"{1 / fastest:.3g} s. Use at most {_FINE / fastest:.2g} s, or leave it out."
            )
        if substeps > _MOST_SUBSTEPS:
            raise InputError(f"That step makes {substeps:,} a sample, and the limit is {_MOST_SUBSTEPS:,}.")
        return substeps

    def _poles(self, scenarios: Scenarios) -> np.ndarray:
        """The poles of the linearised plant, as (scenarios, states). Wide differences smooth a root or a switch."""
        states, count = scenarios.initial.shape
        command = np.repeat(self.saturation.mean(axis=1)[:, None], self.copies * count, axis=1)
        jacobian, rates = np.empty((count, states, states)), np.empty((2, states, count))
        self.equations[0](
            scenarios.initial, command, scenarios.disturbances[0], scenarios.parameters, rates[0]
        )
        for at, step in enumerate(0.003 * (1 + np.abs(scenarios.initial))):
            state = scenarios.initial.copy()
            state[at] += step
            self.equations[0](state, command, scenarios.disturbances[0], scenarios.parameters, rates[1])
            jacobian[:, :, at] = ((rates[1] - rates[0]) / step).T
        return np.linalg.eigvals(np.nan_to_num(jacobian, posinf=0, neginf=0))

    def _check_timing(self, delay: float) -> None:
        dt = self.sample_time
        if self.samples <= 10:
            raise InputError(
                f"A sample_time of {dt:g} s is too coarse for a duration of {self.duration:g} s: "
                "a scenario needs at least 10 samples."
            )
        if self.samples > MOST_SAMPLES + 1:
            raise InputError(
                f"A scenario has {self.samples - 1:,} samples, and the limit is {MOST_SAMPLES:,}."
            )
        if abs(self.delay * dt - delay) > 1e-6 * dt or delay >= self.duration:
            raise InputError(
                f"The delay of {delay:g} s must be a whole number of samples of {dt:g} s, below the duration."
            )
        if (self.saturation[:, 0] == self.saturation[:, 1]).any():
            raise InputError(
                "scenarios.saturation gives a command no range. Give its least and greatest value."
            )
