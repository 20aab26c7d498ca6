"""Any model as the plain system that other tools know: outputs, single terms and simple names."""

import logging
import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace

from fuzzycore.errors import Inexpressible
from fuzzycore.io.formats.remarks import remark
from fuzzycore.io.formats.shapes import make_term
from fuzzycore.io.formats.syntax import spelling
from fuzzycore.model.formula import BINARY, UNARY
from fuzzycore.model.logic import DUALS, PRODUCT, Clause, Hedge, Logic
from fuzzycore.model.model import Model
from fuzzycore.model.output import Conclusion, Output
from fuzzycore.model.rule import Condition, Label, Rule
from fuzzycore.model.term import CRISP, Term
from fuzzycore.model.variable import Variable

# The keywords of the formats, and FuzzyLite's functions, which it also looks for in rules.
_RESERVED = frozenset((
    "if", "is", "then", "and", "or", "with", "not", "any", "very", "somewhat", "seldom", "extremely",
    "always", "term", "rule", "range", "method", "default", "accu", "act", "real", "nc", "nan", "inf", "var",
    "fuzzify", "defuzzify", "ruleblock", "fabs", "round", "log1p", "acosh", "asinh", "atanh", "fmod",
    "gt", "ge", "eq", "neq", "le", "lt", *UNARY, *BINARY,
))  # fmt: skip
_SCALE = 1e100
_POWERS: dict[Hedge, tuple[Hedge, ...]] = {0.5: ("somewhat",), 2.0: ("very",), 4.0: ("very", "very")}


@dataclass
class Plain:
    """Its rules name variables and terms of `inputs` and `outputs`, and no clause of theirs is negated."""

    name: str
    inputs: list[Variable]
    outputs: list[Output]
    defaults: list[float]
    rules: list[Rule]
    remarks: list[str]

    @property
    def input_names(self) -> list[str]:
        return [variable.name for variable in self.inputs]

    def blocks(self) -> list[tuple[Logic, list[Rule]]]:
        """Runs of rules that share their logic."""
        found: list[tuple[Logic, list[Rule]]] = []
        for rule in self.rules:
            if not found or found[-1][0] != rule.logic:
                found.append((rule.logic, []))
            found[-1][1].append(rule)
        return found

    def sentence(self, rule: Rule) -> str:
        """A rule in lower case, which is the only one that FuzzyLite reads."""
        conditions = [_says(each.variable.name, each.all_hedges, each.terms[0]) for each in rule.conditions]
        conclusions = " and ".join(_says(each.target, each.hedges, each.term) for each in rule.conclusions)
        premise = re.sub(r"\b(AND|OR)\b", lambda word: word[0].lower(), rule.clause.text(conditions))
        premise = re.sub(r"\balways\b", f"{self.inputs[0].name} is any", premise)
        return f"if {premise} then {conclusions}" + f" with {rule.weight!r}" * (rule.weight != 1)

    def lift_tails(self) -> None:
        """FuzzyLite takes a strength below 1e-6 for 0, where a Gaussian's tail can still decide an average.

        So a scatter partition's weights get a large common factor, which leaves the average as it is.
        """
        said = [each for rule in self.rules for each in rule.conclusions]
        if (
            {each.terms[0].shape for rule in self.rules for each in rule.conditions} - {"points"}
            == {"gaussian"}
            and {(each.defuzzifier, each.aggregation) for each in self.outputs}
            == {("weighted average", "sum")}
            and all(each.term.shape in CRISP and not each.hedges for each in said)
            and not any(rule.logic.threshold for rule in self.rules)
        ):
            self.rules = [replace(rule, weight=rule.weight * _SCALE) for rule in self.rules]
            self.remarks.append(remark("scale", "rules", _SCALE))

    def lacks(self, what: str, name: str, value: str | float, note: str) -> None:
        """Record a setting that the format has no place for, and say so."""
        self.remarks.append(remark(what, name, value))
        logging.getLogger(__name__).warning(note)

    def lacks_resolution(self, output: Output) -> None:
        if output.is_sampled:
            note = f"Other tools sample {output.name!r} at their own resolution. Ours is {output.resolution}."
            self.lacks("resolution", output.name, output.resolution, note)

    def defuzzifier(self, output: Output, names: Mapping[str, str]) -> str:
        """The format's name for it. Tools differ on the mean of a maximum that has several parts."""
        defuzzifier: str = output.defuzzifier
        if defuzzifier not in names.values():
            (defuzzifier,) = {"mean of maximum", "middle of first maximum"} - {defuzzifier}
            note = f"Other tools may take the {defuzzifier} of {output.name!r}, not the {output.defuzzifier}."
            self.lacks("defuzzifier", output.name, output.defuzzifier, note)
        return spelling("defuzzifier", defuzzifier, names)

    def comments(self, mark: str, threshold: float = 0.0) -> list[str]:
        """The remarks as lines. `threshold` is the one that we give this format's rules on reading them."""
        found = {rule.logic.threshold for rule in self.rules} or {threshold}
        if len(found) > 1:
            raise Inexpressible("it has one threshold for the strengths of all rules.")
        remarks = self.remarks + [remark("threshold", "rules", each) for each in found - {threshold}]
        return [f"{mark} {each}" for each in remarks]


def _says(name: str, hedges: Iterable[Hedge], term: Term) -> str:
    words = [word for hedge in hedges for word in _POWERS.get(hedge, (hedge,))]
    for word in words:
        if not isinstance(word, str):
            raise Inexpressible(f"it has no hedge for the power {word:g}, as on {name!r}.")
    return " ".join([name, "is", *map(str, words), term.name])


def lowered(model: Model, always: Term | None = None, keywords: Collection[str] = ()) -> Plain:
    """With `always`, a rule that has no conditions tests an input for that term. No name is one of `keywords`."""
    if model.is_type2:
        raise Inexpressible("it has no type-2 terms.")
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
    return _Renaming(inputs, outputs, always, keywords).plain(model, defaults, rules)


def _constant(name: str, value: float) -> Term:
    return Term(name, "constant", (value,))


def _with_defaults(model: Model) -> tuple[list[Output], list[float], list[Rule]]:
    """A default that always takes part becomes a rule."""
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
    """Each score becomes a weighted sum.

    A single winner's rules conclude a term worth 0. One more rule then tests that term, which holds as
    strongly as the strongest of them, and concludes 1.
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


def simple_name(name: str, taken: set[str], keywords: Collection[str] = ()) -> str:
    """A name of ASCII letters, digits and underscores that is not yet `taken`, and now is."""
    letters = unicodedata.normalize("NFKD", re.sub(r"(?<!\w)-(?=\d)", "minus ", name))
    stem = "_".join(re.findall("[A-Za-z0-9_]+", letters.encode("ascii", "ignore").decode())) or "unnamed"
    stem = stem if stem[0].isalpha() else f"n{stem}"
    stem += "_" * (stem.lower() in _RESERVED or stem.lower() in keywords)
    simple, count = stem, 1
    while simple.lower() in taken:
        count += 1
        simple = f"{stem}_{count}"
    taken.add(simple.lower())
    return simple


class _Renaming:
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

    def plain(self, model: Model, defaults: list[float], rules: list[Rule]) -> Plain:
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
        plain = Plain(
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
        plain.remarks += [
            remark("column", each.name, each.column) for each in plain.inputs if each.name != each.column
        ]
        if filled := [self.new[each.name] for each in model.variables if each.fills_gaps]:
            plain.remarks += [remark("gap", each.name, each.fill) for each in filled]
            logging.getLogger(__name__).warning(
                "Other tools do not fill gaps. The file's first lines say which values to put in their place."
            )
        return plain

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
        premise = rule.premise and _positive(rule.premise, False, conditions, rule.logic)
        return replace(rule, conditions=tuple(conditions), conclusions=conclusions, premise=premise)


def _one_term(condition: Condition) -> Term:
    if condition.missing:
        raise Inexpressible(f"it cannot test for a gap, as in {condition.words!r}.")
    terms = condition.terms
    if len(terms) == 1:
        return terms[0]
    words = replace(condition, negated=False, hedges=()).words.removeprefix(f"{condition.variable.name} is ")
    return make_term(words, "trapezoid", condition.corners, terms[0].height)


def _positive(clause: Clause, negated: bool, conditions: list[Condition], logic: Logic) -> Clause:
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
        parts.append(part if isinstance(part, int) else _positive(part, negated, conditions, logic))
    return Clause(("or" if clause.word == "and" else "and") if negated else clause.word, tuple(parts))
