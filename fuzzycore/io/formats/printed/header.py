"""The header of a printed model: its format version, what it predicts, and how each column is read.

Each line is a keyword and a JSON object. The header holds all that the printed model does not spell out.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from math import isnan

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from fuzzycore.errors import InputError, problems
from fuzzycore.io.formats.syntax import at_line
from fuzzycore.model.logic import PRODUCT, Logic
from fuzzycore.model.model import Model
from fuzzycore.model.outcome import Outcome
from fuzzycore.model.output import Output
from fuzzycore.model.rule import Label, Link
from fuzzycore.model.term import STRAIGHT
from fuzzycore.model.variable import Variable

VERSION = 2
VERSION_LINE = re.compile(r"^[ \t]*fuzzy-islands rules,? version (\d{1,9})[ \t]*$", re.I | re.M)
# The fields that `About` and `Model` have alike.
SHARED_FIELDS = ("target", "classes", "positive", "signed", "single_winner", "link", "outcome", "columns")
_ENTRY = re.compile(r"(model|column|output) (\{.*)")
_VARIABLE, _OUTPUT = TypeAdapter(Variable), TypeAdapter(Output)


class About(BaseModel):
    """What the line that starts with "model" says."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    target: str
    classes: tuple[Label, ...] = ()
    positive: Label | None = None
    signed: bool = False
    single_winner: bool = False
    link: Link = "identity"
    outcome: Outcome = Outcome()
    logic: Logic = PRODUCT
    other_logic: dict[int, Logic] = {}  # by the number of a rule
    defaults: tuple[float | None, ...] = ()  # of outputs
    inputs: tuple[str, ...] = ()
    columns: tuple[str, ...]


@dataclass
class Header:
    about: About | None = None
    variables: dict[str, Variable] = field(default_factory=dict)
    outputs: dict[str, Output] = field(default_factory=dict)

    def take(self, at: int, line: str) -> bool:
        """Read a line if it belongs to the header, and say whether it did."""
        with at_line(at):
            if (version := VERSION_LINE.match(line)) and int(version[1]) != VERSION:
                raise InputError(
                    f"The text has format version {version[1]}, and this release reads {VERSION}."
                )
            try:
                match (entry := _ENTRY.fullmatch(line)) and entry.groups():
                    case "model", text:
                        self.about = About.model_validate_json(text)
                    case "column", text:
                        variable = _VARIABLE.validate_json(text)
                        self.variables[variable.name] = variable
                    case "output", text:
                        output = _OUTPUT.validate_json(text)
                        self.outputs[output.name] = output
            except ValidationError as error:
                raise InputError(f"The header is damaged: {problems(error)[0]}") from None
        return bool(version or entry)


def header_lines(model: Model) -> Iterator[str]:
    logic = model.rules[0].logic if model.rules else PRODUCT
    about = About(
        **{name: getattr(model, name) for name in SHARED_FIELDS},
        logic=logic,
        other_logic={number: rule.logic for number, rule in enumerate(model.rules, 1) if rule.logic != logic},
        defaults=tuple(None if isnan(each) else each for each in model.default) * bool(model.outputs),
        inputs=tuple(each.name for each in model.inputs),
    )
    yield f"fuzzy-islands rules, version {VERSION}"
    yield f"model {about.model_dump_json(exclude_defaults=True)}"
    for variable in {each.name: each for each in model.variables + model.inputs}.values():
        declared = replace(variable, terms=()) if _is_spelled_out(model, variable) else variable
        yield f"column {_VARIABLE.dump_json(declared, exclude_defaults=True).decode()}"
    for output in model.outputs:
        yield f"output {_OUTPUT.dump_json(output, exclude_defaults=True).decode()}"


def _is_spelled_out(model: Model, variable: Variable) -> bool:
    """Whether the brackets in the rules say all that is needed about the variable's terms."""
    tests = [each for rule in model.rules for each in rule.conditions if each.variable.name == variable.name]
    are_straight = all(
        term.shape in STRAIGHT and term.height == 1 and not term.lower for term in variable.terms
    )
    return are_straight and all(
        not (each.terms and each.all_hedges) or each.shows_negated_degrees for each in tests
    )
