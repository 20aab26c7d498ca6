"""Cox's proportional hazards, for right-censored times. The score is the log of a row's hazard ratio.

Given the baseline, the likelihood is Poisson's: the event is the count, and the baseline's cumulative hazard at the
row's time is the exposure. Rules and baseline that each fit the other maximise Cox's partial likelihood (Johansen,
1983). So the baseline is fitted with a pilot model and then held, and the search needs no sets of rows at risk.
"""

import numpy as np

from fuzzycore.errors import InputError
from fuzzycore.model.outcome import Outcome
from fuzzycore.training.losses.poisson import Poisson, deviances
from fuzzycore.training.measures import Measure, mean_measure
from fuzzycore.training.survival import CONCORDANCE, breslow, hazards_at, partial_likelihood

# Under large hazard ratios, rules and baseline approach each other only slowly. The best of these powers of the
# risks takes the rest of the way at once.
_POWERS = (1, 1.02, 1.05, 1.1, 1.2, 1.4)


class Cox(Poisson):
    dispersion = (1.0, 1.0)
    adapts = True

    def __init__(self, truth: np.ndarray, weight: np.ndarray) -> None:
        if not truth[:, 0].any():
            raise InputError(
                "No row has an event, so there is no hazard to learn. Mark each event with 1 or True."
            )
        self.setting = self.mean_count = self.mean_exposure = float(np.average(truth[:, 0], weights=weight))
        self.measure = mean_measure("survival_deviance", self._deviances)
        self._fit_baseline(np.ones(len(truth)), truth, weight)

    @classmethod
    def reported(cls, outcome: Outcome) -> Measure:
        return CONCORDANCE

    def adapt(self, answers: np.ndarray, truth: np.ndarray, weight: np.ndarray) -> None:
        power = max(_POWERS, key=lambda power: partial_likelihood(answers[0] ** power, truth, weight))
        self._fit_baseline(answers[0] ** power, truth, weight)

    def _fit_baseline(self, risks: np.ndarray, truth: np.ndarray, weight: np.ndarray) -> None:
        """It is scaled so that the model without rules has the score 0."""
        self.times, self.hazards = breslow(risks, truth, weight)
        self.hazards *= self.mean_exposure / np.average(self._parts(truth)[1], weights=weight)

    def error(self, cost: np.ndarray) -> np.ndarray:
        """Near 0 it rises as Poisson's does. But here the cost is no log, and its exponential could overflow."""
        return np.sqrt(1 + 2 * cost) / 2

    def cost(self, error: np.ndarray) -> np.ndarray:
        return 2 * error**2 - 0.5

    def _parts(self, truth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        events, first = truth[:, 0], self.hazards[self.hazards > 0][0]
        hazards = hazards_at(truth[:, 1], self.times, self.hazards)
        # A row that left before the first event tells nothing. Outside a large table's sample, an event may lie there.
        return events, np.maximum(hazards, first * (events + 1e-9 * (1 - events)))

    def _deviances(self, answers: np.ndarray, truth: np.ndarray) -> np.ndarray:
        events, exposures = self._parts(truth)
        return deviances(answers[0] * exposures, events)
