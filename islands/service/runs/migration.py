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
from islands.archipelago.state import SearchState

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


def with_current_names(stored: Any, holder: str = "checkpoint") -> Any:
    """The plain values of a version 1 checkpoint, with each field under the name that it has today."""
    if (names := _RENAMED.get(holder)) is None:
        return stored
    if isinstance(stored, list):
        return [with_current_names(record, holder) for record in stored]
    return {names.get(name, name): with_current_names(value, name) for name, value in stored.items()}


def from_version_1(state: SearchState, task: Task, plan: Plan) -> SearchState:
    """The state with every member encoded and scored as it is today. A task that cannot do that gives new members."""
    sample, rng = min(state.history[-1].sample, task.samples - 1), np.random.default_rng(0)

    def rescored(genomes: np.ndarray, search: int) -> Members:
        stage = Stage(search, sample)
        migrated = task.migrated(genomes, stage)
        members = (
            task.start(plan.population_size, stage, rng) if migrated is None else task.score(migrated, stage)
        )
        return members.take(np.isfinite(members.objectives).all(axis=1))

    populations: list[bytes | None] = [
        pack(rescored(unpack(packed)[0].genomes, island.search), Stage(island.search, sample))
        if packed
        else None
        for packed, island in zip(state.populations, plan.islands, strict=True)
    ]
    archives = []
    for search, archive in enumerate(state.archives):
        members = rescored(archive.members.genomes, search)
        members = members.take(moocore.is_nondominated(members.objectives))
        first = next(number for number, island in enumerate(plan.islands) if island.search == search)
        archives.append(Archive(members, np.full(members.size, first)))
    nobody = pack(archives[0].members.take(slice(0)), Stage(0, sample))
    migrations = [Migration([nobody] * len(each.migrants), None) for each in state.migrations]
    return replace(state, populations=populations, archives=archives, migrations=migrations, recent_fronts=[])
