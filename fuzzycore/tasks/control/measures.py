"""How well an output follows its target, and at what cost. Each gives one value for each scenario."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from fuzzycore.tasks.control.loop import Trajectory

Measure = Callable[[Trajectory], np.ndarray]

_SETTLED = 0.02


def errors(trajectory: Trajectory) -> np.ndarray:
    """The target less the output, as (samples, tracked outputs, scenarios)."""
    return trajectory.targets - trajectory.signals[:, : trajectory.targets.shape[1]]


def _integral(values: np.ndarray, trajectory: Trajectory) -> np.ndarray:
    return (values.sum(axis=0) - (values[0] + values[-1]) / 2).sum(axis=0) * trajectory.sample_time


def iae(trajectory: Trajectory) -> np.ndarray:
    return _integral(np.abs(errors(trajectory)), trajectory)


def ise(trajectory: Trajectory) -> np.ndarray:
    return _integral(np.square(errors(trajectory)), trajectory)


def itae(trajectory: Trajectory) -> np.ndarray:
    times = np.arange(len(trajectory.signals)) * trajectory.sample_time
    return _integral(np.abs(errors(trajectory)) * times[:, None, None], trajectory)


def steady_state_error(trajectory: Trajectory) -> np.ndarray:
    """The mean error over the last tenth of the run, without its sign."""
    return np.abs(errors(trajectory)[-(len(trajectory.signals) // 10) :].mean(axis=0)).max(axis=0)


class Hold(NamedTuple):
    """The samples from `start` to before `end`, in which an output's target stays where a change has taken it."""

    output: int
    start: int
    end: int
    before: int | None = None  # a sample from before the change, or None for the step from the initial output


def step_size(trajectory: Trajectory, hold: Hold) -> np.ndarray:
    targets = trajectory.targets[:, hold.output]
    origin = trajectory.signals[0, hold.output] if hold.before is None else targets[hold.before]
    return targets[hold.start] - origin


def worst_hold(
    trajectory: Trajectory, measure: Callable[[np.ndarray, float], np.ndarray], holds: Sequence[Hold]
) -> np.ndarray:
    """The worst value of a measure of step responses.

    The measure gets the sample time, and the error as a share of the step. That is 0 where there is no step.
    """
    worst = np.zeros(trajectory.targets.shape[2])
    for hold in holds:
        during, size = (slice(hold.start, hold.end), hold.output), step_size(trajectory, hold)
        left = trajectory.targets[during] - trajectory.signals[during]
        shares = np.divide(left, size, out=np.zeros_like(left), where=size != 0)
        worst = np.maximum(worst, measure(shares, trajectory.sample_time))
    return worst + 0.0


def overshoot(left: np.ndarray, sample_time: float) -> np.ndarray:
    return -100 * left.min(axis=0)


def rise_time(left: np.ndarray, sample_time: float) -> np.ndarray:
    """From 10% to 90% of the step. An output that never gets there counts as taking all the time."""
    taken = (left <= 0.1).argmax(axis=0) - (left <= 0.9).argmax(axis=0)
    return np.where((left <= 0.1).any(axis=0), taken, len(left)) * sample_time


def settling_time(left: np.ndarray, sample_time: float) -> np.ndarray:
    return ((np.abs(left) > _SETTLED) * np.arange(1, len(left) + 1)[:, None]).max(axis=0) * sample_time


def _by_scenario(values: np.ndarray, trajectory: Trajectory) -> np.ndarray:
    return values.sum(axis=0).reshape(-1, trajectory.targets.shape[2]).sum(axis=0)


def travel(trajectory: Trajectory) -> np.ndarray:
    """The sum of the command's changes, from the initial command on."""
    commands = trajectory.commands[:-1]
    before = np.broadcast_to(trajectory.initial_command[:, None], commands[:1].shape)
    return _by_scenario(np.abs(np.diff(commands, axis=0, prepend=before)), trajectory)


def energy(trajectory: Trajectory) -> np.ndarray:
    """The integral of the squared departure from the initial command."""
    departures = trajectory.commands[:-1] - trajectory.initial_command[:, None]
    return _by_scenario(np.square(departures), trajectory) * trajectory.sample_time


def peak(trajectory: Trajectory, values_of: Callable[[Trajectory], np.ndarray]) -> np.ndarray:
    """The largest absolute value of a signal, which `values_of` gives as (samples, rows)."""
    return np.abs(values_of(trajectory)).reshape(-1, trajectory.targets.shape[2]).max(axis=0)


def chatter(trajectory: Trajectory) -> np.ndarray:
    """The command's movement per second that the very next sample reverses."""
    moves = np.diff(trajectory.commands[:-1], axis=0)
    undone = np.minimum(np.abs(moves[1:]), np.abs(moves[:-1])) * (moves[1:] * moves[:-1] < 0)
    return _by_scenario(undone, trajectory) / (trajectory.sample_time * (len(trajectory.commands) - 1))
