"""What a user can ask of a classifier or a regressor."""

from collections.abc import Collection
from os import PathLike
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator

from fuzzycore.decision.preferences import MAX_OBJECTIVES, Preferences
from fuzzycore.errors import unknown
from fuzzycore.model.rule import Label
from fuzzycore.training.losses import LOSSES

Scoring = Literal["accuracy", "balanced_accuracy", "g_mean", "f1", "auc", "log_loss", "rmse"]
_NAMING_COLUMNS = (
    "target",
    "weights",
    "groups",
    "ordered_by",
    "exclude",
    "require",
    "monotone",
    "terms",
    "column_costs",
)
Amount = Annotated[float, Field(ge=0)]


def _stored(model: Any) -> Any:
    """The job holds the model itself, so that a resumed or submitted run needs no file."""
    from fuzzycore.io.formats.files import load
    from fuzzycore.model.model import Model
    from fuzzycore.model.storage import to_json

    if isinstance(model, str | PathLike) and not str(model).startswith("{"):
        model = load(model)
    return to_json(model) if isinstance(model, Model) else model


StoredModel = Annotated[str, BeforeValidator(_stored)]


class Settings(Preferences):
    target: str | None = Field(None, description="The column to predict.")
    task: Literal["classification", "regression"] | None = Field(
        None, description="Unset, the target decides."
    )
    kind: str | None = Field(
        None, description="singleton, mamdani, tsk, winner, scatter or type2. Unset, additive or vote."
    )
    loss: str | None = Field(None, description=f"For a number: {' or '.join(LOSSES)}. Unset, the first.")
    method: str | None = Field(
        None, description="A named method, such as anfis, in place of the default search."
    )
    method_options: dict[str, float] = Field({}, description="That method's own options, such as labels.")
    start_from: StoredModel | None = Field(None, description="A model's file, whose rules seed the islands.")
    seed: int = Field(0, ge=0, lt=2**63, description="The same seed and epochs give the same front.")

    objectives: tuple[str, ...] | None = Field(
        None,
        min_length=1,
        max_length=MAX_OBJECTIVES,
        description="What to trade. Unset, error and conditions.",
    )
    column_costs: dict[str, Amount] = Field(
        {}, description="For the objective `cost`. Unnamed columns are free."
    )
    prior_rules: tuple[str, ...] = Field((), description="Rules in words that no model may contradict.")
    max_conditions: int = Field(160, ge=1, le=500, description="The most conditions in any model.")
    max_rules: int | None = Field(None, ge=1, description="The most rules in any model.")
    longest_rule: int = Field(3, ge=1, le=8, description="The most conditions in one rule.")

    weights: str | None = Field(None, description="A column of row weights.")
    class_weight: Literal["balanced"] | dict[Label, Amount] | None = Field(
        None, description='"balanced", or a weight for each class.'
    )
    scoring: Scoring | None = Field(None, description="The measure to pick by and to report.")
    costs: dict[Label, dict[Label, Amount]] | None = Field(
        None,
        description="For each true class, the cost of predicting each other class. Unnamed errors cost 1.",
    )

    monotone: dict[str, Literal["increasing", "decreasing"]] = Field(
        {}, description="Columns with which the prediction may only rise, or only fall."
    )
    require: tuple[str, ...] = Field((), description="Columns that every model with rules must use.")
    exclude: tuple[str, ...] = Field((), description="Columns that no model may use.")
    terms: dict[str, Annotated[tuple[str, ...], Field(min_length=2, max_length=7)]] = Field(
        {}, description="A column's own names for its terms, from low to high."
    )

    folds: int | None = Field(
        None,
        ge=1,
        le=20,
        description="Folds of validation; 1 holds rows out. Unset, the table's size decides.",
    )
    groups: str | None = Field(None, description="A column whose equal values validation keeps together.")
    ordered_by: str | None = Field(None, description="A column of times. Validation uses the latest rows.")
    lags: int = Field(0, ge=0, le=200, description="Add this many earlier values of the target as columns.")

    @field_validator("loss")
    @classmethod
    def _known_loss(cls, name: str | None) -> str | None:
        if name is not None and name.lower() not in LOSSES:
            raise unknown("loss", name, LOSSES)
        return name and name.lower()

    def matched_to(self, columns: Collection[str]) -> Self:
        """The settings with each column's name as the table spells it, whatever its letter case and spaces."""
        from fuzzycore.data.columns.names import own_name

        update: dict[str, Any] = {}
        for option in _NAMING_COLUMNS:
            if isinstance(given := getattr(self, option), dict):
                update[option] = {own_name(name, columns): value for name, value in given.items()}
            elif isinstance(given, tuple):
                update[option] = tuple(own_name(name, columns) for name in given)
            elif given is not None:
                update[option] = own_name(given, columns)
        return self.model_copy(
            update={option: value for option, value in update.items() if value != getattr(self, option)}
        )
