"""A plant that is given by a state equation and an output equation, and is simulated by the compiled loop."""

from abc import abstractmethod
from math import ceil
from typing import Any

import numpy as np

from fuzzycore.errors import InputError
from fuzzycore.tasks.control.loop import Callback, Scenarios, Trajectory, address, simulate
from fuzzycore.tasks.control.plant import Plant
from fuzzycore.tasks.control.search import Controller

_MOST_SUBSTEPS = 1000
# The integrator's step times the fastest pole. At the first a step errs by 0.1%; soon after the second it is unstable.
_FINE, _COARSE = 0.6, 1.5


class EquationPlant(Plant):
    @property
    @abstractmethod
    def equations(self) -> tuple[Callback, Callback]:
        """The state equation and the output equation. Both take (state, command, disturbances, parameters, out)."""

    @property
    def callbacks(self) -> tuple[Any, ...]:
        """The equations as the loop takes them. By address is quickest, but lets no exception through."""
        return tuple(map(address, self.equations))

    def simulate(self, controller: Controller, scenarios: Scenarios, with_feedback: bool) -> Trajectory:
        derivative, observe = self.callbacks
        callbacks = derivative, observe, address(controller.callback or self.equations[1])
        sizes = len(self.signals), len(self.unmeasured)
        return simulate(callbacks, controller.law, controller.loop, scenarios, *sizes, with_feedback)

    def rates(self, state: np.ndarray, command: np.ndarray, scenarios: Scenarios) -> np.ndarray:
        """The state equation's values under one command, with the disturbances of the first sample."""
        commands, rates = command[:, None].repeat(len(scenarios.delays), axis=1), np.empty_like(state)
        self.equations[0](state, commands, scenarios.disturbances[0], scenarios.parameters, rates)
        return rates

    def substeps(self, scenarios: Scenarios) -> int:
        """How many steps of the integrator a sample needs, by the plant's poles where its scenarios start."""
        if self.period:
            return self._periods(self.period)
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

    def _periods(self, period: float) -> int:
        count = round(self.sample_time / period)
        if abs(count * period - self.sample_time) > 1e-6 * period or not 0 < count <= _MOST_SUBSTEPS:
            raise InputError(
                f"The sample_time of {self.sample_time:g} s must be 1 to {_MOST_SUBSTEPS:,} whole periods "
                f"of the discrete plant, which are {period:g} s."
            )
        if self.options.step:
            raise InputError("scenarios.step does not apply to a discrete plant. Leave it out.")
        return count

    def _poles(self, scenarios: Scenarios) -> np.ndarray:
        """The poles of the linearised plant, as (scenarios, states). Wide differences smooth a root or a switch."""
        (states, count), command = scenarios.initial.shape, self.saturation.mean(axis=1)
        jacobian, rates = np.empty((count, states, states)), self.rates(scenarios.initial, command, scenarios)
        for at, step in enumerate(0.003 * (1 + np.abs(scenarios.initial))):
            state = scenarios.initial.copy()
            state[at] += step
            jacobian[:, :, at] = ((self.rates(state, command, scenarios) - rates) / step).T
        return np.linalg.eigvals(np.nan_to_num(jacobian, posinf=0, neginf=0))
