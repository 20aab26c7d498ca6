"""The model's JSON file. Reading one checks every field and runs no code."""

from os import PathLike
from pathlib import Path
from typing import Final

from pydantic import BaseModel, ConfigDict, ValidationError

from fuzzycore.errors import InputError, problems, unknown
from fuzzycore.model.model import Model, Score
from fuzzycore.model.rule import Condition, Label, Rule
from fuzzycore.model.variable import Variable, partition

FORMAT: Final = "fuzzy-islands model"
VERSION: Final = 1


class _Stored(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class _Header(BaseModel):
    format: str
    version: int


class _Condition(_Stored):
    variable: str
    any_of: list[str] = []
    missing: bool = False
    negated: bool = False


class _Rule(_Stored):
    conditions: list[_Condition]
    label: Label | None = None
    weight: float
    covers: int


class _Model(_Stored, _Header):
    target: str
    classes: tuple[Label, ...]
    columns: tuple[str, ...]
    score: Score | None = None
    variables: tuple[Variable, ...]
    default: tuple[float, ...]
    rules: list[_Rule]


def to_json(model: Model) -> str:
    rules = [
        _Rule(
            conditions=[
                _Condition(
                    variable=condition.variable.name,
                    any_of=[condition.variable.member_names[member] for member in condition.members],
                    missing=condition.missing,
                    negated=condition.negated,
                )
                for condition in rule.conditions
            ],
            label=rule.label,
            weight=rule.weight,
            covers=rule.covers,
        )
        for rule in model.rules
    ]
    fields = {
        name: getattr(model, name) for name in _Model.model_fields.keys() - {"format", "version", "rules"}
    }
    stored = _Model(format=FORMAT, version=VERSION, rules=rules, **fields)
    return stored.model_dump_json(indent=1, exclude_defaults=True) + "\n"


def from_json(text: str | bytes, source: str) -> Model:
    """The model in `text`. `source` names the file in messages."""
    try:
        header = _Header.model_validate_json(text)
        if header.format != FORMAT:
            raise InputError(f"its format is {header.format!r}.")
        if header.version != VERSION:
            raise InputError(f"it has format version {header.version}, and this release reads {VERSION}.")
        return _model(_Model.model_validate_json(text))
    except ValidationError as error:
        raise InputError(f"{source} is damaged or is not a model file: {problems(error)[0]}") from None
    except InputError as error:
        raise InputError(f"{source} cannot be read as a model: {error}") from None


def load(path: str | PathLike[str]) -> Model:
    """Read a model that `Model.save` or a run wrote."""
    return from_json(Path(path).read_bytes(), str(path))


def _model(stored: _Model) -> Model:
    if len(stored.default) != max(len(stored.classes), 1):
        raise InputError(f"it has {len(stored.default)} defaults for {len(stored.classes)} classes.")
    for variable in stored.variables:
        if variable.column not in stored.columns:
            raise unknown("column", variable.column, stored.columns)
        peaks = [term.peak for term in variable.terms]
        if peaks and variable.terms != partition(peaks, variable.member_names):
            raise InputError(f"the terms of {variable.name!r} do not fade out where their neighbours peak.")
    variables = {variable.name: variable for variable in stored.variables}
    rules = []
    for rule in stored.rules:
        if rule.label not in (stored.classes or (None,)):
            raise InputError(f"a rule concludes {rule.label!r}, which is not one of its classes.")
        conditions = tuple(_condition(condition, variables) for condition in rule.conditions)
        rules.append(Rule(conditions, stored.target, rule.label, rule.weight, rule.covers))
    return Model(stored.target, stored.classes, stored.default, tuple(rules), stored.columns, stored.score)


def _condition(stored: _Condition, variables: dict[str, Variable]) -> Condition:
    if stored.variable not in variables:
        raise unknown("variable", stored.variable, variables)
    variable = variables[stored.variable]
    names = variable.member_names
    for name in stored.any_of:
        if name not in names:
            raise unknown(f"term or category of {variable.name!r} named", name, names)
    return Condition(
        variable, tuple(map(names.index, dict.fromkeys(stored.any_of))), stored.missing, stored.negated
    )
