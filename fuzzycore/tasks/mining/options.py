"""What a user can ask of association rules and subgroups."""

from collections.abc import Collection
from typing import Annotated, Any, Literal, Self

from pydantic import Field

from fuzzycore.tasks.supervised.options import Settings


class MiningSettings(Settings):
    antecedents: tuple[str, ...] = Field((), description="What may stand after IF: NAME or NAME=WORD.")
    consequents: tuple[str, ...] = Field((), description="What may stand after THEN: NAME or NAME=WORD.")
    granularity: int | None = Field(None, ge=2, le=7, description="How many terms a number has.")
    significance: float = Field(
        0.02, gt=0, le=0.5, description="The greatest chance that a run reports any rule that is not real."
    )
    target_kind: Literal["classes", "number"] | None = Field(
        None, description="How subgroups read the target. Unset, its values decide."
    )
    partitions: Literal["quantiles", "learned"] | Annotated[int, Field(ge=0)] = Field(
        "quantiles", description="Where terms come from. A number chooses among the learned partitions."
    )
    baskets: bool = Field(False, description="Each line is a basket of items, such as: milk, eggs:6")
    basket: str | None = Field(None, description="The column that says which basket a row belongs to.")
    item: str | None = Field(None, description="The column that names a row's item.")
    quantity: str | None = Field(None, description="The column with that item's quantity.")

    def matched_to(self, columns: Collection[str]) -> Self:
        from fuzzycore.data.columns.names import own_name

        def respelled(named: str) -> str:
            column, mark, word = named.partition("=")
            return named if named in columns else own_name(column, columns) + mark + word

        update: dict[str, Any] = {
            option: tuple(map(respelled, given)) if isinstance(given, tuple) else own_name(given, columns)
            for option in ("antecedents", "consequents", "basket", "item", "quantity")
            if (given := getattr(self, option))
        }
        return super().matched_to(columns).model_copy(update=update)
