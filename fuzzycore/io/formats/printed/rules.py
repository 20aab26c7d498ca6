"""Read the rules of a printed model. The brackets after their conditions define their terms."""

import re
from dataclasses import replace
from math import log
from typing import NamedTuple

from fuzzycore.data.wording import trapezoid
from fuzzycore.errors import InputError, unknown
from fuzzycore.io.formats.printed.degrees import read_degrees
from fuzzycore.io.formats.printed.header import About, Header
from fuzzycore.io.formats.sentences import Names, Sentence, Vocabulary
from fuzzycore.io.formats.shapes import parse_term
from fuzzycore.io.formats.syntax import at_line, expected, number
from fuzzycore.model.checks import check_rule
from fuzzycore.model.output import Conclusion
from fuzzycore.model.rule import NO, YES, Label, Rule
from fuzzycore.model.term import Term
from fuzzycore.model.variable import Variable

RULE = re.compile(r"(?:(\d{1,9})\.\s*)?(?=if\s)", re.I)
_REMARKS = re.compile(r"\s\[(covers \d|95% interval |an adjustment for ).*")
_BEFORE_A_NAME = r"(?:(?<=if )|(?<=and )|(?<=or )|(?<=not )|(?<=then )|(?<=\())"
# The words of a condition, and then its degrees in brackets.
_PHRASE = (
    r"((?:(?! is | and | then ).){1,200}?) \(((?:[-+\d.(]|[a-z ]+: |[a-z]\w*\().*?)\)"
    r"(\)*)(?= (?:and|or|then|with) |$)"
)
_AMOUNT = r"([-+]? ?[\d.]+(?:e[-+]?\d+)?)"


class _Line(NamedTuple):
    at: int
    number: int | None
    text: str  # without the brackets
    declared: list[str]  # the brackets after terms that the header declares


def label_named(text: str, about: About) -> Label:
    labels = {" ".join(str(label).split()): label for label in about.classes}
    if (name := " ".join(text.split())) not in labels:
        raise unknown("class", text, labels)
    return labels[name]


class RuleReader:
    def __init__(self, header: Header, about: About) -> None:
        self.about, self.outputs = about, header.outputs
        # A column that the model did not use can be tested as a number.
        read = {each.column for each in header.variables.values()}
        self.variables = {
            name: Variable(name, name, fills_gaps=False) for name in about.columns if name not in read
        }
        self.variables |= header.variables | {name: each.variable for name, each in header.outputs.items()}
        self._declared = {name for name, each in self.variables.items() if each.terms} | self.outputs.keys()
        self._terms: dict[str, dict[str, Term]] = {name: {} for name in self.variables}
        numbers = [name for name, each in self.variables.items() if not each.is_category]
        self._numbers = {name.lower(): name for name in numbers} | {name: name for name in numbers}

    def rules(self, lines: list[tuple[int, str]]) -> tuple[Rule, ...]:
        """All terms are collected first, so that a rule may use one that a later rule spells out."""
        plain, rules = [], []
        for at, line in lines:
            with at_line(at):
                plain.append(self._without_brackets(at, line))
        for name, terms in self._terms.items():
            if terms:
                self.variables[name] = replace(self.variables[name], terms=tuple(terms.values()))
        vocabulary = Vocabulary(self.variables.values())
        for each in plain:
            with at_line(each.at):
                rules.append(self._rule(each, vocabulary))
        return tuple(rules)

    def _without_brackets(self, at: int, line: str) -> _Line:
        start, declared = RULE.match(line), list[str]()
        assert start
        text = _REMARKS.sub("", line[start.end() :])
        lowered = text.lower()
        names = sorted(
            {name for name in self._numbers.values() if name.lower() in lowered}, key=len, reverse=True
        )
        subject = f"{_BEFORE_A_NAME}({'|'.join(map(re.escape, names)) or '(?!)'}) is "

        def defined(found: re.Match[str]) -> str:
            # The pattern takes closing brackets up to the next word, and some may belong to the antecedent.
            degrees = found[3] + ")" * (found[3].count("(") - found[3].count(")"))
            rest = found[4][len(degrees) - len(found[3]) :]
            if (name := self._number_named(found[1])) in self._declared:
                declared.append(degrees)
                return f"{found[1]} is {found[2]}{rest}"
            return f"{found[1]} is {self._term(name, found[2], degrees)}{rest}"

        # A classifier's amount stands in brackets too, so its conclusion is left alone.
        premise, *rest = (text, "", "") if self.outputs else _at_then(text)
        premise = re.sub(subject + _PHRASE, defined, premise, flags=re.I)
        for name, word in re.findall(subject + r"(?:not )?(yes|no)\b", premise, re.I):
            if (name := self._number_named(name)) not in self._declared:
                self._terms[name].setdefault(word.lower(), YES if word.lower() == "yes" else NO)
        return _Line(at, int(start[1]) if start[1] else None, premise + "".join(rest), declared)

    def _number_named(self, text: str) -> str:
        if (name := self._numbers.get(text) or self._numbers.get(text.lower())) is None:
            raise unknown("variable", text, self.variables)
        return name

    def _term(self, name: str, phrase: str, degrees: str) -> str:
        """Record a term, and return the words that name it. Other degrees under the same words make another term."""
        corners, is_negated = read_degrees(degrees, self.variables[name])
        word = phrase.removesuffix(" or missing")
        missing, word = (
            phrase[len(word) :],
            (word.removeprefix("not ") if is_negated else word).replace('"', "'"),
        )
        while self._terms[name].setdefault(word, term := trapezoid(word, corners)) != term:
            word += "'"
        return f'{"not " * is_negated}"{word}"{missing}'

    def _rule(self, line: _Line, vocabulary: Vocabulary) -> Rule:
        about, logic = self.about, self.about.other_logic.get(line.number or 0, self.about.logic)
        sentence = Sentence(line.text, vocabulary)
        conditions, premise = sentence.premise()
        if self.outputs:
            said = sentence.conclusions(Names(self.outputs), vocabulary.members)
            conclusions = [
                Conclusion(name, self._concluded(name, word), hedges) for name, hedges, word in said
            ]
            rule = Rule.concluding(
                conditions, *conclusions, weight=sentence.weight(), premise=premise, logic=logic
            )
        else:
            subject, conclusion = about.outcome.subject(about.target), _at_then(line.text)[2].strip()
            label, weight = (self._vote if about.classes else self._amount)(subject.strip(), conclusion)
            rule = Rule(conditions, subject, label, weight, 0, (), premise, logic, about.link, about.signed)
        check_rule(rule, self.outputs, is_signed=not (self.outputs or about.single_winner))
        for degrees in line.declared:
            if f"({degrees})" not in str(rule):
                raise InputError(
                    f"'{degrees}' is not what the header says about this term. "
                    "Change the term in the header, and take the brackets out of the rule."
                )
        return rule

    def _concluded(self, name: str, word: str) -> Term:
        variable = self.variables[name]
        if word in variable.positions or self.outputs[name].is_sampled:
            return variable.term(word)
        return parse_term("", word, frozenset(self.variables))

    def _amount(self, subject: str, text: str) -> tuple[Label | None, float]:
        """The weight in a regressor's conclusion."""
        if self.about.link != "log":
            if not (found := re.fullmatch(rf"{re.escape(subject)} (?=[-+]){_AMOUNT}", text, re.I)):
                raise expected(f"'{subject}' and an amount such as +2.5 after THEN", text)
            return None, _number(found[1])
        found = re.fullmatch(rf"{re.escape(subject)} ?[\N{{MULTIPLICATION SIGN}}x*] ?{_AMOUNT}", text, re.I)
        if not (found and _number(found[1]) > 0):
            raise expected(f"'{subject} x' and a factor above 0 after THEN", text)
        return None, log(_number(found[1]))

    def _vote(self, subject: str, text: str) -> tuple[Label | None, float]:
        """The class and the weight in a classifier's conclusion."""
        about = self.about
        likelier = "(more|less) likely " if about.signed else "()"
        if not (found := re.fullmatch(rf"{re.escape(subject)} is {likelier}(.+) \({_AMOUNT}\)", text, re.I)):
            raise expected(f"'{subject} is {'more likely ' * about.signed}CLASS (+AMOUNT)' after THEN", text)
        label, weight = label_named(found[2], about), _number(found[3])
        if found[1] and weight and (weight < 0) != (found[1].lower() == "less"):
            raise InputError(f"The words '{found[1]} likely' disagree with the sign of {found[3]}.")
        if about.signed and about.positive not in (None, label):
            return about.positive, -weight
        return label, weight


def _at_then(text: str) -> tuple[str, str, str]:
    """The antecedent, the word THEN, and the conclusion."""
    found = re.search(r"\sTHEN\s", text) or re.search(r"\sthen\s", text, re.I)
    return (text[: found.start()], found[0], text[found.end() :]) if found else (text, "", "")


def _number(text: str) -> float:
    return number(text.replace(" ", ""))
