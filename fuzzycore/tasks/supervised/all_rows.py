"""The passes over all rows at the end of a search. Of a table in chunks, only sums come back."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from fuzzycore.data.columns.values import variable_matrix
from fuzzycore.encoding.chunked_refinement import step_from, sums_over
from fuzzycore.encoding.features import Feature
from fuzzycore.encoding.layout import Space, split
from fuzzycore.encoding.to_network import workspace_for
from fuzzycore.model.model import Model
from fuzzycore.model.notes import held_notes
from fuzzycore.model.variable import Variable
from fuzzycore.tasks.supervised.examples import Reader, infer_on
from fuzzycore.tasks.supervised.learner import Learner
from fuzzycore.tasks.supervised.options import SupervisedOptions
from fuzzycore.training.blocks import make_rows
from fuzzycore.training.losses.calling import compile_loss
from fuzzycore.training.losses.loss import Loss
from fuzzycore.training.measures import Measure

Sums = list[list[np.ndarray]]  # for each model


def _added(parts: Iterable[Sums]) -> Sums:
    """In a fixed order, so that the sums are the same wherever the parts were made."""
    total: Sums = []
    for part in filter(None, parts):
        total = [list(map(np.add, *pair)) for pair in zip(total, part, strict=True)] if total else part
    return total


def _counted(reader: Reader, batches: Iterator[pl.DataFrame]) -> Iterator[tuple]:
    """What the reader makes of each batch that has any row with a target."""
    return (read for read in map(reader.read, batches) if read[0].height)


def _matrix(variables: Sequence[Variable], batch: pl.DataFrame) -> np.ndarray:
    """The variables' values in a batch. Warnings about its cells were already given for the sample."""
    with held_notes():
        return variable_matrix(variables, batch)


def tally_models(
    learner: Learner, settings: SupervisedOptions, models: list[Model], measure: Measure
) -> Sums:
    """Each model's tally for the measure, and how many rows each of its rules covers."""
    examples = learner.examples
    if not examples.chunks:
        return _tallies(models, measure, examples.variables, examples.values, examples.truth, examples.weight)
    variables = list({variable.name: variable for model in models for variable in model.variables}.values())
    reader = examples.reader(settings)
    columns = reader.columns + [variable.column for variable in variables]
    return _added(examples.chunks.map(_Tallying(models, measure, variables, reader), columns))


def _tallies(
    models: list[Model],
    measure: Measure,
    variables: Sequence[Variable],
    values: np.ndarray,
    *truth: np.ndarray,
) -> Sums:
    inferences = ((model, infer_on(model, variables, values)) for model in models)
    return [
        [measure.tally(measure.scores_for(model, each.scores), *truth), each.covers]
        for model, each in inferences
    ]


@dataclass(frozen=True)
class _Tallying:
    models: list[Model]
    measure: Measure
    variables: list[Variable]
    reader: Reader

    def __call__(self, chunk: int, batches: Iterator[pl.DataFrame]) -> Sums:
        return _added(
            _tallies(self.models, self.measure, self.variables, _matrix(self.variables, batch), truth, weight)
            for batch, truth, weight, _ in _counted(self.reader, batches)
        )


def refined_on_chunks(
    learner: Learner, settings: SupervisedOptions, genomes: list[np.ndarray]
) -> list[np.ndarray]:
    """One Newton step on all rows, which from the sample's optimum is as good as converging (Le Cam).

    A step that the sample finds far worse than chance allows is not taken.
    """
    examples, space, variation = learner.examples, learner.space, learner.variation(None)
    assert examples.chunks
    used = (split(space, np.array(genomes))[2][:, :, 0].sum(axis=0) > 0).tolist()
    features = [
        feature if is_used else None for feature, is_used in zip(learner.features.each, used, strict=True)
    ]
    reader, unit = examples.reader(settings), float(examples.training_weight.sum()) / examples.chunks.rows
    costs = [variation.refined(genome, 1).cost for genome in genomes]
    curvatures = [variation.curvature(genome) / variation.rows.total for genome in genomes]
    work = _Summing(space, genomes, curvatures, features, reader, learner.loss, unit)
    columns = reader.columns + [feature.variable.column for feature in features if feature]
    stepped = []
    for genome, cost, sums in zip(genomes, costs, _added(examples.chunks.map(work, columns)), strict=True):
        child = variation.refined(step_from(space, genome, variation.rows, variation.workspace, *sums), 1)
        stepped.append(child.genome if child.cost < cost + 5 + 2 * len(sums[1]) else genome)
    return stepped


@dataclass(frozen=True)
class _Summing:
    space: Space
    genomes: list[np.ndarray]
    curvatures: list[float]  # of a row of weight 1
    features: list[Feature | None]
    reader: Reader
    loss: Loss
    unit: float  # of weight

    def __call__(self, chunk: int, batches: Iterator[pl.DataFrame]) -> Sums:
        # Arrays that came through Ray are read-only, and numba would compile the kernels again for them.
        space = self.space._replace(
            **{name: getattr(self.space, name).copy() for name in ("features", "peak_bounds", "knots")}
        )
        workspace = workspace_for(space)
        return _added(self._batch(space, workspace, *read) for read in _counted(self.reader, batches))

    def _batch(
        self,
        space: Space,
        workspace: np.ndarray,
        batch: pl.DataFrame,
        truth: np.ndarray,
        *weights: np.ndarray,
    ) -> Sums:
        values = iter(_matrix([each.variable for each in self.features if each], batch).T)
        columns = (each.encode(next(values)) if each else None for each in self.features)
        rows = make_rows(
            columns,
            len(self.features),
            self.loss.targets(truth),
            weights[1] / self.unit,
            compile_loss(self.loss),
            self.loss.exposures(truth),
        )
        pairs = zip(self.genomes, self.curvatures, strict=True)
        return [
            sums_over(space, genome.copy(), rows, workspace, curvature * rows.total)
            for genome, curvature in pairs
        ]
