"""Genomes from checkpoints of format version 1, which had features in the table's order and peaks as values."""

import numpy as np

from fuzzycore.encoding.layout import CONDITIONS, KNOTS, genome_length, split
from fuzzycore.tasks.supervised.learner import Learner

_READINGS = ("number", "category", "ordered", "date", "month", "weekday", "hour")


def from_version_1(learner: Learner, genomes: np.ndarray) -> np.ndarray:
    """The same rules in today's encoding. Any genes after the model's stay as they are."""
    space, features, genomes = learner.space, learner.features.each, genomes.copy()
    columns = {name: at for at, name in enumerate(learner.examples.columns)}
    places = [
        (columns[each.variable.column], _READINGS.index(each.variable.reading), bool(each.members))
        for each in features
    ]
    now = np.array(sorted(range(len(features)), key=places.__getitem__))
    for genome in genomes:
        _, rules, partitions = split(space, genome[: genome_length(space)])
        genes = [*range(CONDITIONS, CONDITIONS + 2 * space.longest_rule, 2), *learner.form.tail_features]
        rules[:, genes] = np.append(0, now + 1)[rules[:, genes].astype(int).clip(0, len(now))]
        partitions[now] = partitions.copy()
        for partition, knots in zip(partitions, space.knots, strict=True):
            partition[1:] = np.interp(partition[1:], knots, np.linspace(0, 1, KNOTS))
    return genomes
