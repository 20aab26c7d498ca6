"""The options of tuning an existing model."""

from typing import Annotated, Literal

from pydantic import Field

from fuzzycore.tasks.options import AnyCase, Column, ModelFile, NameList, TableOptions

Tuning = Literal["lateral", "free"]


class TuningOptions(TableOptions):
    model: ModelFile = Field(None, description="The file of the model to tune.")
    target: Column = Field(
        None, description="The column to predict. Unset, the one with the name of the model's output."
    )
    tuning: Annotated[Tuning, AnyCase] = Field(
        "lateral", description="Shift whole membership functions (lateral), or move each parameter (free)."
    )
    freeze: NameList = Field(
        (),
        description="What to leave alone: terms, conclusions, rules, a variable, 'VARIABLE is TERM' or 'rule 3'.",
    )
    new_rules: int = Field(
        0, ge=0, le=200, description="How many rules learned from the table to offer beside the model's own."
    )
    weights: Column = Field(None, description="A column of sample weights.")
