"""One controller in the scenarios that the search has not seen."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from fuzzycore.model.number_text import significant
from fuzzycore.tasks.control.loop import Scenarios
from fuzzycore.tasks.control.problem import ControlProblem
from fuzzycore.tasks.control.search import Controller
from fuzzycore.tasks.simulated import SimulatorError

_POINTS = 500  # in a stored response


class Trial(NamedTuple):
    """What a set of scenarios shows of a controller."""

    row: dict[str, Any] | None  # its measures, or None if the loop diverged or the simulator failed
    error: str | None = None  # the simulator's
    shortfall: float = 0.0  # the mean of `Plant.shortfall`
    ranges: dict[str, tuple[float, float]] = {}  # noqa: RUF012 (of each signal, state and command)
    response: list[list[float]] = []  # noqa: RUF012 (of the shown signals and the commands in the first scenario)
    covers: Sequence[int] = ()  # on how many training samples each rule fires


def stride(problem: ControlProblem) -> int:
    """The samples from one point of a stored response to the next."""
    return -(-problem.plant.samples // _POINTS)


def run_trial(
    problem: ControlProblem, controller: Controller, scenarios: Scenarios, names: Sequence[str]
) -> Trial:
    plant = problem.plant
    try:
        trajectory = plant.respond(controller, scenarios)
        if not (row := problem.figures(controller, trajectory, scenarios.weights, names)):
            return Trial(None)
    except SimulatorError as error:
        return Trial(None, str(error))
    series = {name: values_of(trajectory) for name, values_of in plant.series.items()}
    shown = [series[name][:: stride(problem), 0] for name in (*plant.shown, *shown_commands(problem))]
    return Trial(
        row,
        shortfall=float(plant.shortfall(trajectory) @ scenarios.weights),
        ranges={name: (float(values.min()), float(values.max())) for name, values in series.items()},
        response=[rounded_line(line) for line in shown],
    )


def rounded_line(line: np.ndarray) -> list[float]:
    return [significant(value, 4) for value in line.tolist()]


def shown_commands(problem: ControlProblem) -> list[str]:
    return [name for name in problem.plant.commands if name in problem.plant.series]


def rule_covers(problem: ControlProblem, controller: Controller) -> list[int]:
    """The number of training samples on which each rule of a fuzzy controller fires."""
    plant, model = problem.plant, controller.model
    assert model
    trajectory = plant.respond(controller, problem.training, with_feedback=True)
    lasted = np.arange(len(trajectory.feedback))[:, None] < np.tile(plant.lengths(trajectory), plant.copies)
    rows = trajectory.feedback[:, plant.indices(model.columns)].transpose(0, 2, 1)[lasted]
    return model.infer(rows).covers.tolist()
