"""The one seam between a problem and the search."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from fuzzycore.decision.front import Front

# No objective comes near this. See `breached`.
BREACH = 1e60


def breached(objectives: np.ndarray, excess: np.ndarray) -> np.ndarray:
    """Objectives under limits. A member that breaks one loses to any that does not, or breaks it by less."""
    breaks = (excess[:, None] != 0) & np.isfinite(objectives)
    return np.where(breaks, BREACH * (1 + np.minimum(excess[:, None], 1e20)), objectives)


class Stage(NamedTuple):
    """What a score was measured on. Scores of different stages cannot be compared.

    Search 0 gives the results. Any other repeats it without one fold of the rows, to validate it.
    `sample` counts up as the search gets more rows. `resamples` is the size of the consensus that it is fitted to.
    """

    search: int = 0
    sample: int = 0
    resamples: int = 0


class Members(NamedTuple):
    """Genomes and their objectives, all minimised. NaN or infinity marks a genome that could not be scored."""

    genomes: np.ndarray  # (members, genes)
    objectives: np.ndarray  # (members, objectives)

    @property
    def size(self) -> int:
        return len(self.genomes)

    def take(self, chosen: np.ndarray | slice) -> "Members":
        return Members(self.genomes[chosen], self.objectives[chosen])

    @staticmethod
    def join(groups: Sequence["Members"]) -> "Members":
        return Members(*(np.concatenate(parts) for parts in zip(*groups, strict=True)))


class Parents(NamedTuple):
    """One row for each child that is wanted."""

    genomes: np.ndarray
    mates: np.ndarray
    strengths: np.ndarray  # from 0 to 1: how far the child should stray


class Task(ABC):
    """A task's methods are functions of their arguments: all their randomness comes from `rng`."""

    objectives: tuple[str, ...]
    searches = 1
    every_search_reports = False  # If so, progress in any search keeps them all going.
    samples = 1
    has_consensus = (
        False  # If so, further islands call `search_resample`, and the others use `with_consensus`.
    )
    integers = 0  # how many of the last genes pygmo's algorithms are to treat as whole numbers
    threaded = False  # whether threads may share the task, and gain by it
    # The search stops once a few epochs add less than this share to the hypervolume.
    least_gain = 0.005
    # The rest holds unless the job says otherwise. With no line-up, the usual one runs.
    line_up: tuple[str, ...] = ()
    front_size = 100
    population = 20
    generations = 4
    local_steps = (0.01, 0.06)  # bounds on the first step of a local search, as a share of each of `numbers`

    @abstractmethod
    def bounds(self) -> tuple[np.ndarray, np.ndarray]:
        """The least and the greatest value of each gene."""

    @abstractmethod
    def start(self, count: int, stage: Stage, rng: np.random.Generator) -> Members:
        """First members. An island keeps `count` of them, and repeats some if there are fewer."""

    @abstractmethod
    def vary(self, parents: Parents, rivals: np.ndarray, stage: Stage, rng: np.random.Generator) -> Members:
        """A refined child of each parent. `rivals` are the objectives that the children will compete with."""

    @abstractmethod
    def score(self, genomes: np.ndarray, stage: Stage) -> Members:
        """Any vectors within the bounds, repaired, refined and scored."""

    @abstractmethod
    def conclude(self, archives: Sequence[Members], sample: int) -> Front:
        """The results, from each search's archive. The archives are left as they are."""

    def search_resample(self, number: int) -> Members:
        """The models that a resample of the rows gives the consensus. Its number settles everything about it."""
        raise NotImplementedError

    def with_consensus(self, count: int, resamples: Iterable[np.ndarray]) -> "Task":
        """This task, fitted to the consensus of the first `count` resamples. Each is given as its genomes."""
        raise NotImplementedError

    def prepare(self) -> None:  # noqa: B027 (most tasks have nothing to do)
        """Compile what the islands will need, so that workers on this machine find it done."""

    def migrated(self, genomes: np.ndarray, stage: Stage) -> np.ndarray | None:
        """Genomes from a checkpoint of format version 1, as the task encodes them now. None if that cannot be done."""
        return genomes if genomes.shape[1] == len(self.bounds()[0]) else None

    def resolved(self) -> dict[str, Any]:
        """The options that the user left unset and the task has settled."""
        return {}

    def brood(self, population: int) -> int:
        """How many children a generation has."""
        return population

    def numbers(self, genome: np.ndarray, stage: Stage) -> tuple[np.ndarray, Callable[..., np.ndarray]]:
        """What a local search may change in a genome, each from 0 to 1, and the way back to a genome."""
        least, most = self.bounds()
        reach = most - least
        return (genome - least) / np.where(reach > 0, reach, 1), lambda numbers: least + reach * numbers

    def identify(self, genomes: np.ndarray) -> np.ndarray:
        """A number for each genome. Those with the same number count as duplicates."""
        return (genomes * np.cos(np.arange(genomes.shape[1]))).sum(axis=1)

    def indispensable(self, objectives: np.ndarray) -> np.ndarray:
        """The positions of the members that a full archive keeps, however crowded they stand."""
        return objectives.argmin(axis=0)[: 2 * (objectives.shape[1] < 4)]

    def least_ranges(self) -> np.ndarray:
        """Progress in each spread objective is measured against the front's range, or this if it is more."""
        return np.zeros(len(self.objectives))

    def spread(self, objectives: np.ndarray) -> np.ndarray:
        """The objectives on the scales that the front should be evenly spread on. Each keeps its order."""
        return objectives
