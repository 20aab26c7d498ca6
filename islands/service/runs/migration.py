"""Reading a checkpoint of format version 1. Migration between islands is in `islands.archipelago.migration`."""

from dataclasses import replace
from typing import Any

import moocore
import numpy as np

from fuzzycore.tasks.task import Members, Stage, Task
from islands.archipelago.archive import Archive
from islands.archipelago.messages import pack, unpack
from islands.archipelago.migration import Migration
from islands.archipelago.plan import Plan
from islands.archipelago.state import IslandStatistics, SearchState

# By the field of version 1 that holds a record, the present names of that record's fields.
_RENAMED = {
    "checkpoint": {"ledger": "statistics"},
    "state": {
        "tallies": "island_statistics",
        "outlooks": "decisions",
        "mail": "migrations",
        "fronts": "recent_fronts",
        "frame": "hypervolume_box",
        "dropped": "dropped_objectives",
    },
    "outlooks": {
        "active": "active_objectives",
        "frame": "ideal_and_nadir",
        "preferred": "preferred_direction",
    },
    "mail": {"to_beat": "archive_objectives"},
}
# The fields that version 1 lacks, with the plain values that they start from.
_ADDED: dict[str, dict[str, Any]] = {
    "state": {"resamples": [], "first_resampling_epoch": 0, "uncut": None, "known_values": []}
}


def with_current_names(stored: Any, holder: str = "checkpoint") -> Any:
    """The plain values of a version 1 checkpoint, with each field under the name that it has today."""
    if (names := _RENAMED.get(holder)) is None:
        return stored
    if isinstance(stored, list):
        return [with_current_names(record, holder) for record in stored]
    renamed = {names.get(name, name): with_current_names(value, name) for name, value in stored.items()}
    return _ADDED.get(holder, {}) | renamed


def from_version_1(state: SearchState, task: Task, plan: Plan) -> SearchState:
    """The state with every member encoded and scored as it is today. A task that cannot do that gives new members."""
    sample, rng = min(state.history[-1].sample, task.samples - 1), np.random.default_rng(0)

    def rescored(genomes: np.ndarray | None, search: int) -> Members:
        stage = Stage(search, sample)
        migrated = None if genomes is None else task.migrated(genomes, stage)
        members = (
            task.start(plan.population_size, stage, rng) if migrated is None else task.score(migrated, stage)
        )
        return members.take(np.isfinite(members.objectives).all(axis=1))

    populations: list[bytes | None] = [
        pack(rescored(unpack(packed)[0].genomes, island.search), Stage(island.search, sample))
        if packed
        else None
        for packed, island in zip(state.populations, plan.islands[: plan.first_resampling], strict=False)
    ]
    # Version 1 had no islands that search resamples, and may have validated with more or fewer.
    added = range(len(populations), len(plan.islands))
    archives = []
    for search in range(task.searches):
        members = rescored(
            state.archives[search].members.genomes if search < len(state.archives) else None, search
        )
        members = members.take(moocore.is_nondominated(members.objectives))
        first = next(number for number, island in enumerate(plan.islands) if island.search == search)
        archives.append(Archive(members, np.full(members.size, first)))
    nobody = pack(archives[0].members.take(slice(0)), Stage(0, sample))
    migrations = [Migration([nobody] * len(each.migrants), None) for each in state.migrations]
    return replace(
        state,
        populations=populations + [None for _ in added],
        island_statistics=state.island_statistics[: len(populations)] + [IslandStatistics() for _ in added],
        archives=archives,
        migrations=migrations,
        recent_fronts=[],
        first_resampling_epoch=len(state.history),
    )
