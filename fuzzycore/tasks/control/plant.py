"""What every plant has: signals, commands, scenarios, measures and baselines."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np

from fuzzycore.errors import InputError, unknown
from fuzzycore.model.model import Model
from fuzzycore.tasks.control.loop import DERIVED, ControlLaw, LoopSettings, Scenarios, Trajectory
from fuzzycore.tasks.control.measures import Measure, peak
from fuzzycore.tasks.control.options import ScenarioOptions
from fuzzycore.tasks.control.sampling import Sampler
from fuzzycore.tasks.control.search import Controller, ControllerSearch, Evaluator
from fuzzycore.tasks.time_limit import TimeLimited

MOST_SAMPLES = 100_000
_MOST_NUMBERS = 50_000_000  # in one trajectory


def _part(trajectory: Trajectory, field: str, index: int) -> np.ndarray:
    return getattr(trajectory, field)[:, index]


class Plant(ABC):
    """A system to control. A subclass sets the attributes below, and `defaults` before it calls `__init__`."""

    title: str  # as messages name it
    signals: tuple[str, ...]  # what is measured; the outputs that follow a target come first
    unmeasured: tuple[str, ...] = ()  # the names of the first states, if the signals do not show them
    commands: tuple[str, ...]
    choices: tuple[int, ...] = ()  # the actions of a plant that takes one of a few, and no number
    inputs: tuple[str, ...]  # what a controller reads, unless the job says otherwise
    # Where each input's terms may lie. An input whose range is symmetric about 0 is called signed.
    ranges: dict[str, tuple[float, float]]
    measures: dict[str, Measure]
    objectives: tuple[str, ...] = (
        "error",
        "effort",
    )  # with the number of rules, unless the job says otherwise
    reported: tuple[str, ...] = ()  # the measures that the front shows besides those
    shown: tuple[str, ...]  # the signals whose response the report draws
    tracked = 0  # how many outputs follow a target
    steps: np.ndarray  # (tracked outputs, 1): the size of the largest step in each target
    noisy = 1  # how many of the first signals are measured with noise
    copies = 1  # of the controller, each with its own signals
    first_copy = ""  # what the report appends to a signal's name, since it shows only the first copy
    # If every signed input changes its sign, a good command changes its sign too (-1) or stays (1). 0 is for neither.
    parity = 0
    symmetric = False  # whether learned rules have that symmetry, unless the job says otherwise
    least_gain, generations = 0.0015, 24  # see `Task`
    # Whether good controllers mostly saturate, so that a search does better with large changes than with small ones.
    is_bang_bang = False
    period: float | None = None  # of a plant in discrete time
    is_slow = False  # whether the simulation runs in Python
    budget: int | None = None  # the most evaluations of a search for which the job sets no budget
    baseline_islands: int | None = (
        None  # unless the job sets the islands; None is for as many as the rules get
    )
    probes = 0  # how many simulations it took to set the plant up
    timeout: float | None = None  # seconds, for one simulation of the search's scenarios
    clips_model = False  # whether a controller's model saturates its own commands, since no loop will
    has_corners = True  # whether the hardest scenarios lie at the ends of the ranges
    # The scenario options that apply, with their defaults.
    defaults: dict[str, Any]

    def __init__(self, options: ScenarioOptions) -> None:
        defaults: dict[str, Any] = {
            "step": None,
            "delay": 0.0,
            "noise": 0.0,
            "rate_limit": None,
        } | self.defaults
        if unused := [name for name in options.given if name not in defaults]:
            raise InputError(f"scenarios.{unused[0]} does not apply to {self.title}. Leave it out.")
        given = options.given
        if usual := defaults.get("parameters"):
            for name in given.get("parameters", {}).keys() - usual.keys():
                raise unknown(f"parameter of {self.title} named", name, usual)
            given["parameters"] = usual | given.get("parameters", {})
        self.options = ScenarioOptions(**defaults | ({"target": None} if options.profile else {}) | given)
        settled: dict[str, Any] = dict(self.options)
        self.sample_time: float = settled["sample_time"]
        self.duration: float = settled["duration"]
        self.samples, self.count = round(self.duration / self.sample_time) + 1, settled["count"]
        self.delay = np.resize(settled["delay"], 2)  # the least and the greatest
        self.saturation = self.for_each("saturation", len(self.commands), "input")
        self._check_timing()
        self._time_limited: dict[Any, TimeLimited] = {}

    @abstractmethod
    def simulate(self, controller: Controller, scenarios: Scenarios, with_feedback: bool) -> Trajectory:
        """What `respond` returns, with no time limit."""

    def substeps(self, scenarios: Scenarios) -> int:
        """How many steps the plant takes in a sample."""
        return 1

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

    @property
    def measured(self) -> tuple[str, ...]:
        """The signals in the order in which the user gave them."""
        return self.signals

    @cached_property
    def series(self) -> dict[str, Callable[[Trajectory], np.ndarray]]:
        """For each signal, state and command, the function that takes it from a trajectory, as (samples, rows)."""
        named = {"states": self.unmeasured, "signals": self.signals, "commands": self.commands}
        found = {
            name: partial(_part, field=field, index=index)
            for field, names in named.items()
            for index, name in enumerate(names)
        }
        return {name: found[name] for name in (*self.measured, *self.unmeasured, *self.commands)}

    @property
    def peaks(self) -> dict[str, Measure]:
        return {f"peak_{name}": partial(peak, values_of=each) for name, each in self.series.items()}

    @cached_property
    def initial_command(self) -> np.ndarray:
        """The commands before the start. Effort counts from here."""
        return np.zeros(len(self.commands))

    def loop(self, substeps: int, filter: float = 0.0, incremental: bool = False) -> LoopSettings:
        rates = np.full(len(self.commands), np.inf)
        if self.options.rate_limit:
            rates = self.for_each("rate_limit", len(self.commands), "input")
        return LoopSettings(
            self.sample_time,
            substeps,
            bool(self.period),
            self.saturation,
            rates * self.sample_time,
            self.initial_command,
            filter,
            incremental,
        )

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
        deviations = self._deviations()[:, None]
        noise = sampler.rng.normal(0, deviations, (self.samples, len(deviations), self.copies * count))
        return Scenarios._make([*drawn, noise, self._delays(sampler), sampler.weights])

    def for_search(self, scenarios: Scenarios) -> Scenarios:
        """The drawn scenarios as the search is to see them."""
        return scenarios

    def controller(self, model: Model, loop: LoopSettings) -> Controller:
        plan = model.plan
        law = ControlLaw(plan.program, self.indices(plan.columns), np.array(plan.outputs, np.int64))
        return Controller(law, loop, rules=model.n_rules, conditions=model.n_conditions, model=model)

    def respond(
        self, controller: Controller, scenarios: Scenarios, with_feedback: bool = False
    ) -> Trajectory:
        """Simulate the closed loop. With `with_feedback`, the trajectory also has what the controller read."""
        if self.timeout is None:
            return self.simulate(controller, scenarios, with_feedback)
        if (tiers := controller.law.program[-3:]) not in self._time_limited:
            # A run of no samples compiles the loop for this kind of law, which the timeout is not to count.
            self.simulate(controller, scenarios.at_samples(np.arange(0)), False)
            self._time_limited[tiers] = TimeLimited(self.simulate)
        seconds = self.timeout * max(1, len(scenarios.weights) / self.count)
        return self._time_limited[tiers](seconds, controller._replace(model=None), scenarios, with_feedback)

    def shortfall(self, trajectory: Trajectory) -> np.ndarray:
        """In each scenario, the share of the step in the target that is left at the end."""
        return np.zeros(trajectory.targets.shape[2])

    def lengths(self, trajectory: Trajectory) -> np.ndarray:
        """How many samples each scenario lasted."""
        return np.full(trajectory.targets.shape[2], len(trajectory.signals))

    def tie_break(self, trajectory: Trajectory) -> float:
        """A small amount that the search adds to the first objective, where many controllers have the same value."""
        return 0.0

    def diverges(self, trajectory: Trajectory) -> bool:
        return not (np.isfinite(trajectory.signals[-1]).all() and np.isfinite(trajectory.commands[-1]).all())

    def for_each(self, option: str, count: int, what: str) -> np.ndarray:
        """An option's value or range for each of `count` channels, as (count,) or (count, 2)."""
        ranges = np.array(getattr(self.options, option), float)
        if len(ranges) not in (1, count):
            raise InputError(
                f"scenarios.{option} has {len(ranges)} {'ranges' if ranges.ndim > 1 else 'values'}, "
                f"but the plant has {count} {what}{'s' * (count != 1)}."
            )
        return np.broadcast_to(ranges, (count, *ranges.shape[1:])).copy()

    def parameters(self, sampler: Sampler) -> dict[str, np.ndarray]:
        ranges = self.options.parameters or {}
        return dict(zip(ranges, sampler.across(list(ranges.values())), strict=True))

    def _delays(self, sampler: Sampler) -> np.ndarray:
        """Each whole number of samples in the range is as likely as any other."""
        least, most = np.round(self.delay / self.sample_time)
        drawn = sampler.across([least, most + 1])[0].clip(max=most).astype(np.int64)
        return np.tile(drawn, self.copies)

    def _deviations(self) -> np.ndarray:
        """The noise of each of the first signals, up to the last that has any."""
        noise, sensors = self.options.noise or 0.0, self.signals[: self.noisy]
        if not isinstance(noise, dict):
            return np.full(len(sensors) * bool(noise), noise)
        for name in noise.keys() - set(sensors):
            raise unknown("sensor", name, sensors)
        return np.trim_zeros(np.array([noise.get(name, 0.0) for name in sensors]), "b")

    def _check_timing(self) -> None:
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
        for delay in self.delay.tolist():
            if abs(round(delay / dt) * dt - delay) > 1e-6 * dt or delay >= self.duration:
                raise InputError(
                    f"The delay of {delay:g} s must be a whole number of samples of {dt:g} s, below the duration."
                )
        if (self.saturation[:, 0] == self.saturation[:, 1]).any():
            raise InputError(
                "scenarios.saturation gives a command no range. Give its least and greatest value."
            )
