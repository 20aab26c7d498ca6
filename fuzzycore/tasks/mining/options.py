"""The options of association rules and of subgroups."""

from collections.abc import Collection
from typing import Annotated, Literal, Self

from pydantic import Field

from fuzzycore.tasks.options import (
    AnyCase,
    Column,
    Columns,
    LongestRule,
    MaxRules,
    NameList,
    TableOptions,
    TermNames,
)

Granularity = Annotated[int | None, Field(ge=2, le=7)]


class MiningOptions(TableOptions):
    """The options of both mining tasks."""

    antecedents: NameList = Field((), description="What may stand after IF: NAME or NAME=WORD.")
    consequents: NameList = Field((), description="What may stand after THEN: NAME or NAME=WORD.")
    exclude: Columns = Field((), description="Columns that no rule may use.")
    granularity: Granularity = Field(None, description="How many terms a numeric column has.")
    terms: TermNames = Field({}, description="Your own names for a column's terms, from low to high.")
    longest_rule: LongestRule = Field(3, description="The most conditions in one rule.")
    max_rules: MaxRules = Field(None, description="The most rules to report.")
    significance: float = Field(
        0.02, gt=0, le=0.5, description="The greatest chance that a run reports any rule that is not real."
    )

    def matched_to(self, columns: Collection[str]) -> Self:
        """Also respells the NAME of each NAME=WORD in `antecedents` and `consequents`."""
        from fuzzycore.data.columns.names import own_name

        def respelled(named: str) -> str:
            column, mark, word = named.partition("=")
            return named if named in columns else own_name(column, columns) + mark + word

        sides = {side: tuple(map(respelled, getattr(self, side))) for side in ("antecedents", "consequents")}
        return super().matched_to(columns).model_copy(update=sides)


class AssociationOptions(MiningOptions):
    exclude: Columns = Field((), description="Columns or items that no rule may use.")
    granularity: Granularity = Field(
        None, description="How many terms a numeric column has. Unset, 5, or 3 if they are learned."
    )
    partitions: Annotated[Literal["quantiles", "learned"] | Annotated[int, Field(ge=0)], AnyCase] = Field(
        "quantiles",
        description="Whether terms lie at quantiles or are learned. A number chooses among the learned partitions.",
    )
    baskets: bool = Field(
        False, description="The input is baskets of items. In a file, each line is one, such as: milk, eggs:6"
    )
    basket: Column = Field(None, description="The column that says which basket a row belongs to.")
    item: Column = Field(None, description="The column that names a row's item.")
    quantity: Column = Field(None, description="The column with the quantity of a row's item.")

    @property
    def lists_purchases(self) -> bool:
        """Whether each row of the table is one item of a basket."""
        return bool(self.basket or self.item or self.quantity)


class SubgroupOptions(MiningOptions):
    granularity: Granularity = Field(None, description="How many terms a numeric column has. Unset, 7.")
    max_rules: MaxRules = Field(None, description="The most subgroups for each class. Unset, 5.")
    target: Column = Field(None, description="The classes or the number to describe.")
    target_kind: Annotated[Literal["classes", "number"] | None, AnyCase] = Field(
        None, description="Whether the target holds classes or a number. Unset, its values decide."
    )
