"""What a user can ask of association rules and subgroups, and which options each of them takes."""

from typing import Annotated, Literal

from pydantic import Field

from fuzzycore.errors import InputError
from fuzzycore.tasks.settings import Settings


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


_OWN = MiningSettings.model_fields.keys() - Settings.model_fields.keys()
_SHARED = {
    *("task", "seed", "limits", "reference", "priorities", "longest_rule", "max_rules", "exclude", "terms"),
    *("antecedents", "consequents", "granularity", "significance"),
}
_TAKEN = {
    "associations": _SHARED | {"partitions", "baskets", "basket", "item", "quantity"},
    "subgroups": _SHARED | {"target", "target_kind"},
}


def refuse_foreign_options(settings: MiningSettings) -> None:
    """A mining task takes only its own options, and no other task takes those."""
    task, fields = str(settings.task), type(settings).model_fields
    foreign = (
        {*MiningSettings.model_fields, "problem", "arguments"} - _TAKEN[task] if task in _TAKEN else _OWN
    )
    given = [name for name in fields if name in foreign and getattr(settings, name) != fields[name].default]
    if given and task in _TAKEN:
        raise InputError(f"The task {task!r} does not take {', '.join(given)}.")
    if given:
        raise InputError(f"Only the tasks 'associations' and 'subgroups' take {', '.join(given)}.")
