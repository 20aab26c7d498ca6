"""A finished controller in other scenarios: its measures, the ranges of its signals, and its margins."""

from typing import Any

import numpy as np

from fuzzycore.decision.front import table_lines
from fuzzycore.decision.preferences import signs
from fuzzycore.errors import InputError
from fuzzycore.model.model import Model
from fuzzycore.tasks.control.margins import Margin, find_margins
from fuzzycore.tasks.control.options import ControlOptions
from fuzzycore.tasks.control.problem import SIZES, ControlProblem, measure_of
from fuzzycore.tasks.control.record import LoopRecord
from fuzzycore.tasks.control.summary import range_lines


def evaluate_controller(
    model: Model, loop: LoopRecord, number: int, settings: ControlOptions
) -> dict[str, Any]:
    """The figures of controller `number` of a run, in the test scenarios of `settings`, as plain values.

    The measures leave out any scenario in which the loop diverges. Such a scenario breaks every limit.
    """
    problem = ControlProblem(settings, settings.seed)
    plant, test = problem.plant, problem.test
    if plant.sample_time != loop.sample_time:
        raise InputError(
            f"The controller was designed for a sample_time of {loop.sample_time:g} s, not {plant.sample_time:g} s."
        )
    problem.inputs([variable.column for variable in model.variables])
    controller = plant.controller(
        model, problem.loop._replace(filter=loop.filters[number], incremental=loop.incremental)
    )
    limits = {name: limit for name, limit in problem.limits(settings.limits).items() if name not in SIZES}
    named = (
        *plant.objectives,
        *problem.measures(settings.objectives or ()),
        *limits,
        *plant.reported,
        *plant.peaks,
    )
    names = dict.fromkeys(measure_of(name) for name in named if name not in SIZES)
    count, trajectory = len(test.weights), plant.respond(controller, test)
    with np.errstate(all="ignore"):
        if plant.diverges(trajectory):
            stable = [
                at for at in range(count) if not plant.diverges(plant.respond(controller, test.take([at])))
            ]
            trajectory = plant.respond(controller, test.take(stable)) if stable else trajectory
        else:
            stable = list(range(count))
        values = {name: problem.known_measures[name](trajectory) for name in names if stable}
    margins = find_margins(problem, controller) if len(stable) == count else None
    series = {name: values_of(trajectory) for name, values_of in plant.series.items() if stable}
    return {
        "scenarios": count,
        "diverged": count - len(stable),
        "measures": {name: _summed_up(name, each) for name, each in values.items()},
        "limits": {
            name: _limit(name, limit, values.get(measure_of(name)), count) for name, limit in limits.items()
        },
        "ranges": {name: [float(each.min()), float(each.max())] for name, each in series.items()},
        "margins": {
            "delay": margins and margins.delay._asdict(),
            "gain": margins.gain._asdict() if margins and not plant.choices else None,
        },
    }


def _summed_up(name: str, values: np.ndarray) -> dict[str, float]:
    """The mean with its 95% confidence interval, and the worst value."""
    mean, reach = float(values.mean()), 1.96 * float(values.std()) / max(len(values) - 1, 1) ** 0.5
    worst = values.max() if signs([name])[0] > 0 else values.min()
    return {"value": mean, "low": mean - reach, "high": mean + reach, "worst": float(worst)}


def _limit(name: str, limit: float, values: np.ndarray | None, count: int) -> dict[str, Any]:
    over = signs([name])[0] * (np.empty(0) if values is None else values - limit)
    broken = count - int((over <= 0).sum())
    holds = not broken if name.startswith("worst_") else len(over) == count and bool(over.mean() <= 0)
    return {"limit": limit, "holds": holds, "scenarios_beyond": broken}


def evaluation_text(found: dict[str, Any], unit: str) -> str:
    """What `evaluate_controller` found, for a terminal. `unit` is that of the time."""
    count, parts = found["scenarios"], []
    if found["diverged"]:
        parts.append(
            [f"The loop diverges in {found['diverged']} of {count} scenarios. The figures are of the others."]
        )
    if found["measures"]:
        rows = [
            {"measure": name, "mean": each["value"], "worst": each["worst"]}
            for name, each in found["measures"].items()
        ]
        parts += [
            [f"In {count - found['diverged']} scenarios:", *table_lines(rows)],
            range_lines(found["ranges"]),
        ]
    parts.append(
        [
            f"The limit of {each['limit']:g} on {name if name.startswith('worst_') else f'mean_{name}'} "
            f"{'holds' if each['holds'] else 'is broken'}: "
            f"{each['scenarios_beyond']} of {count} scenarios are beyond it."
            for name, each in found["limits"].items()
        ]
    )
    delay, gain = (each and Margin(**each) for each in found["margins"].values())
    lines = ["The loop has no margin of delay or gain: it does not hold up as it is."] * (not delay)
    if delay:
        lines.append(
            f"Delay margin: it stands {'at least ' * delay.is_bound}{delay.value:.4g} {unit} more delay."
        )
    if gain:
        lines.append(f"Gain margin: it stands {'at least ' * gain.is_bound}{gain.value:.3g} times the gain.")
    return "\n\n".join("\n".join(part) for part in (*parts, lines) if part)
