"""The options of the search: its budget, its islands and where they run. They are the same for every task."""

import re
from collections.abc import Callable
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, WrapValidator, model_validator

from fuzzycore.errors import unknown
from fuzzycore.tasks.options import AnyCase, CommonOptions, as_names
from islands.algorithms.names import ALGORITHMS, AlgorithmObject, as_name

_SECONDS = {"": 1} | {
    spelling: seconds
    for unit, seconds in {"second": 1, "minute": 60, "hour": 3600, "day": 86400}.items()
    for spelling in (unit[0], unit[:3], f"{unit[:3]}s", unit, f"{unit}s")
}


def _in_seconds(time: Any) -> Any:
    if not isinstance(time, str):
        return time
    match = re.fullmatch(r"(\d+\.?\d*|\.\d+)\s*([a-z]*)", time.strip().lower())
    if not match or match[2] not in _SECONDS:
        raise ValueError(f"{time!r} is no length of time. Write it like 90s, 5m or 2h.")
    return float(match[1]) * _SECONDS[match[2]]


def _known_algorithms(given: Any, validated: Callable[[Any], Any]) -> tuple[str, ...] | None:
    listed = given and [as_name(each) for each in (given if isinstance(given, list | tuple) else [given])]
    names = validated(as_names(listed))
    for name in names or ():
        if name.lower() not in ALGORITHMS and ":" not in name:
            raise unknown("algorithm", name, ALGORITHMS)
    # pydantic makes plain text of an AlgorithmObject.
    return names and tuple(
        own if isinstance(own, AlgorithmObject) else name if ":" in name else name.lower()
        for own, name in zip(listed, names, strict=True)
    )


class SearchOptions(CommonOptions):
    epochs: int | None = Field(
        None,
        ge=1,
        description="Run this many epochs; the first only fills the islands. Unset, until progress ends.",
    )
    time: Annotated[float | None, Field(gt=0), BeforeValidator(_in_seconds)] = Field(
        None, description="Search for this long: a number of seconds, or text such as 5m."
    )
    workers: int | None = Field(
        None,
        ge=1,
        description="How many processes search; 1 starts no Ray. Unset, Ray starts if the search is long.",
    )
    address: str | None = Field(None, description="A Ray cluster to join.")

    algorithms: Annotated[tuple[str, ...] | None, Field(min_length=1), WrapValidator(_known_algorithms)] = (
        Field(
            None,
            description=f"The algorithms, given to the islands in turn: {', '.join(ALGORITHMS)} or module:name.",
        )
    )
    islands: int | None = Field(
        None, ge=1, le=1024, description="The number of islands. Unset, one for each algorithm."
    )
    topology: Annotated[Literal["full", "ring", "none"], AnyCase] = Field(
        "full", description="The migration topology: to all islands, to the neighbours on a ring, or none."
    )
    population: int | None = Field(
        None, ge=8, le=2000, description="The population size of each island. Unset, the task decides."
    )
    generations: int | None = Field(
        None, ge=1, description="The generations in an epoch, between migrations. Unset, the task decides."
    )
    front_size: int | None = Field(
        None, ge=8, le=2000, description="The most results that the archive keeps. Unset, the task decides."
    )
    lag: int = Field(
        2, ge=1, le=16, description="How many epochs migrants and the coordinator's decisions take to arrive."
    )

    @model_validator(mode="after")
    def _every_algorithm_has_an_island(self) -> Self:
        if self.algorithms and self.islands and self.islands < len(self.algorithms):
            raise ValueError(f"{len(self.algorithms)} algorithms need as many islands, not {self.islands}.")
        return self
