"""What the coordinator and the islands tell each other. It crosses processes and reaches disk as msgpack."""

from typing import Any, NamedTuple

import msgpack
import numpy as np
import zstandard

from fuzzycore.errors import InputError
from fuzzycore.tasks.task import Members, Stage
from islands.algorithms.normalisation import Outlook

VERSION = 1


class Order(NamedTuple):
    """Everything that one epoch of one island depends on, besides the task."""

    island: int
    epoch: int
    seed: int
    algorithm: str
    population: int
    generations: int
    search: int
    outlook: Outlook
    # How many directions there are, which share of them is the island's, and of how many.
    region: tuple[int, int, int]
    state: bytes | None  # the packed population, or None in the first epoch
    migrants: list[bytes]
    to_beat: bytes | None  # the archive's packed scores: a find that they match or dominate is not reported


class Outcome(NamedTuple):
    island: int
    epoch: int
    state: bytes
    found: bytes  # non-dominated members that the island did not have before, migrants included
    sent: int  # how many those are
    evaluations: int
    failures: int
    accepted: int  # migrants that joined the population
    seconds: float


def encode(fields: Any) -> bytes:
    return msgpack.packb([VERSION, fields])


def decode(packed: bytes) -> Any:
    version, fields = msgpack.unpackb(packed)
    if version != VERSION:
        raise InputError(f"A message has format version {version}, and this release reads {VERSION}.")
    return fields


def pack(members: Members, stage: Stage) -> bytes:
    """Members with the stage of their scores. Most genes are 0 or a relative's, so they compress well."""
    genes, scores = (part.astype("<f8", copy=False).tobytes() for part in members)
    shape = (*members.genomes.shape, members.objectives.shape[1])
    return encode([stage, shape, zstandard.compress(genes, level=-1), scores])


def unpack(packed: bytes) -> tuple[Members, Stage]:
    stage, (count, length, objectives), genes, scores = decode(packed)
    genomes = np.frombuffer(zstandard.decompress(genes), "<f8").reshape(count, length)
    members = Members(genomes.copy(), np.frombuffer(scores, "<f8").reshape(count, objectives).copy())
    return members, Stage(*stage)


def scores_of(packed: bytes) -> np.ndarray:
    """The objectives alone, which is far quicker than to unpack the genomes."""
    _, (count, _, objectives), _, scores = decode(packed)
    return np.frombuffer(scores, "<f8").reshape(count, objectives)
