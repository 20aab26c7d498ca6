"""The rows of a large table that its search runs on.

A quick model from a plain sample says which rows are surprising, and those are kept far more often than
the rest, with less weight to match. So the sample has the same loss as the table in expectation, and holds
many times its share of the rows that tell a rare pattern (local case-control sampling; Fithian and Hastie, 2014).
"""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import polars as pl

from fuzzycore.data.readers.chunks import Chunks
from fuzzycore.hyperparameters import (
    DRAWN_CELLS,
    DRAWN_ROWS,
    DRAWN_ROWS_OF_A_CLASS,
    LEAST_RESIDUAL_SHARE,
    PILOT_CONDITIONS,
    PILOT_ROWS,
)
from fuzzycore.model.model import Model
from fuzzycore.model.notes import held_notes, silenced_notes
from fuzzycore.tasks.supervised.examples import Drawn, Examples, Reader, check_columns, make_examples
from fuzzycore.tasks.supervised.learner import Learner
from fuzzycore.tasks.supervised.options import SupervisedOptions
from fuzzycore.tasks.supervised.target import MAX_CLASSES
from fuzzycore.training.losses.loss import Loss

log = logging.getLogger(__name__)


def sampled_examples(chunks: Chunks, settings: SupervisedOptions, inputs: Sequence[str] | None) -> Examples:
    target = check_columns(chunks.columns, settings)
    plain = partial(_pilot_rows, target, PILOT_ROWS / chunks.rows, settings.seed)
    with silenced_notes():
        pilot = make_examples(
            chunks.interpreted(_joined(list(chunks.map(plain, chunks.columns))), target), settings, inputs
        )
    learner = Learner(
        pilot, settings.model_copy(update={"max_conditions": min(PILOT_CONDITIONS, settings.max_conditions)})
    )
    (variation := learner.variation(None)).prepare()
    best = learner.forward_selection(variation, None, np.random.default_rng(settings.seed))[-1]
    model, reader = learner.form.model(best.genome, 0.5), pilot.reader(settings)
    surprise = learner.loss.misses(pilot.infer(model).scores, pilot.truth)
    floor = LEAST_RESIDUAL_SHARE * float(np.average(surprise, weights=pilot.training_weight)) + 1e-12
    wanted = min(DRAWN_ROWS, DRAWN_CELLS // len(chunks.columns))
    rate = wanted / chunks.rows / float(np.mean(pilot.training_weight * (surprise + floor)))
    of_a_class = min(DRAWN_ROWS_OF_A_CLASS, wanted / 4 / max(len(model.classes), 1)) / chunks.rows
    drawn = list(
        chunks.map(
            _Drawing(model, reader, learner.loss, rate, floor, of_a_class, settings.seed),
            chunks.columns,
        )
    )
    frame, (chances, surprises) = _joined([each[0] for each in drawn]), np.hstack([each[1] for each in drawn])
    if left_out := chunks.rows - sum(each[2] for each in drawn):
        log.warning("Leaving out %s rows with no %r or no weight.", f"{left_out:,}", target)
    log.info("Searching on %s of the %s rows, and refining on all.", f"{frame.height:,}", f"{chunks.rows:,}")
    examples = make_examples(
        chunks.interpreted(frame, target), settings, inputs, Drawn(1 / chances, surprises, pilot.target)
    )
    return replace(examples, chunks=chunks)


def _pilot_rows(
    target: str, share: float, seed: int, chunk: int, batches: Iterator[pl.DataFrame]
) -> pl.DataFrame:
    """A plain sample, and a row of every class, however rare."""
    rng, kept, classes = np.random.default_rng([seed, chunk]), [], True
    for batch in batches:
        chosen = rng.random(batch.height) < share
        if classes := classes and batch[target].head(2000).n_unique() <= MAX_CLASSES:
            labels = batch[target].alias("")
            chosen |= (
                (labels.is_first_distinct() & ~labels.is_in(labels.filter(chosen).implode()))
                .fill_null(False)
                .to_numpy()
            )
        kept.append(batch.filter(chosen))
    return _joined(kept)


@dataclass(frozen=True)
class _Drawing:
    model: Model
    reader: Reader
    loss: Loss
    rate: float
    floor: float
    of_a_class: float  # the share of all rows that any class may keep whole
    seed: int

    def __call__(self, chunk: int, batches: Iterator[pl.DataFrame]) -> tuple[pl.DataFrame, np.ndarray, int]:
        """The rows drawn, their chances and surprises, and how many rows had a chance."""
        rng, frames, facts, seen = np.random.default_rng([self.seed, chunk, 1]), [], [], 0
        for batch in batches:
            with held_notes():
                batch, truth, _, training_weight = self.reader.read(batch)
                surprise = (
                    self.loss.misses(self.model.responses(self.model.infer(batch).scores), truth) + self.floor
                )
            chance = self.rate * training_weight * surprise
            if self.model.classes:
                chance = np.maximum(chance, (self.of_a_class * len(truth) + 10) / np.bincount(truth)[truth])
            chosen = rng.random(len(truth)) < chance
            frames.append(batch.filter(chosen))
            facts.append([np.minimum(chance[chosen], 1), surprise[chosen]])
            seen += len(truth)
        return _joined(frames), np.hstack(facts), seen


def _joined(frames: list[pl.DataFrame]) -> pl.DataFrame:
    return pl.concat(frames, how="vertical_relaxed").rechunk()
