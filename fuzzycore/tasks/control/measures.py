"""How well an output follows its target, and at what cost. Each gives one value for each scenario."""

from collections.abc import Callable

import numpy as np

from fuzzycore.tasks.control.loop import Trace

Measure = Callable[[Trace], np.ndarray]

_SETTLED = 0.02


def errors(trace: Trace) -> np.ndarray:
    """As (samples, tracked outputs, scenarios)."""
    return trace.targets - trace.signals[:, : len(trace.targets)]


def _integral(values: np.ndarray, trace: Trace) -> np.ndarray:
    return (values.sum(axis=0) - (values[0] + values[-1]) / 2).sum(axis=0) * trace.sample_time


def iae(trace: Trace) -> np.ndarray:
    return _integral(np.abs(errors(trace)), trace)


def ise(trace: Trace) -> np.ndarray:
    return _integral(np.square(errors(trace)), trace)


def itae(trace: Trace) -> np.ndarray:
    times = np.arange(len(trace.signals)) * trace.sample_time
    return _integral(np.abs(errors(trace)) * times[:, None, None], trace)


def steady_state_error(trace: Trace) -> np.ndarray:
    """The mean error over the last tenth of the run, without its sign."""
    return np.abs(errors(trace)[-(len(trace.signals) // 10) :].mean(axis=0)).max(axis=0)


def _left(trace: Trace, calm: int) -> np.ndarray:
    """The share of the step that is still to go, up to the disturbance. An output with no step has none."""
    left = errors(trace)[:calm]
    return np.divide(left, left[0], out=np.zeros_like(left), where=left[0] != 0)


def overshoot(trace: Trace, calm: int) -> np.ndarray:
    return 100 * np.maximum(-_left(trace, calm).min(axis=(0, 1)), 0.0) + 0.0


def rise_time(trace: Trace, calm: int) -> np.ndarray:
    """From 10% to 90% of the step. One that never gets there takes all the time there was."""
    left = _left(trace, calm)
    taken = (left <= 0.1).argmax(axis=0) - (left <= 0.9).argmax(axis=0)
    return np.where((left <= 0.1).any(axis=0), taken, len(left)).max(axis=0) * trace.sample_time


def settling_time(trace: Trace, calm: int) -> np.ndarray:
    outside = (np.abs(_left(trace, calm)) > _SETTLED).any(axis=1)
    return (outside * np.arange(1, len(outside) + 1)[:, None]).max(axis=0) * trace.sample_time


def _by_scenario(values: np.ndarray, trace: Trace) -> np.ndarray:
    return values.sum(axis=0).reshape(-1, trace.targets.shape[1]).sum(axis=0)


def travel(trace: Trace) -> np.ndarray:
    """The sum of the command's changes, from 0 at the start."""
    return _by_scenario(np.abs(np.diff(trace.commands[:-1], axis=0, prepend=0.0)), trace)


def energy(trace: Trace) -> np.ndarray:
    return _by_scenario(np.square(trace.commands[:-1]), trace) * trace.sample_time


def chatter(trace: Trace) -> np.ndarray:
    """The travel each second that is undone in the very next sample."""
    moves = np.diff(trace.commands[:-1], axis=0)
    undone = np.minimum(np.abs(moves[1:]), np.abs(moves[:-1])) * (moves[1:] * moves[:-1] < 0)
    return _by_scenario(undone, trace) / (trace.sample_time * (len(trace.commands) - 1))
