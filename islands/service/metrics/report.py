"""What a run tells the board."""

from collections.abc import Sequence
from typing import Any, NamedTuple


class Report(NamedTuple):
    run: str
    state: str
    figures: dict[str, float]  # by the keys of the board's _OF_RUNS
    best: dict[str, float]  # by objective
    islands: Sequence[dict[str, Any]]  # with `algorithm`, `search` and the keys of the board's _OF_ISLANDS
