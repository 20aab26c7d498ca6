"""The state of a search from a checkpoint of format version 1, made fit to go on from."""

from dataclasses import replace

import moocore
import numpy as np

from fuzzycore.tasks.task import Members, Stage, Task
from islands.archipelago.archive import Archive
from islands.archipelago.messages import pack, unpack
from islands.archipelago.plan import Plan
from islands.archipelago.state import Mail, State


def from_version_1(state: State, task: Task, plan: Plan) -> State:
    """Every member is encoded and scored as it is today. Where a task cannot do that, it gives first members."""
    sample, rng = min(state.history[-1].sample, task.samples - 1), np.random.default_rng(0)

    def rescored(genomes: np.ndarray, search: int) -> Members:
        stage = Stage(search, sample)
        migrated = task.migrated(genomes, stage)
        members = task.start(plan.population, stage, rng) if migrated is None else task.score(migrated, stage)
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
    mail = [Mail([nobody] * len(each.migrants), None) for each in state.mail]
    return replace(state, populations=populations, archives=archives, mail=mail, fronts=[])
