"""What a job can say about a plant, its scenarios and the controller."""

from itertools import pairwise
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from fuzzycore.errors import InputError, unknown
from fuzzycore.naming import name_of
from fuzzycore.tasks.control.python_control import plant_table
from fuzzycore.tasks.options import LongestRule, MaxRules, Objectives, SimulationOptions, StoredModel

MOST_STATES = 64


def _plain(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value


def _listed(value: Any) -> Any:
    value = _plain(value)
    return value if isinstance(value, list | tuple) else [value]


def _pair(value: Any) -> Any:
    return (value, value) if isinstance(value, int | float) else _plain(value)


def _rising(pair: tuple[float, float]) -> tuple[float, float]:
    if pair[0] > pair[1]:
        raise InputError(f"a range has its lower end first, unlike {list(pair)}.")
    return pair


def _for_each(value: Any) -> Any:
    """One range stands for all channels."""
    value = _listed(value)
    return value if any(isinstance(each, list | tuple) for each in value) or len(value) != 2 else [value]


def _limits(value: Any) -> Any:
    return [(-abs(value), abs(value))] if isinstance(value, int | float) else _for_each(value)


Range = Annotated[tuple[float, float], BeforeValidator(_pair), AfterValidator(_rising)]
Ranges = Annotated[tuple[Range, ...], BeforeValidator(_for_each), Field(min_length=1)]
# A number, or arithmetic on the scenarios' parameters, such as "-b / J".
Coefficients = Annotated[tuple[float | str, ...], BeforeValidator(_listed), Field(min_length=1)]
Matrix = Annotated[tuple[Coefficients, ...], BeforeValidator(_listed), Field(min_length=1)]
Names = Annotated[tuple[str, ...], BeforeValidator(_listed), Field(min_length=1, max_length=MOST_STATES)]
# A function's MODULE:NAME. In Python the function itself will do.
Function = Annotated[str, BeforeValidator(name_of)]
Size = Annotated[float, Field(ge=0)]


class Options(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _known(cls, given: Any) -> Any:
        for name in given if isinstance(given, dict) else ():
            if name not in cls.model_fields:
                raise unknown("option", name, cls.model_fields)
        return given

    @property
    def given(self) -> dict[str, Any]:
        return {name: value for name, value in self if value is not None}


class PlantOptions(Options):
    """A built-in plant, a transfer function, a state-space model, a function, a system or an environment."""

    name: str | None = Field(None, description="A built-in plant: dc-motor, building or hvac.")
    numerator: Coefficients | None = Field(
        None, description="A transfer function's numerator, from the highest power of s down."
    )
    denominator: Coefficients | None = Field(
        None, description="The transfer function's denominator, in the same order."
    )
    A: Matrix | None = Field(
        None, description="A state-space model's matrix from states to their derivatives."
    )
    B: Matrix | None = Field(None, description="The matrix from commands to the states' derivatives.")
    C: Matrix | None = Field(None, description="The matrix from states to outputs.")
    D: Matrix | None = Field(None, description="The matrix from commands to outputs. Unset, it is 0.")
    dynamics: Function | None = Field(
        None, description="MODULE:FUNCTION, which takes (t, x, u, p) and returns each state's derivative."
    )
    system: str | None = Field(None, description="MODULE:NAME of a system of python-control.")
    environment: Function | None = Field(
        None, description="A Gymnasium environment: its id, or MODULE:NAME of its class."
    )
    arguments: dict[str, Any] | None = Field(None, description="The environment's keyword arguments.")
    dt: Literal[True] | Annotated[float, Field(gt=0)] | None = Field(
        None, description="The period of a plant in discrete time, or true if that is the sample_time."
    )
    states: Names | None = Field(None, description="The states' names. Named states can be measured.")
    inputs: Names | None = Field(None, description="The commands' names.")
    outputs: Names | None = Field(None, description="The names of the signals that follow a target.")
    computed: dict[str, Function] | None = Field(
        None, description="More signals, by name: each a formula, or MODULE:FUNCTION of (t, x, u, p)."
    )
    observe: Function | None = Field(
        None,
        description="MODULE:FUNCTION, which takes (t, x, u, p) and returns each of the `observed` signals.",
    )
    observed: Names | None = Field(None, description="The names of the signals that `observe` returns.")
    constants: dict[str, Any] | None = Field(
        None, description="Values in `p` that are the same in every scenario. They may be lists."
    )

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        given = set(self.given)
        function = {"inputs", "outputs", "dt", "computed", "constants"}
        forms = [
            ({"name"}, set()),
            ({"numerator", "denominator"}, {"inputs", "outputs", "dt"}),
            ({"A", "B", "C"}, {"D", "states", "inputs", "outputs", "dt"}),
            ({"dynamics", "states"}, function),
            ({"dynamics", "states", "observe", "observed"}, function),
            ({"system"}, {"outputs", "computed"}),
            ({"environment"}, {"arguments", "states", "inputs"}),
        ]
        fitting = [needed | optional for needed, optional in forms if needed <= given]
        if not fitting:
            raise InputError(
                "give a name, or numerator and denominator, or A, B and C, or dynamics and states, or a system, "
                f"or an environment; not {', '.join(self.given) or 'nothing'}."
            )
        unused = min((given - allowed for allowed in fitting), key=len)
        if unused:
            raise InputError(
                f"a plant of this form does not take {', '.join(sorted(unused))}. Leave that out."
            )
        return self


def _plant(plant: Any) -> Any:
    """A name, or a system of python-control, as the table that a job file would have."""
    if isinstance(plant, str):
        return {"name": plant}
    return plant_table(plant) if hasattr(plant, "input_labels") else plant


class Profile(Options):
    """The set points of one output through a scenario."""

    times: tuple[Size, ...] = Field(min_length=1, description="When each set point applies, from 0 on.")
    targets: tuple[Range, ...] = Field(description="A set point, or a range for it, at each of the times.")
    ramps: bool = Field(False, description="Whether the set point moves evenly from one to the next.")

    @model_validator(mode="after")
    def _is_in_order(self) -> Self:
        if len(self.times) != len(self.targets):
            raise InputError(f"it has {len(self.times)} times and {len(self.targets)} targets.")
        if self.times[0] or any(later <= earlier for earlier, later in pairwise(self.times)):
            raise InputError(f"its times start at 0 and rise, unlike {list(self.times)}.")
        return self


class ScenarioOptions(Options):
    """Times are in seconds. Each scenario draws uniformly from every range. Unset, the plant decides."""

    count: int | None = Field(None, ge=1, le=256, description="How many scenarios the search sees.")
    duration: float | None = Field(None, gt=0, description="The length of one scenario, in seconds.")
    sample_time: float | None = Field(None, gt=0, description="The time between the controller's decisions.")
    step: float | None = Field(None, gt=0, description="The integrator's longest step.")
    saturation: Annotated[tuple[Range, ...], BeforeValidator(_limits), Field(min_length=1)] | None = Field(
        None, description="The least and greatest command, or one number for both signs."
    )
    rate_limit: Annotated[tuple[Annotated[float, Field(gt=0)], ...], BeforeValidator(_listed)] | None = Field(
        None, description="The most that each command can move in a second."
    )
    initial_command: Annotated[tuple[float, ...], BeforeValidator(_listed)] | None = Field(
        None, description="Each command before the start. Unset, the one that holds the initial state."
    )
    delay: Size | Annotated[tuple[Size, Size], AfterValidator(_rising)] | None = Field(
        None, description="The dead time from the controller to the plant, or a range for it."
    )
    noise: Size | dict[str, Size] | None = Field(
        None, description="The standard deviation of each measurement, or a table of them by signal."
    )
    target: Ranges | None = Field(None, description="The step that each output is to follow.")
    profile: Annotated[tuple[Profile, ...], BeforeValidator(_listed), Field(min_length=1)] | None = Field(
        None,
        description="In place of `target`: a table of `times`, `targets` and `ramps`, or one for each output.",
    )
    initial: Ranges | None = Field(None, description="Each state at the start.")
    disturbance: Ranges | None = Field(
        None, description="A step that adds to each command, or a built-in plant's load."
    )
    disturbance_time: float | None = Field(None, ge=0, description="When that step comes.")
    parameters: dict[str, Range] | None = Field(
        None, description="A value or a range for each of the plant's parameters."
    )

    @model_validator(mode="after")
    def _one_kind_of_target(self) -> Self:
        if self.target and self.profile:
            raise InputError("give a target or a profile, and not both.")
        return self


class ControllerOptions(Options):
    inputs: Names | None = Field(None, description='"pd", "pi", "pid", or the names of signals.')
    ranges: dict[str, Range] | None = Field(None, description="Where an input's terms may lie.")
    symmetric: bool | None = Field(None, description="Whether every rule has its mirror image.")
    incremental: bool | None = Field(None, description="Whether the rules give the change in the command.")
    filter: float | None = Field(
        None, ge=0, description="The time constant of the input `change`. Unset, learning tunes it."
    )


class ControlOptions(SimulationOptions):
    plant: Annotated[PlantOptions | None, BeforeValidator(_plant)] = Field(
        None, description="What to control."
    )
    scenarios: ScenarioOptions = Field(
        ScenarioOptions(), description="The scenarios that the plant is simulated in."
    )
    controller: ControllerOptions = Field(
        ControllerOptions(), description="The controller's inputs and form."
    )
    tune: StoredModel = Field(
        None, description="A controller, or its file, whose terms and gains are to be tuned."
    )
    objectives: Objectives = Field(
        None, description="The measures to trade off. Unset, error, effort and rules."
    )
    max_rules: MaxRules = Field(
        None, description="The most rules in a controller. Unset, 9 for each command."
    )
    longest_rule: LongestRule = Field(3, description="The most conditions in one rule.")
