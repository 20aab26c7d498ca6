"""A model's importances, effect curves and pair maps, rounded for the page."""

from typing import Any

import numpy as np

from fuzzycore.explain.effects import Effect, effect_curves, pair_maps
from fuzzycore.model.model import Model
from fuzzycore.model.rule import NO, YES
from fuzzycore.model.text import cell_text, typical_text
from fuzzycore.model.typical import has_typical_row, typical_value

_MOST_MAPS, _MOST_CATEGORIES_ON_A_MAP = 3, 12


def describe_effects(model: Model) -> dict[str, Any]:
    """A written system knows of no typical row, so it has none of them."""
    if not has_typical_row(model):
        return {"importances": [], "effects": [], "maps": []}
    variables = {each.name: each for each in model.variables}
    maps = [] if len(model.classes) > 2 else pair_maps(model)
    return {
        "typical": typical_text(model),
        "importances": [
            (each.variable, each.importance, each.chosen, cell_text(variable, typical_value(variable)))
            for each in model.evidence
            for variable in [variables[each.variable]]
        ],
        "effects": list(map(_curve, effect_curves(model))),
        "maps": list(map(_map, list(filter(_is_legible, maps))[:_MOST_MAPS])),
    }


def _curve(effect: Effect) -> dict[str, Any]:
    (variable,), (values,) = effect.variables, effect.values
    parts = [effect.effect, *[effect.low, effect.high] * bool(np.isfinite(effect.low).any())]
    if variable.span == (0, 1) and variable.terms and set(variable.terms) <= {NO, YES}:
        ends = [*np.searchsorted(values, [0, 1]).clip(0, len(values) - 1), *np.flatnonzero(np.isnan(values))]
        labels = [NO.name, YES.name, "missing"][: len(ends)]
        return {
            "name": variable.name,
            "scores": _rounded(np.stack(parts, axis=1)[..., ends]),
            "labels": labels,
        }
    curve = {"name": variable.name, "scores": _rounded(np.stack(parts, axis=1))}
    if variable.is_category:
        return curve | {"labels": effect.labels[0]}
    marks: list[tuple[float, str]] | None = None
    if variable.reading == "ordered":
        marks = list(enumerate(variable.categories))
    elif variable.reading == "date":
        marks = [
            (day, cell_text(variable, day))
            for day in np.linspace(np.nanmin(values), np.nanmax(values), 3).round()
        ]
    if marks:
        marks = [
            (float(at), text) for at, text in marks if np.nanmin(values) - 1 < at < np.nanmax(values) + 1
        ]
    return curve | {"values": values.tolist(), "marks": marks, "typical": float(typical_value(variable))}


def _is_legible(effect: Effect) -> bool:
    pairs = zip(effect.variables, effect.values, strict=True)
    return all(len(values) <= _MOST_CATEGORIES_ON_A_MAP for variable, values in pairs if variable.is_category)


def _map(effect: Effect) -> dict[str, Any]:
    """Categories go on the second, upright axis, which has room for all their names."""
    step = -1 if effect.variables[0].is_category else 1
    names, cells = (
        [each.name for each in effect.variables],
        effect.effect[0] if step == 1 else effect.effect[0].T,
    )
    return {"names": names[::step], "labels": effect.labels[::step], "effect": _rounded(cells)}


def _rounded(values: np.ndarray) -> list:
    """With four digits of the largest, which is finer than any picture."""
    largest = np.abs(values[np.isfinite(values)]).max(initial=0)
    return np.round(values, 3 - int(np.log10(largest) // 1) if largest else 0).tolist()
