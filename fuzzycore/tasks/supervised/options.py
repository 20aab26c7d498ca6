"""The options of classification and regression."""

from typing import Annotated, Literal

from pydantic import Field, field_validator

from fuzzycore.errors import unknown
from fuzzycore.model.rule import Label
from fuzzycore.tasks.option_marks import Holds, OnlyFor
from fuzzycore.tasks.options import (
    AnyCase,
    Column,
    Columns,
    LongestRule,
    MaxRules,
    NameList,
    Objectives,
    StoredModel,
    TableOptions,
    TermNames,
)
from fuzzycore.training.losses import LOSSES

Scoring = Literal["accuracy", "balanced_accuracy", "g_mean", "f1", "auc", "log_loss", "rmse", "mae"]
# In a job of format version 1, a monotone constraint was on the class that sorts last. This `positive` says so.
LAST_CLASS = "(the last class)"
Amount = Annotated[float, Field(ge=0)]


class SupervisedOptions(TableOptions):
    task: Literal["classification", "regression"] | None = Field(
        None, description="Unset, the target's values decide."
    )
    target: Column = Field(None, description="The column to predict.")
    kind: str | None = Field(
        None,
        description="The kind of model: singleton, mamdani, tsk, winner, scatter or type2. "
        "Unset, additive for a number and vote for classes.",
    )
    loss: Annotated[str | None, AnyCase, OnlyFor("regression")] = Field(
        None, description=f"What training minimises: {', '.join(LOSSES)}. Unset, squared error."
    )
    quantile: Annotated[float | None, OnlyFor("regression")] = Field(
        None, gt=0, lt=1, description="The quantile to predict, under quantile loss. Unset, the median."
    )
    exposure: Annotated[Column, OnlyFor("regression")] = Field(
        None,
        description="A column with the time or size that each count was taken over. It implies Poisson loss.",
    )
    event: Annotated[Column, OnlyFor("regression")] = Field(
        None,
        description="A column with 1 where the target is the time of an event, and 0 where it is censored.",
    )
    keep_extremes: Annotated[bool, OnlyFor("regression")] = Field(
        False, description="Accept a target with a value that lies many times further out than all the rest."
    )
    method: str | None = Field(
        None, description="A published method, such as anfis, in place of the default search."
    )
    method_options: dict[str, float] = Field(
        {}, description="The published method's own options, such as labels."
    )
    start_from: StoredModel = Field(
        None, description="A model, or its file, whose rules join the islands' first populations."
    )

    objectives: Objectives = Field(
        None,
        description="The objectives to trade off, by name or as module:name. Unset, error and conditions.",
    )
    column_costs: Annotated[dict[str, Amount], Holds.COLUMN_NAMES] = Field(
        {}, description="What each column costs, for the objective `cost`. Unnamed columns are free."
    )
    prior_rules: NameList = Field((), description="Rules in words that no model may contradict.")
    max_conditions: int = Field(160, ge=1, le=500, description="The most conditions in any model.")
    max_rules: MaxRules = Field(None, description="The most rules in any model.")
    longest_rule: LongestRule = Field(3, description="The most conditions in one rule.")

    weights: Column = Field(None, description="A column of sample weights.")
    positive: Annotated[Label | None, OnlyFor("classification")] = Field(
        None,
        description="Which of two classes the score and `monotone` refer to. "
        "Unset, true, yes, 1 or the upper ordered label, or else the rarer one.",
    )
    class_weight: Annotated[
        Literal["balanced", "costs"] | dict[Label, Amount] | None, AnyCase, OnlyFor("classification")
    ] = Field(
        None, description='"balanced", "costs", or a weight for each class. Probabilities lean with it.'
    )
    threshold: Annotated[float | None, OnlyFor("classification")] = Field(
        None,
        gt=0,
        lt=1,
        description="The least probability at which a row is of the positive class. Unset, any costs choose it.",
    )
    scoring: Annotated[Scoring | None, AnyCase] = Field(
        None, description="The measure to pick and report by. Unset, the pick goes by the loss."
    )
    costs: Annotated[dict[Label, Amount | dict[Label, Amount]] | None, OnlyFor("classification")] = Field(
        None,
        description="For each true class, the cost of an error, or of predicting each other class. Others cost 1.",
    )

    monotone: Annotated[dict[str, Literal["increasing", "decreasing"]], Holds.COLUMN_NAMES] = Field(
        {},
        description="Columns with which the prediction or the positive class may only rise, or only fall.",
    )
    require: Columns = Field((), description="Columns that every model with rules must use.")
    exclude: Columns = Field((), description="Columns that no model may use.")
    terms: TermNames = Field({}, description="Your own names for a column's terms, from low to high.")

    folds: int | None = Field(
        None,
        ge=1,
        le=20,
        description="Folds of cross-validation; 1 means a hold-out. Unset, the table's size decides.",
    )
    groups: Column = Field(
        None,
        description="A column of groups, whose rows validation keeps together. Unset, an id with repeats is one.",
    )
    ordered_by: Column = Field(None, description="A column of times. Validation uses the latest rows.")
    lags: int = Field(0, ge=0, le=200, description="Add this many earlier values of the target as columns.")

    @property
    def settled_task(self) -> str | None:
        """The task, if an option settles it. Each option about the loss makes the target a number."""
        return self.task or (
            "regression" if self.loss or self.quantile or self.exposure or self.event else None
        )

    @field_validator("loss")
    @classmethod
    def _known_loss(cls, name: str | None) -> str | None:
        if name is not None and name not in LOSSES:
            raise unknown("loss", name, LOSSES)
        return name
