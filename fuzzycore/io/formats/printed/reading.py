"""Read a printed model, which an expert may have edited."""

import re
from dataclasses import replace
from math import log, nan

from fuzzycore.errors import InputError, unknown
from fuzzycore.io.formats.printed.degrees import read_value
from fuzzycore.io.formats.printed.header import SHARED_FIELDS, About, Header
from fuzzycore.io.formats.printed.rules import RULE, RuleReader, label_named
from fuzzycore.io.formats.syntax import at_line, expected, number, numbered_lines
from fuzzycore.io.formats.system import MOST_RULES
from fuzzycore.model.model import Model
from fuzzycore.model.outcome import Baseline

_LONGEST_LINE = 100_000
_NUMBER = r"[-+.\de]+"
_START = re.compile(r".* starts at (.+)")
_SCORES = re.compile(r"Scores (?:start at|are at least): (.*)")
_CLASS_SCORE = re.compile(rf"(?:^|, )(.+?) \(({_NUMBER})\)(?=, |$)")
_DEFAULT = re.compile(
    r"(?:Where no rule fires,|By default) (.+) is (?:as in the row before, or else )?"
    rf"({_NUMBER}|missing)(?:, with strength (\S+))?"
)
_THRESHOLD = re.compile(r"Threshold: .* from a probability of (\S+) on\b.*")
_FILL = "a missing value counts as "
_HAZARD = re.compile(rf"({_NUMBER}): (\S+)")
# A rule or a threshold that has been mistyped must not pass for a line that only describes the model.
_MISTYPED = re.compile(r"^\d+[.)]\s|^Threshold\b| is .* THEN (?!acts)")


def read(text: str) -> Model:
    header, rules, others = Header(), list[tuple[int, str]](), list[tuple[int, str]]()
    for at, line in numbered_lines(text):
        if not line.startswith("#") and not header.take(at, line):
            if len(line) > _LONGEST_LINE:
                raise InputError(
                    f"Line {at} has {len(line):,} characters, and the limit is {_LONGEST_LINE:,}."
                )
            (rules if RULE.match(line) else others).append((at, line))
    if (about := header.about) is None:
        raise InputError("The header has no line that starts with 'model'.")
    if len(rules) > MOST_RULES:
        raise InputError(f"A model has at most {MOST_RULES:,} rules.")
    settings = _Settings(header, about)
    for at, line in others:
        with at_line(at):
            settings.take(line)
    if settings.default is None:
        raise InputError("The line that says what the score starts at is missing.")
    reader = RuleReader(header, about)
    read_rules = reader.rules(rules)
    if absent := set(about.inputs) - reader.variables.keys():
        raise unknown("column of the header named", min(absent), reader.variables)
    return Model(
        **{name: getattr(about, name) for name in SHARED_FIELDS},
        default=tuple(settings.default),
        rules=read_rules,
        outputs=tuple(header.outputs.values()),
        inputs=tuple(reader.variables[name] for name in about.inputs),
        threshold=settings.threshold,
        baseline=Baseline(*zip(*settings.hazards, strict=True)) if settings.hazards else None,
    )


class _Settings:
    """The lines besides the rules that change predictions. All others only describe the model."""

    def __init__(self, header: Header, about: About) -> None:
        self.header, self.about = header, about
        self.default = [nan if each is None else each for each in about.defaults] if header.outputs else None
        if self.default is not None and len(self.default) != len(header.outputs):
            raise InputError("The header needs one default for each output.")
        self.threshold: float | None = None
        self.hazards: list[tuple[float, float]] = []

    def take(self, line: str) -> None:
        variables, outputs = self.header.variables, self.header.outputs
        if _FILL in line and (names := [name for name in variables if line.startswith(f"{name.strip()}: ")]):
            variable = variables[max(names, key=len)]
            variables[variable.name] = replace(variable, fill=read_value(line.rpartition(_FILL)[2], variable))
        elif found := _THRESHOLD.fullmatch(line):
            self.threshold = number(found[1])
        elif self.about.outcome.event and (found := _HAZARD.fullmatch(line)):
            self.hazards.append((number(found[1]), number(found[2])))
        elif (found := _DEFAULT.fullmatch(line)) and found[1] in outputs and self.default:
            self.default[list(outputs).index(found[1])] = nan if found[2] == "missing" else number(found[2])
            if found[3]:
                outputs[found[1]] = replace(outputs[found[1]], default_strength=number(found[3]))
        elif self.default is None and (found := _SCORES.fullmatch(line)):
            self.default = self._class_scores(found[1])
        elif self.default is None and (found := _START.fullmatch(line)):
            self.default = self._starts(number(found[1].removesuffix(".")))
        elif _MISTYPED.search(line):
            raise expected("a rule such as 'IF ... THEN ...', or the threshold as it was printed", line)

    def _class_scores(self, text: str) -> list[float]:
        starts = {
            label_named(label, self.about): number(start) for label, start in _CLASS_SCORE.findall(text)
        }
        if len(starts) != len(self.about.classes):
            raise expected("each class with its starting score in brackets", text)
        return [starts[label] for label in self.about.classes]

    def _starts(self, start: float) -> list[float]:
        if self.about.link == "log" and not start > 0:
            raise InputError(f"Rules that multiply start at a number above 0, not at {start:g}.")
        if self.about.classes:
            return [start if label == self.about.positive else 0.0 for label in self.about.classes]
        return [log(start) if self.about.link == "log" else start]
