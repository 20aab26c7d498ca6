"""Controllers: their responses beside the baselines', their rules and their control surfaces."""

from itertools import combinations
from typing import Any

import numpy as np

from fuzzycore.errors import InputError
from fuzzycore.model.model import Model
from fuzzycore.model.variable import Variable
from fuzzycore.tasks.control.record import LoopRecord
from islands.report.run import Run

_CELLS = 24
_MOST_SURFACES = 3


def describe(run: Run) -> dict[str, Any]:
    loop = run.loop
    if loop is None or run.table:
        raise InputError("A controller's report shows its plant, so --table does not apply. Leave it out.")
    controllers = [
        {"text": str(model), "surfaces": _surfaces(model, loop), "response": response}
        for model, response in zip(run.front, loop.responses, strict=True)
    ]
    facts = loop.model_dump(include={"scenarios", "interval", "shown", "targets", "baselines"})
    return {"title": f"Controllers for {loop.plant}", "controllers": controllers, **facts}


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
