"""What the coordinator and the islands tell each other. It crosses processes and reaches disk as msgpack."""

from typing import Any, NamedTuple

import msgpack
import numpy as np

from fuzzycore.errors import InputError
from fuzzycore.tasks.task import Members, Stage
from islands.algorithms.lens import Outlook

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
    region: tuple[
        int, int, int
    ]  # how many directions there are, which share of them is the island's, and of how many
    state: bytes | None  # the packed population, or None in the first epoch
    migrants: list[bytes]


class Outcome(NamedTuple):
    island: int
    epoch: int
    state: bytes
    found: bytes  # non-dominated members that the island did not have before, migrants included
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
    """Members with the stage of their scores. Most genes are 0, so only the others are written."""
    used = members.genomes != 0
    genes, objectives = members.genomes[used].astype("<f8"), members.objectives.astype("<f8")
    shape = (*used.shape, objectives.shape[1])
    return encode([stage, shape, np.packbits(used).tobytes(), genes.tobytes(), objectives.tobytes()])


def unpack(packed: bytes) -> tuple[Members, Stage]:
    stage, (count, length, objectives), bits, genes, scores = decode(packed)
    genomes = np.zeros(count * length)
    genomes[np.unpackbits(np.frombuffer(bits, np.uint8), count=len(genomes)).view(bool)] = np.frombuffer(
        genes, "<f8"
    )
    members = Members(
        genomes.reshape(count, length), np.frombuffer(scores, "<f8").reshape(count, objectives).copy()
    )
    return members, Stage(*stage)


def scores_of(packed: bytes) -> np.ndarray:
    """The objectives alone, which is far quicker than to unpack the genomes."""
    _, (count, _, objectives), _, _, scores = decode(packed)
    return np.frombuffer(scores, "<f8").reshape(count, objectives)
