"""Budgets, failures and timeouts of simulators, and workers that share single evaluations."""

import heapq
import logging

import numpy as np
import psutil
import pytest
from simulators import CALLS

from fuzzycore import InputError
from islands import Job, RunFolder, resume_run, run_job
from islands.archipelago.coordinator import Coordinator
from islands.archipelago.driver import Driver, RunStatistics, search
from islands.archipelago.runtimes.runtime import answer
from islands.archipelago.runtimes.shared_evaluations import SharedEvaluations
from islands.archipelago.runtimes.stopping import StopRequest
from islands.service.tasks.catalogue import load_task

SMALL = {"problem": "simulators:Curve", "workers": 1, "population": 8, "generations": 2}
LAG = {
    "plant": {"numerator": [1], "denominator": [1, 1]},
    "scenarios": {"count": 1, "duration": 4, "sample_time": 0.2, "saturation": 5},
    "problem": None,
}


def coordinator_of(**options):
    job = Job(**SMALL | options)
    CALLS.clear()
    return Coordinator(job.search_options, load_task(job))


def searched(**options):
    search(coordinator := coordinator_of(**options))
    return coordinator


def variables(coordinator):
    return np.array(coordinator.front().results)


class SimulatedWorkers:
    """Each evaluation takes 50 ms of a clock that only the workers move."""

    def __init__(self, task, workers):
        self.task, self.workers, self.now, self.running = task, workers, 0.0, []

    def has_idle_worker(self):
        return len(self.running) < self.workers

    def submit(self, call):
        seconds = 0.05 * len(call.arguments[0])
        heapq.heappush(
            self.running, (self.now + seconds, call.number, answer(self.task, call)._replace(seconds=seconds))
        )

    def collect(self):
        self.now, _, ended = heapq.heappop(self.running)
        return ended


def on_a_simulated_clock(workers, **options):
    coordinator = coordinator_of(**options)
    pool = SimulatedWorkers(coordinator.task, workers)
    shared = SharedEvaluations(coordinator, coordinator.task, pool)
    Driver(coordinator, RunStatistics(), StopRequest(), None)._drive_shared(shared, lambda: False)
    return pool.now, coordinator.front().rows


@pytest.mark.parametrize("algorithms", [None, ["cmaes", "pygmo.moead", "pygmo.nsga2"]])
def test_a_budget_is_spent_exactly_and_a_larger_one_goes_on_in_the_same_order(algorithms):
    orders = []
    for budget in (5, 77, 200):
        coordinator = searched(evaluations=budget, algorithms=algorithms, generations=4)
        assert len(CALLS) == coordinator.state.history[-1].evaluations == budget and coordinator.front()
        orders.append(list(CALLS))
    assert orders[0] == orders[1][:5] and orders[1] == orders[2][:77]


def test_a_resumed_budget_repeats_no_evaluation_and_gives_the_same_front(tmp_path):
    whole, _ = run_job(Job(**SMALL, evaluations=190), tmp_path / "whole")
    order = CALLS[-190:]
    CALLS.clear()
    run_job(Job(**SMALL, evaluations=20), tmp_path / "parts")
    for budget in (61, 70, 190):
        front, _ = resume_run(tmp_path / "parts", evaluations=budget)
    assert order == CALLS and front.rows == whole.rows
    with pytest.raises(InputError, match="has done 190 evaluations already"):
        resume_run(tmp_path / "parts", evaluations=100)


def test_baselines_get_half_of_a_budget_and_the_final_tests_are_counted_apart(tmp_path):
    run_job(Job(**SMALL | LAG, evaluations=300), tmp_path / "run")
    metrics = RunFolder(tmp_path / "run").metrics()
    counts = [each["evaluations"] for each in metrics["islands"]]
    assert sum(counts) == 300 and abs(sum(counts[3:]) - 142) <= 12 and metrics["test_runs"] > 128
    with pytest.raises(InputError, match="takes 16 evaluations"):
        searched(**LAG, evaluations=10)


def test_sixty_four_workers_help_five_islands_and_change_nothing():
    usual = {"population": None, "generations": 6, "evaluations": 2000}
    (one, front), *others = (on_a_simulated_clock(workers, **usual) for workers in (1, 2, 64))
    assert [rows for _, rows in others] == [front, front]
    assert one / others[0][0] > 1.95 and one / others[1][0] > 55


def test_sharing_evaluations_gives_the_front_of_whole_epochs():
    assert on_a_simulated_clock(7, epochs=3)[1] == searched(epochs=3).front().rows


def test_a_stop_cuts_a_slow_epoch_short():
    coordinator, stop = coordinator_of(epochs=5, arguments={"seconds": 0.004}), StopRequest()
    simulate = coordinator.task.simulate

    def stopping(genomes, stage):
        stop.signalled = len(CALLS) > 50
        return simulate(genomes, stage)

    coordinator.task.simulate = stopping
    assert not Driver(coordinator, RunStatistics(), stop, None).search()
    assert coordinator.state.history[-1].evaluations == len(CALLS) < 80


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"arguments": {"fails_above": 0.1}}, "RuntimeError: the mesh is broken"),
        ({"arguments": {"fails_above": 0.9}, "problem": "simulators:InBatches"}, "the mesh is broken"),
        ({"arguments": {"hangs_above": 0.93}, "timeout": 0.3}, "past the timeout"),
        ({"arguments": {"crashes_above": 0.9}, "timeout": 30}, "crashed"),
    ],
)
def test_a_failure_costs_one_candidate_and_is_shown_once(options, said, caplog):
    children = set(psutil.Process().children())
    with caplog.at_level(logging.WARNING):
        coordinator = searched(epochs=2, **options)
    assert caplog.text.count(said) == 1
    assert sum(each.failures for each in coordinator.state.island_statistics) > 0
    assert variables(coordinator)[:, 1].max() <= min(options["arguments"].values())
    assert len(set(psutil.Process().children()) - children) <= 1


def test_if_all_fail_the_run_ends_with_that_error(caplog):
    with pytest.raises(InputError, match=r"Every candidate failed.*the mesh is broken"):
        searched(arguments={"fails_above": -1})
    assert not caplog.text


@pytest.mark.parametrize("power", [1, 2])
def test_an_equality_gives_its_curve(power):
    found = variables(searched(problem="simulators:OnALine", arguments={"power": power}, evaluations=1500))
    assert len(CALLS) == 1500 and np.abs((found**power).sum(axis=1) - 1).max() <= 1e-4
    assert np.diff(np.sort([0, *found[:, 0] ** power, 1])).max() < 0.15


def test_a_problems_own_tolerance_is_used():
    sums = variables(searched(problem="simulators:loose_line", epochs=4)).sum(axis=1)
    assert 0.9 <= sums.min() < 0.92


def test_a_users_algorithm_sees_constraints_and_integers_unless_it_refuses_them():
    found = variables(searched(problem="simulators:Mixed", algorithms=["simulators:Looks"], epochs=2))
    assert set(CALLS) == {(1, 1, 3)} and [0.25, 0] in found.tolist()
    found = variables(searched(problem="simulators:Mixed", algorithms=["simulators:nsga2"], epochs=3))
    assert found[:, 0].min() >= 0.25 and (found[:, 1] % 1 == 0).all()


@pytest.mark.services
def test_two_real_workers_serve_one_island(tmp_path):
    job = Job(**SMALL, islands=1, evaluations=70, timeout=30, arguments={"seconds": 0.02, "fails_above": 0.9})
    here, _ = run_job(job, tmp_path / "here")
    workers = []

    def drive(driver, shared, wants_other_workers, original=Driver._drive_shared):
        moves_on = original(driver, shared, wants_other_workers)
        workers.append(type(shared.pool).__name__)
        return moves_on

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Driver, "_drive_shared", drive)
        there, _ = run_job(job.model_copy(update={"workers": 2}), tmp_path / "there")
    assert workers == ["InProcess", "Actors"] and there.rows == here.rows
