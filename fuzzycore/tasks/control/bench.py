"""A plant with its wiring and three sets of scenarios: to search on, to choose on and to report on."""

from collections.abc import Iterable, Sequence
from fnmatch import filter as matching
from math import isfinite

import numpy as np

from fuzzycore.errors import InputError, unknown
from fuzzycore.model.model import Model
from fuzzycore.tasks.control.design import Controller
from fuzzycore.tasks.control.loop import DERIVED, Scenarios, Trace, Wiring
from fuzzycore.tasks.control.options import ControlOptions
from fuzzycore.tasks.control.plants import make_plant
from fuzzycore.tasks.control.sampling import Sampler

SIZES = ("rules", "conditions")
_HELD_OUT = 64
_FEW = 8  # whoever asks for fewer scenarios than this wants speed, and gets no corners
_LETTERS = dict(zip("pid", DERIVED[1:], strict=True))


class Bench:
    def __init__(self, settings: ControlOptions, seed: int = 0) -> None:
        if settings.plant is None:
            raise InputError('Name a plant, such as plant = "dc-motor", or describe one in a table [plant].')
        self.plant = plant = make_plant(settings.plant, settings.scenarios)
        controller = settings.controller
        for name, (least, most) in (controller.ranges or {}).items():
            if least == most:
                raise InputError(f"The range of {name!r} needs two different numbers.")
            plant.ranges[self.inputs([name])[0]] = (least, most)
        corners = plant.has_corners and plant.count >= _FEW
        self.training = plant.draw(Sampler(plant.count, [seed, 0], corners))
        self.wiring = Wiring(
            plant.sample_time,
            plant.substeps(self.training),
            plant.delay,
            plant.saturation,
            plant.sample_time if controller.filter is None else controller.filter,
            bool(controller.incremental),
        )
        self.validation = plant.draw(Sampler(max(_HELD_OUT, plant.count), [seed, 1], corners))
        self.test = plant.draw(Sampler(max(_HELD_OUT, plant.count), [seed, 2]))

    def inputs(self, names: Sequence[str]) -> tuple[str, ...]:
        """Signals by name, where "pid" and the like stand for those of every tracked output."""
        board, found = self.plant.board, []
        for name in names:
            if self.plant.tracked and name.lower() in ("p", "pd", "pi", "pid"):
                kinds = tuple(_LETTERS[letter] for letter in name.lower())
                found += [each for each in board[len(self.plant.signals) :] if each.endswith(kinds)]
            elif name in board:
                found.append(name)
            else:
                raise unknown(f"signal of {self.plant.title} named", name, board)
        return tuple(dict.fromkeys(found))

    def measures(self, names: Iterable[str]) -> tuple[str, ...]:
        """Measures by name, where * stands for any text."""
        known, found = [*self.plant.measures, *SIZES], []
        for name in names:
            worst = [f"worst_{each}" for each in self.plant.measures] * name.startswith("worst_")
            if not (matched := matching(known + worst, name)):
                raise unknown(f"measure of {self.plant.title} named", name, known + worst)
            found += matched
        return tuple(dict.fromkeys(found))

    def respond(self, model: Model, scenarios: Scenarios | None = None, filter: float | None = None) -> Trace:
        """A model's response, by default on the scenarios that front.csv reports. `filter` is its column there."""
        self.inputs([variable.column for variable in model.variables])
        wiring = self.wiring if filter is None else self.wiring._replace(filter=filter)
        return self.plant.respond(self.plant.controller(model, wiring), scenarios or self.test)

    def figures(
        self, controller: Controller, scenarios: Scenarios, names: Iterable[str]
    ) -> dict[str, float] | None:
        """The sizes, and each measure's mean or worst over the scenarios. None if the loop diverges in any."""
        trace = self.plant.respond(controller, scenarios)
        found: dict[str, float] = {"rules": controller.rules, "conditions": controller.conditions}
        with np.errstate(all="ignore"):
            if self.plant.diverges(trace):
                return None
            for name in names:
                if name not in SIZES:
                    values = self.plant.measures[name.removeprefix("worst_")](trace)
                    found[name] = float(
                        values.max() if name.startswith("worst_") else values @ scenarios.weights
                    )
        return found if all(map(isfinite, found.values())) else None
