"""A heated room with a heavy wall: comfort in kelvin-hours against energy in kWh."""

from collections.abc import Sequence

import numpy as np

from fuzzycore.tasks.control.baselines import callback_law
from fuzzycore.tasks.control.equation_plant import EquationPlant
from fuzzycore.tasks.control.loop import Callback, LoopSettings, Trajectory, callback
from fuzzycore.tasks.control.measures import chatter, travel
from fuzzycore.tasks.control.options import ScenarioOptions
from fuzzycore.tasks.control.sampling import Sampler
from fuzzycore.tasks.control.search import Controller, ControllerSearch, Evaluator

_OPENS, _CLOSES, _COOLEST, _WARMEST = 8, 18, 20, 23
_AIR, _OUTDOORS, _HOUR = range(3)


@callback
def _derivative(
    state: np.ndarray, heat: np.ndarray, disturbances: np.ndarray, capacity: np.ndarray, out: np.ndarray
) -> None:
    for row in range(state.shape[1]):
        air, wall, outdoors, gains = state[0, row], state[1, row], disturbances[0, row], disturbances[2, row]
        out[0, row] = (60 * (outdoors - air) + 600 * (wall - air) + 1000 * heat[0, row] + gains) / capacity[
            0, row
        ]
        out[1, row] = (600 * (air - wall) + 100 * (outdoors - wall)) / capacity[1, row]


@callback
def _observe(
    state: np.ndarray, heat: np.ndarray, disturbances: np.ndarray, capacity: np.ndarray, out: np.ndarray
) -> None:
    for row in range(state.shape[1]):
        out[_AIR, row], out[_OUTDOORS, row], out[_HOUR, row] = (
            state[0, row],
            disturbances[0, row],
            disturbances[1, row],
        )


@callback
def _switch(
    state: np.ndarray, feedback: np.ndarray, saturation: np.ndarray, numbers: np.ndarray, heat: np.ndarray
) -> None:
    """An on-off thermostat with hysteresis and night setback."""
    day, night, begins, ends, band = numbers[0, 0], numbers[0, 1], numbers[0, 2], numbers[0, 3], numbers[0, 4]
    for row in range(feedback.shape[1]):
        short = (day if begins <= feedback[_HOUR, row] < ends else night) - feedback[_AIR, row]
        if abs(short) > band / 2:
            heat[0, row] = saturation[0, 1] if short > 0 else saturation[0, 0]


class _Thermostat(ControllerSearch):
    """The genes are the day's and the night's set point, the hours at which the day begins and ends, and the band."""

    def __init__(self, evaluator: Evaluator, loop: LoopSettings) -> None:
        super().__init__(evaluator, np.zeros(5), np.ones(5))
        self.loop = loop

    def controller(self, genome: np.ndarray) -> Controller:
        numbers = np.array([12, 5, 0, 12, 0]) + genome * [11, 16, 12, 8, 2]
        text = "thermostat: {:.2f} C, set back to {:.2f} C but from {:.2f} h to {:.2f} h, band {:.2f} K"
        return Controller(callback_law(numbers[None]), self.loop, text.format(*numbers), _switch)


def _is_occupied(hours: np.ndarray) -> np.ndarray:
    return (hours >= _OPENS) & (hours < _CLOSES)


def discomfort(trajectory: Trajectory) -> np.ndarray:
    air, hours = trajectory.signals[:-1, _AIR], trajectory.signals[:-1, _HOUR]
    misses = np.abs(air - np.clip(air, _COOLEST, _WARMEST))
    return (misses * _is_occupied(hours)).sum(axis=0) * trajectory.sample_time / 3600


def heat_used(trajectory: Trajectory) -> np.ndarray:
    return trajectory.commands[:-1, 0].sum(axis=0) * trajectory.sample_time / 3600


class HeatedRoom(EquationPlant):
    title = "the heated room"
    signals = inputs = ("air", "outdoors", "hour")
    unmeasured = ("air", "wall")
    commands = ("heat",)  # kW
    shown = ("air",)
    noisy, least_gain = 2, 0.0008

    def __init__(self, options: ScenarioOptions) -> None:
        self.defaults = {
            "count": 12,
            "duration": 3 * 86400,
            "sample_time": 300,
            "saturation": (0, 6),
            "initial": 18,
            "disturbance": (0, 800),
            "parameters": {"Ca": 1e6, "Cw": 20e6, "To": (-5, 10)},
        }
        super().__init__(options)
        self.ranges = {"air": (14, 26), "outdoors": (-10, 15), "hour": (0, 24)}
        self.measures = {"error": discomfort, "effort": heat_used, "travel": travel, "chatter": chatter}

    @property
    def equations(self) -> tuple[Callback, Callback]:
        return _derivative, _observe

    def draw_conditions(self, sampler: Sampler) -> tuple[np.ndarray, ...]:
        drawn, hours = (
            self.parameters(sampler),
            np.arange(self.samples)[:, None] * self.sample_time / 3600 % 24,
        )
        outdoors = drawn["To"] + 5 * np.cos((hours - 15) * np.pi / 12)
        gains = _is_occupied(hours) * sampler.across(self.for_each("disturbance", 1, "disturbance"))
        return (
            sampler.across(self.for_each("initial", 2, "state")),
            np.stack(np.broadcast_arrays(outdoors, hours, gains), axis=1),
            np.array([drawn["Ca"], drawn["Cw"]]),
            np.empty((self.samples, 0, sampler.count)),
        )

    def baselines(self, evaluator: Evaluator, inputs: Sequence[str], loop: LoopSettings) -> ControllerSearch:
        return _Thermostat(evaluator, loop)
