"""Tuning of a given controller, of any kind. Its rules stay as they are.

Each variable gets a scaling factor, and the breakpoints of its terms move without changing their order. Equal
breakpoints move together, so terms keep their overlaps. The factors are multiplied into the terms, so the result is an
ordinary model.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fuzzycore.errors import InputError
from fuzzycore.model.model import Model
from fuzzycore.model.variable import Variable
from fuzzycore.tasks.control.loop import LoopSettings
from fuzzycore.tasks.control.plant import Plant
from fuzzycore.tasks.control.search import Controller, ControllerSearch, Evaluator
from fuzzycore.tasks.control.tuning.tuner import ScaleTuner
from fuzzycore.tasks.control.tuning.version_1 import from_version_1
from fuzzycore.tasks.task import Members, Stage


class ControllerTuning(ControllerSearch):
    """The genome is a point of `TermTuner`. With `symmetric`, breakpoints at x and at -x move as mirror images."""

    def __init__(
        self,
        evaluator: Evaluator,
        model: Model,
        plant: Plant,
        loop: LoopSettings,
        inputs: Sequence[str] | None,
        symmetric: bool,
    ) -> None:
        model = _connected(model, plant, inputs)
        self.plant, self.loop, self.inputs = plant, loop, model.columns
        self.references = [plant.controller(model, loop)._replace(text="as given")]
        signed = {each.name for each in (*model.inputs, *model.variables) if plant.is_signed(each.column)}
        self.tuner = ScaleTuner(model, signed, symmetric)
        super().__init__(evaluator, self.tuner.lower, self.tuner.upper)

    def start(self, count: int, stage: Stage, rng: np.random.Generator) -> Members:
        """The controller as given, and copies of it with random gains."""
        genomes, gains = np.zeros((count, len(self.lower))), list(self.tuner.gain_genes.values())
        genomes[1:, gains] = rng.uniform(-1, 1, (count - 1, len(gains))) * rng.random((count - 1, 1))
        return self.score(genomes, stage)

    def controller(self, genome: np.ndarray) -> Controller | None:
        try:
            return self.plant.controller(self.tuner.model(genome), self.loop)
        except InputError:  # rounding has merged two breakpoints, or a type-2 term's bounds have crossed
            return None

    def migrated(self, genomes: np.ndarray, stage: Stage) -> np.ndarray:
        return from_version_1(self.tuner, genomes)


def _connected(model: Model, plant: Plant, inputs: Sequence[str] | None) -> Model:
    """The model with the plant's signals as its columns: those of the same names, or else `inputs` in order."""
    if model.classes or len(model.targets) != len(plant.commands):
        gives = "classes" if model.classes else f"{len(model.targets)} outputs"
        raise InputError(f"The controller gives {gives}, but the plant takes {', '.join(plant.commands)}.")
    if model.link != "identity":
        raise InputError("A model whose rules multiply cannot be tuned as a controller.")
    variables = (*model.inputs, *model.variables, *(output.variable for output in model.outputs))
    terms = [term for each in variables for term in each.terms]
    terms += [term for output in model.outputs for term in model.concluded(output)]
    if any(each.reading != "number" for each in variables) or any(term.formula for term in terms):
        raise InputError("A controller to tune has numeric inputs, and no term that is a formula.")
    own = [name if name in plant.feedback else name.lower() for name in model.columns]
    is_named = set(own) <= set(inputs or plant.feedback)
    if not is_named and len(inputs or ()) != len(own):
        raise InputError(
            f"The controller reads {', '.join(model.columns)}. Name a signal for each, in that order, "
            f"in controller.inputs or --input: {', '.join(plant.feedback)}."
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
    connected = tuple(map(reading, model.inputs))
    return replace(
        model,
        rules=rules,
        default=default,
        inputs=connected,
        columns=tuple(columns.values()),
        score=None,
        intervals=None,
    )
