"""The simulation of the closed loop. All scenarios advance together.

The last axis of an array is the scenarios. Where a plant runs several copies of the controller, as the building does,
some arrays have *rows* there instead: one for each copy in each scenario. The *feedback* is all that a controller can
read: the plant's measured signals, and then the signals `DERIVED` from each output that follows a target.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple, cast

import numpy as np
from numba import float64, njit, typeof, types
from numpy.typing import ArrayLike

from fuzzycore.compilation import exact, exact_entry
from fuzzycore.compilation.private_api import cached
from fuzzycore.model.inference import run
from fuzzycore.model.program import Program
from fuzzycore.tasks.control.windup import find_actions, probe_inputs

_PLANE = float64[:, ::1]
CALLBACK = types.void(_PLANE, _PLANE, _PLANE, _PLANE, _PLANE)
DERIVED = ("target", "error", "integral", "change")
# Callbacks allocate nothing, so they need none of numba's reference counts.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False}

Callback = Callable[[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray], None]


def callback(function: Callback) -> Callback:
    """Compile a plant's equation or a baseline's law. The loop calls it by address, so one loop serves them all."""
    return cached(njit(**_OPTIONS)(function))


class Scenarios(NamedTuple):
    """What differs from one simulated run to the next."""

    initial: np.ndarray  # (states, scenarios)
    disturbances: np.ndarray  # (samples, channels, scenarios), held over each sample
    parameters: np.ndarray  # (parameters, rows)
    targets: np.ndarray  # (samples, tracked outputs, scenarios)
    noise: np.ndarray  # (samples, the first few signals, rows)
    delays: np.ndarray  # (rows,): in samples, from the controller to the plant
    weights: np.ndarray  # (scenarios,): how much each counts in a mean

    def take(self, chosen: ArrayLike) -> "Scenarios":
        def taken(values: np.ndarray) -> np.ndarray:
            firsts = np.arange(0, values.shape[-1], len(self.weights))
            return values.take(np.add.outer(firsts, np.asarray(chosen)).ravel(), -1)

        return Scenarios._make(map(taken, self))

    def at_samples(self, samples: np.ndarray) -> "Scenarios":
        """The scenarios with only these samples of what changes in time."""
        return self._replace(
            disturbances=self.disturbances[samples], targets=self.targets[samples], noise=self.noise[samples]
        )


class LoopSettings(NamedTuple):
    """The timing, the actuator's limits and the signal processing around a control law."""

    sample_time: float
    substeps: int  # of the integrator or of a discrete plant, in each sample
    discrete: bool  # whether the state equation gives the next state, and not its derivative
    saturation: np.ndarray  # (commands, 2)
    most_moves: np.ndarray  # (commands,): the rate limits, for one sample
    initial_command: np.ndarray  # (commands,): what the plant gets until the first command arrives
    filter: float  # the time constant of the low-pass filter on the error's derivative
    incremental: bool  # whether the law gives the change in the command
    gain: float = 1.0  # multiplies the command's departure from the initial one, to find a gain margin

    @property
    def rest(self) -> np.ndarray:
        """The initial command, within the saturation."""
        return self.initial_command.clip(*self.saturation.T)


class ControlLaw(NamedTuple):
    """A program of inference. `reads` indexes its inputs in the feedback, and `writes` its commands' registers."""

    program: Program
    reads: np.ndarray
    writes: np.ndarray
    numbers: np.ndarray = np.empty((0, 0))  # the parameters of a baseline that is a callback


class Workspace(NamedTuple):
    """The arrays that one simulation works in."""

    registers: np.ndarray
    scratch: np.ndarray
    feedback: np.ndarray  # (feedback signals, rows), with noise
    command: np.ndarray  # (commands, rows)
    applied: np.ndarray  # the same, after the delay
    rest: np.ndarray  # the same, before the start
    stages: np.ndarray  # (4, states, scenarios)
    probes: np.ndarray  # registers for the probes of `windup`
    actions: np.ndarray  # (tracked outputs, commands): how each integral moves each command


class Trajectory(NamedTuple):
    """The recorded response of the loop in some scenarios."""

    signals: np.ndarray  # (samples, signals, rows), free of noise
    commands: np.ndarray  # (samples, commands, rows), saturated and not yet delayed
    targets: np.ndarray  # (samples, tracked outputs, scenarios)
    sample_time: float
    initial_command: np.ndarray  # (commands,)
    states: np.ndarray = np.empty(0)  # (samples, the first few states, scenarios): see `Plant.unmeasured`
    feedback: np.ndarray = np.empty(0)  # (samples, feedback signals, rows), if it was asked for


@exact
def _winds_up(workspace: Workspace, saturation: np.ndarray, loop: int, row: int, error: float) -> bool:
    """Whether the loop's integral acts on some command, and this error pushes each of them into a limit."""
    is_pushed = False
    for at in range(len(workspace.command)):
        if workspace.actions[loop, at] != 0:
            push, value = workspace.actions[loop, at] * error, workspace.command[at, row]
            is_pushed = value >= saturation[at, 1] if push > 0 else value <= saturation[at, 0]
            if not is_pushed:
                break
    return is_pushed


@exact
def _update_derived(workspace: Workspace, targets: np.ndarray, settings: LoopSettings, first: bool) -> None:
    """Update each tracked output's target, error, integral and filtered derivative in the feedback."""
    feedback, dt = workspace.feedback, settings.sample_time
    share = dt / (dt + settings.filter)
    for loop in range(len(targets)):
        at = len(feedback) - 4 * (len(targets) - loop)
        for row in range(feedback.shape[1]):
            error, integral = targets[loop, row] - feedback[loop, row], feedback[at + 2, row]
            slope = 0.0 if first else (error - feedback[at + 1, row]) / dt
            held = not first and _winds_up(workspace, settings.saturation, loop, row, error)
            feedback[at, row], feedback[at + 1, row] = targets[loop, row], error
            feedback[at + 2, row] = integral if held else integral + error * dt
            feedback[at + 3, row] += share * (slope - feedback[at + 3, row])


@exact
def _apply_law(law: ControlLaw, workspace: Workspace, settings: LoopSettings) -> None:
    """Run the law on the feedback, and saturate its commands."""
    registers, feedback, command = workspace.registers, workspace.feedback, workspace.command
    for at in range(len(law.reads)):
        index = law.reads[at]
        for row in range(feedback.shape[1]):
            registers[at, row] = feedback[index, row]
    run(law.program, registers, workspace.scratch, feedback.shape[1])
    for at in range(len(law.writes)):
        index, least, most = law.writes[at], settings.saturation[at, 0], settings.saturation[at, 1]
        for row in range(feedback.shape[1]):
            value = registers[index, row] + (command[at, row] if settings.incremental else 0.0)
            command[at, row] = least if value < least else most if value > most else value


@exact
def _limit_rate(command: np.ndarray, previous: np.ndarray, most_moves: np.ndarray) -> None:
    for at in range(len(command)):
        if most_moves[at] < np.inf:
            for row in range(command.shape[1]):
                value, least = command[at, row], previous[at, row] - most_moves[at]
                most = previous[at, row] + most_moves[at]
                command[at, row] = least if value < least else most if value > most else value


@exact
def _actuate(
    workspace: Workspace, commands: np.ndarray, sample: int, delays: np.ndarray, gain: float
) -> None:
    """Give the plant the command whose delay ends in this sample."""
    applied, rest = workspace.applied, workspace.rest
    for at in range(len(applied)):
        for row in range(len(delays)):
            if sample >= delays[row]:
                value = commands[sample - delays[row], at, row]
                applied[at, row] = value + (gain - 1) * (value - rest[at, row])


@exact
def _add(into: np.ndarray, start: np.ndarray, factor: float, more: np.ndarray) -> None:
    flat, first, second = into.flat, start.flat, more.flat
    for at in range(into.size):
        flat[at] = first[at] + factor * second[at]


@exact
def _copy(into: np.ndarray, source: np.ndarray) -> None:
    flat, values = into.flat, source.flat
    for at in range(source.size):
        flat[at] = values[at]


@exact
def _flush(state: np.ndarray) -> None:
    """A state that dies away would end in subnormal numbers, on which arithmetic is many times slower."""
    flat = state.flat
    for at in range(state.size):
        flat[at] = 0.0 if abs(flat[at]) < 1e-150 else flat[at]


@exact
def _stage(stages: np.ndarray, ahead: float, share: float, last: bool) -> None:
    """One of the four Runge-Kutta stages. `stages` has the state, a trial state, its derivative and the sum."""
    flat, size = stages.flat, np.uint64(stages[0].size)
    for at in range(size):
        slope = flat[size + size + at]
        total = flat[size + size + size + at] + share * slope
        flat[size + size + size + at] = total
        flat[size + at] = total if last else flat[at] + ahead * slope


@exact_entry
def _simulate(
    derivative: Callback,
    observe: Callback,
    baseline: Callback,
    law: ControlLaw,
    settings: LoopSettings,
    scenarios: Scenarios,
    workspace: Workspace,
    signals: np.ndarray,
    commands: np.ndarray,
    states: np.ndarray,
    recorded: np.ndarray,
) -> None:
    state, trial, rates = workspace.stages[0], workspace.stages[1], workspace.stages[2]
    step = settings.sample_time / settings.substeps
    if workspace.probes.shape[1]:
        run(law.program, workspace.probes, workspace.scratch, workspace.probes.shape[1])
        find_actions(workspace.probes, law.writes, settings.saturation, workspace.actions)
    for sample in range(len(signals)):
        disturbances, noise = scenarios.disturbances[sample], scenarios.noise[sample]
        observe(state, workspace.applied, disturbances, scenarios.parameters, signals[sample])
        _copy(workspace.feedback, signals[sample])
        _add(workspace.feedback[: len(noise)], signals[sample], 1.0, noise)
        _update_derived(workspace, scenarios.targets[sample], settings, sample == 0)
        _copy(states[sample], state[: states.shape[1]])
        if len(recorded):
            _copy(recorded[sample], workspace.feedback)
        if len(law.writes):
            _apply_law(law, workspace, settings)
        else:
            baseline(state, workspace.feedback, settings.saturation, law.numbers, workspace.command)
        _limit_rate(
            workspace.command, commands[sample - 1] if sample else workspace.rest, settings.most_moves
        )
        _copy(commands[sample], workspace.command)
        _actuate(workspace, commands, sample, scenarios.delays, settings.gain)
        for _ in range(settings.substeps):
            for stage in range(1 if settings.discrete else 4):
                derivative(trial, workspace.applied, disturbances, scenarios.parameters, rates)
                if settings.discrete:
                    _copy(trial, rates)
                else:
                    share = step / 3 if 0 < stage < 3 else step / 6
                    _stage(workspace.stages, step if stage == 2 else step / 2, share, stage == 3)
            _flush(trial)
            _copy(state, trial)


class _Address(types.WrapperAddressProtocol):
    """A callback's address, which numba would otherwise look up in every call. It lets no exception through."""

    def __init__(self, function: Any) -> None:
        self._address = types.CompileResultWAP(function.get_compile_result(CALLBACK)).__wrapper_address__()

    def __wrapper_address__(self) -> int:
        return self._address

    def signature(self) -> Any:
        return CALLBACK


address = cache(_Address)
_kernels: dict[tuple, Callable[..., None]] = {}


@cache
def loop_indices(signals: int, loops: int) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The indices in the feedback of each loop's error, and those of each loop's integral."""
    starts = range(signals, signals + len(DERIVED) * loops, len(DERIVED))
    errors, integrals = (
        tuple(start + DERIVED.index(name) for start in starts) for name in ("error", "integral")
    )
    return errors, integrals


def simulate(
    callbacks: tuple[Any, Any, Any],
    law: ControlLaw,
    settings: LoopSettings,
    scenarios: Scenarios,
    count: int,
    recorded_states: int,
    with_feedback: bool,
) -> Trajectory:
    """The response of a plant with `count` signals.

    `callbacks` are its state equation, its output equation, and the law that runs if `law` has no program.
    """
    samples, rows, program = len(scenarios.noise), scenarios.noise.shape[2], law.program
    rest, tracked = settings.rest[:, None].repeat(rows, axis=1), scenarios.targets.shape[1]
    inputs = probe_inputs(tuple(law.reads.tolist()), *loop_indices(count, tracked))
    probes = np.full((len(law.reads) + len(program.steps), inputs.shape[1]), np.nan)
    probes[: len(inputs)] = inputs
    workspace = Workspace(
        np.full((len(law.reads) + len(program.steps), rows), np.nan),
        np.empty((2, program.samples.shape[1])),
        np.zeros((count + len(DERIVED) * tracked, rows)),
        rest.copy(),
        rest.copy(),
        rest,
        np.repeat(scenarios.initial[None], 4, axis=0),
        probes,
        np.zeros((tracked, len(rest))),
    )
    signals, commands = np.empty((samples, count, rows)), np.empty((samples, *rest.shape))
    recorded = np.empty((samples * with_feedback, *workspace.feedback.shape))
    states, tiers = np.empty((samples, recorded_states, len(scenarios.weights))), program[-3:]
    arguments = (law, settings, scenarios, workspace, signals, commands, states, recorded)
    if tiers not in _kernels:
        kernel: Any = _simulate
        _kernels[tiers] = kernel.compile((*[types.FunctionType(CALLBACK)] * 3, *map(typeof, arguments)))
    _kernels[tiers](*callbacks, *arguments)
    return Trajectory(
        signals, commands, scenarios.targets, settings.sample_time, settings.initial_command, states, recorded
    )


@exact_entry
def _run_law(law: ControlLaw, feedback: np.ndarray, registers: np.ndarray, scratch: np.ndarray) -> None:
    for at in range(len(law.reads)):
        for row in range(feedback.shape[1]):
            registers[at, row] = feedback[law.reads[at], row]
    run(law.program, registers, scratch, feedback.shape[1])


def law_runner(law: ControlLaw, rows: int) -> Callable[[np.ndarray], np.ndarray]:
    """The law as a function from feedback to unsaturated commands, for a plant that is simulated in Python."""
    registers = np.full((len(law.reads) + len(law.program.steps), rows), np.nan)
    scratch, entry, any_layout = (
        np.empty((2, law.program.samples.shape[1])),
        cast(Any, _run_law),
        float64[:, :],
    )
    if (key := (_run_law, *law.program[-3:])) not in _kernels:
        _kernels[key] = entry.compile((typeof(law), any_layout, _PLANE, _PLANE))
    kernel = _kernels[key]

    def commands(feedback: np.ndarray) -> np.ndarray:
        kernel(law, feedback, registers, scratch)
        return registers[law.writes]

    return commands
