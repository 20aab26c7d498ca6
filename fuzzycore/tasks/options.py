"""The options that all tasks share, and the types from which each task builds its own options class.

An option is one pydantic field. Its type says how a user may write it, and its description is its help.
"""

import os
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, ConfigDict, Field, field_validator

from fuzzycore.data.options import ReadOptions
from fuzzycore.decision.preferences import MAX_OBJECTIVES, Preferences
from fuzzycore.naming import name_of
from fuzzycore.tasks.option_marks import Holds


def _in_lower_case(given: Any) -> Any:
    return given.lower() if isinstance(given, str) else given


def as_names(given: Any) -> Any:
    """A single name becomes a list of one, and a user's function or class becomes its `module:name`."""
    listed = [given] if isinstance(given, str) or callable(given) else given
    if not isinstance(listed, list | tuple):
        return listed
    return [name_of(each) if callable(each) else each for each in listed]


def _path_as_text(given: Any) -> Any:
    return os.fspath(given) if isinstance(given, os.PathLike) else given


def _model_file(given: Any) -> Any:
    """A run folder stands for the model that the run picked."""
    given = _path_as_text(given)
    is_run = isinstance(given, str) and os.path.isdir(given)  # noqa: PTH112 (Path fails on a model's JSON)
    return str(Path(given, "model.json")) if is_run else given


def _model_as_json(given: Any) -> Any:
    """The option holds the model itself, so that a resumed or submitted run does not need its file."""
    from fuzzycore.io.formats.files import load
    from fuzzycore.model.model import Model
    from fuzzycore.model.storage import to_json

    model = _model_file(given)
    if isinstance(model, str) and not model.startswith("{"):
        model = load(model)
    return to_json(model) if isinstance(model, Model) else model


AnyCase = BeforeValidator(_in_lower_case)
NameList = Annotated[tuple[str, ...], BeforeValidator(as_names)]
Column = Annotated[str | None, Holds.COLUMN_NAMES]
Columns = Annotated[NameList, Holds.COLUMN_NAMES]
FilePath = Annotated[str | None, BeforeValidator(_path_as_text), Holds.PATH]
ModelFile = Annotated[str | None, BeforeValidator(_model_file), Holds.PATH]
StoredModel = Annotated[str | None, BeforeValidator(_model_as_json), Holds.PATH]

# A key that several tasks take has the same type and default in all of them, and its own description in each.
Objectives = Annotated[
    tuple[str, ...] | None, Field(min_length=1, max_length=MAX_OBJECTIVES), BeforeValidator(as_names)
]
MaxRules = Annotated[int | None, Field(ge=1)]
LongestRule = Annotated[int, Field(ge=1, le=8)]
TermNames = Annotated[
    dict[str, Annotated[tuple[str, ...], Field(min_length=2, max_length=7)]], Holds.COLUMN_NAMES
]


class CommonOptions(Preferences):
    """The seed and the preferences, which every task and the search itself read."""

    # A job uses two of the subclasses, so the others' validators are never built.
    model_config = ConfigDict(defer_build=True)

    seed: int = Field(
        0, ge=0, lt=2**63, description="The random seed. The same seed and epochs give the same front."
    )

    @classmethod
    def holding(cls, content: Holds) -> list[str]:
        """The names of the options that are marked as holding column names, or a path."""
        return [name for name, field in cls.model_fields.items() if content in field.metadata]

    def matched_to(self, columns: Collection[str]) -> Self:
        """A copy with each column's name spelled as in `columns`, whatever its letter case and spaces."""
        from fuzzycore.data.columns.names import own_name

        update: dict[str, Any] = {}
        for option in self.holding(Holds.COLUMN_NAMES):
            if isinstance(given := getattr(self, option), dict):
                update[option] = {own_name(name, columns): value for name, value in given.items()}
            elif isinstance(given, tuple):
                update[option] = tuple(own_name(name, columns) for name in given)
            elif given is not None:
                update[option] = own_name(given, columns)
        return self.model_copy(
            update={option: value for option, value in update.items() if value != getattr(self, option)}
        )

    @field_validator(*Preferences.model_fields, mode="before")
    @classmethod
    def _objectives_by_name(cls, given: Any) -> Any:
        """A user's own objective may be given as the function itself."""
        if not isinstance(given, Mapping):
            return given
        return {name_of(key) if callable(key) else key: value for key, value in given.items()}


class TableOptions(CommonOptions):
    """The options of any task that reads a table."""

    table: FilePath = Field(None, description="The file or URL of the table.")
    read: ReadOptions = Field(
        ReadOptions(), description="How to read the table, where the file itself is ambiguous."
    )


class SimulationOptions(CommonOptions):
    """The options of any task that scores candidates with a simulator."""

    evaluations: int | None = Field(
        None, ge=1, description="The most candidates to evaluate in the search. The final tests are apart."
    )
    timeout: float | None = Field(
        None,
        gt=0,
        le=1e6,
        description="The seconds after which an evaluation is stopped, and counts as failed.",
    )
