"""Evaluate a run's model, or a model file, on a table that is read in batches."""

import logging
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Any

from fuzzycore.data.options import ReadOptions
from fuzzycore.data.readers.batches import read_batches
from fuzzycore.errors import InputError, checked
from fuzzycore.evaluation.evaluator import Evaluation, Evaluator, Request
from fuzzycore.evaluation.frames import NO_REFERENCE
from fuzzycore.model.model import Model
from fuzzycore.model.notes import held_notes
from fuzzycore.model.summary import Summary
from fuzzycore.quoting import printable

if TYPE_CHECKING:
    from islands.service.job import Job

log = logging.getLogger(__name__)


def file_name(path: str) -> str:
    """The name alone, without the folders or a URL's query, which may hold a secret."""
    return PurePath(path.partition("?")[0]).name


def read_options(job: "Job | None", path: str, given: Mapping[str, Any]) -> ReadOptions:
    """The user's options over the job's. How the job's file was laid out says nothing about another file."""
    learned = job.read.model_dump() if job else {}
    if job and not _is_same_file(path, job.table):
        # The model itself knows how its inputs were written, but not the codes of its target.
        codes = job.read.missing_codes(job.target or "")
        learned = {"gaps": {job.target: codes}} if codes else {}
    return checked(ReadOptions, learned | {name: value for name, value in given.items() if value is not None})


def _is_same_file(path: str, other: str | None) -> bool:
    with suppress(OSError):
        return other is not None and (path == other or Path(path).samefile(other))
    return False


def evaluate_table(
    model: Model,
    job: "Job | None",
    path: str,
    request: Request,
    reading: Mapping[str, Any],
    reference: str | None,
) -> Evaluation:
    """What `request` leaves unset comes from the job. Its weights count if the table has that column."""
    summary, words, notes = model.summary, "the training rows", []
    if reference:
        earlier = _read(model, job, reference, Request(), reading, None, makes_bins=True)
        summary, words = earlier.summary(), file_name(reference)
    elif not (summary := summary or _summary_from_the_jobs_table(model, job)):
        notes.append(NO_REFERENCE.format("--reference TABLE"))
    if job and job.test_fold is not None and _is_same_file(path, job.table):
        notes.append("The model learned from this table, all but its test fold, so these figures flatter it.")
    if job and model.classes and not request.costs:
        request = replace(request, costs=job.costs)
    evaluator = _read(model, job, path, request, reading, summary)
    for line in evaluator.unusual.lines():
        log.warning("%s", printable(line))
    return evaluator.evaluation(words, notes)


def _read(
    model: Model,
    job: "Job | None",
    path: str,
    request: Request,
    reading: Mapping[str, Any],
    reference: Summary | None,
    makes_bins: bool = False,
) -> Evaluator:
    request = replace(request, reading=read_options(job, path, reading))
    if job:
        request = replace(request, usual_target=job.target, usual_weights=job.weights)
    batches = read_batches(path, request.reading, request.variables(model))
    return Evaluator(model, request, reference, makes_bins).read(batches)


def _summary_from_the_jobs_table(model: Model, job: "Job | None") -> Summary | None:
    """For a model that stores none, as one from an earlier release. The table must still be the same."""
    if not (job and job.table):
        return None
    with suppress(InputError), held_notes():
        evaluator = _read(model, job, job.table, Request(), {}, None, makes_bins=True)
        return evaluator.summary() if evaluator.check.may_be_training_rows else None
    return None
