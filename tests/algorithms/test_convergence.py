"""Each algorithm gets far nearer to a known front than random survival does with the same budget."""

import moocore
import numpy as np
import pytest

from islands import Job
from islands.algorithms.evolution import Strategy
from islands.algorithms.names import ALGORITHMS
from islands.algorithms.nsga2 import Nsga2
from islands.archipelago.coordinator import Coordinator
from islands.archipelago.driver import search
from islands.service.tasks.catalogue import load_task

# ZDT1's front is f2 = 1 - sqrt(f1).
TRUE_FRONT = np.column_stack([np.linspace(0, 1, 100), 1 - np.sqrt(np.linspace(0, 1, 100))])
# pygmo's particle swarm does not converge on ZDT1 within this budget, on an island or by itself.
CONVERGING = [name for name in ALGORITHMS if name != "pygmo.nspso"]


class RandomSurvival(Strategy):
    def survive(self, points, size, rng):
        return rng.permutation(len(points))[:size]


class WorstSurvive(Nsga2):
    def survive(self, points, size, rng):
        return super().survive(-points, size, rng)


def distance_to_the_front(algorithm):
    """The archive's IGD+ after 54 generations of one island, as the median of three seeds."""
    distances = []
    for seed in range(3):
        job = Job(
            problem="pygmo:zdt",
            arguments={"param": 10},
            algorithms=[algorithm],
            epochs=4,
            seed=seed,
            workers=1,
        )
        search(coordinator := Coordinator(job.search_options, load_task(job)))
        distances.append(moocore.igd_plus(coordinator.state.archives[0].members.objectives, TRUE_FRONT))
    return np.median(distances)


@pytest.fixture(scope="module")
def greatest_distance():
    return distance_to_the_front(RandomSurvival()) / 3


@pytest.mark.parametrize("algorithm", CONVERGING)
def test_an_algorithm_gets_three_times_as_near_as_random_survival(algorithm, greatest_distance):
    assert distance_to_the_front(algorithm) < greatest_distance


def test_a_rule_that_keeps_the_worst_members_does_not(greatest_distance):
    assert distance_to_the_front(WorstSurvive()) > greatest_distance
