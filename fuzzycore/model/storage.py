"""Write and read a model's JSON file. Reading checks every field and runs no code."""

import hashlib
import json
import logging
from math import isnan, nan
from typing import Final

from pydantic import BaseModel, ConfigDict, ValidationError

from fuzzycore.errors import InputError, problems, unknown
from fuzzycore.model.evidence import Evidence
from fuzzycore.model.intervals import Intervals
from fuzzycore.model.logic import PRODUCT, Clause, Hedge, Logic
from fuzzycore.model.model import Model, Score
from fuzzycore.model.outcome import Baseline, Outcome
from fuzzycore.model.output import Conclusion, Output
from fuzzycore.model.rule import Condition, Label, Link, Rule
from fuzzycore.model.summary import Summary
from fuzzycore.model.term import Term
from fuzzycore.model.variable import Variable

log = logging.getLogger(__name__)

FORMAT: Final = "fuzzy-islands model"
# Version 2 added each variable's notation, and the checksum. A file of version 1 is read as one without them.
VERSION: Final = 2
_PLAIN_FIELDS = ("label", "weight", "covers", "premise", "logic", "interval", "adjusts")  # of a rule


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
    hedges: tuple[Hedge, ...] = ()


class _Conclusion(_Stored):
    target: str
    word: str = ""  # the name of one of the output's terms
    term: Term | None = None  # or else a term of the rule's own
    hedges: tuple[Hedge, ...] = ()


class _Rule(_Stored):
    conditions: list[_Condition]
    label: Label | None = None
    weight: float
    covers: int
    conclusions: list[_Conclusion] = []
    premise: Clause | None = None
    logic: Logic = PRODUCT
    interval: tuple[float, float] | None = None
    adjusts: str | None = None


class _Intervals(_Stored):
    coverages: tuple[float, ...]
    lower: tuple[float, ...]
    upper: tuple[float, ...]
    predictions: tuple[float, ...]
    sizes: tuple[float, ...]
    power: float = 0.0
    is_nonnegative: bool = False
    spread: "_Model | None" = None


class _Model(_Stored, _Header):
    target: str
    classes: tuple[Label, ...]
    positive: Label | None = None
    threshold: float | None = None
    signed: bool = False
    columns: tuple[str, ...]
    score: Score | None = None
    variables: tuple[Variable, ...]
    inputs: tuple[str, ...] = ()
    outputs: tuple[Output, ...] = ()
    single_winner: bool = False
    link: Link = "identity"
    outcome: Outcome = Outcome()
    default: tuple[float | None, ...]
    rules: list[_Rule]
    baseline: Baseline | None = None
    intervals: _Intervals | None = None
    evidence: tuple[Evidence, ...] = ()
    summary: Summary | None = None
    # A hash of the other fields at the time that the score and the rules' coverage were measured.
    checksum: str = ""

    def expected_checksum(self) -> str:
        content = self.model_dump(mode="json", exclude={"version", "checksum"}, exclude_defaults=True)
        return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:16]


def to_json(model: Model) -> str:
    stored = _stored(model)
    stored.checksum = stored.expected_checksum() if _has_measurements(stored) else ""
    return stored.model_dump_json(indent=1, exclude_defaults=True) + "\n"


def _stored(model: Model) -> _Model:
    return _Model(
        format=FORMAT,
        version=VERSION,
        target=model.target,
        classes=model.classes,
        positive=model.positive,
        signed=model.signed,
        threshold=model.threshold,
        evidence=model.evidence,
        summary=model.summary,
        columns=model.columns,
        score=model.score,
        variables=tuple({each.name: each for each in model.variables + model.inputs}.values()),
        inputs=tuple(variable.name for variable in model.inputs),
        outputs=model.outputs,
        single_winner=model.single_winner,
        link=model.link,
        default=tuple(None if isnan(value) else value for value in model.default),
        rules=[_stored_rule(rule, model) for rule in model.rules],
        outcome=model.outcome,
        baseline=model.baseline,
        intervals=model.intervals and _stored_intervals(model.intervals),
    )


def _stored_intervals(intervals: Intervals) -> _Intervals:
    return _Intervals(**vars(intervals) | {"spread": intervals.spread and _stored(intervals.spread)})


def _has_measurements(stored: _Model) -> bool:
    """Whether the file has a score or any rule's coverage, which an edit of the model would make untrue."""
    return stored.score is not None or any(rule.covers for rule in stored.rules)


def _stored_rule(rule: Rule, model: Model) -> _Rule:
    conditions = [
        _Condition(
            variable=each.variable.name,
            any_of=[each.variable.member_names[member] for member in each.members],
            missing=each.missing,
            negated=each.negated,
            hedges=each.hedges,
        )
        for each in rule.conditions
    ]
    variables = {output.name: output.variable for output in model.outputs}
    conclusions = [
        _Conclusion(
            target=each.target,
            word=each.term.name if is_shared else "",
            term=None if is_shared else each.term,
            hedges=each.hedges,
        )
        for each in rule.conclusions
        for is_shared in [variables[each.target].has(each.term)]
    ]
    plain = {name: getattr(rule, name) for name in _PLAIN_FIELDS}
    return _Rule(conditions=conditions, conclusions=conclusions, **plain)


def from_json(text: str | bytes, source: str) -> Model:
    """The model in `text`. `source` names the file in messages."""
    try:
        header = _Header.model_validate_json(text)
        if header.format != FORMAT:
            raise InputError(f"its format is {header.format!r}.")
        if not 1 <= header.version <= VERSION:
            raise InputError(
                f"it has format version {header.version}, and this release reads 1 to {VERSION}."
            )
        stored = _Model.model_validate_json(text)
        if header.version > 1 and _has_measurements(stored) and stored.checksum != stored.expected_checksum():
            log.warning("%s has been edited, so its scores and its rules' coverage no longer hold.", source)
            stored.evidence = ()
            return _model(stored).without_evidence()
        return _model(stored)
    except ValidationError as error:
        raise InputError(f"{source} is damaged or is not a model file: {problems(error)[0]}") from None
    except InputError as error:
        raise InputError(f"{source} cannot be read as a model: {error}") from None


def _model(stored: _Model) -> Model:
    # In version 1, the terms of every learned variable were a partition.
    for variable in () if stored.outputs or stored.inputs or stored.version > 1 else stored.variables:
        is_plain = all(
            term.shape in ("falling", "triangle", "rising") and not term.lower for term in variable.terms
        )
        if variable.terms and is_plain and not variable.is_partition:
            raise InputError(f"the terms of {variable.name!r} do not fade out where their neighbours peak.")
    variables = {each.name: each for each in (*stored.variables, *(each.variable for each in stored.outputs))}
    subject = stored.outcome.subject(stored.target)
    return Model(
        stored.target,
        stored.classes,
        tuple(nan if value is None else value for value in stored.default),
        tuple(_rule(rule, subject, stored, variables) for rule in stored.rules),
        stored.columns,
        stored.score,
        stored.outputs,
        tuple(_variable(name, variables) for name in stored.inputs),
        stored.single_winner,
        stored.link,
        stored.outcome,
        stored.baseline,
        _intervals(stored.intervals) if stored.intervals else None,
        positive=stored.positive,
        signed=stored.signed,
        evidence=stored.evidence,
        threshold=stored.threshold,
        summary=stored.summary,
    )


def _intervals(stored: _Intervals) -> Intervals:
    spread = _model(stored.spread) if stored.spread else None
    return Intervals(**stored.model_dump(exclude={"spread"}), spread=spread)


def _variable(name: str, variables: dict[str, Variable]) -> Variable:
    if name not in variables:
        raise unknown("variable", name, variables)
    return variables[name]


def _rule(stored: _Rule, target: str, model: _Model, variables: dict[str, Variable]) -> Rule:
    conditions, conclusions = [], []
    for each in stored.conditions:
        variable = _variable(each.variable, variables)
        members = tuple(map(variable.member, dict.fromkeys(each.any_of)))
        conditions.append(Condition(variable, members, each.missing, each.negated, each.hedges))
    for said in stored.conclusions:
        variable = _variable(said.target, variables)
        term = said.term or variable.term(said.word)
        conclusions.append(Conclusion(said.target, term, said.hedges))
    return Rule(
        tuple(conditions),
        conclusions[0].target if conclusions else target,
        conclusions=tuple(conclusions),
        link=model.link,
        signed=model.signed,
        **{name: getattr(stored, name) for name in _PLAIN_FIELDS},
    )
