"""Migration: which members leave an island, which islands receive them, and how many of them are accepted.

An island's emigrants are the non-dominated members that it found in an epoch. They arrive `lag` epochs later, and
compete with the population under the receiving island's own survival rule. They never leave their own search.
"""

from typing import NamedTuple

import pygmo

from fuzzycore.tasks.task import Members, Stage, Task
from islands.archipelago.messages import pack


class Migration(NamedTuple):
    """What the islands of search 0 receive from an earlier epoch."""

    # Packed groups of members. On a ring there is one for each island, and otherwise one for all.
    migrants: list[bytes]
    archive_objectives: bytes | None  # see `EpochRequest`


def migration_sources(topology: str, islands: int) -> list[list[int]]:
    """For each island, the positions in `Migration.migrants` of the groups that it receives."""
    if topology == "ring":
        ring = pygmo.topology(pygmo.ring(islands))
        return [ring.get_connections(number)[0].tolist() for number in range(islands)]
    return [[0] if topology == "full" and islands > 1 else [] for _ in range(islands)]


def next_migration(
    topology: str, emigrants: list[bytes], entrants: Members, archive: Members, capacity: int, stage: Stage
) -> Migration:
    """The migration that follows an epoch.

    `emigrants` are each island's, and `entrants` are those of them that entered the `archive`, which holds at most
    `capacity` members. In the full topology the entrants are the best of all emigrants, so only they are sent.
    """
    if topology == "ring":
        return Migration(emigrants, None)
    # A full archive drops members, so a candidate that one of them dominates today may enter it later.
    is_full, without_genomes = archive.size >= capacity, archive._replace(genomes=archive.genomes[:, :0])
    return Migration([pack(entrants, stage)], None if is_full else pack(without_genomes, stage))


def count_accepted(task: Task, before: Members, immigrants: Members, after: Members) -> int:
    """How many immigrants are in the population after selection that were not in it before."""
    had, came, has = (set(task.identify(each.genomes)) for each in (before, immigrants, after))
    return len(came & has - had)
