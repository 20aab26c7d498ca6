"""A plant given as a Python function, `dynamics(t, x, u, p)`, which returns the derivative of each state."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
from numba import njit, objmode
from numba.extending import is_jitted

from fuzzycore.errors import InputError, unknown
from fuzzycore.naming import resolve
from fuzzycore.tasks.control.baselines import constant_law
from fuzzycore.tasks.control.loop import CALLBACK, Callback, LoopSettings, Scenarios, Trajectory, callback
from fuzzycore.tasks.control.measures import errors
from fuzzycore.tasks.control.options import PlantOptions, ScenarioOptions
from fuzzycore.tasks.control.plants.tracking import Tracking
from fuzzycore.tasks.control.sampling import Sampler
from fuzzycore.tasks.control.search import Controller

log = logging.getLogger(__name__)

# A state beyond this has diverged, and the function is not asked about it.
_HUGE = 1e30


@callback
def _observe(
    state: np.ndarray, command: np.ndarray, load: np.ndarray, parameters: np.ndarray, out: np.ndarray
) -> None:
    """The first parameters say which state each signal is."""
    for line in range(len(out)):
        source = int(parameters[line, 0])
        for row in range(out.shape[1]):
            out[line, row] = state[source, row]


def _interpreted(name: str, parameters: tuple[str, ...]) -> Callback:
    """The state equation in plain Python. It turns any failure of the user's function into a clear message."""
    dynamics = resolve(name)

    def derivative(
        state: np.ndarray, command: np.ndarray, load: np.ndarray, numbers: np.ndarray, out: np.ndarray
    ) -> None:
        out[:-1], out[-1], count = np.nan, 1.0, len(state) - 1
        for row in np.flatnonzero((np.abs(state) < _HUGE).all(axis=0) & np.isfinite(command).all(axis=0)):
            t, x, u = float(state[-1, row]), state[:-1, row].copy(), command[:, row] + load[:, row]
            try:
                with np.errstate(all="ignore"):
                    given = dynamics(t, x, u, dict(zip(parameters, numbers[count:, row], strict=True)))
                rates = np.asarray(given, float).ravel()
            except OverflowError:
                continue
            except Exception as error:
                cause = " ".join(f"{type(error).__name__}: {error}".split())
                where = " ".join(f"t = {t:.4g}, x = {x}, u = {u}".split())
                raise InputError(f"The plant function {name} raised {cause} (at {where}).") from None
            if given is None or len(rates) != count:
                found = "nothing" if given is None else f"{len(rates)} derivatives"
                raise InputError(f"The shapes do not match: {name} returned {found} for {count} states.")
            out[:-1, row] = rates

    return derivative


@cache
def _derivative(name: str, parameters: tuple[str, ...]) -> Callback:
    """The compiled state equation. The time is one more state, so that each Runge-Kutta stage gets the right one."""
    function, interpreted = resolve(name), _interpreted(name, parameters)
    record = np.dtype([(each, float) for each in (*parameters, " ")])

    def in_python(
        state: np.ndarray, command: np.ndarray, load: np.ndarray, numbers: np.ndarray, out: np.ndarray
    ) -> None:
        with objmode():
            interpreted(state, command, load, numbers, out)

    def compiled(
        state: np.ndarray, command: np.ndarray, load: np.ndarray, numbers: np.ndarray, out: np.ndarray
    ) -> None:
        count = len(state) - 1
        x, u, values = np.empty(count), np.empty(len(command)), np.empty(len(numbers) - count + 1)
        p = values.view(record)[0]
        for row in range(state.shape[1]):
            for at in range(count):
                x[at] = state[at, row]
            for at in range(len(u)):
                u[at] = command[at, row] + load[at, row]
            for at in range(len(values) - 1):
                values[at] = numbers[count + at, row]
            rates = dynamics(state[count, row], x, u, p)
            if len(rates) != count:
                raise ValueError("the number of derivatives has changed")
            for at in range(count):
                out[at, row] = rates[at]
            out[count, row] = 1.0

    try:
        dynamics = function if is_jitted(function) else njit(error_model="numpy", boundscheck=True)(function)
        with warnings.catch_warnings(action="ignore"):
            return njit(CALLBACK)(compiled)
    except Exception:  # numba gives up with errors of many kinds, such as KeyError
        log.warning("numba cannot compile %s, so it runs in Python, which is far slower.", name)
        return njit(CALLBACK)(in_python)


class FunctionPlant(Tracking):
    """Every state can be measured. The outputs, by default the first state, follow the targets."""

    may_raise = True

    def __init__(self, plant: PlantOptions, options: ScenarioOptions) -> None:
        self.name, self.names = str(plant.dynamics), plant.states or ()
        outputs = plant.outputs or self.names[:1]
        for name in outputs:
            if name not in self.names:
                raise unknown("state", name, self.names)
        if len(set(self.names)) < len(self.names):
            raise InputError("Two of plant.states have the same name. Rename one.")
        self.signals = (*outputs, *(name for name in self.names if name not in outputs))
        self.states, self.tracked, self.commands = len(self.names), len(outputs), plant.inputs or ("u",)
        self.uncertain = tuple(options.parameters or ())
        super().__init__(options)

    @property
    def equations(self) -> tuple[Callback, Callback]:
        return _derivative(self.name, self.uncertain), _observe

    def constants(self, parameters: dict[str, np.ndarray], count: int) -> np.ndarray:
        return np.array(
            [*(np.full(count, self.names.index(name)) for name in self.signals), *parameters.values()]
        )

    def draw_conditions(self, sampler: Sampler) -> tuple[np.ndarray, ...]:
        """The function is tried once in Python, so that a mistake in it is named before anything is compiled."""
        initial, load, numbers, targets = super().draw_conditions(sampler)
        state, rest = (
            np.vstack([initial, np.zeros(sampler.count)]),
            0 * load[0] + self.saturation.mean(axis=1)[:, None],
        )
        _interpreted(self.name, self.uncertain)(state, rest, load[0], numbers, rates := np.empty_like(state))
        if not np.isfinite(rates).all():
            raise InputError(
                f"The plant function {self.name} gives no finite derivative at the initial state."
            )
        return state, load, numbers, targets

    def substeps(self, scenarios: Scenarios) -> int:
        """A nonlinear plant may stiffen on its way, so the poles along its saturated responses count too."""
        few = scenarios.take(np.arange(len(scenarios.weights))[:2])
        with self._reporting_errors():
            fine = LoopSettings(
                self.sample_time, 8 * super().substeps(scenarios), 0, self.saturation, 0.0, False
            )
            states, rows = [few.initial.T], [np.arange(few.initial.shape[1])]
            for value in (-np.inf, np.inf):
                trajectory = self.respond(Controller(constant_law(len(self.commands), value), fine), few)
                sizes = np.abs(errors(trajectory)).max(axis=1)
                # No useful controller lets the error grow, so what lies beyond is of no interest.
                samples, row = np.nonzero(np.logical_and.accumulate(sizes <= 1.5 * sizes[0]))
                visited = trajectory.signals[samples, :, row][
                    :, [self.signals.index(name) for name in self.names]
                ]
                states.append(np.column_stack([visited, samples * self.sample_time]))
                rows.append(row)
            along = few._replace(disturbances=few.disturbances[:1], noise=few.noise[:1]).take(
                np.concatenate(rows)
            )
            along = along._replace(initial=np.ascontiguousarray(np.concatenate(states).T))
            return max(super().substeps(along), fine.substeps // 8)

    def respond(self, *arguments: Any, **options: Any) -> Trajectory:
        with self._reporting_errors():
            return super().respond(*arguments, **options)

    @contextmanager
    def _reporting_errors(self) -> Iterator[None]:
        """Turn any exception from the user's compiled function into an `InputError` that names the function."""
        try:
            yield
        except InputError:
            raise
        except Exception as error:
            cause = " ".join(f"{type(error).__name__}: {error}".split())
            raise InputError(f"The plant function {self.name} raised {cause}") from None
