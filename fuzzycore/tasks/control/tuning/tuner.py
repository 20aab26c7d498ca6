"""The genes that tune a controller: a gain for each variable, the widths of its terms, and its breakpoints."""

from collections import defaultdict
from collections.abc import Collection

from fuzzycore.encoding.term_tuning.parameters import ModelParameters, parameter_roles
from fuzzycore.encoding.term_tuning.shifts import Shift, breakpoint_shifts
from fuzzycore.encoding.term_tuning.tuner import ScalingFactor, TermTuner
from fuzzycore.model.model import Model

_MOST_GAIN, _MOST_WIDENING = 100.0, 2.0


class ScaleTuner(TermTuner):
    """The term tuner for a controller.

    The outputs and the inputs named in `signed` are the `scalable` variables. They get a gain, and a breakpoint at 0
    stays there. `locations` has the indices of each variable's breakpoints, and `gain_genes` and `width_genes` say
    which gene scales a variable, and which its terms' widths and its linear conclusions' slopes.
    """

    def __init__(self, model: Model, signed: Collection[str], symmetric: bool) -> None:
        parameters = ModelParameters(model)
        self.scalable, self.symmetric = {*signed, *model.targets}, symmetric
        self.locations: dict[str, list[int]] = {}
        shifts, factors = list[Shift](), list[ScalingFactor]()
        self.gain_genes: dict[str, int] = {}
        self.width_genes: dict[str, int] = {}
        roles = _indices_by_role(parameters)
        for name in dict.fromkeys([*parameters.variables, *model.targets]):
            self.locations[name] = roles[name, "location"]
            own = breakpoint_shifts(parameters, self.locations[name])
            if name in self.scalable:
                by_value = {float(parameters.given[shift.indices[0]]): shift for shift in own}
                by_value.pop(0.0, None)
                own = _mirrored(by_value) if symmetric else list(by_value.values())
            shifts += [shift for shift in own if shift.least < shift.most]
        for name, locations in self.locations.items():
            widths, slopes = roles[name, "width"] + roles[name, "coefficient"], roles[name, "slope"]
            if name in self.scalable:
                self.gain_genes[name] = len(shifts) + len(factors)
                factors.append(ScalingFactor(locations + widths, slopes + roles[name, "read"], _MOST_GAIN))
            if widths or slopes:
                self.width_genes[name] = len(shifts) + len(factors)
                factors.append(ScalingFactor(widths, slopes, _MOST_WIDENING))
        super().__init__(parameters, shifts, factors)


def _indices_by_role(parameters: ModelParameters) -> dict[tuple[str, str], list[int]]:
    """The indices of the parameters, by variable and role.

    Besides the roles in `parameter_roles`, a slope of a linear conclusion is a "coefficient" of its output, and is
    "read" by the input that it multiplies.
    """
    model, found = parameters.model, defaultdict[tuple[str, str], list[int]](list)
    terms = {parameters.conclusion(*each): each[1:] for each in parameters.conclusions()}
    for name, variable in parameters.variables.items():
        found[name, "location"] += parameters.span(name)
        for term in variable.terms:
            terms[parameters.term(name, term)] = name, term
            if term.lower:
                terms[parameters.lower_bound(name, term)] = name, term.lower
    for indices, (name, term) in terms.items():
        for at, role in zip(indices, parameter_roles(term), strict=True):
            found[name, role].append(at)
        for at, read in zip(indices[1:], term.inputs, strict=False):
            found[name, "coefficient"].append(at)
            found[read, "read"].append(at)
    if not model.outputs:
        # The amounts that additive rules add are values of the command, as a singleton rule's constants are.
        found[model.target, "location"] += [*parameters.defaults, *parameters.weights]
    return found


def _mirrored(by_value: dict[float, Shift]) -> list[Shift]:
    """The shifts, with those of the breakpoints at x and at -x joined into one that moves them in opposite ways."""
    shifts = []
    for value, shift in by_value.items():
        if (mirror := by_value.get(-value)) is None:
            shifts.append(shift)
        elif value > 0:
            least, most = max(shift.least, -mirror.most), min(shift.most, -mirror.least)
            shifts.append(Shift(shift.indices, least, most, mirrored=mirror.indices))
    return shifts
