"""Models and fronts, drawn with matplotlib."""

from math import ceil
from textwrap import fill
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from fuzzycore.data.columns.values import variable_values
from fuzzycore.data.frames import as_frame
from fuzzycore.decision.front import Front
from fuzzycore.errors import InputError
from fuzzycore.model.model import Model
from fuzzycore.model.number_text import value_text
from fuzzycore.model.text import default_text, size_text
from fuzzycore.model.uncompiled import numpy_first
from fuzzycore.model.variable import Variable
from fuzzycore.plots.front_axes import column_words, front_axes
from fuzzycore.plots.term_curves import extent, label_position, term_curves
from fuzzycore.quoting import printable

_BLUE, _GREY, _PICK = "#1f5fa8", "#8a94a3", "#d9730d"
# Dollar signs in users' names are not mathematics.
STYLE: Any = {"text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False}
_TERMS_ACROSS = 3


def plot_front(front: Front, ax: Axes | None = None) -> Axes:
    across, up = front_axes(front.rows)
    if not up:
        raise InputError("The front has no figures to plot.")
    if ax is None:
        ax = plt.subplots(figsize=(6.4 if across else max(6.4, 1.3 * len(up)), 4), layout="constrained")[1]
    with plt.rc_context(STYLE):
        _front(ax, front, across, up)
    return ax


def _front(ax: Axes, front: Front, across: str | None, up: list[str]) -> None:
    ax.spines[["top", "right"]].set_visible(False)
    columns = {
        name: np.array([row[name] for row in front.rows], float) for name in filter(None, [across, *up])
    }
    if across is None:
        _parallel(ax, columns, front.pick)
        return
    x, order = columns[across], columns[across].argsort()
    for at, name in enumerate(up):
        style, colour = (".--", _GREY) if at else ("o-", _BLUE)
        ax.plot(x[order], columns[name][order], style, color=colour, label=column_words(name)[1] or None)
    ring: dict[str, Any] = {"s": 190, "facecolors": "none", "edgecolors": _PICK, "linewidths": 2, "zorder": 3}
    ax.scatter(x[front.pick], columns[up[0]][front.pick], label="the pick", **ring)
    ax.xaxis.set_major_locator(MaxNLocator(integer=bool((x % 1 == 0).all()), steps=[1, 2, 5, 10]))
    ax.set_xlabel(printable(across), parse_math=False)
    ax.set_ylabel(printable(column_words(up[0])[0]), parse_math=False)
    ax.legend(frameon=False)


def _parallel(ax: Axes, columns: dict[str, np.ndarray], pick: int) -> None:
    heights = np.array([(v - v.min()) / np.ptp(v) if np.ptp(v) else v * 0 + 0.5 for v in columns.values()])
    ax.plot(heights, color=_BLUE, alpha=0.35, linewidth=1)
    ax.plot(heights[:, pick], "o-", color=_PICK, linewidth=2.5)
    for at, values in enumerate(columns.values()):
        ax.plot([at, at], [0, 1], color=_GREY, linewidth=1)
        ax.text(at, -0.03, f"{values.min():.4g}", ha="center", va="top")
        ax.text(at, 1.03, f"{values.max():.4g}", ha="center", va="bottom")
    names = [fill(printable(" ".join(column_words(name))), 14) for name in columns]
    ax.set_xticks(range(len(columns)), names, parse_math=False)
    ax.set(yticks=[], ylim=(-0.12, 1.12))
    ax.spines[:].set_visible(False)


@numpy_first()
def plot_model(model: Model, X: Any = None, figure: Figure | None = None) -> Figure:
    """Draw the rules above each variable's membership functions, over a histogram of `X` if it is given."""
    numbers, lines = [variable for variable in model.variables if variable.terms], _rule_lines(model)
    across = min(len(numbers), _TERMS_ACROSS) or 1
    heights = [0.21 * (len(lines) + 2), *[1.9] * ceil(len(numbers) / across)]
    figure = figure or plt.figure(figsize=(9.6, sum(heights)), layout="constrained")
    grid = figure.add_gridspec(len(heights), across, height_ratios=heights)
    with plt.rc_context(STYLE):
        text = figure.add_subplot(grid[0, :])
        text.set_title(printable(f"Model of {model.target}: {size_text(model)}"), loc="left", weight="bold")
        text.text(0, 1, "\n".join(lines), va="top", linespacing=1.4).set_in_layout(False)
        text.axis("off")
        frame = None if X is None else as_frame(X, model.columns)
        for at, variable in enumerate(numbers):
            values = np.empty(0) if frame is None else variable_values(variable, frame)
            _terms(
                figure.add_subplot(grid[1 + at // across, at % across]), variable, values[~np.isnan(values)]
            )
    return figure


def _rule_lines(model: Model) -> list[str]:
    model = printable(model)
    rules = [
        f"{number}. IF {rule.premise_text(lambda each: each.words)} THEN {rule.conclusion}"
        for number, rule in enumerate(model.rules, 1)
    ]
    wrapped = (fill(line, 100, subsequent_indent=" " * 8) for line in [default_text(model), *rules])
    return "\n".join(wrapped).split("\n")


def _terms(ax: Axes, variable: Variable, values: np.ndarray) -> None:
    low, high = extent(variable, tuple(np.quantile(values, [0.005, 0.995])) if len(values) else None)
    variable = printable(variable)
    if len(values):
        counts, edges = np.histogram(values.clip(low, high), 24, (low, high))
        ax.stairs(counts / counts.max() * 0.9, edges, fill=True, color="#dfe4ec")
    colours = plt.get_cmap("viridis")(np.linspace(0.1, 0.8, len(variable.terms)))
    for term, curve, colour in zip(variable.terms, term_curves(variable, low, high), colours, strict=True):
        ax.plot(*curve.T, color=colour, label=term.name)
    if variable.reading == "number":
        ax.ticklabel_format(useOffset=False, useMathText=False)
    else:
        peaks = [label_position(term) for term in variable.terms]
        ax.set_xticks(peaks, [value_text(variable, peak) for peak in peaks], rotation=30, ha="right")
    ax.set(xlabel=variable.name, xlim=(low, high), ylim=(0, 1.05), yticks=[0, 1])
    place: dict[str, Any] = {"loc": "lower center", "bbox_to_anchor": (0.5, 1), "ncols": 3, "frameon": False}
    ax.legend(fontsize=8, handlelength=1, columnspacing=0.8, handletextpad=0.4, borderaxespad=0, **place)
