"""A survival model's baseline hazard, from its own final scores and at round times only."""

from collections.abc import Callable
from dataclasses import replace
from math import ceil, exp, floor, log10

import numpy as np

from fuzzycore.hyperparameters import BASELINE_STEPS
from fuzzycore.model.model import Model
from fuzzycore.model.number_text import significant
from fuzzycore.model.outcome import Baseline
from fuzzycore.model.rounding import round_to
from fuzzycore.tasks.supervised.examples import Examples
from fuzzycore.tasks.supervised.privacy import LEAST_ROWS
from fuzzycore.training.survival import breslow, hazards_at


def round_times(truth: np.ndarray) -> np.ndarray:
    """Round times from 0 to the end of follow-up, with about equally many events between them.

    Each is rounded at the scale of its distance from its neighbours, so that it gives no row's own time away.
    A time that many events share, such as that of a yearly visit, stays as it is.
    """
    events, last = np.sort(truth[truth[:, 0] > 0, 1]), float(truth[:, 1].max()) or 1.0
    steps = min(BASELINE_STEPS, len(events) // LEAST_ROWS)
    ranks = [len(events) * step // steps for step in range(1, steps)]
    # The last step is split, since events thin out there and the hazard may change before follow-up ends.
    ranks += [len(events) - LEAST_ROWS] * (len(events) > 2 * LEAST_ROWS * BASELINE_STEPS)
    exact = np.unique([0, *events[ranks], last])
    distances = np.minimum(np.diff(exact)[:-1], np.diff(exact)[1:])
    values, counts = np.unique(events, return_counts=True)
    shared = values[counts >= max(LEAST_ROWS, len(events) / BASELINE_STEPS / 2)].tolist()
    pairs = zip(exact[1:-1], distances, strict=True)
    times = shared + [round_to(time, distance) for time, distance in pairs if time not in shared]
    # The hazard is 0 until the first event, which comes late if the time is an age.
    if ranks and (distance := exact[1] - events[0]) > 0:
        times.append(_round_by(floor, events[0], distance))
    end = last if last in shared else max(_round_by(ceil, last, last / 10), last)
    return np.unique([0.0, *(time for time in times if time < end), end])


def _round_by(direction: Callable[[float], int], time: float, step: float) -> float:
    power = floor(log10(step) + 1e-9)
    return float(f"{direction(round(time / 10.0**power, 9))}e{power}")


def with_baseline(model: Model, examples: Examples, times: np.ndarray) -> Model:
    """The default moves into the baseline, so that a row on which no rule fires has the risk 1."""
    risks = examples.infer(model).scores[0] / exp(model.default[0])
    at_times = hazards_at(times, *breslow(risks, examples.truth, examples.weight))
    baseline = Baseline(tuple(times.tolist()), tuple(significant(hazard, 3) for hazard in at_times))
    outcome = examples.target.outcome
    rules = tuple(replace(rule, target=outcome.subject(model.target)) for rule in model.rules)
    return replace(model, default=(0.0,), rules=rules, outcome=outcome, baseline=baseline)
