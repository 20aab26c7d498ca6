"""Fit the amounts of restated rules to the scores that their model had."""

import numpy as np

# A row that the model is sure of still counts this share of the mean row.
_LEAST_CURVATURE = 0.05


class Refit:
    """The amounts of the `kept` rules that give the old scores best, by least squares weighted with the curvatures.

    `costs` has the nats by which the fit would worsen without each rule, once the others have made up for it.
    """

    def __init__(
        self, firing: np.ndarray, outputs: np.ndarray, scores: np.ndarray, curvatures: np.ndarray
    ) -> None:
        self.outputs, self.kept = outputs, np.ones(len(outputs), bool)
        self.amounts, self.costs = np.zeros((2, len(outputs)))
        self.starts, self._sums = np.zeros(len(scores)), []
        if len(scores) > 1:
            curvatures = curvatures * (1 - curvatures / curvatures.sum(axis=0))
        for output, (score, curvature) in enumerate(zip(scores, curvatures, strict=True)):
            weight = curvature + _LEAST_CURVATURE * curvature.mean()
            own = np.vstack([firing[outputs == output], score])
            means = own @ weight / weight.sum()
            own -= means[:, None]
            own *= np.sqrt(weight)
            self._sums.append((means, own @ own.T))
            self._solve(output)

    def drop(self, rule: int) -> None:
        self.kept[rule], self.amounts[rule] = False, 0.0
        self._solve(self.outputs[rule])

    def _solve(self, output: int) -> None:
        (means, products), rules = self._sums[output], np.flatnonzero(self.outputs == output)
        places, rules = np.flatnonzero(self.kept[rules]), rules[self.kept[rules]]
        square = products[np.ix_(places, places)]
        inverse = np.linalg.inv(square + np.diag(1e-9 * square.diagonal() + 1e-6))
        self.amounts[rules] = amounts = inverse @ products[places, -1]
        self.costs[rules] = amounts**2 / inverse.diagonal() / 2
        self.starts[output] = means[-1] - amounts @ means[places]
