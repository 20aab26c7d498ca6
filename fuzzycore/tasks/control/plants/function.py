"""A plant given as a Python function, `dynamics(t, x, u, p)`, which returns the derivative of each state."""

import logging
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from functools import cached_property, partial
from typing import Any

import numpy as np

from fuzzycore.errors import InputError, unknown
from fuzzycore.naming import resolve
from fuzzycore.tasks.control.baselines import constant_law
from fuzzycore.tasks.control.loop import Callback, Scenarios, Trajectory
from fuzzycore.tasks.control.measures import errors
from fuzzycore.tasks.control.options import PlantOptions, ScenarioOptions
from fuzzycore.tasks.control.plants.tracking import Tracking
from fuzzycore.tasks.control.plants.user_functions import Equation, UserFunction, signal_function
from fuzzycore.tasks.control.sampling import Middle, Sampler
from fuzzycore.tasks.control.search import Controller
from fuzzycore.tasks.simulated import SimulatorError, as_simulator_errors
from fuzzycore.tasks.time_limit import TimeLimited

log = logging.getLogger(__name__)


class FunctionPlant(Tracking):
    """Every state and computed signal can be measured. The outputs, by default the first state, follow the targets.

    `find` gives the function that a name in the options stands for.
    """

    def __init__(
        self,
        plant: PlantOptions,
        options: ScenarioOptions,
        timeout: float | None,
        find: Callable[[str], Any] = resolve,
    ) -> None:
        self.name, self.timeout, self.unmeasured = str(plant.dynamics), timeout, plant.states or ()
        self.states, self.commands = len(self.unmeasured), plant.inputs or ("u",)
        if len(set(self.unmeasured)) < self.states:
            raise InputError("Two of plant.states have the same name. Rename one.")
        self._parameters = tuple(options.parameters or ())
        self._constants = {
            name: np.array(value) if isinstance(value, list) else value
            for name, value in (plant.constants or {}).items()
            if name not in self._parameters
        }
        self._dynamics = UserFunction(self.name, find(self.name), self.states, "derivatives")
        self._sources = self._signal_sources(plant, find)
        outputs = plant.outputs or (plant.observed or self.unmeasured)[:1]
        for name in outputs:
            if name not in self._sources:
                raise unknown("state or computed signal", name, self._sources)
        self.signals = (*outputs, *(name for name in self._sources if name not in outputs))
        self.tracked, self._substeps = len(outputs), 0
        super().__init__(options, plant.dt)

    def __getstate__(self) -> dict[str, Any]:
        """A worker compiles the equations for itself."""
        return {
            name: value for name, value in vars(self).items() if name not in ("equations", "_limited_rates")
        }

    @property
    def measured(self) -> tuple[str, ...]:
        return tuple(self._sources)

    @cached_property
    def equations(self) -> tuple[Callback, Callback]:
        """Each function is tried once in Python, so that a mistake in it is named before anything is compiled."""
        clock = (1.0, self.period) if self.period else (0.0, 1.0)
        signals = signal_function([self._sources[name] for name in self.signals], self._formula_names())
        derivative = Equation(self._dynamics, self._parameters, self._constants, clock)
        own = (each[0] for each in self._sources.values() if isinstance(each, tuple))
        outputs = [derivative._replace(user=each, clock=None) for each in dict.fromkeys(own)]
        name = " or ".join(each.user.name for each in outputs) or "plant.computed"
        observe = derivative._replace(user=UserFunction(name, signals, len(self.signals)), clock=None)
        for each in (derivative, *outputs):
            TimeLimited(partial(self._try_out, each))(self.timeout)
        return self._compiled(derivative), self._compiled(observe)

    @property
    def callbacks(self) -> tuple[Any, ...]:
        return self.equations

    def constants(self, parameters: dict[str, np.ndarray], count: int) -> np.ndarray:
        return np.reshape(list(parameters.values()), (-1, count))

    def draw_conditions(self, sampler: Sampler) -> tuple[np.ndarray, ...]:
        """The time is one more state, so that each Runge-Kutta stage gets the right one."""
        initial, *others = super().draw_conditions(sampler)
        return np.vstack([initial, np.zeros(sampler.count)]), *others

    def simulate(self, controller: Controller, scenarios: Scenarios, with_feedback: bool) -> Trajectory:
        with self._reporting_errors():
            return super().simulate(controller, scenarios, with_feedback)

    def rates(self, state: np.ndarray, command: np.ndarray, scenarios: Scenarios) -> np.ndarray:
        with self._reporting_errors():
            return self._limited_rates(self.timeout, state, command, scenarios.at_samples(np.arange(1)))

    def substeps(self, scenarios: Scenarios) -> int:
        """A nonlinear plant may stiffen on its way, so the poles along its saturated responses count too."""
        at_start = super().substeps(scenarios)
        if not (self.period or self._substeps):
            self._substeps = at_start
            for command in self.saturation.T:
                self.probes += 1
                with suppress(SimulatorError):  # A simulator may well refuse what no useful controller does.
                    self._substeps = max(self._substeps, self._substeps_along(command, scenarios, at_start))
        return max(at_start, self._substeps)

    def _substeps_along(self, command: np.ndarray, scenarios: Scenarios, at_start: int) -> int:
        few = scenarios.take(np.arange(len(scenarios.weights))[:2])
        trajectory = self.respond(Controller(constant_law(command), self.loop(8 * at_start)), few)
        sizes = np.abs(errors(trajectory)).max(axis=1)
        # No useful controller lets the error grow, so what lies beyond is of no interest.
        most = 1.5 * self._step_sizes(trajectory).max(axis=0)
        samples, rows = np.nonzero(np.logical_and.accumulate(sizes <= most))
        visited = np.vstack([trajectory.states[samples, :, rows].T, samples * self.sample_time])
        along = few.at_samples(np.arange(1)).take(rows)._replace(initial=np.ascontiguousarray(visited))
        return super().substeps(along)

    @cached_property
    def _limited_rates(self) -> TimeLimited:
        assert self.equations  # They are compiled first, since the time limit is not to count that.
        return TimeLimited(super().rates)

    def _signal_sources(self, plant: PlantOptions, find: Callable[[str], Any]) -> dict[str, Any]:
        """How to compute each signal, in the user's order. An observed signal takes the place of a state's name."""
        sources: dict[str, Any] = {name: at for at, name in enumerate(self.unmeasured)}
        if plant.observe and plant.observed:
            observe = UserFunction(plant.observe, find(plant.observe), len(plant.observed))
            sources |= {name: (observe, at) for at, name in enumerate(plant.observed)}
        for name, text in (plant.computed or {}).items():
            if name in sources:
                raise InputError(f"Two of the plant's signals are named {name!r}. Rename one.")
            sources[name] = (UserFunction(text, resolve(text), 1), 0) if ":" in text else text
        return sources

    def _formula_names(self) -> dict[str, str]:
        numbers = [name for name, value in self._constants.items() if np.isscalar(value)]
        return {
            "t": "t",
            **{name: f"p[{name!r}]" for name in (*numbers, *self._parameters)},
            **{name: f"u[{at}]" for at, name in enumerate(self.commands)},
            **{name: f"x[{at}]" for at, name in enumerate(self.unmeasured)},
        }

    def _try_out(self, equation: Equation) -> None:
        middle, command = self.draw(Middle()), self.saturation.mean(axis=1, keepdims=True)
        values = np.zeros((equation.user.count + 1, 1))
        equation.interpreted(middle.initial, command, 0 * command, middle.parameters, values)
        if not np.isfinite(values).all():
            what = "derivative" if equation.clock else "value"
            raise InputError(
                f"The plant function {equation.user.name} gives no finite {what} at the initial state."
            )

    def _compiled(self, equation: Equation) -> Callback:
        if compiled := equation.compiled(self.states, len(self.commands)):
            return compiled
        if not self.is_slow:
            log.warning(
                "numba cannot compile %s, so it runs in Python, which is far slower.", equation.user.name
            )
        self.is_slow = True
        return equation.called_from_compiled_code()

    def _reporting_errors(self) -> AbstractContextManager[None]:
        return as_simulator_errors(f"The plant function {self.name}")
