"""One epoch of one island. It is a function of the task and the request, so any process can run it."""

import time

import moocore
import numpy as np

from fuzzycore.errors import InputError
from fuzzycore.tasks.simulated import Simulate, SimulatedTask
from fuzzycore.tasks.task import Members, Stage, Task
from islands.algorithms.creation import cause_of, make_algorithm
from islands.algorithms.evolution import Evolution, survivors
from islands.algorithms.problem import Problem
from islands.algorithms.pygmo_algorithms import AlgorithmParameters
from islands.algorithms.pygmo_island import evolve
from islands.archipelago.evaluations import Counted
from islands.archipelago.messages import Decisions, EpochRequest, EpochResult, pack, unpack
from islands.archipelago.migration import count_accepted
from islands.archipelago.resampling import with_consensus
from islands.archipelago.roles import RESAMPLING
from islands.errors import SearchError


def run_epoch(task: Task, request: EpochRequest, simulate: Simulate | None = None) -> EpochResult:
    """Select among the population and its immigrants, evolve it, and report what is new.

    An island's first epoch only makes and selects its initial population. With `simulate`, a simulated task has
    its evaluations done elsewhere.
    """
    try:
        if request.search == RESAMPLING:
            return _resampling_epoch(task, request)
        if not isinstance(task, SimulatedTask):
            return _epoch(with_consensus(task, request.consensus), request)
        counted = Counted(simulate or task.simulate)
        result = _epoch(task.using(counted), request)
        return result._replace(
            evaluations=counted.evaluations, failures=counted.failures, error=counted.error
        )
    except InputError:
        raise
    except Exception as error:
        raise SearchError(
            f"Island {request.island} ({request.algorithm}) failed with {cause_of(error)}"
        ) from error


def _resampling_epoch(task: Task, request: EpochRequest) -> EpochResult:
    began, found = time.perf_counter(), [task.search_resample(number) for number in request.resample_numbers]
    return EpochResult(
        island=request.island,
        epoch=request.epoch,
        population=b"",
        emigrants=b"",
        emigrant_count=0,
        evaluations=sum(members.size for members in found),
        failures=0,
        accepted=0,
        seconds=time.perf_counter() - began,
        resamples=[pack(members, Stage()) for members in found],
    )


def _epoch(task: Task, request: EpochRequest) -> EpochResult:
    began, size = time.perf_counter(), request.population_size
    decisions = Decisions(*request.decisions)  # msgpack makes a list of it on the way to a worker
    rng = np.random.default_rng([request.seed, request.island, request.epoch])
    stage = Stage(request.search, decisions.sample, len(request.consensus))
    problem = Problem(task, stage, decisions.normalisation(), decisions.region(*request.region), rng)
    parameters = AlgorithmParameters(
        request.generations, size, len(task.objectives), int(rng.integers(2**31))
    )
    algorithm, strategy = make_algorithm(request.algorithm, parameters, problem.region.directions)

    if request.population is None:
        problem.record(task.start(size, stage, rng))
    before = [] if request.population is None else [_at_stage(request.population, problem)]
    immigrants = [_at_stage(packed, problem) for packed in request.migrants]
    pool = Members.join(before + immigrants + problem.scored)
    if not pool.size and isinstance(task, SimulatedTask):
        # Other islands may have fared better. This one starts again in the next epoch.
        return EpochResult(
            request.island, request.epoch, None, pack(pool, stage), 0, 0, 0, 0, time.perf_counter() - began
        )
    if not pool.size:
        raise InputError("None of an island's first candidates could be scored within the job's limits.")
    members = survivors(strategy, problem, pool, size)
    accepted = (
        count_accepted(task, before[0], Members.join(immigrants), members) if before and immigrants else 0
    )
    if before and (evolved := evolve(algorithm, problem, members, size, ":" in request.algorithm)).size:
        members = evolved.take(problem.distinct_feasible(evolved))

    known = [each.objectives for each in before]
    if request.archive_objectives and (archive := unpack(request.archive_objectives))[1] == stage:
        known.append(archive[0].objectives)
    # With more than two objectives most offspring are non-dominated, so a Strategy reports only its survivors.
    if len(task.objectives) > 2 and algorithm.is_(Evolution):
        emigrants = _new_non_dominated(known, members)
    else:
        emigrants = _new_non_dominated(
            known, Members.join([pool.take(slice(0)), *immigrants, *problem.scored])
        )
    return EpochResult(
        island=request.island,
        epoch=request.epoch,
        population=pack(members, stage),
        emigrants=pack(emigrants, stage),
        emigrant_count=emigrants.size,
        evaluations=problem.evaluations,
        failures=problem.failures,
        accepted=accepted,
        seconds=time.perf_counter() - began,
    )


def _at_stage(packed: bytes, problem: Problem) -> Members:
    """The packed members, if they were scored at the problem's stage.

    Scores from another stage cannot be compared. Such members are scored again into `problem.scored`, and none
    is returned.
    """
    members, stage = unpack(packed)
    if stage == problem.stage or not members.size:
        return members
    problem.record(problem.task.score(members.genomes, problem.stage))
    return members.take(slice(0))


def _new_non_dominated(known: list[np.ndarray], candidates: Members) -> Members:
    """The candidates that neither another candidate nor any of the `known` objectives equals or dominates."""
    best = moocore.is_nondominated(np.concatenate([*known, candidates.objectives]))
    return candidates.take(best[len(best) - candidates.size :])
