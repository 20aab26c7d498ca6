"""What a job can say about a plant, its scenarios and the controller."""

from typing import Annotated, Any, Self

import numpy as np
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from fuzzycore.errors import InputError, unknown
from fuzzycore.naming import name_of
from fuzzycore.tasks.options import CommonOptions, LongestRule, MaxRules, Objectives, StoredModel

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
    """One of the four forms: a built-in plant, a transfer function, a state-space model or a function."""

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
    dynamics: Annotated[str | None, BeforeValidator(lambda named: named and name_of(named))] = Field(
        None, description="MODULE:FUNCTION, which takes (t, x, u, p) and returns each state's derivative."
    )
    states: Names | None = Field(None, description="The states' names. Named states can be measured.")
    inputs: Names | None = Field(None, description="The commands' names.")
    outputs: Names | None = Field(None, description="The names of the signals that follow a target.")

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        given = set(self.given)
        forms = [
            ({"name"}, set()),
            ({"numerator", "denominator"}, {"inputs", "outputs"}),
            ({"A", "B", "C"}, {"D", "states", "inputs", "outputs"}),
            ({"dynamics", "states"}, {"inputs", "outputs"}),
        ]
        if not any(needed <= given <= needed | optional for needed, optional in forms):
            raise InputError(
                "give a name, or numerator and denominator, or A, B and C, or dynamics and states; "
                f"not {', '.join(self.given) or 'nothing'}."
            )
        return self


def _plant(plant: Any) -> Any:
    """A name, or a system of python-control, as the table that a job file would have."""
    if isinstance(plant, PlantOptions):
        return plant
    if isinstance(plant, str):
        return {"name": plant}
    if getattr(plant, "dt", None):
        raise InputError("the system is in discrete time. Give it in continuous time, with a sample_time.")
    if hasattr(plant, "A"):
        return {name: getattr(plant, name) for name in "ABCD"}
    if hasattr(plant, "den_list"):
        if not plant.issiso():
            raise InputError("a transfer function has one input and one output. Give a state-space model.")
        return {"numerator": plant.num_list[0][0], "denominator": plant.den_list[0][0]}
    return plant


class ScenarioOptions(Options):
    """Times are in seconds. Each scenario draws uniformly from every range. Unset, the plant decides."""

    count: int | None = Field(None, ge=1, le=256, description="How many scenarios the search sees.")
    duration: float | None = Field(None, gt=0, description="The length of one scenario, in seconds.")
    sample_time: float | None = Field(None, gt=0, description="The time between the controller's decisions.")
    step: float | None = Field(None, gt=0, description="The integrator's longest step.")
    saturation: Annotated[tuple[Range, ...], BeforeValidator(_limits), Field(min_length=1)] | None = Field(
        None, description="The least and greatest command, or one number for both signs."
    )
    delay: float | None = Field(None, ge=0, description="The dead time from the controller to the plant.")
    noise: float | None = Field(None, ge=0, description="The standard deviation of each measurement.")
    target: Ranges | None = Field(None, description="The step that each output is to follow.")
    initial: Ranges | None = Field(None, description="Each state at the start.")
    disturbance: Ranges | None = Field(
        None, description="A step that adds to each command, or a built-in plant's load."
    )
    disturbance_time: float | None = Field(None, ge=0, description="When that step comes.")
    parameters: dict[str, Range] | None = Field(
        None, description="A value or a range for each of the plant's parameters."
    )


class ControllerOptions(Options):
    inputs: Names | None = Field(None, description='"pd", "pi", "pid", or the names of signals.')
    ranges: dict[str, Range] | None = Field(None, description="Where an input's terms may lie.")
    symmetric: bool | None = Field(None, description="Whether every rule has its mirror image.")
    incremental: bool | None = Field(None, description="Whether the rules give the change in the command.")
    filter: float | None = Field(
        None, ge=0, description="The time constant of the input `change`. Unset, learning tunes it."
    )


class ControlOptions(CommonOptions):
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
