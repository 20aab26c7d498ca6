"""A run's state and counts at one moment, as they are sent to Prometheus's collector."""

from collections.abc import Sequence
from typing import Any, NamedTuple


class Snapshot(NamedTuple):
    run: str  # the label of its metrics
    state: str
    values: dict[str, float]  # by the keys of `collector._OF_RUNS`
    best: dict[str, float]  # the least value of each objective
    islands: Sequence[dict[str, Any]]  # with `algorithm`, `search` and the keys of `collector._OF_ISLANDS`
