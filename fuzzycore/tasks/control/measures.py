"""How well an output follows its target, and at what cost. Each gives one value for each scenario."""

from collections.abc import Callable

import numpy as np

from fuzzycore.tasks.control.loop import Trajectory

Measure = Callable[[Trajectory], np.ndarray]

_SETTLED = 0.02


def errors(trajectory: Trajectory) -> np.ndarray:
    """The target less the output, as (samples, tracked outputs, scenarios)."""
    return trajectory.targets - trajectory.signals[:, : len(trajectory.targets)]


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


def _relative_error(trajectory: Trajectory, until: int) -> np.ndarray:
    """The error as a share of the step, in the samples before `until`. It is 0 for an output with no step."""
    left = errors(trajectory)[:until]
    return np.divide(left, left[0], out=np.zeros_like(left), where=left[0] != 0)


def overshoot(trajectory: Trajectory, until: int) -> np.ndarray:
    return 100 * np.maximum(-_relative_error(trajectory, until).min(axis=(0, 1)), 0.0) + 0.0


def rise_time(trajectory: Trajectory, until: int) -> np.ndarray:
    """From 10% to 90% of the step. An output that never gets there counts as taking all the time."""
    left = _relative_error(trajectory, until)
    taken = (left <= 0.1).argmax(axis=0) - (left <= 0.9).argmax(axis=0)
    return np.where((left <= 0.1).any(axis=0), taken, len(left)).max(axis=0) * trajectory.sample_time


def settling_time(trajectory: Trajectory, until: int) -> np.ndarray:
    unsettled = (np.abs(_relative_error(trajectory, until)) > _SETTLED).any(axis=1)
    return (unsettled * np.arange(1, len(unsettled) + 1)[:, None]).max(axis=0) * trajectory.sample_time


def _by_scenario(values: np.ndarray, trajectory: Trajectory) -> np.ndarray:
    return values.sum(axis=0).reshape(-1, trajectory.targets.shape[1]).sum(axis=0)


def travel(trajectory: Trajectory) -> np.ndarray:
    """The sum of the command's changes, from 0 at the start."""
    return _by_scenario(np.abs(np.diff(trajectory.commands[:-1], axis=0, prepend=0.0)), trajectory)


def energy(trajectory: Trajectory) -> np.ndarray:
    return _by_scenario(np.square(trajectory.commands[:-1]), trajectory) * trajectory.sample_time


def chatter(trajectory: Trajectory) -> np.ndarray:
    """The command's movement per second that the very next sample reverses."""
    moves = np.diff(trajectory.commands[:-1], axis=0)
    undone = np.minimum(np.abs(moves[1:]), np.abs(moves[:-1])) * (moves[1:] * moves[:-1] < 0)
    return _by_scenario(undone, trajectory) / (trajectory.sample_time * (len(trajectory.commands) - 1))
