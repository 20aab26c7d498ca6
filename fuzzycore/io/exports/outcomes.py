"""The steps of a formula that follow from the prediction: its interval, or survival at given times."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from fuzzycore.io.exports.membership import joined
from fuzzycore.io.exports.steps import Steps
from fuzzycore.model.formula import Expression
from fuzzycore.model.intervals import intervals_of
from fuzzycore.model.model import Model
from fuzzycore.model.outcome import baseline_of, survival_name
from fuzzycore.model.variable import Variable


def interval_steps(
    steps: Steps, model: Model, prediction: str, spread: list[Expression], coverage: float
) -> list[str]:
    """The names of the two ends, as `Intervals.ends` works them out. With exposures they are those of the count."""
    intervals = intervals_of(model)
    if column := model.outcome.exposure:
        prediction = steps.step(
            "count", ("*", prediction, steps.value(Variable(column, column))), model.target
        )
    points = list(zip(intervals.predictions, intervals.sizes, strict=True))
    branches: list[Expression] = [("<", prediction, points[0][0]), points[0][1]]
    for (start, first), (end, last) in pairwise(points):
        line = ("+", first, ("*", ("-", prediction, start), (last - first) / (end - start)))
        branches += [("<", prediction, end), line]
    factors = [("case", *branches, points[-1][1]), *spread]
    factors += [("pow", prediction, intervals.power)] * bool(intervals.power)
    size, ends = steps.step("size", joined("*", factors), "the usual size of error"), []
    for multiple in intervals.multiples(coverage):
        end_step = steps.step("bound", ("+", prediction, ("*", multiple, size)))
        if intervals.is_nonnegative:
            end_step = steps.step("bound", ("case", ("<", end_step, 0), 0, end_step))
        ends.append(end_step)
    return ends


def survival_steps(steps: Steps, model: Model, risk: str, times: Sequence[float]) -> dict[str, str]:
    """For each time, the name of its column and of its step."""
    hazards = baseline_of(model).at(times).ravel().tolist()
    names = map(survival_name, np.ravel(times).astype(float).tolist())
    return {
        name: steps.step("survival", ("exp", ("*", -hazard, risk)), name)
        for name, hazard in zip(names, hazards, strict=True)
    }
