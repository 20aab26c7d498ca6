"""A given controller, of any kind, whose terms and gains are tuned. Its rules stay as they are.

Each variable's axis is stretched by a gain and bent between the places that its terms name. All terms move
with the axis, so their order and their overlaps are kept. Gains end up in the terms: the model stays whole.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fuzzycore.errors import InputError
from fuzzycore.model.model import Model
from fuzzycore.model.term import PARAMETERS, Term
from fuzzycore.model.variable import Variable
from fuzzycore.tasks.control.design import Controller, FuzzyDesign
from fuzzycore.tasks.control.loop import Wiring
from fuzzycore.tasks.control.plant import Plant

_MOST_GAIN = 100.0
_REACH = 0.45  # how far a place may move towards its neighbour


def _roles(term: Term) -> list[str]:
    """For each parameter: whether it is a place on the axis, a width, a slope or none of those."""
    if term.shape == "points":
        return ["place", ""] * (len(term.parameters) // 2)
    if term.shape == "linear":
        return ["place", *[""] * len(term.inputs)]
    roles = [
        name.split()[-1] if name.endswith(("width", "slope")) else "place" for name in PARAMETERS[term.shape]
    ]
    return [*roles[:2], ""] if term.shape == "bell" else roles


class _Axis:
    """Its genes are the gain, the terms' widths and a shift for each place."""

    def __init__(self, terms: Sequence[Term], more: Sequence[float], scalable: bool, symmetric: bool) -> None:
        terms = [*terms, *(term.lower for term in terms if term.lower)]
        found = [
            v
            for term in terms
            for v, role in zip(term.parameters, _roles(term), strict=True)
            if role == "place"
        ]
        self.places = np.unique([*found, *more] or [0.0])
        self.scalable, self.symmetric = scalable, symmetric and scalable
        self.shifts = np.unique(np.abs(self.places) if self.symmetric else self.places, return_inverse=True)[
            1
        ]
        self.genes = 3 + int(self.shifts.max())

    def set(self, genes: np.ndarray) -> "_Moved":
        gain, places = _MOST_GAIN ** (2 * genes[0] - 1) if self.scalable else 1.0, self.places
        shifts = (2 * genes[2:] - 1)[self.shifts] * (np.sign(places) if self.symmetric else 1)
        gaps = np.pad(np.diff(places), 1, "edge") if len(places) > 1 else np.zeros(2)
        # On a signed axis, zero keeps its meaning.
        shifts = shifts * np.where(shifts < 0, gaps[:-1], gaps[1:]) * ((places != 0) | (not self.scalable))
        return _Moved(places, gain * (places + _REACH * shifts), gain, 2 ** (2 * genes[1] - 1))


class _Moved:
    def __init__(self, before: np.ndarray, after: np.ndarray, gain: float, widening: float) -> None:
        self.gain, self.widening = float(gain), float(widening)
        digits = 5 if (before != after).any() else 17
        self.places = {
            old: float(f"{new:.{digits}g}") for old, new in zip(before.tolist(), after.tolist(), strict=True)
        }

    def term(self, term: Term, axes: dict[str, "_Moved"]) -> Term:
        stretch = self.gain * self.widening
        factors = [{"width": stretch, "slope": 1 / stretch}.get(role, 1.0) for role in _roles(term)]
        if term.inputs:
            factors[1:] = [stretch / axes[name].gain for name in term.inputs]
        numbers = (
            self.places[value]
            if role == "place"
            else value
            if factor == 1
            else float(f"{value * factor:.4g}")
            for value, role, factor in zip(term.parameters, _roles(term), factors, strict=True)
        )
        return replace(term, parameters=tuple(numbers), lower=term.lower and self.term(term.lower, axes))

    def variable(self, variable: Variable, axes: dict[str, "_Moved"]) -> Variable:
        span = variable.span and (self.places[variable.span[0]], self.places[variable.span[1]])
        return replace(variable, terms=tuple(self.term(term, axes) for term in variable.terms), span=span)


class Tuning(FuzzyDesign):
    UNTOUCHED = 0.5

    def __init__(
        self, model: Model, plant: Plant, wiring: Wiring, inputs: Sequence[str] | None, symmetric: bool
    ) -> None:
        self.plant, self.wiring, self.given = plant, wiring, _wired(model, plant, inputs)
        model, self.inputs = self.given, self.given.columns
        self.variables = {each.name: each for each in (*model.inputs, *model.variables)}
        self.axes = {
            name: _Axis(each.terms, each.span or (), plant.is_signed(each.column), symmetric)
            for name, each in self.variables.items()
        }
        for output in model.outputs:
            terms = [*output.variable.terms, *model.concluded(output), *filter(None, [output.default_term])]
            self.axes[output.name] = _Axis(terms, output.variable.span or (), True, symmetric)
        if not model.outputs:
            self.axes[model.target] = _Axis(
                (), [*model.default, *(rule.weight for rule in model.rules)], True, symmetric
            )
        self.ends = np.cumsum([0, *(axis.genes for axis in self.axes.values())])
        self.genes = int(self.ends[-1])
        self.fixed = [plant.controller(model, wiring)._replace(text="as given")]

    def start(self, rng: np.random.Generator) -> np.ndarray:
        genes = np.full(self.genes, self.UNTOUCHED)
        genes[self.ends[:-1]] += rng.uniform(-0.5, 0.5, len(self.axes)) * rng.random()
        return genes

    def controller(self, genes: np.ndarray) -> Controller | None:
        try:
            return self.plant.controller(self.model(genes), self.wiring)
        except InputError:  # rounding has merged two places, or a type-2 term's bounds have crossed
            return None

    def model(self, genes: np.ndarray) -> Model:
        given, pieces = self.given, np.split(genes, self.ends[1:-1])
        axes = {name: axis.set(piece) for (name, axis), piece in zip(self.axes.items(), pieces, strict=True)}
        every = self.variables | {output.name: output.variable for output in given.outputs}
        moved = {name: axes[name].variable(each, axes) for name, each in every.items()}
        said = {
            each: replace(each, term=axes[each.target].term(each.term, axes))
            for each in {each for rule in given.rules for each in rule.conclusions}
        }
        rules = tuple(
            replace(
                rule,
                conditions=tuple(
                    replace(each, variable=moved[each.variable.name]) for each in rule.conditions
                ),
                conclusions=tuple(said[each] for each in rule.conclusions),
                weight=rule.weight if given.outputs else axes[given.target].places[rule.weight],
            )
            for rule in given.rules
        )
        outputs = tuple(
            replace(
                each,
                variable=moved[each.name],
                default_term=each.default_term and axes[each.name].term(each.default_term, axes),
            )
            for each in given.outputs
        )
        default = given.default if outputs else (axes[given.target].places[given.default[0]],)
        inputs = tuple(moved[each.name] for each in given.inputs)
        return replace(given, rules=rules, outputs=outputs, default=default, inputs=inputs)


def _wired(model: Model, plant: Plant, inputs: Sequence[str] | None) -> Model:
    """The model reading the plant's signals: those of its own names, or else `inputs` in its columns' order."""
    if model.classes or len(model.targets) != len(plant.commands):
        gives = "classes" if model.classes else f"{len(model.targets)} outputs"
        raise InputError(f"The controller gives {gives}, but the plant takes {', '.join(plant.commands)}.")
    variables = (*model.inputs, *model.variables, *(output.variable for output in model.outputs))
    terms = [term for each in variables for term in each.terms]
    terms += [term for output in model.outputs for term in model.concluded(output)]
    if any(each.reading != "number" for each in variables) or any(term.formula for term in terms):
        raise InputError("A controller to tune has numeric inputs, and no term that is a formula.")
    own = [name if name in plant.board else name.lower() for name in model.columns]
    is_named = set(own) <= set(inputs or plant.board)
    if not is_named and len(inputs or ()) != len(own):
        raise InputError(
            f"The controller reads {', '.join(model.columns)}. Name a signal for each, in that order, "
            f"in controller.inputs or --input: {', '.join(plant.board)}."
        )
    columns = dict(zip(model.columns, own if is_named or not inputs else inputs, strict=True))

    def reading(variable: Variable) -> Variable:
        return replace(variable, column=columns.get(variable.column, variable.column))

    rules = tuple(
        replace(
            rule, conditions=tuple(replace(each, variable=reading(each.variable)) for each in rule.conditions)
        )
        for rule in model.rules
    )
    # An actuator needs a number even where no rule fires.
    default = tuple(np.nan_to_num(model.default).tolist())
    wired = tuple(map(reading, model.inputs))
    return replace(
        model, rules=rules, default=default, inputs=wired, columns=tuple(columns.values()), score=None
    )
