"""A survival model's baseline hazard, from its own final scores and at round times only."""

from dataclasses import replace
from math import ceil, exp, floor, log10

import numpy as np

from fuzzycore.hyperparameters import BASELINE_STEPS
from fuzzycore.model.model import Model
from fuzzycore.model.outcome import Baseline
from fuzzycore.model.rounding import round_to
from fuzzycore.tasks.supervised.examples import Examples
from fuzzycore.tasks.supervised.privacy import LEAST_ROWS
from fuzzycore.training.robust import weighted_quantile
from fuzzycore.training.survival import breslow


def round_times(truth: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """Round times from 0 to the end of follow-up, with about equally many events between them.

    Each is rounded at the scale of its distance from its neighbours, so that it gives no row's own time away.
    """
    is_event, last = truth[:, 0] > 0, float(truth[:, 1].max()) or 1.0
    steps = min(BASELINE_STEPS, max(int(is_event.sum()) // LEAST_ROWS, 1))
    # The last step is split, since events thin out there and the hazard may change before follow-up ends.
    shares = np.append(
        np.arange(1, steps) / steps, 1 - min(LEAST_ROWS / is_event.sum(), 1 / steps) * (steps > 1)
    )
    exact = np.unique([0, *weighted_quantile(truth[is_event, 1], shares, weight[is_event]), last])
    distances = np.minimum(np.diff(exact)[:-1], np.diff(exact)[1:])
    inner = [round_to(time, distance) for time, distance in zip(exact[1:-1], distances, strict=True)]
    power = floor(log10(last)) - 1
    end = max(float(f"{ceil(last / 10.0**power - 1e-9)}e{power}"), last)
    return np.unique([0.0, *(time for time in inner if time < end), end])


def with_baseline(model: Model, examples: Examples, times: np.ndarray) -> Model:
    """The default moves into the baseline, so that a row on which no rule fires has the risk 1."""
    risks = examples.infer(model).scores[0] / exp(model.default[0])
    own_times, hazards = breslow(risks, examples.truth, examples.weight)
    at_times = np.append(0, hazards)[np.searchsorted(own_times, times, "right")]
    baseline = Baseline(tuple(times.tolist()), tuple(float(f"{hazard:.3g}") for hazard in at_times))
    outcome = examples.target.outcome
    rules = tuple(replace(rule, target=outcome.subject(model.target)) for rule in model.rules)
    return replace(model, default=(0.0,), rules=rules, outcome=outcome, baseline=baseline)
