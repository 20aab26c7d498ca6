"""A task whose searches are each a task of their own."""

from collections.abc import Callable, Sequence
from itertools import accumulate

import numpy as np

from fuzzycore.decision.front import Front
from fuzzycore.tasks.task import Members, Parents, Stage, Task


class CompositeTask(Task):
    """Search number n is run by `subtasks[n]`. A subclass joins the subtasks' fronts in `conclude`.

    The islands need genomes of one length and one set of bounds, so a subtask's genome is padded with zeros.

    Parameters
    ----------
    subtasks : One for each search. They have the same objectives, and the same one may stand several times.
    overlapping : Whether the genomes all start at the first gene. That suits subtasks with similar bounds.
        Otherwise each has genes of its own, so that an algorithm that varies plain reals sees their true bounds.
    """

    def __init__(self, subtasks: Sequence[Task], overlapping: bool) -> None:
        self.subtasks, self.searches, self.objectives = subtasks, len(subtasks), subtasks[0].objectives
        lengths = {subtask: len(subtask.bounds()[0]) for subtask in subtasks}
        ends = dict(
            zip(lengths, lengths.values() if overlapping else accumulate(lengths.values()), strict=True)
        )
        self._genes = [slice(ends[subtask] - lengths[subtask], ends[subtask]) for subtask in subtasks]
        self._length = max(ends.values())

    def bounds(self) -> tuple[np.ndarray, np.ndarray]:
        ends = np.vstack([self._padded(np.array(each.bounds()), at) for at, each in enumerate(self.subtasks)])
        return ends.min(axis=0), ends.max(axis=0)

    def start(self, count: int, stage: Stage, rng: np.random.Generator) -> Members:
        return self._widened(self.subtasks[stage.search].start(count, stage, rng), stage)

    def vary(self, parents: Parents, rivals: np.ndarray, stage: Stage, rng: np.random.Generator) -> Members:
        genes = self._genes[stage.search]
        own = Parents(parents.genomes[:, genes], parents.mates[:, genes], parents.strengths)
        return self._widened(self.subtasks[stage.search].vary(own, rivals, stage, rng), stage)

    def score(self, genomes: np.ndarray, stage: Stage) -> Members:
        own = genomes[:, self._genes[stage.search]]
        return self._widened(self.subtasks[stage.search].score(own, stage), stage)

    def numbers(self, genome: np.ndarray, stage: Stage) -> tuple[np.ndarray, Callable[..., np.ndarray]]:
        numbers, genome_of = self.subtasks[stage.search].numbers(genome[self._genes[stage.search]], stage)
        return numbers, lambda changed: self._padded(genome_of(changed), stage.search)

    def migrated(self, genomes: np.ndarray, stage: Stage) -> np.ndarray | None:
        """Stored genomes overlapped, so each subtask finds its genes at the start, and may find padding after them."""
        own = self.subtasks[stage.search].migrated(genomes, stage)
        return None if own is None else self._padded(own, stage.search)

    def front_of(self, search: int, archive: Members) -> Front:
        """What the subtask of one search makes of that search's archive."""
        own = Members(archive.genomes[:, self._genes[search]], archive.objectives)
        return self.subtasks[search].conclude([own], 0)

    def _widened(self, members: Members, stage: Stage) -> Members:
        return Members(self._padded(members.genomes, stage.search), members.objectives)

    def _padded(self, genomes: np.ndarray, search: int) -> np.ndarray:
        padded = np.zeros((*genomes.shape[:-1], self._length))
        padded[..., self._genes[search]] = genomes
        return padded
