"""Convert any model to a `FlatSystem`, which other tools' formats can hold."""

import logging
from collections.abc import Collection
from dataclasses import replace
from math import log

from fuzzycore.errors import Inexpressible
from fuzzycore.io.formats.flat_system import FlatSystem
from fuzzycore.io.formats.identifiers import simple_name
from fuzzycore.io.formats.metadata import metadata_comment
from fuzzycore.io.formats.shapes import make_term
from fuzzycore.model.logic import DUALS, PRODUCT, Clause, Logic
from fuzzycore.model.model import Model
from fuzzycore.model.output import Conclusion, Output
from fuzzycore.model.rule import Condition, Label, Rule
from fuzzycore.model.term import Term
from fuzzycore.model.variable import Variable


def flatten(model: Model, always: Term | None = None, keywords: Collection[str] = ()) -> FlatSystem:
    """The model as a `FlatSystem`. Raises Inexpressible if it has something that no such format can hold.

    With `always`, a rule without conditions tests an input for that term. No name will be one of `keywords`.
    """
    if model.is_type2:
        raise Inexpressible("it has no type-2 terms.")
    model = _with_threshold_in_scores(model)
    outputs, defaults, rules = (_with_defaults if model.outputs else _as_scores)(model)
    for variable in model.variables:
        if variable.reading != "number":
            raise Inexpressible(f"it takes only numbers, and the column {variable.column!r} is not one.")
    by_column = {each.column: each for each in model.inputs + model.variables if each.reading == "number"}
    if len({each.column for each in model.variables}) < len(model.variables):
        raise Inexpressible("it cannot read one column as two variables.")
    inputs = [by_column.get(column) or Variable(column, column, fills_gaps=False) for column in model.columns]
    if not inputs:
        raise Inexpressible("it needs at least one input.")
    return _Renaming(inputs, outputs, always, keywords).flat(model, defaults, rules)


def _with_threshold_in_scores(model: Model) -> Model:
    """These formats give a score for each class, and the highest is the decision. So the threshold moves them."""
    if (threshold := model.threshold) is None:
        return model
    at, default = model.positive_at, list(model.default)
    if not model.single_winner:
        default[at] -= log(threshold / (1 - threshold))
        return replace(model, default=tuple(default), threshold=None)
    factors = {model.positive: 1 - threshold, model.classes[1 - at]: threshold}
    rules = tuple(replace(rule, weight=rule.weight * factors[rule.label]) for rule in model.rules)
    default = [start * factors[label] for label, start in zip(model.classes, default, strict=True)]
    return replace(model, default=tuple(default), rules=rules, threshold=None)


def _constant(name: str, value: float) -> Term:
    return Term(name, "constant", (value,))


def _with_defaults(model: Model) -> tuple[list[Output], list[float], list[Rule]]:
    """The model's outputs, defaults and rules. A default that always takes part becomes a rule."""
    rules = list(model.rules)
    for output, default in zip(model.outputs, model.default, strict=True):
        if output.default_strength:
            said = Conclusion(output.name, output.default_term or _constant("otherwise", default))
            logics = (
                rule.logic for rule in model.rules if any(c.target == output.name for c in rule.conclusions)
            )
            rules.append(
                Rule.concluding((), said, weight=output.default_strength, logic=next(logics, PRODUCT))
            )
    return list(model.outputs), list(model.default), rules


def _as_scores(model: Model) -> tuple[list[Output], list[float], list[Rule]]:
    """Outputs, defaults and rules for a model without outputs. Each of its scores becomes a weighted sum.

    The rules of a single-winner classifier conclude a term that is worth 0. One more rule then tests that
    term, which holds as strongly as the strongest of them, and concludes 1.
    """
    names: dict[Label | None, str] = {label: f"{model.target} {label}" for label in model.classes}
    names = names or {None: model.target}
    strongest, logic = _constant("strongest", 0.0), model.rules[0].logic if model.rules else PRODUCT
    terms = (strongest,) * model.single_winner
    # The space keeps a score apart from any input of the same name.
    scores = {label: Variable(f" {name} ", name, terms=terms) for label, name in names.items()}
    starts = [
        Rule((), "", label, start, logic=logic) for label, start in zip(names, model.default, strict=True)
    ]
    rules = []
    for number, rule in enumerate([*model.rules, *starts], 1):
        name = f"rule {number}" if number <= model.n_rules else "start"
        term, weight = (
            (strongest, rule.weight) if model.single_winner else (_constant(name, rule.weight), 1.0)
        )
        rules.append(replace(rule, conclusions=(Conclusion(scores[rule.label].name, term),), weight=weight))
    for score in scores.values() if model.single_winner else ():
        rules.append(
            Rule.concluding(
                [Condition(score, (0,))], Conclusion(score.name, _constant("one", 1.0)), logic=logic
            )
        )
    outputs = [Output(each, "weighted sum", "maximum" if terms else "sum") for each in scores.values()]
    return outputs, list(model.default), rules


class _Renaming:
    """Gives variables and terms simple names, and gives each run of terms that a condition names a
    term of its own.
    """

    def __init__(
        self, inputs: list[Variable], outputs: list[Output], always: Term | None, keywords: Collection[str]
    ) -> None:
        self.inputs, self.outputs, self.always, self.keywords = inputs, outputs, always, keywords
        self.old = {each.name: each for each in (*inputs, *(output.variable for output in outputs))}
        if len(self.old) < len(inputs) + len(outputs):
            raise Inexpressible("it cannot give an input and an output one name.")
        taken: set[str] = set()
        self.names = {name: simple_name(name, taken, keywords) for name in self.old}
        self.terms = {name: dict.fromkeys(variable.terms, 0) for name, variable in self.old.items()}
        self.new: dict[str, Variable] = {}

    def flat(self, model: Model, defaults: list[float], rules: list[Rule]) -> FlatSystem:
        if self.always:
            first = replace((*model.variables, *self.inputs)[0], terms=(self.always,))
            rules = [
                each if each.conditions else replace(each, conditions=(Condition(first, (0,)),), premise=None)
                for each in rules
            ]
        for rule in rules:
            for condition in rule.conditions:
                self.terms[condition.variable.name].setdefault(_one_term(condition), 0)
            for conclusion in rule.conclusions:
                self.terms[conclusion.target].setdefault(conclusion.term, 0)
        for name, variable in self.old.items():
            self.terms[name], taken = {term: at for at, term in enumerate(self.terms[name])}, set[str]()
            terms = tuple(
                self._term(term, term.name or f"value {at + 1}", taken)
                for term, at in self.terms[name].items()
            )
            self.new[name] = replace(variable, name=self.names[name], terms=terms)
        flat = FlatSystem(
            simple_name(model.target, set(), self.keywords),
            [self.new[each.name] for each in self.inputs],
            [
                replace(each, variable=self.new[each.name], default_strength=0.0, default_term=None)
                for each in self.outputs
            ],
            defaults,
            list(map(self._rule, rules)),
            [],
        )
        flat.metadata += [
            metadata_comment("column", each.name, each.column)
            for each in flat.inputs
            if each.name != each.column
        ]
        if filled := [self.new[each.name] for each in model.variables if each.fills_gaps]:
            flat.metadata += [metadata_comment("gap", each.name, each.fill) for each in filled]
            logging.getLogger(__name__).warning(
                "Other tools do not fill in missing values. The comments at the top of the file say what to "
                "put in their place, as in 'the gap of NAME is VALUE'."
            )
        return flat

    def _term(self, term: Term, name: str, taken: set[str]) -> Term:
        for read in term.reads if term.formula else ():
            if self.names.get(read, read) != read:
                raise Inexpressible(f"its formulas cannot use the name {read!r}.")
        return replace(
            term,
            name=simple_name(name, taken, self.keywords),
            inputs=tuple(self.names[each] for each in term.inputs),
        )

    def _rule(self, rule: Rule) -> Rule:
        conditions = [
            Condition(self.new[name], (self.terms[name][_one_term(each)],), False, each.negated, each.hedges)
            for each in rule.conditions
            for name in [each.variable.name]
        ]
        conclusions = tuple(
            Conclusion(
                self.names[each.target],
                self.new[each.target].terms[self.terms[each.target][each.term]],
                each.hedges,
            )
            for each in rule.conclusions
        )
        premise = rule.premise and _without_negated_clauses(rule.premise, False, conditions, rule.logic)
        return replace(rule, conditions=tuple(conditions), conclusions=conclusions, premise=premise)


def _one_term(condition: Condition) -> Term:
    """The condition's term, or the trapezoid that its run of terms adds up to."""
    if condition.missing:
        raise Inexpressible(f"it cannot test for a missing value, as in {condition.words!r}.")
    terms = condition.terms
    if len(terms) == 1:
        return terms[0]
    words = replace(condition, negated=False, hedges=()).words.removeprefix(f"{condition.variable.name} is ")
    return make_term(words, "trapezoid", condition.corners, terms[0].height)


def _without_negated_clauses(
    clause: Clause, negated: bool, conditions: list[Condition], logic: Logic
) -> Clause:
    """The clause with each NOT moved onto its conditions, by De Morgan's laws."""
    negated ^= clause.negated
    if negated and (DUALS[logic.conjunction] != logic.disjunction or not clause.parts):
        raise Inexpressible(
            f"it has no NOT before a bracket, with the {logic.conjunction} and the {logic.disjunction}."
        )
    parts: list[int | Clause] = []
    for part in clause.parts:
        if isinstance(part, int):
            conditions[part] = replace(conditions[part], negated=conditions[part].negated ^ negated)
        parts.append(
            part if isinstance(part, int) else _without_negated_clauses(part, negated, conditions, logic)
        )
    return Clause(("or" if clause.word == "and" else "and") if negated else clause.word, tuple(parts))
