"""A model's effect curves and maps, drawn with matplotlib."""

from math import ceil

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from fuzzycore.errors import InputError
from fuzzycore.explain.effects import Effect
from fuzzycore.model.model import Model
from fuzzycore.plots.figures import STYLE
from fuzzycore.quoting import printable

_ACROSS, _MOST_PANELS, _MOST_TICKS = 3, 30, 12


def plot_effects(model: Model, figure: Figure | None = None) -> Figure:
    """The first effects, with all curves on one scale. A map shows the score that it moves most."""
    if not (effects := model.effects()[:_MOST_PANELS]):
        raise InputError("The model has no rules, so no column has an effect.")
    across = min(len(effects), _ACROSS)
    down = ceil(len(effects) / across)
    figure = figure or plt.figure(figsize=(3.4 * across, 2.6 * down), layout="constrained")
    with plt.rc_context(STYLE):
        for at, effect in enumerate(effects):
            if len(effect.variables) == 2:
                _map(figure.add_subplot(down, across, at + 1), effect)
            else:
                _curve(
                    figure.add_subplot(down, across, at + 1, sharey=figure.axes[0] if at else None),
                    effect,
                    not at,
                )
    return figure


def _curve(ax: Axes, effect: Effect, is_first: bool) -> None:
    (variable,), (values,), (labels,) = effect.variables, effect.values, effect.labels
    places = np.arange(len(values)) if variable.is_category else values
    for name, own, low, high in zip(effect.scores, effect.effect, effect.low, effect.high, strict=True):
        if variable.is_category:
            ax.errorbar(places, own, [own - low, high - own], fmt="o", markersize=4, label=printable(name))
        else:
            (line,) = ax.plot(places, own, label=printable(name))
            ax.fill_between(places, low, high, color=line.get_color(), alpha=0.2, linewidth=0)
    if variable.reading != "number":
        shown = np.flatnonzero(np.isfinite(places))[:: 1 if variable.is_category else ceil(len(places) / 4)]
        ax.set_xticks(
            places[shown], [printable(labels[at]) for at in shown], rotation=45, ha="right", fontsize=8
        )
    ax.axhline(0, color="grey", linewidth=0.5)
    ax.set_xlabel(printable(variable.name))
    if is_first and len(effect.scores) > 1:
        ax.legend(frameon=False, fontsize=8)
    elif is_first:
        ax.set_ylabel(printable(f"change in {effect.scores[0]}"))


def _map(ax: Axes, effect: Effect) -> None:
    """Cells whose band includes 0 have a dot."""
    at = int(np.abs(effect.effect).max(axis=(1, 2)).argmax())
    reach = np.abs(effect.effect[at]).max() or 1
    image = ax.imshow(effect.effect[at].T, "RdBu_r", vmin=-reach, vmax=reach, origin="lower", aspect="auto")
    ax.plot(*np.nonzero((effect.low[at] < 0) & (effect.high[at] > 0)), ".", color="grey", markersize=2)
    for axis, variable, labels in zip((ax.xaxis, ax.yaxis), effect.variables, effect.labels, strict=True):
        shown = range(0, len(labels), ceil(len(labels) / _MOST_TICKS))
        axis.set_ticks(shown, [printable(labels[each]) for each in shown], fontsize=7)
        axis.set_label_text(printable(variable.name))
    ax.tick_params("x", rotation=90)
    ax.figure.colorbar(image, label=printable(effect.scores[at]))
