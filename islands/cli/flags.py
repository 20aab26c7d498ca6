"""Flags made from the fields of the options classes, so that an option is declared once, with its help.

A command's parameter that is annotated with `Flags` expands to a flag for each field, and receives a dict of the
options that were given. A `NamedTuple` parameter expands to its own fields. Only the command that runs is expanded,
since the options classes take a while to import.
"""

from collections.abc import Callable, Mapping
from inspect import Parameter, Signature, signature
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, get_args

import typer

from fuzzycore.errors import InputError
from fuzzycore.naming import resolve
from fuzzycore.tasks.option_marks import Holds
from islands.service.option_help import flattened, plain_default, value_forms

if TYPE_CHECKING:
    from pydantic.fields import FieldInfo

# These need a job file. `lag` has no flag because it is too easily typed in place of --lags.
_WITHOUT_FLAG = {
    *("lag", "scenarios"),
    *("controller.ranges", "controller.incremental", "controller.filter"),
}
# A flag that gives one item of a list or mapping has the singular name.
_NAMES = {
    "algorithms": "--algorithm",
    "antecedents": "--if",
    "column_costs": "--column-cost",
    "consequents": "--then",
    "controller.inputs": "--input",
    "costs": "--cost --costs",
    "limits": "--limit",
    "method_options": "--method-option",
    "objectives": "--objective --objectives",
    "prior_rules": "--prior-rule",
    "priorities": "--priority",
}
_VALUES = {
    **dict.fromkeys(("limits", "reference", "priorities"), "OBJECTIVE=NUMBER"),
    "address": "HOST:PORT",
    "class_weight": "balanced|costs|CLASS=WEIGHT",
    "column_costs": "COLUMN=COST",
    "costs": "TRUE[:PREDICTED]=COST",
    **dict.fromkeys(("gaps", "read.gaps"), "[COLUMN=]CODE,CODE..."),
    "monotone": "COLUMN=increasing|decreasing",
    "terms": "COLUMN=WORD,WORD...",
    "positive": "CLASS",
    "start_from": "MODEL",
    "test_fold_file": "FILE",
    "time": "TIME",
    "tune": "MODEL",
}
_WORDS = {int: "INTEGER", float: "NUMBER", dict: "NAME=VALUE"}
# These flags also take a comma-separated list. A column's name or a rule could hold a comma itself.
_WITH_COMMAS = {"algorithms", "objectives", "controller.inputs"}


class Flag(NamedTuple):
    """The flag for one option. `key` is the option's place in a job file, such as `read.sheet`."""

    key: str
    field: "FieldInfo"
    meaning: str | None = None

    @property
    def names(self) -> list[str]:
        return _NAMES.get(self.key, f"--{self.key.rpartition('.')[2].replace('_', '-')}").split()

    def parameter(self) -> Parameter:
        forms, default = list(value_forms(self.field.annotation)), plain_default(self.field)
        shown = f" [default: {default}]" if default else ""
        help = f"{self.meaning or self.field.description}{shown}"
        if forms == [bool]:
            name = self.names[0] + (f"/--no-{self.names[0][2:]}" if default is None else "")
            kind: Any = Annotated[bool | None, typer.Option(name, help=help)]
        else:
            words = "|".join(form if isinstance(form, str) else _WORDS.get(form, "TEXT") for form in forms)
            words = "COLUMN" if Holds.COLUMN_NAMES in self.field.metadata else words
            option = typer.Option(*self.names, help=help, metavar=_VALUES.get(self.key, words))
            kind = Annotated[(list[str] if {tuple, dict} & set(forms) else str) | None, option]
        return Parameter(self.key.replace(".", "__"), Parameter.KEYWORD_ONLY, default=None, annotation=kind)

    def value(self, given: Any) -> Any:
        """What was typed, split into a list or a mapping as in a job file. The job checks and converts it."""
        forms = list(value_forms(self.field.annotation))
        if self.key in _WITH_COMMAS:
            return [name for names in given for name in _split(names)]
        if self.key.endswith("gaps"):
            return _missing_codes(given)
        if dict not in forms:
            return given
        if len(given) == 1 and given[0].lower() in forms:
            return given[0]
        for item in given:
            if "=" not in item:
                raise InputError(
                    f"{self.names[0]} takes {_VALUES.get(self.key, 'NAME=VALUE')}, not {item!r}."
                )
        pairs = (item.rsplit("=", 1) for item in given)
        return {name: _split(value) if self.key == "terms" else value for name, value in pairs}


class Flags(NamedTuple):
    """These fields of a pydantic model, or all of them. The model is named, so as to be imported late."""

    keys: tuple[str, ...] = ()
    model: str = "islands.service.job:Job"
    meanings: Mapping[str, str] = {}  # help that takes the place of a field's description
    # With a task, the flags are its options and the search's, less those that its command takes in another way.
    task: str | None = None
    but: tuple[str, ...] = ()
    other_task: str | None = None  # one that the same command may turn out to run

    def each(self) -> list[Flag]:
        fields = flattened(self._fields_by_key())
        return [Flag(key, field, self.meanings.get(key)) for key, field, is_leaf in fields if is_leaf]

    def _fields_by_key(self) -> dict[str, "FieldInfo"]:
        if self.task is None:
            fields = resolve(self.model).model_fields
            return {key: fields[key] for key in self.keys or fields}
        from islands.archipelago.options import SearchOptions
        from islands.service.tasks.catalogue import own_options

        fields = (
            own_options(self.task) | own_options(self.other_task or self.task) | SearchOptions.model_fields
        )
        keys = [key for key in fields if key not in {*self.but, *_WITHOUT_FLAG}]
        return {key: fields[key] for key in sorted(keys, key="read".__eq__)}

    def parameters(self) -> list[Parameter]:
        return [flag.parameter() for flag in self.each() if flag.key not in _WITHOUT_FLAG]

    def take(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """Remove this group's flags from a command's arguments, and return those that were given as options."""
        options: dict[str, Any] = {}
        for flag in self.each():
            if (given := arguments.pop(flag.key.replace(".", "__"), None)) not in (None, []):
                table, _, name = flag.key.rpartition(".")
                (options.setdefault(table, {}) if table else options)[name] = flag.value(given)
        return options


def command_of(function: Callable[..., None]) -> Any:
    """The function as a command, with its groups of flags expanded."""
    parameters, flags, tuples = list[Parameter](), dict[str, Flags](), dict[str, Any]()
    for name, parameter in signature(function).parameters.items():
        kind = parameter.annotation
        if groups := [each for each in get_args(kind) if isinstance(each, Flags)]:
            flags[name] = groups[0]
            parameters += groups[0].parameters()
        elif hasattr(kind, "_fields"):
            tuples[name] = kind
            parameters += signature(kind).parameters.values()
        else:
            parameters.append(parameter)

    def expanded(**arguments: Any) -> None:
        options = {name: group.take(arguments) for name, group in flags.items()}
        options |= {name: kind(*map(arguments.pop, kind._fields)) for name, kind in tuples.items()}
        function(**arguments, **options)

    by_name = [parameter.replace(kind=Parameter.KEYWORD_ONLY) for parameter in parameters]
    expanded.__signature__ = Signature(by_name)  # type: ignore[attr-defined]
    alone = typer.Typer(add_completion=False, rich_markup_mode=None)
    alone.command(function.__name__, help=function.__doc__)(expanded)
    return typer.main.get_command(alone)


def _split(names: str) -> list[str]:
    return [name.strip() for name in names.split(",")]


def _missing_codes(given: list[str]) -> list[str] | dict[str, list[str]]:
    """The codes for missing values: a list, or a mapping by column in which the key "" means all columns."""
    codes: dict[str, list[str]] = {}
    for column, _, listed in (item.rpartition("=") for item in given):
        codes.setdefault(column, []).extend(_split(listed))
    return codes[""] if codes.keys() == {""} else codes
