"""95% bands for the true effect of each variable, as it moves the typical row's score.

A small model's curve is too plain to be the truth, so its own standard errors would give too narrow a band, and so does
the spread of resamples' models, which share that bias. Here the variable gets a free curve beside the model's rules.
"""

from functools import cache

import numpy as np

from fuzzycore.model.evidence import Numbers
from fuzzycore.model.model import Model
from fuzzycore.model.rounding import round_to
from fuzzycore.model.typical import typical_row, typical_value
from fuzzycore.tasks.supervised.departures.outcomes import Outcomes
from fuzzycore.training.quadratic import Design

# The free curve is straight between quantiles. It has the cube root of the rows as pieces, within these bounds.
_PIECES, _OUTER_SHARE = (3, 12), 0.02
_MOST_CATEGORIES, _LEAST_ROWS = 30, 10
# A model with more classes than this has no bands, since their cost grows with the square of the classes.
_MOST_CLASSES = 10

Band = tuple[Numbers | tuple[str, ...], tuple[Numbers, ...], tuple[Numbers, ...]]  # the fields of `Evidence`


class Bands:
    def __init__(self, outcomes: Outcomes, model: Model, blocks: np.ndarray | None) -> None:
        self.outcomes, self.model, self.blocks, self.of = outcomes, model, blocks, cache(self._band)
        self.design = outcomes.design(model)
        self.quadratic = outcomes.quadratic(outcomes.scores(model, self.design))

    def _band(self, name: str) -> Band:
        variable, count = self.outcomes.columns.described(name), self.outcomes.loss.outputs
        points = self._points(name)
        if count > _MOST_CLASSES or not len(points):
            return (), (), ()
        probed = np.append(points, typical_value(variable))
        rows = np.tile(typical_row(self.model), (len(probed), 1))
        rows[:, [each.name == name for each in self.model.variables]] = probed[:, None]
        design = self.design.joined(self._free_curve(name, points, self.outcomes.columns.values[name]))
        at_points = self.outcomes.design(self.model, rows).joined(self._free_curve(name, points, probed))
        changes = (at_points.functions[:, :-1] - at_points.functions[:, -1:]).T
        # Of more than two classes, each one's score is taken less the mean of all.
        shares = (design.outputs == np.arange(count)[:, None]) - (count > 1) / count
        estimate = self.outcomes.estimate(design, self.quadratic, self.blocks)
        ends = np.array([estimate.bounds(changes * each) for each in shares]) * self.outcomes.loss.scale
        if self.model.classes[:1] == (self.outcomes.examples.target.positive,):
            ends = -ends[:, ::-1]
        step = max(float(np.ptp(ends)), 1e-300) / 500
        low, high = (
            tuple(tuple(round_to(end, step) + 0.0 for end in curve) for curve in side)
            for side in ends.transpose(1, 0, 2).tolist()
        )
        values = [variable.categories[int(at)] for at in points] if variable.is_category else points.tolist()
        return tuple(values), low, high

    def _points(self, name: str) -> np.ndarray:
        """The commonest categories, or a number's median and rounded quantiles."""
        columns = self.outcomes.columns
        if (variable := columns.variables[name]).is_category:
            counts = columns.counts(name)[:-2]
            commonest = np.argsort(-counts, kind="stable")[:_MOST_CATEGORIES]
            return np.sort(commonest[counts[commonest] >= _LEAST_ROWS]).astype(float)
        column = columns.numbers(name)
        pieces = int(np.clip(np.cbrt(len(column.values)), *_PIECES))
        outer = min(max(_OUTER_SHARE, _LEAST_ROWS / 2 / len(column.values)), 0.25)
        quantiles = np.unique(column.quantiles(np.linspace(outer, 1 - outer, pieces + 1)))
        if len(quantiles) < 3:
            # One value fills most of the column, so the quantiles are those of the others.
            others = column.values[column.values != variable.fill]
            if len(others) < _LEAST_ROWS:
                return np.zeros(0)
            quantiles = np.unique(np.append(np.quantile(others, [0.25, 0.75], method="lower"), variable.fill))
        step = max(float(np.diff(quantiles).min(initial=np.ptp(quantiles))) / 4, 1e-300)
        rounded = np.array([round_to(each, step, variable.span) for each in quantiles.tolist()])
        rounded[np.abs(rounded - variable.fill).argmin()] = variable.fill
        return np.unique(rounded)

    def _free_curve(self, name: str, points: np.ndarray, values: np.ndarray) -> Design:
        """For each score, a function for each point that is 1 there and 0 at the others."""
        variable, count = self.outcomes.columns.variables[name], self.outcomes.loss.outputs
        if variable.is_category:
            functions = (values == points[:, None]).astype(float)
        else:
            filled = np.where(np.isnan(values), variable.fill, values)
            functions = np.array([np.interp(filled, points, each) for each in np.eye(len(points))])
        return Design(np.tile(functions, (count, 1)), np.repeat(np.arange(count), len(points)))
