"""One contract for every algorithm, and what the coordinator promises."""

import random

import moocore
import numpy as np
import pygmo
import pytest
from made_tables import coordinator_for, searched

from fuzzycore.errors import InputError
from fuzzycore.tasks.task import Stage
from islands.algorithms.names import ALGORITHMS, DEFAULT_ALGORITHMS
from islands.algorithms.reference_directions import uniform_directions
from islands.algorithms.spea2 import Spea2
from islands.archipelago.coordinator import Coordinator
from islands.archipelago.driver import search
from islands.archipelago.island import run_epoch
from islands.archipelago.redundant_objectives import correlated, redundant
from islands.archipelago.resampling import consensus_size, with_consensus
from islands.errors import SearchError
from islands.service.job import make_job
from islands.service.tasks.catalogue import load_task

EVERY = [*ALGORITHMS, "made_tables:own_algorithm"]


def solved(problem="pygmo:zdt", arguments=None, **options):
    job = make_job({"problem": problem, "arguments": arguments or {}, "workers": 1, "epochs": 6} | options)
    search(coordinator := Coordinator(job.search_options, load_task(job)))
    return coordinator


def texts(coordinator):
    return [str(model) for model in coordinator.front()]


@pytest.mark.parametrize("algorithm", EVERY)
def test_every_algorithm_keeps_the_limits_and_scores_truly(algorithm):
    coordinator = searched("grade", algorithms=[algorithm], max_rules=3, max_conditions=5, epochs=2)
    archive = coordinator.state.archives[0].members
    task = with_consensus(coordinator.task, coordinator.state.resamples[: consensus_size(1)])
    first = searched("grade", algorithms=[algorithm], max_rules=3, max_conditions=5, epochs=1)
    assert coordinator.state.island_statistics[0].evaluations > first.state.island_statistics[0].evaluations
    assert moocore.is_nondominated(archive.objectives).all()
    assert len(set(task.identify(archive.genomes))) == archive.size
    variation = task.learner.variation(Stage())
    fresh = task.learner.errors(
        variation, np.array([variation.refined(genome, 1).cost for genome in archive.genomes])
    )
    assert fresh == pytest.approx(archive.objectives[:, 0], rel=1e-4)
    assert all(model.n_rules <= 3 and model.n_conditions <= 5 for model in coordinator.front())


@pytest.mark.parametrize("algorithm", EVERY)
def test_every_algorithm_improves_a_plain_problem_and_repeats_itself(algorithm):
    first, second = (solved(arguments={"param": 6}, algorithms=[algorithm], epochs=4) for _ in range(2))
    assert first.state.history[-1].hypervolume > first.state.history[0].hypervolume + 0.02
    assert first.front().rows == second.front().rows


def test_an_algorithm_may_be_given_as_an_object():
    named = solved(algorithms=["made_tables:own_algorithm", "spea2"], epochs=3)
    for own in (pygmo.nspso(gen=2, omega=0.5), pygmo.algorithm(pygmo.nspso(gen=2, omega=0.5))):
        assert solved(algorithms=[own, Spea2()], epochs=3).front().rows == named.front().rows


@pytest.mark.parametrize(
    ("algorithm", "reason"),
    [
        ("pygmo:de", "Multiple objectives"),
        (pygmo.maco(ker=63), "solution archive"),
        ("builtins:dict", "not a pygmo"),
    ],
)
def test_an_algorithm_that_cannot_run_the_job_is_refused_before_the_search(algorithm, reason):
    with pytest.raises(InputError, match=reason):
        coordinator_for(algorithms=[algorithm])


def test_the_default_islands_run_different_algorithms():
    assert [island.algorithm for island in coordinator_for().islands if not island.search] == list(
        DEFAULT_ALGORITHMS
    )


def test_the_order_in_which_islands_finish_changes_nothing():
    coordinator, shuffler, running = coordinator_for(epochs=5, folds=2), random.Random(0), []
    while not coordinator.finished:
        running += iter(coordinator.next_request, None)
        request = running.pop(shuffler.randrange(len(running)))
        coordinator.receive(run_epoch(coordinator.task, request))
    assert texts(coordinator) == texts(searched(epochs=5, folds=2))


def test_members_that_the_archive_dominates_are_left_out_at_no_loss():
    coordinator = coordinator_for(epochs=5)
    while not coordinator.finished:
        coordinator.receive(
            run_epoch(coordinator.task, coordinator.next_request()._replace(archive_objectives=None))
        )
    sparing = searched(epochs=5)
    assert texts(sparing) == texts(coordinator)
    assert sparing.state.island_statistics[0].sent < coordinator.state.island_statistics[0].sent


def test_two_epochs_and_two_more_equal_four():
    half = searched(epochs=2)
    half.front()
    search(rest := coordinator_for(epochs=4, state=half.state))
    assert texts(rest) == texts(searched(epochs=4))


@pytest.mark.parametrize(("topology", "migrates"), [("full", True), ("ring", True), ("none", False)])
def test_migrants_follow_the_topology(topology, migrates):
    statistics = searched("days", topology=topology, epochs=4).state.island_statistics
    assert (
        any(counts.accepted for counts in statistics) == any(counts.sent for counts in statistics) == migrates
    )


def test_the_searches_that_validate_get_no_migrants():
    coordinator = searched(folds=3, epochs=4)
    pairs = zip(coordinator.islands, coordinator.state.island_statistics, strict=True)
    assert [counts.accepted for island, counts in pairs if island.search > 0] == [0, 0, 0]


def test_a_search_stops_when_progress_ends_unless_it_has_a_budget():
    assert searched(epochs=None).epoch < 12 == searched(epochs=12).epoch
    assert searched(epochs=None, time=0.6).epoch > searched(epochs=None, time=1e-6).epoch == 1


def test_maco_takes_members_that_break_a_limit():
    assert solved(algorithms=["pygmo.maco"], limits={"objective2": 2}, population=8, epochs=3).epoch == 3


def test_candidates_that_cannot_be_scored_are_counted_and_constraints_hold():
    coordinator = solved("made_tables:Diverging", algorithms=["nsga2", "pygmo.moead"])
    rows = coordinator.front().rows
    assert all(counts.failures for counts in coordinator.state.island_statistics)
    assert all(row["x2"] <= 0.5 and row["x1"] >= 0.2 for row in rows)
    assert min(row["objective1"] for row in rows) < 0.21


def test_an_error_in_an_island_reaches_the_user():
    with pytest.raises(SearchError, match="this objective is broken"):
        searched(objectives=["error", "made_tables:broken"])


def test_a_problem_with_one_objective_gives_its_best():
    (row,) = solved("pygmo:rosenbrock", {"dim": 2}).front().rows
    assert row["objective1"] < 0.5


def test_many_objectives_keep_a_bounded_archive_near_the_true_front():
    coordinator = solved("pygmo:dtlz", {"prob_id": 2, "dim": 12, "fdim": 8}, front_size=48, epochs=12)
    points = coordinator.state.archives[0].members.objectives
    assert len({island.region for island in coordinator.islands}) == len(coordinator.islands)
    assert 40 <= len(points) <= 48
    assert np.median(np.linalg.norm(points, axis=1)) < 1.05
    assert points.max(axis=0).min() > 0.7


def test_a_reference_point_focuses_the_search_and_the_pick():
    plain, focused = (
        solved(arguments={"param": 5}, epochs=10, **wish).front()
        for wish in ({}, {"reference": {"objective1": 0.64, "objective2": 0.2}})
    )
    near = [np.mean([0.4 < row["objective1"] < 0.85 for row in front.rows]) for front in (plain, focused)]
    assert near[1] > 1.3 * near[0]
    assert focused.rows[focused.pick]["objective1"] == pytest.approx(0.64, abs=0.03)


def test_only_objectives_that_agree_are_dropped():
    a, b = np.random.default_rng(0).random((2, 40))
    assert correlated(np.column_stack([a, b, 3 * a + 1, 1 - a])) == {2: 0}


def test_objectives_that_only_seem_to_agree_early_on_are_kept():
    wfg4 = {"prob_id": 4, "dim_dvs": 48, "dim_obj": 15, "dim_k": 28}
    early = solved("pygmo:wfg", wfg4, front_size=60, epochs=4, generations=6).state
    assert correlated(early.recent_fronts[-1][0]) and not early.dropped_objectives


def test_near_agreement_counts_once_the_fronts_have_settled():
    a, b, noise = np.random.default_rng(0).random((3, 40))
    fronts = [np.column_stack([a, b, a + noise / 20, b**2])] * 3
    assert redundant(fronts, lambda: False) == {3: 1}
    assert redundant(fronts, lambda: True) == {2: 0, 3: 1}


@pytest.mark.parametrize(("objectives", "count"), [(2, 9), (3, 91), (5, 100), (10, 275), (16, 8)])
def test_directions_are_distinct_and_sum_to_one(objectives, count):
    spread = uniform_directions(objectives, count)
    assert len(np.unique(spread.round(9), axis=0)) == count
    assert spread.sum(axis=1) == pytest.approx(1)


def test_a_job_lists_all_its_problems_at_once():
    with pytest.raises(InputError) as refusal:
        make_job({"epoch": 3, "time": "soon", "algorithms": ["nsga"], "objectives": ["error"] * 17})
    for phrase in ("4 problems", "Did you mean 'epochs'", "like 90s", "Did you mean 'nsga", "at most 16"):
        assert phrase in str(refusal.value)
