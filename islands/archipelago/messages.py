"""The messages between the coordinator and the islands. They cross processes and reach the disk as msgpack."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import msgpack
import numpy as np
import zstandard

from fuzzycore.errors import InputError
from fuzzycore.tasks.task import Members, Stage
from islands.algorithms.normalisation import Normalisation
from islands.algorithms.reference_directions import Region

VERSION = 1


class Decisions(NamedTuple):
    """What the coordinator has decided for all islands in one epoch."""

    sample: int  # which of the task's growing samples of rows to score on
    active_objectives: list[int]  # the positions of those that have not been dropped as redundant
    # The archive's, where islands must share one normalisation. If None, each normalises its own population.
    ideal_and_nadir: list[list[float]] | None = None
    preferred_direction: list[float] | None = None  # from the user's preferences, in normalised objectives

    def normalisation(self) -> Normalisation:
        return Normalisation(self.active_objectives, self.ideal_and_nadir)

    def region(self, direction_count: int, index: int = 0, regions: int = 1) -> Region:
        """A region in the space of the active objectives. The arguments are those of `Region`."""
        active = self.active_objectives
        preferred = np.array(self.preferred_direction)[active] if self.preferred_direction else None
        return Region(len(active), direction_count, index, regions, preferred)


class EpochRequest(NamedTuple):
    """Everything that one epoch of one island depends on, besides the task."""

    island: int
    epoch: int
    seed: int
    algorithm: str
    population_size: int
    generations: int
    search: int
    decisions: Decisions
    region: tuple[int, int, int]  # the arguments of `Decisions.region`
    population: bytes | None  # packed, or None in the first epoch
    migrants: list[bytes]  # packed groups of members
    # Packed without genomes. The island does not report a member that one of these equals or dominates.
    archive_objectives: bytes | None
    consensus: Sequence[bytes] = ()  # the packed models of each resample that the island is fitted to
    resample_numbers: Sequence[int] = ()  # what an island that searches resamples is to search


class EpochResult(NamedTuple):
    """What an island reports at the end of an epoch."""

    island: int
    epoch: int
    population: bytes | None  # packed, or None if no candidate has had a score yet
    # The packed non-dominated members that the island did not have before. They are also offered to the archive.
    emigrants: bytes
    emigrant_count: int
    evaluations: int
    failures: int  # evaluations that gave NaN or infinity
    accepted: int  # immigrants that joined the population
    seconds: float
    resamples: Sequence[bytes] = ()  # the packed models of each resample that it searched
    error: str | None = None  # the first from a user's simulator


def encode(fields: Any) -> bytes:
    return msgpack.packb([VERSION, fields])


def decode(packed: bytes) -> Any:
    version, fields = msgpack.unpackb(packed)
    if version != VERSION:
        raise InputError(f"A message has format version {version}, and this release reads {VERSION}.")
    return fields


def pack(members: Members, stage: Stage) -> bytes:
    """Members and the stage that they were scored at, as bytes. Most genes are 0 or repeat, and compress well."""
    genes, scores = (part.astype("<f8", copy=False).tobytes() for part in members)
    shape = (*members.genomes.shape, members.objectives.shape[1])
    return encode([stage, shape, zstandard.compress(genes, level=-1), scores])


def unpack(packed: bytes) -> tuple[Members, Stage]:
    stage, (count, length, objectives), genes, scores = decode(packed)
    genomes = np.frombuffer(zstandard.decompress(genes), "<f8").reshape(count, length)
    members = Members(genomes.copy(), np.frombuffer(scores, "<f8").reshape(count, objectives).copy())
    return members, Stage(*stage)


def unpack_objectives(packed: bytes) -> np.ndarray:
    """The objectives of packed members, which is far quicker than to unpack their genomes too."""
    _, (count, _, objectives), _, scores = decode(packed)
    return np.frombuffer(scores, "<f8").reshape(count, objectives)
