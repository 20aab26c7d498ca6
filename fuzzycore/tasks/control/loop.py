"""The closed loop. All scenarios advance together, as the columns of every array."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numba import float64, njit, typeof, types
from numpy.typing import ArrayLike

from fuzzycore.compilation import exact, exact_entry
from fuzzycore.compilation.caching import cached
from fuzzycore.model.inference import run
from fuzzycore.model.program import Program
from fuzzycore.tasks.control.windup import find_actions, probe_inputs

_PLANE = float64[:, ::1]
PART = types.void(_PLANE, _PLANE, _PLANE, _PLANE, _PLANE)
# After the plant's signals, the board has these four for each output that follows a target.
DERIVED = ("target", "error", "integral", "change")
# Parts allocate nothing, and so do without numba's reference counts.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False}

Part = Callable[[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray], None]


def part(function: Part) -> Part:
    """A piece of a plant or a baseline. The loop calls it by address, so the loop is compiled only once."""
    return cached(njit(**_OPTIONS)(function))


class Scenarios(NamedTuple):
    """The last axis is the scenarios, or the rows: each copy of the controller in each scenario."""

    initial: np.ndarray  # (states, scenarios)
    outside: np.ndarray  # (samples, channels, scenarios): disturbances, held over each sample
    parameters: np.ndarray  # (parameters, rows)
    targets: np.ndarray  # (tracked outputs, scenarios)
    noise: np.ndarray  # (samples, the first few signals, rows)
    weights: np.ndarray  # (scenarios,): in a mean

    def take(self, chosen: ArrayLike) -> "Scenarios":
        def taken(values: np.ndarray) -> np.ndarray:
            firsts = np.arange(0, values.shape[-1], len(self.weights))
            return values.take(np.add.outer(firsts, np.asarray(chosen)).ravel(), -1)

        return Scenarios._make(map(taken, self))


class Wiring(NamedTuple):
    """What stands between the plant and the rules."""

    sample_time: float
    substeps: int
    delay: int  # samples
    saturation: np.ndarray  # (commands, 2)
    filter: float
    incremental: bool


class Law(NamedTuple):
    """A controller. Its program reads the board's lines `reads`, and leaves the commands in `writes`."""

    program: Program
    reads: np.ndarray
    writes: np.ndarray
    numbers: np.ndarray = np.empty((0, 0))  # for a baseline that is a part, and no program


class Room(NamedTuple):
    registers: np.ndarray
    scratch: np.ndarray
    board: np.ndarray  # (signals and what is derived from them, rows), as measured
    command: np.ndarray  # (commands, rows)
    applied: np.ndarray  # the same, after the delay
    stages: np.ndarray  # (4, states, scenarios)
    probes: np.ndarray  # registers for the probes of `windup`
    actions: np.ndarray  # (tracked outputs, commands): how each integral moves each command


class Trace(NamedTuple):
    signals: np.ndarray  # (samples, signals, rows), free of noise
    commands: np.ndarray  # (samples, commands, rows), saturated and not yet delayed
    targets: np.ndarray
    sample_time: float
    seen: np.ndarray  # (samples, board, rows): what the controller saw, if that was asked for


@exact
def _winds_up(room: Room, saturation: np.ndarray, loop: int, row: int, error: float) -> bool:
    """Whether the loop's integral acts on some command, and this error pushes each of them into a limit."""
    is_pushed = False
    for at in range(len(room.command)):
        if room.actions[loop, at] != 0:
            push, value = room.actions[loop, at] * error, room.command[at, row]
            is_pushed = value >= saturation[at, 1] if push > 0 else value <= saturation[at, 0]
            if not is_pushed:
                break
    return is_pushed


@exact
def _derive(room: Room, targets: np.ndarray, wiring: Wiring, first: bool) -> None:
    board, dt = room.board, wiring.sample_time
    share = dt / (dt + wiring.filter)
    for loop in range(len(targets)):
        at = len(board) - 4 * (len(targets) - loop)
        for row in range(board.shape[1]):
            error, integral = targets[loop, row] - board[loop, row], board[at + 2, row]
            slope = 0.0 if first else (error - board[at + 1, row]) / dt
            held = not first and _winds_up(room, wiring.saturation, loop, row, error)
            board[at, row], board[at + 1, row] = targets[loop, row], error
            board[at + 2, row] = integral if held else integral + error * dt
            board[at + 3, row] += share * (slope - board[at + 3, row])


@exact
def _decide(law: Law, room: Room, wiring: Wiring) -> None:
    registers, board, command = room.registers, room.board, room.command
    for at in range(len(law.reads)):
        line = law.reads[at]
        for row in range(board.shape[1]):
            registers[at, row] = board[line, row]
    run(law.program, registers, room.scratch, board.shape[1])
    for at in range(len(law.writes)):
        line, least, most = law.writes[at], wiring.saturation[at, 0], wiring.saturation[at, 1]
        for row in range(board.shape[1]):
            value = registers[line, row] + (command[at, row] if wiring.incremental else 0.0)
            command[at, row] = least if value < least else most if value > most else value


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
    """One of Runge and Kutta's four. `stages` holds the state, a trial state, its slope and the sum so far."""
    flat, size = stages.flat, np.uint64(stages[0].size)
    for at in range(size):
        slope = flat[size + size + at]
        total = flat[size + size + size + at] + share * slope
        flat[size + size + size + at] = total
        flat[size + at] = total if last else flat[at] + ahead * slope


@exact_entry
def _simulate(
    slope: Part,
    observe: Part,
    decide: Part,
    law: Law,
    wiring: Wiring,
    scenarios: Scenarios,
    room: Room,
    signals: np.ndarray,
    commands: np.ndarray,
    seen: np.ndarray,
) -> None:
    state, trial, rates = room.stages[0], room.stages[1], room.stages[2]
    step = wiring.sample_time / wiring.substeps
    if room.probes.shape[1]:
        run(law.program, room.probes, room.scratch, room.probes.shape[1])
        find_actions(room.probes, law.writes, wiring.saturation, room.actions)
    for sample in range(len(signals)):
        outside, noise = scenarios.outside[sample], scenarios.noise[sample]
        observe(state, room.applied, outside, scenarios.parameters, signals[sample])
        _copy(room.board, signals[sample])
        _add(room.board[: len(noise)], signals[sample], 1.0, noise)
        _derive(room, scenarios.targets, wiring, sample == 0)
        if len(seen):
            _copy(seen[sample], room.board)
        if len(law.writes):
            _decide(law, room, wiring)
        else:
            decide(state, room.board, wiring.saturation, law.numbers, room.command)
        _copy(commands[sample], room.command)
        if sample >= wiring.delay:
            _copy(room.applied, commands[sample - wiring.delay])
        for _ in range(wiring.substeps):
            for stage in range(4):
                slope(trial, room.applied, outside, scenarios.parameters, rates)
                share = step / 3 if 0 < stage < 3 else step / 6
                _stage(room.stages, step if stage == 2 else step / 2, share, stage == 3)
            _flush(trial)
            _copy(state, trial)


class _Address(types.WrapperAddressProtocol):
    """numba would otherwise look a part's address up afresh in every call. No exception passes through it."""

    def __init__(self, function: Any) -> None:
        self._address = types.CompileResultWAP(function.get_compile_result(PART)).__wrapper_address__()

    def __wrapper_address__(self) -> int:
        return self._address

    def signature(self) -> Any:
        return PART


address = cache(_Address)
_kernels: dict[tuple, Callable[..., None]] = {}


@cache
def loop_lines(signals: int, loops: int) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The board's lines with each loop's error, and those with each loop's integral."""
    starts = range(signals, signals + len(DERIVED) * loops, len(DERIVED))
    errors, integrals = (
        tuple(start + DERIVED.index(name) for start in starts) for name in ("error", "integral")
    )
    return errors, integrals


def simulate(
    parts: tuple[Any, Any, Any], law: Law, wiring: Wiring, scenarios: Scenarios, count: int, whole: bool
) -> Trace:
    """The response of a plant with `count` signals. `parts` are its slope, its signals and a baseline's law."""
    samples, rows, program = len(scenarios.noise), scenarios.noise.shape[2], law.program
    rest = np.clip(np.zeros(rows), wiring.saturation[:, :1], wiring.saturation[:, 1:])
    inputs = probe_inputs(tuple(law.reads.tolist()), *loop_lines(count, len(scenarios.targets)))
    probes = np.full((len(law.reads) + len(program.steps), inputs.shape[1]), np.nan)
    probes[: len(inputs)] = inputs
    room = Room(
        np.full((len(law.reads) + len(program.steps), rows), np.nan),
        np.empty((2, program.samples.shape[1])),
        np.zeros((count + len(DERIVED) * len(scenarios.targets), rows)),
        rest,
        rest.copy(),
        np.repeat(scenarios.initial[None], 4, axis=0),
        probes,
        np.zeros((len(scenarios.targets), len(rest))),
    )
    signals, commands = np.empty((samples, count, rows)), np.empty((samples, *rest.shape))
    seen = np.empty((samples * whole, *room.board.shape))
    arguments, tiers = (law, wiring, scenarios, room, signals, commands, seen), program[-3:]
    if tiers not in _kernels:
        kernel: Any = _simulate
        _kernels[tiers] = kernel.compile((*[types.FunctionType(PART)] * 3, *map(typeof, arguments)))
    _kernels[tiers](*parts, *arguments)
    return Trace(signals, commands, scenarios.targets, wiring.sample_time, seen)
