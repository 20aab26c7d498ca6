"""One epoch of one island. It is a function of the task and the order, so any process can run it."""

import time

import moocore
import numpy as np

from fuzzycore.errors import InputError
from fuzzycore.tasks.task import Members, Stage, Task
from islands.algorithms.creation import cause_of, make_algorithm
from islands.algorithms.evolution import Evolution, survivors
from islands.algorithms.normalisation import Lens, Outlook
from islands.algorithms.problem import Problem
from islands.algorithms.pygmo_island import evolve
from islands.algorithms.stock import Setting
from islands.archipelago.messages import Order, Outcome, pack, unpack
from islands.errors import SearchError


def run_epoch(task: Task, order: Order) -> Outcome:
    try:
        return _epoch(task, order)
    except InputError:
        raise
    except Exception as error:
        raise SearchError(
            f"Island {order.island} ({order.algorithm}) failed with {cause_of(error)}"
        ) from error


def _epoch(task: Task, order: Order) -> Outcome:
    began, outlook = time.perf_counter(), Outlook(*order.outlook)
    rng = np.random.default_rng([order.seed, order.island, order.epoch])
    stage = Stage(order.search, outlook.sample)
    problem = Problem(task, stage, Lens(outlook, *order.region), rng)
    setting = Setting(order.generations, order.population, len(task.objectives), int(rng.integers(2**31)))
    algorithm, strategy = make_algorithm(order.algorithm, setting, problem.lens.directions)
    if order.state is None:
        problem.keep(task.start(order.population, stage, rng))
    before = [] if order.state is None else [_at_stage(order.state, problem)]
    migrants = [_at_stage(packed, problem) for packed in order.migrants]
    pool = Members.join(before + migrants + problem.scored)
    if not pool.size:
        raise InputError("None of an island's first candidates could be scored within the job's limits.")
    members = survivors(strategy, problem, pool, order.population)
    accepted = _accepted(task, before[0], Members.join(migrants), members) if migrants else 0
    if before and (evolved := evolve(algorithm, problem, members, order.population)).size:
        members = evolved.take(problem.contenders(evolved))
    # With more than two objectives most children are non-dominated, so ours report only those that survived.
    selective = len(task.objectives) > 2 and algorithm.is_(Evolution)
    known = [each.objectives for each in before]
    if order.to_beat and (archive := unpack(order.to_beat))[1] == stage:
        known.append(archive[0].objectives)
    found = _newcomers(
        known, members if selective else Members.join([pool.take(slice(0)), *migrants, *problem.scored])
    )
    counts = found.size, problem.evaluations, problem.failures, accepted
    return Outcome(
        order.island,
        order.epoch,
        pack(members, stage),
        pack(found, stage),
        *counts,
        time.perf_counter() - began,
    )


def _at_stage(packed: bytes, problem: Problem) -> Members:
    """Members with scores from another stage are scored again, never compared as they are."""
    members, stage = unpack(packed)
    if stage == problem.stage or not members.size:
        return members
    problem.keep(problem.task.score(members.genomes, problem.stage))
    return members.take(slice(0))


def _accepted(task: Task, own: Members, offered: Members, alive: Members) -> int:
    had, came, has = (set(task.identify(each.genomes)) for each in (own, offered, alive))
    return len(came & has - had)


def _newcomers(known: list[np.ndarray], candidates: Members) -> Members:
    """Those that neither another candidate nor a known score matches or dominates."""
    best = moocore.is_nondominated(np.concatenate([*known, candidates.objectives]))
    return candidates.take(best[len(best) - candidates.size :])
