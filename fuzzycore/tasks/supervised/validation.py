"""Estimates for new rows, from rows that took no part in choosing the rules."""

from collections.abc import Iterator, Sequence

import numpy as np

from fuzzycore.tasks.supervised.learner import Learner
from fuzzycore.tasks.task import Members


def held_out_scores(learner: Learner, front: Members, archives: Sequence[Members]) -> Iterator[np.ndarray]:
    """For each member of the front, scores as (outputs, rows) for the rows that have a fold.

    With one fold, the front's own search left those rows out. With more, each fold is scored by
    the model of the same size, or the nearest smaller one, from the search that left that fold out.
    """
    validated = learner.examples.fold >= 0
    if learner.searches == 1:
        yield from learner.scores(front.genomes, np.flatnonzero(validated))
        return
    folds = []
    for search, archive in enumerate(archives[1:], 1):
        archive, held = archive.take(archive.objectives[:, 1].argsort()), learner.held_out(search)
        counterparts = np.maximum(
            archive.objectives[:, 1].searchsorted(front.objectives[:, 1], "right") - 1, 0
        )
        needed, counterparts = np.unique(counterparts, return_inverse=True)
        folds.append(
            (held[validated], learner.scores(archive.genomes[needed], np.flatnonzero(held)), counterparts)
        )
    for member in range(front.size):
        pooled = np.empty((len(folds[0][1][0]), validated.sum()))
        for held, scores, counterparts in folds:
            pooled[:, held] = scores[counterparts[member]]
        yield pooled
