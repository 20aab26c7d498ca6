"""Eight storeys in an earthquake, with magnetorheological dampers. Every storey runs the same rules."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from scipy.linalg import solve_continuous_are
from scipy.signal import cont2discrete, lfilter

from fuzzycore.compilation import exact_entry
from fuzzycore.tasks.control.baselines import callback_law, constant_law
from fuzzycore.tasks.control.equation_plant import EquationPlant
from fuzzycore.tasks.control.loop import Callback, LoopSettings, Trajectory, callback
from fuzzycore.tasks.control.measures import chatter, travel
from fuzzycore.tasks.control.options import ScenarioOptions
from fuzzycore.tasks.control.sampling import Sampler
from fuzzycore.tasks.control.search import Controller, ControllerSearch, Evaluator

_N = 8
_MASS, _STIFFNESS, _DAMPING = 345.6e3, 3.404e8, 2.937e6
# The state has eight of each: drift, its speed, and the dampers' hysteresis and voltage.
_DRIFT, _SPEED, _HYSTERESIS, _VOLTS = range(4)
_SWAY, _SWAY_SPEED, _ACCELERATION, _FORCE, _STOREY = range(2, 7)  # the signals begin as the state does
_GROUND_RATE, _GROUND_DAMPING = 15.6, 0.6


@callback
def _shears(
    state: np.ndarray, forces: np.ndarray, _: np.ndarray, parameters: np.ndarray, shears: np.ndarray
) -> None:
    """The force of each storey's dampers in N, and its whole shear over a floor's mass."""
    for row in range(state.shape[1]):
        speed, volts, z = state[_SPEED, row], state[_VOLTS, row], state[_HYSTERESIS, row]
        forces[0, row] = parameters[1, row] * (
            (1_087_200 + 4_691_600 * volts) * z + (44 + 440 * volts) * speed
        )
    for row in range(state.shape[1]):
        elastic = parameters[0, row] * state[_DRIFT, row] + _DAMPING * state[_SPEED, row]
        shears[0, row] = (elastic + forces[0, row]) * (1 / _MASS)


@callback
def _floors(shears: np.ndarray, _: np.ndarray, ground: np.ndarray, __: np.ndarray, out: np.ndarray) -> None:
    """Each floor's absolute acceleration: the shear above it, less the one below."""
    above = shears[0, ground.shape[1] :]
    for row in range(out.shape[1]):
        out[0, row] = -shears[0, row]
    for row in range(len(above)):
        out[0, row] += above[row]


@callback
def _derivative(
    states: np.ndarray, command: np.ndarray, ground: np.ndarray, parameters: np.ndarray, rates: np.ndarray
) -> None:
    count = states.shape[1]
    state, out = states.reshape(4, _N * count), rates.reshape(4, _N * count)
    # The derivatives that are filled in last serve as scratch space until then.
    _shears(state, out[_VOLTS:], ground, parameters, out[_HYSTERESIS:])
    _floors(out[_HYSTERESIS:], command, ground, parameters, out)
    floors, upper, between = out[0], out[0, count:], out[_SPEED, count:]
    for row in range(count):
        out[_SPEED, row] = floors[row] - ground[0, row]
    for row in range(len(upper)):
        between[row] = upper[row] - floors[row]
    for row in range(_N * count):
        speed, z = state[_SPEED, row], state[_HYSTERESIS, row]
        out[_DRIFT, row] = speed
        out[_HYSTERESIS, row] = 1.2 * speed - 300 * (abs(speed) * z + speed * abs(z))
    for row in range(_N * count):
        out[_VOLTS, row] = 50 * (command[0, row] - state[_VOLTS, row])


@callback
def _observe(
    states: np.ndarray, command: np.ndarray, ground: np.ndarray, parameters: np.ndarray, out: np.ndarray
) -> None:
    state = states.reshape(4, out.shape[1])
    _shears(state, out[_FORCE:], ground, parameters, out)
    _floors(out, command, ground, parameters, out[_ACCELERATION:])
    for row in range(out.shape[1]):
        out[_DRIFT, row], out[_SPEED, row] = 1000 * state[_DRIFT, row], 1000 * state[_SPEED, row]
    for row in range(out.shape[1]):
        out[_FORCE, row], out[_STOREY, row] = 0.001 * out[_FORCE, row], parameters[2, row]
    count = states.shape[1]
    for line in (_DRIFT, _SPEED):
        own, summed = out[line], out[_SWAY + line]
        for row in range(count):
            total = 0.0
            for storey in range(_N):
                total += own[storey * count + row]
            for storey in range(_N):
                summed[storey * count + row] = total


@callback
def _clip(
    state: np.ndarray, feedback: np.ndarray, saturation: np.ndarray, gains: np.ndarray, command: np.ndarray
) -> None:
    """Dyke's clipped-optimal law: full voltage while the dampers give less than the regulator wants."""
    count, least, most = state.shape[1], saturation[0, 0], saturation[0, 1]
    for storey in range(_N):
        wanted = command[0, storey * count :]
        for row in range(count):
            wanted[row] = 0.0
        for line in range(2 * _N):
            for row in range(count):
                wanted[row] += gains[storey, line] * state[line, row]
    for row in range(_N * count):
        command[0, row] = (
            most if (command[0, row] - feedback[_FORCE, row]) * feedback[_FORCE, row] > 0 else least
        )


class _ClippedLqr(ControllerSearch):
    """It sees the whole state, free of noise. The genes weigh force, drift speed and the height of a storey."""

    def __init__(self, evaluator: Evaluator, loop: LoopSettings, stiffness: float) -> None:
        super().__init__(evaluator, np.zeros(3), np.ones(3))
        self.loop = loop
        self.references = [
            Controller(constant_law([volts]), loop._replace(incremental=False), f"dampers {word}")
            for word, volts in zip(("off", "on"), loop.saturation[0], strict=True)
        ]
        differences = np.eye(_N) - np.eye(_N, k=-1)
        coupling, zeros = differences @ differences.T / _MASS, np.zeros((_N, _N))
        self.A = np.block([[zeros, np.eye(_N)], [-stiffness * coupling, -_DAMPING * coupling]])
        self.B = np.vstack([zeros, -1000 * coupling])  # for forces in kN

    def controller(self, genome: np.ndarray) -> Controller:
        force, speed, fading = 10 ** (-15 + 7 * genome[0]), 10 ** (-5 + 5 * genome[1]), 0.4 + 0.8 * genome[2]
        weights = np.kron([1, speed], fading ** np.arange(_N))
        cost = solve_continuous_are(self.A, self.B, np.diag(weights / force), np.eye(_N))
        text = f"clipped LQR: force {force:.3g}, speed {speed:.3g}, each storey {fading:.2f} of the one below"
        return Controller(callback_law(-self.B.T @ cost), self.loop, text, _clip)


@exact_entry
def _magnitudes(signals: np.ndarray, signal: int, peaks: np.ndarray, sums: np.ndarray) -> None:
    """A signal's peak absolute value on each row, and its absolute values summed over the storeys in each sample."""
    count = sums.shape[1]
    for sample in range(len(signals)):
        values, summed = signals[sample, signal], sums[sample]
        for row in range(len(values)):
            peaks[row] = max(peaks[row], abs(values[row]))
        for storey in range(_N):
            own = values[storey * count :]
            for row in range(count):
                summed[row] += abs(own[row])


def _peaks_and_sums(trajectory: Trajectory, signal: int) -> tuple[np.ndarray, np.ndarray]:
    samples, _, rows = trajectory.signals.shape
    peaks, sums = np.zeros(rows), np.zeros((samples, rows // _N))
    _magnitudes(trajectory.signals, signal, peaks, sums)
    return peaks.reshape(_N, -1), sums


def peak(trajectory: Trajectory, signal: int, storeys: slice = slice(None)) -> np.ndarray:
    return _peaks_and_sums(trajectory, signal)[0][storeys].max(axis=0)


def force_used(trajectory: Trajectory) -> np.ndarray:
    return np.sqrt(np.square(_peaks_and_sums(trajectory, _FORCE)[1]).mean(axis=0))


class Building(EquationPlant):
    title = "the building"
    # In mm, mm/s, mm, mm/s, m/s2, kN, and from 1 to 8. The sway is that of the roof against the ground.
    signals = ("drift", "velocity", "sway", "sway_velocity", "acceleration", "force", "storey")
    inputs = ("velocity", "force", "sway", "sway_velocity", "storey")
    commands = ("voltage",)
    reported = ("peak_acceleration",)
    least_gain, has_corners = 0.012, False
    shown = ("drift", "force")
    first_copy = " of storey 1"
    noisy, copies, parity, symmetric = 4, _N, 1, True

    def __init__(self, options: ScenarioOptions) -> None:
        self.defaults = {
            "count": 16,
            "duration": 20,
            "sample_time": 0.01,
            "step": 0.01,
            "saturation": (0, 5),
            "disturbance": (1, 3),
            "parameters": {"k": (0.9 * _STIFFNESS, 1.1 * _STIFFNESS), "dampers": 20},
        }
        super().__init__(options)
        reaches = {"drift": 20, "velocity": 150, "sway": 100, "sway_velocity": 700}
        reaches |= {"acceleration": 5, "force": 1000}
        self.ranges = {name: (-reach, reach) for name, reach in reaches.items()} | {"storey": (1, _N)}
        self.measures = {"error": partial(peak, signal=_DRIFT), "effort": force_used}
        self.measures |= {"travel": travel, "chatter": chatter}
        for signal in (_DRIFT, _ACCELERATION):
            name = self.signals[signal]
            self.measures[f"peak_{name}"] = partial(peak, signal=signal)
            for at in range(_N):
                self.measures[f"{name}_{at + 1}"] = partial(peak, signal=signal, storeys=slice(at, at + 1))

    @property
    def equations(self) -> tuple[Callback, Callback]:
        return _derivative, _observe

    def draw_conditions(self, sampler: Sampler) -> tuple[np.ndarray, ...]:
        """The ground moves as white noise through a Kanai-Tajimi filter."""
        count, rng = sampler.count, sampler.rng
        soil = [2 * _GROUND_DAMPING * _GROUND_RATE, _GROUND_RATE**2]
        numerator, denominator, _ = cont2discrete((soil, [1, *soil]), self.sample_time)
        ground = lfilter(numerator[0], denominator, rng.normal(size=(self.samples, count)), axis=0)
        ground *= sampler.across(self.for_each("disturbance", 1, "disturbance")) / np.abs(ground).max(axis=0)
        drawn = self.parameters(sampler)
        parameters = np.array(
            [np.tile(drawn["k"], _N), np.tile(drawn["dampers"], _N), np.arange(_N * count) // count + 1]
        )
        return np.zeros((4 * _N, count)), ground[:, None], parameters, np.empty((self.samples, 0, count))

    def baselines(self, evaluator: Evaluator, inputs: Sequence[str], loop: LoopSettings) -> ControllerSearch:
        return _ClippedLqr(evaluator, loop, float(np.mean((self.options.parameters or {})["k"])))
