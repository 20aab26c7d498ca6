"""Controllers: their responses beside the baselines', their rules and their control surfaces."""

from itertools import combinations
from typing import Any

import numpy as np

from fuzzycore.errors import InputError
from fuzzycore.model.model import Model
from fuzzycore.model.variable import Variable
from fuzzycore.tasks.control.record import LoopRecord
from fuzzycore.tasks.control.summary import against_baselines
from fuzzycore.tasks.control.units import measure_about, signal_unit
from islands.report.rules import describe_rules
from islands.report.run import Run

NOUN = "controller"
_CELLS = 24
_MOST_SURFACES = 3


def describe(run: Run) -> dict[str, Any]:
    loop = run.loop
    if loop is None or run.table:
        raise InputError("A controller's report shows its plant, so --table does not apply. Leave it out.")
    controllers = []
    for number, (model, row, response) in enumerate(
        zip(run.front, run.all_figures, loop.responses, strict=True)
    ):
        rivals, verdict = against_baselines(loop, row, f"controller {number}")
        own = {"rivals": list(rivals.items()), "verdict": verdict, "response": response}
        controllers.append(own | {"surfaces": _surfaces(model, loop)})
    view, figures = describe_rules(run.front, None), run.front.header
    for variable in view["variables"]:
        if unit := signal_unit(loop, variable["name"]):
            variable["label"] = f"{variable['name']} ({unit})"
    signals = [
        *loop.feedback,
        *loop.shown,
        *loop.commands,
        *(f"the change in {name}" for name in loop.commands),
    ]
    return (
        view
        | loop.model_dump(include={"scenarios", "interval", "shown", "targets", "baselines"})
        | {
            "title": f"Controllers for {loop.plant}",
            "unit": "sample",
            "controllers": controllers,
            "figures": figures,
            "measures": {name: measure_about(loop, name) for name in figures},
            "signals": {name: signal_unit(loop, name) for name in signals},
        }
    )


def _axis(variable: Variable) -> np.ndarray:
    least, most = variable.reach or (-1.0, 1.0)
    return np.linspace(least - (most - least) / 10, most + (most - least) / 10, _CELLS)


def _surfaces(model: Model, loop: LoopRecord) -> list[dict[str, Any]]:
    """Each command over pairs of inputs, in hundredths of its range. Other inputs stand at 0, or in the middle."""
    axes = {each.column: _axis(each) for each in model.variables}
    if not axes:
        return []
    rest = {name: 0.0 if axis[0] < 0 < axis[-1] else float(axis.mean()) for name, axis in axes.items()}
    found = []
    for pair in list(combinations(axes, min(len(axes), 2)))[:_MOST_SURFACES]:
        grids = dict(zip(pair, np.meshgrid(*(axes[name] for name in pair)), strict=True))
        shape = grids[pair[0]].shape
        rows = [
            np.broadcast_to(grids.get(name, rest.get(name, 0.0)), shape).ravel() for name in model.columns
        ]
        table = np.column_stack(rows)
        scores = model.predict(table)[None] if model.classes else np.nan_to_num(model.infer(table).scores)
        for name, values, (least, most) in zip(loop.commands, scores, loop.saturation, strict=True):
            if loop.incremental:
                most = float(np.abs(values).max()) or 1.0
                name, least = f"the change in {name}", -most
            levels = np.round(100 * np.clip((values - least) / (most - least), 0, 1)).astype(int)
            found.append(
                {
                    "command": name,
                    "range": (least, most),
                    "axes": [(each, axes[each][0], axes[each][-1]) for each in pair],
                    "rest": [(each, value) for each, value in rest.items() if each not in pair],
                    "levels": levels.reshape(-1, _CELLS).tolist(),
                }
            )
    return found
